//! The files of one release of a library.

use std::collections::{BTreeMap, BTreeSet};

use super::dotted::{self, is_name};
use crate::base::release::Release;

#[derive(Clone, Debug)]
pub struct Distribution {
    /// The top-level package.
    pub library: String,
    pub release: Release,
    /// The text of each Python file and stub, by a path such as `garden/tools/spade.py`.
    pub files: BTreeMap<String, String>,
    /// The dotted names of what can be imported and is not read: extension modules, tests, folders without source.
    pub opaque: BTreeSet<String>,
}

/// Where a module lies in its library.
#[derive(Clone)]
pub struct ModulePath {
    /// From the package's own folder on.
    pub file: String,
    pub dotted: String,
    pub is_package: bool,
    pub is_stub: bool,
}

impl ModulePath {
    pub fn of(file: &str) -> Option<Self> {
        let (stem, suffix) = file.rsplit_once('.')?;
        let folder = stem.strip_suffix("/__init__");
        let path = folder.unwrap_or(stem);
        if !matches!(suffix, "py" | "pyi") || !path.split('/').all(is_name) {
            return None;
        }
        let dotted = path.replace('/', ".");
        Some(Self {
            file: file.into(),
            dotted,
            is_package: folder.is_some(),
            is_stub: suffix == "pyi",
        })
    }

    /// A library's tests use it wrongly on purpose, so nothing is learnt from them. Packages named `test` or `testing`
    /// are often tools for the tests of its users.
    pub fn is_test(&self) -> bool {
        let name = dotted::last_part(&self.dotted);
        let is_test_file =
            name == "conftest" || name.starts_with("test_") || name.ends_with("_test");
        let is_among_tests = self.dotted.split('.').skip(1).any(|part| part == "tests");
        is_among_tests || (is_test_file && !self.is_package && name != self.dotted)
    }

    /// What `from <level dots><name> import` refers to in this module.
    pub fn absolute(&self, level: usize, name: &str) -> Option<String> {
        if level == 0 {
            return Some(name.into());
        }
        let mut package = self.dotted.as_str();
        for _ in usize::from(self.is_package)..level {
            package = package.rsplit_once('.')?.0;
        }
        Some(if name.is_empty() {
            package.into()
        } else {
            format!("{package}.{name}")
        })
    }
}
