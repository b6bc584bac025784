//! `setup.cfg` and `tox.ini`.

use super::requirements::{alone, lines};
use super::shell;
use crate::base::text::Span;
use crate::manifests::pin::Pin;
use crate::pack::Pack;

/// What the value of a key is.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Value {
    Requirements,
    /// Those of tox, where a line may start with the environments that it is for.
    Dependencies,
    Commands,
    Python,
    Other,
}

/// `ini` is the text, or a part of it.
pub fn pins(text: &str, ini: &str, pack: &Pack) -> Vec<Pin> {
    let (mut section, mut value, mut list) = ("", Value::Other, 0);
    let mut pins = Vec::new();
    let depth_of = |line: &str| line.len() - line.trim_start().len();
    let mut key_depth = usize::MAX;
    for line in lines(ini).filter(|line| !line.trim_start().starts_with(';')) {
        if depth_of(line) > key_depth {
            let found = read(text, line.trim_start(), value, pack);
            let is_list = matches!(value, Value::Requirements | Value::Dependencies);
            pins.extend(found.into_iter().map(|pin| {
                if is_list {
                    alone(pin, text, line).in_list(list)
                } else {
                    pin
                }
            }));
        } else if line.trim_start().starts_with('[') {
            (section, value, key_depth) = (line.trim_start(), Value::Other, usize::MAX);
        } else if let Some((key, rest)) = line.split_once(['=', ':']) {
            value = value_of(section, &key.trim().replace('-', "_"));
            (list, key_depth) = (Span::of_part(text, line).start(), depth_of(line));
            // On the key's own line, setuptools parts requirements at a semicolon.
            let parts = if value == Value::Requirements {
                rest.split(';').collect()
            } else {
                vec![rest]
            };
            for part in parts {
                pins.extend(
                    read(text, part.trim(), value, pack)
                        .into_iter()
                        .map(|pin| pin.in_list(list)),
                );
            }
        }
    }
    pins
}

fn value_of(section: &str, key: &str) -> Value {
    match (section, key) {
        ("[options.extras_require]", _) => Value::Requirements,
        ("[options]", "install_requires" | "setup_requires" | "tests_require") => {
            Value::Requirements
        }
        ("[options]", "python_requires") => Value::Python,
        (_, "deps") => Value::Dependencies,
        (_, "commands" | "commands_pre" | "commands_post") => Value::Commands,
        _ => Value::Other,
    }
}

fn read(text: &str, line: &str, value: Value, pack: &Pack) -> Vec<Pin> {
    let pin = match value {
        Value::Requirements => Pin::requirement(text, line, pack),
        Value::Dependencies => dependency(text, line, pack),
        Value::Commands => return shell::script(text, Span::of_part(text, line), pack),
        Value::Python => Some(Pin::python(text, line)),
        Value::Other => None,
    };
    pin.into_iter().collect()
}

/// `py39-gpu: name==1.0`.
fn dependency(text: &str, line: &str, pack: &Pack) -> Option<Pin> {
    let is_factor =
        |character: char| character.is_ascii_alphanumeric() || "-_.,!{} ".contains(character);
    match line.split_once(':') {
        Some((factors, rest)) if factors.chars().all(is_factor) && !rest.starts_with("//") => {
            let mut pin = Pin::requirement(text, rest, pack)?;
            pin.marker += factors;
            Some(pin)
        }
        _ => Pin::requirement(text, line, pack),
    }
}
