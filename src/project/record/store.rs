//! The folder that holds a project's records.

use std::fs;
use std::io;
use std::path::{Component, Path, PathBuf};

use crate::project::access::{self, Audience};
use crate::project::atomic;

pub const FOLDER: &str = ".msmigrate";
const IGNORE_FILE: &str = ".gitignore";
const IGNORE_ALL: &[u8] = b"# msmigrate keeps here what `msmigrate undo` needs.\n*\n";
/// Neither a run nor a record writes in these.
const RESERVED_FOLDERS: [&str; 5] = [FOLDER, ".git", ".hg", ".svn", ".bzr"];

/// Whether a relative path stays in the project, and out of the folders of version control.
pub fn may_hold(relative: &Path) -> bool {
    for part in relative.components() {
        let Component::Normal(name) = part else {
            return false;
        };
        // Windows ignores case, and dots and spaces at the end.
        let name = name.to_string_lossy().to_lowercase();
        if RESERVED_FOLDERS.contains(&name.trim_end_matches(['.', ' '])) {
            return false;
        }
    }
    true
}

pub(super) fn create(root: &Path) -> io::Result<PathBuf> {
    let store = root.join(FOLDER);
    access::create_folder(&store, Audience::Everyone)?;
    let ignore_file = store.join(IGNORE_FILE);
    if read(&ignore_file).ok().as_deref() != Some(IGNORE_ALL) {
        atomic::publish(&ignore_file, IGNORE_ALL)?;
    }
    Ok(store)
}

/// The files and folders in the store of `root`.
pub(super) fn contents(root: &Path) -> Vec<PathBuf> {
    let store = root.join(FOLDER);
    if !is_real_folder(&store) {
        return Vec::new();
    }
    let Ok(entries) = fs::read_dir(store) else {
        return Vec::new();
    };
    entries.flatten().map(|entry| entry.path()).collect()
}

pub(super) fn remove_drafts(root: &Path) {
    let store = root.join(FOLDER);
    if is_real_folder(&store) {
        atomic::remove_drafts(&store);
    }
}

pub(super) fn remove_if_empty(root: &Path) {
    let store = root.join(FOLDER);
    if is_real_folder(&store)
        && contents(root)
            .iter()
            .all(|path| path.ends_with(IGNORE_FILE))
    {
        // Only tidiness depends on these.
        let _ = fs::remove_file(store.join(IGNORE_FILE));
        let _ = fs::remove_dir(store);
    }
}

/// Reads a file of the store, which must be no link, device or pipe.
pub(super) fn read(file: &Path) -> io::Result<Vec<u8>> {
    if !fs::symlink_metadata(file)?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    fs::read(file)
}

pub(super) fn is_real_folder(path: &Path) -> bool {
    fs::symlink_metadata(path).is_ok_and(|found| found.is_dir())
}
