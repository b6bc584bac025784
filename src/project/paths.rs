//! Real paths, and their names in messages and patches.

use std::path::{Path, PathBuf};

use super::error::Error;

/// The absolute path with no link in it, which is a file's identity.
pub fn real(path: &Path) -> Result<PathBuf, Error> {
    dunce::canonicalize(path).map_err(|error| Error::io("open", path, &error))
}

/// The deepest folder that holds all the given ones. None if they lie on different drives.
pub fn common_folder<'a>(folders: impl IntoIterator<Item = &'a Path>) -> Option<&'a Path> {
    let mut folders = folders.into_iter();
    let first = folders.next()?;
    folders.try_fold(first, |common, folder| {
        common
            .ancestors()
            .find(|ancestor| folder.starts_with(ancestor))
    })
}

/// `path` relative to `base`, or as it is if it lies elsewhere.
pub fn relative<'a>(path: &'a Path, base: &Path) -> &'a Path {
    path.strip_prefix(base).unwrap_or(path)
}

/// The bytes of a relative path, with `/` between its parts on every system.
pub fn with_slashes(relative: &Path) -> Vec<u8> {
    relative
        .iter()
        .map(|part| part.as_encoded_bytes())
        .collect::<Vec<_>>()
        .join(&b'/')
}

/// A path as git prints it with `-z`.
#[cfg(unix)]
pub fn from_git(name: &[u8]) -> PathBuf {
    <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(name).into()
}

#[cfg(not(unix))]
pub fn from_git(name: &[u8]) -> PathBuf {
    String::from_utf8_lossy(name).split('/').collect()
}

/// The real path of the folder that the command runs in.
#[derive(Clone, Debug)]
pub struct WorkingDirectory(PathBuf);

impl WorkingDirectory {
    pub fn current() -> Result<Self, Error> {
        real(Path::new(".")).map(Self)
    }

    /// That of a command which runs in the real path `folder`.
    pub fn at(folder: &Path) -> Self {
        Self(folder.into())
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// The name of a real path in messages: relative if it lies in here, else absolute.
    pub fn name(&self, path: &Path) -> String {
        match path.strip_prefix(&self.0) {
            Ok(inside) if inside.as_os_str().is_empty() => ".".into(),
            Ok(inside) => String::from_utf8_lossy(&with_slashes(inside)).into_owned(),
            Err(_) => path.display().to_string(),
        }
    }
}
