//! Reads a folder of rules.

use std::fs;
use std::path::Path;

use super::error::Error;
use crate::pack::PackFile;

const INDEX: &str = "index.txt";

pub fn read(folder: &Path) -> Result<Vec<PackFile>, Error> {
    let unlistable = |error| Error::io("list the rules in", folder, &error);
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).map_err(unlistable)? {
        let entry = entry.map_err(unlistable)?;
        let (path, name) = (entry.path(), entry.file_name().to_string_lossy().into_owned());
        if !name.starts_with('.') && (name.ends_with(".toml") || name == INDEX) {
            files.push(read_file(&path)?);
        }
    }
    if files.is_empty() {
        return Err(Error::new(
            format!("`{}` holds no rule file", folder.display()),
            "name the folder that holds the *.toml files themselves",
        ));
    }
    Ok(files)
}

/// Whether a folder is a pack of its own, and not only rules to add to one.
pub fn is_whole_pack(folder: &Path) -> bool {
    folder.join(INDEX).is_file()
}

fn read_file(path: &Path) -> Result<PackFile, Error> {
    let bytes = fs::read(path).map_err(|error| Error::io("read", path, &error))?;
    let text = String::from_utf8(bytes).map_err(|error| {
        let line = memchr::memchr_iter(b'\n', &error.as_bytes()[..error.utf8_error().valid_up_to()]).count() + 1;
        Error::new(format!("{}:{line}: the bytes here are not valid UTF-8", path.display()), "save the file as UTF-8")
    })?;
    Ok(PackFile { path: path.display().to_string(), text: text.into() })
}
