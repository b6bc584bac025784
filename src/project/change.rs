//! One file's edits, as bytes that are ready to write.

use std::path::{Path, PathBuf};

use super::codec::Codec;
use super::document::Document;
use super::paths;
use crate::engine::finding::{FileOutcome, Left};

pub struct Change {
    pub path: PathBuf,
    /// The file's name in a patch.
    pub name: Vec<u8>,
    pub codec: Codec,
    pub before: Vec<u8>,
    pub after: Vec<u8>,
}

impl Change {
    /// Fails with the reason why the file's fixes are left to a person after all.
    pub fn prepare(path: &Path, patch_base: &Path, outcome: &FileOutcome) -> Result<Self, Left> {
        let document = Document::read(path).ok().filter(|document| document.text == outcome.text);
        let document = document.ok_or_else(Self::changed_meanwhile)?;
        let after = document.edited(&outcome.edits).ok_or_else(|| match document.json() {
            Some(_) => Left {
                cause: "not-written",
                reason: "a fix in this notebook would change a magic, or reach across cells".into(),
                advice: "make the change by hand".into(),
            },
            None => Left {
                cause: "encoding",
                reason: format!("a fix in this file cannot be written in its encoding, {}", document.codec.name()),
                advice: "save the file as UTF-8, then run the command again".into(),
            },
        })?;
        let name = paths::with_slashes(paths::relative(path, patch_base));
        Ok(Self { path: path.into(), name, codec: document.codec, before: document.bytes, after })
    }

    pub(super) fn changed_meanwhile() -> Left {
        Left {
            cause: "changed-meanwhile",
            reason: "the file changed while it was being analysed".into(),
            advice: "run the command again".into(),
        }
    }
}
