//! The YAML of CI services and of Compose. Any value may be a command.

use super::{conda, shell, yaml};
use crate::manifests::pin::Pin;
use crate::pack::Pack;
use crate::syntax::parse::SyntaxError;

const PYTHON_KEYS: [&str; 4] = [
    "python-version",
    "python_version",
    "python.version",
    "python",
];

pub fn pins(text: &str, pack: &Pack) -> Result<Vec<Pin>, SyntaxError> {
    // An environment for CI often lies beside the workflows.
    let mut pins = conda::pins(text, pack)?;
    for scalar in yaml::scalars(text)? {
        if scalar
            .keys
            .last()
            .is_some_and(|key| PYTHON_KEYS.contains(&key.as_str()))
        {
            pins.push(Pin::python(text, scalar.span.of(text)));
        } else if scalar.is_folded {
            pins.extend(shell::folded(text, scalar.span, pack));
        } else {
            pins.extend(shell::script(text, scalar.span, pack));
        }
    }
    Ok(pins)
}
