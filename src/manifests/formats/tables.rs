//! `pyproject.toml`, `Pipfile`, the files of Hatch, pixi and tox, a script's header, and the lock files in TOML.

use std::ops::Range;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::ini;
use crate::base::text::Span;
use crate::manifests::pin::{Obstacle, Pin};
use crate::pack::Pack;
use crate::syntax::parse::SyntaxError;

type Value<'t> = Spanned<DeValue<'t>>;

/// These tools may have a file of their own, with the same keys at its top.
const OWN_FILES: [&str; 3] = ["tool.hatch.", "tool.pixi.", "tool.tox."];

/// Arrays of requirements. `*` is any key.
const ARRAYS: [&str; 19] = [
    "project.dependencies",
    "project.optional-dependencies.*",
    "dependency-groups.*",
    "build-system.requires",
    "tool.uv.dev-dependencies",
    "tool.uv.constraint-dependencies",
    "tool.uv.override-dependencies",
    "tool.pdm.dev-dependencies.*",
    "tool.hatch.envs.*.dependencies",
    "tool.hatch.envs.*.extra-dependencies",
    "tool.hatch.envs.*.overrides.*.*.dependencies",
    "tool.hatch.envs.*.overrides.*.*.extra-dependencies",
    "tool.hatch.build.dependencies",
    "tool.hatch.build.hooks.*.dependencies",
    "tool.hatch.build.targets.*.dependencies",
    "tool.tox.env_run_base.deps",
    "tool.tox.env_pkg_base.deps",
    "tool.tox.env.*.deps",
    "tool.tox.requires",
];

/// Tables from a name to its versions.
const TABLES: [&str; 13] = [
    "tool.poetry.dependencies",
    "tool.poetry.dev-dependencies",
    "tool.poetry.group.*.dependencies",
    "packages",
    "dev-packages",
    "tool.pixi.dependencies",
    "tool.pixi.pypi-dependencies",
    "tool.pixi.target.*.dependencies",
    "tool.pixi.target.*.pypi-dependencies",
    "tool.pixi.feature.*.dependencies",
    "tool.pixi.feature.*.pypi-dependencies",
    "tool.pixi.feature.*.target.*.dependencies",
    "tool.pixi.feature.*.target.*.pypi-dependencies",
];

/// Strings with the versions of Python.
const PYTHONS: [&str; 4] = [
    "project.requires-python",
    "requires.python_version",
    "requires.python_full_version",
    "tool.hatch.envs.*.python",
];

pub fn project(text: &str, pack: &Pack) -> Result<Vec<Pin>, SyntaxError> {
    let root = parse(text)?;
    let mut pins = Vec::new();
    for array in find_all(&root, &ARRAYS) {
        pins.extend(requirements(text, array, pack));
    }
    for table in find_all(&root, &TABLES) {
        pins.extend(entries(text, table, pack));
    }
    for range in find_all(&root, &PYTHONS) {
        pins.extend(string(text, range).map(|range| Pin::python(text, range)));
    }
    for tox in find(&root, "tool.tox.legacy_tox_ini") {
        pins.extend(ini::pins(text, string(text, tox).unwrap_or_default(), pack));
    }
    Ok(pins)
}

/// The table of PEP 723.
pub fn script(text: &str, pack: &Pack) -> Result<Vec<Pin>, SyntaxError> {
    let root = parse(text)?;
    let mut pins =
        field(&root, "dependencies").map_or(Vec::new(), |array| requirements(text, array, pack));
    let python = field(&root, "requires-python").and_then(|range| string(text, range));
    pins.extend(python.map(|range| Pin::python(text, range)));
    Ok(pins)
}

fn requirements(text: &str, array: &Value, pack: &Pack) -> Vec<Pin> {
    let mut pins = Vec::new();
    for item in items(array) {
        // Hatch puts a requirement with a condition in a table.
        let Some(source) = string(text, field(item, "value").unwrap_or(item)) else {
            continue;
        };
        let list = if item.get_ref().is_str() { array } else { item };
        pins.extend(Pin::requirement(text, source, pack).map(|pin| pin.in_list(list.span().start)));
    }
    pins
}

