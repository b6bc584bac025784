//! What a rewrite collects until it is turned into edits.

use std::collections::BTreeSet;

use crate::base::text::Span;
use crate::semantic::module::Place;

/// An import added in this pass, which later fixes can share.
pub(super) struct AddedImport {
    pub name: String,
    pub path: String,
    /// The text in which the name surely means the path.
    pub reach: Span,
}

pub(super) struct StatementChange<'m> {
    pub place: Place<'m>,
    /// Lines above everything else.
    pub comments: Vec<String>,
    pub imports: Vec<String>,
    pub before: Vec<String>,
    pub after: Vec<String>,
    pub removed: bool,
    /// For an import: the positions of the names that go, and the names that come.
    pub removed_names: BTreeSet<usize>,
    pub added_names: Vec<String>,
}
