//! Follows the statements of a module or of a class's body.

use super::library::Library;
use super::objects::{Frame, Id, Namespace, Nature};
use crate::mine::tree;
use crate::syntax::ast::{Arm, Block, Expr, ExprKind, Stmt, StmtKind};
use crate::syntax::literal::Literal;

impl<'d> Library<'d> {
    pub(super) fn run(&mut self, block: &'d [Stmt], frame: Frame<'d>) {
        for statement in block {
            for expression in statement.expressions() {
                self.note_effects(expression, frame);
            }
            self.run_statement(statement, frame);
        }
    }

    fn run_statement(&mut self, statement: &'d Stmt, frame: Frame<'d>) {
        let conditional = Frame {
            is_conditional: true,
            ..frame
        };
        match statement.kind() {
            StmtKind::Import(import) => self.run_import(import, frame),
            StmtKind::Function(function) => {
                let object = self.define_function(function, frame);
                self.heap
                    .bind(frame.scope, frame.source.source(function.name), object);
            }
            StmtKind::Class(class) => self.define_class(class, frame),
            StmtKind::Assign {
                targets,
                value: Some(value),
                ..
            } => {
                let object = self.evaluate(value, frame);
                for target in targets {
                    self.assign_parts(target, value, object, frame);
                }
            }
            StmtKind::Assign { targets, .. } if frame.place.is_stub => {
                for target in targets {
                    self.assign_values(target, frame);
                }
            }
            StmtKind::Update { target, value } => {
                let (object, mut more) = (self.evaluate(target, frame), self.names(value, frame));
                let operator = frame
                    .source
                    .text
                    .get(target.span.end()..value.span.start())
                    .unwrap_or_default();
                if !operator.contains(['+', '|']) {
                    more = Default::default();
                }
                if let Nature::Value(Some(names)) = &mut self.heap[object].nature {
                    names.extend(more);
                }
            }
            StmtKind::Delete(targets) if !frame.is_conditional => {
                for target in targets {
                    self.delete(target, frame);
                }
            }
            StmtKind::If(arms) => self.run_alternatives(&possible_arms(arms, frame), frame),
            StmtKind::Match { cases, .. } => {
                let arms: Vec<_> = cases
                    .iter()
                    .map(|case| Some(&case.body))
                    .chain([None])
                    .collect();
                self.run_alternatives(&arms, frame);
            }
            StmtKind::Loop {
                target,
                head,
                body,
                otherwise,
            } => {
                if let Some(target) = target {
                    self.assign_items(target, head, frame);
                }
                self.run(body, conditional);
                self.run(otherwise, conditional);
            }
            StmtKind::Try {
                body,
                handlers,
                otherwise,
                finally,
            } => {
                self.run(body, conditional);
                self.run(otherwise, conditional);
                for handler in handlers {
                    self.run_fallback(&handler.body, conditional);
                }
                self.run(finally, frame);
            }
            StmtKind::With { items, body } => {
                for target in items.iter().filter_map(|(_, target)| target.as_ref()) {
                    self.assign_values(target, frame);
                }
                self.run(body, frame);
            }
            // `type Name = …`
            StmtKind::Other(parts) if frame.source.source(statement.span).starts_with("type ") => {
                if let Some(name) = parts
                    .iter()
                    .flat_map(Expr::descendants)
                    .find(|part| part.dotted().is_some())
                {
                    self.assign_values(name, frame);
                }
            }
            _ => {}
        }
    }

    fn assign_parts(&mut self, target: &'d Expr, value: &'d Expr, object: Id, frame: Frame<'d>) {
        match (&target.kind, &value.kind) {
            (ExprKind::Sequence(targets), ExprKind::Sequence(values))
                if targets.len() == values.len()
                    && targets.iter().all(|target| target.dotted().is_some()) =>
            {
                let objects: Vec<Id> = values
                    .iter()
                    .map(|value| self.evaluate(value, frame))
                    .collect();
                for (target, object) in targets.iter().zip(objects) {
                    self.assign(target, object, frame);
                }
            }
            _ => self.assign(target, object, frame),
        }
    }

    /// The variable of a loop.
    fn assign_items(&mut self, target: &'d Expr, collection: &'d Expr, frame: Frame<'d>) {
        let Some(name) = tree::name(target, frame.source) else {
            return self.assign_values(target, frame);
        };
        let values = self.names(collection, frame);
        let item = self.heap.unnamed(Nature::Text(values));
        self.heap.bind(frame.scope, name, item);
    }

