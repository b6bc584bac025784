//! Binds the arguments of a call to the parameters of a signature.

use super::ast::{Call, Passed};
use super::signature::{ParameterKind, Signature};

pub struct Bound<'a> {
    /// For each argument, the parameter that it fills, where that is known.
    pub parameters: Vec<Option<&'a str>>,
    /// No `*` or `**` hides an argument.
    pub is_complete: bool,
}

impl<'a> Bound<'a> {
    /// With no signature, only keywords bind.
    pub fn new(call: &Call, text: &'a str, signature: Option<&'a Signature>) -> Self {
        Self::after(0, call, text, signature)
    }

    /// The first `skipped` arguments fill no parameter, as the receiver in `Class.method(receiver, a)`.
    pub fn after(
        skipped: usize,
        call: &Call,
        text: &'a str,
        signature: Option<&'a Signature>,
    ) -> Self {
        let declared = signature.iter().flat_map(|signature| &signature.parameters);
        let mut slots = declared.take_while(|parameter| parameter.kind <= ParameterKind::Either);
        let mut is_complete = true;
        let mut parameters = vec![None; skipped];
        for argument in call.arguments.iter().skip(skipped) {
            is_complete &= !matches!(argument.passed, Passed::Star | Passed::DoubleStar);
            parameters.push(match argument.passed {
                Passed::Keyword(name) => Some(name.of(text)),
                Passed::Position if is_complete => {
                    slots.next().map(|parameter| parameter.name.as_str())
                }
                _ => None,
            });
        }
        let binds_by_position = signature.is_some() || !parameters[skipped..].contains(&None);
        Self {
            parameters,
            is_complete: is_complete && binds_by_position,
        }
    }

    /// The position of the argument that fills a parameter.
    pub fn position(&self, parameter: &str) -> Option<usize> {
        self.parameters
            .iter()
            .position(|&filled| filled == Some(parameter))
    }
}