fn entries(text: &str, table: &Value, pack: &Pack) -> Vec<Pin> {
    let mut pins = Vec::new();
    for (key, value) in table.get_ref().as_table().into_iter().flatten() {
        let choices = if value.get_ref().is_array() {
            items(value)
        } else {
            std::slice::from_ref(value)
        };
        for choice in choices {
            let Some(pin) = Pin::named(text, unquoted(text, key.span()), pack) else {
                break;
            };
            let mut pin = keyed(pin, text, choice).in_list(table.span().start);
            if field(choice, "build").is_some() {
                pin = pin.held_by(Obstacle::Build);
            } else if pin.obstacle.is_none()
                && (choices.len() > 1 || field(choice, "optional").is_some())
            {
                pin = pin.held_by(Obstacle::NamedElsewhere);
            }
            pins.push(pin);
        }
    }
    pins
}

pub fn lock(text: &str, pack: &Pack) -> Result<Vec<Pin>, SyntaxError> {
    let root = parse(text)?;
    let packages = ["package", "packages"]
        .into_iter()
        .filter_map(|key| field(&root, key))
        .flat_map(items);
    let locked = |package: &Value| {
        let pin = Pin::named(text, string(text, field(package, "name")?)?, pack)?;
        Some(keyed(pin, text, package).held_by(Obstacle::Locked))
    };
    Ok(packages.filter_map(locked).collect())
}

/// The value is the versions, or a table that may hold them.
fn keyed(pin: Pin, text: &str, value: &Value) -> Pin {
    match string(text, field(value, "version").unwrap_or(value)) {
        Some(range) => {
            let pin = pin.with_range(text, range);
            Pin {
                span: if pin.obstacle.is_none() {
                    pin.vacancy
                } else {
                    pin.span
                },
                ..pin
            }
        }
        None => pin.held_by(Obstacle::Location),
    }
}

fn parse(text: &str) -> Result<Value<'_>, SyntaxError> {
    let table = DeTable::parse(text).map_err(|error| SyntaxError {
        span: Span::at(error.span().map_or(0, |span| span.start)),
        cause: format!("it is not valid TOML: {}", error.message()),
    })?;
    Ok(Spanned::new(
        table.span(),
        DeValue::Table(table.into_inner()),
    ))
}

fn find_all<'v, 't>(root: &'v Value<'t>, paths: &[&str]) -> Vec<&'v Value<'t>> {
    let mut found = Vec::new();
    for path in paths {
        found.extend(find(root, path));
        if let Some(own) = OWN_FILES.iter().find_map(|tool| path.strip_prefix(tool)) {
            found.extend(find(root, own));
        }
    }
    found
}

fn find<'v, 't>(root: &'v Value<'t>, path: &str) -> Vec<&'v Value<'t>> {
    let mut values = vec![root];
    for step in path.split('.') {
        let entries = values
            .iter()
            .filter_map(|value| value.get_ref().as_table())
            .flatten();
        values = entries
            .filter(|(key, _)| step == "*" || key.get_ref() == step)
            .map(|(_, value)| value)
            .collect();
    }
    values
}

fn field<'v, 't>(table: &'v Value<'t>, key: &str) -> Option<&'v Value<'t>> {
    find(table, key).pop()
}

fn items<'v, 't>(array: &'v Value<'t>) -> &'v [Value<'t>] {
    array.get_ref().as_array().map_or(&[], |items| items)
}

/// A string as it is written between its quotes.
fn string<'t>(text: &'t str, value: &Value) -> Option<&'t str> {
    value
        .get_ref()
        .is_str()
        .then(|| unquoted(text, value.span()))
}

fn unquoted(text: &str, span: Range<usize>) -> &str {
    let source = &text[span];
    let inside = |quote| source.strip_prefix(quote)?.strip_suffix(quote);
    ["\"\"\"", "'''", "\"", "'"]
        .into_iter()
        .find_map(inside)
        .unwrap_or(source)
}
