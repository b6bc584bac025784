//! The constants that a test of the release computes with, and Python's operations on them.

use std::cmp::Ordering;
use std::rc::Rc;

use crate::base::sources::At;
use crate::syntax::literal::Literal;

#[derive(Clone, Debug)]
pub(super) enum Constant {
    None,
    Bool(bool),
    Int(i64),
    Float(f64),
    Str(Text),
    Tuple(Rc<[Constant]>),
    List(Rc<[Constant]>),
    /// What `packaging.version.parse` and its kin make, without trailing zeros.
    Version(Vec<u64>),
    /// A builtin, or a dotted name outside the project.
    Name(Rc<str>),
}

#[derive(Clone, Debug)]
pub(super) struct Text {
    pub content: Rc<str>,
    /// It is the library's version string, or is made from it.
    pub is_release: bool,
}

impl Text {
    /// Whether it is the version string, and a start of it ends inside a number after the first.
    pub fn is_cut_by(&self, start: &str) -> bool {
        let goes_on = |rest: &str| rest.starts_with(|next: char| next.is_ascii_digit());
        self.is_release
            && start.contains('.')
            && self.content.strip_prefix(start).is_some_and(goes_on)
    }
}

/// Code that takes the target's version string for something that it is not.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Misreading {
    /// A comparison as text gives the opposite of one by number.
    Order,
    /// A slice ends inside a number, or after a dot. This is what it gives.
    Cut(String),
    /// It starts with this text, which names another release.
    Start(String),
    /// `float` makes another release of it.
    Float(String),
}

pub type Misreadings = Vec<(At, Misreading)>;

impl Constant {
    pub fn of(literal: &Literal) -> Self {
        match literal {
            Literal::None => Self::None,
            Literal::Bool(value) => Self::Bool(*value),
            Literal::Int(value) => Self::Int(*value),
            Literal::Float(bits) => Self::Float(f64::from_bits(*bits)),
            Literal::Str(content) => Self::text(content, false),
        }
    }

    pub fn text(content: &str, is_release: bool) -> Self {
        Self::Str(Text {
            content: content.into(),
            is_release,
        })
    }

    pub fn version(text: &str) -> Option<Self> {
        let mut numbers = numbers(text)?;
        while numbers.last() == Some(&0) {
            numbers.pop();
        }
        Some(Self::Version(numbers))
    }

    pub fn is_true(&self) -> bool {
        match self {
            Self::None => false,
            Self::Bool(value) => *value,
            Self::Int(value) => *value != 0,
            Self::Float(value) => *value != 0.0,
            Self::Str(text) => !text.content.is_empty(),
            Self::Tuple(items) | Self::List(items) => !items.is_empty(),
            Self::Version(_) | Self::Name(_) => true,
        }
    }

    pub fn as_int(&self) -> Option<i64> {
        match self {
            Self::Int(value) => Some(*value),
            Self::Bool(value) => Some(i64::from(*value)),
            _ => None,
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::Str(text) => Some(&text.content),
            _ => None,
        }
    }

    pub fn as_float(&self) -> Option<f64> {
        match self {
            Self::Float(value) => Some(*value),
            _ => self.as_int().map(|value| value as f64),
        }
    }

    pub fn items(&self) -> Option<Vec<Self>> {
        match self {
            Self::Tuple(items) | Self::List(items) => Some(items.to_vec()),
            Self::Str(text) => Some(
                text.content
                    .chars()
                    .map(|next| Self::text(&next.to_string(), text.is_release))
                    .collect(),
            ),
            _ => None,
        }
    }

