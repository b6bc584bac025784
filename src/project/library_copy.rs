//! Finds copies of the library itself among a project's files: a checkout of its source, or a vendored one.
//!
//! The name alone proves nothing, since projects call their own folders after the library too.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::paths;
use crate::base::sources::SourceFile;
use crate::pack::Pack;
use crate::pack::index::Kind;
use crate::pack::index::row::Meaning;

const PACKAGE_FILE: &str = "__init__.py";

/// The packages that have the library's name, and mostly its modules.
pub fn folders(files: &[SourceFile], pack: &Pack) -> Vec<PathBuf> {
    let package_file = Path::new(&pack.library.replace('.', "/")).join(PACKAGE_FILE);
    let mut candidates = Vec::new();
    for file in files
        .iter()
        .filter(|file| file.path.ends_with(&package_file))
    {
        candidates.extend(file.path.parent().map(PathBuf::from));
    }
    if candidates.is_empty() {
        return candidates;
    }
    let mut modules = BTreeSet::new();
    for row in pack.index.all_rows() {
        if row.hides || row.meaning == Meaning::Object(Kind::Module) {
            modules.insert(row.path);
        }
    }
    candidates.retain(|folder| is_copy(folder, files, &pack.library, &modules));
    candidates
}

fn is_copy(folder: &Path, files: &[SourceFile], library: &str, modules: &BTreeSet<&str>) -> bool {
    let (mut known, mut unknown) = (0, 0);
    for file in files.iter().filter(|file| file.path.starts_with(folder)) {
        let relative = paths::relative(&file.path, folder);
        if relative == Path::new(PACKAGE_FILE) || relative.extension() != Some("py".as_ref()) {
            continue;
        }
        if is_module_of_library(relative, library, modules) {
            known += 1;
        } else {
            unknown += 1;
        }
    }
    known > unknown
}

/// A `train.py` is not the library's `train`, if that is a package.
fn is_module_of_library(relative: &Path, library: &str, modules: &BTreeSet<&str>) -> bool {
    let mut name = library.to_owned();
    for part in &relative.with_extension("") {
        name += ".";
        name += &part.to_string_lossy();
    }
    if let Some(package) = name.strip_suffix(".__init__") {
        return modules.contains(package);
    }
    let prefix = format!("{name}.");
    let has_submodules = modules
        .range(prefix.as_str()..)
        .next()
        .is_some_and(|next| next.starts_with(&prefix));
    modules.contains(name.as_str()) && !has_submodules
}
