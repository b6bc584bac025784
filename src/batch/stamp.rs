//! Digests that tell whether a stored result still holds.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use crate::project::config::search::{Reach, Search};
use crate::project::paths::WorkingDirectory;
use crate::project::{digest, root, walk};

/// Files beside the sources that change the result of a run.
const SETTINGS: [&str; 2] = ["msmigrate.toml", ".gitattributes"];

/// A file's name, size, time and permissions.
pub fn of_file(path: &Path) -> String {
    let state = fs::metadata(path)
        .ok()
        .map(|file| (file.len(), file.modified().ok(), file.permissions()));
    format!("{path:?} {state:?}")
}

/// Of all that a run in `folder` can read, which includes the project around it, but not the results in `out`.
pub fn of_project(folder: &Path, out: &Path) -> String {
    let working = WorkingDirectory::at(folder);
    let top = root::project_root(folder, &working).min(root::above_packages(folder));
    // The folder is walked by itself too, since the project may ignore it.
    let mut stamps = vec![of_sources(folder, out), of_config(folder, out)];
    if top != folder {
        stamps.push(of_sources(top, out));
    }
    digest::of_parts(stamps)
}

pub fn of_rules(folder: &Path, out: &Path) -> String {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut files: BTreeSet<PathBuf> = entries.map(|entry| entry.path()).collect();
    files.remove(out);
    digest::of_parts(files.iter().map(|file| of_file(file)))
}

/// The configuration and its rules may lie above the project, or be ignored by git.
fn of_config(folder: &Path, out: &Path) -> String {
    let config =
        match Search::new(WorkingDirectory::at(folder), Reach::Repository).load(&[folder.into()]) {
            Ok(config) => config,
            Err(error) => return error.message,
        };
    let mut stamps: Vec<String> = config
        .rule_folders()
        .map(|rules| of_rules(rules, out))
        .collect();
    stamps.extend(config.file.as_deref().map(of_file));
    digest::of_parts(stamps)
}

fn of_sources(top: &Path, out: &Path) -> String {
    let found = walk::all(top);
    let links = found.links.into_iter().map(|(link, _)| link).collect();
    let unlistable = found
        .unlistable
        .into_iter()
        .map(|(folder, _)| folder)
        .collect();
    let kinds = [
        ("source", found.files),
        ("ignored", found.ignored),
        ("link", links),
        ("unlistable", unlistable),
    ];
    let mut stamps = BTreeSet::new();
    let mut folders = BTreeSet::new();
    for (kind, files) in &kinds {
        for file in files
            .iter()
            .filter(|file| out == top || !file.starts_with(out))
        {
            stamps.insert(format!("{kind} {}", of_file(file)));
            folders.extend(
                file.ancestors()
                    .skip(1)
                    .take_while(|folder| folder.starts_with(top)),
            );
        }
    }
    for folder in folders {
        let permissions = fs::metadata(folder).ok().map(|found| found.permissions());
        stamps.insert(format!("{folder:?} {permissions:?}"));
        stamps.extend(SETTINGS.map(|name| of_file(&folder.join(name))));
    }
    digest::of_parts(stamps)
}
