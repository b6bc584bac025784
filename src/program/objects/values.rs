//! The class of an expression's value, followed through variables, attributes of `self`, calls and arithmetic.

use super::Objects;
use super::lineage::Lineage;
use crate::base::text::Span;
use crate::pack::class::KnownClass;
use crate::program::names::Target;
use crate::semantic::scopes::{Binding, BindingKind};
use crate::syntax::ast::{Call, Expr, ExprKind, Function, Stmt, StmtKind, statements};
use crate::syntax::literal::Literal;

/// A value that is further than this from its origin is unknown.
const MAX_DEPTH: usize = 100;

#[derive(Clone)]
pub(super) enum Value<'m> {
    Of(Lineage<'m>),
    /// A constant, a container, or what another library made.
    Foreign,
    Unknown,
    /// `None`, or a variable that is being followed: it says nothing of the class.
    Nothing,
}

impl Value<'_> {
    fn doubted(self) -> Self {
        match self {
            Self::Of(lineage) => Self::Of(Lineage { is_sure: false, ..lineage }),
            other => other,
        }
    }
}

fn made<'m>(known: Option<&KnownClass>, is_sure: bool) -> Value<'m> {
    known.map_or(Value::Unknown, |known| Value::Of(Lineage::of(&known.name, is_sure)))
}

