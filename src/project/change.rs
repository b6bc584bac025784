//! One file's edits, as bytes that are ready to write.

use std::path::{Path, PathBuf};

use super::attributes::Conversion;
use super::codec::Codec;
use super::document::Document;
use super::paths;
use crate::rules::finding::{FileOutcome, Left};

pub struct Change {
    pub path: PathBuf,
    /// The file's name in a patch.
    pub name: Vec<u8>,
    pub codec: Codec,
    pub before: Vec<u8>,
    pub after: Vec<u8>,
    /// The run makes the file, and `before` is empty.
    pub is_new: bool,
    /// What git does to the file before it applies a patch.
    pub conversion: Conversion,
}

impl Change {
    pub fn new(
        path: &Path,
        patch_base: &Path,
        codec: Codec,
        before: Vec<u8>,
        after: Vec<u8>,
    ) -> Self {
        let name = paths::with_slashes(paths::relative(path, patch_base));
        let is_new = before.is_empty() && !path.exists();
        Self {
            path: path.into(),
            name,
            codec,
            before,
            after,
            is_new,
            conversion: Conversion::default(),
        }
    }

    /// Fails with the reason why the file's fixes are left to a person after all.
    pub fn prepare(path: &Path, patch_base: &Path, outcome: &FileOutcome) -> Result<Self, Left> {
        let document = match Document::read(path) {
            Ok(document) if document.text == outcome.text => document,
            _ => return Err(Self::changed_meanwhile()),
        };
        let Some(after) = document.edited(&outcome.edits) else {
            return Err(cannot_hold(&document));
        };
        Ok(Self::new(
            path,
            patch_base,
            document.codec,
            document.bytes,
            after,
        ))
    }

    /// A note for the user, if git may refuse this file's part of the patch.
    pub fn patch_caveat(&self) -> Option<String> {
        let obstacle = self.conversion.obstacle(&self.before)?;
        let name = String::from_utf8_lossy(&self.name);
        Some(format!(
            "`git apply` may refuse the patch of `{name}`: {obstacle}. `patch -p1` or a real run changes it."
        ))
    }

    pub(super) fn changed_meanwhile() -> Left {
        Left {
            cause: "changed-meanwhile",
            reason: "the file changed while it was being analysed".into(),
            advice: "run the command again".into(),
        }
    }
}

fn cannot_hold(document: &Document) -> Left {
    if document.json().is_some() {
        return Left {
            cause: "not-written",
            reason: "a fix in this notebook would change a magic, or reach across cells".into(),
            advice: "make the change by hand".into(),
        };
    }
    Left {
        cause: "encoding",
        reason: format!(
            "a fix in this file cannot be written in its encoding, {}",
            document.codec.name()
        ),
        advice: "save the file as UTF-8, then run the command again".into(),
    }
}
