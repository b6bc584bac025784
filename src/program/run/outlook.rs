//! Tells how much of a program is still worth following. Most of it runs after its last event, and cannot bear on any.

use super::logic::Cond;
use super::values::{Term, Value};
use super::{Closure, Event, Frame, FrameId, Machine};
use crate::base::text::Span;
use crate::program::modules::At;
use crate::program::settings::watch::SettingId;
use crate::syntax::ast::touched;

/// Where the code of a function or a module last names something that can lead to an event.
#[derive(Clone, Copy, Default)]
pub struct Horizon {
    /// The statement.
    pub last: Span,
    pub keeps: Keeps,
}

/// What code keeps of the things that can lead to an event. It may call them later by another name.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Keeps {
    #[default]
    Nothing,
    /// What their calls return, which is seldom code.
    Results,
    Code,
}

/// Where an event is still expected.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Outlook {
    Nowhere,
    InThisStatement,
    Later,
}

/// How far one frame is followed.
#[derive(Clone, Copy)]
pub struct Reach {
    last: Span,
    /// Code that runs after it is expected to lead to an event.
    is_awaited: bool,
    /// The offset from which its statements can be left out.
    end: usize,
    keeps_results: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub events: usize,
    writes: usize,
}

/// What has been left out of one run.
pub struct Skips {
    /// How many events there were when code that leads to none was first left out.
    events: usize,
    /// When code was left out that may have reached a milestone.
    services: Cond,
    /// How many writes there were after the last one that such code can bear on.
    writes_affected: usize,
}

impl Tally {
    pub const ALL: Self = Self { events: usize::MAX, writes: usize::MAX };
}

impl Skips {
    pub const NONE: Self = Self { events: usize::MAX, services: Cond::NEVER, writes_affected: 0 };
}

impl Reach {
    /// For code that is only followed if more is expected.
    pub fn whole(outlook: Outlook) -> Self {
        Self { last: Span::default(), is_awaited: outlook != Outlook::Nowhere, end: usize::MAX, keeps_results: false }
    }
}

impl Machine<'_, '_> {
    /// `frame` is that of the call.
    pub(super) fn reach_of_call(&self, frame: FrameId, function: At, runs_others: bool) -> Reach {
        if !runs_others && !self.relevant.functions.contains(&function) {
            return Reach::whole(self.outlook);
        }
        let (horizon, module) = (self.horizon(function), self.frames[frame].module);
        let frames = std::iter::successors(Some(&self.frames[frame]), |inner| Some(&self.frames[inner.outer?]));
        let carried =
            frames.flat_map(|frame| &frame.carriers).filter_map(|name| module.occurrences(name, function.span).pop());
        let last = carried
            .fold(horizon.last, |last, name| Span::new(last.start().max(name.start()), last.end().max(name.end())));
        let of_module = self.horizon(At { span: Span::default(), ..function }).keeps;
        let is_open = runs_others
            || last == Span::default()
            || horizon.keeps.max(of_module) == Keeps::Code
            || of_module == Keeps::Results && self.given_code.contains(&function.file)
            || horizon.keeps == Keeps::Results && last != horizon.last;
        Reach {
            last,
            is_awaited: self.outlook == Outlook::Later,
            end: if self.may_cut && !is_open { last.end() } else { usize::MAX },
            keeps_results: horizon.keeps == Keeps::Results,
        }
    }

    /// Takes note of the result of a call that ran a relevant function.
    pub(super) fn receive(&mut self, frame: FrameId, result: Value) {
        if !self.may_hold_code(result) {
            return;
        }
        let mut next = Some(frame);
        // A comprehension and a class body have frames of their own.
        while let Some(Frame { reach, outer, file, .. }) = next.map(|frame| &mut self.frames[frame]) {
            if reach.keeps_results {
                reach.end = usize::MAX;
            }
            self.given_code.extend(outer.is_none().then_some(*file));
            next = outer.filter(|_| reach.last == Span::default());
        }
    }

