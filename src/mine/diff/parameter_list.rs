//! The part of a parameter list that a hunk shows.

use super::fragment::{Statement, defined_name, indent_of, is_method, side_lines};
use super::hunk::{Hunk, Tag};
use super::marks::{Mark, marks};
use crate::mine::parameter::is_named;
use crate::syntax::signature::{Parameter, ParameterKind, Signature};

/// The column of parameters that are aligned with the parenthesis of a constructor.
const CONSTRUCTOR_COLUMN: usize = "    def __init__(".len();

pub struct ParameterList {
    /// Without `self`.
    pub shown: Signature,
    pub is_constructor: bool,
    /// Where the list starts above the hunk: how many parameters at least come before the first change.
    unchanged_lead: Option<usize>,
    pub has_end: bool,
}

impl ParameterList {
    pub fn of(statement: &Statement, is_member: bool) -> Option<Self> {
        let (name, false) = defined_name(&statement.code)? else {
            return None;
        };
        let (items, _) = up_to_closer(statement.code.split_once('(')?.1);
        let mut shown = Signature::parse(&format!("({items})")).ok()?;
        if is_member
            && shown
                .parameters
                .first()
                .is_some_and(|first| ["self", "cls"].contains(&first.name.as_str()))
        {
            shown.parameters.remove(0);
        }
        Some(Self {
            shown,
            is_constructor: name == "__init__",
            unchanged_lead: None,
            has_end: !statement.is_cut,
        })
    }

    /// The parameters at the start of a hunk whose `def` is above it, and the name of their owner.
    /// `hunks` are all those of the file.
    pub fn above(hunk: &Hunk, side: Tag, hunks: &[Hunk]) -> Option<(String, Self)> {
        let (name, is_class) = defined_name(hunk.heading).filter(|_| !is_method(hunk.heading))?;
        let column = indent_of(side_lines(hunk, side).next()?);
        let text = side_lines(hunk, side).collect::<Vec<_>>().join("\n");
        let (items, after) = up_to_closer(&text);
        let ends_header = after
            .is_some_and(|after| after.starts_with(':') || after.trim_start().starts_with("->"));
        if !ends_header && (after.is_some() || !items.contains(',')) {
            return None;
        }
        let shown = Signature::parse(&format!("({items}\n)")).ok()?;
        let is_owner = if is_class {
            // Any method or call could be aligned so, but only a constructor's parameters are in the class's docstring.
            let mut prose = hunks
                .iter()
                .filter(|other| other.heading == hunk.heading)
                .flat_map(|other| side_lines(other, side));
            (column == CONSTRUCTOR_COLUMN || ends_header)
                && prose.any(|line| documents(line.trim(), &shown))
        } else {
            let (head, rest) = hunk.heading.split_once('(')?;
            up_to_closer(rest).1.is_none()
                && (column == head.len() + 1 || column == 4 || ends_header && column == 8)
        };
        let kept = hunk
            .lines
            .iter()
            .take_while(|(tag, _)| *tag == Tag::Kept)
            .map(|(_, line)| *line);
        let lead = Signature::parse(&format!("({}\n)", kept.collect::<Vec<_>>().join("\n")));
        let unchanged_lead = Some(lead.map_or(0, |lead| lead.parameters.len()));
        is_owner.then(|| {
            (
                name.into(),
                Self {
                    shown,
                    is_constructor: is_class,
                    unchanged_lead,
                    has_end: ends_header,
                },
            )
        })
    }

    /// The signature to bind arguments by. Without its start, it has only the positions that cannot have changed.
    pub fn binding_signature(&self) -> Signature {
        let Some(unchanged) = self.unchanged_lead else {
            return self.padded(self.shown.clone());
        };
        let slot = |number| Parameter {
            name: format!("unseen_{number}"),
            kind: ParameterKind::PositionalOnly,
            default: Some("...".into()),
        };
        self.padded(Signature {
            parameters: (1..=unchanged).map(slot).collect(),
        })
    }

    /// A signature whose calls are valid whatever the hunk leaves out, except for required parameters.
    pub fn calling_signature(&self) -> Signature {
        if self.has_start() {
            return self.binding_signature();
        }
        let named = self
            .shown
            .parameters
            .iter()
            .filter(|parameter| is_named(parameter));
        let by_keyword = named.map(|parameter| Parameter {
            kind: ParameterKind::KeywordOnly,
            ..parameter.clone()
        });
        Signature {
            parameters: by_keyword.collect(),
        }
    }

    pub fn has_start(&self) -> bool {
        self.unchanged_lead.is_none()
    }

    fn padded(&self, mut signature: Signature) -> Signature {
        for (name, kind) in [
            ("unseen", ParameterKind::VarPositional),
            ("unseen_keywords", ParameterKind::VarKeyword),
        ] {
            if !(self.has_start() && self.has_end)
                && signature
                    .parameters
                    .last()
                    .is_none_or(|last| last.kind < kind)
            {
                signature.parameters.push(Parameter {
                    name: name.into(),
                    kind,
                    default: None,
                });
            }
        }
        signature
    }
}

/// Splits a text at the first bracket that closes one from before it.
fn up_to_closer(text: &str) -> (&str, Option<&str>) {
    let mut depth = 0_usize;
    for (at, mark) in marks(text) {
        match mark {
            Mark::Open { .. } => depth += 1,
            Mark::Close if depth == 0 => return (&text[..at], Some(&text[at + 1..])),
            Mark::Close => depth -= 1,
            Mark::Comment => {}
        }
    }
    (text, None)
}

/// Whether a line of a docstring describes one of the parameters, in the style of Google, NumPy or Sphinx.
fn documents(line: &str, signature: &Signature) -> bool {
    let line = line.strip_prefix(":param ").unwrap_or(line);
    line.contains(':')
        && !line.ends_with(',')
        && line
            .split_once(['(', ':'])
            .is_some_and(|(name, _)| signature.parameter(name.trim_end()).is_some())
}
