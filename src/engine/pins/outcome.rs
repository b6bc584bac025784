//! Adds a pin's finding and edits to the outcome of its file, which for `setup.py` may hold the engine's too.

use crate::base::text::{Edit, Span, apply};
use crate::engine::finding::{FileOutcome, Finding, Left, Status};
use crate::engine::review::{Answer, Question};

pub fn add(
    outcome: &mut FileOutcome,
    mut finding: Finding,
    edits: Vec<Edit>,
    ask: &mut dyn FnMut(&Question) -> Answer,
) {
    let mut all = [&outcome.edits[..], &edits].concat();
    all.sort_by_key(|edit| edit.span);
    let left = |cause, reason: &str| {
        let advice = "Run the command again, or edit the pin by hand.".into();
        Status::Manual(Left { cause, reason: reason.into(), advice })
    };
    if all.windows(2).any(|pair| pair[0].span.end() > pair[1].span.start()) {
        finding.status = left("too-complex", "another fix changes the same text");
    } else if finding.status == Status::Fixed {
        let texts = vec![(outcome.file, apply(&outcome.text, &outcome.edits), apply(&outcome.text, &all))];
        match ask(&Question { fixes: vec![(outcome.file, &finding)], texts, progress: (0, 1) }) {
            Answer::Yes | Answer::All => {
                for later in outcome.findings.iter_mut().filter(|it| it.before.start() >= finding.before.end()) {
                    later.after = Span::new(shifted(later.after.start(), &edits), shifted(later.after.end(), &edits));
                }
                outcome.edits = all;
            }
            Answer::No | Answer::Quit => finding.status = left("declined", "you declined this fix"),
        }
    }
    let (start, end) = (finding.before.start(), finding.before.end());
    let until = |count| &outcome.edits[..count];
    let start = match outcome.edits.iter().position(|edit| edit.span.end() > start) {
        Some(next) => shifted(start.min(outcome.edits[next].span.start()), until(next)),
        None => shifted(start, &outcome.edits),
    };
    let end = shifted(end, until(outcome.edits.partition_point(|edit| edit.span.start() <= end)));
    finding.after = Span::new(start, end.max(start));
    outcome.findings.push(finding);
    outcome.findings.sort_by_key(|finding| finding.before.start());
}

/// Where an offset lies after edits that come before it.
fn shifted(offset: usize, edits: &[Edit]) -> usize {
    let added: usize = edits.iter().map(|edit| edit.text.len()).sum();
    (offset + added).saturating_sub(edits.iter().map(|edit| edit.span.end() - edit.span.start()).sum())
}
