//! What evaluating an expression can do.

use rustc_hash::FxHashMap;

use crate::base::sources::{At, FileId};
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

/// The effects of the calls that summaries have seen.
#[derive(Default)]
pub struct Effects(FxHashMap<At, Effect>);

impl Effects {
    pub(super) fn note(&mut self, call: At, effect: Effect) {
        let known = self.0.entry(call).or_default();
        *known = effect.max(*known);
    }

    /// A call that was never seen can do anything.
    pub fn of(&self, file: FileId, expression: &Expr) -> Effect {
        let own = |part: &Expr| match &part.kind {
            ExprKind::Call(_) => self
                .0
                .get(&At {
                    file,
                    span: part.span,
                })
                .copied()
                .unwrap_or(Effect::Shared),
            ExprKind::Walrus(..) => Effect::Shared,
            ExprKind::Operation(operator, _) if operator.suspends() => Effect::Shared,
            _ => Effect::None,
        };
        expression.descendants().map(own).max().unwrap_or_default()
    }
}
