//! The places in a text that a plan can have anything to say about. Only the statements there are parsed.

use std::sync::Arc;

use super::lexicon::Lexicon;
use crate::base::sources::FileId;
use crate::base::text::Span;
use crate::syntax::import_scan::ImportStatement;

/// What a plan is about.
pub trait Subjects: Sync {
    /// Whether all of a file is to be parsed and checked, whatever it holds.
    fn insists_on(&self, file: FileId) -> bool;
    /// False only to show that they change no result.
    fn takes_shortcuts(&self) -> bool;
    /// The top-level modules whose names can matter.
    fn modules(&self) -> &[&str];
    fn spots(&self, lexicon: &Lexicon, text: &Text) -> Spots;
}

/// A file as it is now.
pub struct Text<'t> {
    pub file: FileId,
    pub code: &'t str,
    pub imports: &'t [Arc<ImportStatement>],
    pub rescan: Option<&'t Rescan>,
    pub reaches_library: bool,
}

/// What spares reading all of an edited text again.
pub struct Rescan {
    /// The lines that the edits have touched; sorted.
    pub lines: Vec<Span>,
    /// Where the references of the text before are now. None if it had spots of other kinds.
    pub references: Option<Vec<Span>>,
}

/// It errs towards too many.
#[derive(Default)]
pub struct Spots {
    /// The first byte of each reference; sorted.
    pub references: Vec<Span>,
    /// The names of attributes that may be taken from the library's objects; sorted.
    pub members: Vec<Span>,
    /// Those that are taken from `self`, and that only the library's arrays have.
    pub own_members: Vec<Span>,
    pub has_import: bool,
    /// It has a word that matters whatever it is taken from.
    pub has_word: bool,
    /// It may derive a class from one whose constructor matters, or from an array.
    pub has_heir: bool,
    pub may_check_release: bool,
}

impl Spots {
    pub fn is_empty(&self) -> bool {
        self.references.is_empty() && self.members.is_empty() && !self.has_import && !self.has_word
    }
}
