//! Runs that stopped halfway. A program's fixes are sound only together, so no run starts from such a state.

use std::path::Path;

use super::error::Error;
use super::paths::WorkingDirectory;
use super::record::entry::{Entry, State};
use super::record::link;
use super::record::run::Run;
use super::restore::restore;

/// Takes back those that were made in `root`, and never one whose record was copied there.
/// The caller holds the lock. Returns what to tell the user.
pub fn take_back(root: &Path, working: &WorkingDirectory) -> Result<Vec<Error>, Error> {
    Run::remove_stillborn(root);
    let mut notices = Vec::new();
    for run in Run::all_in(root).iter().rev() {
        if !run.is_unfinished() || !run.is_from_here() {
            continue;
        }
        let undone = restore(run, run.entries()?, Vec::new(), working)?;
        if !undone.restored.is_empty() {
            let files = undone.restored.join("\n");
            notices.push(Error::new(
                format!("an earlier run stopped halfway, so these files were restored:\n{files}"),
                "this run starts from their old content",
            ));
        }
        notices.extend(undone.refused);
        link::remove_dead(working);
    }
    Ok(notices)
}

/// Fails if a run that is recorded in one of `folders` has left the project at `root` half migrated.
/// Returns a warning for each record that cannot tell.
pub fn require_none<'a>(
    folders: impl IntoIterator<Item = &'a Path>,
    root: &Path,
    working: &WorkingDirectory,
) -> Result<Vec<Error>, Error> {
    let mut warnings = Vec::new();
    for run in folders
        .into_iter()
        .flat_map(Run::all_in)
        .filter(Run::is_unfinished)
    {
        match run.entries() {
            Ok(entries) if is_half_done(&run, &entries, root) => {
                return Err(half_done(&run, working));
            }
            Ok(_) => {}
            Err(error) => warnings.push(error),
        }
    }
    Ok(warnings)
}

fn is_half_done(run: &Run, entries: &[Entry], root: &Path) -> bool {
    if !entries
        .iter()
        .any(|entry| run.root().join(entry.path()).starts_with(root))
    {
        return false;
    }
    let (mut has_old, mut has_written) = (false, false);
    for entry in entries {
        match entry.state(run.root()) {
            Ok(State::Old) => has_old = true,
            Ok(State::Written(_)) => has_written = true,
            Ok(State::Other(_)) | Err(_) => {}
        }
    }
    has_old && has_written
}

fn half_done(run: &Run, working: &WorkingDirectory) -> Error {
    let (record, root) = (working.name(&run.folder()), working.name(run.root()));
    let undo =
        format!("unless it is still running, take it back with `msmigrate undo` in `{root}`");
    let help = if run.is_from_here() {
        undo
    } else {
        format!("{undo}; if the record came with the project, and is not yours, delete it")
    };
    Error::new(
        format!("the run that is recorded in `{record}` has written only some of its files"),
        help,
    )
}
