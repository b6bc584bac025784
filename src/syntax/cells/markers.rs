//! The lines that start the cells of a joined text.

use crate::base::text::{Span, line_start, next_line_start};

/// Unicode keeps this character for a program's own use. The cell's number follows it.
pub const MARKER: &str = "#\u{FDD0}";

/// One cell in a joined text.
pub struct Cell {
    /// From 1, counting the cells of every kind.
    pub number: usize,
    /// With a line ending that is not the author's.
    pub code: Span,
}

pub fn is_joined(text: &str) -> bool {
    text.starts_with(MARKER)
}

/// Empty for an ordinary file.
pub fn cells(text: &str) -> Vec<Cell> {
    if !is_joined(text) {
        return Vec::new();
    }
    let markers: Vec<usize> = text.match_indices(MARKER).map(|(at, _)| at).collect();
    let ends = markers
        .iter()
        .skip(1)
        .map(|&next| line_start(text, next))
        .chain([text.len()]);
    let cell = |(&at, end): (&usize, usize)| {
        let start = next_line_start(text, at);
        let number = Span::new(at + MARKER.len(), start)
            .of(text)
            .trim()
            .parse()
            .ok()?;
        Some(Cell {
            number,
            code: Span::new(start, end),
        })
    };
    markers.iter().zip(ends).filter_map(cell).collect()
}
