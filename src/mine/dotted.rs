//! Dotted paths.

pub use crate::syntax::lexical::{is_name, is_name_char};

/// The library's own name may start with an underscore.
pub fn is_public(path: &str) -> bool {
    !path.split('.').skip(1).any(|part| part.starts_with('_'))
}

/// Empty for a path of one part.
pub fn parent(path: &str) -> &str {
    path.rsplit_once('.').map_or("", |(parent, _)| parent)
}

pub fn first_part(path: &str) -> &str {
    path.split('.').next().unwrap_or(path)
}

pub fn last_part(path: &str) -> &str {
    path.rsplit('.').next().unwrap_or(path)
}

/// Whether `path` is `owner` or lies below it.
pub fn is_within(path: &str, owner: &str) -> bool {
    path.strip_prefix(owner)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// The owners of a path, outermost first.
pub fn owners(path: &str) -> impl DoubleEndedIterator<Item = &str> {
    path.match_indices('.').map(|(at, _)| &path[..at])
}

/// As `gd` does `garden`: two or three of its letters, in order, from the first.
pub fn abbreviates(short: &str, library: &str) -> bool {
    if !(2..=3).contains(&short.len()) || short.chars().next() != library.chars().next() {
        return false;
    }
    let mut letters = library.chars();
    short
        .chars()
        .all(|wanted| letters.any(|letter| letter == wanted))
}

/// The runs of letters, digits and underscores in a text.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|next| !is_name_char(next))
        .filter(|word| !word.is_empty())
}

pub fn mentions(text: &str, name: &str) -> bool {
    words(text).any(|word| word == name)
}
