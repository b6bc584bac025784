//! The versions that a pin allows, with the place of each clause.

use pep440_rs::{Version, VersionSpecifiers};

use crate::base::release::Release;
use crate::base::text::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Exact,
    /// `==2.4.*`, and conda's `=2.4`.
    Prefix,
    /// `~=`, and Poetry's `^` and `~`. It holds how many leading numbers are fixed.
    Series(usize),
    AtLeast,
    Above,
    AtMost,
    Below,
    Not,
}

#[derive(Debug)]
pub struct Clause {
    pub operator: Operator,
    pub operator_span: Span,
    pub version: Version,
    /// Without a `.*` at its end.
    pub version_span: Span,
    pub end: usize,
    specifiers: VersionSpecifiers,
}

impl Clause {
    /// Reads one comparison of PEP 440, Poetry or conda.
    pub fn parse(text: &str, span: Span) -> Option<Self> {
        let source = span.of(text);
        let number = source.trim_start_matches(|it| "<>=!~^ \t".contains(it));
        let sign = source[..source.len() - number.len()].trim_end();
        let plain = number.trim_end_matches('*').trim_end_matches('.');
        let version: Version = plain.parse().ok()?;
        let operator = match sign {
            "==" | "" if plain != number => Operator::Prefix,
            "=" if version.release().len() < 3 || plain != number => Operator::Prefix,
            "==" | "===" | "=" | "" => Operator::Exact,
            "~=" if version.release().len() > 1 => Operator::Series(version.release().len() - 1),
            "^" => Operator::Series(1),
            "~" => Operator::Series(version.release().len().min(2)),
            ">=" => Operator::AtLeast,
            ">" => Operator::Above,
            "<=" => Operator::AtMost,
            "<" => Operator::Below,
            "!=" => Operator::Not,
            _ => return None,
        };
        let standard = match operator {
            Operator::Exact => format!("=={}", version.clone().without_local()),
            Operator::Prefix => format!("=={plain}.*"),
            Operator::Series(fixed) => format!(
                ">={plain},=={}.*",
                Version::new(&version.release()[..fixed])
            ),
            Operator::Not => format!("!={number}"),
            _ => format!("{sign}{plain}"),
        };
        let start = span.end() - number.len();
        Some(Self {
            operator,
            operator_span: Span::new(span.start(), span.start() + sign.len()),
            version,
            version_span: Span::new(start, start + plain.len()),
            end: span.end(),
            specifiers: standard.parse().ok()?,
        })
    }

    pub fn with_any_patch(self) -> Self {
        let is_short = self.operator == Operator::Exact && self.version.release().len() < 3;
        match format!("=={}.*", self.version).parse() {
            Ok(specifiers) if is_short => Self {
                operator: Operator::Prefix,
                specifiers,
                ..self
            },
            _ => self,
        }
    }

    pub fn allows(&self, version: &Version) -> bool {
        self.specifiers.contains(version)
    }

    pub fn is_lower_bound(&self) -> bool {
        !matches!(
            self.operator,
            Operator::AtMost | Operator::Below | Operator::Not
        )
    }

    /// Whether it sets a lower and an upper bound at once.
    pub fn is_narrow(&self) -> bool {
        matches!(
            self.operator,
            Operator::Exact | Operator::Prefix | Operator::Series(_)
        )
    }

    pub fn release(&self) -> Release {
        Release::of(&self.version)
    }
}

/// Clauses with commas between them. `*` and nothing allow every version.
pub fn clauses(text: &str, span: Span) -> Option<Vec<Clause>> {
    let parts = span
        .of(text)
        .split(',')
        .map(str::trim)
        .filter(|part| !["", "*"].contains(part));
    parts
        .map(|part| Clause::parse(text, Span::of_part(text, part)))
        .collect()
}
