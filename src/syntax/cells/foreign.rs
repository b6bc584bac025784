//! Cells that hold a shell script, or a file to write.

use super::markers::cells;
use super::scaffold::{Hidden, all_hidden_lines, hider};
use crate::base::text::{Span, next_line_start};

const SHELLS: [&str; 4] = ["bash", "sh", "zsh", "cmd"];
const WRITERS: [&str; 2] = ["writefile", "file"];

pub struct ForeignCell<'t> {
    /// The magic's name, and then its arguments.
    words: Vec<&'t str>,
    /// Those after the magic, without the scaffolding before each.
    pub lines: Vec<Span>,
}

impl<'t> ForeignCell<'t> {
    pub fn is_shell(&self) -> bool {
        is_shell(&self.words)
    }

    /// The file that it writes.
    pub fn file(&self) -> Option<&'t str> {
        let (_, arguments) = self
            .words
            .split_first()
            .filter(|(name, _)| WRITERS.contains(name))?;
        arguments
            .iter()
            .rfind(|word| !word.starts_with('-'))
            .map(|path| path.trim_matches(['"', '\'']))
    }

    pub fn appends(&self) -> bool {
        self.words
            .iter()
            .any(|word| ["-a", "--append"].contains(word))
    }
}

/// None if the cell is of no such kind.
pub(super) fn as_comments(mut source: &str) -> Option<String> {
    let words = words(source.trim_start().lines().next()?)?;
    if !is_shell(&words) && !WRITERS.contains(words.first()?) {
        return None;
    }
    let mut comments = String::new();
    while !source.is_empty() {
        let line;
        (line, source) = source.split_at(next_line_start(source, 0));
        comments += &hider(Hidden::Foreign, "");
        comments += line;
    }
    Some(comments)
}

/// Those of a joined text.
pub fn foreign_cells(text: &str) -> Vec<ForeignCell<'_>> {
    let hidden = all_hidden_lines(text).filter(|(kind, _)| *kind == Hidden::Foreign);
    let mut all = hidden.map(|(_, line)| line).peekable();
    let mut found = Vec::new();
    for cell in cells(text) {
        let lines: Vec<Span> =
            std::iter::from_fn(|| all.next_if(|line| cell.code.contains(*line))).collect();
        let Some(magic) = lines
            .iter()
            .position(|line| !line.of(text).trim().is_empty())
        else {
            continue;
        };
        let Some(words) = words(lines[magic].of(text)) else {
            continue;
        };
        let lines = lines[magic + 1..].to_vec();
        found.push(ForeignCell { words, lines });
    }
    found
}

fn words(line: &str) -> Option<Vec<&str>> {
    Some(
        line.trim_start()
            .strip_prefix("%%")?
            .split_whitespace()
            .collect(),
    )
}

fn is_shell(words: &[&str]) -> bool {
    match words {
        ["script", .., program] | [program, ..] => SHELLS.contains(program),
        [] => false,
    }
}
