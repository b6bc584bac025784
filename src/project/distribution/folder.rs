//! Reads a package's folder, the folder above it, or a project with a `src` layout.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use super::contents::{self, Contents, MAX_ENTRIES};
use super::version;
use crate::base::release::Release;
use crate::project::error::Error;
use crate::syntax::lexical::is_name;

pub fn read(path: &Path) -> Result<(Contents, Option<Release>), Error> {
    let given = dunce::canonicalize(path).map_err(|error| Error::io("read", path, &error))?;
    let (parent, library) = locate(path, &given)?;
    let mut contents = Contents::new(library.clone());
    let mut pending = vec![library.clone()];
    let mut entries = 0;
    while let Some(folder) = pending.pop() {
        for name in list(&parent.join(&folder))? {
            entries += 1;
            if entries > MAX_ENTRIES {
                return Err(contents::too_large(
                    path,
                    &format!("more than {MAX_ENTRIES} entries"),
                ));
            }
            let relative = format!("{folder}/{name}");
            let full = parent.join(&relative);
            if full.is_file() {
                contents.add(path, &relative, || File::open(&full))?;
            } else if full.is_dir() && !full.is_symlink() && is_name(&name) {
                pending.push(relative);
            }
        }
    }
    Ok((contents, stated_release(&parent, &library)))
}

/// The folder that holds the package, and the package's name.
fn locate(shown: &Path, given: &Path) -> Result<(PathBuf, String), Error> {
    let own_name = given.file_name().unwrap_or_default().to_string_lossy();
    if let Some(parent) = given
        .parent()
        .filter(|_| is_package(given) && is_name(&own_name))
    {
        return Ok((parent.into(), own_name.into()));
    }
    let packages_in = |folder: &Path| -> Result<BTreeSet<String>, Error> {
        Ok(list(folder)?
            .into_iter()
            .filter(|name| is_package(&folder.join(name)))
            .collect())
    };
    let mut layouts = ["src", "lib"].into_iter().map(|name| given.join(name));
    let parent = layouts.find(|folder| {
        !is_package(folder) && packages_in(folder).is_ok_and(|found| !found.is_empty())
    });
    let parent = parent.unwrap_or_else(|| given.into());
    let library = contents::choose_library(shown, &packages_in(&parent)?, &own_name)?;
    Ok((parent, library))
}

/// From the metadata that an installation or a source archive keeps beside the package.
fn stated_release(parent: &Path, library: &str) -> Option<Release> {
    let is_own = |name: &&String| {
        let project = name.split(['-', '.']).next().unwrap_or_default();
        project.eq_ignore_ascii_case(library)
            || read_text(&parent.join(name).join("top_level.txt"))
                .is_some_and(|top| top.lines().any(|n| n == library))
    };
    let names = list(parent).ok()?;
    let folders = names
        .iter()
        .filter(|name| name.ends_with(".dist-info") || name.ends_with(".egg-info"));
    let installed = folders
        .filter(is_own)
        .flat_map(|name| ["METADATA", "PKG-INFO"].map(|f| parent.join(name).join(f)));
    let root = if parent.ends_with("src") || parent.ends_with("lib") {
        parent.parent()?
    } else {
        parent
    };
    installed
        .chain([root.join("PKG-INFO")])
        .find_map(|file| version::in_metadata(&read_text(&file)?))
}

fn read_text(file: &Path) -> Option<String> {
    let bytes = file
        .is_file()
        .then(|| contents::read_limited(file, "", || File::open(file)))?
        .ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

fn is_package(folder: &Path) -> bool {
    folder.join("__init__.py").is_file()
}

fn list(folder: &Path) -> Result<BTreeSet<String>, Error> {
    let names = fs::read_dir(folder).and_then(|entries| {
        entries
            .map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()))
            .collect()
    });
    names.map_err(|error| Error::io("list", folder, &error))
}
