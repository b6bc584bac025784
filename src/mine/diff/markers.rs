//! Deprecation decorators and warnings, with the substitutes that they name.

use super::fragment::Statement;
use crate::mine::candidate::Signal;
use crate::mine::dotted::{self, is_name_char, mentions};

/// Words after which a message names the substitute.
const LEADS: [&str; 5] = [
    "use ",
    "in favor of ",
    "in favour of ",
    "replaced by ",
    "renamed to ",
];

pub struct Marker {
    pub signal: Signal,
    /// As written, so perhaps wrong, and perhaps relative to the module or the library.
    pub substitute: Option<String>,
    pub is_changed: bool,
}

impl Marker {
    pub fn of_decorator(statement: &Statement) -> Option<Self> {
        let name = statement.code.split('(').next()?.to_lowercase();
        let is_about_arguments = ["arg", "param", "keyword"]
            .iter()
            .any(|word| dotted::last_part(&name).contains(word));
        if !name.contains("deprecat") || is_about_arguments {
            return None;
        }
        let call = statement.parsed().and_then(|(_, parsed)| parsed.as_call());
        let mut strings = call
            .iter()
            .flat_map(|call| &call.arguments)
            .filter_map(|argument| argument.value.as_str());
        let named = strings
            .find(|text| text.split('.').all(dotted::is_name))
            .map(String::from);
        Some(Self::new(
            Signal::Decorator,
            named.or_else(|| substitute_in(&statement.code)),
            statement,
        ))
    }

    /// A warning counts if it is about `owner` as a whole, and not about one of its parameters.
    pub fn of_warning(statement: &Statement, owner: &str) -> Option<Self> {
        let (callee, arguments) = statement.code.split_once('(')?;
        let subject = arguments.get(..arguments.to_ascii_lowercase().find("deprecated")?)?;
        let is_about_owner = mentions(subject, dotted::last_part(owner))
            && !["argument", "parameter", "keyword", "option"]
                .iter()
                .any(|word| mentions(subject, word));
        (callee.contains("warn") && is_about_owner)
            .then(|| Self::new(Signal::Warning, substitute_in(arguments), statement))
    }

    fn new(signal: Signal, substitute: Option<String>, statement: &Statement) -> Self {
        Self {
            signal,
            substitute,
            is_changed: statement.change.is_some(),
        }
    }
}

fn substitute_in(message: &str) -> Option<String> {
    let lower = message.to_ascii_lowercase();
    let start = LEADS
        .iter()
        .find_map(|lead| Some(lower.find(lead)? + lead.len()))?;
    let rest = message[start..].trim_start_matches(|next| !is_name_char(next));
    let name = rest
        .split(|next| next != '.' && !is_name_char(next))
        .next()?
        .trim_end_matches('.');
    (!name.is_empty()).then(|| name.into())
}
