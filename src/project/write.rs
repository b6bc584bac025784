//! Makes a run's changes: the record first, then a draft of each file, and only then the files.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::atomic::{self, Replacement};
use super::change::Change;
use super::error::{self, Error};
use super::paths::{self, WorkingDirectory};
use super::record::entry::Entry;
use super::record::run::Run;
use super::record::{link, store};
use super::restore::restore;
use super::start_file;

type Failures = BTreeMap<PathBuf, Error>;
type Staged<'a> = Vec<(&'a Change, Replacement<'a>)>;

pub enum Attempt {
    /// These files cannot be written, and so none was: the fixes in the others may count on theirs.
    Refused(Failures),
    Made(Written),
}

#[derive(Default)]
pub struct Written {
    /// The files that are as they were.
    pub failures: Failures,
    /// None if no file was written.
    pub receipt: Option<Receipt>,
}

/// How to review a run, and how to take it back.
pub struct Receipt {
    pub patch: String,
    /// The PATH that `undo` needs, where the working directory does not lead to the record.
    pub undo_path: Option<String>,
}

/// Fails, and changes nothing, if the record cannot be written.
pub fn write(
    root: &Path,
    changes: &[&Change],
    patch: &[u8],
    working: &WorkingDirectory,
) -> Result<Attempt, Error> {
    let reserved = reserved_files(root, changes, working);
    if !reserved.is_empty() {
        return Ok(Attempt::Refused(reserved));
    }
    let recorded = Run::record(root, changes, patch, working.path());
    let (run, entries) = recorded.map_err(|error| unrecorded(root, working, &error))?;
    let staged = match stage(changes, working) {
        Ok(staged) => staged,
        Err(failures) => {
            // If this fails too, the next run finds every file unchanged and removes the record.
            let _ = run.keep(&[]);
            return Ok(Attempt::Refused(failures));
        }
    };
    let undo_path = make_findable(&run, changes, working);
    let (pins, code): (Staged, Staged) = staged
        .into_iter()
        .partition(|(change, _)| start_file::scope(&change.path).is_some());
    if let Err(failures) = commit(code, working).and_then(|()| commit(pins, working)) {
        roll_back(&run, entries, &failures, working)?;
        return Ok(Attempt::Refused(failures));
    }
    // If the mark stays, the next run takes this one back and does the work again.
    let _ = run.mark_finished();
    let receipt = Receipt {
        patch: working.name(&run.patch()),
        undo_path,
    };
    Ok(Attempt::Made(Written {
        failures: Failures::new(),
        receipt: Some(receipt),
    }))
}

/// The files that no record may restore, and so no run may change.
fn reserved_files(root: &Path, changes: &[&Change], working: &WorkingDirectory) -> Failures {
    let mut failures = Failures::new();
    for change in changes {
        if !store::may_hold(paths::relative(&change.path, root)) {
            let name = working.name(&change.path);
            let message = format!(
                "cannot write `{name}`: it lies in a folder of version control or of msmigrate"
            );
            failures.insert(
                change.path.clone(),
                Error::new(message, "migrate a copy of it elsewhere"),
            );
        }
    }
    failures
}

fn unrecorded(root: &Path, working: &WorkingDirectory, error: &io::Error) -> Error {
    let store = working.name(&root.join(store::FOLDER));
    Error::new(
        format!("cannot record the run in `{store}`, so nothing was changed: {error}"),
        format!("{}; --dry-run needs no record", error::remedy(error)),
    )
}

fn stage<'a>(changes: &[&'a Change], working: &WorkingDirectory) -> Result<Staged<'a>, Failures> {
    let drafts: Vec<_> = changes
        .par_iter()
        .map(|&change| (change, draft(change)))
        .collect();
    let (mut staged, mut failures) = (Staged::new(), Failures::new());
    for (change, draft) in drafts {
        match draft {
            Ok(replacement) => staged.push((change, replacement)),
            Err(error) => {
                drop(failures.insert(change.path.clone(), unwritten(change, working, &error)))
            }
        }
    }
    if failures.is_empty() {
        Ok(staged)
    } else {
        Err(failures)
    }
}

fn draft(change: &Change) -> io::Result<Replacement<'_>> {
    if change.is_new {
        return Replacement::stage_new(&change.path, &change.after);
    }
    Replacement::stage(&change.path, &change.before, &change.after)
}

/// Returns the PATH that `undo` needs, if the working directory cannot be made to lead to the record.
fn make_findable(run: &Run, changes: &[&Change], working: &WorkingDirectory) -> Option<String> {
    let is_all_here = changes
        .iter()
        .all(|change| change.path.starts_with(working.path()));
    if is_all_here && working.path().starts_with(run.root()) {
        return None;
    }
    link::create(run, working)
        .err()
        .map(|_| working.name(run.root()))
}

fn commit(staged: Staged, working: &WorkingDirectory) -> Result<(), Failures> {
    let results: Vec<_> = staged
        .into_par_iter()
        .map(|(change, replacement)| (change, replacement.commit()))
        .collect();
    atomic::sync_names(results.iter().map(|(change, _)| change.path.as_path()));
    let mut failures = Failures::new();
    for (change, result) in results {
        if let Err(error) = result {
            failures.insert(change.path.clone(), unwritten(change, working, &error));
        }
    }
    if failures.is_empty() {
        Ok(())
    } else {
        Err(failures)
    }
}

/// Takes back the files that were written before a rename failed.
fn roll_back(
    run: &Run,
    mut entries: Vec<Entry>,
    failures: &Failures,
    working: &WorkingDirectory,
) -> Result<(), Error> {
    entries.retain(|entry| !failures.contains_key(&run.root().join(entry.path())));
    let undone = restore(run, entries, Vec::new(), working)?;
    link::remove_dead(working);
    let Some(stuck) = undone.refused.first() else {
        return Ok(());
    };
    let causes: Vec<&str> = failures
        .values()
        .chain([stuck])
        .map(|error| error.message.as_str())
        .collect();
    Err(Error::new(
        format!(
            "the run stopped halfway, and could not be taken back:\n{}",
            causes.join("\n")
        ),
        "remove the cause, then run `msmigrate undo`",
    ))
}

fn unwritten(change: &Change, working: &WorkingDirectory, error: &io::Error) -> Error {
    Error::io("write", Path::new(&working.name(&change.path)), error)
}
