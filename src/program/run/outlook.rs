//! Tells how much of a program is still worth following. Most of it runs after its last event, and cannot bear on any.

use super::logic::Cond;
use super::values::{Term, Value};
use super::{Closure, FrameId, Machine};
use crate::program::modules::At;
use crate::python::text::Span;

/// Where the code of a function or a module last names something that can lead to an event.
#[derive(Clone, Copy, Default)]
pub struct Horizon {
    /// The statement.
    pub last: Span,
    /// It keeps such a thing, or a result of one, and may call it later by another name.
    pub is_open: bool,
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
}

#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub events: usize,
    writes: usize,
}

impl Tally {
    pub const ALL: Self = Self { events: usize::MAX, writes: usize::MAX };

    pub fn exceeds(self, other: Self) -> bool {
        self.events > other.events || self.writes > other.writes
    }
}

impl Reach {
    /// For code that is only followed if more is expected.
    pub fn whole(outlook: Outlook) -> Self {
        Self { last: Span::default(), is_awaited: outlook != Outlook::Nowhere, end: usize::MAX }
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
        let last =
            carried.fold(horizon.last, |last, name| Span::new(last.start.max(name.start), last.end.max(name.end)));
        let is_open = runs_others
            || horizon.is_open
            || last == Span::default()
            || self.horizon(At { span: Span::default(), ..function }).is_open;
        Reach {
            last,
            is_awaited: self.outlook == Outlook::Later,
            end: if self.may_cut && !is_open { last.end } else { usize::MAX },
        }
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
        let imports = self.modules.get(self.script).into_iter().flat_map(|module| module.imports());
        let imports_end = imports.filter(|import| import.scope.is_module()).map(|import| import.name.end).max();
        let can_end = self.may_cut && !horizon.is_open && !needs_definitions;
        let end = if can_end { horizon.last.end.max(imports_end.unwrap_or(0)) } else { usize::MAX };
        Reach { last: horizon.last, is_awaited: false, end }
    }

    /// Sets the outlook for a statement. False if it and the rest of its frame can be left out.
    pub(super) fn approach(&mut self, frame: FrameId, statement: Span) -> bool {
        let Reach { last, is_awaited, end } = self.frames[frame].reach;
        self.outlook = match () {
            _ if is_awaited || statement.end <= last.start => Outlook::Later,
            _ if statement.start < last.end => Outlook::InThisStatement,
            _ => Outlook::Nowhere,
        };
        statement.start < end || !self.can_skip()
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
            self.before_skips.writes = self.before_skips.writes.min(self.writes);
        }
        can_skip
    }

    /// Whether to leave out something that leads to no event.
    pub(super) fn can_skip(&mut self) -> bool {
        let can_skip = self.outlook == Outlook::Nowhere && self.events.len() >= self.expected.events;
        if can_skip {
            self.before_skips.events = self.before_skips.events.min(self.events.len());
        }
        can_skip
    }

    pub(super) fn tally(&self) -> Tally {
        Tally { events: self.events.len(), writes: self.writes }
    }
}
