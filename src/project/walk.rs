//! Finds the Python files and pin files below a folder.

use std::path::{Path, PathBuf};

use ignore::{DirEntry, WalkBuilder};

use super::{record, root};
use crate::base::sources::is_notebook;
use crate::engine::pins::kind::is_only_pins;

/// Folders that hold other people's code, or a tool's copies of ours.
const FOREIGN_FOLDERS: &[&str] = &[
    ".bzr",
    ".cache",
    ".conda",
    ".direnv",
    ".eggs",
    ".git",
    ".hg",
    ".history",
    ".idea",
    ".ipynb_checkpoints",
    ".mypy_cache",
    ".nox",
    ".pixi",
    ".pyenv",
    ".pytest_cache",
    ".ruff_cache",
    ".svn",
    ".tox",
    ".venv",
    ".virtual_documents",
    ".vscode",
    "__pycache__",
    "__pypackages__",
    "dist-packages",
    "node_modules",
    "site-packages",
];

/// What a virtual environment or a conda environment holds, whatever its name.
const ENVIRONMENT_MARKS: [&str; 2] = ["pyvenv.cfg", "conda-meta"];

pub enum Entry {
    /// Python, or a file that may hold pins.
    File(PathBuf),
    /// A symbolic link with the name of such a file, and the real file that it leads to.
    Link {
        link: PathBuf,
        file: PathBuf,
    },
    Unlistable {
        folder: PathBuf,
        cause: String,
    },
    Other,
}

/// Everything below `folder` that is not ignored, down to `depth` levels. Links to folders are not followed.
pub fn entries(folder: &Path, depth: Option<usize>) -> impl Iterator<Item = Entry> {
    WalkBuilder::new(folder)
        .max_depth(depth)
        .hidden(false)
        .ignore(false)
        .git_global(false)
        // In a repository, this keeps out the ignore files above it, as git does. Outside, it lets them count at all.
        .require_git(folder.ancestors().any(root::is_repository))
        .filter_entry(|entry| !is_foreign(entry))
        .build()
        .map(|entry| entry.map_or_else(failure, classify))
}

pub fn is_foreign(entry: &DirEntry) -> bool {
    let name = entry.file_name();
    entry.file_type().is_some_and(|kind| kind.is_dir())
        && (name == record::FOLDER
            || FOREIGN_FOLDERS.iter().any(|foreign| name == *foreign)
            || ENVIRONMENT_MARKS.iter().any(|mark| entry.path().join(mark).exists()))
}

fn classify(entry: DirEntry) -> Entry {
    let path = entry.path();
    if path.extension().is_none_or(|extension| extension != "py") && !is_notebook(path) && !is_only_pins(path) {
        return Entry::Other;
    }
    match entry.file_type() {
        Some(kind) if kind.is_file() => Entry::File(entry.into_path()),
        Some(kind) if kind.is_symlink() => match dunce::canonicalize(entry.path()) {
            // Whatever a link to pins leads to must not be taken for Python.
            Ok(file) if file.is_file() && is_only_pins(&file) == is_only_pins(path) => {
                Entry::Link { link: entry.into_path(), file }
            }
            _ => Entry::Other,
        },
        _ => Entry::Other,
    }
}

fn failure(error: ignore::Error) -> Entry {
    match (error.io_error().map(|cause| cause.kind().to_string()), error) {
        (Some(cause), ignore::Error::WithPath { path, .. }) if path.is_dir() => {
            Entry::Unlistable { folder: path, cause }
        }
        // The rest are faulty lines of ignore files, which git passes over too.
        _ => Entry::Other,
    }
}
