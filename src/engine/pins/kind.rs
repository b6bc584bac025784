//! Which files can hold pins, by their names.

use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Requirements,
    /// `pyproject.toml` or `Pipfile`.
    Toml,
    SetupPy,
    SetupCfg,
    Conda,
    TomlLock,
    PipfileLock,
}

/// Folders that hold the pin files of the folder above them.
const LIST_FOLDERS: [&str; 7] = ["requirements", "constraints", "reqs", "env", "envs", "environments", "conda"];

impl Kind {
    pub fn of(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_str()?.to_ascii_lowercase();
        let (stem, extension) = name.rsplit_once('.').unwrap_or((&name, ""));
        let says = |words: &[&str]| words.iter().any(|word| stem.contains(word)) || list_folder(path).is_some();
        match (stem, extension) {
            ("pyproject", "toml") | ("pipfile", "") => Some(Self::Toml),
            ("setup", "py") => Some(Self::SetupPy),
            ("setup", "cfg") => Some(Self::SetupCfg),
            ("poetry" | "uv" | "pdm", "lock") | ("pylock", "toml") => Some(Self::TomlLock),
            ("pipfile", "lock") => Some(Self::PipfileLock),
            (_, "txt" | "in") if says(&["requirement", "constraint"]) => Some(Self::Requirements),
            // The others are templates, such as `setup.py.in`.
            (_, "in") if !stem.contains('.') && !["manifest", "makefile"].contains(&stem) => Some(Self::Requirements),
            (_, "yml" | "yaml") if says(&["env", "conda"]) => Some(Self::Conda),
            _ => None,
        }
    }
}

/// Whether a file may hold pins, and is no Python.
pub fn is_only_pins(path: &Path) -> bool {
    Kind::of(path).is_some_and(|kind| kind != Kind::SetupPy)
}

/// The folder whose code a pin file speaks for.
pub fn scope(path: &Path) -> &Path {
    list_folder(path).unwrap_or(path).parent().unwrap_or(path)
}

fn list_folder(path: &Path) -> Option<&Path> {
    let folder = path.parent()?;
    LIST_FOLDERS.iter().any(|name| folder.ends_with(name)).then_some(folder)
}
