//! Takes back the latest run.

use std::collections::BTreeSet;
use std::fs;
use std::io;
use std::path::Path;

use rayon::prelude::*;

use super::atomic::{self, Replacement};
use super::error::Error;
use super::lock::Lock;
use super::paths::{self, WorkingDirectory};
use super::record::{self, Entry, Run};
use super::root;

#[derive(Default)]
pub struct Undone {
    pub restored: Vec<String>,
    /// How many files had their old content already: the run was killed before it got to them, or a person was quicker.
    pub untouched: usize,
    /// Why each of the other files stays as it is, and in the record.
    pub refused: Vec<Error>,
}

/// With a path, restores what the latest run changed there. With none, restores all of the latest run that was
/// started in the working directory or changed something in it.
pub fn undo(path: Option<&Path>, working: &WorkingDirectory, on_waiting: &dyn Fn()) -> Result<Undone, Error> {
    let path = path.map(paths::real).transpose()?;
    let place = path.as_deref().unwrap_or(working.path());
    let folder = place.ancestors().find(|folder| folder.is_dir()).unwrap_or(place);
    let mut top = root::project_root(folder, working).to_path_buf();
    loop {
        let _lock = Lock::wait_for(&top, on_waiting);
        Run::remove_stillborn(&top);
        let Latest { run, chosen, others } = latest(path.as_deref(), working)?;
        if run.root() == top {
            let undone = restore(&run, chosen, others, working);
            Run::remove_dead_links(working);
            return undone;
        }
        // Which run is the latest is certain only under the lock of its own project.
        top = run.root().into();
    }
}

/// Takes back the runs in `root` that stopped halfway, since a program's fixes are sound only together.
/// The caller holds the lock. Returns what to tell the user.
pub fn take_back_unfinished(root: &Path, working: &WorkingDirectory) -> Result<Vec<Error>, Error> {
    Run::remove_stillborn(root);
    let mut notices = Vec::new();
    for run in Run::all_in(root).into_iter().filter(Run::is_unfinished).collect::<BTreeSet<_>>().iter().rev() {
        let undone = restore(run, run.entries()?, Vec::new(), working)?;
        if !undone.restored.is_empty() {
            notices.push(Error::new(
                format!(
                    "an earlier run stopped halfway, so these files were restored:\n{}",
                    undone.restored.join("\n")
                ),
                "this run starts from their old content",
            ));
        }
        notices.extend(undone.refused);
        Run::remove_dead_links(working);
    }
    Ok(notices)
}

struct Latest {
    run: Run,
    chosen: Vec<Entry>,
    others: Vec<Entry>,
}

fn latest(path: Option<&Path>, working: &WorkingDirectory) -> Result<Latest, Error> {
    let place = path.unwrap_or(working.path());
    let linked = Run::linked_from(working);
    let recorded = place.ancestors().flat_map(Run::all_in);
    for run in recorded.chain(linked.iter().cloned()).collect::<BTreeSet<_>>().iter().rev() {
        let entries = run.entries()?;
        let is_here = |entry: &Entry| run.root().join(entry.path()).starts_with(place);
        let whole = path.is_none() && (linked.contains(run) || entries.iter().any(is_here));
        let (chosen, others): (Vec<_>, Vec<_>) = entries.into_iter().partition(|entry| whole || is_here(entry));
        if !chosen.is_empty() {
            return Ok(Latest { run: run.clone(), chosen, others });
        }
    }
    Err(Error::new(
        format!("nothing to undo: no run that changed `{}` is recorded", working.name(place)),
        format!("name the migrated project, which holds a {} folder: `msmigrate undo PATH`", record::FOLDER),
    ))
}

fn restore(run: &Run, chosen: Vec<Entry>, mut kept: Vec<Entry>, working: &WorkingDirectory) -> Result<Undone, Error> {
    let originals = run.originals()?;
    atomic::remove_drafts(&run.folder());
    let folders: BTreeSet<&Path> = chosen.iter().filter_map(|entry| entry.path().parent()).collect();
    folders.into_iter().for_each(|folder| atomic::remove_drafts(&run.root().join(folder)));

    // Undoing must also be tried on a disk that has no room for the mark.
    let is_marked = kept.is_empty() && run.mark_unfinished().is_ok();
    let results: Vec<_> = chosen.par_iter().map(|entry| restore_file(run, entry, &originals, working)).collect();
    let mut undone = Undone::default();
    for (entry, result) in chosen.into_iter().zip(results) {
        match result {
            Ok(Some(name)) => undone.restored.push(name),
            Ok(None) => undone.untouched += 1,
            Err(error) => {
                undone.refused.push(error);
                kept.push(entry);
            }
        }
    }
    undone.refused.extend(run.keep(&kept).err().map(|error| Error::io("update", &run.folder(), &error)));
    if is_marked && !kept.is_empty() {
        // The user is told of these files, and decides. If the mark stays, the next run tells again.
        let _ = run.mark_finished();
    }
    Ok(undone)
}

/// The file's name, if it needed restoring.
fn restore_file(
    run: &Run,
    entry: &Entry,
    originals: &[u8],
    working: &WorkingDirectory,
) -> Result<Option<String>, Error> {
    let path = run.root().join(entry.path());
    let name = working.name(&path);
    let original = entry.original(originals).ok_or_else(|| run.damaged(&format!("its copy of `{name}` differs")))?;
    let fail = |error: io::Error| Error::io("restore", Path::new(&name), &error);
    let what_happened = match fs::read(&path) {
        Ok(content) if content == original => return Ok(None),
        Ok(_) if paths::real(&path)? != path => "replaced by a link",
        Ok(content) if entry.is_after(&content) => {
            Replacement::stage(&path, &content, original).and_then(Replacement::commit).map_err(fail)?;
            return Ok(Some(name));
        }
        Ok(_) => "edited",
        Err(error) if error.kind() == io::ErrorKind::NotFound => "moved or deleted",
        Err(error) => return Err(fail(error)),
    };
    let copy = run.folder().join("before").join(entry.path());
    fs::create_dir_all(copy.parent().unwrap_or(&copy)).and_then(|()| fs::write(&copy, original)).map_err(fail)?;
    Err(Error::new(
        format!("`{name}` was {what_happened} after the run, so it is not restored"),
        format!(
            "its old content is in `{}`: copy that over it, or take back your change and run `msmigrate undo` again; \
             to keep the file as it is, delete `{}`",
            working.name(&copy),
            working.name(&run.folder()),
        ),
    ))
}
