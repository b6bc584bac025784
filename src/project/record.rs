//! What a run saves before it changes anything.
//!
//! ```text
//! .msmigrate/.gitignore
//! .msmigrate/<run>/changes.patch   what a dry run would have printed
//! .msmigrate/<run>/originals       the old content of the files, one after another
//! .msmigrate/<run>/manifest.json   written last: a run without it has changed nothing
//! .msmigrate/<run>/unfinished      stands while only some of the files may have their new content
//! .msmigrate/<run>.link            the way to a run that was started here and is recorded elsewhere
//! ```

use std::ffi::OsString;
use std::fs;
use std::io;
use std::ops::Range;
use std::path::{Component, Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::atomic;
use super::change::Change;
use super::error::Error;
use super::paths::{self, WorkingDirectory};

pub const FOLDER: &str = ".msmigrate";
const PATCH: &str = "changes.patch";
const ORIGINALS: &str = "originals";
const MANIFEST: &str = "manifest.json";
const UNFINISHED: &str = "unfinished";
const IGNORE_FILE: &str = ".gitignore";
const LINK_EXTENSION: &str = "link";
const FORMAT_VERSION: u32 = 1;

/// The folder of one run. Its name is the time in milliseconds, which orders runs across projects too.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Run {
    number: u128,
    /// The folder that holds `.msmigrate`.
    root: PathBuf,
}

#[derive(Serialize, Deserialize)]
struct Manifest<Files> {
    version: u32,
    files: Files,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Entry {
    /// Relative to the run's root, so that the project can move.
    path: StoredPath,
    /// Where its old content lies in `originals`.
    original: Range<usize>,
    before_sha256: String,
    after_sha256: String,
}

/// JSON has no string for a name that is not Unicode.
#[derive(Clone, Serialize, Deserialize)]
#[serde(untagged)]
enum StoredPath {
    Unicode(String),
    Native(OsString),
}

impl StoredPath {
    fn new(path: &Path) -> Self {
        path.to_str().map_or_else(|| Self::Native(path.into()), |text| Self::Unicode(text.into()))
    }

    fn as_path(&self) -> &Path {
        match self {
            Self::Unicode(text) => Path::new(text),
            Self::Native(name) => Path::new(name),
        }
    }
}

impl Entry {
    pub fn path(&self) -> &Path {
        self.path.as_path()
    }

    pub fn is_before(&self, content: &[u8]) -> bool {
        sha256(content) == self.before_sha256
    }

    pub fn is_after(&self, content: &[u8]) -> bool {
        sha256(content) == self.after_sha256
    }

    /// None if the record is damaged.
    pub fn original<'a>(&self, originals: &'a [u8]) -> Option<&'a [u8]> {
        originals.get(self.original.clone()).filter(|content| self.is_before(content))
    }
}

impl Run {
    /// Records changes that are about to be made below `root`. The entries are in the order of `changes`.
    pub fn record(root: &Path, changes: &[&Change], patch: &[u8]) -> io::Result<(Self, Vec<Entry>)> {
        create_store(root).inspect_err(|_| remove_store_if_empty(root))?;
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis();
        // The clock may have been set back.
        let number = Self::all_in(root).iter().map(|run| run.number.saturating_add(1)).fold(now, u128::max);
        let run = Self { number, root: root.into() };
        fs::create_dir(run.folder()).inspect_err(|_| remove_store_if_empty(root))?;

        let mut originals = Vec::with_capacity(changes.iter().map(|change| change.before.len()).sum());
        let mut entries = Vec::new();
        for change in changes {
            entries.push(Entry {
                path: StoredPath::new(paths::relative(&change.path, root)),
                original: originals.len()..originals.len() + change.before.len(),
                before_sha256: sha256(&change.before),
                after_sha256: sha256(&change.after),
            });
            originals.extend_from_slice(&change.before);
        }
        run.mark_unfinished()
            .and_then(|()| atomic::save(&run.patch(), patch))
            .and_then(|()| atomic::save(&run.folder().join(ORIGINALS), &originals))
            .and_then(|()| run.keep(&entries))
            .inspect_err(|_| drop(run.keep(&[])))?;
        Ok((run, entries))
    }

    /// The runs that are recorded in `root`.
    pub fn all_in(root: &Path) -> Vec<Self> {
        let run = |path: PathBuf| Some(Self { number: path.file_name()?.to_str()?.parse().ok()?, root: root.into() });
        store_contents(root).filter_map(run).collect()
    }

    /// Removes what runs left that were killed before they changed anything. The caller holds the lock.
    pub fn remove_stillborn(root: &Path) {
        for run in Self::all_in(root).iter().filter(|run| matches!(run.folder().join(MANIFEST).try_exists(), Ok(false)))
        {
            atomic::remove_drafts(&run.folder());
            // Only tidiness depends on these. A folder that holds anything else is not ours.
            for name in [PATCH, ORIGINALS, UNFINISHED] {
                let _ = fs::remove_file(run.folder().join(name));
            }
            let _ = fs::remove_dir(run.folder());
        }
        atomic::remove_drafts(&root.join(FOLDER));
        remove_store_if_empty(root);
    }

