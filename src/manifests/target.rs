//! The version that a pin is moved to, and how one clause is moved there.

use pep440_rs::Version;

use super::range::{Clause, Operator};
use crate::base::release::Release;
use crate::base::text::{Edit, Span};

#[derive(Clone, Debug)]
pub struct Target {
    /// It need not be a release that the index knows, and may have a suffix such as `.post1`.
    pub version: Version,
    /// It was asked for by all its numbers.
    pub is_exact: bool,
}

impl Target {
    pub fn nearest(release: Release) -> Self {
        Self {
            version: release.version(),
            is_exact: false,
        }
    }

    /// What `--to` means by `text`, for which the index has `known`.
    pub fn asked(text: &str, known: Release) -> Self {
        match text.parse::<Version>() {
            Ok(version) if version.release().len() > 2 || version != version.only_release() => {
                Self {
                    version,
                    is_exact: true,
                }
            }
            _ => Self::nearest(known),
        }
    }

    pub fn release(&self) -> Release {
        Release::of(&self.version)
    }

    /// Makes a narrow clause allow all from `oldest` to this version.
    pub(super) fn widen(&self, clause: &Clause, oldest: Release) -> Edit {
        let Release { major, minor, .. } = self.release();
        let upper = match clause.operator {
            Operator::Exact => format!("<={}", self.version),
            Operator::Series(1) => format!("<{}", major.saturating_add(1)),
            _ => format!("<{major}.{}", minor.saturating_add(1)),
        };
        Edit::replace(
            Span::new(clause.operator_span.start(), clause.end),
            format!(">={},{upper}", oldest.short()),
        )
    }

    /// The edits after which a clause that excludes this version allows it.
    pub(super) fn admit(&self, clause: &Clause) -> Vec<Edit> {
        let release = self.release();
        let numbers = clause.version.release().len();
        let version = match clause.operator {
            Operator::Not => return Vec::new(),
            Operator::Exact | Operator::AtMost => self.version.to_string(),
            Operator::Series(_) | Operator::AtLeast | Operator::Above
                if self.version.any_prerelease() =>
            {
                self.version.to_string()
            }
            Operator::Prefix | Operator::Series(_) => spelled(release, numbers),
            Operator::AtLeast | Operator::Above => return raise_bound(clause, release),
            Operator::Below if numbers == 1 => spelled(
                Release {
                    major: release.major.saturating_add(1),
                    ..release
                },
                1,
            ),
            Operator::Below => spelled(
                Release {
                    minor: release.minor.saturating_add(1),
                    patch: 0,
                    ..release
                },
                numbers,
            ),
        };
        with_version(clause, version)
    }
}

/// Makes `release` the oldest that a `>=` or `>` clause allows.
pub(super) fn raise_bound(clause: &Clause, release: Release) -> Vec<Edit> {
    let needed = if release.patch == 0 { 2 } else { 3 };
    with_version(
        clause,
        spelled(release, clause.version.release().len().max(needed)),
    )
}

pub(super) fn with_version(clause: &Clause, version: String) -> Vec<Edit> {
    let mut edits = Vec::new();
    if clause.operator == Operator::Above {
        edits.push(Edit::replace(clause.operator_span, ">="));
    }
    edits.push(Edit::replace(clause.version_span, version));
    edits
}

/// The first `numbers` of a release.
pub(super) fn spelled(release: Release, numbers: usize) -> String {
    let mut all = vec![release.major, release.minor, release.patch];
    all.resize(numbers, 0);
    all.iter().map(u32::to_string).collect::<Vec<_>>().join(".")
}
