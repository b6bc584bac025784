//! `--recording`: what a recorded run saw, at the places of today's files.

mod locate;
mod own_edits;
mod trust;
mod units;

use std::collections::BTreeMap;
use std::path::Path;

use self::trust::Carrier;
use super::recording;
use super::recording::format::Recording;
use crate::base::observations::Observations;
use crate::base::sources::{FileId, Sources};
use crate::pack::plan::Plan;
use crate::pack::start::Start;
use crate::project::error::Error;
use crate::project::paths::{self, WorkingDirectory};

#[derive(Default)]
pub struct Sites {
    pub observations: BTreeMap<FileId, Observations>,
    /// How many of the recorded sites in PATH are trusted, and how many files have them.
    pub trusted: usize,
    pub files: usize,
    /// The code in PATH that the recording no longer speaks for.
    pub edited: Vec<Edited>,
}

pub struct Edited {
    pub path: String,
    pub line: usize,
    /// Of a function or a class. Empty for the top of the file.
    pub name: String,
}

pub fn load(path: &Path, project: &dyn Sources, plan: &Plan) -> Result<Sites, Error> {
    let recording = recording::file::read(path, &plan.pack.library)?;
    let (working, real) = (WorkingDirectory::current()?, paths::real(path)?);
    let likely = [working.path(), real.parent().unwrap_or(&real)];
    let missing = || {
        let first = recording.sources.first().map_or("", |source| &source.path);
        Error::new(
            format!(
                "the files that `{}` has recorded, such as `{first}`, were not found",
                path.display()
            ),
            "run msmigrate in the folder that the recorded command ran in",
        )
    };
    find(&recording, &likely, project, plan).ok_or_else(missing)
}

/// None if the project has none of the recorded files. `likely` are folders that the command may have run in.
pub fn find(
    recording: &Recording,
    likely: &[&Path],
    project: &dyn Sources,
    plan: &Plan,
) -> Option<Sites> {
    let located = locate::locate(&recording.sources, project.files(), likely);
    if located.is_empty() && !recording.sources.is_empty() {
        return None;
    }
    let mut carriers = BTreeMap::new();
    for (file, source) in located {
        // The engine reports a file that it cannot read or parse.
        let Ok(text) = project.read(file) else {
            continue;
        };
        carriers.extend(Carrier::new(source, &text).map(|carrier| (file, carrier)));
    }
    let earlier = recorded_start(recording, plan).map(|start| plan.starting(start));
    own_edits::allow(&mut carriers, project, earlier.as_ref().unwrap_or(plan));

    let mut sites = Sites::default();
    for (id, carrier) in carriers {
        let file = &project.files()[id];
        if !file.selected {
            continue;
        }
        for (name, line) in carrier.edited() {
            sites.edited.push(Edited {
                path: file.display.clone(),
                line,
                name: name.into(),
            });
        }
        sites.trusted += carrier.trusted_count;
        sites.files += usize::from(!carrier.trusted.is_empty());
        sites.observations.insert(id, carrier.trusted);
    }
    Some(sites)
}

/// An earlier run may have taken its start from a pin, and moved that pin.
fn recorded_start(recording: &Recording, plan: &Plan) -> Option<Start> {
    let release = plan
        .pack
        .index
        .releases()
        .start(recording.release.as_deref()?)
        .ok()?;
    let is_earlier = plan.from.is_none_or(|from| release < from) && release <= plan.to;
    is_earlier.then(|| Start::exactly(Some(release)))
}
