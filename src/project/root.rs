//! Which project a PATH belongs to.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use super::error::Error;
use super::paths::{self, WorkingDirectory};

const PROJECT_FILES: [&str; 3] = ["pyproject.toml", "setup.py", "setup.cfg"];

/// A file or folder that the command line names, as a real path.
pub enum Target {
    File(PathBuf),
    Folder(PathBuf),
}

impl Target {
    pub fn of(path: &Path) -> Result<Self, Error> {
        match paths::real(path)? {
            real if real.is_dir() => Ok(Self::Folder(real)),
            real if real.is_file() => Ok(Self::File(real)),
            _ => Err(Error::new(
                format!("`{}` is neither a file nor a folder", path.display()),
                "name a Python file, or the folder of a project",
            )),
        }
    }

    /// The folder itself, or the one that holds the file.
    pub fn folder(&self) -> &Path {
        match self {
            Self::File(file) => file.parent().unwrap_or(file),
            Self::Folder(folder) => folder,
        }
    }
}

/// The top folder of the project that `folder` is part of.
pub fn project_root<'a>(folder: &'a Path, working: &'a WorkingDirectory) -> &'a Path {
    let mut candidates = folder
        .ancestors()
        .take_while(|ancestor| !is_shared(ancestor));
    let marked = candidates.clone().find(|ancestor| is_marked(ancestor));
    marked
        .or_else(|| candidates.find(|ancestor| *ancestor == working.path()))
        .unwrap_or(folder)
}

/// The folder that imports start from: `folder`, or the one above the packages that it lies in.
pub fn above_packages(folder: &Path) -> &Path {
    let mut candidates = folder
        .ancestors()
        .take_while(|ancestor| !is_shared(ancestor));
    candidates
        .find(|ancestor| is_marked(ancestor) || !is_package(ancestor))
        .unwrap_or(folder)
}

/// Whether a folder holds all kinds of things, and so is no project: a root, a home or the temporary folder.
pub fn is_shared(folder: &Path) -> bool {
    static HOME: LazyLock<Option<PathBuf>> =
        LazyLock::new(|| paths::real(&std::env::home_dir()?).ok());
    static TEMPORARY: LazyLock<Option<PathBuf>> =
        LazyLock::new(|| paths::real(&std::env::temp_dir()).ok());
    folder.parent().is_none()
        || HOME.as_ref().is_some_and(|home| home.starts_with(folder))
        || TEMPORARY.as_deref() == Some(folder)
}

pub fn is_repository(folder: &Path) -> bool {
    folder.join(".git").exists()
}

pub fn is_marked(folder: &Path) -> bool {
    // Inside a package, `setup.py` is a module like any other.
    is_repository(folder)
        || (!is_package(folder) && PROJECT_FILES.iter().any(|name| folder.join(name).is_file()))
}

pub fn is_package(folder: &Path) -> bool {
    folder.join("__init__.py").is_file()
}
