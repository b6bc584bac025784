//! The settings of a plan, and the part that each outside name plays in them.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::memo::Memo;
use crate::pack::index::Lookup;
use crate::pack::plan::{Plan, Planned};
use crate::pack::setting::{Conversion, NamePattern, Redundant, Setting};
use crate::semantic::module::Module;
use crate::syntax::arguments::Bound;
use crate::syntax::lexical::{last_name, top_level};
use crate::syntax::signature::{ParameterKind, Signature};

/// A position in [`Watch::settings`].
pub type SettingId = usize;

pub struct Watch<'p> {
    pub plan: &'p Plan<'p>,
    pub settings: Vec<Watched<'p>>,
    writer_names: BTreeSet<&'p str>,
    reader_names: BTreeSet<&'p str>,
    roles: Memo<Roles>,
}

pub struct Watched<'p> {
    pub planned: Planned<'p>,
    pub setting: &'p Setting,
    /// The setting whose call this one joins.
    pub host: Option<SettingId>,
    pub new_call: Option<NewCall>,
    /// Each is one expression.
    pub defaults: Vec<Module>,
    writer: String,
    reader: Option<String>,
}

/// The library function that a converted setting calls.
pub struct NewCall {
    pub canonical: String,
    pub signature: Option<Signature>,
    /// The parameter that takes the value.
    pub parameter: Option<String>,
}

/// What calling one dotted name does.
#[derive(Default)]
pub struct Roles {
    pub writes: Vec<SettingId>,
    pub reads: Vec<SettingId>,
    /// It is the new call of these settings.
    pub sets: Vec<SettingId>,
    /// Each with the position of the blocker.
    pub blocks: Vec<(SettingId, usize)>,
    /// Positions in the pack's milestones.
    pub reaches: Vec<usize>,
    /// The milestones that it reaches when told to turn one of the library's objects into another.
    pub converts: Vec<usize>,
    pub is_library: bool,
    /// None if it gives plain data.
    pub returns: Option<Thing>,
}

/// What code can have in hand of the library.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Thing {
    /// Any of its objects or functions. A call of one can reach a milestone.
    Callable,
    /// An array, or something that may hold one. So can arithmetic on it, indexing and iteration.
    Array,
}

impl Roles {
    pub fn makes_setting(&self) -> bool {
        !(self.writes.is_empty() && self.sets.is_empty())
    }
}

impl<'p> Watched<'p> {
    fn new(plan: &Plan, planned: Planned<'p>, setting: &'p Setting) -> Self {
        let canonical = |path: &str| plan.pack.index.canonical(path, planned.old);
        let defaults = match &setting.redundant {
            Redundant::Default(values) => values
                .iter()
                .filter_map(|value| Module::parse(&value.source).ok())
                .collect(),
            Redundant::Always => Vec::new(),
        };
        Self {
            planned,
            setting,
            host: None,
            new_call: setting
                .conversion
                .as_ref()
                .and_then(|conversion| NewCall::new(plan, conversion)),
            defaults,
            writer: canonical(&planned.rule.api),
            reader: setting.reader.as_deref().map(canonical),
        }
    }

    /// Whether the reader does not see what the new statement sets.
    pub fn hides_value(&self) -> bool {
        self.conversion()
            .is_some_and(|conversion| !conversion.read_back)
    }

    /// The environment variable that the new statement sets.
    pub fn variable(&self) -> Option<&'p str> {
        self.conversion()?
            .replace
            .source
            .strip_prefix("os.environ")?
            .split(['"', '\''])
            .nth(1)
    }

    pub fn conversion(&self) -> Option<&'p Conversion> {
        self.setting.conversion.as_ref()
    }
}

impl NewCall {
    fn new(plan: &Plan, conversion: &Conversion) -> Option<Self> {
        let module = Module::parse(&conversion.replace.source.replace('$', "_")).ok()?;
        let call = module.body.first()?.as_call()?;
        let path = module.source(call.callee.span);
        if top_level(path) != plan.pack.library {
            return None;
        }
        let signature = match plan.pack.index.lookup(path, plan.to) {
            Lookup::Present(entry) => entry.signature,
            _ => None,
        };
        let position = call
            .arguments
            .iter()
            .position(|argument| module.source(argument.written) == "_value");
        let bound = Bound::new(call, &module.text, signature.as_ref());
        let parameter = position
            .and_then(|position| bound.parameters[position])
            .map(String::from);
        Some(Self {
            canonical: plan.pack.index.canonical(path, plan.to),
            parameter,
            signature,
        })
    }

    /// The position at which the value can be passed with no keyword.
    pub fn position(&self) -> Option<usize> {
        let parameters = &self.signature.as_ref()?.parameters;
        let mut slots = parameters
            .iter()
            .take_while(|slot| slot.kind <= ParameterKind::Either);
        slots.position(|slot| Some(&slot.name) == self.parameter.as_ref())
    }
}

