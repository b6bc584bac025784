//! Which object an expression stands for.

use super::objects::{Id, Nature};
use super::{Frame, Library};
use crate::syntax::ast::{Expr, ExprKind};

impl<'d> Library<'d> {
    pub(super) fn evaluate(&mut self, expression: &Expr, frame: Frame<'d>) -> Id {
        match &expression.kind {
            ExprKind::Name => self.variable(frame.source.source(expression.span), frame),
            ExprKind::Attribute(owner, name) => {
                let owner = self.evaluate(owner, frame);
                self.attribute(owner, frame.source.source(*name))
            }
            ExprKind::Lambda(function) => self.define_function(function, frame),
            _ => {
                let names = Some(self.names(expression, frame));
                self.heap.unnamed(Nature::Value(names.filter(|names| names.is_complete || !names.known.is_empty())))
            }
        }
    }

    fn variable(&mut self, name: &str, frame: Frame) -> Id {
        match self.heap.member(frame.scope, name).or_else(|| self.heap.member(frame.module, name)) {
            Some(object) => object,
            None if self.heap[frame.module].is_open || name.starts_with("__") => self.heap.value(),
            None => self.heap.add(format!("builtins.{name}"), Nature::Outside),
        }
    }

    pub(super) fn attribute(&mut self, owner: Id, name: &str) -> Id {
        let ancestors = self.heap[owner].as_class().map_or(&[][..], |class| &class.ancestors);
        if let Some(found) = [&owner].into_iter().chain(ancestors).find_map(|&owner| self.heap.member(owner, name)) {
            return found;
        }
        let path = format!("{}.{name}", self.heap[owner].path);
        match self.heap[owner].nature {
            Nature::Outside => self.heap.add(path, Nature::Outside),
            // That the library uses the name is all that shows what such a module holds.
            Nature::Compiled | Nature::Missing => {
                let member = self.heap.value();
                self.heap.bind(owner, name, member);
                member
            }
            Nature::Module => match self.modules.get(&path) {
                Some(submodule) => submodule.object,
                None if self.heap[owner].is_open => self.heap.value(),
                None => self.heap.unnamed(Nature::Unknown),
            },
            _ => self.heap.value(),
        }
    }
}
