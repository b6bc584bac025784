//! The one question of this folder: what can this expression be?

use super::context::Infer;
use super::names::Target;
use super::value::{InFile, Value, Values};
use crate::syntax::ast::{Expr, ExprKind};

/// A value that is further than this from its origin is unknown.
const MAX_DEPTH: usize = 1_500;

impl<'p> Infer<'p> {
    /// ```python
    /// class Net(nn.Cell):
    ///     def __init__(self):
    ///         self.tile = ops.tile
    ///     def construct(self, x):
    ///         return self.tile(x, (2,))    # `self.tile` is `mindspore.ops.tile`, and the call gives a Tensor
    /// ```
    pub fn values(&self, expression: InFile<'p, Expr>) -> Values<'p> {
        if self.depth.get() > MAX_DEPTH {
            return Values::unknown();
        }
        self.depth.set(self.depth.get() + 1);
        let compute = || self.values_by_kind(expression);
        let values = match expression.node.kind {
            ExprKind::Literal(_) => compute(),
            _ => self.values.get_final(expression, &self.solver, || {
                self.unless_retyped(expression, compute())
            }),
        };
        self.depth.set(self.depth.get() - 1);
        values
    }

    fn values_by_kind(&self, expression: InFile<'p, Expr>) -> Values<'p> {
        let part = |node: &'p Expr| expression.with(node);
        let text = self.program.text(expression.file);
        match &expression.node.kind {
            ExprKind::Name => self.variable(expression),
            ExprKind::Literal(literal) => Value::Constant(literal).into(),
            ExprKind::Attribute(owner, name) => self
                .values(part(owner))
                .flat_map(|owner| self.attribute(owner, name.of(text))),
            ExprKind::Call(call) => self.result(expression, call),
            ExprKind::Subscript(pair) => self
                .values(part(&pair[0]))
                .flat_map(|owner| self.subscript(owner, &pair[1])),
            ExprKind::Not(_) => Value::Plain("bool").into(),
            ExprKind::And(sides) | ExprKind::Or(sides) => self.any_of(expression, &sides[..]),
            ExprKind::Conditional(parts) => match self.guards.outcome(expression.file, &parts[0]) {
                Some(holds) => self.values(part(&parts[if holds { 1 } else { 2 }])),
                None => self.any_of(expression, &parts[1..]),
            },
            ExprKind::Compare(_, sides) => {
                self.operation("==", part(&sides[0]), sides.get(1).map(part))
            }
            ExprKind::Operation(operator, operands) => {
                match operands.first().filter(|_| !operator.suspends()) {
                    Some(first) => {
                        self.operation(operator.as_str(), part(first), operands.get(1).map(part))
                    }
                    None => Values::unknown(),
                }
            }
            ExprKind::Chain(..) => Value::Plain("bool").into(),
            ExprKind::Slice(_) => Value::Plain("slice").into(),
            ExprKind::Sequence(_) | ExprKind::Dict(_) | ExprKind::Comprehension(_) => {
                Value::Container(expression).into()
            }
            ExprKind::Lambda(function) => Value::Function(expression.with(&**function)).into(),
            ExprKind::Walrus(_, value) => self.values(part(value)),
            ExprKind::Other(_) if expression.node.is_string(text) => Value::Plain("str").into(),
            ExprKind::Other(_) => Values::unknown(),
        }
    }

    pub(super) fn any_of(&self, near: InFile<'p, Expr>, expressions: &'p [Expr]) -> Values<'p> {
        let mut all = Values::default();
        for expression in expressions {
            all.join(self.values(near.with(expression)));
        }
        all
    }

    /// What is called in `callee(...)`. Unlike [`Self::values`], it takes any member of a library object for a method.
    pub fn callees(&self, callee: InFile<'p, Expr>) -> Values<'p> {
        let Some((owner, name)) = callee.node.as_attribute() else {
            return self.values(callee);
        };
        let name = self.code(callee.file, name);
        self.values(callee.with(owner))
            .flat_map(|owner| self.method(owner, name))
    }

    pub fn method(&self, owner: &Value<'p>, name: &'p str) -> Values<'p> {
        match owner {
            Value::Object(object) => Value::Member(object.clone(), name).into(),
            Value::Instance { class, is_exact } => {
                self.instance_member(*class, *is_exact, name, true)
            }
            Value::Super(class) => self.inherited_member(*class, name, true),
            _ => self.attribute(owner, name),
        }
    }

    pub(super) fn attribute(&self, owner: &Value<'p>, name: &'p str) -> Values<'p> {
        match owner {
            Value::Outside(path) => self.outside_member(path, name),
            Value::Module(node) => {
                let mut values = self.targets(
                    &self
                        .guards
                        .resolve(|resolver| resolver.member(&Target::Module(*node), name)),
                );
                if self
                    .program
                    .file_of(*node)
                    .is_some_and(|file| self.patch_of_global(file, name).is_some())
                {
                    values.add(Value::Unknown);
                }
                values
            }
            Value::Class(class) => self.class_member(*class, name),
            Value::Instance { class, is_exact } => {
                self.instance_member(*class, *is_exact, name, false)
            }
            Value::Super(class) => self.inherited_member(*class, name, false),
            Value::Object(object) => self.object_attribute(object, name),
            Value::Constant(literal) if literal.type_name() == "None" => Values::default(),
            Value::Constant(_) | Value::Plain(_) => Value::Plain("object").into(),
            Value::Data(_) => owner.clone().into(),
            _ if matches!(name, "__name__" | "__qualname__" | "__module__" | "__doc__") => {
                Value::Plain("str").into()
            }
            _ if self.is_plain_member(name) => Value::Plain("object").into(),
            _ => Values::unknown(),
        }
    }

