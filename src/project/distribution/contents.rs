//! Collects the modules of one package, within limits.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Read};
use std::path::Path;

use crate::mine::distribution::ModulePath;
use crate::project::document::Document;
use crate::project::error::Error;
use crate::syntax::lexical::is_name;

pub const MAX_ENTRIES: usize = 200_000;
const MAX_FILE_MEGABYTES: u64 = 32;
const MAX_TOTAL_MEGABYTES: u64 = 512;
/// Folders that stand beside a library, and often are packages too.
const COMPANIONS: [&str; 9] = [
    "test",
    "tests",
    "testing",
    "doc",
    "docs",
    "examples",
    "benchmarks",
    "scripts",
    "setup",
];

pub struct Contents {
    pub library: String,
    pub files: BTreeMap<String, String>,
    pub opaque: BTreeSet<String>,
    /// Every folder that holds a file, at any depth.
    folders: BTreeSet<String>,
    bytes: u64,
}

impl Contents {
    pub fn new(library: String) -> Self {
        Self {
            library,
            files: BTreeMap::new(),
            opaque: BTreeSet::new(),
            folders: BTreeSet::new(),
            bytes: 0,
        }
    }

    /// Takes the file `name` of `origin` if it is a module of the library. Only Python source is opened.
    pub fn add<R: Read>(
        &mut self,
        origin: &Path,
        name: &str,
        open: impl FnOnce() -> io::Result<R>,
    ) -> Result<(), Error> {
        if name.split('/').next() == Some(&self.library) {
            let folders = name.match_indices('/').map(|(end, _)| &name[..end]);
            self.folders.extend(
                folders
                    .take_while(|folder| folder.split('/').all(is_name))
                    .map(String::from),
            );
        }
        let Some((stem, suffix)) = name.split_once('.') else {
            return Ok(());
        };
        if stem.split('/').next() != Some(&self.library)
            || !stem.split('/').all(is_name)
            || suffix.contains('/')
        {
            return Ok(());
        }
        let module = ModulePath::of(name);
        if let Some(test) = module.as_ref().filter(|module| module.is_test()) {
            self.opaque.insert(test.dotted.clone());
        } else if module.is_some() {
            let bytes = read_limited(origin, name, open)?;
            self.bytes += bytes.len() as u64;
            if self.bytes > MAX_TOTAL_MEGABYTES << 20 {
                return Err(too_large(
                    origin,
                    &format!("more than {MAX_TOTAL_MEGABYTES} MB of Python source"),
                ));
            }
            let text = Document::decode(bytes)
                .map_or_else(|bad| bad.lossy.unwrap_or_default(), |good| good.text);
            self.files.insert(name.into(), text);
        } else if is_extension(stem, suffix) {
            self.opaque
                .insert(stem.trim_end_matches("/__init__").replace('/', "."));
        }
        Ok(())
    }

    /// The dotted names of the outermost folders that hold no source.
    pub fn data_folders(&self) -> Vec<String> {
        let has_source = |folder: &str| {
            let prefix = format!("{folder}/");
            self.files
                .range(prefix.clone()..)
                .next()
                .is_some_and(|(file, _)| file.starts_with(&prefix))
        };
        let is_outermost = |folder: &str| {
            folder
                .rsplit_once('/')
                .is_some_and(|(parent, _)| has_source(parent))
        };
        let folders = self
            .folders
            .iter()
            .filter(|folder| !folder.ends_with("/__pycache__"));
        folders
            .filter(|folder| !has_source(folder) && is_outermost(folder))
            .map(|f| f.replace('/', "."))
            .collect()
    }
}

/// The size that an archive declares may be false, so the bytes are counted.
pub fn read_limited<R: Read>(
    origin: &Path,
    name: &str,
    open: impl FnOnce() -> io::Result<R>,
) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    let limit = MAX_FILE_MEGABYTES << 20;
    open()
        .and_then(|file| file.take(limit + 1).read_to_end(&mut bytes))
        .map_err(|error| {
            let message = format!("cannot read `{name}` in `{}`: {error}", origin.display());
            Error::new(message, "the copy is damaged or not readable; get it again")
        })?;
    if bytes.len() as u64 > limit {
        return Err(too_large(
            origin,
            &format!("`{name}`, which is larger than {MAX_FILE_MEGABYTES} MB"),
        ));
    }
    Ok(bytes)
}

pub fn too_large(origin: &Path, excess: &str) -> Error {
    Error::new(
        format!(
            "`{}` is over the limit: it holds {excess}",
            origin.display()
        ),
        "check that this is a release of the library; if so, mine a folder with only the modules that matter",
    )
}

/// Of the top-level packages, the one that bears the project's name, or else the only plausible one.
pub fn choose_library(
    origin: &Path,
    packages: &BTreeSet<String>,
    project: &str,
) -> Result<String, Error> {
    let project = project.to_lowercase().replace(['-', '.'], "_");
    let plausible: Vec<&str> = packages
        .iter()
        .map(String::as_str)
        .filter(|name| is_name(name) && !COMPANIONS.contains(name))
        .collect();
    let public: Vec<&str> = plausible
        .iter()
        .copied()
        .filter(|name| !name.starts_with('_'))
        .collect();
    let namesakes = plausible
        .iter()
        .filter(|name| format!("{project}_").starts_with(&(name.to_lowercase() + "_")));
    match (
        namesakes.max_by_key(|name| name.len()),
        &public[..],
        &plausible[..],
    ) {
        (Some(name), ..) | (_, [name], _) | (_, _, [name]) => Ok((*name).into()),
        (_, _, []) => Err(Error::new(
            format!("`{}` holds no Python package", origin.display()),
            "name a wheel, or a folder with an `__init__.py`, or the folder above it",
        )),
        _ => Err(Error::new(
            format!(
                "`{}` holds several packages: {}",
                origin.display(),
                plausible.join(", ")
            ),
            "name the folder of the one to mine; a wheel has to be unpacked for that",
        )),
    }
}

/// Without an ABI tag, `libname.so` is a shared library, which Python cannot import.
fn is_extension(stem: &str, suffix: &str) -> bool {
    let is_shared_library = !suffix.starts_with(['a', 'c', 'p'])
        && stem
            .rsplit('/')
            .next()
            .is_some_and(|name| name.starts_with("lib"));
    matches!(suffix.rsplit('.').next(), Some("so" | "pyd" | "pyx")) && !is_shared_library
}
