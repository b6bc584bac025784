//! Takes back the latest run.

use std::collections::BTreeSet;
use std::path::Path;

use super::error::Error;
use super::lock::Lock;
use super::paths::{self, WorkingDirectory};
use super::record::entry::Entry;
use super::record::run::Run;
use super::record::{link, store};
use super::restore::{Undone, restore};
use super::{root, start_file};

/// With a path, restores what the latest run changed there. With none, restores all of the latest run that was
/// started in the working directory or changed something in it.
pub fn undo(
    path: Option<&Path>,
    working: &WorkingDirectory,
    on_waiting: &dyn Fn(),
) -> Result<Undone, Error> {
    let path = path.map(paths::real).transpose()?;
    let place = path.as_deref().unwrap_or(working.path());
    let folder = place
        .ancestors()
        .find(|folder| folder.is_dir())
        .unwrap_or(place);
    let mut top = root::project_root(folder, working).to_path_buf();
    loop {
        let _lock = Lock::wait_for(&top, on_waiting);
        Run::remove_stillborn(&top);
        let Latest {
            run,
            chosen,
            others,
        } = latest(path.as_deref(), working)?;
        if run.root() == top {
            let undone = restore(&run, chosen, others, working);
            link::remove_dead(working);
            return undone;
        }
        // Which run is the latest is certain only under the lock of its own project.
        top = run.root().into();
    }
}

struct Latest {
    run: Run,
    chosen: Vec<Entry>,
    others: Vec<Entry>,
}

fn latest(path: Option<&Path>, working: &WorkingDirectory) -> Result<Latest, Error> {
    let place = path.unwrap_or(working.path());
    let linked = link::runs(working);
    let mut runs: BTreeSet<Run> = place.ancestors().flat_map(Run::all_in).collect();
    runs.extend(linked.iter().cloned());
    for run in runs.into_iter().rev() {
        let entries = run.entries()?;
        let mut here = Vec::new();
        for entry in &entries {
            let file = run.root().join(entry.path());
            if file.starts_with(place) {
                here.push(file);
            }
        }
        let is_whole = path.is_none() && (linked.contains(&run) || !here.is_empty());
        let is_chosen = |entry: &Entry| {
            let file = run.root().join(entry.path());
            // Restored code takes its pins along.
            let is_their_pin = |scope: &Path| here.iter().any(|file| file.starts_with(scope));
            is_whole
                || file.starts_with(place)
                || start_file::scope(&file).is_some_and(is_their_pin)
        };
        let (chosen, others): (Vec<_>, Vec<_>) = entries.into_iter().partition(is_chosen);
        if !chosen.is_empty() {
            return Ok(Latest {
                run,
                chosen,
                others,
            });
        }
    }
    Err(Error::new(
        format!(
            "nothing to undo: no run that changed `{}` is recorded",
            working.name(place)
        ),
        format!(
            "name the migrated project, which holds a {} folder: `msmigrate undo PATH`",
            store::FOLDER
        ),
    ))
}