    fn outside_member(&self, path: &str, name: &str) -> Values<'p> {
        // `node = node.parent` in a loop would make ever longer names.
        const MAX_PARTS: usize = 10;
        if path.matches('.').count() >= MAX_PARTS {
            return Values::unknown();
        }
        Value::Outside([path, ".", name].concat().into()).into()
    }

    /// Python asks the left operand first, so an array there decides the result.
    pub(super) fn operation(
        &self,
        operator: &str,
        left: InFile<'p, Expr>,
        right: Option<InFile<'p, Expr>>,
    ) -> Values<'p> {
        let lefts = self.values(left);
        let rights = right.map(|right| self.values(right)).unwrap_or_default();
        let mut all = Values::default();
        for one in lefts.present() {
            if let Some(array) = self.as_array(one) {
                all.add(Value::from(self.computed(
                    operator,
                    array,
                    &rights,
                    right.is_none(),
                )));
                continue;
            }
            if right.is_none() {
                all.add(plain_result(operator, one, one));
            }
            for other in rights.present() {
                let Some(array) = self.as_array(other).filter(|_| !is_text(one)) else {
                    all.add(plain_result(operator, one, other));
                    // A sum has the items of both sides.
                    let joins = operator == "+" || matches!(other, Value::Container(_));
                    if joins && matches!(one, Value::Container(_)) {
                        all.add(other.clone());
                    }
                    continue;
                };
                all.add(Value::from(self.computed(
                    operator,
                    array,
                    &one.clone().into(),
                    false,
                )));
                if !matches!(one, Value::Constant(_) | Value::Plain(_)) {
                    all.add(plain_result(operator, one, one));
                }
            }
        }
        all
    }
}

fn is_text(value: &Value) -> bool {
    plain_type(value) == Some("str")
}

/// The name of a builtin value's type.
pub fn plain_type(value: &Value) -> Option<&'static str> {
    match value {
        Value::Constant(literal) => Some(literal.type_name()),
        Value::Plain(name) => Some(name),
        _ => None,
    }
}

fn plain_result<'p>(operator: &str, one: &Value<'p>, other: &Value<'p>) -> Value<'p> {
    let compares = matches!(operator, "==" | "<" | "<=" | ">" | ">=");
    match (one, other) {
        _ if is_text(one) && !compares => Value::Plain("str"),
        (Value::Container(_), _) if !compares => one.clone(),
        (
            Value::Data(path) | Value::Outside(path),
            Value::Constant(_) | Value::Plain(_) | Value::Data(_) | Value::Outside(_),
        )
        | (Value::Constant(_) | Value::Plain(_), Value::Data(path) | Value::Outside(path)) => {
            Value::Data(path.clone())
        }
        _ => match (plain_type(one), plain_type(other)) {
            (Some(_), Some(_)) if compares => Value::Plain("bool"),
            (Some("int"), Some("int")) if !matches!(operator, "/" | "**") => Value::Plain("int"),
            (Some("int" | "float"), Some("int" | "float")) if operator != "**" => {
                Value::Plain("float")
            }
            (Some(_), Some(_)) => Value::Plain("object"),
            _ => Value::Unknown,
        },
    }
}
