//! The ways in which a parameter can be passed.

use crate::syntax::signature::{Parameter, ParameterKind};

/// It is neither `*args` nor `**kwargs`.
pub fn is_named(parameter: &Parameter) -> bool {
    !matches!(
        parameter.kind,
        ParameterKind::VarPositional | ParameterKind::VarKeyword
    )
}

pub fn is_positional(parameter: &Parameter) -> bool {
    parameter.kind <= ParameterKind::Either
}

pub fn is_required(parameter: &Parameter) -> bool {
    parameter.default.is_none() && is_named(parameter)
}
