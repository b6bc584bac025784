//! The TOML files of a pack, read into its types. Every fault keeps its place in the file.

mod action;
mod condition;
mod hazard;
mod lower;
mod manifest;
mod rule;
mod setting;
mod subject;
mod tables;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml::Spanned;

pub(super) use self::manifest::{Manifest, manifest};
pub(super) use self::rule::{check_links, rules};
use super::Pack;
use super::error::Fault;
use super::setting::{Milestone, NamePattern};
use crate::syntax::lexical::is_name_char;
use crate::syntax::literal::Literal;
use crate::syntax::template::Template;

const VERSION: u32 = 1;

type Text = Spanned<String>;

/// What a rule may refer to.
#[derive(Clone, Copy)]
pub(super) struct Context<'p> {
    pub pack: &'p Pack,
    /// The name of the file that is being read, without the extension.
    pub topic: &'p str,
    /// Those of an extension that is being read.
    pub new_milestones: &'p [Milestone],
}

pub(super) fn check_version(version: u32) -> Result<(), String> {
    match version {
        VERSION => Ok(()),
        0 => Err(format!("there is no format 0; the current one is {VERSION}")),
        _ => Err(format!("format {version} needs a newer msmigrate; this one reads format {VERSION}")),
    }
}

pub(super) fn is_dotted_name(text: &str) -> bool {
    text.split('.').all(is_name)
}

fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| !first.is_ascii_digit()) && text.chars().all(is_name_char)
}

/// Reads a file whose type has a field `format`.
fn document<T: DeserializeOwned>(text: &str, version_of: fn(&T) -> &Spanned<u32>) -> Result<T, Fault> {
    #[derive(Deserialize)]
    struct Versioned {
        format: Option<Spanned<toml::Value>>,
    }
    let check = |version: &Spanned<u32>| check_version(*version.get_ref()).map_err(|cause| Fault::at(version, cause));
    let error = match toml::from_str(text) {
        Ok(document) => return check(version_of(&document)).map(|()| document),
        Err(error) => error,
    };
    // A newer format has keys that we do not know, and then its number is the real cause.
    match toml::from_str(text) {
        Ok(Versioned { format: Some(version) }) => {
            let number = version.get_ref().as_integer().and_then(|number| number.try_into().ok());
            let is_no_number =
                || Fault::at(&version, format!("`format` takes a whole number, as in `format = {VERSION}`"));
            check(&Spanned::new(version.span(), number.ok_or_else(is_no_number)?))?
        }
        Ok(Versioned { format: None }) => {
            return Err(Fault::new(0, format!("the file must start with `format = {VERSION}`")));
        }
        Err(_) => {}
    }
    Err(Fault::new(error.span().map_or(0, |span| span.start), error.message()))
}

/// Makes a parser's complaint a fault at the text that it was given.
fn parsed<T>(text: &Text, parse: impl FnOnce(&str) -> Result<T, String>) -> Result<T, Fault> {
    parse(text.get_ref()).map_err(|cause| Fault::at(text, cause))
}

fn checked(text: &Text, is_valid: impl Fn(&str) -> bool, expected: &str) -> Result<String, Fault> {
    parsed(text, |text| if is_valid(text) { Ok(text.into()) } else { Err(format!("`{text}` is not {expected}")) })
}

fn name(text: &Text) -> Result<String, Fault> {
    checked(text, is_name, "a Python name")
}

fn dotted_name(text: &Text) -> Result<String, Fault> {
    checked(text, is_dotted_name, "a dotted name")
}

fn id(text: &Text) -> Result<String, Fault> {
    let is_word = |word: &str| !word.is_empty() && word.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9'));
    checked(text, |id| id.split('-').all(is_word), "an id: write lower-case words with hyphens between")
}

fn prose(text: &Text) -> Result<String, Fault> {
    parsed(text, |text| if text.trim().is_empty() { Err("this text is empty".into()) } else { Ok(text.trim().into()) })
}

fn literal(text: &Text) -> Result<Literal, Fault> {
    parsed(text, |source| {
        Literal::parse(source)
            .ok_or_else(|| format!("`{source}` is not a Python constant; a string needs its own quotes"))
    })
}

/// With no list of holes, any hole is accepted.
fn template(text: &Text, holes: Option<&[&str]>) -> Result<Template, Fault> {
    let template = parsed(text, Template::parse)?;
    if let Some(known) = holes
        && let Some(hole) = template.holes().find(|hole| !known.contains(hole))
    {
        let known = if known.is_empty() { "no hole".into() } else { format!("${}", known.join(", $")) };
        return Err(Fault::at(text, format!("unknown hole `${hole}`; this template can use {known}")));
    }
    Ok(template)
}

fn value_template(text: &Text) -> Result<Template, Fault> {
    template(text, Some(&["value"]))
}

fn constant_template(text: &Text) -> Result<Template, Fault> {
    template(text, Some(&[]))
}

fn pattern(text: &Text) -> Result<NamePattern, Fault> {
    let source = text.get_ref().as_str();
    let (path, make): (_, fn(String) -> NamePattern) = match source.rsplit_once('.') {
        Some((prefix, names)) if names.starts_with('{') && names.ends_with('}') => {
            let names: Vec<String> = names[1..names.len() - 1].split(',').map(|name| name.trim().into()).collect();
            let is_valid = is_dotted_name(prefix) && names.iter().all(|name| is_name(name));
            return checked(text, |_| is_valid, "a pattern such as `a.{b, c}`")
                .map(|_| NamePattern::AnyOf(prefix.into(), names));
        }
        Some((prefix, "*")) => (prefix, NamePattern::Below),
        Some((prefix, "[A-Z]*")) => (prefix, NamePattern::ClassBelow),
        _ => (source, NamePattern::Exact),
    };
    checked(text, |_| is_dotted_name(path), "a pattern such as `a.b`, `a.b.*` or `a.b.[A-Z]*`")
        .map(|_| make(path.into()))
}

fn each<S, T>(items: &[S], read: impl FnMut(&S) -> Result<T, Fault>) -> Result<Vec<T>, Fault> {
    items.iter().map(read).collect()
}

fn optional<S, T>(item: &Option<S>, read: impl FnOnce(&S) -> Result<T, Fault>) -> Result<Option<T>, Fault> {
    item.as_ref().map(read).transpose()
}

/// Where a key's value stands, if the key is given.
fn offset<T>(value: &Option<Spanned<T>>) -> Option<usize> {
    value.as_ref().map(|value| value.span().start)
}
