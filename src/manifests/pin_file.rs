//! A file that may hold pins, with those that it has.

use std::path::PathBuf;
use std::sync::OnceLock;

use super::formats;
use super::kind::Kind;
use super::pin::{Pin, Subject};
use crate::base::sources::{FileId, SourceFile, Unreadable};
use crate::base::text::{Lines, Span};
use crate::pack::Pack;
use crate::syntax::cells;
use crate::syntax::parse::SyntaxError;

pub struct PinFile {
    pub(super) id: FileId,
    pub(super) source: SourceFile,
    pub(super) kind: Kind,
    pub(super) scope: Scope,
    pub(super) text: String,
    pub(super) found: Result<Vec<Pin>, SyntaxError>,
    /// Whether the library goes into its environment, once that has been asked.
    pub(super) installs_library: OnceLock<bool>,
}

/// The code that a file's pins speak for.
pub struct Scope {
    /// A folder, or the script or notebook that holds the pins.
    pub path: PathBuf,
    /// It is the top of a project, which the pins above it do not speak for.
    pub is_top: bool,
}

impl PinFile {
    pub fn new(
        id: FileId,
        source: SourceFile,
        kind: Kind,
        scope: Scope,
        text: Result<String, Unreadable>,
        pack: &Pack,
    ) -> Self {
        let found = match &text {
            Ok(text) => formats::pins(kind, text, pack),
            // The engine reports it.
            Err(_) if kind.is_python() => Ok(Vec::new()),
            Err(Unreadable {
                lossy: Some(text), ..
            }) if !pack.distribution.is_named_in(text) => Ok(Vec::new()),
            Err(fault) => Err(SyntaxError {
                span: Span::at(0),
                cause: fault.cause.clone(),
            }),
        };
        Self {
            id,
            source,
            kind,
            scope,
            text: text.unwrap_or_default(),
            found,
            installs_library: OnceLock::new(),
        }
    }

    pub(super) fn pins(&self) -> &[Pin] {
        self.found.as_deref().unwrap_or_default()
    }

    pub(super) fn library_pins(&self) -> impl Iterator<Item = &Pin> {
        self.pins()
            .iter()
            .filter(|pin| matches!(pin.subject, Subject::Library { .. }))
    }

    /// `path:line`.
    pub(super) fn place(&self, pin: &Pin) -> String {
        let line = cells::locate(&self.text, &Lines::new(&self.text), pin.span.start());
        cells::describe(&self.source.display, line)
    }
}
