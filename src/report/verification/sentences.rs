//! The words that the text and the page share. Code stands between backticks.

use crate::execute::compare::distance::Distance;
use crate::execute::compare::observation::Mismatch;
use crate::execute::compare::result::{
    Coverage, Difference, FailingCommand, Verdict, Verification,
};
use crate::execute::recording::format::{End, Failure, Kind};
use crate::execute::recording::numbers::Sampling;
use crate::report::words::counted;

/// Up to this multiple of its tolerance, an error is called small.
const ROUNDING: f64 = 3.0;

pub fn verdict(verification: &Verification, library: &str) -> String {
    let release =
        |release: &Option<String>| format!("{library} {}", release.as_deref().unwrap_or_default());
    let (old, new) = (
        release(&verification.old_release),
        release(&verification.new_release),
    );
    let (old, new) = (old.trim_end(), new.trim_end());
    match verification.verdict() {
        Verdict::Same => format!("The same: the run on {new} matches the recording from {old}."),
        Verdict::NotCompared => "Could not compare.".into(),
        Verdict::Differs => {
            let mut parts = Vec::new();
            if !verification.differences.is_empty() {
                parts.push(counted(verification.differences.len(), "cell"));
            }
            if !verification.tests.is_empty() {
                parts.push(counted(verification.tests.len(), "test"));
            }
            if verification.command.is_some() {
                parts.push("the command's outcome".into());
            }
            format!(
                "Differs: the run on {new} is not as recorded on {old}, in {}.",
                parts.join(" and ")
            )
        }
    }
}

pub fn coverage(coverage: &Coverage) -> String {
    let mut parts = Vec::new();
    if coverage.calls > 0 {
        parts.push(format!(
            "{} of {}",
            counted(coverage.calls, "call"),
            counted(coverage.cells, "cell")
        ));
    }
    let others = [
        (coverage.compiled_calls, "compiled call"),
        (coverage.gradients, "gradient"),
        (coverage.optimizer_steps, "optimizer step"),
        (coverage.tests, "test"),
    ];
    for (count, noun) in others {
        if count > 0 {
            parts.push(counted(count, noun));
        }
    }
    if coverage.numbers > 0 {
        parts.push(format!("{} in all", counted(coverage.numbers, "number")));
    }
    if parts.is_empty() {
        "Compared nothing.".into()
    } else {
        format!("Compared {}.", parts.join(", "))
    }
}

pub fn sampling(sampling: Sampling) -> Option<String> {
    let mut parts = Vec::new();
    if sampling.repeated > 0 {
        let arrays = counted(sampling.repeated, "array");
        parts.push(format!(
            "of {arrays} of weights or inputs only the first numbers are kept, and repeated"
        ));
    }
    if sampling.thinned > 0 {
        parts.push(format!(
            "of {} only evenly spaced numbers are kept",
            counted(sampling.thinned, "result")
        ));
    }
    let help = "`record --max-size` raises the limit.";
    (!parts.is_empty()).then(|| {
        format!(
            "The recording is sampled to fit its limit: {}. {help}",
            parts.join("; ")
        )
    })
}

pub fn notes(verification: &Verification) -> Vec<String> {
    verification
        .notes
        .iter()
        .cloned()
        .chain(sampling(verification.sampling))
        .collect()
}

pub fn heading(difference: &Difference) -> String {
    let Difference { cell, class, .. } = difference;
    if cell == class {
        format!("`{cell}`")
    } else {
        format!("`{cell}` ({class})")
    }
}

/// Such as "its output has the dtype float32, and had int32".
pub fn what(difference: &Difference) -> String {
    let subject = subject(difference);
    match &difference.mismatch {
        Mismatch::Raises(raised) => format!("it raises {}", failure(raised)),
        Mismatch::Structure { was, now } => format!("{subject} is {now}, and was {was}"),
        Mismatch::Dtype { was, now } => format!("{subject} has the dtype {now}, and had {was}"),
        Mismatch::Shape { was, now } => format!("{subject} has the shape {now:?}, and had {was:?}"),
        Mismatch::Text { was, now } => format!("{subject} is `{now}`, and was `{was}`"),
        Mismatch::Values(distance) => format!("{subject} {}", how_far(distance)),
    }
}

