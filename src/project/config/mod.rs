//! A project's configuration: `msmigrate.toml`, or `[tool.msmigrate]` in `pyproject.toml`.

mod file;
pub mod left;
pub mod search;

use std::path::{Path, PathBuf};

use ignore::gitignore::Gitignore;

use super::error::Error;

/// A value, and where it is written: a flag, or a file, line and key.
#[derive(Clone, Debug)]
pub struct Given<T> {
    pub value: T,
    pub origin: String,
}

impl<T> Given<T> {
    /// Says of an error about the value where to correct it.
    pub fn blame(&self, error: Error) -> Error {
        Error::new(format!("{}: {}", self.origin, error.message), error.help)
    }
}

#[derive(Debug, Default)]
pub struct Config {
    /// None if the project has no configuration.
    pub file: Option<PathBuf>,
    pub from: Option<Given<String>>,
    pub to: Option<Given<String>>,
    pub compatible_with: Option<Given<String>>,
    pub select: Vec<Given<String>>,
    pub ignore: Vec<Given<String>>,
    pub exclude: Option<Gitignore>,
    pub unsafe_fixes: bool,
    pub keep_defaults: Option<bool>,
    pub include_docs: bool,
    pub fail_on: Option<Given<String>>,
    pub rules: Option<PathBuf>,
    pub extend_rules: Vec<PathBuf>,
}

impl Config {
    pub fn rule_folders(&self) -> impl Iterator<Item = &Path> {
        self.rules
            .iter()
            .chain(&self.extend_rules)
            .map(PathBuf::as_path)
    }
}
