//! A path in JSON, which has no string for a name that is not Unicode.

use std::ffi::OsString;
use std::path::Path;

use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
#[serde(untagged)]
pub enum StoredPath {
    Unicode(String),
    Native(OsString),
}

impl StoredPath {
    pub fn new(path: &Path) -> Self {
        match path.to_str() {
            Some(text) => Self::Unicode(text.into()),
            None => Self::Native(path.into()),
        }
    }

    pub fn as_path(&self) -> &Path {
        match self {
            Self::Unicode(text) => Path::new(text),
            Self::Native(name) => Path::new(name),
        }
    }
}
