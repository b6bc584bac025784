//! Constants, compared by value whatever their spelling.

use std::fmt;

use tree_sitter::Node;

use crate::syntax::parse::{NodeExt, Syntax};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Literal {
    None,
    Bool(bool),
    Int(i64),
    /// The bits of an `f64`.
    Float(u64),
    Str(Box<str>),
}

impl Literal {
    /// Reads a constant from its source, such as `"ON"` or `-1`.
    pub fn parse(source: &str) -> Option<Self> {
        let syntax = Syntax::parse(source).ok()?;
        let [statement] = syntax.root().parts()[..] else {
            return None;
        };
        let [expression] = statement.parts()[..] else {
            return None;
        };
        Self::of(expression, source)
    }

    /// Strings with escapes or interpolation are not read.
    pub fn of(node: Node, text: &str) -> Option<Self> {
        let node = node.unparenthesized();
        let source = node.span().of(text);
        match node.kind_name() {
            "none" => Some(Self::None),
            "true" => Some(Self::Bool(true)),
            "false" => Some(Self::Bool(false)),
            "integer" | "float" => Self::number(source),
            "unary_operator" if source.starts_with('-') => {
                Self::of(node.field("argument")?, text)?.negated()
            }
            "string" => Self::content(source).map(|content| Self::Str(content.into())),
            _ => None,
        }
    }

    /// Of a decimal number's token.
    pub fn number(token: &str) -> Option<Self> {
        let digits = if token.contains('_') {
            &token.replace('_', "")
        } else {
            token
        };
        match digits.contains(['.', 'e', 'E']) {
            true => digits
                .parse()
                .ok()
                .map(|value: f64| Self::Float(value.to_bits())),
            false => digits.parse().ok().map(Self::Int),
        }
    }

    /// Of a plain string's token.
    pub fn content(token: &str) -> Option<&str> {
        let quoted = token.trim_start_matches(['r', 'R', 'u', 'U']);
        let quote = ["\"\"\"", "'''", "\"", "'"]
            .into_iter()
            .find(|quote| quoted.starts_with(quote))?;
        quoted
            .strip_prefix(quote)?
            .strip_suffix(quote)
            .filter(|content| !content.contains('\\'))
    }

    pub fn negated(self) -> Option<Self> {
        match self {
            Self::Int(value) => value.checked_neg().map(Self::Int),
            Self::Float(bits) => Some(Self::Float((-f64::from_bits(bits)).to_bits())),
            _ => None,
        }
    }

    pub fn type_name(&self) -> &'static str {
        match self {
            Self::None => "None",
            Self::Bool(_) => "bool",
            Self::Int(_) => "int",
            Self::Float(_) => "float",
            Self::Str(_) => "str",
        }
    }

    pub fn is_true(&self) -> bool {
        match self {
            Self::None => false,
            Self::Bool(value) => *value,
            Self::Int(value) => *value != 0,
            Self::Float(bits) => f64::from_bits(*bits) != 0.0,
            Self::Str(content) => !content.is_empty(),
        }
    }

    /// Whether `==` surely fails. Numbers of two types, such as `1` and `True`, may be equal.
    pub fn differs_from(&self, other: &Self) -> bool {
        let is_number =
            |literal: &Self| matches!(literal, Self::Bool(_) | Self::Int(_) | Self::Float(_));
        self != other
            && (self.type_name() == other.type_name() || !is_number(self) || !is_number(other))
    }

    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::Str(content) => Some(content),
            _ => None,
        }
    }
}

impl fmt::Display for Literal {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::None => out.write_str("None"),
            Self::Bool(true) => out.write_str("True"),
            Self::Bool(false) => out.write_str("False"),
            Self::Int(value) => write!(out, "{value}"),
            Self::Float(bits) => write!(out, "{:?}", f64::from_bits(*bits)),
            Self::Str(content) if content.contains('"') => write!(out, "'{content}'"),
            Self::Str(content) => write!(out, "\"{content}\""),
        }
    }
}
