//! Tests of the library's release, decided for the target as type checkers decide `sys.version_info`.
//!
//! ```python
//! if parse(mindspore.__version__) >= parse("2.0"):    # taken
//!     ...
//! else:                                               # dead
//!     ...
//! ```

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::constant::{Constant, Misreadings};
use super::names::Resolver;
use super::program::Program;
use crate::base::sources::{At, FileId};
use crate::base::text::Span;
use crate::pack::plan::Plan;
use crate::semantic::scopes::Binding;
use crate::syntax::ast::{Arm, ExprKind, Few, Stmt, StmtKind, block_span};

/// How many expressions one test may evaluate.
const FUEL: usize = 3_000;

pub struct Guards<'p> {
    pub(super) program: &'p Program<'p>,
    pub(super) plan: &'p Plan<'p>,
    decisions: RefCell<FxHashMap<At, Rc<Decision>>>,
    /// For each block, the offset from which a guard's early exit has made it dead.
    exits: RefCell<FxHashMap<At, usize>>,
    /// The values of variables, and whether each rests on the release.
    pub(super) variables: RefCell<FxHashMap<At, Option<(Constant, bool)>>>,
    pub(super) reads_release: Cell<bool>,
    pub(super) fuel: Cell<usize>,
    pub(super) depth: Cell<usize>,
    pub(super) misreadings: RefCell<Misreadings>,
}

/// What the release decides about one `if` or `try`.
#[derive(Default)]
pub struct Decision {
    pub dead: Vec<Span>,
    /// The code that surely runs when the statement does.
    pub taken: Option<Span>,
    /// That code leaves the block of the statement.
    pub leaves: bool,
}

impl Decision {
    pub fn is_dead(&self, span: Span) -> bool {
        self.dead.iter().any(|dead| dead.contains(span))
    }

    pub(super) fn take(&mut self, block: &[Stmt]) {
        self.taken = Some(block_span(block));
        self.leaves = block.last().is_some_and(|last| {
            matches!(
                last.kind(),
                StmtKind::Return(_) | StmtKind::Continue | StmtKind::Break
            )
        });
    }
}

impl<'p> Guards<'p> {
    pub fn new(program: &'p Program<'p>, plan: &'p Plan<'p>) -> Self {
        let (decisions, exits, variables, reads_release, fuel, depth, misreadings) =
            Default::default();
        Self {
            program,
            plan,
            decisions,
            exits,
            variables,
            reads_release,
            fuel,
            depth,
            misreadings,
        }
    }

    /// Asks a resolver that passes over the bindings in dead code.
    pub fn resolve<T>(&self, ask: impl FnOnce(&Resolver<'_, 'p>) -> T) -> T {
        ask(&Resolver::new(
            self.program,
            self.plan,
            &|file, bindings| self.narrow(file, bindings),
        ))
    }

    /// Runs one evaluation apart from any that is under way. The flag says whether it has read the release.
    pub(super) fn apart<T>(&self, evaluate: impl FnOnce() -> T) -> (T, bool) {
        let (outer_reads, outer_fuel) =
            (self.reads_release.replace(false), self.fuel.replace(FUEL));
        let result = evaluate();
        self.fuel.set(outer_fuel);
        (result, self.reads_release.replace(outer_reads))
    }

    pub fn decision(&self, file: FileId, statement: &'p Stmt) -> Option<Rc<Decision>> {
        if !matches!(statement.kind(), StmtKind::If(_) | StmtKind::Try { .. })
            || !self.program.reaches_library(file)
        {
            return None;
        }
        let key = At {
            file,
            span: statement.span,
        };
        if let Some(known) = self.decisions.borrow().get(&key) {
            return Some(known.clone());
        }
        // A test that depends on its own arms stays open.
        self.decisions.borrow_mut().insert(key, Rc::default());
        let decision = Rc::new(match statement.kind() {
            StmtKind::If(arms) => self.decide_if(file, arms),
            _ => self.decide_try(file, statement),
        });
        self.decisions.borrow_mut().insert(key, decision.clone());
        Some(decision)
    }

