//! Adds edits and findings to the outcome of a file, which for Python may already hold the engine's.

use crate::base::revision::Revision;
use crate::base::sources::FileId;
use crate::base::text::{Edit, apply};
use crate::rules::finding::{FileOutcome, Finding, Left, Status};

/// Shown a fix, and its file without and with it, tells whether to make it.
pub type Approve<'a> = &'a mut dyn FnMut(FileId, &Finding, [String; 2]) -> bool;

/// The outcome for a file, new if need be. None if the file was saved between its two readings.
pub fn of_file<'o>(
    outcomes: &'o mut Vec<FileOutcome>,
    file: FileId,
    text: &str,
) -> Option<&'o mut FileOutcome> {
    if !outcomes.iter().any(|outcome| outcome.file == file) {
        outcomes.push(FileOutcome {
            file,
            text: text.into(),
            edits: Vec::new(),
            findings: Vec::new(),
        });
    }
    outcomes
        .iter_mut()
        .rfind(|outcome| outcome.file == file && outcome.text == text)
}

/// Tells whether the finding is fixed.
pub fn add(
    outcome: &mut FileOutcome,
    mut finding: Finding,
    edits: &[Edit],
    approve: Approve,
) -> bool {
    if finding.status == Status::Fixed {
        match outcome.edits_with(edits) {
            None => finding.status = left("too-complex", "another fix changes the same text"),
            Some(all) => {
                let texts = [
                    apply(&outcome.text, &outcome.edits),
                    apply(&outcome.text, &all),
                ];
                if approve(outcome.file, &finding, texts) {
                    outcome.add_edits(edits);
                } else {
                    finding.status = left("declined", "you declined this fix");
                }
            }
        }
    }
    let is_fixed = finding.status == Status::Fixed;
    finding.after = Revision::new(outcome.text.len(), &outcome.edits).forward(finding.before);
    outcome.findings.push(finding);
    outcome
        .findings
        .sort_by_key(|finding| finding.before.start());
    is_fixed
}

fn left(cause: &'static str, reason: &str) -> Status {
    let advice = "Run the command again, or edit the pin by hand.".into();
    Status::Manual(Left {
        cause,
        reason: reason.into(),
        advice,
    })
}
