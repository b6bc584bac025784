//! Reads a wheel in place.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, BufReader};
use std::path::Path;

use zip::ZipArchive;

use super::contents::{self, Contents, MAX_ENTRIES};
use super::version;
use crate::base::release::Release;
use crate::project::error::Error;

pub fn read(path: &Path) -> Result<(Contents, Option<Release>), Error> {
    let damaged = |cause: String| {
        Error::new(
            format!(
                "`{}` is not a wheel, or is damaged: {cause}",
                path.display()
            ),
            "download the wheel again, or unpack the release and name its folder",
        )
    };
    let file = File::open(path).map_err(|error| Error::io("read", path, &error))?;
    let mut archive =
        ZipArchive::new(BufReader::new(file)).map_err(|error| damaged(error.to_string()))?;
    if archive.len() > MAX_ENTRIES {
        return Err(contents::too_large(
            path,
            &format!("more than {MAX_ENTRIES} entries"),
        ));
    }
    let names: Result<Vec<String>, _> = archive
        .file_names()
        .map(|name| name.map(String::from))
        .collect();
    let names = names.map_err(|error| damaged(error.to_string()))?;
    let is_metadata = |name: &str| {
        name.strip_suffix(".dist-info/METADATA")
            .is_some_and(|stem| !stem.contains('/'))
    };
    let metadata = names.iter().find(|name| is_metadata(name));
    let metadata = metadata.ok_or_else(|| damaged("it has no `*.dist-info/METADATA`".into()))?;
    let metadata = contents::read_limited(path, metadata, || {
        archive.by_name(metadata).map_err(io::Error::other)
    })?;
    let metadata = String::from_utf8_lossy(&metadata);

    let sources = names
        .iter()
        .filter_map(|name| installed(name).strip_suffix(".py"));
    let packages: BTreeSet<String> = sources
        .filter_map(|stem| stem.split('/').next())
        .map(String::from)
        .collect();
    let project = version::header(&metadata, "Name").unwrap_or_default();
    let mut contents = Contents::new(contents::choose_library(path, &packages, project)?);
    for name in &names {
        contents.add(path, installed(name), || {
            archive.by_name(name).map_err(io::Error::other)
        })?;
    }
    Ok((contents, version::in_metadata(&metadata)))
}

/// The path of an entry below `site-packages`.
fn installed(name: &str) -> &str {
    let moved = [".data/purelib/", ".data/platlib/"]
        .into_iter()
        .find_map(|folder| name.split_once(folder));
    moved
        .filter(|(stem, _)| !stem.contains('/'))
        .map_or(name, |(_, rest)| rest)
}
