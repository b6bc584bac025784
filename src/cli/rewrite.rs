//! Analyses and writes, and starts over without each file that turns out not to take its fixes.
//!
//! A fix can count on one in another file. Judging again keeps exactly those that stand without it.

use std::collections::BTreeMap;

use rayon::prelude::*;

use crate::base::sources::{FileId, Sources};
use crate::engine::pins::Migrated;
use crate::project::Project;
use crate::project::change::Change;
use crate::project::error::Error;
use crate::project::write::{Attempt, Receipt, Written};
use crate::report::{Fate, patch};
use crate::rules::finding::{FileOutcome, Left};

type Prepared = Result<Option<Change>, Left>;

pub struct Rewritten {
    /// With the outcomes of all attempts, in the order of their paths.
    pub migrated: Migrated,
    /// One for each outcome.
    pub fates: Vec<Fate>,
    pub changes: Vec<Change>,
    pub errors: Vec<Error>,
    pub receipt: Option<Receipt>,
}

/// `analyse` also gets the outcomes of the files that were given up.
pub fn rewrite(
    project: &mut Project,
    analyse: impl Fn(&Project, &[&FileOutcome]) -> Migrated,
) -> Result<Rewritten, Error> {
    let mut abandoned: BTreeMap<FileId, (FileOutcome, Fate)> = BTreeMap::new();
    let mut errors = BTreeMap::new();
    let mut start = None;
    loop {
        let given_up: Vec<&FileOutcome> = abandoned.values().map(|(outcome, _)| outcome).collect();
        let mut migrated = analyse(project, &given_up);
        start = start.or(migrated.start.take());
        let held = list_what_is_left(project, &mut migrated, &abandoned);
        migrated
            .outcomes
            .retain(|outcome| !abandoned.contains_key(&outcome.file));
        migrated
            .outcomes
            .sort_by_key(|outcome| &project.all_files()[outcome.file].path);
        let prepare = |outcome: &FileOutcome| match held.get(&outcome.file) {
            Some(why) => Err(why.clone()),
            None => project.prepare(outcome),
        };
        let prepared: Vec<Prepared> = migrated.outcomes.par_iter().map(prepare).collect();
        let (is_final, Written { failures, receipt }) = match attempt(project, &prepared)? {
            Attempt::Made(written) => (true, written),
            Attempt::Refused(failures) => (
                false,
                Written {
                    failures,
                    receipt: None,
                },
            ),
        };
        project.forget_texts();
        errors.extend(failures);
        let fate = |prepared: &Prepared| match prepared {
            Err(why) => Fate::Abandoned(why.clone()),
            Ok(None) => Fate::NoEdits,
            Ok(Some(_)) if !project.keeps_edits() => Fate::Proposed,
            Ok(Some(change)) => errors.get(&change.path).map_or(Fate::Written, not_written),
        };
        let mut files: Vec<_> = migrated
            .outcomes
            .drain(..)
            .zip(prepared.iter().map(fate))
            .collect();
        if is_final {
            files.extend(abandoned.into_values());
            files.sort_by_key(|(outcome, _)| &project.all_files()[outcome.file].path);
            let (outcomes, fates) = files.into_iter().unzip();
            let changes = prepared.into_iter().flatten().flatten().collect();
            let migrated = Migrated {
                outcomes,
                start,
                ..migrated
            };
            return Ok(Rewritten {
                migrated,
                fates,
                changes,
                errors: errors.into_values().collect(),
                receipt,
            });
        }
        for (outcome, fate) in files
            .into_iter()
            .filter(|(_, fate)| matches!(fate, Fate::Abandoned(_)))
        {
            project.leave_alone(outcome.file);
            abandoned.insert(outcome.file, (outcome, fate));
        }
    }
}

/// Adds the edits of configurations. Returns the files whose pins must stay, since they would hide findings.
fn list_what_is_left(
    project: &mut Project,
    migrated: &mut Migrated,
    abandoned: &BTreeMap<FileId, (FileOutcome, Fate)>,
) -> BTreeMap<FileId, Left> {
    let mut held = BTreeMap::new();
    for (folder, entries) in &migrated.entries {
        let file = project.configuration_in(folder);
        let is_listed = !abandoned.contains_key(&file)
            && project.list_left(file, &entries.rules, &mut migrated.outcomes);
        let name = &project.all_files()[file].display;
        if is_listed {
            let rules: Vec<&str> = entries.rules.keys().map(String::as_str).collect();
            let rules = rules.join(", ");
            migrated.notes.push(format!(
                "{name} lists what is left, so that the new pins do not hide it: {rules}."
            ));
            continue;
        }
        let why = Left {
            cause: "pin-hides-findings",
            reason: format!(
                "the new pin would hide changes of behaviour, and they cannot be listed in {name}"
            ),
            advice: "Settle those changes first, or make that file a writable part of PATH.".into(),
        };
        held.extend(entries.pin_files.iter().map(|file| (*file, why.clone())));
    }
    held
}

fn attempt(project: &Project, prepared: &[Prepared]) -> Result<Attempt, Error> {
    if prepared.iter().any(Result::is_err) {
        return Ok(Attempt::Refused(BTreeMap::new()));
    }
    let changes: Vec<&Change> = prepared.iter().flatten().flatten().collect();
    if !project.keeps_edits() || changes.is_empty() {
        return Ok(Attempt::Made(Written::default()));
    }
    project.write(&changes, &patch::render(&changes))
}

fn not_written(error: &Error) -> Fate {
    Fate::Abandoned(Left {
        cause: "not-written",
        reason: error.message.clone(),
        advice: error.help.clone(),
    })
}
