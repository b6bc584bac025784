//! What counts among the files that `.gitignore` matches: those that git tracks, and Python that may be imported.

use std::collections::{BTreeSet, VecDeque};
use std::fs;
use std::path::{Path, PathBuf};

use super::error::Error;
use super::git::Git;
use super::{foreign, paths, root};

/// A folder that shows this many entries and no Python holds data.
const MAX_ENTRIES_WITHOUT_PYTHON: usize = 1_000;
/// How many folders without Python are opened below one ignored folder.
const MAX_FOLDERS_WITHOUT_PYTHON: usize = 100;

/// The files at or below the `ignored` paths that their repository tracks, and why git could not tell of others.
pub fn tracked(ignored: &BTreeSet<PathBuf>) -> (Vec<PathBuf>, Option<Error>) {
    let mut repositories = BTreeSet::new();
    for folder in ignored
        .iter()
        .filter_map(|path| path.parent())
        .collect::<BTreeSet<_>>()
    {
        repositories.extend(
            folder
                .ancestors()
                .find(|folder| root::is_repository(folder)),
        );
    }
    let (mut files, mut failure) = (Vec::new(), None);
    for repository in repositories {
        match Git::offline(repository).fields(&["ls-files", "-z", "--recurse-submodules"]) {
            Ok(names) => files.extend(
                names
                    .iter()
                    .map(|name| repository.join(paths::from_git(name))),
            ),
            Err(error) => failure = Some(error),
        }
    }
    files.retain(|file| file.ancestors().any(|path| ignored.contains(path)));
    (files, failure)
}

/// The Python files at or below an ignored path, nearest first, until only data seems to be left.
pub fn python_files(path: &Path) -> Vec<PathBuf> {
    let Ok(found) = fs::symlink_metadata(path) else {
        return Vec::new();
    };
    if !found.is_dir() {
        return if found.is_file() && is_module(path) {
            vec![path.into()]
        } else {
            Vec::new()
        };
    }
    let mut files = Vec::new();
    let mut pending = VecDeque::from([path.to_owned()]);
    let mut without_python = 0;
    while let Some(folder) = pending.pop_front() {
        let is_package = root::is_package(&folder);
        let has_given_up = without_python >= MAX_FOLDERS_WITHOUT_PYTHON && !is_package;
        if has_given_up || foreign::is_foreign(&folder) || is_build_copy(&folder) {
            continue;
        }
        let (modules, subfolders) = read_folder(&folder, is_package);
        without_python += usize::from(modules.is_empty());
        files.extend(modules);
        pending.extend(subfolders);
    }
    files
}

/// The Python files and the folders in a folder. Nothing if it holds data, or cannot be read.
fn read_folder(folder: &Path, is_package: bool) -> (Vec<PathBuf>, BTreeSet<PathBuf>) {
    let (mut modules, mut subfolders) = (Vec::new(), BTreeSet::new());
    for (count, entry) in fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .enumerate()
    {
        if count == MAX_ENTRIES_WITHOUT_PYTHON && modules.is_empty() && !is_package {
            return Default::default();
        }
        match entry.file_type() {
            Ok(kind) if kind.is_dir() => drop(subfolders.insert(entry.path())),
            Ok(kind) if kind.is_file() && is_module(&entry.path()) => modules.push(entry.path()),
            _ => {}
        }
    }
    (modules, subfolders)
}

fn is_module(file: &Path) -> bool {
    file.extension() == Some("py".as_ref())
}

/// setuptools leaves a copy of the project in `build/lib`, which nothing imports.
fn is_build_copy(folder: &Path) -> bool {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    let is_copy = name == "lib" || name.starts_with("lib.") || name.starts_with("bdist.");
    is_copy
        && folder
            .parent()
            .is_some_and(|parent| parent.ends_with("build"))
}
