//! What an experiment gives on the old release, and how another outcome differs from that.

use super::installed::Installed;
use crate::base::release::Release;
use crate::execute::proof::Outcome;
use crate::execute::proof::value::Value;
use crate::mine::behaviour::Symptom;
use crate::mine::experiment::Experiment;
use crate::project::error::Error;

/// Each run is a copy of one process, so without this a second run would draw the same numbers.
const RESEED: &str = "
import contextlib, sys
for _name, _module in list(sys.modules.items()):
    if _name.rpartition('.')[2] == 'random':
        with contextlib.suppress(Exception):
            _module.seed()
del contextlib, sys
";

/// The call is made twice, since a library's own generator may start from a fixed seed.
pub fn reseeded(experiment: &Experiment) -> String {
    format!("{RESEED}{}", experiment.repeating_program())
}

pub struct Expected {
    value: Value,
    /// Then only its types and shapes can be compared.
    pub is_random: bool,
}

impl Expected {
    /// Runs the experiment twice. None if it fails, or even the shape of its result is random.
    pub fn of(
        installed: &mut Installed,
        old: Release,
        experiment: &Experiment,
    ) -> Result<Option<Self>, Error> {
        let Ok(value) = installed.outcome(old, experiment.program())? else {
            return Ok(None);
        };
        let Ok(again) = installed.outcome(old, reseeded(experiment))? else {
            return Ok(None);
        };
        let is_random = experiment.sets_seed() || value.difference(&again).is_some();
        Ok(reshaped(&value, &again)
            .is_none()
            .then_some(Self { value, is_random }))
    }

    pub fn is_met_by(&self, outcome: &Outcome) -> bool {
        outcome
            .as_ref()
            .is_ok_and(|new| self.agree(&self.value, new))
    }

    pub fn agree(&self, old: &Value, new: &Value) -> bool {
        if self.is_random {
            reshaped(old, new).is_none()
        } else {
            old.difference(new).is_none()
        }
    }

    /// The kind of a difference, and the difference in words.
    pub fn symptom(&self, outcome: &Outcome) -> (Symptom, String) {
        let new = match outcome {
            Ok(new) => new,
            Err(error) => return (Symptom::Raises, failure(error)),
        };
        let (old_part, new_part) = reshaped(&self.value, new).unwrap_or((&self.value, new));
        let difference = format!(
            "in its own example, {}",
            old_part.difference(new_part).unwrap_or_default()
        );
        let symptom = match (&self.value, dtype(&self.value), dtype(new)) {
            _ if reshaped(&self.value, new).is_none() => Symptom::Values,
            (_, Some(old), Some(new)) if old != new => Symptom::Dtype(old.into()),
            (Value::Container { items, .. }, None, _) => Symptom::Structure(Some(items.len())),
            _ => Symptom::Structure(None),
        };
        (symptom, difference)
    }
}

/// It names the exception, and leaves out the library's sentence.
fn failure(error: &str) -> String {
    match error
        .split([':', '\n'])
        .next()
        .filter(|name| !name.is_empty() && !name.contains(' '))
    {
        Some(exception) => format!("its own example now raises {exception}"),
        None => "its own example now crashes or hangs".into(),
    }
}

/// The first parts that differ in type, shape or length.
fn reshaped<'v>(old: &'v Value, new: &'v Value) -> Option<(&'v Value, &'v Value)> {
    match (old, new) {
        (Value::Exact(_), Value::Exact(_)) => None,
        _ if old.form() != new.form() => Some((old, new)),
        (Value::Container { items: before, .. }, Value::Container { items: after, .. }) => {
            if before.len() != after.len() {
                return Some((old, new));
            }
            before
                .iter()
                .zip(after)
                .find_map(|(old, new)| reshaped(old, new))
        }
        _ => None,
    }
}

/// Of an array, whose form reads `array of int32 with shape (2,)`.
fn dtype(value: &Value) -> Option<&str> {
    let (kind, _) = value.form().split_once(" with shape ")?;
    kind.rsplit(' ').next()
}
