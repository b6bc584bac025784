//! What evaluating an expression can do, as seen in every program that evaluates it.

use rustc_hash::FxHashMap;

use crate::program::modules::At;
use crate::program::sources::FileId;
use crate::python::ast::{Expr, ExprKind};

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
    calls: FxHashMap<At, Effect>,
}

impl Effects {
    pub fn new<'a>(seen: impl Iterator<Item = &'a (At, Effect)>) -> Self {
        let mut calls = FxHashMap::<At, Effect>::default();
        for &(call, effect) in seen {
            calls.entry(call).and_modify(|known| *known = effect.max(*known)).or_insert(effect);
        }
        Self { calls }
    }

    /// A call that was never followed can do anything.
    pub fn of(&self, file: FileId, expression: &Expr) -> Effect {
        let own = |part: &Expr| match &part.kind {
            ExprKind::Call(_) => self.calls.get(&At { file, span: part.span }).copied().unwrap_or(Effect::Shared),
            ExprKind::Walrus(..) => Effect::Shared,
            ExprKind::Operation(operator, _) if operator.suspends() => Effect::Shared,
            _ => Effect::None,
        };
        expression.descendants().map(own).max().unwrap_or_default()
    }
}
