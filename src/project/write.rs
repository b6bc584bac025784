//! Makes a run's changes: the record first, then each file.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::atomic;
use super::change::Change;
use super::error::{self, Error};
use super::paths::WorkingDirectory;
use super::record::{self, Run};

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

/// A file that cannot be written does not stop the others. A record that cannot be written stops all.
pub fn write(root: &Path, changes: &[&Change], patch: &[u8], working: &WorkingDirectory) -> Result<Written, Error> {
    let (run, mut entries) = Run::record(root, changes, patch).map_err(|error| {
        let store = working.name(&root.join(record::FOLDER));
        Error::new(
            format!("cannot record the run in `{store}`, so nothing was changed: {error}"),
            format!("{}; --dry-run needs no record", error::remedy(&error)),
        )
    })?;
    let found_from_here =
        working.path().starts_with(root) && changes.iter().all(|change| change.path.starts_with(working.path()));
    let undo_path = (!found_from_here && run.link_from(working).is_err()).then(|| working.name(root));

    let write_file = |change: &&Change| {
        let error = atomic::replace(&change.path, &change.before, &change.after).err()?;
        Some((change.path.clone(), Error::io("write", Path::new(&working.name(&change.path)), &error)))
    };
    let failures: BTreeMap<PathBuf, Error> = changes.par_iter().filter_map(write_file).collect();
    if !failures.is_empty() {
        entries.retain(|entry| !failures.contains_key(&root.join(entry.path())));
        // If this fails too, `undo` finds those files unchanged and passes over them.
        let _ = run.keep(&entries);
        Run::remove_dead_links(working);
    }
    let receipt = (!entries.is_empty()).then(|| Receipt { patch: working.name(&run.patch()), undo_path });
    Ok(Written { failures, receipt })
}