    /// With `by_number`, a part of the version string is compared as its author meant it. Without, as Python does.
    pub fn order(&self, other: &Self, by_number: bool) -> Option<Ordering> {
        match (self, other) {
            (Self::Str(one), Self::Str(other)) => {
                let is_release = by_number && (one.is_release || other.is_release);
                match numbers(&one.content).zip(numbers(&other.content)) {
                    Some((one, other)) if is_release => Some(one.cmp(&other)),
                    _ => Some(one.content.cmp(&other.content)),
                }
            }
            (Self::Tuple(one), Self::Tuple(other)) | (Self::List(one), Self::List(other)) => {
                for (own, theirs) in one.iter().zip(other.iter()) {
                    let order = own.order(theirs, by_number)?;
                    if order.is_ne() {
                        return Some(order);
                    }
                }
                Some(one.len().cmp(&other.len()))
            }
            (Self::Version(one), Self::Version(other)) => Some(one.cmp(other)),
            _ => self.as_float()?.partial_cmp(&other.as_float()?),
        }
    }

    pub fn equals(&self, other: &Self) -> Option<bool> {
        match (self, other) {
            (Self::None, Self::None) => Some(true),
            (Self::None, _) | (_, Self::None) => Some(false),
            _ => Some(self.order(other, false)?.is_eq()),
        }
    }

    pub fn contains(&self, item: &Self) -> Option<bool> {
        if let Self::Str(text) = self {
            return Some(text.content.contains(item.as_str()?));
        }
        for own in self.items()? {
            if own.equals(item)? {
                return Some(true);
            }
        }
        Some(false)
    }

    pub fn arithmetic(&self, operator: &str, other: &Self) -> Option<Self> {
        match (self, operator, other) {
            (Self::Str(one), "+", Self::Str(other)) => Some(Self::text(
                &[&*one.content, &other.content].concat(),
                one.is_release || other.is_release,
            )),
            (Self::Tuple(one), "+", Self::Tuple(other)) => {
                Some(Self::Tuple([&one[..], other].concat().into()))
            }
            (Self::List(one), "+", Self::List(other)) => {
                Some(Self::List([&one[..], other].concat().into()))
            }
            (_, "+", _) => self.as_int()?.checked_add(other.as_int()?).map(Self::Int),
            (_, "-", _) => self.as_int()?.checked_sub(other.as_int()?).map(Self::Int),
            (_, "*", _) => self.as_int()?.checked_mul(other.as_int()?).map(Self::Int),
            _ => None,
        }
    }

    /// How much memory it holds, roughly.
    pub fn size(&self) -> usize {
        match self {
            Self::Str(text) => text.content.len(),
            Self::Tuple(items) | Self::List(items) => {
                1 + items.iter().map(Self::size).sum::<usize>()
            }
            _ => 1,
        }
    }

    pub fn item(&self, index: i64) -> Option<Self> {
        let items = self.items()?;
        let position = if index < 0 {
            index.checked_add(items.len().try_into().ok()?)?
        } else {
            index
        };
        items.get(usize::try_from(position).ok()?).cloned()
    }

    pub fn slice(&self, start: Option<i64>, stop: Option<i64>) -> Option<Self> {
        let items = self.items()?;
        let length = i64::try_from(items.len()).ok()?;
        let clamped =
            |index: i64| if index < 0 { index.saturating_add(length).max(0) } else { index.min(length) } as usize;
        let part = items
            .get(clamped(start.unwrap_or(0))..clamped(stop.unwrap_or(length)))
            .unwrap_or_default();
        Some(match self {
            Self::Str(text) => Self::text(
                &part.iter().filter_map(Self::as_str).collect::<String>(),
                text.is_release,
            ),
            Self::Tuple(_) => Self::Tuple(part.into()),
            _ => Self::List(part.into()),
        })
    }
}

/// The numbers of `2.10.0`. A suffix such as `rc1` is left out.
pub fn numbers(text: &str) -> Option<Vec<u64>> {
    let end = text
        .find(|next: char| next != '.' && !next.is_ascii_digit())
        .unwrap_or(text.len());
    text[..end]
        .trim_end_matches('.')
        .split('.')
        .map(|part| part.parse().ok())
        .collect()
}
