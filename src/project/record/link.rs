//! Lets `undo` find a run from a working directory that does not lead to its record.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use super::run::Run;
use super::store;
use super::stored_path::StoredPath;
use crate::project::paths::{self, WorkingDirectory};
use crate::project::{access, atomic};

const EXTENSION: &str = "link";

pub fn create(run: &Run, working: &WorkingDirectory) -> io::Result<()> {
    let store = store::create(working.path())?;
    let root = StoredPath::new(paths::relative(run.root(), working.path()));
    let link = store.join(format!("{}.{EXTENSION}", run.number()));
    atomic::save(&link, &serde_json::to_vec(&root)?)
}

/// The runs that were started in `working` and are recorded elsewhere.
pub fn runs(working: &WorkingDirectory) -> Vec<Run> {
    let mut runs = Vec::new();
    for link in links(working) {
        let Some(run) = follow(&link, working) else {
            continue;
        };
        if is_genuine(&link, &run, working) {
            runs.push(run);
        }
    }
    runs
}

/// Removes the links to runs that have been undone.
pub fn remove_dead(working: &WorkingDirectory) {
    for link in links(working) {
        // Another user's link cannot be read, and may be alive.
        if store::read(&link).is_ok() && follow(&link, working).is_none() {
            // A dead link that stays is passed over.
            let _ = fs::remove_file(link);
        }
    }
    store::remove_if_empty(working.path());
}

fn links(working: &WorkingDirectory) -> Vec<PathBuf> {
    let mut files = store::contents(working.path());
    files.retain(|file| file.extension() == Some(EXTENSION.as_ref()));
    files
}

fn follow(link: &Path, working: &WorkingDirectory) -> Option<Run> {
    let number: u128 = link.file_stem()?.to_str()?.parse().ok()?;
    let root: StoredPath = serde_json::from_slice(&store::read(link).ok()?).ok()?;
    let root = paths::real(&working.path().join(root.as_path())).ok()?;
    Run::all_in(&root)
        .into_iter()
        .find(|run| run.number() == number)
}

/// A link that came with a clone must not turn `undo` on another project.
fn is_genuine(link: &Path, run: &Run, working: &WorkingDirectory) -> bool {
    if let Ok(inside) = run.root().strip_prefix(working.path()) {
        return store::may_hold(inside);
    }
    if run.names_its_origin() {
        return run.started_in().as_deref() == Some(working.path());
    }
    // A run writes its link for the owner alone, and git cannot check a file out so.
    access::is_restricted(link)
}
