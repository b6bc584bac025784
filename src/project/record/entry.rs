//! One file in a record.

use std::fs;
use std::io;
use std::ops::Range;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::stored_path::StoredPath;
use crate::project::change::Change;
use crate::project::digest::sha256;
use crate::project::paths;

#[derive(Clone, Serialize, Deserialize)]
pub struct Entry {
    /// Relative to the run's root, so that the project can move.
    path: StoredPath,
    /// Where its old content lies in `originals`.
    original: Range<usize>,
    before_sha256: String,
    after_sha256: String,
    /// The run made the file.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_new: bool,
}

/// What a recorded file is now.
pub enum State {
    /// As before the run.
    Old,
    /// As the run wrote it, which is this.
    Written(Vec<u8>),
    /// Something else has happened to it. The words complete "it was …".
    Other(&'static str),
}

impl Entry {
    /// Appends the file's old content to `originals`.
    pub(super) fn new(change: &Change, root: &Path, originals: &mut Vec<u8>) -> Self {
        let start = originals.len();
        originals.extend_from_slice(&change.before);
        Self {
            path: StoredPath::new(paths::relative(&change.path, root)),
            original: start..originals.len(),
            before_sha256: sha256(&change.before),
            after_sha256: sha256(&change.after),
            is_new: change.is_new,
        }
    }

    pub fn path(&self) -> &Path {
        self.path.as_path()
    }

    /// None if the record is damaged.
    pub fn original<'a>(&self, originals: &'a [u8]) -> Option<&'a [u8]> {
        let content = originals.get(self.original.clone())?;
        (sha256(content) == self.before_sha256).then_some(content)
    }

    /// `root` is a real path.
    pub fn state(&self, root: &Path) -> io::Result<State> {
        let path = root.join(self.path());
        let real = match dunce::canonicalize(&path) {
            Ok(real) => real,
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
            Err(_) if self.is_new => return Ok(State::Old),
            Err(_) => return Ok(State::Other("moved or deleted")),
        };
        if !real.is_file() {
            return Ok(State::Other("moved or deleted"));
        }
        let content = fs::read(&real)?;
        let digest = sha256(&content);
        Ok(if digest == self.before_sha256 {
            State::Old
        } else if real != path {
            State::Other("replaced by a link")
        } else if digest == self.after_sha256 {
            State::Written(content)
        } else {
            State::Other("edited")
        })
    }
}
