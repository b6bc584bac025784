//! Compares what two replays saw at one point.

use serde::Serialize;

use super::distance::{self, Distance};
use super::tolerance::{self, Tolerances};
use crate::execute::recording::format::{Data, Failure, Kind, Observation, Value};
use crate::execute::recording::numbers;

/// How much wider the tolerance is where the errors of several cells add up, for a gradient, and for a step.
const LOOSE: f64 = 10.0;
const GRADIENT: f64 = 100.0;
const UPDATE: f64 = 3.0;
/// Beside a cell's inputs, or its largest gradient, a result this much smaller is what is left of a subtraction.
const FLOOR: f64 = 0.01;
/// Wider than this, a tolerance would pass anything.
const WIDEST: f64 = 0.25;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Mismatch {
    Raises(Failure),
    /// The names of the parts, or the class of one.
    Structure {
        was: String,
        now: String,
    },
    Dtype {
        was: String,
        now: String,
    },
    Shape {
        was: Vec<u64>,
        now: Vec<u64>,
    },
    Text {
        was: String,
        now: String,
    },
    Values(Distance),
}

#[derive(Default)]
pub struct Outcome {
    /// The first one, with the name of its value.
    pub mismatch: Option<(String, Mismatch)>,
    /// The largest error as a multiple of its tolerance. None if no numbers were compared.
    pub excess: Option<f64>,
    pub numbers: usize,
}

/// What a cell worked with, which tells how exact its results can be.
#[derive(Clone, Copy, Default)]
pub struct Surroundings {
    /// That of the coarsest dtype.
    pub tolerance: f64,
    pub input_size: f64,
}

pub struct Comparer<'a> {
    pub old_data: &'a Data,
    pub new_data: &'a Data,
    pub tolerances: &'a Tolerances,
}

impl Comparer<'_> {
    pub fn compare(
        &self,
        old: &Observation,
        new: &Observation,
        is_random: bool,
        around: Surroundings,
    ) -> Outcome {
        let mut outcome = Outcome::default();
        if let Some(failure) = &new.failure {
            outcome.mismatch =
                (!is_random).then(|| (String::new(), Mismatch::Raises(failure.clone())));
            return outcome;
        }
        let has_fixed_parts = matches!(
            new.kind,
            Kind::Weights | Kind::Output | Kind::Inference | Kind::Update
        );
        if has_fixed_parts && !is_random && !old.values.keys().eq(new.values.keys()) {
            outcome.mismatch = Some((
                String::new(),
                Mismatch::Structure {
                    was: parts(old),
                    now: parts(new),
                },
            ));
            return outcome;
        }
        let floor = FLOOR * self.largest(old, around);
        for (name, now) in &new.values {
            let Some(was) = old.values.get(name) else {
                continue;
            };
            let mismatch = match form_mismatch(new.kind, was, now, is_random) {
                Form::Differs(mismatch) => Some(mismatch),
                Form::IsAll => None,
                Form::Fits => self.content(name, old, new, around.tolerance, floor, &mut outcome),
            };
            if outcome.mismatch.is_none() {
                outcome.mismatch = mismatch.map(|mismatch| (name.clone(), mismatch));
            }
        }
        outcome
    }

    /// The size beside which the observation's numbers are judged.
    fn largest(&self, old: &Observation, around: Surroundings) -> f64 {
        match old.kind {
            Kind::Gradient | Kind::Step => self.size_of(old),
            Kind::Input | Kind::Output | Kind::Inference | Kind::State => {
                around.input_size.min(1.0)
            }
            _ => 0.0,
        }
    }

    /// That of the largest array of floats.
    pub fn size_of(&self, old: &Observation) -> f64 {
        const ENOUGH_BYTES: usize = 1 << 16;
        let mut largest = 0.0;
        for value in old
            .values
            .values()
            .filter(|value| self.tolerances.of(&value.dtype).is_some())
        {
            let bytes = numbers::bytes(value, self.old_data).unwrap_or_default();
            let numbers = numbers::decode(&value.dtype, &bytes[..bytes.len().min(ENOUGH_BYTES)]);
            largest = distance::root_mean_square(&numbers).max(largest);
        }
        largest
    }

    fn content(
        &self,
        name: &str,
        old: &Observation,
        new: &Observation,
        least_tolerance: f64,
        floor: f64,
        outcome: &mut Outcome,
    ) -> Option<Mismatch> {
        let (was, now) = (old.values.get(name)?, new.values.get(name)?);
        if was.kind != "float" && was.text.is_some() {
            outcome.numbers += 1;
            outcome.excess.get_or_insert(0.0);
            let (was, now) = (was.text.clone()?, now.text.clone()?);
            return (was != now).then_some(Mismatch::Text { was, now });
        }
        // Python's floats are mostly taken from tensors.
        let own = self.tolerances.of(if was.text.is_some() {
            "float32"
        } else {
            &was.dtype
        });
        let tolerance = own.map_or(0.0, |own| widened(own.max(least_tolerance), new));
        let distance = if was.data.is_some() && was.data == now.data && new.kind != Kind::Update {
            let bytes = numbers::bytes(was, self.old_data)?;
            Distance {
                compared: bytes.len() / numbers::word_bytes(&was.dtype)?,
                ..Distance::default()
            }
        } else {
            let (before, after) = (decoded(was, self.old_data)?, decoded(now, self.new_data)?);
            match new.kind {
                Kind::Gradient | Kind::Step => distance::overall(&before, &after, tolerance, floor),
                Kind::Update => {
                    let old_steps = steps(&before, &decoded(old.before.get(name)?, self.old_data)?);
                    let new_steps = steps(&after, &decoded(new.before.get(name)?, self.new_data)?);
                    // A step is only as exact as the weight that it was added to.
                    let rounding = 2.0 * tolerance::epsilon(&was.dtype);
                    distance::elementwise(&old_steps, &new_steps, tolerance, 0.0, |at| {
                        rounding * before[at].abs()
                    })
                }
                _ => distance::elementwise(&before, &after, tolerance, floor, |_| 0.0),
            }
        };
        outcome.numbers += distance.compared;
        let excess = if distance.relative == 0.0 {
            0.0
        } else {
            distance.relative / distance.tolerance
        };
        outcome.excess = Some(outcome.excess.unwrap_or(0.0).max(excess));
        distance.is_too_far().then_some(Mismatch::Values(distance))
    }
}

