//! Faults in the files of a pack.

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{file}{}: {cause}", .line.map(|line| format!(":{line}")).unwrap_or_default())]
pub struct PackError {
    pub file: String,
    /// 1-based; none for a fault of the file as a whole, such as its absence.
    pub line: Option<usize>,
    pub cause: String,
}

/// A fault at a byte offset of the file that is being read.
#[derive(Debug)]
pub(super) struct Fault {
    pub offset: usize,
    pub cause: String,
}

impl Fault {
    pub fn new(offset: usize, cause: impl Into<String>) -> Self {
        Self {
            offset,
            cause: cause.into(),
        }
    }

    pub fn at<T>(value: &toml::Spanned<T>, cause: impl Into<String>) -> Self {
        Self::new(value.span().start, cause)
    }

    pub fn locate(self, file: &str, text: &str) -> PackError {
        let line = text
            .bytes()
            .take(self.offset)
            .filter(|&byte| byte == b'\n')
            .count()
            + 1;
        PackError {
            file: file.into(),
            line: Some(line),
            cause: self.cause,
        }
    }
}
