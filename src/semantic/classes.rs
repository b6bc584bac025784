//! What one file shows of its classes: their methods, `self`, and what they assign to it.

use super::module::Module;
use crate::base::text::Span;
use crate::syntax::ast::{Class, Expr, ExprKind, Function, Stmt, StmtKind};

impl Class {
    pub fn methods(&self) -> impl Iterator<Item = &Function> {
        self.body.iter().filter_map(Stmt::as_function)
    }

    /// Whether its body binds the name.
    pub fn defines(&self, name: &str, text: &str) -> bool {
        self.body.iter().filter(|statement| statement.span.of(text).contains(name)).any(|statement| {
            match statement.kind() {
                StmtKind::Function(function) => function.name.of(text) == name,
                StmtKind::Assign { targets, value: Some(_), .. } => targets.iter().any(|it| it.span.of(text) == name),
                _ => false,
            }
        })
    }
}

impl Function {
    /// The annotation of the parameter with this name.
    pub fn annotation(&self, parameter: Span, text: &str) -> Option<&Expr> {
        let next =
            self.annotations.iter().filter(|found| found.span.start() > parameter.end()).min_by_key(|it| it.span)?;
        (Span::new(parameter.end(), next.span.start()).of(text).trim() == ":").then_some(next)
    }

    /// The parameter that takes the object, if this is a method.
    fn receiver(&self, text: &str) -> Option<Span> {
        let is_unbound = |decorator: &Expr| matches!(decorator.span.of(text), "staticmethod" | "classmethod");
        let first = self.parameters.first().filter(|first| first.stars == 0)?;
        (!self.decorators.iter().any(is_unbound)).then_some(first.name)
    }
}

impl Stmt {
    /// Whether it starts as only a function or a class can, which takes no parse to tell.
    pub fn is_definition(&self, text: &str) -> bool {
        ["def ", "class ", "@"].iter().any(|start| self.span.of(text).starts_with(start))
    }

    pub fn as_function(&self) -> Option<&Function> {
        match self.kind_if(&["def", "async"])? {
            StmtKind::Function(function) => Some(function),
            _ => None,
        }
    }

    pub fn as_class(&self) -> Option<&Class> {
        match self.kind_if(&["class"])? {
            StmtKind::Class(class) => Some(class),
            _ => None,
        }
    }
}

impl Module {
    /// The innermost method around a place, with its class.
    pub fn method_at(&self, span: Span) -> Option<(&Class, &Function)> {
        let places = self.enclosing(span);
        places.windows(2).rev().find_map(|pair| pair[0].statement().as_class().zip(pair[1].statement().as_function()))
    }

    /// The class of the object that an expression names, if it is the `self` of a method.
    pub fn class_of_self(&self, name: &Expr) -> Option<&Class> {
        if !matches!(name.kind, ExprKind::Name) {
            return None;
        }
        let (class, method) = self.method_at(name.span)?;
        (self.source(method.receiver(&self.text)?) == self.source(name.span)).then_some(class)
    }

    /// What the methods of a class assign to an attribute of `self`. None stands for a value that is not written out.
    pub fn attribute_values<'m>(&'m self, class: &'m Class, name: &str) -> Vec<Option<&'m Expr>> {
        let is_target = |target: &Expr| match &target.kind {
            ExprKind::Attribute(owner, attribute) => {
                self.source(*attribute) == name && self.class_of_self(owner).is_some_and(|own| own.name == class.name)
            }
            _ => false,
        };
        let mut values = Vec::new();
        for statement in self.statements_with(&class.body, name) {
            let StmtKind::Assign { targets, value: Some(value), .. } = statement.kind() else { continue };
            for target in targets {
                match &target.kind {
                    ExprKind::Sequence(parts) if parts.iter().any(is_target) => values.push(None),
                    _ if is_target(target) => values.push(Some(value)),
                    _ => {}
                }
            }
        }
        values
    }
}
