//! Compares the two replays of one outermost cell.

use std::collections::{BTreeMap, BTreeSet};

use super::blame::{self, Suspect};
use super::observation::{Comparer, Mismatch, Outcome, Surroundings};
use super::result::{Coverage, Difference, Layer, Network};
use crate::execute::recording::format::{Cell, Kind, Observation, Role, Subject};

type Key<'a> = (Kind, &'a str, usize, usize, bool);

pub struct Compared {
    pub differences: Vec<Difference>,
    pub network: Network,
    /// The cells whose values could not be compared, since they draw random numbers.
    pub random_cells: BTreeSet<String>,
    /// Whether the outermost cell has begun to change an argument in place.
    pub changes_input: bool,
}

pub fn compare(
    old: &Subject,
    new: &Subject,
    comparer: &Comparer,
    coverage: &mut Coverage,
) -> Compared {
    let mut walk = Walk::new(old, new, comparer);
    for observation in &new.observations {
        walk.visit(observation, coverage);
    }
    coverage.cells += walk
        .layers
        .iter()
        .filter(|(_, excess)| excess.is_some())
        .count();
    let culprits = blame::culprits(walk.suspects, &walk.compiled);
    let mut layers = Vec::new();
    for (path, excess) in walk.layers {
        let differs = culprits.iter().any(|culprit| culprit.cell == path);
        let excess = excess.map(|excess| if differs { excess } else { excess.min(1.0) });
        layers.push(Layer {
            cell: name(new, path),
            class: class(new, path),
            excess,
            differs,
        });
    }
    Compared {
        differences: culprits
            .into_iter()
            .map(|culprit| difference(new, culprit))
            .collect(),
        network: Network {
            class: new.class.clone(),
            test: new.test.clone(),
            training: new.training,
            layers,
        },
        random_cells: walk
            .random_cells
            .iter()
            .map(|path| name(new, path))
            .collect(),
        changes_input: walk
            .changers
            .iter()
            .any(|changer| changer.cell.is_empty() && changer.changes_input),
    }
}

struct Walk<'a> {
    role: Role,
    comparer: &'a Comparer<'a>,
    recorded: BTreeMap<Key<'a>, &'a Observation>,
    surroundings: BTreeMap<&'a str, Surroundings>,
    callers: BTreeMap<&'a str, &'a str>,
    /// The calls in which a random or a wrong value could not be replaced, so that the rest says nothing.
    spoiled_calls: BTreeSet<usize>,
    /// The outputs of cells that change an argument in place in one run only.
    changers: Vec<&'a Observation>,
    suspects: Vec<Suspect<'a>>,
    compiled: Vec<&'a Observation>,
    random_cells: BTreeSet<&'a str>,
    layers: Vec<(&'a str, Option<f64>)>,
}

impl<'a> Walk<'a> {
    fn new(old: &'a Subject, new: &'a Subject, comparer: &'a Comparer<'a>) -> Self {
        let mut callers = BTreeMap::new();
        let mut layers = Vec::new();
        let mut finished = BTreeSet::new();
        for observation in &new.observations {
            if let Some(caller) = &observation.caller {
                callers.insert(observation.cell.as_str(), caller.as_str());
            }
            if observation.kind == Kind::Output && finished.insert(&observation.cell) {
                layers.push((observation.cell.as_str(), None));
            }
        }
        Self {
            role: new.role,
            comparer,
            recorded: old
                .observations
                .iter()
                .map(|observation| (key(observation), observation))
                .collect(),
            surroundings: surroundings(old, comparer),
            callers,
            spoiled_calls: BTreeSet::new(),
            changers: Vec::new(),
            suspects: Vec::new(),
            compiled: Vec::new(),
            random_cells: BTreeSet::new(),
            layers,
        }
    }

    fn counterpart(&self, new: &'a Observation) -> Option<&'a Observation> {
        let (kind, cell, call, turn, compiled) = key(new);
        // An inner cell is compiled by itself only while verifying.
        let compiled = compiled && cell.is_empty();
        let old = *self.recorded.get(&(kind, cell, call, turn, compiled))?;
        // An optimizer's arguments are some cell's gradients, and a library keeps buffers as it likes.
        let is_only_replayed =
            kind == Kind::Buffers || (kind == Kind::Arguments && self.role == Role::Optimizer);
        (old.failure.is_none() && !is_only_replayed).then_some(old)
    }

    fn visit(&mut self, new: &'a Observation, coverage: &mut Coverage) {
        let Some(old) = self.counterpart(new) else {
            return;
        };
        let is_traced =
            !new.compiled && matches!(new.kind, Kind::Input | Kind::Output | Kind::State);
        let is_spoiled = is_traced && self.spoiled_calls.contains(&new.call);
        if is_spoiled && !self.suspects.is_empty() {
            return;
        }
        let is_random = old.random || new.random || is_spoiled;
        let around = self
            .surroundings
            .get(new.author())
            .copied()
            .unwrap_or_default();
        let outcome = self.comparer.compare(old, new, is_random, around);
        if is_traced && new.carried && (is_random || outcome.mismatch.is_some()) {
            self.spoiled_calls.insert(new.call);
        }
        if is_random {
            self.random_cells.insert(new.author());
        } else if new.compiled {
            self.compiled.push(new);
        }
        count(new, &outcome, coverage);
        self.add_to_layer(new.author(), outcome.excess);
        if let Some((part, mismatch)) = outcome.mismatch {
            let changer = self
                .changer(new)
                .filter(|_| matches!(mismatch, Mismatch::Values(_)));
            let cell = changer.unwrap_or(new.author());
            self.add_to_layer(cell, outcome.excess);
            self.suspects.push(Suspect {
                cell,
                observation: new,
                part,
                mismatch,
                changes_input: changer.is_some(),
            });
        }
        if is_traced && new.kind == Kind::Output && new.changes_input != old.changes_input {
            self.changers.push(new);
        }
    }

    /// A child of the observation's author that has changed an argument earlier in the same call, in one run only.
    fn changer(&self, new: &Observation) -> Option<&'a str> {
        let is_childs = |changer: &&&Observation| {
            changer.call == new.call
                && self.callers.get(changer.cell.as_str()) == Some(&new.author())
        };
        let changer = self
            .changers
            .iter()
            .find(is_childs)
            .filter(|_| !new.compiled)?;
        Some(&changer.cell)
    }

