//! The record of one run.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

use super::entry::Entry;
use super::origin::Origin;
use super::store;
use crate::project::access::{self, Audience};
use crate::project::atomic;
use crate::project::change::Change;
use crate::project::error::Error;

const PATCH: &str = "changes.patch";
const ORIGINALS: &str = "originals";
const ORIGIN: &str = "origin.json";
const MANIFEST: &str = "manifest.json";
const UNFINISHED: &str = "unfinished";
const OLD_COPIES: &str = "before";
const FORMAT_VERSION: u32 = 1;

/// The folder of one run. Its name is the time in milliseconds, which orders runs across projects too.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Run {
    number: u128,
    /// The real path of the folder that holds `.msmigrate`.
    root: PathBuf,
}

#[derive(Serialize, Deserialize)]
struct Manifest<Files> {
    version: u32,
    files: Files,
}

impl Run {
    /// Records changes that are about to be made below `root`. The entries are in the order of `changes`.
    pub fn record(
        root: &Path,
        changes: &[&Change],
        patch: &[u8],
        started_in: &Path,
    ) -> io::Result<(Self, Vec<Entry>)> {
        let run = Self::create(root).inspect_err(|_| store::remove_if_empty(root))?;
        let mut originals = Vec::new();
        let mut entries = Vec::new();
        for change in changes {
            entries.push(Entry::new(change, root, &mut originals));
        }
        if let Err(error) = run.fill(patch, &originals, &entries, started_in) {
            // What stays has no manifest, and the next command removes it.
            let _ = run.keep(&[]);
            return Err(error);
        }
        Ok((run, entries))
    }

    fn create(root: &Path) -> io::Result<Self> {
        store::create(root)?;
        let mut number = SystemTime::now()
            .duration_since(UNIX_EPOCH)
            .unwrap_or_default()
            .as_millis();
        // The clock may have been set back.
        if let Some(latest) = Self::all_in(root).last() {
            number = number.max(latest.number.saturating_add(1));
        }
        let run = Self {
            number,
            root: root.into(),
        };
        fs::create_dir(run.folder())?;
        Ok(run)
    }

    fn fill(
        &self,
        patch: &[u8],
        originals: &[u8],
        entries: &[Entry],
        started_in: &Path,
    ) -> io::Result<()> {
        self.mark_unfinished()?;
        atomic::save(&self.patch(), patch)?;
        atomic::save(&self.file(ORIGINALS), originals)?;
        let origin = Origin::new(&self.file(ORIGINALS), started_in)?;
        atomic::save(&self.file(ORIGIN), &serde_json::to_vec_pretty(&origin)?)?;
        self.keep(entries)?;
        atomic::sync_names(self.file(MANIFEST).ancestors().take(3));
        Ok(())
    }

    /// The runs that are recorded in the real path `root`, oldest first.
    pub fn all_in(root: &Path) -> Vec<Self> {
        let mut runs = Vec::new();
        for folder in store::contents(root) {
            let name = folder.file_name().unwrap_or_default().to_string_lossy();
            let Ok(number) = name.parse() else { continue };
            let run = Self {
                number,
                root: root.into(),
            };
            if run.folder() == folder && store::is_real_folder(&folder) {
                runs.push(run);
            }
        }
        runs.sort();
        runs
    }

    /// Removes what runs left that were killed before they changed anything. The caller holds the lock.
    pub fn remove_stillborn(root: &Path) {
        for run in Self::all_in(root) {
            if !matches!(run.file(MANIFEST).try_exists(), Ok(false)) {
                continue;
            }
            atomic::remove_drafts(&run.folder());
            // Only tidiness depends on these. A folder that holds anything else is not ours.
            for name in [PATCH, ORIGINALS, ORIGIN, UNFINISHED] {
                let _ = fs::remove_file(run.file(name));
            }
            let _ = fs::remove_dir(run.folder());
        }
        store::remove_drafts(root);
        store::remove_if_empty(root);
    }

    pub fn mark_unfinished(&self) -> io::Result<()> {
        atomic::save(&self.file(UNFINISHED), b"")
    }

