//! What a migration found and did.

use crate::base::sources::FileId;
use crate::base::text::{Edit, Span};
use crate::pack::rule::Impact;

/// The result for one selected file that has a finding.
#[derive(Debug)]
pub struct FileOutcome {
    pub file: FileId,
    /// The text that was analysed.
    pub text: String,
    /// Edits of `text`, sorted and not overlapping.
    pub edits: Vec<Edit>,
    /// In the order of the text.
    pub findings: Vec<Finding>,
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub rule: String,
    pub api: String,
    /// What changed in the library, on one line.
    pub message: String,
    pub impact: Impact,
    pub status: Status,
    /// The place in the text before the edits.
    pub before: Span,
    /// The place in the text after them.
    pub after: Span,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Status {
    Fixed,
    /// `--unsafe-fixes` would fix it.
    UnsafeFix(Left),
    Manual(Left),
}

/// Why a finding is left to a person.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Left {
    /// A stable name for the kind of reason, by which findings are grouped and counted.
    pub cause: &'static str,
    /// The reason at this site. It may name another place, as `path:line`.
    pub reason: String,
    /// What to type.
    pub advice: String,
}
