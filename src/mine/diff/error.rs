//! Why a diff cannot be mined.

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{file}:{line}: {cause}")]
pub struct DiffError {
    pub file: String,
    /// 1-based.
    pub line: usize,
    pub cause: String,
}

impl DiffError {
    pub(super) fn new(file: &str, line: usize, cause: impl Into<String>) -> Self {
        Self {
            file: file.into(),
            line,
            cause: cause.into(),
        }
    }
}
