//! The values of a parameter that a function tests for, such as a default that only means "not given".

use crate::mine::tree;
use crate::semantic::module::Module;
use crate::syntax::ast::{self, Arm, Comparison, Expr, ExprKind, Function, StmtKind};
use crate::syntax::literal::Literal;

/// ```python
/// if depth is None:
///     depth = 3
/// ```
pub struct SpecialValue {
    pub parameter: String,
    pub value: Literal,
    /// The constant that the function puts in its place.
    pub stands_for: Option<Literal>,
}

/// `parameter == value`, or its opposite.
struct Test<'m> {
    parameter: &'m str,
    value: &'m Literal,
    is_equal: bool,
}

pub fn of(function: &Function, module: &Module) -> Vec<SpecialValue> {
    let mut found = Vec::new();
    if function
        .parameters
        .iter()
        .all(|parameter| parameter.default.is_none())
    {
        return found;
    }
    for statement in ast::statements(&function.body) {
        if let StmtKind::If(arms) = statement.kind() {
            found.extend(arms.first().and_then(|arm| assigned(arm, module)));
        }
    }
    for expression in tree::expressions(&function.body) {
        found.extend(chosen(expression, module));
        found.extend(Test::of(expression, module).map(|test| test.special_value(None)));
    }
    found.retain(|special| {
        function
            .parameters
            .iter()
            .any(|own| module.source(own.name) == special.parameter)
    });
    found
}

/// `if depth is None: depth = 3`
fn assigned(arm: &Arm, module: &Module) -> Option<SpecialValue> {
    let test = Test::of(arm.test.as_ref()?, module).filter(|test| test.is_equal)?;
    for statement in &arm.body {
        if let StmtKind::Assign {
            targets,
            value: Some(value),
            ..
        } = statement.kind()
            && tree::name(targets.first()?, module) == Some(test.parameter)
        {
            return Some(test.special_value(value.as_literal()));
        }
    }
    None
}

/// `3 if depth is None else depth`
fn chosen(expression: &Expr, module: &Module) -> Option<SpecialValue> {
    let ExprKind::Conditional(parts) = &expression.kind else {
        return None;
    };
    let [test, then, otherwise] = &**parts;
    let test = Test::of(test, module)?;
    let (constant, parameter) = if test.is_equal {
        (then, otherwise)
    } else {
        (otherwise, then)
    };
    (tree::name(parameter, module) == Some(test.parameter))
        .then(|| test.special_value(constant.as_literal()))
}

impl<'m> Test<'m> {
    fn of(expression: &'m Expr, module: &'m Module) -> Option<Self> {
        let ExprKind::Compare(comparison @ (Comparison::Equal | Comparison::NotEqual), sides) =
            &expression.kind
        else {
            return None;
        };
        let parameter = tree::name(&sides[0], module)?;
        let value = sides[1]
            .as_literal()
            .filter(|value| matches!(value, Literal::None | Literal::Str(_)))?;
        Some(Self {
            parameter,
            value,
            is_equal: *comparison == Comparison::Equal,
        })
    }

    fn special_value(&self, stands_for: Option<&Literal>) -> SpecialValue {
        SpecialValue {
            parameter: self.parameter.into(),
            value: self.value.clone(),
            stands_for: stands_for.cloned(),
        }
    }
}
