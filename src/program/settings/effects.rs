//! What evaluating an expression can do, as seen in every program that evaluates it.

use std::sync::OnceLock;

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::base::sources::FileId;
use crate::program::modules::At;
use crate::syntax::ast::{Expr, ExprKind};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    #[default]
    None,
    /// It runs code outside the project and the library, such as `print`.
    Outside,
    /// It calls the library, or changes something that other code reads.
    Shared,
}

#[derive(Default)]
pub struct Effects {
    seen: Vec<(At, Effect)>,
    /// Most passes ask about no call.
    strongest: OnceLock<FxHashMap<At, Effect>>,
}

impl Effects {
    pub fn new<'a>(traces: impl Iterator<Item = &'a [(At, Effect)]>) -> Self {
        Self { seen: traces.collect::<Vec<_>>().concat(), strongest: OnceLock::new() }
    }

    fn of_call(&self, call: At) -> Option<Effect> {
        let gather = || {
            let mut calls = FxHashMap::<At, Effect>::with_capacity_and_hasher(self.seen.len(), FxBuildHasher);
            for &(call, effect) in &self.seen {
                calls.entry(call).and_modify(|known| *known = effect.max(*known)).or_insert(effect);
            }
            calls
        };
        self.strongest.get_or_init(gather).get(&call).copied()
    }

    /// A call that was never followed can do anything.
    pub fn of(&self, file: FileId, expression: &Expr) -> Effect {
        let own = |part: &Expr| match &part.kind {
            ExprKind::Call(_) => self.of_call(At { file, span: part.span }).unwrap_or(Effect::Shared),
            ExprKind::Walrus(..) => Effect::Shared,
            ExprKind::Operation(operator, _) if operator.suspends() => Effect::Shared,
            _ => Effect::None,
        };
        expression.descendants().map(own).max().unwrap_or_default()
    }
}
