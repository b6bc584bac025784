//! Reads one release of a library from a wheel or a source folder.

mod contents;
mod folder;
mod version;
mod wheel;

use std::fs;
use std::path::Path;

use super::error::Error;
use crate::base::release::Release;
use crate::mine::distribution::Distribution;

/// A `release` that is given overrides the one that the files state.
pub fn read(path: &Path, release: Option<Release>) -> Result<Distribution, Error> {
    let is_folder = fs::metadata(path)
        .map_err(|error| Error::io("read", path, &error))?
        .is_dir();
    let (mut contents, stated) = if is_folder {
        folder::read(path)?
    } else {
        wheel::read(path)?
    };
    let release = release
        .or(stated)
        .or_else(|| version::in_source(&contents))
        .or_else(|| version::in_name(path));
    let release = release.ok_or_else(|| {
        Error::new(
            format!("cannot tell which release `{}` is", path.display()),
            format!(
                "write the release after the path, as in `{}@1.2.3`",
                path.display()
            ),
        )
    })?;
    contents.opaque.extend(contents.data_folders());
    Ok(Distribution {
        library: contents.library,
        release,
        files: contents.files,
        opaque: contents.opaque,
    })
}
