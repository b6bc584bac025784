//! What one file shows of its classes: their methods, and `self`.

use super::module::Module;
use super::scopes::BindingKind;
use crate::base::text::Span;
use crate::syntax::ast::{Class, Expr, ExprKind, Function};

impl Module {
    /// The innermost method around a place, with its class.
    pub fn method_at(&self, span: Span) -> Option<(&Class, &Function)> {
        let places = self.enclosing(span);
        places.windows(2).rev().find_map(|pair| {
            pair[0]
                .statement()
                .as_class()
                .zip(pair[1].statement().as_function())
        })
    }

    /// The class in whose body a function is defined, perhaps under an `if`.
    pub fn class_of(&self, function: &Function) -> Option<&Class> {
        let mut places = self.enclosing(function.name);
        if places.pop()?.statement().as_function()?.name != function.name {
            return None;
        }
        for outer in places.iter().rev() {
            if outer.statement().as_function().is_some() {
                return None;
            }
            if let Some(class) = outer.statement().as_class() {
                return Some(class);
            }
        }
        None
    }

    /// The class of the object that an expression names, if it is the `self` of a method.
    pub fn class_of_self(&self, name: &Expr) -> Option<&Class> {
        if !matches!(name.kind, ExprKind::Name) {
            return None;
        }
        let [binding] = self.bindings_read(self.reference_of(name.span)?)[..] else {
            return None;
        };
        if !matches!(binding.kind, BindingKind::Parameter) {
            return None;
        }
        let method = self.place(binding.name)?.statement().as_function()?;
        let first = method.parameters.first()?;
        let is_unbound = method.has_decorator("staticmethod", &self.text)
            || method.has_decorator("classmethod", &self.text);
        self.class_of(method)
            .filter(|_| first.name == binding.name && first.stars == 0 && !is_unbound)
    }
}