    pub(super) fn assign_values(&mut self, target: &'d Expr, frame: Frame<'d>) {
        let object = self.heap.value();
        self.assign(target, object, frame);
    }

    fn assign(&mut self, target: &'d Expr, object: Id, frame: Frame<'d>) {
        match &target.kind {
            ExprKind::Name => self
                .heap
                .bind(frame.scope, frame.source.source(target.span), object),
            ExprKind::Attribute(owner, name) => {
                let owner = self.evaluate(owner, frame);
                if self.heap[owner].is_namespace() {
                    self.heap.bind(owner, frame.source.source(*name), object);
                }
            }
            ExprKind::Subscript(parts) => self.assign_item(parts, frame),
            _ => {
                for part in target.children() {
                    self.assign_values(part, frame);
                }
            }
        }
    }

    fn delete(&mut self, target: &'d Expr, frame: Frame<'d>) {
        match &target.kind {
            ExprKind::Name => drop(
                self.heap[frame.scope]
                    .members
                    .remove(frame.source.source(target.span)),
            ),
            ExprKind::Attribute(owner, name) => {
                let owner = self.evaluate(owner, frame);
                self.heap[owner].members.remove(frame.source.source(*name));
            }
            ExprKind::Sequence(targets) => {
                for target in targets {
                    self.delete(target, frame);
                }
            }
            _ => {}
        }
    }

    /// A name that any arm binds is present. `None` is the way past all arms.
    fn run_alternatives(&mut self, arms: &[Option<&'d Block>], frame: Frame<'d>) {
        let frame = Frame {
            is_conditional: frame.is_conditional || arms.len() > 1,
            ..frame
        };
        let before = self.heap[frame.scope].members.clone();
        let mut merged = Namespace::new();
        for arm in arms {
            self.heap[frame.scope].members.clone_from(&before);
            self.run(arm.map_or(&[], Vec::as_slice), frame);
            for (name, object) in std::mem::take(&mut self.heap[frame.scope].members) {
                let either = merged
                    .get(&name)
                    .map_or(object, |&earlier| self.either(earlier, object));
                merged.insert(name, either);
            }
        }
        for (name, object) in merged {
            self.heap.bind(frame.scope, &name, object);
        }
    }

    /// An `except` arm adds names, and replaces only those that the `try` is seen not to find.
    fn run_fallback(&mut self, block: &'d Block, frame: Frame<'d>) {
        let mut before = self.heap[frame.scope].members.clone();
        before.retain(|_, object| !matches!(self.heap[*object].nature, Nature::Unknown));
        self.run(block, frame);
        self.heap[frame.scope].members.extend(before);
    }

    fn either(&mut self, first: Id, second: Id) -> Id {
        if first == second {
            return first;
        }
        let nature = match (&self.heap[first].nature, &self.heap[second].nature) {
            (Nature::Function(one), Nature::Function(other))
                if one.signature == other.signature =>
            {
                return first;
            }
            (Nature::Outside, Nature::Outside) => return first,
            (Nature::Unknown, _) | (_, Nature::Unknown) => Nature::Unknown,
            _ => {
                let mut names = self.names_in(first);
                names.extend(self.names_in(second));
                Nature::Value(Some(names))
            }
        };
        self.heap.unnamed(nature)
    }
}

/// The arms that can run on import, and `None` if it can be that none does.
fn possible_arms<'a>(arms: &'a [Arm], frame: Frame) -> Vec<Option<&'a Block>> {
    let mut possible = Vec::new();
    for arm in arms {
        let verdict = arm
            .test
            .as_ref()
            .map_or(Some(true), |test| verdict_on_import(test, frame));
        if verdict != Some(false) {
            possible.push(Some(&arm.body));
        }
        if verdict == Some(true) {
            return possible;
        }
    }
    possible.push(None);
    possible
}

fn verdict_on_import(test: &Expr, frame: Frame) -> Option<bool> {
    let source = frame.source.source(test.span);
    match &test.kind {
        ExprKind::Literal(Literal::Bool(value)) => Some(*value),
        ExprKind::Not(inner) => verdict_on_import(inner, frame).map(|holds| !holds),
        ExprKind::Name | ExprKind::Attribute(..)
            if source.rsplit('.').next() == Some("TYPE_CHECKING") =>
        {
            Some(false)
        }
        ExprKind::Compare(_, sides)
            if source.starts_with("__name__") && sides[1].as_str() == Some("__main__") =>
        {
            Some(!source.contains("=="))
        }
        _ => None,
    }
}
