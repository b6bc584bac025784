//! Reads the kinds of value that many keys take.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml::Spanned;

use crate::pack::Pack;
use crate::pack::error::Fault;
use crate::pack::setting::{Milestone, NamePattern};
use crate::pack::spelling::{VERSION, check_version, is_dotted_name, is_name};
use crate::syntax::literal::Literal;
use crate::syntax::template::Template;

pub type Text = Spanned<String>;

/// What a rule may refer to.
#[derive(Clone, Copy)]
pub struct Context<'p> {
    pub pack: &'p Pack,
    /// The name of the file that is being read, without the extension.
    pub topic: &'p str,
    /// Those of an extension that is being read.
    pub new_milestones: &'p [Milestone],
}

/// Reads a file whose type has a field `format`.
pub fn document<T: DeserializeOwned>(
    text: &str,
    version_of: fn(&T) -> &Spanned<u32>,
) -> Result<T, Fault> {
    #[derive(Deserialize)]
    struct Versioned {
        format: Option<Spanned<toml::Value>>,
    }
    let check = |version: &Spanned<u32>| {
        check_version(*version.get_ref()).map_err(|cause| Fault::at(version, cause))
    };
    let error = match toml::from_str(text) {
        Ok(document) => return check(version_of(&document)).map(|()| document),
        Err(error) => error,
    };
    // A newer format has keys that we do not know, and then its number is the real cause.
    match toml::from_str(text) {
        Ok(Versioned {
            format: Some(version),
        }) => {
            let number = version
                .get_ref()
                .as_integer()
                .and_then(|number| number.try_into().ok());
            let is_no_number = || {
                Fault::at(
                    &version,
                    format!("`format` takes a whole number, as in `format = {VERSION}`"),
                )
            };
            check(&Spanned::new(
                version.span(),
                number.ok_or_else(is_no_number)?,
            ))?
        }
        Ok(Versioned { format: None }) => {
            return Err(Fault::new(
                0,
                format!("the file must start with `format = {VERSION}`"),
            ));
        }
        Err(_) => {}
    }
    Err(Fault::new(
        error.span().map_or(0, |span| span.start),
        error.message(),
    ))
}

/// Makes a parser's complaint a fault at the text that it was given.
pub fn parsed<T>(text: &Text, parse: impl FnOnce(&str) -> Result<T, String>) -> Result<T, Fault> {
    parse(text.get_ref()).map_err(|cause| Fault::at(text, cause))
}

pub fn checked(
    text: &Text,
    is_valid: impl Fn(&str) -> bool,
    expected: &str,
) -> Result<String, Fault> {
    parsed(text, |text| {
        if is_valid(text) {
            Ok(text.into())
        } else {
            Err(format!("`{text}` is not {expected}"))
        }
    })
}

pub fn name(text: &Text) -> Result<String, Fault> {
    checked(text, is_name, "a Python name")
}

pub fn dotted_name(text: &Text) -> Result<String, Fault> {
    checked(text, is_dotted_name, "a dotted name")
}

pub fn id(text: &Text) -> Result<String, Fault> {
    let is_word = |word: &str| {
        !word.is_empty()
            && word
                .bytes()
                .all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9'))
    };
    checked(
        text,
        |id| id.split('-').all(is_word),
        "an id: write lower-case words with hyphens between",
    )
}

pub fn prose(text: &Text) -> Result<String, Fault> {
    parsed(text, |text| {
        if text.trim().is_empty() {
            Err("this text is empty".into())
        } else {
            Ok(text.trim().into())
        }
    })
}

pub fn literal(text: &Text) -> Result<Literal, Fault> {
    parsed(text, |source| {
        Literal::parse(source).ok_or_else(|| {
            format!("`{source}` is not a Python constant; a string needs its own quotes")
        })
    })
}

/// With no list of holes, any hole is accepted.
pub fn template(text: &Text, holes: Option<&[&str]>) -> Result<Template, Fault> {
    let template = parsed(text, Template::parse)?;
    if let Some(known) = holes
        && let Some(hole) = template.holes().find(|hole| !known.contains(hole))
    {
        let known = if known.is_empty() {
            "no hole".into()
        } else {
            format!("${}", known.join(", $"))
        };
        return Err(Fault::at(
            text,
            format!("unknown hole `${hole}`; this template can use {known}"),
        ));
    }
    Ok(template)
}

pub fn value_template(text: &Text) -> Result<Template, Fault> {
    template(text, Some(&["value"]))
}

pub fn constant_template(text: &Text) -> Result<Template, Fault> {
    template(text, Some(&[]))
}

pub fn pattern(text: &Text) -> Result<NamePattern, Fault> {
    let source = text.get_ref().as_str();
    let (path, make): (_, fn(String) -> NamePattern) = match source.rsplit_once('.') {
        Some((prefix, names)) if names.starts_with('{') && names.ends_with('}') => {
            let names: Vec<String> = names[1..names.len() - 1]
                .split(',')
                .map(|name| name.trim().into())
                .collect();
            let is_valid = is_dotted_name(prefix) && names.iter().all(|name| is_name(name));
            return checked(text, |_| is_valid, "a pattern such as `a.{b, c}`")
                .map(|_| NamePattern::AnyOf(prefix.into(), names));
        }
        Some((prefix, "*")) => (prefix, NamePattern::Below),
        Some((prefix, "[A-Z]*")) => (prefix, NamePattern::ClassBelow),
        _ => (source, NamePattern::Exact),
    };
    checked(
        text,
        |_| is_dotted_name(path),
        "a pattern such as `a.b`, `a.b.*` or `a.b.[A-Z]*`",
    )
    .map(|_| make(path.into()))
}

pub fn each<S, T>(items: &[S], read: impl FnMut(&S) -> Result<T, Fault>) -> Result<Vec<T>, Fault> {
    items.iter().map(read).collect()
}

pub fn optional<S, T>(
    item: &Option<S>,
    read: impl FnOnce(&S) -> Result<T, Fault>,
) -> Result<Option<T>, Fault> {
    item.as_ref().map(read).transpose()
}

/// Where a key's value stands, if the key is given.
pub fn offset<T>(value: &Option<Spanned<T>>) -> Option<usize> {
    value.as_ref().map(|value| value.span().start)
}
