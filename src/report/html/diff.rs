//! One file's diff, with line numbers and the changed words marked.

use std::ops::Range;

use similar::{Algorithm, DiffTag};

use super::escape;
use super::markup::{lines, marked};
use crate::report::notebook;

const CONTEXT_LINES: usize = 3;
/// Comparing words takes quadratic time at worst, so larger blocks get no marks.
const MAX_WORDS: usize = 2000;

#[derive(Default)]
pub struct Diff {
    /// One element a line. The stylesheet draws the numbers, so that they are not copied with the code.
    pub rows: String,
    pub added: usize,
    pub removed: usize,
}

impl Diff {
    pub fn new(before: &str, after: &str) -> Self {
        let mut whole = Self::default();
        for (cell, before, after) in notebook::changed_parts(before, after) {
            let part = Self::of_lines(&before, &after);
            whole.rows.extend(cell.map(|cell| format!("<div class=\"faint\">cell {cell}</div>\n")));
            whole.rows += &part.rows;
            whole.added += part.added;
            whole.removed += part.removed;
        }
        whole
    }

    fn of_lines(before: &str, after: &str) -> Self {
        let [before, after] = [before, after].map(|text| lines(text).collect::<Vec<_>>());
        let operations = similar::capture_diff_slices(Algorithm::Myers, &before, &after);
        let mut diff = Self::default();
        for hunk in similar::group_diff_ops(operations, CONTEXT_LINES) {
            if !diff.rows.is_empty() {
                diff.rows += "<hr>";
            }
            for (tag, old, new) in hunk.iter().map(|operation| operation.as_tag_tuple()) {
                if tag == DiffTag::Equal {
                    for (old, new) in old.zip(new) {
                        let code = escape(before[old]);
                        diff.rows += &format!("<div data-o={} data-n={}>{code}</div>\n", old + 1, new + 1);
                    }
                } else {
                    let [removed, added] = compared(&before[old.clone()], &after[new.clone()]);
                    diff.removed += old.len();
                    diff.added += new.len();
                    diff.push("del", "data-o", old, &removed);
                    diff.push("ins", "data-n", new, &added);
                }
            }
        }
        diff
    }

    fn push(&mut self, element: &str, side: &str, indices: Range<usize>, markup: &str) {
        for (index, code) in indices.zip(markup.split('\n')) {
            self.rows += &format!("<{element} {side}={}>{code}</{element}>\n", index + 1);
        }
    }
}

/// The markup of both blocks, a line for a line, in which what the other lacks is marked.
fn compared(old: &[&str], new: &[&str]) -> [String; 2] {
    let texts = [old.join("\n"), new.join("\n")];
    let [old, new] = [words(&texts[0]), words(&texts[1])];
    let each_line = |text: &str, show: fn(&str) -> String| text.split('\n').map(show).collect::<Vec<_>>().join("\n");
    if old.is_empty() || new.is_empty() || old.len() + new.len() > MAX_WORDS {
        return [each_line(&texts[0], escape), each_line(&texts[1], escape)];
    }
    let mut sides = [String::new(), String::new()];
    for operation in similar::capture_diff_slices(Algorithm::Myers, &old, &new) {
        let show = if operation.tag() == DiffTag::Equal { escape } else { marked_but_indentation };
        sides[0] += &each_line(&old[operation.old_range()].concat(), show);
        sides[1] += &each_line(&new[operation.new_range()].concat(), show);
    }
    sides
}

fn marked_but_indentation(code: &str) -> String {
    let (indentation, rest) = code.split_at(code.len() - code.trim_start().len());
    escape(indentation) + &marked(rest)
}

/// Names and runs of spaces, and each other character alone.
fn words(text: &str) -> Vec<&str> {
    let is_name = |character: char| character.is_alphanumeric() || character == '_';
    let mut words = Vec::new();
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let joins = |next: char| (is_name(first) && is_name(next)) || (first == ' ' && next == ' ');
        let end = rest.char_indices().skip(1).find(|&(_, next)| !joins(next)).map_or(rest.len(), |(at, _)| at);
        words.push(&rest[..end]);
        rest = &rest[end..];
    }
    words
}
