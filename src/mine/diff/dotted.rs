//! Dotted paths.

use crate::syntax::lexical::is_name_char;

pub fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| !first.is_numeric()) && text.chars().all(is_name_char)
}

pub fn is_private(path: &str) -> bool {
    path.split('.').any(|part| part.starts_with('_'))
}

/// The owner, which may be empty, and the last part.
pub fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('.').unwrap_or(("", path))
}

/// Whether `path` is `owner` or lies below it.
pub fn is_within(path: &str, owner: &str) -> bool {
    path.strip_prefix(owner).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// The owners of a path, outermost first.
pub fn owners(path: &str) -> impl DoubleEndedIterator<Item = &str> {
    path.match_indices('.').map(|(at, _)| &path[..at])
}
