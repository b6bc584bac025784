//! An error for a person to read.

use std::io;
use std::path::Path;

/// What is wrong, and what to do about it.
#[derive(
    Clone,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    serde::Serialize,
    serde::Deserialize,
    thiserror::Error,
)]
#[error("{message}")]
pub struct Error {
    pub message: String,
    pub help: String,
}

impl Error {
    pub fn new(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            help: help.into(),
        }
    }

    /// `action` completes "cannot …".
    pub fn io(action: &str, path: &Path, error: &io::Error) -> Self {
        Self::new(
            format!("cannot {action} `{}`: {error}", path.display()),
            remedy(error),
        )
    }
}

pub fn remedy(error: &io::Error) -> &'static str {
    match error.kind() {
        io::ErrorKind::NotFound => "check the spelling of the path, and the working directory",
        io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem => {
            "check the permissions of the file and of its folder, then run the command again"
        }
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => {
            "free some disk space, then run the command again"
        }
        io::ErrorKind::FileTooLarge => {
            "raise the limit on file size (`ulimit -f`), then run the command again"
        }
        _ => "remove the cause, then run the command again",
    }
}