    fn decide_if(&self, file: FileId, arms: &'p [Arm]) -> Decision {
        let mut decision = Decision::default();
        for (position, arm) in arms.iter().enumerate() {
            match arm
                .test
                .as_ref()
                .map_or(Some(true), |test| self.outcome(file, test))
            {
                Some(false) => decision.dead.push(block_span(&arm.body)),
                Some(true) => {
                    if decision.dead.len() == position {
                        decision.take(&arm.body);
                    }
                    decision
                        .dead
                        .extend(arms[position + 1..].iter().map(|later| later.span));
                    break;
                }
                None => {}
            }
        }
        decision
    }

    /// Whether a guard keeps a place from running at the target.
    pub fn rules_out(&self, at: At) -> bool {
        let Some(module) = self.program.module(at.file) else {
            return false;
        };
        for place in module.enclosing(at.span) {
            let decision = self.decision(at.file, place.statement());
            if decision.is_some_and(|decision| decision.is_dead(at.span))
                || self.exit(at.file, place.block) <= at.span.start()
            {
                return true;
            }
        }
        module.expressions_at(at.span).into_iter().any(|outer| {
            let (test, if_true, if_false) = match &outer.kind {
                ExprKind::Conditional(parts) => (&parts[0], Some(&parts[1]), Some(&parts[2])),
                ExprKind::And(sides) => (&sides[0], Some(&sides[1]), None),
                ExprKind::Or(sides) => (&sides[0], None, Some(&sides[1])),
                _ => return false,
            };
            let skipped = self
                .outcome(at.file, test)
                .and_then(|holds| if holds { if_false } else { if_true });
            skipped.is_some_and(|skipped| skipped.span.contains(at.span))
        })
    }

    fn exit(&self, file: FileId, block: &'p [Stmt]) -> usize {
        let key = At {
            file,
            span: block_span(block),
        };
        if let Some(&known) = self.exits.borrow().get(&key) {
            return known;
        }
        let leaving = block.iter().find(|statement| {
            self.decision(file, statement)
                .is_some_and(|decision| decision.leaves)
        });
        let offset = leaving.map_or(usize::MAX, |statement| statement.span.end());
        self.exits.borrow_mut().insert(key, offset);
        offset
    }

    /// Drops the bindings in dead arms, and those that an arm which is surely taken overwrites.
    fn narrow(&self, file: FileId, bindings: &mut Few<&'p Binding>) {
        let Some(module) = self.program.module(file) else {
            return;
        };
        let mut live = Few::new();
        for &binding in bindings.iter() {
            let mut around = module.enclosing(binding.name);
            around.pop();
            let is_in_scope = |statement: &Stmt| {
                binding
                    .scope
                    .span()
                    .is_none_or(|scope| scope.start() < statement.span.start())
            };
            around.retain(|place| is_in_scope(place.statement()));
            let decisions: Few<_> = around
                .iter()
                .map(|place| self.decision(file, place.statement()))
                .collect();
            if decisions
                .iter()
                .flatten()
                .any(|decision| decision.is_dead(binding.name))
            {
                continue;
            }
            let is_taken = |decision: &Option<Rc<Decision>>| {
                decision
                    .as_ref()
                    .and_then(|decision| decision.taken)
                    .is_some_and(|taken| taken.contains(binding.name))
            };
            if !decisions.is_empty() && decisions.iter().all(is_taken) {
                live.retain(|earlier: &mut &Binding| {
                    earlier.can_reach_back() || earlier.scope != binding.scope
                });
            }
            live.push(binding);
        }
        if !live.is_empty() && live.len() < bindings.len() {
            self.reads_release.set(true);
            *bindings = live;
        }
    }
}
