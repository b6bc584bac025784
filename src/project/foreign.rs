//! Folders that hold other people's code, or a tool's copies of ours.

use std::path::Path;

use super::record::store;

const NAMES: &[&str] = &[
    store::FOLDER,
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
    ".msmigrate-batch",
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

pub fn is_foreign(folder: &Path) -> bool {
    let name = folder.file_name().unwrap_or_default();
    NAMES.iter().any(|foreign| name == *foreign)
        || ENVIRONMENT_MARKS
            .iter()
            .any(|mark| folder.join(mark).exists())
}

/// Whether a file below `top` lies in such a folder.
pub fn holds(file: &Path, top: &Path) -> bool {
    let mut folders = file.ancestors().skip(1).take_while(|folder| *folder != top);
    folders.any(is_foreign)
}
