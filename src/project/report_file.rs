//! The file that `--report` names.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::atomic;
use super::error::Error;

/// A place that was found writable.
pub struct ReportFile {
    /// As the user gave it.
    pub name: PathBuf,
    real: PathBuf,
}

impl ReportFile {
    /// Leaves nothing on the disk, so that a run can fail here before it changes a source.
    pub fn check(name: &Path) -> Result<Self, Error> {
        // `--report train.py` lacks the page's name, and must not cost the script.
        let lowercase = name.to_string_lossy().to_lowercase();
        if !lowercase.ends_with(".html") && !lowercase.ends_with(".htm") {
            let message = format!("--report: `{}` does not end in `.html`", name.display());
            return Err(Error::new(message, "name the page to write, as in `--report upgrade.html`"));
        }
        let real = writable(name).map_err(|error| unwritable(name, &error))?;
        Ok(Self { name: name.into(), real })
    }

    pub fn write(&self, page: &str) -> Result<(), Error> {
        atomic::publish(&self.real, page.as_bytes()).map_err(|error| unwritable(&self.name, &error))
    }
}

/// The file that `name` leads to, so that a link stays a link.
fn writable(name: &Path) -> io::Result<PathBuf> {
    let real = match fs::metadata(name) {
        Ok(found) if !found.is_file() => return Err(io::Error::other("it is not a regular file")),
        Ok(found) if found.permissions().readonly() => {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
        }
        Ok(_) => dunce::canonicalize(name)?,
        Err(error) if error.kind() == io::ErrorKind::NotFound => std::path::absolute(name)?,
        Err(error) => return Err(error),
    };
    atomic::probe(&real)?;
    Ok(real)
}

fn unwritable(name: &Path, error: &io::Error) -> Error {
    let mut failure = Error::io("write the report", name, error);
    if error.kind() == io::ErrorKind::NotFound {
        failure.help = "create its folder first, or give --report another path".into();
    }
    failure
}
