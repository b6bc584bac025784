//! What a comparison of two runs has found.

use serde::Serialize;

use super::observation::Mismatch;
use super::tolerance::Tolerances;
use crate::execute::recording::format::{End, Failure, Kind, LineRange, Place};
use crate::execute::recording::numbers::Sampling;
use crate::project::error::Error;

pub struct Verification {
    pub old_release: Option<String>,
    pub new_release: Option<String>,
    pub differences: Vec<Difference>,
    /// Those that passed before, and do not now.
    pub tests: Vec<FailingTest>,
    /// If it failed, and did not before.
    pub command: Option<FailingCommand>,
    pub coverage: Coverage,
    pub sampling: Sampling,
    pub tolerances: Tolerances,
    pub networks: Vec<Network>,
    /// What was not compared, and other things to know.
    pub notes: Vec<String>,
    /// Why the lack of differences would not show that the runs are the same.
    pub obstacle: Option<Error>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Same,
    Differs,
    NotCompared,
}

impl Verification {
    pub fn verdict(&self) -> Verdict {
        if !self.differences.is_empty() || !self.tests.is_empty() || self.command.is_some() {
            return Verdict::Differs;
        }
        if self.obstacle.is_some() {
            Verdict::NotCompared
        } else {
            Verdict::Same
        }
    }
}

/// The first thing that is not as recorded in one cell.
#[derive(Serialize)]
pub struct Difference {
    /// The outermost cell's class, and the attributes that lead from there.
    pub cell: String,
    pub class: String,
    #[serde(flatten)]
    pub place: Option<Place>,
    pub made_at: Option<Place>,
    /// The test that called it, or nothing.
    pub test: String,
    pub aspect: Kind,
    /// Which of several values.
    pub part: String,
    /// For an input: the child that gets it.
    pub callee: Option<String>,
    /// For an input or an argument.
    pub called_at: Option<Place>,
    /// Of the outermost cell, from 1.
    pub call: usize,
    pub compiled: bool,
    /// The cell has begun or ceased to change an argument in place, and its caller's values show that.
    pub changes_input: bool,
    pub mismatch: Mismatch,
    /// How many more cells of the same code differ in the same way.
    pub alike: usize,
    pub rules: Vec<Explanation>,
    #[serde(skip)]
    pub code: Vec<LineRange>,
}

/// A finding of the migration, in the code of a cell that differs.
#[derive(Serialize)]
pub struct Explanation {
    pub rule: String,
    #[serde(flatten)]
    pub place: Place,
    pub message: String,
    pub advice: String,
}

#[derive(Serialize)]
pub struct FailingTest {
    pub id: String,
    pub failure: Failure,
}

#[derive(Serialize)]
pub struct FailingCommand {
    pub end: End,
    pub failure: Option<Failure>,
}

/// How much was compared.
#[derive(Default, Serialize)]
pub struct Coverage {
    pub cells: usize,
    pub calls: usize,
    pub compiled_calls: usize,
    pub gradients: usize,
    pub optimizer_steps: usize,
    pub tests: usize,
    pub numbers: usize,
}

/// One outermost cell.
#[derive(Serialize)]
pub struct Network {
    pub class: String,
    pub test: String,
    pub training: bool,
    /// In the order in which they finished.
    pub layers: Vec<Layer>,
}

#[derive(Serialize)]
pub struct Layer {
    pub cell: String,
    pub class: String,
    /// The largest error as a multiple of its tolerance. None if no numbers were compared.
    pub excess: Option<f64>,
    pub differs: bool,
}