enum Form {
    Differs(Mismatch),
    /// There is no content to compare.
    IsAll,
    Fits,
}

fn form_mismatch(kind: Kind, was: &Value, now: &Value, is_random: bool) -> Form {
    if was.kind != now.kind {
        // A successor of the called cell may take other arguments.
        let may_differ =
            is_random || matches!(kind, Kind::Input | Kind::Arguments | Kind::Variables);
        let mismatch = Mismatch::Structure {
            was: was.kind.clone(),
            now: now.kind.clone(),
        };
        return if may_differ {
            Form::IsAll
        } else {
            Form::Differs(mismatch)
        };
    }
    if was.dtype != now.dtype {
        return Form::Differs(Mismatch::Dtype {
            was: was.dtype.clone(),
            now: now.dtype.clone(),
        });
    }
    if is_random || matches!(kind, Kind::Arguments | Kind::Variables) {
        return Form::IsAll;
    }
    if was.shape != now.shape {
        return Form::Differs(Mismatch::Shape {
            was: was.shape.clone(),
            now: now.shape.clone(),
        });
    }
    if kind == Kind::Weights || was.step != now.step {
        Form::IsAll
    } else {
        Form::Fits
    }
}

fn widened(tolerance: f64, new: &Observation) -> f64 {
    let factor = match new.kind {
        Kind::Gradient | Kind::Step => GRADIENT,
        Kind::Update => UPDATE,
        _ if new.loose => LOOSE,
        _ => 1.0,
    };
    (tolerance * factor).min(WIDEST.max(tolerance))
}

fn decoded(value: &Value, data: &Data) -> Option<Vec<f64>> {
    match &value.text {
        Some(text) => Some(vec![text.parse().ok()?]),
        None => Some(numbers::decode(&value.dtype, numbers::bytes(value, data)?)),
    }
}

fn steps(after: &[f64], before: &[f64]) -> Vec<f64> {
    after
        .iter()
        .zip(before)
        .map(|(after, before)| after - before)
        .collect()
}

fn parts(observation: &Observation) -> String {
    const MAX_NAMED: usize = 6;
    let names: Vec<&str> = observation.values.keys().map(String::as_str).collect();
    match names[..] {
        [""] => "one value".into(),
        [] => "nothing".into(),
        _ if names.len() > MAX_NAMED => format!("{} parts", names.len()),
        _ => format!("the parts {}", names.join(", ")),
    }
}
