//! Code that cannot run at the target: under a guard, or in a helper that only such code uses.

use super::context::Infer;
use crate::base::sources::{At, FileId};
use crate::base::text::Span;
use crate::semantic::scopes::BindingKind;
use crate::syntax::ast::{Expr, Stmt, StmtKind};

impl<'p> Infer<'p> {
    pub fn is_dead(&self, at: At) -> bool {
        if self.guards.rules_out(at) {
            return true;
        }
        let Some(module) = self.program.module(at.file) else {
            return false;
        };
        // The header of a definition runs with the code around it, and so does the body of a class.
        let mut places = module.enclosing(at.span);
        places.pop();
        let Some(innermost) = places
            .iter()
            .rposition(|place| place.statement().as_function().is_some())
        else {
            return false;
        };
        places[..=innermost]
            .iter()
            .any(|place| self.is_dead_helper(at.file, place.statement()))
    }

    fn is_dead_helper(&self, file: FileId, statement: &'p Stmt) -> bool {
        let (name, decorators) = match statement.kind() {
            StmtKind::Function(function) => (function.name, &function.decorators),
            StmtKind::Class(class) => (class.name, &class.decorators),
            _ => return false,
        };
        self.dead_helpers.get(At { file, span: name }, || {
            if decorators
                .iter()
                .any(|decorator| self.skips(file, decorator))
            {
                return true;
            }
            !decorators
                .iter()
                .any(|decorator| self.may_register(file, decorator))
                && self.has_only_dead_uses(file, name, statement.span)
        })
    }

    /// Whether a decorator makes a test runner skip its test at the target.
    fn skips(&self, file: FileId, decorator: &'p Expr) -> bool {
        let Some(call) = decorator.as_call() else {
            return false;
        };
        let skips_if = match self
            .use_at(file, call.callee.span)
            .as_ref()
            .map(|used| used.path.as_str())
        {
            Some("pytest.mark.skipif" | "unittest.skipIf") => true,
            Some("unittest.skipUnless") => false,
            _ => return false,
        };
        call.arguments
            .first()
            .is_some_and(|test| self.guards.outcome(file, &test.value) == Some(skips_if))
    }

    /// Whether a decorator may keep its function for code that never names it.
    fn may_register(&self, file: FileId, decorator: &Expr) -> bool {
        let name = decorator.as_call().map_or(decorator, |call| &call.callee);
        let is_library = self
            .use_at(file, name.span)
            .is_some_and(|used| self.is_library(&used.path));
        !is_library
            && !matches!(
                self.code(file, name.span),
                "staticmethod" | "classmethod" | "property"
            )
    }

    fn has_only_dead_uses(&self, file: FileId, name: Span, definition: Span) -> bool {
        let Some(binding) = self
            .program
            .module(file)
            .and_then(|module| module.binding_at(name))
        else {
            return false;
        };
        let is_method = !binding.scope.is_module() && !binding.scope.is_function();
        // A public method may be called by a base class, or from outside.
        if is_method
            && (!self.code(file, name).starts_with('_')
                || self.code(file, name).ends_with("__")
                || matches!(binding.kind, BindingKind::Class))
        {
            return false;
        }
        let mut uses = self.mentions(file, binding).to_vec();
        if is_method {
            uses.extend(self.attributes_named(self.code(file, name)).iter());
        }
        uses.retain(|used| used.file != file || !definition.contains(used.node.span));
        !uses.is_empty()
            && uses
                .iter()
                .all(|used| self.is_dead(used.at(used.node.span)))
            && !self.is_offered(file, binding)
    }
}