impl<'m> Objects<'m> {
    pub(super) fn value(&self, expression: &'m Expr) -> Value<'m> {
        if self.depth.get() > MAX_DEPTH {
            return Value::Unknown;
        }
        self.depth.update(|depth| depth + 1);
        let value = match &expression.kind {
            ExprKind::Name => self.variable(expression),
            ExprKind::Attribute(owner, name) => self.attribute(owner, self.module.source(*name)),
            ExprKind::Call(call) => self.result(call),
            ExprKind::Subscript(pair) => self.item(self.value(&pair[0])),
            ExprKind::Operation(_, operands) => self.arithmetic(operands),
            ExprKind::Compare(_, sides) => self.arithmetic(&sides[..]),
            ExprKind::Conditional(parts) => self.any_of(parts[1..].iter().map(|part| self.value(part))),
            ExprKind::Walrus(_, value) => self.value(value),
            ExprKind::Literal(Literal::None) => Value::Nothing,
            ExprKind::And(_) | ExprKind::Or(_) | ExprKind::Other(_) => Value::Unknown,
            _ => Value::Foreign,
        };
        self.depth.update(|depth| depth - 1);
        value
    }

    fn any_of(&self, values: impl Iterator<Item = Value<'m>>) -> Value<'m> {
        values.fold(Value::Nothing, |one, other| match (one, other) {
            (Value::Nothing, value) | (value, Value::Nothing) => value,
            (Value::Foreign, Value::Foreign) => Value::Foreign,
            (Value::Of(mut one), Value::Of(other)) => {
                one.is_sure &= other.is_sure;
                one.own.extend(other.own);
                one.own.dedup_by_key(|(file, class)| (*file, class.name));
                match self.known_class(&one.class).zip(self.known_class(&other.class)) {
                    _ if one.class == other.class => Value::Of(one),
                    Some((base, same)) if base.name == same.name => {
                        Value::Of(Lineage { class: base.name.clone(), ..one })
                    }
                    _ => Value::Unknown,
                }
            }
            (value @ Value::Of(_), _) | (_, value @ Value::Of(_)) => value.doubted(),
            _ => Value::Unknown,
        })
    }

    /// Follows a definition once.
    fn remembered(&self, key: (Span, &'m str), follow: impl FnOnce() -> Value<'m>) -> Value<'m> {
        if let Some(known) = self.known.borrow().get(&key) {
            return known.clone().unwrap_or(Value::Nothing);
        }
        self.known.borrow_mut().insert(key, None);
        let value = follow();
        // What ran in a circle has an answer once the circle is closed.
        match value {
            Value::Nothing => self.known.borrow_mut().remove(&key),
            _ => self.known.borrow_mut().insert(key, Some(value.clone())),
        };
        value
    }

    fn variable(&self, name: &'m Expr) -> Value<'m> {
        if let Some(class) = self.module.class_of_self(name) {
            return self.lineage_of(class).map_or(Value::Foreign, Value::Of);
        }

        let Some(read) = self.module.reference_at(name.span.start()) else { return Value::Unknown };
        let bindings =
            self.module.reaching(self.module.source(name.span), &read.scope, name.span.start(), &|_| false).bindings;
        if bindings.is_empty() {
            return Value::Unknown;
        }
        self.any_of(bindings.into_iter().map(|binding| self.remembered((binding.name, ""), || self.bound(binding))))
    }

    fn bound(&self, binding: &Binding) -> Value<'m> {
        let Some(statement) = self.module.place(binding.name).map(|place| place.statement()) else {
            return Value::Unknown;
        };
        let annotation = match statement.kind() {
            StmtKind::Assign { annotation, .. } => annotation.as_deref(),
            StmtKind::Function(function) => function.annotation(binding.name, &self.module.text),
            _ => None,
        };
        let declared = annotation.map_or(Value::Unknown, |annotation| self.annotated(annotation));
        let holds = |target: &Expr| target.span.contains(binding.name);
        match (&binding.kind, statement.kind()) {
            _ if !matches!(declared, Value::Unknown) => declared,
            (BindingKind::Value(value) | BindingKind::Alias(value), _) => {
                self.module.expression(*value).map_or(Value::Unknown, |value| self.value(value))
            }
            (BindingKind::Other, StmtKind::Update { target, value }) if holds(target) => {
                self.arithmetic([target, value])
            }
            (BindingKind::Other, StmtKind::Assign { targets, value: Some(value), .. }) if targets.iter().any(holds) => {
                self.item(self.value(value))
            }
            (BindingKind::Other, StmtKind::Loop { target: Some(target), head, .. }) if holds(target) => {
                self.item(self.value(head))
            }
            (BindingKind::Other, StmtKind::Class(_)) => Value::Foreign,
            (BindingKind::Other, _) => Value::Unknown,
            _ => Value::Foreign,
        }
    }

    fn annotated(&self, annotation: &'m Expr) -> Value<'m> {
        let is_union =
            |name: &Expr| matches!(self.module.source(name.span).rsplit('.').next(), Some("Optional" | "Union"));
        let any_of = |parts: &'m [Expr]| self.any_of(parts.iter().map(|part| self.annotated(part)));
        match &annotation.kind {
            ExprKind::Literal(Literal::None) => Value::Nothing,
            ExprKind::Operation(operator, parts) if operator.as_str() == "|" => any_of(parts),
            ExprKind::Sequence(parts) => any_of(parts),
            ExprKind::Subscript(pair) if is_union(&pair[0]) => self.annotated(&pair[1]),
            // The grammar reads `Optional[T]` in an annotation as a name and a list of types.
            ExprKind::Other(parts) if parts.first().is_some_and(is_union) => {
                self.any_of(parts[1..].iter().flat_map(Expr::children).map(|part| self.annotated(part)))
            }
            ExprKind::Other(parts) if self.module.source(annotation.span).contains('|') && parts.len() == 2 => {
                any_of(parts)
            }
            _ => match (self.class_named(self.file, annotation), self.outside(annotation)) {
                (Some(lineage), _) => Value::Of(lineage),
                (None, Some(path)) if !path.starts_with("typing.") && !self.modules.is_library(&path) => Value::Foreign,
                _ => Value::Unknown,
            },
        }
    }

    /// The path of a name from outside the project.
    pub(super) fn outside(&self, name: &Expr) -> Option<String> {
        let mut targets = name.dotted().map(|_| self.resolver.dotted(self.file, name.span))?;
        match targets.pop() {
            Some(Target::Outside(path)) if targets.iter().all(|other| other.path() == Some(&path)) => Some(path),
            _ => None,
        }
    }

    fn attribute(&self, owner: &'m Expr, name: &'m str) -> Value<'m> {
        let own = self.module.class_of_self(owner);
        let value = self.value(owner);
        let mut classes = match &value {
            Value::Of(lineage) => lineage.own.clone(),
            _ => own.map(|class| (self.file, class)).into_iter().collect(),
        };
        classes.retain(|(file, _)| *file == self.file);
        let assigned = classes.iter().map(|(_, class)| {
            self.remembered((class.name, name), || {
                let values = self.module.attribute_values(class, name).into_iter();
                self.any_of(values.map(|value| value.map_or(Value::Unknown, |value| self.value(value))))
            })
        });
        match (self.any_of(assigned), value) {
            (Value::Nothing, Value::Of(lineage)) => match self.known_class(&lineage.class) {
                Some(known) if known.chained.iter().any(|chained| chained == name) => Value::Of(lineage),
                Some(known) if known.is_array => Value::Foreign,
                _ => Value::Unknown,
            },
            (Value::Nothing, _) if self.is_plain_member(name) => Value::Foreign,
            (Value::Nothing, _) => Value::Unknown,
            (assigned, _) => assigned,
        }
    }

    fn is_plain_member(&self, name: &str) -> bool {
        self.modules.plan.pack.classes.iter().flat_map(|known| &known.plain).any(|plain| plain == name)
    }

    fn result(&self, call: &'m Call) -> Value<'m> {
        let classes = &self.modules.plan.pack.classes;
        if let Some(lineage) = self.class_named(self.file, &call.callee) {
            return Value::Of(lineage);
        }
        if let Some(path) = self.outside(&call.callee) {
            return match self.modules.is_library(&path) {
                true => made(classes.iter().find(|known| known.is_result_of(&path)), true),
                false => Value::Foreign,
            };
        }
        if let Some(function) = self.function(&call.callee) {
            return self.remembered((function.name, "return"), || self.returned(function));
        }
        if let ExprKind::Attribute(receiver, name) = &call.callee.kind
            && let Some(value) = self.method_result(receiver, *name)
        {
            return value;
        }
        match self.value(&call.callee) {
            Value::Of(called) => {
                let known = classes.iter().find(|known| known.is_result_of_calling(&called.class));
                made(known, called.is_sure && called.own.is_empty())
            }
            _ => Value::Unknown,
        }
    }

    /// None where the name may be an attribute that holds something callable.
    fn method_result(&self, receiver: &'m Expr, name: Span) -> Option<Value<'m>> {
        let name = self.module.source(name);
        let lineage = match self.value(receiver) {
            Value::Of(lineage) if !self.overrides(&lineage, name) => lineage,
            _ if self.module.class_of_self(receiver).is_some() => return None,
            Value::Of(_) => return None,
            _ if self.is_plain_member(name) => return Some(Value::Foreign),
            other => return Some(other),
        };
        let method = format!("{}.{name}", lineage.class);
        Some(match self.known_class(&lineage.class) {
            Some(known) if known.chained.iter().any(|chained| chained == name) => Value::Of(lineage),
            Some(known) if known.is_array && self.is_plain_member(name) => Value::Foreign,
            Some(known) if known.is_array => made(Some(known), lineage.is_sure),
            _ => {
                made(self.modules.plan.pack.classes.iter().find(|it| it.is_result_of_method(&method)), lineage.is_sure)
            }
        })
    }

    /// The function of this file, or the method of `self`, that an expression names.
    pub(super) fn function(&self, name: &Expr) -> Option<&'m Function> {
        if let ExprKind::Attribute(owner, member) = &name.kind {
            let class = self.module.class_of_self(owner)?;
            let own = self.lineage_of(class).map_or(vec![(self.file, class)], |lineage| lineage.own);
            let mut methods = own.into_iter().filter(|(file, _)| *file == self.file).flat_map(|(_, it)| it.methods());
            return methods.find(|method| self.module.source(method.name) == self.module.source(*member));
        }
        match name.dotted().map(|_| self.resolver.dotted(self.file, name.span))?[..] {
            [Target::Local(file, binding @ Binding { kind: BindingKind::Function, .. })] if file == self.file => {
                self.module.place(binding.name)?.statement().as_function()
            }
            _ => None,
        }
    }

    fn returned(&self, function: &'m Function) -> Value<'m> {
        let inner: Vec<Span> = statements(&function.body).filter_map(Stmt::as_function).map(|it| it.span).collect();
        let results = statements(&function.body).filter_map(|statement| match statement.kind() {
            StmtKind::Return(Some(result)) if !inner.iter().any(|inner| inner.contains(result.span)) => Some(result),
            _ => None,
        });
        // The parts of a tuple are taken apart by the caller, and only an array stays what it is then.
        let value = |result: &'m Expr| match &result.kind {
            ExprKind::Sequence(_) => Value::Unknown,
            _ => self.value(result),
        };
        match self.any_of(results.map(value)) {
            Value::Nothing => Value::Unknown,
            value if function.decorators.is_empty() => value,
            value => value.doubted(),
        }
    }

    /// What indexing, unpacking or iterating gives.
    fn item(&self, whole: Value<'m>) -> Value<'m> {
        match whole {
            Value::Of(lineage) => made(self.known_class(&lineage.class).filter(|it| it.is_array), lineage.is_sure),
            other => other,
        }
    }

    fn arithmetic(&self, operands: impl IntoIterator<Item = &'m Expr>) -> Value<'m> {
        let mut variables = operands.into_iter().filter(|operand| operand.as_literal().is_none());
        let first = variables.next().map_or(Value::Foreign, |first| self.item(self.value(first)));
        // Python asks the left operand first.
        match (first, variables.next()) {
            (first @ (Value::Of(_) | Value::Nothing), _) | (first, None) => first,
            (first, Some(second)) => self.any_of([first, self.item(self.value(second))].into_iter()),
        }
    }
}
