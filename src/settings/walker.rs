//! Walks one function or module from top to bottom, and makes its summary.
//!
//! Both arms of a branch are walked, each under its condition. An assignment under a condition gives a choice between
//! the new value and the old one, so no state is ever copied.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::analysis::Analysis;
use super::effects::Effect;
use super::substitution::Versions;
use super::summary::{Event, Events, Fact, Kind, Summary};
use super::term::{Cell, Term, TermId, Terms};
use crate::base::sources::{At, FileId};
use crate::base::text::Span;
use crate::infer::context::Infer;
use crate::infer::value::InFile;
use crate::semantic::module::Module;
use crate::syntax::ast::{Function, Stmt};

/// Deeper calls are summarised later, and count as running at any time.
const MAX_DEPTH: usize = 150;
/// A larger value is replaced by an opaque one.
const MAX_TERM_SIZE: u32 = 64;
/// Code that changes more cells than this is taken to change all.
const MAX_STORES: usize = 400;

pub struct Walker<'w, 'a, 'p> {
    pub analysis: &'w mut Analysis<'a, 'p>,
    pub infer: &'a Infer<'p>,
    pub file: FileId,
    pub module: &'p Module,
    /// None at the top of a module.
    pub function: Option<&'p Function>,
    /// The condition of the present path.
    pub when: TermId,
    pub variables: FxHashMap<&'p str, TermId>,
    pub versions: Versions,
    pub events: Events<'p>,
    pub stores: FxHashSet<Cell>,
    pub effect: Effect,
    pub result: TermId,
    /// How many loops around this place are on their second round.
    pub repeats: usize,
}

impl<'p> Analysis<'_, 'p> {
    /// None while it is being made.
    pub fn function_summary(&mut self, function: InFile<'p, Function>) -> Option<Rc<Summary<'p>>> {
        self.summarise(function.file, Some(function.node), &function.node.body)
    }

    pub fn module_summary(&mut self, file: FileId) -> Option<Rc<Summary<'p>>> {
        self.summarise(file, None, &self.infer.program.module(file)?.body)
    }

    /// That of the function or the module which holds a place.
    pub fn summary_around(&mut self, place: At) -> Option<Rc<Summary<'p>>> {
        match self
            .infer
            .program
            .module(place.file)?
            .function_at(place.span)
        {
            Some(node) => self.function_summary(InFile {
                file: place.file,
                node,
            }),
            None => self.module_summary(place.file),
        }
    }

    fn summarise(
        &mut self,
        file: FileId,
        function: Option<&'p Function>,
        body: &'p [Stmt],
    ) -> Option<Rc<Summary<'p>>> {
        let key = At {
            file,
            span: function.map_or(Span::default(), |function| function.span),
        };
        if let Some(known) = self.summaries.get(&key) {
            return known.clone();
        }
        let module = self
            .infer
            .program
            .module(file)
            .filter(|_| self.depth < MAX_DEPTH)?;
        self.summaries.insert(key, None);
        self.depth += 1;
        let mut walker = Walker {
            infer: self.infer,
            analysis: self,
            file,
            module,
            function,
            when: TermId::TRUE,
            variables: FxHashMap::default(),
            versions: Versions {
                module: function.is_none().then_some(file),
                ..Versions::default()
            },
            events: Events::default(),
            stores: FxHashSet::default(),
            effect: Effect::None,
            result: TermId::NONE,
            repeats: 0,
        };
        walker.bind_parameters();
        walker.block(body);
        let Walker {
            events,
            result,
            stores,
            effect,
            ..
        } = walker;
        let events = events.finish();
        let is_ordered = events.iter().any(|event| event.kind.is_ordered());
        let writes = events
            .iter()
            .filter(|event| matches!(event.kind, Kind::Setting(..)))
            .count();
        let summary = Rc::new(Summary {
            events,
            is_ordered,
            writes,
            result,
            stores,
            effect,
        });
        self.depth -= 1;
        self.summaries.insert(key, Some(summary.clone()));
        Some(summary)
    }
}

