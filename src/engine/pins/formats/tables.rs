//! `pyproject.toml`, `Pipfile`, and the lock files in TOML.

use std::ops::Range;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::base::text::Span;
use crate::engine::pins::pin::{Obstacle, Pin};
use crate::pack::Pack;
use crate::syntax::parse::SyntaxError;

type Value<'t> = Spanned<DeValue<'t>>;

/// Arrays of requirements. `*` is any key.
const ARRAYS: [&str; 9] = [
    "project.dependencies",
    "project.optional-dependencies.*",
    "dependency-groups.*",
    "build-system.requires",
    "tool.uv.dev-dependencies",
    "tool.uv.constraint-dependencies",
    "tool.uv.override-dependencies",
    "tool.pdm.dev-dependencies.*",
    "tool.hatch.envs.*.dependencies",
];

/// Tables from a name to its versions.
const TABLES: [&str; 5] = [
    "tool.poetry.dependencies",
    "tool.poetry.dev-dependencies",
    "tool.poetry.group.*.dependencies",
    "packages",
    "dev-packages",
];

pub fn project(text: &str, pack: &Pack) -> Result<Vec<Pin>, SyntaxError> {
    let root = parse(text)?;
    let mut pins = Vec::new();
    for array in ARRAYS.iter().flat_map(|path| find(&root, path)) {
        let found = items(array).iter().filter_map(|item| Pin::requirement(text, string(text, item)?, pack));
        pins.extend(found.map(|pin| Pin { list: array.span().start, ..pin }));
    }
    for table in TABLES.iter().flat_map(|path| find(&root, path)) {
        for (key, value) in table.get_ref().as_table().into_iter().flatten() {
            let choices = if value.get_ref().is_array() { items(value) } else { std::slice::from_ref(value) };
            let found = choices.iter().filter_map(|choice| {
                let pin = keyed(Pin::named(text, unquoted(text, key.span()), pack)?, text, choice);
                let is_shared = choices.len() > 1 || field(choice, "optional").is_some();
                Some(Pin { obstacle: pin.obstacle.or(is_shared.then_some(Obstacle::NamedElsewhere)), ..pin })
            });
            pins.extend(found.map(|pin| Pin { list: table.span().start, ..pin }));
        }
    }
    Ok(pins)
}

pub fn lock(text: &str, pack: &Pack) -> Result<Vec<Pin>, SyntaxError> {
    let root = parse(text)?;
    let packages = ["package", "packages"].into_iter().filter_map(|key| field(&root, key)).flat_map(items);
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
            Pin { span: if pin.obstacle.is_none() { pin.vacancy } else { pin.span }, ..pin }
        }
        None => pin.held_by(Obstacle::Location),
    }
}

fn parse(text: &str) -> Result<Value<'_>, SyntaxError> {
    let table = DeTable::parse(text).map_err(|error| SyntaxError {
        span: Span::at(error.span().map_or(0, |span| span.start)),
        cause: format!("it is not valid TOML: {}", error.message()),
    })?;
    Ok(Spanned::new(table.span(), DeValue::Table(table.into_inner())))
}

fn find<'v, 't>(root: &'v Value<'t>, path: &str) -> Vec<&'v Value<'t>> {
    path.split('.').fold(vec![root], |values, step| {
        let entries = values.into_iter().filter_map(|value| value.get_ref().as_table()).flatten();
        entries.filter(|(key, _)| step == "*" || key.get_ref() == step).map(|(_, value)| value).collect()
    })
}

fn field<'v, 't>(table: &'v Value<'t>, key: &str) -> Option<&'v Value<'t>> {
    find(table, key).pop()
}

fn items<'v, 't>(array: &'v Value<'t>) -> &'v [Value<'t>] {
    array.get_ref().as_array().map_or(&[], |items| items)
}

/// A string as it is written between its quotes.
fn string<'t>(text: &'t str, value: &Value) -> Option<&'t str> {
    value.get_ref().is_str().then(|| unquoted(text, value.span()))
}

fn unquoted(text: &str, span: Range<usize>) -> &str {
    let source = &text[span];
    let inside = |quote| source.strip_prefix(quote)?.strip_suffix(quote);
    ["\"\"\"", "'''", "\"", "'"].into_iter().find_map(inside).unwrap_or(source)
}
