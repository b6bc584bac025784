//! Makes a run's changes: the record first, then a draft of each file, and only then the files.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rayon::iter::Either;
use rayon::prelude::*;

use super::atomic::Replacement;
use super::change::Change;
use super::error::{self, Error};
use super::paths::WorkingDirectory;
use super::record::{self, Run};

pub enum Attempt {
    /// These files cannot be written, and so none was: the fixes in the others may count on theirs.
    Refused(BTreeMap<PathBuf, Error>),
    Made(Written),
}

#[derive(Default)]
pub struct Written {
    /// The files that are as they were.
    pub failures: BTreeMap<PathBuf, Error>,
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
pub fn write(root: &Path, changes: &[&Change], patch: &[u8], working: &WorkingDirectory) -> Result<Attempt, Error> {
    let (run, mut entries) = Run::record(root, changes, patch).map_err(|error| {
        let store = working.name(&root.join(record::FOLDER));
        Error::new(
            format!("cannot record the run in `{store}`, so nothing was changed: {error}"),
            format!("{}; --dry-run needs no record", error::remedy(&error)),
        )
    })?;
    let failure = |change: &Change, error: std::io::Error| {
        (change.path.clone(), Error::io("write", Path::new(&working.name(&change.path)), &error))
    };
    let (staged, refused): (Vec<_>, BTreeMap<_, _>) = changes.par_iter().partition_map(|&change| {
        match Replacement::stage(&change.path, &change.before, &change.after) {
            Ok(replacement) => Either::Left((change, replacement)),
            Err(error) => Either::Right(failure(change, error)),
        }
    });
    if !refused.is_empty() {
        drop(staged);
        // If this fails too, the next run finds every file unchanged and removes the record.
        let _ = run.keep(&[]);
        return Ok(Attempt::Refused(refused));
    }
    let found_from_here =
        working.path().starts_with(root) && changes.iter().all(|change| change.path.starts_with(working.path()));
    let undo_path = (!found_from_here && run.link_from(working).is_err()).then(|| working.name(root));

    let commit = |(change, replacement): (_, Replacement)| Some(failure(change, replacement.commit().err()?));
    let failures: BTreeMap<PathBuf, Error> = staged.into_par_iter().filter_map(commit).collect();
    if failures.is_empty() {
        // If the mark stays, the next run takes this one back and does the work again.
        let _ = run.mark_finished();
    } else {
        entries.retain(|entry| !failures.contains_key(&root.join(entry.path())));
        // If this fails too, `undo` finds those files unchanged and passes over them.
        let _ = run.keep(&entries);
        Run::remove_dead_links(working);
    }
    let receipt = (!entries.is_empty()).then(|| Receipt { patch: working.name(&run.patch()), undo_path });
    Ok(Attempt::Made(Written { failures, receipt }))
}