impl<'p> Walker<'_, '_, 'p> {
    pub fn terms(&mut self) -> &mut Terms<'p> {
        &mut self.analysis.terms
    }

    pub fn term(&self, id: TermId) -> Term<'p> {
        self.analysis.terms.get(id).clone()
    }

    pub fn at(&self, span: Span) -> At {
        At {
            file: self.file,
            span,
        }
    }

    pub fn here<T>(&self, node: &'p T) -> InFile<'p, T> {
        InFile {
            file: self.file,
            node,
        }
    }

    pub fn source(&self, span: Span) -> &'p str {
        self.module.source(span)
    }

    pub fn owner(&self) -> At {
        self.at(self
            .function
            .map_or(Span::default(), |function| function.span))
    }

    pub fn opaque(&mut self) -> TermId {
        let owner = self.owner();
        self.terms().opaque(owner)
    }

    /// The value, unless it has grown too large to be worth keeping.
    pub fn bounded(&mut self, value: TermId, at: At) -> TermId {
        if self.analysis.terms.size(value) <= MAX_TERM_SIZE {
            return value;
        }
        self.put_away(value, at);
        self.opaque()
    }

    pub fn emit(&mut self, at: At, kind: Kind<'p>) {
        let (owner, when) = (self.owner(), self.when);
        self.events
            .push(&mut self.analysis.terms, owner, Event { when, at, kind });
    }

    pub fn tell(&mut self, at: At, fact: Fact<'p>) {
        self.emit(at, Kind::Fact(fact));
    }

    pub fn raise_effect(&mut self, effect: Effect) {
        self.effect = self.effect.max(effect);
    }

    /// Whether this path has reached every milestone, so that no further call can matter for them.
    pub fn is_past_milestones(&self) -> bool {
        (0..self.infer.plan.pack.milestones.len()).all(|id| {
            self.events
                .is_told(&self.analysis.terms, Fact::Milestone(id), self.when)
        })
    }

    pub fn reach_milestones(&mut self, at: At) {
        self.raise_effect(Effect::Shared);
        for id in 0..self.infer.plan.pack.milestones.len() {
            self.tell(at, Fact::Milestone(id));
        }
    }

    pub fn may_reach_milestones(&mut self, at: At) {
        self.maybe(|walker| walker.reach_milestones(at));
    }

    /// Walks something under one more test, and then goes on as before.
    pub fn under<T>(&mut self, test: TermId, walk: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.when;
        self.when = self.terms().and(outer, test);
        let result = walk(self);
        self.when = outer;
        result
    }

    /// Walks something that may or may not run.
    pub fn maybe<T>(&mut self, walk: impl FnOnce(&mut Self) -> T) -> T {
        let test = self.opaque();
        self.under(test, walk)
    }

    /// Walks one of several ways, and gives the choice of their results.
    pub fn one_of<T>(
        &mut self,
        ways: &[T],
        walk: &mut impl FnMut(&mut Self, &T) -> TermId,
    ) -> TermId {
        match ways {
            [] => self.opaque(),
            [only] => walk(self, only),
            [first, rest @ ..] => {
                let test = self.opaque();
                self.branch(test, |walker, is_first| {
                    if is_first {
                        walk(walker, first)
                    } else {
                        walker.one_of(rest, walk)
                    }
                })
            }
        }
    }

    /// Walks both sides of a test in an expression.
    pub fn branch(
        &mut self,
        test: TermId,
        mut walk: impl FnMut(&mut Self, bool) -> TermId,
    ) -> TermId {
        if let Some(holds) = self.analysis.terms.decided(test) {
            return walk(self, holds);
        }
        let then = self.under(test, |walker| walk(walker, true));
        let failed = self.terms().not(test);
        let otherwise = self.under(failed, |walker| walk(walker, false));
        self.terms().choice(test, then, otherwise)
    }

    pub fn field(&mut self, owner: TermId, key: TermId) -> TermId {
        let versions = [Cell::Key(key), Cell::Within(owner)]
            .map(|cell| self.versions.of(&mut self.analysis.terms, cell));
        self.terms().add(Term::Field {
            owner,
            key,
            versions,
        })
    }

    /// Gives cells a new version. Callers learn of those that they can see.
    pub fn store(&mut self, cells: impl IntoIterator<Item = Cell>) {
        let version = self.opaque();
        for cell in cells {
            if cell == Cell::Any {
                self.versions.stored.clear();
            }
            self.versions.stored.insert(cell, version);
            self.publish(cell);
        }
    }

    /// A summary names a changed object only by its root or its last key, so that summaries stay small.
    fn publish(&mut self, cell: Cell) {
        if self.stores.contains(&Cell::Any) {
            return;
        }
        if cell == Cell::Any || self.stores.len() >= MAX_STORES {
            self.stores = [Cell::Any].into_iter().collect();
            return;
        }
        let Cell::Within(object) = cell else {
            self.stores.insert(cell);
            return;
        };
        for leaf in self.analysis.terms.leaves(object) {
            match self.term(leaf) {
                Term::Opaque { owner, .. } if owner == self.owner() && self.function.is_some() => {}
                Term::Field { key, .. } if self.analysis.terms.constant(key).is_some() => {
                    self.publish(Cell::Key(key))
                }
                Term::Apply("get", parts) => self.publish(Cell::Within(parts[0])),
                Term::Opaque { .. }
                | Term::Parameter(_)
                | Term::Outside(_)
                | Term::Fixed(_)
                | Term::Module(_)
                | Term::Class(_) => {
                    self.stores.insert(Cell::Within(leaf));
                }
                _ => {}
            }
        }
    }
}
