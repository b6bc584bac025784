//! What `msmigrate record` has kept, and what `--recording` could use of it.

use std::path::Path;

use super::style::{self, paint};
use super::verification;
use super::words::{counted, one_line};
use crate::execute::recording::format::{End, Kind, Recording, Role};
use crate::execute::recording::numbers::Sampling;
use crate::execute::sites::{Edited, Sites};

const MAX_EDITED: usize = 5;

pub fn render(
    recording: &Recording,
    faults: &[String],
    file: &Path,
    size: u64,
    library: &str,
) -> String {
    let release = recording
        .release
        .as_ref()
        .map(|release| format!(" on {library} {release}"))
        .unwrap_or_default();
    let heading = format!(
        "Recorded the run{release} in {} ({}).",
        file.display(),
        size_in_words(size)
    );
    let mut lines = vec![format!("It holds {}.", contents(recording))];
    lines.extend(verification::sampling(Sampling::of(recording)));
    if recording.skipped_subjects > 0 {
        let cells = counted(recording.skipped_subjects, "more outermost cell");
        lines.push(format!(
            "It leaves out {cells}, beyond the limits on size and on cells of one class."
        ));
    }
    match recording.end {
        End::Stopped => {
            lines.push("The command was stopped, and `verify` will stop it too.".into())
        }
        End::Exited(0) | End::Lost => {}
        End::Exited(code) => lines.push(format!("The command exited with {code}.")),
        End::Killed => lines.push("The command was killed by a signal.".into()),
    }
    if recording.subjects.is_empty() && recording.test_count() == 0 {
        lines.push(
            "No cell was called and no test ran, so `verify` will have nothing to compare.".into(),
        );
    }
    lines.extend(
        faults
            .iter()
            .map(|fault| format!("The hook failed: {fault}")),
    );
    let lines: String = lines.iter().map(|line| one_line(line) + "\n").collect();
    format!("{}\n{lines}", paint(style::GOOD, &one_line(&heading)))
}

pub fn use_notes(sites: &Sites) -> Vec<String> {
    let (trusted, files) = (counted(sites.trusted, "site"), counted(sites.files, "file"));
    let mut notes = vec![format!(
        "The recording gives the classes at {trusted} in {files}."
    )];
    if sites.edited.is_empty() {
        return notes;
    }
    let mut places: Vec<String> = sites
        .edited
        .iter()
        .take(MAX_EDITED)
        .map(edited_place)
        .collect();
    if sites.edited.len() > MAX_EDITED {
        places.push(format!("and {} more", sites.edited.len() - MAX_EDITED));
    }
    notes.push(format!(
        "It is not trusted where the code was edited since, other than by msmigrate: {}. Record again to use it there.",
        places.join(", ")
    ));
    notes
}

fn edited_place(Edited { path, line, name }: &Edited) -> String {
    if name.is_empty() {
        format!("the top level of {path}")
    } else {
        format!("`{name}` at {path}:{line}")
    }
}

fn contents(recording: &Recording) -> String {
    let (mut calls, mut gradients, mut steps) = (0, 0, 0);
    for subject in &recording.subjects {
        for observation in subject
            .observations
            .iter()
            .filter(|observation| observation.failure.is_none())
        {
            match observation.kind {
                Kind::Output | Kind::Inference if subject.role != Role::Optimizer => calls += 1,
                Kind::Gradient | Kind::Step => gradients += observation.values.len(),
                Kind::Update => steps += 1,
                _ => {}
            }
        }
    }
    let sites = recording
        .sources
        .iter()
        .map(|source| source.sites.len())
        .sum();
    format!(
        "{} of cells, {}, {}, {}, and the classes at {}",
        counted(calls, "call"),
        counted(gradients, "gradient"),
        counted(steps, "optimizer step"),
        counted(recording.test_count(), "test"),
        counted(sites, "site"),
    )
}

fn size_in_words(bytes: u64) -> String {
    if bytes < 1_000_000 {
        format!("{} kB", bytes.div_ceil(1000))
    } else {
        format!("{:.1} MB", bytes as f64 / 1e6)
    }
}
