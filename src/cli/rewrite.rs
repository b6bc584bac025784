//! Analyses and writes, and starts over without each file that turns out not to take its fixes.
//!
//! A fix can count on one in another file. Judging again keeps exactly those that stand without it.

use std::collections::BTreeMap;

use rayon::prelude::*;

use crate::base::sources::{FileId, Sources};
use crate::engine::finding::{FileOutcome, Left};
use crate::engine::pins::run::Migrated;
use crate::project::Project;
use crate::project::change::Change;
use crate::project::error::Error;
use crate::project::write::{Attempt, Receipt, Written};
use crate::report::{Fate, patch};

pub struct Rewritten {
    /// With the outcomes of all attempts, in the order of their paths.
    pub migrated: Migrated,
    /// One for each outcome.
    pub fates: Vec<Fate>,
    pub changes: Vec<Change>,
    pub errors: Vec<Error>,
    pub receipt: Option<Receipt>,
}

pub fn rewrite(project: &mut Project, analyse: impl Fn(&Project) -> Migrated) -> Result<Rewritten, Error> {
    let mut abandoned: BTreeMap<FileId, (FileOutcome, Fate)> = BTreeMap::new();
    let (mut errors, mut start) = (BTreeMap::new(), None);
    loop {
        let mut migrated = analyse(project);
        start = start.or(migrated.start.take());
        migrated.outcomes.retain(|outcome| !abandoned.contains_key(&outcome.file));
        migrated.outcomes.sort_by_key(|outcome| &project.all_files()[outcome.file].path);
        let prepared: Vec<_> = migrated.outcomes.par_iter().map(|outcome| project.prepare(outcome)).collect();
        let changes: Vec<&Change> = prepared.iter().flatten().flatten().collect();
        let attempt = if prepared.iter().any(Result::is_err) {
            Attempt::Refused(BTreeMap::new())
        } else if project.keeps_edits() && !changes.is_empty() {
            project.write(&changes, &patch::render(&changes))?
        } else {
            Attempt::Made(Written::default())
        };
        let (is_final, Written { failures, receipt }) = match attempt {
            Attempt::Made(written) => (true, written),
            Attempt::Refused(failures) => (false, Written { failures, receipt: None }),
        };
        errors.extend(failures);
        let fate = |prepared: &Result<Option<Change>, Left>| match prepared {
            Err(why) => Fate::Abandoned(why.clone()),
            Ok(None) => Fate::NoEdits,
            Ok(Some(_)) if !project.keeps_edits() => Fate::Proposed,
            Ok(Some(change)) => errors.get(&change.path).map_or(Fate::Written, not_written),
        };
        let mut files: Vec<_> = migrated.outcomes.drain(..).zip(prepared.iter().map(fate)).collect();
        if is_final {
            files.extend(abandoned.into_values());
            files.sort_by_key(|(outcome, _)| &project.all_files()[outcome.file].path);
            let (outcomes, fates) = files.into_iter().unzip();
            let changes = prepared.into_iter().flatten().flatten().collect();
            let migrated = Migrated { outcomes, start, ..migrated };
            return Ok(Rewritten { migrated, fates, changes, errors: errors.into_values().collect(), receipt });
        }
        for (outcome, fate) in files.into_iter().filter(|(_, fate)| matches!(fate, Fate::Abandoned(_))) {
            project.leave_alone(outcome.file);
            abandoned.insert(outcome.file, (outcome, fate));
        }
    }
}

fn not_written(error: &Error) -> Fate {
    Fate::Abandoned(Left { cause: "not-written", reason: error.message.clone(), advice: error.help.clone() })
}
