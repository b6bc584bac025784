//! Shows a notebook's cells as their author wrote them.

use crate::base::revision::Revision;
use crate::base::text::{Edit, Span, apply};
use crate::engine::finding::FileOutcome;
use crate::syntax::cells;

/// The outcome without the scaffolding around magics.
pub fn as_written(mut outcome: FileOutcome) -> FileOutcome {
    if !cells::is_joined(&outcome.text) {
        return outcome;
    }
    let bare = |text: &str| {
        let removals = cells::removals(text);
        (apply(text, &removals), Revision::new(text.len(), &removals))
    };
    let ((before, to_before), (after, to_after)) = (bare(&outcome.text), bare(&apply(&outcome.text, &outcome.edits)));
    for finding in &mut outcome.findings {
        (finding.before, finding.after) = (to_before.forward(finding.before), to_after.forward(finding.after));
    }
    if !outcome.edits.is_empty() {
        outcome.edits = vec![Edit::replace(Span::new(0, before.len()), after)];
    }
    outcome.text = before;
    outcome
}

/// What to compare: each cell of a notebook that differs, with its number, or the whole of another file.
pub fn changed_parts(before: &str, after: &str) -> Vec<(Option<usize>, String, String)> {
    if !cells::is_joined(before) {
        return vec![(None, before.into(), after.into())];
    }
    let ended = |code: String| if code.is_empty() { code } else { code + "\n" };
    let pairs = cells::split(before).into_iter().zip(cells::split(after)).filter(|(old, new)| old != new);
    pairs.map(|((number, old), (_, new))| (Some(number), ended(old), ended(new))).collect()
}
