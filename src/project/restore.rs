//! Gives the files of one record their old content.

use std::collections::BTreeSet;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::atomic::{self, Replacement};
use super::error::Error;
use super::paths::{self, WorkingDirectory};
use super::record::entry::{Entry, State};
use super::record::run::Run;
use super::start_file;

#[derive(Default)]
pub struct Undone {
    pub restored: Vec<String>,
    /// How many files had their old content already: the run was killed before it got to them, or a person was quicker.
    pub untouched: usize,
    /// How many files stay migrated because a pin that speaks for them could not be restored.
    pub held_back: usize,
    /// Why each of the other files stays as it is, and in the record.
    pub refused: Vec<Error>,
}

struct Restorer<'a> {
    run: &'a Run,
    working: &'a WorkingDirectory,
    originals: Vec<u8>,
    /// The entries that stay in the record.
    kept: Vec<Entry>,
    /// The folders that a pin speaks for which stays new.
    pinned: Vec<PathBuf>,
    undone: Undone,
}

/// Restores `chosen`, and leaves `others` in the record. The caller holds the lock.
pub fn restore(
    run: &Run,
    chosen: Vec<Entry>,
    others: Vec<Entry>,
    working: &WorkingDirectory,
) -> Result<Undone, Error> {
    let originals = run.originals()?;
    remove_drafts(run, &chosen);
    let was_unfinished = run.is_unfinished();
    let is_whole_run = others.is_empty();
    if is_whole_run {
        // Undoing must also be tried on a disk that has no room for the mark.
        let _ = run.mark_unfinished();
    }

    let (pins, code): (Vec<_>, Vec<_>) = chosen
        .into_iter()
        .partition(|entry| start_file::scope(entry.path()).is_some());
    let (sound_pins, edited_pins): (Vec<_>, Vec<_>) = pins
        .into_iter()
        .partition(|entry| matches!(entry.state(run.root()), Ok(State::Old | State::Written(_))));
    let mut restorer = Restorer {
        run,
        working,
        originals,
        kept: others,
        pinned: Vec::new(),
        undone: Undone::default(),
    };
    // Those that will be refused come first, so that the pins beside them stay new too.
    for entries in [edited_pins, sound_pins, code] {
        restorer.restore_all(entries);
    }

    let Restorer {
        kept, mut undone, ..
    } = restorer;
    if let Err(error) = run.keep(&kept) {
        undone
            .refused
            .push(Error::io("update", &run.folder(), &error));
    }
    let stays_unfinished = was_unfinished && undone.held_back > 0;
    if is_whole_run && !kept.is_empty() && !stays_unfinished {
        // The user is told of these files, and decides. If the mark stays, the next run tells again.
        let _ = run.mark_finished();
    }
    undone
        .restored
        .sort_by(|a, b| Path::new(a).cmp(Path::new(b)));
    Ok(undone)
}

fn remove_drafts(run: &Run, entries: &[Entry]) {
    atomic::remove_drafts(&run.folder());
    let folders: BTreeSet<&Path> = entries
        .iter()
        .filter_map(|entry| entry.path().parent())
        .collect();
    for folder in folders {
        let folder = run.root().join(folder);
        if paths::real(&folder).is_ok_and(|real| real == folder) {
            atomic::remove_drafts(&folder);
        }
    }
}

impl Restorer<'_> {
    fn restore_all(&mut self, entries: Vec<Entry>) {
        let (held, free): (Vec<_>, Vec<_>) = entries
            .into_iter()
            .partition(|entry| self.is_held_back(entry));
        self.undone.held_back += held.len();
        self.kept.extend(held);

        let results: Vec<_> = free
            .par_iter()
            .map(|entry| self.restore_file(entry))
            .collect();
        let mut written = Vec::new();
        for (entry, result) in free.into_iter().zip(results) {
            let path = self.run.root().join(entry.path());
            match result {
                Ok(true) => {
                    self.undone.restored.push(self.working.name(&path));
                    written.push(path);
                }
                Ok(false) => self.undone.untouched += 1,
                Err(error) => {
                    self.undone.refused.push(error);
                    self.pinned
                        .extend(start_file::scope(&path).map(PathBuf::from));
                    self.kept.push(entry);
                }
            }
        }
        atomic::sync_names(written.iter().map(PathBuf::as_path));
    }

    fn is_held_back(&self, entry: &Entry) -> bool {
        let path = self.run.root().join(entry.path());
        let is_pinned = self.pinned.iter().any(|folder| path.starts_with(folder));
        is_pinned && matches!(entry.state(self.run.root()), Ok(State::Written(_)))
    }

    /// Whether the file needed restoring.
    fn restore_file(&self, entry: &Entry) -> Result<bool, Error> {
        let path = self.run.root().join(entry.path());
        let name = self.working.name(&path);
        let Some(original) = entry.original(&self.originals) else {
            return Err(self.run.damaged(&format!("its copy of `{name}` differs")));
        };
        let fail = |error: io::Error| Error::io("restore", Path::new(&name), &error);
        match entry.state(self.run.root()).map_err(fail)? {
            State::Old => return Ok(false),
            State::Written(_) if entry.is_new => fs::remove_file(&path).map_err(fail)?,
            State::Written(content) => {
                let replacement = Replacement::stage(&path, &content, original).map_err(fail)?;
                replacement.commit().map_err(fail)?;
            }
            State::Other(what_happened) => {
                let message =
                    format!("`{name}` was {what_happened} after the run, so it is not restored");
                return Err(Error::new(
                    message,
                    self.way_out(entry, original).map_err(fail)?,
                ));
            }
        }
        Ok(true)
    }

    fn way_out(&self, entry: &Entry, original: &[u8]) -> io::Result<String> {
        let by_hand = if entry.is_new {
            "the run made that file: delete it,".to_owned()
        } else {
            let copy = self.run.save_old_copy(entry, original)?;
            format!(
                "its old content is in `{}`: copy that over it,",
                self.working.name(&copy)
            )
        };
        let record = self.working.name(&self.run.folder());
        Ok(format!(
            "{by_hand} or take back your change, and run `msmigrate undo` again; \
             to keep the file as it is, delete `{record}`"
        ))
    }
}
