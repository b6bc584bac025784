//! The Python files that a notebook's `%%writefile` cells write.

use super::block::{Block, Prefixes};
use crate::base::text::{Span, line_start};
use crate::syntax::cells;

pub struct Cell {
    /// As the magic names it.
    pub file: String,
    pub appends: bool,
    pub block: Block,
}

pub fn cells(text: &str) -> Vec<Cell> {
    let mut found = Vec::new();
    for cell in cells::foreign_cells(text) {
        let Some(file) = cell.file().filter(|file| file.ends_with(".py")) else {
            continue;
        };
        let Some(first) = cell.lines.first() else {
            continue;
        };
        let scaffolding = Span::new(line_start(text, first.start()), first.start()).of(text);
        let prefixes = Prefixes {
            blank: Some(scaffolding.into()),
            ..Prefixes::margin(scaffolding)
        };
        found.push(Cell {
            file: file.into(),
            appends: cell.appends(),
            block: Block {
                lines: cell.lines,
                prefixes,
            },
        });
    }
    found
}

pub fn blocks(text: &str) -> Vec<Block> {
    cells(text).into_iter().map(|cell| cell.block).collect()
}
