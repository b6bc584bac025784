//! The file that `--report` names.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::access::Audience;
use super::atomic;
use super::error::Error;
use crate::base::sources::SourceFile;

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
        if !is_page(name) {
            let message = format!("--report: `{}` does not end in `.html`", name.display());
            return Err(Error::new(
                message,
                "name the page to write, as in `--report upgrade.html`",
            ));
        }
        let real = writable(name).map_err(|error| unwritable(name, &error))?;
        Ok(Self {
            name: name.into(),
            real,
        })
    }

    /// The page may quote any of `files`.
    pub fn write(&self, page: &str, files: &[SourceFile]) -> Result<(), Error> {
        let audience = Audience::of_copy(files.iter().map(|file| file.path.as_path()), &self.real);
        self.write_for(audience, page)
    }

    pub fn write_for(&self, audience: Audience, page: &str) -> Result<(), Error> {
        atomic::save_for(audience, &self.real, page.as_bytes())
            .map_err(|error| unwritable(&self.name, &error))
    }
}

fn is_page(path: &Path) -> bool {
    let lowercase = path.to_string_lossy().to_lowercase();
    lowercase.ends_with(".html") || lowercase.ends_with(".htm")
}

/// The file that `name` leads to, so that a link stays a link.
fn writable(name: &Path) -> io::Result<PathBuf> {
    let real = match fs::metadata(name) {
        Ok(found) if !found.is_file() => return Err(io::Error::other("it is not a regular file")),
        Ok(found) if found.permissions().readonly() => {
            return Err(io::Error::new(
                io::ErrorKind::PermissionDenied,
                "the file is read-only",
            ));
        }
        Ok(_) => dunce::canonicalize(name)?,
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            let absolute = std::path::absolute(name)?;
            let folder = dunce::canonicalize(absolute.parent().unwrap_or(&absolute))?;
            folder.join(absolute.file_name().unwrap_or_default())
        }
        Err(error) => return Err(error),
    };
    if !is_page(&real) {
        return Err(io::Error::other(format!(
            "it is a link to `{}`, which is no page",
            real.display()
        )));
    }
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
