//! Finds the library among the paths of a diff, and the module that a path holds.

use std::collections::BTreeMap;

use super::patch::Patch;
use crate::mine::distribution::ModulePath;
use crate::mine::dotted::{self, is_name};

/// Folders that hold a package and are no part of its name.
const LAYOUT: [&str; 5] = ["src", "lib", "python", "source", "packages"];
/// What a repository has beside its library.
const BESIDE: [&str; 13] = [
    "benchmarks",
    "conftest",
    "doc",
    "docs",
    "example",
    "examples",
    "noxfile",
    "scripts",
    "setup",
    "test",
    "testing",
    "tests",
    "tools",
];

pub struct Package {
    pub name: String,
    /// The folders above it, each with its slash.
    prefix: String,
    /// The first line of the diff that names one of its files.
    pub line: usize,
}

impl Package {
    /// The package with the most changed files. A module that stands alone counts only if there is no package.
    pub fn of(patch: &Patch) -> Option<Self> {
        let mut lines: BTreeMap<(bool, &str, &str), Vec<usize>> = BTreeMap::new();
        for file in &patch.files {
            let Some(path) = file.old.as_deref().or(file.new.as_deref()) else {
                continue;
            };
            let Some((prefix, name)) = root(path) else {
                continue;
            };
            let is_folder = path[prefix.len()..].contains('/');
            lines
                .entry((is_folder, prefix, name))
                .or_default()
                .push(file.line);
        }
        let ((_, prefix, name), lines) = lines
            .into_iter()
            .max_by_key(|((is_folder, ..), lines)| (*is_folder, lines.len()))?;
        let line = *lines.first()?;
        Some(Self {
            name: name.into(),
            prefix: prefix.into(),
            line,
        })
    }

    pub fn module(&self, path: &str) -> Option<ModulePath> {
        let module = ModulePath::of(path.strip_prefix(&self.prefix)?)?;
        let is_source = !module.is_stub && !module.is_test();
        (is_source && dotted::is_within(&module.dotted, &self.name)).then_some(module)
    }
}

/// The folders above the top-level module of a Python file, and that module's name.
fn root(path: &str) -> Option<(&str, &str)> {
    let parts: Vec<&str> = path.strip_suffix(".py")?.split('/').collect();
    let first = parts
        .iter()
        .position(|part| is_name(part) && !LAYOUT.contains(part))?;
    // In `garden/python/garden/bed.py` the first folder is the project, and the third the package.
    let is_nested = matches!(parts[first..], [outer, layout, inner, _, ..] if outer == inner && LAYOUT.contains(&layout));
    let position = if is_nested { first + 2 } else { first };
    let prefix_length: usize = parts[..position].iter().map(|part| part.len() + 1).sum();
    (!BESIDE.contains(&parts[position])).then(|| (&path[..prefix_length], parts[position]))
}
