//! The ways in which code changes a namespace other than by naming what it binds.

use super::library::Library;
use super::objects::{Frame, Function, Id, Names, Nature};
use crate::mine::dotted::is_name;
use crate::mine::tree;
use crate::syntax::ast::{self, Call, Expr, ExprKind, Stmt, StmtKind};

/// The methods that add to a list, a set or a dict.
const ADDING_METHODS: [&str; 6] = ["add", "append", "extend", "insert", "setdefault", "update"];

impl<'d> Library<'d> {
    pub(super) fn note_effects(&mut self, expression: &'d Expr, frame: Frame<'d>) {
        match &expression.kind {
            ExprKind::Lambda(_) => return,
            ExprKind::Walrus(name, _) => {
                let object = self.heap.value();
                self.heap
                    .bind(frame.scope, frame.source.source(*name), object);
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
        for statement in tree::own_statements(&frame.source.body) {
            self.note_later_effects(statement, false, frame);
            let body = match statement.kind() {
                // What it stores in the module, it has just served.
                StmtKind::Function(function)
                    if frame.source.source(function.name) == "__getattr__" =>
                {
                    continue;
                }
                StmtKind::Function(function) => &function.body,
                StmtKind::Class(class) => &class.body,
                _ => continue,
            };
            for inner in ast::statements(body) {
                self.note_later_effects(inner, true, frame);
            }
        }
        let module = &mut self.heap[frame.module];
        module.is_open |= module.members.contains_key("__path__");
    }

    /// `is_deferred` for a statement inside a definition, which the import has not followed.
    fn note_later_effects(&mut self, statement: &Stmt, is_deferred: bool, frame: Frame<'d>) {
        let source = frame.source;
        match statement.kind() {
            StmtKind::Global(names) => {
                for name in names {
                    self.bind_perhaps(frame.module, source.source(*name));
                }
            }
            StmtKind::Assign {
                value: Some(value), ..
            } if source.source(value.span) == "globals()" => {
                self.heap[frame.module].is_open = true;
            }
            StmtKind::Assign { targets, .. } if is_deferred => {
                for target in targets {
                    if let ExprKind::Subscript(parts) = &target.kind {
                        self.note_later_addition(&parts[0], frame);
                    }
                }
            }
            _ => {}
        }
        for part in statement
            .expressions()
            .into_iter()
            .flat_map(Expr::descendants)
        {
            match &part.kind {
                ExprKind::Subscript(_) if source.source(part.span) == "sys.modules[__name__]" => {
                    self.heap[frame.module].is_open = true;
                }
                ExprKind::Attribute(owner, method)
                    if is_deferred && ADDING_METHODS.contains(&source.source(*method)) =>
                {
                    self.note_later_addition(owner, frame);
                }
                ExprKind::Call(call) if source.source(call.callee.span) == "setattr" => {
                    if let [owner, name, _] = &call.arguments[..]
                        && name.value.as_str().is_none()
                        && let Some(owner) = self
                            .heap
                            .member(frame.module, source.source(owner.value.span))
                    {
                        self.heap[owner].is_open = true;
                    }
                }
                _ => {}
            }
        }
    }

    fn note_later_addition(&mut self, container: &Expr, frame: Frame) {
        match frame.source.source(container.span) {
            "globals()" => self.heap[frame.module].is_open = true,
            "__all__" => {}
            name => {
                if let Some(table) = self.heap.member(frame.module, name)
                    && let Nature::Value(Some(names)) = &mut self.heap[table].nature
                {
                    names.is_complete = false;
                }
            }
        }
    }

    pub(super) fn bind_perhaps(&mut self, owner: Id, name: &str) {
        if self.heap.member(owner, name).is_none() {
            let perhaps = self.heap.unnamed(Nature::Unknown);
            self.heap.bind(owner, name, perhaps);
        }
    }

    /// `container[key] = …`
    pub(super) fn assign_item(&mut self, [container, key]: &'d [Expr; 2], frame: Frame<'d>) {
        let object = self.evaluate(container, frame);
        if self.heap.outside_path(object) == Some("sys.modules") {
            match key.as_str() {
                Some(path) if path.split('.').all(is_name) => drop(self.import(path)),
                _ => self.heap[frame.module].is_open = true,
            }
            return;
        }
        let keys = self.one_name(key, frame);
        if is_own_namespace(container, frame) {
            let is_global = frame.source.source(container.span) == "globals()";
            let owner = if is_global { frame.module } else { frame.scope };
            self.heap[owner].is_open |= !keys.is_complete;
            for name in &keys.known {
                self.bind_perhaps(owner, name);
            }
        } else if let Nature::Value(Some(names)) = &mut self.heap[object].nature {
            names.extend(keys);
        }
    }

    fn note_call(&mut self, call: &'d Call, frame: Frame<'d>) {
        let arguments: Vec<&Expr> = call
            .arguments
            .iter()
            .map(|argument| &argument.value)
            .collect();
        match (frame.source.source(call.callee.span), &arguments[..]) {
            ("setattr", [owner, name, value]) => {
                let (owner, value) = (self.evaluate(owner, frame), self.evaluate(value, frame));
                match name.as_str() {
                    Some(name) if self.heap[owner].is_namespace() => {
                        self.heap.bind(owner, name, value)
                    }
                    _ => self.heap[owner].is_open = true,
                }
            }
            ("exec", _) => self.heap[frame.scope].is_open = true,
            ("list" | "tuple" | "set" | "sorted" | "__import__", _) => {}
            _ if arguments
                .iter()
                .any(|argument| is_own_namespace(argument, frame)) =>
            {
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
    fn change_names(&mut self, callee: &'d Expr, arguments: &[&'d Expr], frame: Frame<'d>) {
        let ExprKind::Attribute(owner, method) = &callee.kind else {
            return;
        };
        let list = self.evaluate(owner, frame);
        if !matches!(self.heap[list].nature, Nature::Value(Some(_))) {
            return;
        }
        let mut names = self.names_in(list);
        match (frame.source.source(*method), arguments) {
            ("extend" | "update", [more]) => names.extend(self.names(more, frame)),
            ("append" | "add", [name]) | ("insert", [_, name]) => {
                names.extend(self.one_name(name, frame))
            }
            ("remove" | "discard", [name]) if !frame.is_conditional => {
                names.known.remove(name.as_str().unwrap_or_default());
            }
            ("clear", []) if !frame.is_conditional => names = Names::exactly([]),
            _ => {}
        }
        self.heap[list].nature = Nature::Value(Some(names));
    }

    /// A function of the library that sets attributes may set them on whatever it is given.
    fn call_library(&mut self, callee: Id, arguments: &[&'d Expr], frame: Frame<'d>) {
        let Nature::Function(function) = &self.heap[callee].nature else {
            return;
        };
        let writes = uses(function, "setattr") || uses(function, "__dict__");
        let copies = writes && (uses(function, "vars") || uses(function, "dir"));
        let is_given_module = arguments
            .iter()
            .any(|argument| frame.source.source(argument.span) == "__name__");
        if is_given_module && finds_modules(function) {
            let mut named = arguments.iter().filter_map(|argument| argument.as_str());
            match named.find(|path| copies && self.modules.contains_key(*path)) {
                Some(successor) => self.forward(successor, frame),
                None => self.heap[frame.module].is_open = true,
            }
        }
        for argument in arguments {
            if writes && argument.dotted().is_some() {
                let object = self.evaluate(argument, frame);
                self.heap[object].is_open = true;
            }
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

/// Whether the function's body has a name or an attribute that is spelled so.
fn uses(function: &Function, name: &str) -> bool {
    let source = function.frame.source;
    source.source(function.definition.span).contains(name)
        && tree::expressions(&function.definition.body)
            .any(|part| tree::called_name(part, source) == name)
}

/// It may do so through a helper, so its whole module counts.
fn finds_modules(function: &Function) -> bool {
    let source = function.frame.source;
    tree::expressions(&source.body).any(|part| source.source(part.span) == "sys.modules")
}

fn is_own_namespace(expression: &Expr, frame: Frame) -> bool {
    matches!(
        frame.source.source(expression.span),
        "globals()" | "locals()" | "vars()"
    )
}