    fn add_to_layer(&mut self, cell: &'a str, excess: Option<f64>) {
        let Some(excess) = excess else { return };
        match self.layers.iter_mut().find(|(path, _)| *path == cell) {
            Some((_, largest)) => *largest = Some(largest.unwrap_or(0.0).max(excess)),
            None => self.layers.push((cell, Some(excess))),
        }
    }
}

fn key(observation: &Observation) -> Key<'_> {
    (
        observation.kind,
        &observation.cell,
        observation.call,
        observation.turn,
        observation.compiled,
    )
}

/// A result in float32 is no more exact than the float16 that it was computed from.
fn surroundings<'a>(old: &'a Subject, comparer: &Comparer) -> BTreeMap<&'a str, Surroundings> {
    let mut found: BTreeMap<&str, Surroundings> = BTreeMap::new();
    for observation in old
        .observations
        .iter()
        .filter(|observation| observation.call == 0)
    {
        let tolerances = observation
            .values
            .values()
            .filter_map(|value| comparer.tolerances.of(&value.dtype));
        let tolerance = tolerances.fold(0.0, f64::max);
        for cell in [observation.cell.as_str(), observation.author()] {
            let around = found.entry(cell).or_default();
            around.tolerance = around.tolerance.max(tolerance);
        }
        if matches!(observation.kind, Kind::Input | Kind::Arguments) && observation.turn == 0 {
            found.entry(&observation.cell).or_default().input_size = comparer.size_of(observation);
        }
    }
    found
}

fn count(new: &Observation, outcome: &Outcome, coverage: &mut Coverage) {
    coverage.numbers += outcome.numbers;
    if outcome.excess.is_none() && outcome.mismatch.is_none() {
        return;
    }
    match new.kind {
        Kind::Output | Kind::Inference if new.compiled => coverage.compiled_calls += 1,
        Kind::Output => coverage.calls += 1,
        Kind::Gradient | Kind::Step => coverage.gradients += new.values.len(),
        Kind::Update => coverage.optimizer_steps += 1,
        _ => {}
    }
}

fn difference(subject: &Subject, culprit: Suspect) -> Difference {
    let observation = culprit.observation;
    let cell = placed_cell(subject, culprit.cell);
    Difference {
        cell: name(subject, culprit.cell),
        class: class(subject, culprit.cell),
        place: cell
            .and_then(|cell| cell.place.clone())
            .or(observation.place.clone()),
        made_at: cell.and_then(|cell| cell.made_at.clone()),
        test: subject.test.clone(),
        aspect: observation.kind,
        part: culprit.part,
        callee: observation
            .caller
            .as_ref()
            .map(|_| name(subject, &observation.cell)),
        called_at: observation.place.clone(),
        call: observation.call + 1,
        compiled: observation.compiled,
        changes_input: culprit.changes_input,
        mismatch: culprit.mismatch,
        alike: 0,
        rules: Vec::new(),
        code: cell.map(|cell| cell.code.clone()).unwrap_or_default(),
    }
}

/// The cell, or else the nearest one around it that has a place in the user's code.
fn placed_cell<'s>(subject: &'s Subject, mut path: &str) -> Option<&'s Cell> {
    loop {
        let found = subject
            .cells
            .iter()
            .find(|cell| cell.path == path && cell.place.is_some());
        if found.is_some() || path.is_empty() {
            return found;
        }
        path = path.rsplit_once('.').map_or("", |(outer, _)| outer);
    }
}

fn name(subject: &Subject, path: &str) -> String {
    if path.is_empty() {
        subject.class.clone()
    } else {
        format!("{}.{path}", subject.class)
    }
}

fn class(subject: &Subject, path: &str) -> String {
    subject
        .cells
        .iter()
        .find(|cell| cell.path == path)
        .map_or(&subject.class, |cell| &cell.class)
        .clone()
}
