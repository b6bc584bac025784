//! A project's requirements on the library: the release that they start from, and their updates.

mod floor;
mod formats;
pub mod kind;
mod outcome;
mod pin;
mod range;
pub mod run;
mod start;
mod update;

use self::kind::Kind;
use self::pin::Pin;
use crate::base::sources::{FileId, SourceFile, Unreadable};
use crate::base::text::Span;
use crate::pack::Pack;
use crate::syntax::parse::SyntaxError;

pub struct PinFile {
    id: FileId,
    source: SourceFile,
    text: String,
    /// Its folder is the top of a project, which the pins above it do not speak for.
    is_at_top: bool,
    found: Result<Vec<Pin>, SyntaxError>,
}

impl PinFile {
    pub fn new(id: FileId, source: SourceFile, text: Result<String, Unreadable>, is_at_top: bool, pack: &Pack) -> Self {
        let found = match (&text, Kind::of(&source.path)) {
            (Ok(text), Some(kind)) => formats::pins(kind, text, pack),
            (Ok(_), None) => Ok(Vec::new()),
            (Err(Unreadable { lossy: Some(text), .. }), _) if !pack.distribution.is_named_in(text) => Ok(Vec::new()),
            // The engine reports it.
            (Err(_), Some(Kind::SetupPy)) => Ok(Vec::new()),
            (Err(fault), _) => Err(SyntaxError { span: Span::at(0), cause: fault.cause.clone() }),
        };
        Self { id, source, text: text.unwrap_or_default(), is_at_top, found }
    }

    fn pins(&self) -> &[Pin] {
        self.found.as_deref().unwrap_or_default()
    }
}
