//! A unified diff of bytes, which `git apply` turns into exactly what a real run writes.
//!
//! It has no `diff --git` lines: with them, git reads the paths from the root of the repository, and in a subfolder
//! skips the files in silence.

use rayon::prelude::*;

use super::style::{self, paint};
use super::words::visible;
use crate::base::diff::{self, Run};
use crate::project::change::Change;

pub fn render(changes: &[&Change]) -> Vec<u8> {
    let parts: Vec<Vec<u8>> = changes.par_iter().map(|change| of_file(change)).collect();
    parts.concat()
}

fn of_file(change: &Change) -> Vec<u8> {
    let (before, after) = (
        change.conversion.stored(&change.before),
        change.conversion.stored(&change.after),
    );
    [header(change), hunks(&before, &after)].concat()
}

/// The patch for a person: decoded, coloured, and with no control character.
pub fn render_for_terminal(changes: &[&Change]) -> String {
    let mut out = String::new();
    for change in changes {
        for line in String::from_utf8_lossy(&header(change)).lines() {
            out += &(paint(style::BOLD, &visible(line)) + "\n");
        }
        out += &coloured(
            &change
                .codec
                .decode_lossy(&hunks(&change.before, &change.after)),
        );
    }
    out
}

pub(super) fn coloured(hunks: &str) -> String {
    let show = |line: &str| {
        let style = match line.chars().next() {
            Some('+') => style::ADDED,
            Some('-') => style::REMOVED,
            Some('@') => style::HUNK,
            _ => anstyle::Style::new(),
        };
        paint(style, &visible(line)) + "\n"
    };
    hunks.lines().map(show).collect()
}

fn header(change: &Change) -> Vec<u8> {
    let old = if change.is_new {
        b"/dev/null".into()
    } else {
        quoted(&[b"a/", &change.name[..]].concat())
    };
    let new = quoted(&[b"b/", &change.name[..]].concat());
    [&b"--- "[..], &old, b"\n+++ ", &new, b"\n"].concat()
}

/// A file name as git writes it.
fn quoted(name: &[u8]) -> Vec<u8> {
    let is_special = |byte: &u8| byte.is_ascii_control() || b"\"\\".contains(byte);
    if name.iter().any(is_special) {
        let escape = |byte: &u8| {
            if is_special(byte) {
                format!("\\{byte:03o}").into_bytes()
            } else {
                vec![*byte]
            }
        };
        [
            b"\"",
            &name.iter().flat_map(escape).collect::<Vec<u8>>()[..],
            b"\"",
        ]
        .concat()
    } else if name.contains(&b' ') {
        // The tab tells that what follows a space is no timestamp.
        [name, b"\t"].concat()
    } else {
        name.to_vec()
    }
}

pub(super) fn hunks(before: &[u8], after: &[u8]) -> Vec<u8> {
    let (before, after) = (diff::lines(before), diff::lines(after));
    let mut out = Vec::new();
    for hunk in diff::hunks(&diff::runs_of_bytes(&before, &after)) {
        let (old, new) = (range(&hunk, |run| &run.old), range(&hunk, |run| &run.new));
        out.extend_from_slice(format!("@@ -{old} +{new} @@\n").as_bytes());
        for run in hunk {
            if run.is_equal {
                add_lines(&mut out, b' ', &before[run.old]);
            } else {
                add_lines(&mut out, b'-', &before[run.old]);
                add_lines(&mut out, b'+', &after[run.new]);
            }
        }
    }
    out
}

fn add_lines(out: &mut Vec<u8>, mark: u8, lines: &[&[u8]]) {
    for line in lines {
        out.push(mark);
        out.extend_from_slice(line);
        if !line.ends_with(b"\n") {
            out.extend_from_slice(b"\n\\ No newline at end of file\n");
        }
    }
}

fn range(hunk: &[Run], side: fn(&Run) -> &std::ops::Range<usize>) -> String {
    let start = hunk.first().map_or(0, |first| side(first).start);
    match hunk.iter().map(|run| side(run).len()).sum() {
        0 => format!("{start},0"),
        1 => format!("{}", start + 1),
        length => format!("{},{length}", start + 1),
    }
}