fn subject(difference: &Difference) -> String {
    let part = &difference.part;
    let named = if part.is_empty() {
        String::new()
    } else {
        format!(" `{part}`")
    };
    let callee = difference.callee.as_deref().unwrap_or_default();
    if difference.changes_input {
        return "it changes an argument in place in only one of the runs, so a later value of its caller".into();
    }
    match difference.aspect {
        Kind::Weights | Kind::Buffers if part.is_empty() => "its set of weights".into(),
        Kind::Weights | Kind::Buffers => format!("its weight{named}"),
        Kind::Variables | Kind::Constants => format!("its constant{named}"),
        Kind::Arguments => format!("the argument{named} that it is given"),
        Kind::Input | Kind::Step => format!("the argument{named} that it passes to `{callee}`"),
        Kind::Output | Kind::Inference => format!("its output{named}"),
        Kind::State => format!("its state{named} after the call"),
        Kind::Gradient => format!("its gradient by{named}"),
        Kind::LearningRate => "its learning rate".into(),
        Kind::Update => format!("its update of the weight{named}"),
    }
}

fn how_far(distance: &Distance) -> String {
    let Distance {
        relative,
        tolerance,
        was,
        now,
        off,
        compared,
    } = *distance;
    let (was, now) = (number(was), number(now));
    let allowed = if tolerance > 0.0 {
        format!("tolerance {tolerance:.0e}")
    } else {
        "it must be exact".into()
    };
    let error = format!("relative error {relative:.1e}, {allowed}");
    if compared == 1 {
        return format!("is {now}, and was {was} ({error})");
    }
    format!("is off in {off} of {compared} numbers; the worst is {now}, and was {was} ({error})")
}

fn number(number: f64) -> String {
    if number.fract() == 0.0 && number.abs() < 1e15 {
        return format!("{number}");
    }
    let short: f64 = format!("{number:.5e}").parse().unwrap_or(number);
    if (1e-4..1e6).contains(&short.abs()) {
        format!("{short}")
    } else {
        format!("{short:e}")
    }
}

/// When and where it was seen.
pub fn circumstances(difference: &Difference) -> Vec<String> {
    let mut parts = Vec::new();
    match difference.aspect {
        Kind::Weights | Kind::Buffers | Kind::Variables | Kind::Constants => {
            parts.push("before the first call".into())
        }
        Kind::LearningRate | Kind::Update => parts.push(format!("in step {}", difference.call)),
        _ => parts.push(format!("in call {}", difference.call)),
    }
    if difference.compiled {
        parts.push("compiled".into());
    }
    if let Some(place) = &difference.called_at {
        parts.push(format!("passed at {place}"));
    }
    if let Some(place) = difference
        .made_at
        .as_ref()
        .filter(|&place| Some(place) != difference.place.as_ref())
    {
        parts.push(format!("the cell is made at {place}"));
    }
    if !difference.test.is_empty() {
        parts.push(format!("in the test `{}`", difference.test));
    }
    if difference.alike > 0 {
        parts.push(format!(
            "likewise in {}",
            counted(difference.alike, "more cell")
        ));
    }
    if let Mismatch::Values(distance) = &difference.mismatch
        && distance.relative < ROUNDING * distance.tolerance
    {
        parts.push("so little may be rounding, which `--tolerance` can allow".into());
    }
    parts
}

pub fn failure(failure: &Failure) -> String {
    match &failure.place {
        Some(place) => format!("{} (at {place})", failure.text),
        None => failure.text.clone(),
    }
}

pub fn command(command: &FailingCommand) -> String {
    let end = match command.end {
        End::Exited(code) => format!("exits with {code}"),
        End::Killed => "is killed by a signal".into(),
        End::Stopped | End::Lost => "fails".into(),
    };
    let cause = command
        .failure
        .as_ref()
        .map(|failure| format!(": {}", failure.text))
        .unwrap_or_default();
    format!("the command {end}, and did not before{cause}")
}