    pub fn mark_finished(&self) -> io::Result<()> {
        fs::remove_file(self.file(UNFINISHED))?;
        atomic::sync_names([self.file(UNFINISHED).as_path()]);
        Ok(())
    }

    pub fn is_unfinished(&self) -> bool {
        fs::symlink_metadata(self.file(UNFINISHED)).is_ok()
    }

    /// The working directory of the run. None unless the record proves that it was made here, and not copied.
    pub fn started_in(&self) -> Option<PathBuf> {
        let json = store::read(&self.file(ORIGIN)).ok()?;
        let origin: Origin = serde_json::from_slice(&json).ok()?;
        origin
            .is_proven_by(&self.file(ORIGINALS))
            .then(|| origin.started_in().into())
    }

    pub fn is_from_here(&self) -> bool {
        self.started_in().is_some()
    }

    /// Version 0.1.0 did not note it.
    pub(super) fn names_its_origin(&self) -> bool {
        fs::symlink_metadata(self.file(ORIGIN)).is_ok()
    }

    pub(super) fn number(&self) -> u128 {
        self.number
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn folder(&self) -> PathBuf {
        self.root.join(store::FOLDER).join(self.number.to_string())
    }

    pub fn patch(&self) -> PathBuf {
        self.file(PATCH)
    }

    fn file(&self, name: &str) -> PathBuf {
        self.folder().join(name)
    }

    /// The files that can still be undone.
    pub fn entries(&self) -> Result<Vec<Entry>, Error> {
        let path = self.file(MANIFEST);
        let json = match store::read(&path) {
            Ok(json) => json,
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            Err(error) => return Err(Error::io("read", &path, &error)),
        };
        let damaged = |error: serde_json::Error| self.damaged(&error.to_string());
        let manifest: Manifest<serde_json::Value> =
            serde_json::from_slice(&json).map_err(damaged)?;
        let version = manifest.version;
        if version != FORMAT_VERSION {
            return Err(Error::new(
                format!(
                    "`{}` has format {version}, and this msmigrate reads {FORMAT_VERSION}",
                    path.display()
                ),
                "undo that run with the version of msmigrate that made it",
            ));
        }
        let entries: Vec<Entry> = serde_json::from_value(manifest.files).map_err(damaged)?;
        if let Some(entry) = entries.iter().find(|entry| !store::may_hold(entry.path())) {
            let (folder, file) = (self.folder(), entry.path().display());
            return Err(Error::new(
                format!(
                    "the record `{}` names `{file}`, which is no file of the project",
                    folder.display()
                ),
                "no run writes such a record, so delete its folder",
            ));
        }
        Ok(entries)
    }

    pub fn originals(&self) -> Result<Vec<u8>, Error> {
        store::read(&self.file(ORIGINALS))
            .map_err(|error| self.damaged(&format!("`{ORIGINALS}`: {error}")))
    }

    pub fn damaged(&self, cause: &str) -> Error {
        Error::new(
            format!(
                "the record `{}` is damaged: {cause}",
                self.folder().display()
            ),
            format!(
                "if that run was yours, reverse the {PATCH} in that folder with `git apply -R`; then delete the folder"
            ),
        )
    }

    /// Puts a file's old content where its owner can get it, and returns that place.
    pub fn save_old_copy(&self, entry: &Entry, original: &[u8]) -> io::Result<PathBuf> {
        let mut path = self.file(OLD_COPIES);
        for part in entry.path() {
            access::create_folder(&path, Audience::Owner)?;
            path.push(part);
        }
        atomic::save(&path, original)?;
        Ok(path)
    }

    /// Sets the files that can still be undone. With none, the record goes.
    pub fn keep(&self, entries: &[Entry]) -> io::Result<()> {
        if entries.is_empty() {
            // First, so that a kill leaves no manifest without its originals.
            let _ = fs::remove_file(self.file(MANIFEST));
            fs::remove_dir_all(self.folder())?;
            store::remove_if_empty(&self.root);
            return Ok(());
        }
        let manifest = Manifest {
            version: FORMAT_VERSION,
            files: entries,
        };
        atomic::save(&self.file(MANIFEST), &serde_json::to_vec_pretty(&manifest)?)
    }
}
