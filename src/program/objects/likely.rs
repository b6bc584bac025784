//! The class that a value of unknown origin is likely to have, going by where and how it is used.

use super::Objects;
use super::lineage::Lineage;
use crate::base::text::Span;
use crate::pack::class::KnownClass;
use crate::syntax::ast::{Call, Expr, Function, Stmt, statements};

impl<'m> Objects<'m> {
    pub(super) fn likely(&self, place: Span, call: Option<&Call>) -> Option<Lineage<'m>> {
        let classes = &self.modules.plan.pack.classes;
        let keywords = || call.iter().flat_map(|call| &call.arguments).filter_map(|it| it.keyword(&self.module.text));
        let is_told = |known: &&KnownClass| keywords().any(|keyword| known.likely_with.iter().any(|it| it == keyword));
        let by_place = || {
            let typical =
                self.typical.get_or_init(|| classes.iter().flat_map(|known| self.typical_of(known)).collect());
            typical.iter().find(|(function, _)| function.contains(place)).map(|(_, class)| *class)
        };
        classes.iter().find(is_told).map(|known| &*known.name).or_else(by_place).map(|class| Lineage::of(class, false))
    }

    /// The functions that the pack names, and those of this file that they call.
    fn typical_of(&self, known: &'m KnownClass) -> Vec<(Span, &'m str)> {
        let module = self.module;
        let is_marked = |decorator: &Expr| {
            let path = self.outside(decorator.as_call().map_or(decorator, |call| &call.callee));
            path.is_some_and(|path| known.likely_under.iter().any(|pattern| pattern.matches(&path)))
        };
        let is_named = |function: &Function| {
            known.likely_in.iter().any(|name| name == module.source(function.name))
                && module.method_at(function.name).is_some_and(|(class, _)| self.lineage_of(class).is_some())
        };
        let functions = module.statements_with(&module.body, "def").filter_map(Stmt::as_function);
        let mut pending: Vec<_> = functions.filter(|it| is_named(it) || it.decorators.iter().any(is_marked)).collect();
        let mut found = Vec::new();
        while let Some(function) = pending.pop() {
            if !found.contains(&(function.span, &*known.name)) {
                found.push((function.span, &*known.name));
                let expressions = statements(&function.body).flat_map(Stmt::expressions).flat_map(Expr::descendants);
                pending.extend(expressions.filter_map(|expression| self.function(&expression.as_call()?.callee)));
            }
        }
        found
    }
}
