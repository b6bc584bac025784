//! The keys of a rule that narrow its pattern.

use serde::Deserialize;
use toml::Spanned;

use super::fields::{Text, each, name, parsed, pattern};
use crate::pack::condition::{Condition, Nearby, Reach, Type};
use crate::pack::error::Fault;
use crate::pack::pattern::{Code, MATCH};
use crate::pack::spelling::is_dotted_name;
use crate::syntax::literal::Literal;

const BUILTINS: [&str; 8] = [
    "int", "float", "bool", "str", "list", "tuple", "dict", "set",
];

#[derive(Deserialize)]
#[serde(untagged, expecting = "a pattern with `$match`, or { match, in }")]
pub(super) enum NearbyItem {
    Around(String),
    Within {
        #[serde(rename = "match")]
        code: String,
        #[serde(rename = "in")]
        reach: Reach,
    },
}

pub(super) fn nearby(items: &[Spanned<NearbyItem>]) -> Result<Vec<Nearby>, Fault> {
    each(items, |item| {
        let (source, reach) = match item.get_ref() {
            NearbyItem::Around(source) => (source, Reach::Site),
            NearbyItem::Within { code, reach } => (code, *reach),
        };
        let code = Code::parse(source).map_err(|cause| Fault::at(item, cause))?;
        if code.has_hole(MATCH) != (reach == Reach::Site) {
            return Err(Fault::at(
                item,
                "a pattern here has either `$match` or an `in`",
            ));
        }
        Ok(Nearby { code, reach })
    })
}

/// `followed_by = ["a"]` means `needs = ["$match.a"]`.
pub(super) fn followed_by(attributes: &[Text]) -> Result<Condition, Fault> {
    let items = each(attributes, |attribute| {
        let code = Code::parse(&format!("${MATCH}.{}", name(attribute)?));
        Ok(Nearby {
            code: code.map_err(|cause| Fault::at(attribute, cause))?,
            reach: Reach::Site,
        })
    })?;
    Ok(Condition::Needs(items))
}

/// Reads one entry of `when`, such as `b = "mindspore.Tensor[integer] | int"`.
pub(super) fn is(hole: &str, text: &Text, reports_unknown: bool) -> Result<Condition, Fault> {
    let source = text.get_ref().trim();
    let alternatives = source.strip_prefix("not ").unwrap_or(source);
    let mut types = Vec::new();
    for alternative in alternatives.split('|') {
        types.push(one_type(&Spanned::new(
            text.span(),
            alternative.trim().to_owned(),
        ))?);
    }
    Ok(Condition::Is {
        hole: hole.into(),
        types,
        is_negated: alternatives != source,
        reports_unknown,
    })
}

fn one_type(text: &Text) -> Result<Type, Fault> {
    let part = |source: &str| Spanned::new(text.span(), source.trim().to_owned());
    let source = text.get_ref().as_str();
    if let Some(callee) = source.strip_suffix("()") {
        return Ok(Type::ResultOf(pattern(&part(callee))?));
    }
    if let Some(result) = source.strip_prefix("function ->") {
        return Ok(Type::Function(Some(Box::new(one_type(&part(result))?))));
    }
    parsed(text, |source| {
        plain_type(source).ok_or_else(|| {
            format!("`{source}` is not a type such as `int`, `None`, `absent`, `a.Class[dtype]` or `a.function()`")
        })
    })
}

fn plain_type(source: &str) -> Option<Type> {
    let (name, detail) = match source.strip_suffix(']') {
        Some(open) => open
            .split_once('[')
            .map(|(name, detail)| (name, Some(detail)))?,
        None => (source, None),
    };
    Some(match (name, detail) {
        ("absent", None) => Type::Absent,
        ("any", None) => Type::Any,
        ("keyword", None) => Type::Keyword,
        ("unknown", None) => Type::Unknown,
        ("reused", None) => Type::Reused,
        ("function", Some("reads-first")) => Type::ReadsFirst,
        ("function", None) => Type::Function(None),
        (_, None) if BUILTINS.contains(&name) => Type::Builtin(name.into(), None),
        ("list" | "tuple", Some(length)) => Type::Builtin(name.into(), Some(length.parse().ok()?)),
        _ if name.contains('.') && is_dotted_name(name) => {
            Type::Named(name.into(), detail.map(String::from))
        }
        _ => Type::Constant(Literal::parse(source)?),
    })
}
