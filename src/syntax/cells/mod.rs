//! A notebook's code cells as one Python text, from which they can be read back.
//!
//! A marker line starts each cell, and what only IPython understands is wrapped in scaffolding that makes it Python.
//! Nothing that the author wrote is dropped, so the cells of an edited text are that text without the scaffolding.

mod foreign;
mod magics;
mod markers;
mod scaffold;

pub use foreign::foreign_cells;
use markers::MARKER;
pub use markers::{Cell, cells, is_joined};
pub use scaffold::{Hidden, hidden_lines, is_reserved_in, is_run, removals};

use crate::base::text::{Lines, Span, apply};

/// Joins numbered cells. Shell cells and written files come last, as comments, and other languages are left out.
pub fn join<'a>(cells: impl IntoIterator<Item = (usize, &'a str)>) -> String {
    let mut text = format!("{MARKER}\n");
    let mut last = String::new();
    for (number, source) in cells {
        let ending = if source.contains("\r\n") {
            "\r\n"
        } else {
            "\n"
        };
        if let Some((opening, code)) = magics::as_python(&format!("{source}{ending}")) {
            text += &format!("{opening}{MARKER}{number}{ending}{code}");
        } else if let Some(comments) = foreign::as_comments(&format!("{source}{ending}")) {
            last += &format!("{MARKER}{number}{ending}{comments}");
        }
    }
    text + &last
}

/// Each cell's number, and its source as the author sees it.
pub fn split(text: &str) -> Vec<(usize, String)> {
    let text = apply(text, &removals(text));
    let source = |cell: Cell| {
        let code = cell.code.of(&text);
        let ending = if Span::new(0, cell.code.start()).of(&text).ends_with("\r\n") {
            "\r\n"
        } else {
            "\n"
        };
        let code = code
            .strip_suffix(ending)
            .or(code.strip_suffix('\n'))
            .unwrap_or(code);
        (cell.number, code.to_owned())
    };
    cells(&text).into_iter().map(source).collect()
}

/// The cell that holds `offset` if the text is a notebook's, and the line within that cell or within the file.
pub fn locate(text: &str, lines: &Lines, offset: usize) -> (Option<usize>, usize) {
    let line = lines.line(offset);
    match cells(text).iter().rfind(|cell| cell.code.start() <= offset) {
        Some(cell) => (Some(cell.number), line + 1 - lines.line(cell.code.start())),
        None => (None, line),
    }
}

/// `path:line`, or `path:cell 3:line`.
pub fn describe(path: &str, (cell, line): (Option<usize>, usize)) -> String {
    cell.map_or_else(
        || format!("{path}:{line}"),
        |cell| format!("{path}:cell {cell}:{line}"),
    )
}

pub fn are_apart(text: &str, one: usize, other: usize) -> bool {
    is_joined(text)
        && Span::new(one.min(other), one.max(other))
            .of(text)
            .contains(MARKER)
}
