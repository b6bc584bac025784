//! Finds the library among the paths of a diff, and the module that a path holds.

use std::collections::BTreeMap;

use super::dotted::{self, is_name};
use super::patch::Patch;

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

#[derive(Clone)]
pub struct ModulePath {
    /// From the package's own folder on.
    pub file: String,
    pub dotted: String,
    pub is_package: bool,
}

impl Package {
    /// The package with the most changed files. A module that stands alone counts only if there is no package.
    pub fn of(patch: &Patch) -> Option<Self> {
        let mut lines: BTreeMap<(bool, &str, &str), Vec<usize>> = BTreeMap::new();
        for file in &patch.files {
            let Some(path) = file.old.as_deref().or(file.new.as_deref()) else { continue };
            let Some((prefix, name)) = root(path) else { continue };
            let is_folder = path[prefix.len()..].contains('/');
            lines.entry((is_folder, prefix, name)).or_default().push(file.line);
        }
        let ((_, prefix, name), lines) =
            lines.into_iter().max_by_key(|((is_folder, ..), lines)| (*is_folder, lines.len()))?;
        let line = *lines.first()?;
        Some(Self { name: name.into(), prefix: prefix.into(), line })
    }

    pub fn module(&self, path: &str) -> Option<ModulePath> {
        ModulePath::of(path.strip_prefix(&self.prefix)?).filter(|module| dotted::is_within(&module.dotted, &self.name))
    }
}

/// The folders above the top-level module of a Python file, and that module's name.
fn root(path: &str) -> Option<(&str, &str)> {
    let parts: Vec<&str> = path.strip_suffix(".py")?.split('/').collect();
    let first = parts.iter().position(|part| is_name(part) && !LAYOUT.contains(part))?;
    // In `garden/python/garden/bed.py` the first folder is the project, and the third the package.
    let is_nested =
        matches!(parts[first..], [outer, layout, inner, _, ..] if outer == inner && LAYOUT.contains(&layout));
    let position = if is_nested { first + 2 } else { first };
    let prefix_length: usize = parts[..position].iter().map(|part| part.len() + 1).sum();
    (!BESIDE.contains(&parts[position])).then(|| (&path[..prefix_length], parts[position]))
}

impl ModulePath {
    pub fn of(file: &str) -> Option<Self> {
        let stem = file.strip_suffix(".py")?;
        let folder = stem.strip_suffix("/__init__");
        let path = folder.unwrap_or(stem);
        let is_package = folder.is_some();
        path.split('/').all(is_name).then(|| Self { file: file.into(), dotted: path.replace('/', "."), is_package })
    }

    /// What `from <level dots><name> import` refers to in this module.
    pub fn absolute(&self, level: usize, name: &str) -> Option<String> {
        if level == 0 {
            return Some(name.into());
        }
        let own = self.is_package.then_some(self.dotted.as_str());
        let base = own.into_iter().chain(dotted::owners(&self.dotted).rev()).nth(level - 1)?;
        Some(if name.is_empty() { base.into() } else { format!("{base}.{name}") })
    }
}
