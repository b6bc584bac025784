//! The ways in which code changes a namespace other than by naming what it binds.

use super::names::Names;
use super::objects::{Id, Nature};
use super::{Frame, Library};
use crate::syntax::ast::{self, Call, Expr, ExprKind, StmtKind};
use crate::syntax::lexical::is_name;

/// What a function writes in order to add to its module.
const MODULE_WRITES: [&str; 4] = ["globals()[", "globals().update", "globals().setdefault", "= globals()"];
/// What a function writes in order to add to an object that it is given.
const OBJECT_WRITES: [&str; 2] = ["setattr(", "__dict__"];

impl<'d> Library<'d> {
    pub(super) fn note_effects(&mut self, expression: &Expr, frame: Frame<'d>) {
        match &expression.kind {
            ExprKind::Lambda(_) => return,
            ExprKind::Walrus(name, _) => {
                let object = self.heap.value();
                self.heap.bind(frame.scope, frame.source.source(*name), object);
            }
            ExprKind::Call(call) => self.note_call(call, frame),
            ExprKind::Attribute(owner, name) => {
                let is_update = matches!(frame.source.source(*name), "update" | "setdefault");
                self.heap[frame.scope].is_open |= is_update && is_own_namespace(owner, frame);
            }
            _ => {}
        }
        for part in expression.children() {
            self.note_effects(part, frame);
        }
    }

    /// What the functions of a module that has run may bind in it later.
    pub(super) fn note_hidden_bindings(&mut self, frame: Frame<'d>) {
        for statement in ast::statements(&frame.source.body) {
            let StmtKind::Global(names) = statement.kind() else { continue };
            for name in names.iter().map(|name| frame.source.source(*name)) {
                if self.heap.member(frame.module, name).is_none() {
                    let perhaps = self.heap.unnamed(Nature::Unknown);
                    self.heap.bind(frame.module, name, perhaps);
                }
            }
        }
        let text = &frame.source.text;
        // Only the text shows a folded body.
        for arguments in text.split("setattr(").skip(1).filter_map(|rest| rest.split_once(',')) {
            let is_computed = !arguments.1.trim_start().starts_with(['"', '\'']);
            if let Some(owner) = self.heap.member(frame.module, arguments.0.trim()).filter(|_| is_computed) {
                self.heap[owner].is_open = true;
            }
        }
        let is_written = text.contains("sys.modules[__name__]") || MODULE_WRITES.iter().any(|code| text.contains(code));
        let module = &mut self.heap[frame.module];
        module.is_open |= is_written || ["__getattr__", "__path__"].iter().any(|n| module.members.contains_key(*n));
    }

    /// `container[key] = …`
    pub(super) fn assign_item(&mut self, [container, key]: &[Expr; 2], frame: Frame<'d>) {
        let object = self.evaluate(container, frame);
        if self.heap.outside_path(object) == Some("sys.modules") {
            match key.as_str() {
                Some(path) if path.split('.').all(is_name) => drop(self.import(path)),
                _ => self.heap[frame.module].is_open = true,
            }
        } else if is_own_namespace(container, frame) {
            self.heap[frame.scope].is_open = true;
        } else if let Nature::Value(Some(names)) = &mut self.heap[object].nature {
            names.is_complete = false;
        }
    }

    fn note_call(&mut self, call: &Call, frame: Frame<'d>) {
        let arguments: Vec<&Expr> = call.arguments.iter().map(|argument| &argument.value).collect();
        match (frame.source.source(call.callee.span), &arguments[..]) {
            ("setattr", [owner, name, value]) => {
                let (owner, value) = (self.evaluate(owner, frame), self.evaluate(value, frame));
                match name.as_str() {
                    Some(name) if self.heap[owner].is_namespace() => self.heap.bind(owner, name, value),
                    _ => self.heap[owner].is_open = true,
                }
            }
            ("exec", _) => self.heap[frame.scope].is_open = true,
            ("list" | "tuple" | "set" | "sorted" | "__import__", _) => {}
            _ if arguments.iter().any(|argument| is_own_namespace(argument, frame)) => {
                self.heap[frame.scope].is_open = true;
            }
            _ if call.callee.dotted().is_some() => {
                self.change_names(&call.callee, &arguments, frame);
                let callee = self.evaluate(&call.callee, frame);
                self.call_library(callee, &arguments, frame);
            }
            _ => {}
        }
    }

    /// A method of a list such as `__all__`.
    fn change_names(&mut self, callee: &Expr, arguments: &[&Expr], frame: Frame<'d>) {
        let ExprKind::Attribute(owner, method) = &callee.kind else { return };
        let list = self.evaluate(owner, frame);
        if !matches!(self.heap[list].nature, Nature::Value(Some(_))) {
            return;
        }
        let mut names = self.names_in(list);
        match (frame.source.source(*method), arguments) {
            ("extend" | "update", [more]) => names.extend(self.names(more, frame)),
            ("append" | "add", [name]) | ("insert", [_, name]) => names.extend(self.one_name(name, frame)),
            ("remove" | "discard", [name]) if !frame.is_conditional => {
                names.known.remove(name.as_str().unwrap_or_default());
            }
            ("clear", []) if !frame.is_conditional => names = Names::exactly([]),
            _ => {}
        }
        self.heap[list].nature = Nature::Value(Some(names));
    }

    /// A function of the library that sets attributes may set them on whatever it is given.
    fn call_library(&mut self, callee: Id, arguments: &[&Expr], frame: Frame<'d>) {
        let Nature::Function(function) = &self.heap[callee].nature else { return };
        let writes = OBJECT_WRITES.iter().any(|code| function.source.contains(code));
        let copies = writes && ["vars(", "dir("].iter().any(|code| function.source.contains(code));
        let finds_modules = function.module_source.contains("sys.modules");
        if finds_modules && arguments.iter().any(|argument| frame.source.source(argument.span) == "__name__") {
            let mut named = arguments.iter().filter_map(|argument| argument.as_str());
            match named.find(|path| copies && self.modules.contains_key(*path)) {
                Some(successor) => self.forward(successor, frame),
                None => self.heap[frame.module].is_open = true,
            }
        }
        for argument in arguments.iter().filter(|argument| writes && argument.dotted().is_some()) {
            let object = self.evaluate(argument, frame);
            self.heap[object].is_open = true;
        }
    }

    /// `moved(__name__, "library.successor")`, which leaves a module behind as a copy of its successor.
    fn forward(&mut self, successor: &str, frame: Frame) {
        let successor = self.import(successor);
        let mut members = self.heap[successor].members.clone();
        members.retain(|name, _| !name.starts_with("__") || name == "__all__");
        self.heap[frame.module].members.extend(members);
        self.heap[frame.module].is_open |= self.heap[successor].is_open;
    }
}

fn is_own_namespace(expression: &Expr, frame: Frame) -> bool {
    matches!(frame.source.source(expression.span), "globals()" | "locals()" | "vars()")
}
