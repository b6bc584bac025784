//! Patterns as in `.gitignore`, from the command line or the configuration.

use ignore::gitignore::GitignoreBuilder;

use super::error::Error;

pub fn add_glob(globs: &mut GitignoreBuilder, pattern: &str) -> Result<(), ignore::Error> {
    let anchored = pattern.strip_prefix("./").map(|rest| format!("/{rest}"));
    globs
        .allow_unclosed_class(false)
        .add_line(None, anchored.as_deref().unwrap_or(pattern))
        .map(drop)
}

pub fn invalid(error: &ignore::Error) -> Error {
    Error::new(
        error.to_string(),
        "write it as a line of .gitignore, such as `vendor` or `*_pb2.py`",
    )
}
