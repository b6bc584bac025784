//! Why a diff cannot be mined.

use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DiffError {
    pub file: String,
    /// 1-based.
    pub line: usize,
    pub cause: String,
}

impl DiffError {
    pub(super) fn new(file: &str, line: usize, cause: impl Into<String>) -> Self {
        Self { file: file.into(), line, cause: cause.into() }
    }
}

impl fmt::Display for DiffError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}:{}: {}", self.file, self.line, self.cause)
    }
}

impl std::error::Error for DiffError {}
