//! Which object an expression stands for.

use super::library::Library;
use super::objects::{Frame, Id, Nature};
use crate::mine::dotted::is_name;
use crate::mine::only::only;
use crate::syntax::ast::{Call, Expr, ExprKind};

impl<'d> Library<'d> {
    pub(super) fn evaluate(&mut self, expression: &'d Expr, frame: Frame<'d>) -> Id {
        match &expression.kind {
            ExprKind::Name => return self.variable(frame.source.source(expression.span), frame),
            ExprKind::Attribute(owner, name) => {
                let owner = self.evaluate(owner, frame);
                return self.attribute(owner, frame.source.source(*name));
            }
            ExprKind::Lambda(function) => return self.define_function(function, frame),
            ExprKind::Call(call) => {
                if let Some(object) = self.named_by_string(call, frame) {
                    return object;
                }
            }
            _ => {}
        }
        let names = self.names(expression, frame);
        let is_known = names.is_complete || !names.known.is_empty();
        let value = self.heap.unnamed(Nature::Value(is_known.then_some(names)));
        if let ExprKind::Dict(entries) = &expression.kind {
            self.heap[value].entries = Some((entries, frame));
        }
        value
    }

    /// `getattr(owner, "name")` and `import_module("garden.tools")` are references like any other.
    fn named_by_string(&mut self, call: &'d Call, frame: Frame<'d>) -> Option<Id> {
        call.callee.dotted()?;
        let callee = self.evaluate(&call.callee, frame);
        match (self.heap.outside_path(callee)?, &call.arguments[..]) {
            ("builtins.getattr", [owner, name]) => {
                let name = self
                    .string(&name.value, frame)
                    .filter(|name| is_name(name))?;
                let owner = self.evaluate(&owner.value, frame);
                Some(self.attribute(owner, &name))
            }
            ("importlib.import_module", [name, rest @ ..]) => {
                let name = self.string(&name.value, frame)?;
                let below = name.trim_start_matches('.');
                let level = name.len() - below.len();
                let is_from_own_package = match rest
                    .first()
                    .map(|package| frame.source.source(package.value.span))
                {
                    Some("__package__") => true,
                    Some("__name__") => frame.place.is_package,
                    _ => false,
                };
                if level > 0 && !is_from_own_package {
                    return None;
                }
                let path = frame.place.absolute(level, below)?;
                path.split('.').all(is_name).then(|| self.import(&path))
            }
            _ => None,
        }
    }

    fn string(&mut self, expression: &'d Expr, frame: Frame<'d>) -> Option<String> {
        let names = self.one_name(expression, frame);
        only(names.known).filter(|_| names.is_complete)
    }

    fn variable(&mut self, name: &str, frame: Frame) -> Id {
        match self
            .heap
            .member(frame.scope, name)
            .or_else(|| self.heap.member(frame.module, name))
        {
            Some(object) => object,
            None if name != "getattr"
                && (self.heap[frame.module].is_open || name.starts_with("__")) =>
            {
                self.heap.value()
            }
            None => self.heap.add(format!("builtins.{name}"), Nature::Outside),
        }
    }

    /// A member of the object, or of one of its ancestors if it is a class.
    pub(super) fn inherited(&self, owner: Id, name: &str) -> Option<Id> {
        let ancestors = self.heap[owner]
            .as_class()
            .map_or(&[][..], |class| &class.ancestors);
        [&owner]
            .into_iter()
            .chain(ancestors)
            .find_map(|&owner| self.heap.member(owner, name))
    }

    pub(super) fn attribute(&mut self, owner: Id, name: &str) -> Id {
        if let Some(found) = self.inherited(owner, name) {
            // A constant keeps the home that it has in the releases which could not be imported.
            let is_inspected =
                matches!(self.heap[owner].nature, Nature::Compiled) && !self.heap[owner].is_open;
            if is_inspected && matches!(self.heap[found].nature, Nature::Value(_)) {
                return self.heap.value();
            }
            return found;
        }
        let path = format!("{}.{name}", self.heap[owner].path);
        match self.heap[owner].nature {
            Nature::Outside => self.heap.add(path, Nature::Outside),
            Nature::Compiled if !self.heap[owner].is_open => self.heap.unnamed(Nature::Unknown),
            // That the library uses the name is all that shows what such a module holds.
            Nature::Compiled | Nature::Missing => {
                let member = self.heap.value();
                self.heap.bind(owner, name, member);
                member
            }
            Nature::Module => match self.modules.get(&path) {
                Some(submodule) => submodule.object,
                None if self.heap[owner].may_have_more() => self.heap.value(),
                None => self.heap.unnamed(Nature::Unknown),
            },
            _ => self.heap.value(),
        }
    }
}
