//! One file's diff, with line numbers and the changed words marked.

use maud::{Markup, html};

use super::markup::marked;
use crate::base::diff::{self, Run};
use crate::base::text::lines;
use crate::report::notebook;
use crate::report::words::visible;

/// Comparing words takes quadratic time at worst, so larger blocks get no marks.
const MAX_WORDS: usize = 2000;

#[derive(Default)]
pub struct Diff {
    /// One element a line. The stylesheet draws the numbers, so that they are not copied with the code.
    pub rows: Vec<Markup>,
    pub added: usize,
    pub removed: usize,
}

impl Diff {
    pub fn new(before: &str, after: &str) -> Self {
        let mut diff = Self::default();
        for (cell, before, after) in notebook::changed_parts(before, after) {
            if let Some(cell) = cell {
                diff.rows.push(html! { div.faint { "cell " (cell) } });
            }
            diff.add_hunks(&before, &after);
        }
        diff
    }

    fn add_hunks(&mut self, before: &str, after: &str) {
        let before: Vec<&str> = lines(before).collect();
        let after: Vec<&str> = lines(after).collect();
        for (index, hunk) in diff::hunks(&diff::runs(&before, &after))
            .into_iter()
            .enumerate()
        {
            if index > 0 {
                self.rows.push(html! { hr; });
            }
            for run in hunk {
                self.add_rows(run, &before, &after);
            }
        }
    }

    fn add_rows(&mut self, Run { old, new, is_equal }: Run, before: &[&str], after: &[&str]) {
        if is_equal {
            for (old, new) in old.zip(new) {
                let code = visible(before[old]);
                self.rows
                    .push(html! { div data-o=(old + 1) data-n=(new + 1) { (code) } });
            }
            return;
        }
        let [removed, added] = compared(&before[old.clone()], &after[new.clone()]);
        self.removed += old.len();
        self.added += new.len();
        for (index, line) in old.zip(removed.lines) {
            self.rows.push(html! { del data-o=(index + 1) { (line) } });
        }
        for (index, line) in new.zip(added.lines) {
            self.rows.push(html! { ins data-n=(index + 1) { (line) } });
        }
    }
}

/// The lines on one side of a change.
#[derive(Default)]
struct Block {
    lines: Vec<Markup>,
}

impl Block {
    /// Goes on in the last line.
    fn push(&mut self, text: &str, is_changed: bool) {
        for (index, code) in text.split('\n').enumerate() {
            let start = if index == 0 { self.lines.pop() } else { None };
            let rest = if is_changed { code.trim_start() } else { "" };
            let plain = &code[..code.len() - rest.len()];
            self.lines
                .push(html! { (start.unwrap_or_default()) (visible(plain)) (marked(rest)) });
        }
    }
}

/// Both blocks, in which what the other lacks is marked.
fn compared(old: &[&str], new: &[&str]) -> [Block; 2] {
    let (old_text, new_text) = (old.join("\n"), new.join("\n"));
    let (old, new) = (words(&old_text), words(&new_text));
    let (mut removed, mut added) = (Block::default(), Block::default());
    if old.is_empty() || new.is_empty() || old.len() + new.len() > MAX_WORDS {
        removed.push(&old_text, false);
        added.push(&new_text, false);
        return [removed, added];
    }
    for run in diff::runs(&old, &new) {
        removed.push(&old[run.old].concat(), !run.is_equal);
        added.push(&new[run.new].concat(), !run.is_equal);
    }
    [removed, added]
}

/// Names and runs of spaces, and each other character alone.
fn words(text: &str) -> Vec<&str> {
    let is_name = |character: char| character.is_alphanumeric() || character == '_';
    let mut words = Vec::new();
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let joins = |next: char| (is_name(first) && is_name(next)) || (first == ' ' && next == ' ');
        let end = rest
            .char_indices()
            .skip(1)
            .find(|&(_, next)| !joins(next))
            .map_or(rest.len(), |(at, _)| at);
        words.push(&rest[..end]);
        rest = &rest[end..];
    }
    words
}
