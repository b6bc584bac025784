//! The temporary folder that holds the hook, and all that passes between it and msmigrate.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use serde::Serialize;
use tempfile::TempDir;

use crate::execute::recording::format::{Recording, is_digest};
use crate::execute::recording::journal::Journals;
use crate::project::error::Error;

/// Empty files, by which one side tells the other something.
pub const STARTED: &str = "started";
pub const STOP: &str = "stop";
pub const REPLAYING: &str = "replaying";

const PACKAGE: &[(&str, &str)] = &[
    ("__init__.py", include_str!("msmigrate_hook/__init__.py")),
    ("cells.py", include_str!("msmigrate_hook/cells.py")),
    ("codec.py", include_str!("msmigrate_hook/codec.py")),
    (
        "experiment.py",
        include_str!("msmigrate_hook/experiment.py"),
    ),
    ("imports.py", include_str!("msmigrate_hook/imports.py")),
    (
        "instrument.py",
        include_str!("msmigrate_hook/instrument.py"),
    ),
    ("journal.py", include_str!("msmigrate_hook/journal.py")),
    ("library.py", include_str!("msmigrate_hook/library.py")),
    (
        "observations.py",
        include_str!("msmigrate_hook/observations.py"),
    ),
    ("outcomes.py", include_str!("msmigrate_hook/outcomes.py")),
    ("places.py", include_str!("msmigrate_hook/places.py")),
    ("replay.py", include_str!("msmigrate_hook/replay.py")),
    (
        "replay_cell.py",
        include_str!("msmigrate_hook/replay_cell.py"),
    ),
    (
        "replay_training.py",
        include_str!("msmigrate_hook/replay_training.py"),
    ),
    ("sites.py", include_str!("msmigrate_hook/sites.py")),
    ("start.py", include_str!("msmigrate_hook/start.py")),
    ("state.py", include_str!("msmigrate_hook/state.py")),
    ("subjects.py", include_str!("msmigrate_hook/subjects.py")),
    ("trace.py", include_str!("msmigrate_hook/trace.py")),
    ("values.py", include_str!("msmigrate_hook/values.py")),
    ("watch.py", include_str!("msmigrate_hook/watch.py")),
];

pub struct Folder(TempDir);

impl Folder {
    pub fn create(packs_hook: &str, settings: &impl Serialize) -> Result<Self, Error> {
        let mut builder = tempfile::Builder::new();
        builder.prefix("msmigrate-");
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = Self(
            builder
                .tempdir()
                .map_err(|error| Error::io("write in", &std::env::temp_dir(), &error))?,
        );
        folder
            .fill(packs_hook, settings)
            .map_err(|error| Error::io("write in", folder.path(), &error))?;
        Ok(folder)
    }

    fn fill(&self, packs_hook: &str, settings: &impl Serialize) -> io::Result<()> {
        for name in ["msmigrate_hook", "journals", "data", "recorded", "scratch"] {
            fs::create_dir(self.path().join(name))?;
        }
        for (name, text) in PACKAGE.iter().chain([&("pack.py", packs_hook)]) {
            fs::write(self.path().join("msmigrate_hook").join(name), text)?;
        }
        fs::write(
            self.path().join("sitecustomize.py"),
            include_str!("sitecustomize.py"),
        )?;
        fs::write(
            self.path().join("settings.json"),
            serde_json::to_vec(settings)?,
        )
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn add_recording(&self, recording: &Recording) -> Result<(), Error> {
        let write = || {
            for (digest, bytes) in &recording.data {
                fs::write(self.path().join("recorded").join(digest), bytes)?;
            }
            fs::write(
                self.path().join("subjects.json"),
                serde_json::to_vec(&recording.subjects)?,
            )
        };
        write().map_err(|error| Error::io("write in", self.path(), &error))
    }

    pub fn mark(&self, name: &str) -> io::Result<()> {
        fs::write(self.path().join(name), "")
    }

    pub fn is_marked(&self, name: &str) -> bool {
        self.path().join(name).exists()
    }

    /// In the order in which the processes began to write them.
    fn journals(&self) -> io::Result<Vec<PathBuf>> {
        let mut paths = Vec::new();
        for entry in fs::read_dir(self.path().join("journals"))? {
            paths.push(entry?.path());
        }
        paths.sort();
        Ok(paths)
    }

    /// Whether a process that has calls to replay is still running. Such a one locks its journal.
    pub fn is_in_use(&self) -> io::Result<bool> {
        for path in self.journals()? {
            if let Err(fs::TryLockError::WouldBlock) = File::open(path)?.try_lock_shared() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub fn read_into(&self, journals: &mut Journals) -> Result<(), Error> {
        let mut read = || {
            for path in self.journals()? {
                journals.add(&fs::read(path)?);
            }
            let digests = journals
                .recording
                .digests()
                .into_iter()
                .filter(|digest| is_digest(digest));
            for digest in digests.map(String::from).collect::<Vec<_>>() {
                let bytes = fs::read(self.path().join("data").join(&digest))?;
                journals.recording.data.insert(digest, bytes);
            }
            Ok(())
        };
        read().map_err(|error| Error::io("read the hook's results in", self.path(), &error))
    }
}
