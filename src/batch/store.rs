//! The folder of results, and the state in it that lets a batch resume.

use std::collections::BTreeSet;
use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::analysis::Analysis;
use super::list::{CLONES, Entry};
use super::outcome::Tally;
use crate::project::access::{self, Audience};
use crate::project::error::Error;
use crate::project::{atomic, digest, paths};

const FORMAT_VERSION: u32 = 1;
const STATE: &str = ".msmigrate-batch";
pub const SUMMARY_JSON: &str = "summary.json";
pub const SUMMARY_HTML: &str = "summary.html";

pub struct Store {
    folder: PathBuf,
}

/// Written after a repository's results, so it vouches for them.
#[derive(Serialize, Deserialize)]
struct Record {
    version: u32,
    /// A digest of the program, the options, the rules and the repository.
    inputs: String,
    /// A digest of the patch and the JSON result.
    outputs: String,
    tally: Tally,
}

impl Store {
    pub fn open(folder: &Path) -> Result<Self, Error> {
        fs::create_dir_all(folder).map_err(|error| Error::io("create", folder, &error))?;
        create_private(&folder.join(STATE))?;
        create_private(&folder.join(STATE).join("done"))?;
        Ok(Self {
            folder: paths::real(folder)?,
        })
    }

    /// Clears what an earlier batch left that this one will not replace. No other can start until the file is dropped.
    pub fn begin(&self, entries: &[Entry]) -> Result<File, Error> {
        let state = self.folder.join(STATE);
        let lock = lock(&state.join("lock")).map_err(|error| {
            Error::new(
                format!("cannot lock `{}`: {error}", self.folder.display()),
                "wait for the batch that writes there, or give another folder to --out",
            )
        })?;
        hide_from_git(&state)?;
        // Scratch that stays only takes room.
        let _ = fs::remove_dir_all(state.join("scratch"));
        create_private(&state.join("scratch"))?;
        atomic::remove_drafts(&self.folder);
        atomic::remove_drafts(&state.join("done"));
        let names: BTreeSet<&str> = entries.iter().map(|entry| entry.name.as_str()).collect();
        for record in fs::read_dir(state.join("done"))
            .into_iter()
            .flatten()
            .flatten()
        {
            if let Some(name) = record
                .file_name()
                .to_str()
                .filter(|name| !names.contains(name))
            {
                self.forget(name)?;
            }
        }
        remove(&self.folder.join(SUMMARY_JSON))?;
        remove(&self.folder.join(SUMMARY_HTML))?;
        Ok(lock)
    }

    pub fn save(&self, file: &str, content: &[u8]) -> Result<(), Error> {
        save(Audience::Everyone, &self.folder.join(file), content)
    }

    /// Removes a repository's results.
    pub fn forget(&self, name: &str) -> Result<(), Error> {
        for result in self.results(name) {
            remove(&result)?;
        }
        remove(&self.record(name))
    }

    pub fn remove_scratch(&self, name: &str) {
        // The next batch tries again.
        let _ = fs::remove_dir_all(self.scratch(name));
    }

    pub(super) fn folder(&self) -> &Path {
        &self.folder
    }

    pub(super) fn new_scratch(&self, name: &str) -> Result<PathBuf, Error> {
        let scratch = self.scratch(name);
        create_private(&scratch)?;
        Ok(scratch)
    }

    pub(super) fn kept_clone(&self, name: &str) -> Result<PathBuf, Error> {
        let clones = self.folder.join(CLONES);
        create_private(&clones)?;
        hide_from_git(&clones)?;
        Ok(clones.join(name))
    }

    /// The stored result, if it was made from these inputs and its files are as they were written.
    pub(super) fn recall(&self, name: &str, inputs: &str) -> Option<Tally> {
        let record: Record = serde_json::from_slice(&fs::read(self.record(name)).ok()?).ok()?;
        let [patch, json] = self.results(name).map(|path| fs::read(path).ok());
        let outputs = digest::of_parts([patch?, json?]);
        (record.version == FORMAT_VERSION && record.inputs == inputs && record.outputs == outputs)
            .then_some(record.tally)
    }

    /// `audience` is who may read the patch and the JSON result.
    pub(super) fn keep(
        &self,
        name: &str,
        inputs: String,
        analysis: Analysis,
        audience: Audience,
    ) -> Result<Tally, Error> {
        let [patch_file, json_file] = self.results(name);
        save(audience, &patch_file, &analysis.patch)?;
        save(audience, &json_file, &analysis.json)?;
        let outputs = digest::of_parts([analysis.patch, analysis.json]);
        let record = Record {
            version: FORMAT_VERSION,
            inputs,
            outputs,
            tally: analysis.tally,
        };
        let path = self.record(name);
        let json = serde_json::to_vec(&record)
            .map_err(|error| Error::io("write", &path, &error.into()))?;
        save(Audience::Owner, &path, &json)?;
        Ok(record.tally)
    }

    fn results(&self, name: &str) -> [PathBuf; 2] {
        ["patch", "json"].map(|extension| self.folder.join(format!("{name}.{extension}")))
    }

    fn record(&self, name: &str) -> PathBuf {
        self.folder.join(STATE).join("done").join(name)
    }

    fn scratch(&self, name: &str) -> PathBuf {
        self.folder.join(STATE).join("scratch").join(name)
    }
}

fn create_private(folder: &Path) -> Result<(), Error> {
    access::create_folder(folder, Audience::Owner)
        .map_err(|error| Error::io("create", folder, &error))
}

fn save(audience: Audience, path: &Path, content: &[u8]) -> Result<(), Error> {
    atomic::save_for(audience, path, content).map_err(|error| Error::io("write", path, &error))
}

fn remove(path: &Path) -> Result<(), Error> {
    match fs::remove_file(path) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => {
            Err(Error::io("remove", path, &error))
        }
        _ => Ok(()),
    }
}

/// This also keeps clones out of the run on a listed folder that holds the results.
fn hide_from_git(folder: &Path) -> Result<(), Error> {
    let file = folder.join(".gitignore");
    if file.exists() {
        Ok(())
    } else {
        save(Audience::Everyone, &file, b"*\n")
    }
}

fn lock(path: &Path) -> io::Result<File> {
    if path.is_symlink() {
        return Err(io::Error::other(format!("`{}` is a link", path.display())));
    }
    let file = File::options()
        .write(true)
        .create(true)
        .truncate(false)
        .open(path)?;
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => Err(io::Error::other("another batch is running")),
        // Some network file systems have no locks.
        _ => Ok(file),
    }
}