    /// False only for plain data, and for a flat sequence of it.
    fn may_hold_code(&self, value: Value) -> bool {
        let may_be_code = |one: Value| {
            !self.memory.is_untouched(one)
                || self.is_callable(one)
                || matches!(self.values.term(one), Term::Module(_) | Term::Outside(_) | Term::Sequence(..))
        };
        let any = |value, holds: &dyn Fn(Value) -> bool| self.values.alternatives(value).iter().any(|it| holds(it.1));
        any(value, &|one| match self.values.term(one) {
            Term::Sequence(_, items) if self.memory.is_untouched(one) => items.iter().any(|&it| any(it, &may_be_code)),
            _ => may_be_code(one),
        })
    }

    fn horizon(&self, code: At) -> Horizon {
        self.relevant.horizons.get(&code).copied().unwrap_or_default()
    }

    /// Whether calling a value can visibly lead to an event.
    pub(super) fn is_relevant(&self, value: Value) -> bool {
        self.values.any(value, |term| match *term {
            Term::Function(closure) => {
                let Closure { at, frame, .. } = self.closures[closure];
                !self.frames[frame].carriers.is_empty() || self.relevant.functions.contains(&at)
            }
            Term::Bound(function, _) => self.is_relevant(function),
            _ => false,
        })
    }

    /// `needs_definitions` says that its functions are called once it has ended.
    pub(super) fn reach_of_script(&self, needs_definitions: bool) -> Reach {
        let horizon = self.horizon(At { file: self.script, span: Span::default() });
        let imports = self.modules.get(self.script).and_then(|module| {
            let is_at_top = |word: &&Span| touched(&module.body, &[**word]).any(|it| !it.is_definition(&module.text));
            module.occurrences("import", module.span()).iter().rfind(is_at_top).map(|word| word.end())
        });
        let can_end = self.may_cut && horizon.keeps != Keeps::Code && !needs_definitions;
        let end = if can_end { horizon.last.end().max(imports.unwrap_or(0)) } else { usize::MAX };
        Reach { last: horizon.last, is_awaited: false, end, keeps_results: horizon.keeps == Keeps::Results }
    }

    /// Sets the outlook for a statement. False if it and the rest of its frame can be left out.
    pub(super) fn approach(&mut self, frame: FrameId, statement: Span) -> bool {
        let Reach { last, is_awaited, end, .. } = self.frames[frame].reach;
        self.outlook = match () {
            _ if is_awaited || statement.end() <= last.start() => Outlook::Later,
            _ if statement.start() < last.end() => Outlook::InThisStatement,
            _ => Outlook::Nowhere,
        };
        statement.start() < end || !self.can_skip()
    }

    /// Whether to leave out code that builds an object or feeds the library, which only bears on the milestones of writes.
    pub(super) fn can_skip_service(&mut self) -> bool {
        let (path, logic) = (self.outer_path.unwrap_or(self.path), &mut self.values.logic);
        let is_reached = |places: &Vec<(Cond, At)>| places.last().is_some_and(|&(when, _)| logic.implies(path, when));
        if !self.may_cut || self.reached.iter().all(is_reached) {
            return self.may_cut;
        }
        let can_skip = self.writes >= self.expected.writes.max(1);
        if can_skip {
            self.skips.services = logic.or(self.skips.services, path);
        }
        can_skip
    }

    /// Whether to leave out something that leads to no event.
    pub(super) fn can_skip(&mut self) -> bool {
        let can_skip = self.outlook == Outlook::Nowhere && self.events.len() >= self.expected.events;
        if can_skip {
            self.skips.events = self.skips.events.min(self.events.len());
        }
        can_skip
    }

    /// Checks a write that is about to be counted against the constructors and callbacks that were left out.
    pub(super) fn check_skips(&mut self, setting: SettingId) {
        let watch = self.watch;
        let is_related =
            |other: &Event| watch.bears_on(other.setting, setting) || watch.bears_on(setting, other.setting);
        let has_milestone = watch.settings[setting].conversion().is_some_and(|it| it.before.is_some());
        if self.values.logic.overlap(self.skips.services, self.path)
            && (has_milestone || self.events.iter().rev().any(is_related))
        {
            self.skips.writes_affected = self.writes + 1;
        }
    }

    /// What another run must expect, if this one has left out too much.
    pub(super) fn shortfall(&self) -> Option<Tally> {
        let is_cut_early = self.events.len() > self.skips.events;
        let writes = if is_cut_early { self.writes } else { self.skips.writes_affected };
        (is_cut_early || writes > 0).then_some(Tally { events: self.events.len(), writes })
    }
}
