//! The content of a recording. The hook writes the same structures into its journals.
//!
//! Released for ever: a field may be added if it has a default, and any other change needs a new [`FORMAT`].

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::{Deserialize, Serialize};

pub const FORMAT: u32 = 1;

/// The bytes of arrays, by their digests.
pub type Data = BTreeMap<String, Vec<u8>>;

#[derive(Serialize, Deserialize)]
pub struct Recording {
    pub format: u32,
    /// The library's top-level module.
    pub library: String,
    /// As the library gives it. None if no process imported it.
    pub release: Option<String>,
    pub limits: Limits,
    pub end: End,
    /// The last exception that ended a process.
    pub failure: Option<Failure>,
    /// For each program that was stopped, how many outermost calls it took to see all that was kept.
    pub stop_points: BTreeMap<String, u64>,
    pub subjects: Vec<Subject>,
    /// How many more there were, beyond the limits.
    pub skipped_subjects: usize,
    pub tests: BTreeMap<String, Test>,
    pub sources: Vec<Source>,
    #[serde(skip)]
    pub data: Data,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Limits {
    /// Of each outermost cell.
    pub calls: u32,
    pub max_bytes: u64,
}

/// How the command ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum End {
    Exited(i32),
    /// By a signal that msmigrate did not get.
    Killed,
    /// By Ctrl-C, or because enough calls were seen.
    Stopped,
    /// A process died while the hook replayed its calls, so the command's own end is not known.
    Lost,
}

impl End {
    pub fn is_failure(self) -> bool {
        matches!(self, Self::Killed) || matches!(self, Self::Exited(code) if code != 0)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Place {
    /// With `/`, and relative to the folder that the command ran in if it lies there.
    pub path: String,
    pub line: usize,
}

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}:{}", self.path, self.line)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    pub text: String,
    pub place: Option<Place>,
}

/// An outermost cell, in one state of training, and what the replay of its first calls has shown.
#[derive(Serialize, Deserialize)]
pub struct Subject {
    pub role: Role,
    pub class: String,
    /// The test that called it, or nothing.
    pub test: String,
    /// The process's arguments, without folders.
    pub program: Vec<String>,
    pub training: bool,
    pub differentiated: bool,
    pub cells: Vec<Cell>,
    pub observations: Vec<Observation>,
    /// While verifying: the position of the recorded subject that this one replays.
    #[serde(default, skip_serializing)]
    pub replays: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Cell,
    Optimizer,
    /// A cell of the user's that holds an optimizer.
    Step,
}

#[derive(Serialize, Deserialize)]
pub struct Cell {
    /// The attributes that lead to it from the subject, with dots. Empty for the subject itself.
    pub path: String,
    pub class: String,
    /// Where its computation is defined if that is the user's code, and else where it was made.
    pub place: Option<Place>,
    pub made_at: Option<Place>,
    /// While verifying: its methods, and the functions that they name.
    #[serde(default, skip_serializing)]
    pub code: Vec<LineRange>,
}

#[derive(Clone, Deserialize)]
pub struct LineRange {
    pub path: String,
    pub first: usize,
    pub last: usize,
}

#[derive(Serialize, Deserialize)]
pub struct Observation {
    pub kind: Kind,
    pub cell: String,
    /// Which call of the subject, from 0.
    #[serde(default, skip_serializing_if = "is_default")]
    pub call: usize,
    /// Which call of the cell within that one.
    #[serde(default, skip_serializing_if = "is_default")]
    pub turn: usize,
    #[serde(default, skip_serializing_if = "is_default")]
    pub compiled: bool,
    /// By their positions and keys in the arguments or the result, with dots.
    #[serde(default)]
    pub values: BTreeMap<String, Value>,
    /// For an update: the weights before it.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub before: BTreeMap<String, Value>,
    /// The cell that computed the values, if that is another one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub caller: Option<String>,
    /// Of the call.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub place: Option<Place>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<Failure>,
    /// The values depend on random numbers.
    #[serde(default, skip_serializing_if = "is_default")]
    pub random: bool,
    /// The values were not replaced with the recorded ones, so what comes later in the call depends on them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub carried: bool,
    /// Rounding errors of several cells may have added up, or the cell magnifies them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub loose: bool,
    /// The cell has changed an argument in place.
    #[serde(default, skip_serializing_if = "is_default")]
    pub changes_input: bool,
}

impl Observation {
    /// The cell whose code computed the values.
    pub fn author(&self) -> &str {
        self.caller.as_deref().unwrap_or(&self.cell)
    }

    pub fn all_values(&self) -> impl Iterator<Item = &Value> {
        self.values.values().chain(self.before.values())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// Those that are trained, before the first call.
    Weights,
    /// The other weights.
    Buffers,
    /// Arrays in attributes and globals, which may be random.
    Variables,
    /// Arrays in attributes that must be the same in every run.
    Constants,
    /// What the program passed to the subject.
    Arguments,
    /// What a cell passed to a child.
    Input,
    Output,
    /// The compiled subject's output, with training switched off.
    Inference,
    /// The buffers after a call.
    State,
    Gradient,
    /// What a training step passed to its optimizer.
    Step,
    LearningRate,
    /// The weights after an optimizer's step.
    Update,
}

/// An array, or one of Python's plain values.
#[derive(Clone, Serialize, Deserialize)]
pub struct Value {
    /// Such as `tensor`, `ndarray`, `int` or `NoneType`.
    pub kind: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub dtype: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub shape: Vec<u64>,
    /// The digest of its bytes, which are little-endian and in row order. A sample has fewer than the shape asks for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub data: Option<String>,
    /// A sample has the first number, and then every so manyth.
    #[serde(default = "one", skip_serializing_if = "is_one")]
    pub step: u64,
    /// Of a plain value.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Test {
    pub outcome: Outcome,
    pub failure: Option<Failure>,
}

/// Of several reports on one test, the last in this order holds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// Its process ended before it did.
    Started,
    Skipped,
    Passed,
    Failed,
    /// Not a test, but a file or class whose tests could not be loaded or set up.
    Unloadable,
}

/// A file of the project as it ran.
#[derive(Serialize, Deserialize)]
pub struct Source {
    pub path: String,
    /// With `\n` for each line ending.
    pub text: String,
    pub sites: Vec<Site>,
}

/// An expression that was a receiver, an operand or an argument.
#[derive(Serialize, Deserialize)]
pub struct Site {
    pub start: Position,
    pub end: Position,
    pub seen: BTreeSet<Seen>,
}

/// A line from 1, and a count of UTF-8 bytes into it.
pub type Position = (usize, usize);

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Seen {
    /// The public name of a class of arrays, and else the module and the qualified name.
    pub class: String,
    /// In the order in which methods are looked up, without `object`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub bases: Vec<String>,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub dtype: String,
}

impl Recording {
    pub fn values(&self) -> impl Iterator<Item = &Value> {
        let observations = self
            .subjects
            .iter()
            .flat_map(|subject| &subject.observations);
        observations.flat_map(Observation::all_values)
    }

    pub fn digests(&self) -> BTreeSet<&str> {
        self.values()
            .filter_map(|value| value.data.as_deref())
            .collect()
    }

    /// Those that have run, as opposed to files and classes that failed.
    pub fn test_count(&self) -> usize {
        self.tests
            .values()
            .filter(|test| test.outcome != Outcome::Unloadable)
            .count()
    }
}

/// A digest becomes the name of a file.
pub fn is_digest(text: &str) -> bool {
    text.len() == 32 && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

fn one() -> u64 {
    1
}

fn is_one(number: &u64) -> bool {
    *number == 1
}
