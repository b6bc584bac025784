//! What running one function or module can do to the settings of its process.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::effects::Effect;
use super::term::{Cell, TermId, Terms};
use super::watch::{SettingId, Thing};
use crate::base::sources::{At, FileId};
use crate::infer::value::InFile;
use crate::syntax::ast::{Call, Class, Few, Function};

/// On more paths than this, an event is taken to happen anywhere on their common beginning.
const MAX_PATHS: usize = 4;
/// More runs of one write than this are taken for any number of runs with any value.
const MAX_RUNS: usize = 12;

pub struct Summary<'p> {
    pub events: Vec<Event<'p>>,
    /// Whether any of the events is ordered.
    pub is_ordered: bool,
    /// How many of the events are writes or blockers.
    pub writes: usize,
    pub result: TermId,
    pub stores: FxHashSet<Cell>,
    pub effect: Effect,
}

#[derive(Clone)]
pub struct Event<'p> {
    /// The condition of its path.
    pub when: TermId,
    pub at: At,
    pub kind: Kind<'p>,
}

#[derive(Clone)]
pub enum Kind<'p> {
    Setting(SettingId, Act),
    Fact(Fact<'p>),
    /// A call of a parameter, which each caller resolves.
    Calls(TermId, Rc<Arguments<'p>>),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Act {
    /// `is_new` for the call that replaces the old keyword.
    Write { value: TermId, is_new: bool },
    /// A call with keywords that are not known.
    UnknownWrite,
    /// A call of the blocker at this position.
    Block(usize),
}

/// Something that, once it has happened on a path, need not be told again there.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Fact<'p> {
    Milestone(usize),
    /// One of the library's objects comes to exist.
    Makes(Thing),
    /// A value of unknown origin is used in a way that reaches the milestones if it is such a thing.
    Touches(Thing),
    Imports(FileId),
    /// A file is run anew, whether or not it has been imported.
    Runs {
        file: FileId,
        is_main: bool,
    },
    /// Code out of sight gets a function, and may call it any number of times from now on.
    Hands(InFile<'p, Function>, Timing),
    /// It gets a parameter, which may be a function.
    HandsParameter(TermId, Timing),
    /// An object of a project class comes to exist.
    Creates(InFile<'p, Class>),
    /// A member is taken from an object of unknown class. None is any member.
    Uses(Option<&'p str>),
    /// Code is called that could be any function which the project has put away.
    CallsUnknown,
    /// Stands for the facts of a function that only set other code afloat.
    Includes(InFile<'p, Function>),
}

/// When a function that is handed over can first run.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Timing {
    AtOnce,
    /// It lies in a container or an attribute, so it takes a call of something unknown.
    Stored,
    /// The library runs it, as a layer or a compiled function, which is past every milestone.
    ByLibrary,
}

pub struct Arguments<'p> {
    /// None for a decorator.
    pub call: Option<InFile<'p, Call>>,
    /// The receiver, or what is decorated.
    pub leading: Option<TermId>,
    /// One for each argument of the call.
    pub values: Few<TermId>,
}

impl Kind<'_> {
    /// Whether its exact path matters: a write can meet another, and a module runs only once.
    pub fn is_ordered(&self) -> bool {
        matches!(
            self,
            Self::Setting(..) | Self::Fact(Fact::Imports(_) | Fact::Runs { .. })
        )
    }
}

impl Fact<'_> {
    pub fn sets_afloat(self) -> bool {
        matches!(
            self,
            Self::Hands(..) | Self::Creates(_) | Self::Uses(_) | Self::Includes(_)
        )
    }
}

/// The events of a summary while it is made. It drops those that say nothing new, so its size has a bound.
#[derive(Default)]
pub struct Events<'p> {
    list: Vec<Option<Event<'p>>>,
    /// For each fact, the paths on which it has been told.
    told: FxHashMap<Fact<'p>, Few<TermId>>,
    /// For each write or blocker, how often it has been told, and where it was last.
    runs: FxHashMap<(At, SettingId), (usize, usize)>,
    /// How many events were no mere facts.
    pub ordered: usize,
}

impl<'p> Events<'p> {
    pub fn is_told(&self, terms: &Terms, fact: Fact<'p>, when: TermId) -> bool {
        self.told
            .get(&fact)
            .is_some_and(|paths| paths.iter().any(|&path| terms.covers(path, when)))
    }

    /// `owner` is the function or module that is being summarised.
    pub fn push(&mut self, terms: &mut Terms, owner: At, mut event: Event<'p>) {
        if event.when == TermId::FALSE {
            return;
        }
        match &mut event.kind {
            Kind::Fact(fact) if self.is_told(terms, *fact, event.when) => return,
            Kind::Fact(fact) => event.when = self.tell(terms, owner, *fact, event.when),
            Kind::Calls(..) => self.ordered += 1,
            Kind::Setting(setting, act) => {
                self.ordered += 1;
                let (count, last) = self.runs.entry((event.at, *setting)).or_default();
                *count += 1;
                if *count > MAX_RUNS {
                    event.when = terms.opaque(owner);
                    if let Act::Write { value, .. } = act {
                        *value = terms.opaque(owner);
                    }
                }
                // The first run beyond the limit stays for being early, and the last for being late.
                if *count > MAX_RUNS + 2 {
                    self.list[*last] = None;
                }
                *last = self.list.len();
            }
        }
        // A value that was touched before may be one of the library's objects from here on.
        if !matches!(
            event.kind,
            Kind::Fact(Fact::Touches(_) | Fact::Milestone(_) | Fact::CallsUnknown)
                | Kind::Setting(..)
        ) {
            self.told.remove(&Fact::Touches(Thing::Callable));
            self.told.remove(&Fact::Touches(Thing::Array));
        }
        self.list.push(Some(event));
    }

    /// Notes a fact, and gives the condition under which to tell it.
    fn tell(&mut self, terms: &mut Terms, owner: At, fact: Fact<'p>, when: TermId) -> TermId {
        let paths = self.told.entry(fact).or_default();
        if paths.len() < MAX_PATHS || matches!(fact, Fact::Imports(_)) && paths.len() < MAX_RUNS {
            paths.push(when);
            return when;
        }
        // The latest path is the nearest, so least is given up.
        let latest = paths.pop().unwrap_or(TermId::TRUE);
        let common = terms
            .prefixes(when)
            .find(|&prefix| terms.covers(prefix, latest))
            .unwrap_or(TermId::TRUE);
        paths.retain(|&mut path| !terms.covers(common, path));
        paths.push(common);
        let maybe = terms.opaque(owner);
        terms.and(common, maybe)
    }

    pub fn finish(self) -> Vec<Event<'p>> {
        self.list.into_iter().flatten().collect()
    }
}
