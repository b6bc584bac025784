//! Shows a notebook's cells as their author wrote them.

use crate::syntax::cells;

/// What to compare: each cell of a notebook that differs, with its number, or the whole of another file.
pub fn changed_parts(before: &str, after: &str) -> Vec<(Option<usize>, String, String)> {
    if !cells::is_joined(before) {
        return vec![(None, before.into(), after.into())];
    }
    let ended = |code: String| if code.is_empty() { code } else { code + "\n" };
    let pairs = cells::split(before)
        .into_iter()
        .zip(cells::split(after))
        .filter(|(old, new)| old != new);
    pairs
        .map(|((number, old), (_, new))| (Some(number), ended(old), ended(new)))
        .collect()
}
