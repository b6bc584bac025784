//! The attributes that the objects of a class get from its methods.

use super::library::Library;
use super::objects::{Frame, Id};
use crate::mine::tree;
use crate::semantic::module::Module;
use crate::syntax::ast::{self, Call, Expr, ExprKind, Function, StmtKind};

impl Library<'_> {
    /// The public attributes that `__init__` sets. Those of other methods count too, since it may call them.
    pub(super) fn add_instance_attributes(&mut self, class: &ast::Class, object: Id, frame: Frame) {
        let methods = methods(class, frame.source);
        for &(method, receiver) in &methods {
            for name in assigned_attributes(method, receiver, frame.source) {
                if self.is_new_attribute(object, name) {
                    let value = self.heap.value();
                    self.heap.bind(object, name, value);
                }
            }
        }
        let has_getattr = self.inherited(object, "__getattr__").is_some();
        for &(method, receiver) in &methods {
            for name in stored_names(method, receiver, has_getattr, frame.source) {
                if self.is_new_attribute(object, name) {
                    self.bind_perhaps(object, name);
                }
            }
        }
    }

    fn is_new_attribute(&self, class: Id, name: &str) -> bool {
        !name.starts_with('_') && self.inherited(class, name).is_none()
    }
}

/// Each with the name of its receiver.
fn methods<'m>(class: &'m ast::Class, module: &'m Module) -> Vec<(&'m Function, &'m str)> {
    let mut found = Vec::new();
    for member in &class.body {
        let StmtKind::Function(method) = member.kind() else {
            continue;
        };
        let is_static = method
            .decorators
            .iter()
            .any(|it| tree::called_name(it, module) == "staticmethod");
        if let Some(receiver) = method.parameters.first().filter(|_| !is_static) {
            found.push((&**method, module.source(receiver.name)));
        }
    }
    found
}

fn assigned_attributes<'m>(
    method: &'m Function,
    receiver: &str,
    module: &'m Module,
) -> Vec<&'m str> {
    let mut targets: Vec<&Expr> = Vec::new();
    for statement in tree::own_statements(&method.body) {
        if let StmtKind::Assign {
            targets: assigned,
            value: Some(_),
            ..
        } = statement.kind()
        {
            targets.extend(assigned);
        }
    }
    let calls = tree::expressions(&method.body).filter_map(Expr::as_call);
    let mut names: Vec<&str> = calls
        .filter_map(|call| set_by(call, receiver, module))
        .collect();
    while let Some(target) = targets.pop() {
        match &target.kind {
            ExprKind::Sequence(parts) => targets.extend(parts),
            ExprKind::Attribute(owner, name) if tree::name(owner, module) == Some(receiver) => {
                names.push(module.source(*name));
            }
            _ => {}
        }
    }
    names
}

/// The attribute of the receiver that a call sets.
///
/// ```python
/// super().__setattr__("width", 1)
/// object.__setattr__(self, "width", 1)
/// ```
fn set_by<'m>(call: &'m Call, receiver: &str, module: &Module) -> Option<&'m str> {
    let (callee_owner, _) = call.callee.as_attribute()?;
    if tree::called_name(&call.callee, module) != "__setattr__" {
        return None;
    }
    let (owner, name) = match &call.arguments[..] {
        [name, _] => (callee_owner, name),
        [owner, name, _] => (&owner.value, name),
        _ => return None,
    };
    let is_own = tree::name(owner, module) == Some(receiver)
        || module.source(owner.span).starts_with("super(");
    name.value.as_str().filter(|_| is_own)
}

/// The names that may become attributes in another way.
///
/// ```python
/// @keeps_arguments
/// def __init__(self, depth):
///     setattr(self, "width", 1)
///     self.store("height", 2)  # which a `__getattr__` may serve
/// ```
fn stored_names<'m>(
    method: &'m Function,
    receiver: &str,
    has_getattr: bool,
    module: &'m Module,
) -> Vec<&'m str> {
    let mut names = Vec::new();
    if module.source(method.name) != "__init__" {
        return names;
    }
    if !method.decorators.is_empty() {
        names.extend(
            method
                .parameters
                .iter()
                .skip(1)
                .map(|parameter| module.source(parameter.name)),
        );
    }
    for call in tree::expressions(&method.body).filter_map(Expr::as_call) {
        let name = match (&call.callee.kind, &call.arguments[..]) {
            (ExprKind::Attribute(owner, _), [name, _, ..])
                if tree::name(owner, module) == Some(receiver) =>
            {
                Some(name).filter(|_| has_getattr)
            }
            (_, [_, name, _]) if tree::called_name(&call.callee, module).contains("setattr") => {
                Some(name)
            }
            _ => None,
        };
        names.extend(name.and_then(|name| name.value.as_str()));
    }
    names
}

/// Whether `__new__` makes an object of some other class than it is given, whose members are then not this one's.
pub fn makes_others(class: &ast::Class, module: &Module) -> bool {
    let mut methods = methods(class, module).into_iter();
    let Some((method, own)) = methods.find(|(method, _)| module.source(method.name) == "__new__")
    else {
        return false;
    };
    for call in tree::expressions(&method.body).filter_map(Expr::as_call) {
        let made = call
            .arguments
            .first()
            .and_then(|first| tree::name(&first.value, module));
        if tree::called_name(&call.callee, module) == "__new__" && made != Some(own) {
            return true;
        }
    }
    false
}
