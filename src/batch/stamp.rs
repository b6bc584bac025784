//! Digests that tell whether a stored result still holds.

use std::fs;
use std::path::Path;

use ignore::WalkBuilder;
use sha2::{Digest, Sha256};

use crate::project::config::{Reach, Search};
use crate::project::paths::WorkingDirectory;
use crate::project::{root, walk};

pub fn digest(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update(part.as_ref().len().to_le_bytes());
        hasher.update(part);
    }
    hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
}

pub fn of_file(path: &Path) -> String {
    let state = fs::metadata(path).ok().map(|file| (file.len(), file.modified().ok(), file.permissions()));
    format!("{path:?} {state:?}")
}

/// Of all that a run in `folder` can read, which includes the project around it.
pub fn of_project(folder: &Path, out: &Path) -> String {
    let working = WorkingDirectory::at(folder);
    let tops = [root::project_root(folder, &working), root::above_packages(folder)];
    let top = tops.into_iter().min().filter(|top| *top != folder);
    // The folder is walked by itself too, since the project may ignore it.
    digest(top.into_iter().chain([folder]).map(|folder| of_folder(folder, out)).chain(of_config(folder, out)))
}

/// The configuration and its rules may lie above the project, or be ignored by git.
fn of_config(folder: &Path, out: &Path) -> Vec<String> {
    match Search::new(WorkingDirectory::at(folder), Reach::Repository).load(&[folder.into()]) {
        Ok(config) => {
            let files = config.rule_folders().flat_map(fs::read_dir).flatten().flatten().map(|entry| entry.path());
            let mut files: Vec<_> = files.chain(config.file.clone()).filter(|path| path != out).collect();
            files.sort();
            files.iter().map(|file| of_file(file)).collect()
        }
        Err(error) => vec![error.message],
    }
}

/// Of the names, sizes and times of the files below `folder`, but for those in `out`.
pub fn of_folder(folder: &Path, out: &Path) -> String {
    let out = out.to_owned();
    let files = WalkBuilder::new(folder)
        .hidden(false)
        .ignore(false)
        .git_global(false)
        .require_git(folder.ancestors().any(root::is_repository))
        .sort_by_file_name(Ord::cmp)
        .filter_entry(move |entry| !walk::is_foreign(entry) && entry.path() != out)
        .build();
    digest(files.map(|entry| match entry {
        Ok(entry) if entry.file_type().is_some_and(|kind| kind.is_dir()) => String::new(),
        Ok(entry) => of_file(entry.path()),
        Err(error) => error.to_string(),
    }))
}
