//! Compares a recording with a run that has replayed it.

mod blame;
pub mod distance;
pub mod observation;
mod outcomes;
pub mod result;
mod subject;
pub mod tolerance;

use std::collections::BTreeSet;
use std::mem::discriminant;

use self::observation::Comparer;
use self::result::{Coverage, Difference, Verification};
use self::tolerance::Tolerances;
use super::hook::Run;
use super::recording::format::{End, Kind, Recording, Role};
use super::recording::numbers::Sampling;
use crate::pack::Pack;
use crate::project::error::Error;

pub fn compare(old: &Recording, run: &Run, pack: &Pack, tolerances: Tolerances) -> Verification {
    let mut verification = Verification {
        old_release: old.release.clone(),
        new_release: run.recording.release.clone(),
        differences: Vec::new(),
        tests: Vec::new(),
        command: None,
        coverage: Coverage::default(),
        sampling: Sampling::of(old),
        tolerances,
        networks: Vec::new(),
        notes: Vec::new(),
        obstacle: run.blindness(pack),
    };
    // In the wrong environment everything fails, and that says nothing about the upgrade.
    if verification.obstacle.is_some() && (old.release.is_some() || !run.is_hooked) {
        return verification;
    }
    let missed = compare_subjects(old, &run.recording, &mut verification);
    let tests = outcomes::tests(old, &run.recording);
    verification.command = outcomes::command(old, &run.recording, &tests);
    verification.coverage.tests = tests.compared;
    verification.tests = tests.failing;
    note(
        &mut verification,
        "Not compared, since this run did not call them as the recorded one did",
        &missed,
    );
    note(
        &mut verification,
        "Tests that passed before, and were skipped or not run now",
        &tests.not_run,
    );
    verification.notes.extend(
        run.faults
            .iter()
            .map(|fault| format!("The hook failed: {fault}")),
    );
    if old.release.is_some() && old.release == run.recording.release {
        verification
            .notes
            .push(format!("Both runs used the same release of {}.", pack.name));
    }
    verification.obstacle = obstacle(old, run, &verification.coverage, !missed.is_empty());
    verification
}

/// Returns the classes of the recorded subjects that were not compared.
fn compare_subjects(
    old: &Recording,
    new: &Recording,
    verification: &mut Verification,
) -> Vec<String> {
    let tolerances = verification.tolerances.clone();
    let comparer = Comparer {
        old_data: &old.data,
        new_data: &new.data,
        tolerances: &tolerances,
    };
    let mut random_cells = BTreeSet::new();
    let mut changers = BTreeSet::new();
    let mut missed = BTreeSet::new();
    let mut consequences = Vec::new();
    for (position, recorded) in old.subjects.iter().enumerate() {
        let Some(replayed) = new
            .subjects
            .iter()
            .find(|subject| subject.replays == Some(position))
        else {
            missed.insert(recorded.class.clone());
            continue;
        };
        let compared = subject::compare(recorded, replayed, &comparer, &mut verification.coverage);
        let is_blank = compared
            .network
            .layers
            .iter()
            .all(|layer| layer.excess.is_none());
        if is_blank && compared.differences.is_empty() && compared.random_cells.is_empty() {
            missed.insert(recorded.class.clone());
        }
        if compared.changes_input {
            changers.insert(recorded.class.clone());
        }
        for difference in compared.differences {
            // These also show what the cells before them, or within them, have done.
            if recorded.role == Role::Step || difference.aspect == Kind::Arguments {
                consequences.push(difference);
            } else {
                add(&mut verification.differences, difference);
            }
        }
        random_cells.extend(compared.random_cells);
        verification.networks.push(compared.network);
    }
    if verification.differences.is_empty() {
        for difference in consequences {
            add(&mut verification.differences, difference);
        }
    }
    note(
        verification,
        "Compared by dtype only, since they depend on random numbers",
        &Vec::from_iter(random_cells),
    );
    note(
        verification,
        "These now change an argument in place, which their callers see",
        &Vec::from_iter(changers),
    );
    Vec::from_iter(missed)
}

/// The blocks of a network share their code, and so their faults.
fn add(differences: &mut Vec<Difference>, new: Difference) {
    let is_alike = |known: &&mut Difference| {
        (&known.class, &known.place) == (&new.class, &new.place)
            && discriminant(&known.mismatch) == discriminant(&new.mismatch)
    };
    match differences.iter_mut().find(is_alike) {
        Some(known) if (&known.cell, &known.test) == (&new.cell, &new.test) => {}
        Some(known) => known.alike += 1,
        None => differences.push(new),
    }
}

fn note(verification: &mut Verification, lead: &str, names: &[String]) {
    const MAX_NAMED: usize = 5;
    if names.is_empty() {
        return;
    }
    let named: Vec<String> = names
        .iter()
        .take(MAX_NAMED)
        .map(|name| format!("`{name}`"))
        .collect();
    let more = if names.len() > MAX_NAMED {
        format!(" and {} more", names.len() - MAX_NAMED)
    } else {
        String::new()
    };
    verification
        .notes
        .push(format!("{lead}: {}{more}.", named.join(", ")));
}

fn obstacle(old: &Recording, run: &Run, coverage: &Coverage, has_missed: bool) -> Option<Error> {
    if run.is_interrupted {
        return Some(Error::new(
            "the command was interrupted",
            "run `msmigrate verify` again, and let it end",
        ));
    }
    if run.recording.end == End::Lost || (has_missed && !run.faults.is_empty()) {
        return Some(Error::new(
            "not all of the recorded calls could be replayed",
            "see the notes for the cause",
        ));
    }
    if coverage.numbers > 0 || coverage.tests > 0 {
        return None;
    }
    if old.subjects.is_empty() {
        return Some(Error::new(
            "nothing was compared: the recording holds no call of a cell, and no passing test ran again",
            "record a command that calls the project's networks, or runs its tests",
        ));
    }
    Some(Error::new(
        "nothing was compared: this run made none of the recorded calls, or their results are random",
        "give `verify` the command that was recorded",
    ))
}