    pub fn mark_unfinished(&self) -> io::Result<()> {
        fs::write(self.folder().join(UNFINISHED), "")
    }

    pub fn mark_finished(&self) -> io::Result<()> {
        fs::remove_file(self.folder().join(UNFINISHED))
    }

    pub fn is_unfinished(&self) -> bool {
        self.folder().join(UNFINISHED).exists()
    }

    /// Lets `undo` find this run from a folder that does not lead to its record.
    pub fn link_from(&self, working: &WorkingDirectory) -> io::Result<()> {
        let store = create_store(working.path())?;
        let root = StoredPath::new(paths::relative(&self.root, working.path()));
        atomic::save(&store.join(format!("{}.{LINK_EXTENSION}", self.number)), &serde_json::to_vec(&root)?)
    }

    /// The runs that were started in `working` and are recorded elsewhere.
    pub fn linked_from(working: &WorkingDirectory) -> Vec<Self> {
        links(working).map(|(_, run)| run).collect()
    }

    /// Removes the links to runs that have been undone.
    pub fn remove_dead_links(working: &WorkingDirectory) {
        for (link, _) in links(working).filter(|(_, run)| !run.folder().exists()) {
            // A dead link that stays is passed over.
            let _ = fs::remove_file(link);
        }
        remove_store_if_empty(working.path());
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn folder(&self) -> PathBuf {
        self.root.join(FOLDER).join(self.number.to_string())
    }

    pub fn patch(&self) -> PathBuf {
        self.folder().join(PATCH)
    }

    /// The files that can still be undone.
    pub fn entries(&self) -> Result<Vec<Entry>, Error> {
        let path = self.folder().join(MANIFEST);
        let json = match fs::read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            read => read.map_err(|error| Error::io("read", &path, &error))?,
        };
        let damaged = |error: serde_json::Error| self.damaged(&error.to_string());
        let manifest: Manifest<serde_json::Value> = serde_json::from_slice(&json).map_err(damaged)?;
        if manifest.version != FORMAT_VERSION {
            return Err(Error::new(
                format!(
                    "`{}` has format {}, and this msmigrate reads {FORMAT_VERSION}",
                    path.display(),
                    manifest.version
                ),
                "undo that run with the version of msmigrate that made it",
            ));
        }
        let entries: Vec<Entry> = serde_json::from_value(manifest.files).map_err(damaged)?;
        if entries.iter().flat_map(|entry| entry.path().components()).any(|part| !matches!(part, Component::Normal(_)))
        {
            return Err(self.damaged("it names a file outside the project"));
        }
        Ok(entries)
    }

    pub fn originals(&self) -> Result<Vec<u8>, Error> {
        fs::read(self.folder().join(ORIGINALS)).map_err(|error| self.damaged(&format!("`{ORIGINALS}`: {error}")))
    }

    pub fn damaged(&self, cause: &str) -> Error {
        Error::new(
            format!("the record `{}` is damaged: {cause}", self.folder().display()),
            format!("reverse the {PATCH} in that folder with `git apply -R`, then delete the folder"),
        )
    }

    /// Sets the files that can still be undone. With none, the record goes.
    pub fn keep(&self, entries: &[Entry]) -> io::Result<()> {
        if entries.is_empty() {
            // First, so that a kill leaves no manifest without its originals.
            let _ = fs::remove_file(self.folder().join(MANIFEST));
            fs::remove_dir_all(self.folder())?;
            remove_store_if_empty(&self.root);
            return Ok(());
        }
        let manifest = Manifest { version: FORMAT_VERSION, files: entries };
        atomic::save(&self.folder().join(MANIFEST), &serde_json::to_vec_pretty(&manifest)?)
    }
}

fn links(working: &WorkingDirectory) -> impl Iterator<Item = (PathBuf, Run)> {
    store_contents(working.path()).filter_map(|link| {
        link.extension().filter(|extension| *extension == LINK_EXTENSION)?;
        let root: StoredPath = serde_json::from_slice(&fs::read(&link).ok()?).ok()?;
        let number = link.file_stem()?.to_str()?.parse().ok()?;
        Some((link, Run { number, root: working.path().join(root.as_path()) }))
    })
}

fn store_contents(root: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(root.join(FOLDER)).into_iter().flatten().flatten().map(|entry| entry.path())
}

fn create_store(root: &Path) -> io::Result<PathBuf> {
    let store = root.join(FOLDER);
    fs::create_dir_all(&store)?;
    if !store.join(IGNORE_FILE).exists() {
        atomic::publish(&store.join(IGNORE_FILE), b"# msmigrate keeps here what `msmigrate undo` needs.\n*\n")?;
    }
    Ok(store)
}

fn remove_store_if_empty(root: &Path) {
    if store_contents(root).all(|path| path.ends_with(IGNORE_FILE)) {
        // Only tidiness depends on these.
        let _ = fs::remove_file(root.join(FOLDER).join(IGNORE_FILE));
        let _ = fs::remove_dir(root.join(FOLDER));
    }
}

pub fn sha256(content: &[u8]) -> String {
    Sha256::digest(content).iter().map(|byte| format!("{byte:02x}")).collect()
}
