//! Prose for a terminal: broken between words, with its code in colour.

use annotate_snippets::renderer::DEFAULT_TERM_WIDTH;
use console::measure_text_width;

use super::style::{self, paint};

/// Narrower than this, wrapping only makes the text harder to read.
const MIN_ROOM: usize = 30;

/// The columns of the terminal. Without one nothing is wrapped, so that a log can be searched.
#[derive(Clone, Copy)]
pub struct Width(pub Option<usize>);

impl Width {
    pub fn for_code(self) -> usize {
        self.0.unwrap_or(DEFAULT_TERM_WIDTH)
    }

    /// Wraps text that starts at column `indent`. Code between backticks stays on one line if it fits on one.
    pub fn wrap(self, text: &str, indent: usize) -> String {
        let Some(room) = self
            .0
            .map(|width| width.saturating_sub(indent))
            .filter(|&room| room >= MIN_ROOM)
        else {
            return text.into();
        };
        text.lines()
            .map(|line| wrap_line(line, room))
            .collect::<Vec<_>>()
            .join("\n")
    }
}

fn wrap_line(line: &str, room: usize) -> String {
    let mut in_code = false;
    let phrases = line.split_inclusive(|character| {
        in_code ^= character == '`';
        character == ' ' && !in_code
    });
    let fits = |text: &str, used: usize| used + measure_text_width(text.trim_end()) <= room;
    let pieces = phrases.flat_map(|phrase| {
        if fits(phrase, 0) {
            vec![phrase]
        } else {
            phrase.split_inclusive(' ').collect()
        }
    });
    let (mut out, mut used) = (String::new(), 0);
    for piece in pieces {
        if used > 0 && !fits(piece, used) {
            out.truncate(out.trim_end().len());
            out.push('\n');
            used = 0;
        }
        out += piece;
        used += measure_text_width(piece);
    }
    out
}

pub fn with_code_painted(text: &str) -> String {
    if text.matches('`').count() % 2 == 1 {
        return text.into();
    }
    let code = |piece: &str| {
        piece
            .split('\n')
            .map(|line| paint(style::CODE, line))
            .collect::<Vec<_>>()
            .join("\n")
    };
    let pieces = text.split('`').enumerate().map(|(index, piece)| {
        if index % 2 == 1 {
            code(piece)
        } else {
            piece.into()
        }
    });
    pieces.collect::<Vec<_>>().join("`")
}
