//! What is put around IPython's syntax to make it Python, and how it is found again.

use super::markers::{MARKER, is_joined};
use crate::base::text::{Edit, Span, line_end, line_start};

/// Starts a comment that hides the rest of a line. A letter for the kind follows, then the length of the code that
/// stands in for the line, and a space.
const HIDER: &str = "#\u{FDD1}";
/// A name of which nothing is known.
pub const UNKNOWN: &str = "__msmigrate_magic__";
/// These make a string of a magic's name and options, and leave the code after them in sight.
pub const AROUND_STATEMENT: [&str; 2] = ["with __msmigrate_magic__('", "', __msmigrate_magic__):"];
pub const AROUND_VALUE: [&str; 2] = ["__msmigrate_magic__ and ('", "', __msmigrate_magic__) and "];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hidden {
    Magic,
    /// `%run`, which runs another file in the same process.
    Run,
    /// The line at which code turns out to be invalid.
    Fault,
    /// Another line of that code.
    Invalid,
    /// A line of a cell that the notebook's own Python does not run.
    Foreign,
}

const LETTERS: [(Hidden, char); 5] = [
    (Hidden::Magic, 'm'),
    (Hidden::Run, 'r'),
    (Hidden::Fault, 'f'),
    (Hidden::Invalid, 'i'),
    (Hidden::Foreign, 'x'),
];

/// What goes in front of a line, so that Python sees `stand_in` in its place.
pub fn hider(kind: Hidden, stand_in: &str) -> String {
    let letter: String = LETTERS
        .iter()
        .filter(|(known, _)| *known == kind)
        .map(|(_, letter)| letter)
        .collect();
    format!("{stand_in}{HIDER}{letter}{} ", stand_in.len())
}

pub fn is_reserved_in(source: &str) -> bool {
    [MARKER, HIDER, UNKNOWN]
        .iter()
        .any(|reserved| source.contains(reserved))
}

fn hiders(text: &str) -> impl Iterator<Item = (Hidden, Span)> {
    let searched = if is_joined(text) { text } else { "" };
    searched.match_indices(HIDER).filter_map(|(at, _)| {
        let (label, _) = text[at + HIDER.len()..].split_once(' ')?;
        let (kind, length) = LETTERS
            .iter()
            .find_map(|&(kind, letter)| Some((kind, label.strip_prefix(letter)?)))?;
        let start = at
            .checked_sub(length.parse().ok()?)
            .filter(|&start| start >= line_start(text, at))?;
        Some((kind, Span::new(start, at + HIDER.len() + label.len() + 1)))
    })
}

/// The author's text that IPython runs, and Python does not see. Empty for an ordinary file.
pub fn hidden_lines(text: &str) -> impl Iterator<Item = (Hidden, Span)> {
    all_hidden_lines(text).filter(|(kind, _)| *kind != Hidden::Foreign)
}

/// Whether a statement stands for a `%run`.
pub fn is_run(text: &str, statement: Span) -> bool {
    hiders(text).any(|(kind, hider)| kind == Hidden::Run && hider.start() == statement.start())
}

pub(super) fn all_hidden_lines(text: &str) -> impl Iterator<Item = (Hidden, Span)> {
    hiders(text).map(|(kind, hider)| (kind, Span::new(hider.end(), line_end(text, hider.end()))))
}

/// The edits that take all scaffolding away, except the cells' markers.
pub fn removals(text: &str) -> Vec<Edit> {
    let mut spans: Vec<Span> = hiders(text).map(|(_, span)| span).collect();
    for piece in AROUND_STATEMENT
        .into_iter()
        .chain(AROUND_VALUE)
        .filter(|_| is_joined(text))
    {
        spans.extend(
            text.match_indices(piece)
                .map(|(at, _)| Span::new(at, at + piece.len())),
        );
    }
    spans.sort();
    spans.dedup_by(|next, kept| next.start() < kept.end());
    spans.into_iter().map(Edit::delete).collect()
}
