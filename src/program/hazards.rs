//! Whether a file shows what makes a rule's fix unsafe. It reads lists as pipelines, whose steps run in order.

use super::modules::Modules;
use super::names::Use;
use crate::base::sources::FileId;
use crate::base::text::Span;
use crate::pack::hazard::Hazard;
use crate::pack::setting::NamePattern;
use crate::semantic::module::Module;
use crate::syntax::ast::{Expr, ExprKind, StmtKind};

struct Scan<'m> {
    modules: &'m Modules<'m>,
    file: FileId,
    module: &'m Module,
    hazard: &'m Hazard,
}

/// The use that is at risk.
pub fn find<'m>(modules: &'m Modules<'m>, file: FileId, hazard: &'m Hazard) -> Option<Use> {
    let scan = Scan { modules, file, module: modules.get(file)?, hazard };
    let uses = |patterns: &'m [NamePattern]| modules.uses_of(file, |path| lists(patterns, path)).into_iter();
    let trigger = uses(&hazard.calls).next()?;
    if hazard.only.is_empty() {
        return Some(trigger);
    }
    uses(&hazard.only).find(|used| !scan.is_cleared(used.reference.span()))
}

fn lists(patterns: &[NamePattern], path: &str) -> bool {
    patterns.iter().any(|pattern| pattern.matches(path))
}

impl<'m> Scan<'m> {
    fn is_cleared(&self, name: Span) -> bool {
        let hazard = self.hazard;
        let Some(call) = self.module.call_of(name).filter(|call| call.callee.span == name) else { return false };
        let given = call.arguments.iter().flat_map(|argument| self.values(&argument.value)).flat_map(Expr::children);
        let places = self.places(call.span);
        given.into_iter().any(|step| self.is_call_of(step, &hazard.unless_given))
            || !places.is_empty() && places.iter().all(|&place| self.is_shielded(place) || self.is_handed_over(place))
    }

    /// Where a value is used: where it stands, or where the variable that it is assigned to is read.
    fn places(&self, value: Span) -> Vec<Span> {
        let target = self.module.place(value).and_then(|place| match place.statement().kind() {
            StmtKind::Assign { targets, value: Some(whole), .. } if whole.span == value => targets.first(),
            _ => None,
        });
        match target {
            Some(Expr { kind: ExprKind::Name, span }) => self.module.reads_of(*span).map(|read| read.span()).collect(),
            _ => vec![value],
        }
    }

    /// An expression, or what the variable that it names can hold.
    fn values(&self, expression: &'m Expr) -> Vec<&'m Expr> {
        self.module.assigned_values(expression).unwrap_or_else(|| vec![expression])
    }

    fn is_call_of(&self, step: &'m Expr, patterns: &[NamePattern]) -> bool {
        self.values(step).into_iter().all(|value| {
            let name = value.as_call().map_or(value, |call| &call.callee);
            self.modules.use_at(self.file, name.span).is_some_and(|used| lists(patterns, &used.path))
        })
    }

    /// Whether the steps before this one in its list make it safe.
    fn is_shielded(&self, step: Span) -> bool {
        let outer = self.module.expressions_at(step).into_iter().rfind(|outer| outer.span != step);
        let earlier = match outer.map(|outer| &outer.kind) {
            Some(ExprKind::Sequence(steps)) => {
                &steps[..steps.partition_point(|other| other.span.start() < step.start())]
            }
            _ => &[],
        };
        match earlier.iter().rfind(|earlier| !self.is_call_of(earlier, &self.hazard.only)) {
            Some(previous) => self.is_call_of(previous, &self.hazard.unless_after),
            None => self.hazard.unless_first,
        }
    }

    /// Whether a value, perhaps in a list, is an argument of a method that is known to treat it as before.
    fn is_handed_over(&self, value: Span) -> bool {
        let mut outer = self.module.expressions_at(value).into_iter().rev().filter(|outer| outer.span != value);
        let call = outer.find(|outer| !matches!(outer.kind, ExprKind::Sequence(_))).and_then(Expr::as_call);
        call.is_some_and(|call| match &call.callee.kind {
            ExprKind::Attribute(_, name) => {
                self.hazard.unless_passed_to.iter().any(|it| it == self.module.source(*name))
            }
            _ => false,
        })
    }
}
