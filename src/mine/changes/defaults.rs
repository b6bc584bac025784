//! Defaults that change, and the values that keep the old meaning.

use crate::mine::candidate::ArgumentProposal;
use crate::mine::code::special_values::SpecialValue;
use crate::mine::parameter::is_named;
use crate::syntax::literal::Literal;
use crate::syntax::signature::{Parameter, ParameterKind, Signature};

pub const RISK: &str = "the old default may no longer be valid, or the new one may mean the same";

/// Defaults that only tell a function to warn, or that the caller gave nothing.
const PLACEHOLDERS: [&str; 7] = [
    "warn",
    "deprecated",
    "deprecate",
    "legacy",
    "unset",
    "no_default",
    "not_given",
];

/// A signature, with what is known of the code behind it.
pub struct Declared<'s> {
    pub signature: &'s Signature,
    pub special_values: &'s [SpecialValue],
    pub text: &'s str,
}

impl<'s> Declared<'s> {
    pub fn without_code(signature: &'s Signature) -> Self {
        Self {
            signature,
            special_values: &[],
            text: "",
        }
    }

    fn tests_for(&self, parameter: &str, value: &Literal) -> bool {
        self.special_values
            .iter()
            .any(|special| special.parameter == parameter && special.value == *value)
    }

    fn stands_for(&self, parameter: &str, value: &Literal) -> Option<&'s Literal> {
        let mut cases = self
            .special_values
            .iter()
            .filter(|case| case.parameter == parameter && case.value == *value);
        cases.find_map(|case| case.stands_for.as_ref())
    }

    /// Whether the code tests for the value, or it or its docstring names the string.
    fn knows(&self, parameter: &str, value: &Literal) -> bool {
        let Literal::Str(word) = value else {
            return self.tests_for(parameter, value);
        };
        ['"', '\'', '`']
            .into_iter()
            .any(|quote| self.text.contains(&format!("{quote}{word}{quote}")))
    }
}

pub fn to_keep(old: &Declared, new: &Declared) -> Vec<ArgumentProposal> {
    let mut edits = Vec::new();
    for parameter in &old.signature.parameters {
        if let Some(value) = value_to_pass(parameter, old, new) {
            edits.push(ArgumentProposal::Add {
                name: parameter.name.clone(),
                value,
            });
        }
    }
    edits
}

fn value_to_pass(parameter: &Parameter, old: &Declared, new: &Declared) -> Option<String> {
    let name = &parameter.name;
    let written = parameter.default.as_ref()?;
    let successor = new.signature.parameter(name)?;
    if successor.kind == ParameterKind::PositionalOnly
        || !is_named(successor)
        || successor.default == parameter.default
    {
        return None;
    }
    let before = Literal::parse(written)?;
    let meant = old.stands_for(name, &before);
    if let Some(default) = &successor.default {
        let after = Literal::parse(default)?;
        if equal(
            meant.unwrap_or(&before),
            new.stands_for(name, &after).unwrap_or(&after),
        ) {
            return None;
        }
    }
    let is_placeholder = before
        .as_str()
        .is_some_and(|word| PLACEHOLDERS.contains(&word));
    let is_sentinel = is_placeholder || old.tests_for(name, &before);
    if is_sentinel && !new.knows(name, &before) {
        return meant.map(Literal::to_string);
    }
    Some(written.clone())
}

/// As Python compares them, so that `1` to `1.0` is no change.
pub fn equal(first: &Literal, second: &Literal) -> bool {
    first == second || (number(first).is_some() && number(first) == number(second))
}

fn number(literal: &Literal) -> Option<f64> {
    match *literal {
        Literal::Bool(value) => Some(f64::from(value)),
        Literal::Int(value) => Some(value as f64),
        Literal::Float(bits) => Some(f64::from_bits(bits)),
        Literal::None | Literal::Str(_) => None,
    }
}
