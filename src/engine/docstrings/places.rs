//! Keeps the `path:line` in a reason true, when examples and code of one file have both changed.

use crate::engine::finding::{Finding, Status};

/// `renumber` gets the text before a `:line` and that line. It gives how much of the text to replace, and by what.
pub fn correct(finding: &mut Finding, renumber: impl Fn(&str, usize) -> Option<(usize, String)>) {
    let (Status::Manual(left) | Status::UnsafeFix(left)) = &mut finding.status else { return };
    let mut parts = left.reason.split(':');
    let mut reason = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let rest = part.trim_start_matches(|next: char| next.is_ascii_digit());
        match part[..part.len() - rest.len()].parse().ok().and_then(|line| renumber(&reason, line)) {
            Some((length, place)) => {
                reason.truncate(reason.len() - length);
                reason.extend([&place, rest]);
            }
            None => reason.extend([":", part]),
        }
    }
    left.reason = reason;
}

/// Whether a text ends with this path, and not with a longer one.
pub fn ends_with_path(text: &str, path: &str) -> bool {
    text.strip_suffix(path).is_some_and(|before| before.is_empty() || before.ends_with([' ', '(']))
}
