//! Takes back the latest run.

use std::collections::BTreeSet;
use std::fs;
use std::io;
use std::path::Path;

use rayon::prelude::*;

use super::atomic;
use super::error::Error;
use super::paths::{self, WorkingDirectory};
use super::record::{self, Entry, Run};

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
pub fn undo(path: Option<&Path>, working: &WorkingDirectory) -> Result<Undone, Error> {
    let path = path.map(paths::real).transpose()?;
    let place = path.as_deref().unwrap_or(working.path());
    let linked = Run::linked_from(working);
    let recorded = place.ancestors().flat_map(Run::all_in);
    for run in recorded.chain(linked.iter().cloned()).collect::<BTreeSet<_>>().iter().rev() {
        let entries = run.entries()?;
        let is_here = |entry: &Entry| run.root().join(entry.path()).starts_with(place);
        let whole = path.is_none() && (linked.contains(run) || entries.iter().any(is_here));
        let (chosen, others): (Vec<_>, Vec<_>) = entries.into_iter().partition(|entry| whole || is_here(entry));
        if !chosen.is_empty() {
            let undone = restore(run, chosen, others, working);
            Run::remove_dead_links(working);
            return undone;
        }
    }
    Err(Error::new(
        format!("nothing to undo: no run that changed `{}` is recorded", working.name(place)),
        format!("name the migrated project, which holds a {} folder: `msmigrate undo PATH`", record::FOLDER),
    ))
}

fn restore(run: &Run, chosen: Vec<Entry>, mut kept: Vec<Entry>, working: &WorkingDirectory) -> Result<Undone, Error> {
    let originals = run.originals()?;
    let folders: BTreeSet<&Path> = chosen.iter().filter_map(|entry| entry.path().parent()).collect();
    folders.into_iter().for_each(|folder| atomic::remove_drafts(&run.root().join(folder)));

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
            atomic::replace(&path, &content, original).map_err(fail)?;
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