impl<'p> Watch<'p> {
    pub fn new(plan: &'p Plan<'p>) -> Self {
        let watched =
            |planned: &Planned<'p>| Some(Watched::new(plan, *planned, planned.rule.setting()?));
        let mut settings: Vec<Watched> = plan.rules.iter().filter_map(watched).collect();
        for id in 0..settings.len() {
            let host = settings[id].planned.rule.host();
            settings[id].host = settings
                .iter()
                .position(|other| Some(other.planned.rule.id.as_str()) == host);
        }
        let writer_names = settings
            .iter()
            .filter_map(|watched| watched.planned.rule.api.rsplit('.').next())
            .collect();
        let reader_names = settings
            .iter()
            .filter_map(|watched| watched.setting.reader.as_deref())
            .map(last_name)
            .collect();
        Self {
            plan,
            settings,
            writer_names,
            reader_names,
            roles: Memo::default(),
        }
    }

    /// Whether two settings are made by one and the same new call, neither of which joins the other.
    pub fn share_call(&self, one: SettingId, other: SettingId) -> bool {
        let call = |id: SettingId| {
            let watched = &self.settings[id];
            watched
                .new_call
                .as_ref()
                .filter(|_| watched.host.is_none())
                .map(|call| &call.canonical)
        };
        one == other || (call(one).is_some() && call(one) == call(other))
    }

    /// Which of a writer's settings a keyword sets, or a key of the dict that it takes.
    pub fn find(
        &self,
        among: &[SettingId],
        keyword: &str,
        entry: Option<&str>,
    ) -> Option<SettingId> {
        let with = |entry: Option<&str>| {
            among.iter().copied().find(|&id| {
                let setting = self.settings[id].setting;
                setting.keyword == keyword && setting.entry.as_deref() == entry
            })
        };
        with(entry).or_else(|| with(None))
    }

    /// Whether a keyword takes a dict whose keys are settings of their own.
    pub fn has_entries(&self, among: &[SettingId], keyword: &str) -> bool {
        among
            .iter()
            .map(|&id| self.settings[id].setting)
            .any(|setting| setting.keyword == keyword && setting.entry.is_some())
    }

    /// The last names of the writers, by which a call of one can be suspected however its module is reached.
    pub fn writer_names(&self) -> &BTreeSet<&'p str> {
        &self.writer_names
    }

    pub fn reader_names(&self) -> &BTreeSet<&'p str> {
        &self.reader_names
    }

    pub fn roles(&self, path: &str) -> &Roles {
        self.roles.get(path, || self.classify(path))
    }

    fn classify(&self, path: &str) -> Roles {
        let pack = self.plan.pack;
        let mut roles = Roles {
            is_library: top_level(path) == pack.library,
            ..Roles::default()
        };
        let releases: FxHashSet<_> = self
            .settings
            .iter()
            .map(|it| it.planned.old)
            .chain([self.plan.to])
            .collect();
        let canonical: FxHashMap<_, _> = releases
            .into_iter()
            .map(|it| (it, pack.index.canonical(path, it)))
            .collect();
        let newest = &canonical[&self.plan.to];
        let lists = |patterns: &[NamePattern]| {
            patterns
                .iter()
                .any(|pattern| pattern.matches(path) || pattern.matches(newest))
        };
        for (id, watched) in self.settings.iter().enumerate() {
            let old = &canonical[&watched.planned.old];
            roles.writes.extend((*old == watched.writer).then_some(id));
            roles
                .reads
                .extend((Some(old) == watched.reader.as_ref()).then_some(id));
            roles.sets.extend(
                watched
                    .new_call
                    .iter()
                    .filter(|call| call.canonical == *newest)
                    .map(|_| id),
            );
            let blockers = watched
                .conversion()
                .map_or(&[][..], |conversion| &conversion.blockers);
            roles.blocks.extend(
                blockers
                    .iter()
                    .position(|blocker| lists(&blocker.calls))
                    .map(|position| (id, position)),
            );
        }
        let only_sets = roles.makes_setting() || !roles.reads.is_empty();
        if roles.is_library && !only_sets {
            let loud = pack
                .milestones
                .iter()
                .map(|it| lists(&it.loud) || !(lists(&it.quiet) || lists(&it.plain)));
            roles.reaches = loud
                .enumerate()
                .filter(|(_, is_loud)| *is_loud)
                .map(|(position, _)| position)
                .collect();
            roles.converts = (0..pack.milestones.len())
                .filter(|&id| lists(&pack.milestones[id].converting))
                .collect();

            let is_plain = pack
                .milestones
                .iter()
                .any(|milestone| lists(&milestone.plain));
            let is_arrayless = pack
                .milestones
                .iter()
                .all(|milestone| lists(&milestone.arrayless) && !lists(&milestone.arrays));
            roles.returns = (!is_plain).then_some(if is_arrayless {
                Thing::Callable
            } else {
                Thing::Array
            });
        }
        roles
    }
}
