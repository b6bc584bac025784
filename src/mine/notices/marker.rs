//! One place where a library marks a part of itself.

use super::prose::{self, Wording};
use crate::base::release::Release;
use crate::mine::candidate::Signal;

#[derive(Clone, PartialEq, Eq)]
pub enum Subject {
    /// The module, class, function or member that is defined at the path, under all of its names.
    Object,
    Argument(String),
    /// A keyword that the function skips, once it has warned.
    IgnoredArgument(String),
    /// Only this path, such as one that a module's `__getattr__` serves with a warning.
    DeprecatedPath,
    /// Only this path, which the module's `__getattr__` refuses.
    ExpiredPath,
}

pub struct Marker {
    pub path: String,
    pub subject: Subject,
    pub signal: Signal,
    pub file: String,
    pub version: Option<Release>,
    /// Names as the library wrote them: abbreviated, and some of them wrong.
    pub substitutes: Vec<String>,
    pub wording: Wording,
    /// The environment variable that takes the place of an argument.
    pub variable: Option<String>,
}

impl Marker {
    pub fn new(path: String, subject: Subject, signal: Signal, file: &str) -> Self {
        let (file, substitutes) = (file.into(), Vec::new());
        Self {
            path,
            subject,
            signal,
            file,
            version: None,
            substitutes,
            wording: Wording::Plain,
            variable: None,
        }
    }

    /// Takes a text that is a release, a name or some sentences.
    pub fn read(&mut self, text: &str) {
        if self.version.is_none() {
            self.version = text.parse().ok().or_else(|| prose::version(text));
        }
        if !text.contains(' ') {
            self.substitutes.extend(prose::names(text));
            return;
        }
        if let Some((names, wording)) = prose::recommended(text) {
            self.substitutes.extend(names);
            self.wording = self.wording.max(wording);
        }
        if self.variable.is_none() {
            self.variable = prose::environment_variable(text);
        }
    }

    pub fn argument(&self) -> Option<&str> {
        match &self.subject {
            Subject::Argument(name) | Subject::IgnoredArgument(name) => Some(name),
            _ => None,
        }
    }
}
