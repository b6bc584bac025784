//! Of the mismatches in one subject, picks those that are causes and not consequences.

use super::observation::Mismatch;
use crate::execute::recording::format::{Kind, Observation};

/// An observation that is not as recorded.
pub struct Suspect<'a> {
    /// The path of the cell at fault.
    pub cell: &'a str,
    pub observation: &'a Observation,
    pub part: String,
    pub mismatch: Mismatch,
    pub changes_input: bool,
}

impl Suspect<'_> {
    /// Whether the cell's children gave it the recorded values, so that the fault lies in its own code.
    fn is_isolated(&self) -> bool {
        !self.observation.compiled && self.observation.kind != Kind::Gradient
    }

    fn raises(&self) -> bool {
        matches!(self.mismatch, Mismatch::Raises(_))
    }
}

/// At most one for each cell. `compiled` has the compiled calls that could be compared.
pub fn culprits<'a>(suspects: Vec<Suspect<'a>>, compiled: &[&Observation]) -> Vec<Suspect<'a>> {
    let counts: Vec<bool> = suspects
        .iter()
        .map(|suspect| counts(suspect, &suspects, compiled))
        .collect();
    let suspects = kept(suspects, counts);
    let is_innermost: Vec<bool> = suspects
        .iter()
        .map(|suspect| is_innermost(suspect, &suspects))
        .collect();
    let mut culprits: Vec<Suspect> = Vec::new();
    for suspect in kept(suspects, is_innermost) {
        if culprits.iter().all(|earlier| earlier.cell != suspect.cell) {
            culprits.push(suspect);
        }
    }
    culprits
}

fn kept(suspects: Vec<Suspect>, choices: Vec<bool>) -> Vec<Suspect> {
    suspects
        .into_iter()
        .zip(choices)
        .filter_map(|(suspect, is_kept)| is_kept.then_some(suspect))
        .collect()
}

/// A program that is compiled computes what its compiled form does. The other replays only say where to look.
fn counts(suspect: &Suspect, all: &[Suspect], compiled: &[&Observation]) -> bool {
    let compiled_suspect = |cell: &str| {
        all.iter()
            .find(|other| other.observation.compiled && other.cell == cell)
    };
    let whole = compiled_suspect("");
    if suspect.observation.compiled {
        return whole.is_some_and(|whole| whole.raises() || !suspect.raises());
    }
    if !matches!(suspect.observation.kind, Kind::Input | Kind::Output) {
        return true;
    }
    if suspect.raises() && !compiled.is_empty() {
        return whole.is_some_and(Suspect::raises);
    }
    let cell = suspect.observation.author();
    let is_rerun = |other: &&Observation| {
        other.kind == Kind::Output && other.cell == cell && other.call == suspect.observation.call
    };
    let is_first_turn = suspect.observation.kind == Kind::Input || suspect.observation.turn == 0;
    !(is_first_turn && compiled.iter().any(is_rerun)) || compiled_suspect(cell).is_some()
}

fn is_innermost(suspect: &Suspect, all: &[Suspect]) -> bool {
    suspect.is_isolated() || !all.iter().any(|other| holds(suspect.cell, other.cell))
}

fn holds(outer: &str, inner: &str) -> bool {
    inner != outer
        && (outer.is_empty()
            || inner
                .strip_prefix(outer)
                .is_some_and(|rest| rest.starts_with('.')))
}
