//! Measures, without a parse, what would make a parse too costly or its error unclear.

use super::lexical;
use crate::base::text::{Span, line_end, line_start};

/// A token costs up to 350 bytes of memory while its file is analysed.
pub const MAX_TOKENS: usize = 1_000_000;
/// CPython's own limit.
pub const MAX_INDENTS: usize = 100;

/// Whether a text has too many names, numbers, strings, signs, comments and lines.
pub fn has_too_many_tokens(text: &str) -> bool {
    let bytes = text.as_bytes();

    let mut at = 0;
    let mut tokens = std::iter::from_fn(|| {
        at += bytes
            .get(at..)?
            .iter()
            .position(|byte| !matches!(byte, b' ' | b'\t' | b'\r'))?;
        at = match bytes[at] {
            b'#' => line_end(text, at),
            b'"' | b'\'' => lexical::string_end(bytes, at),
            _ => {
                at + bytes[at..]
                    .iter()
                    .take_while(|&&byte| lexical::is_word_byte(byte))
                    .count()
                    .max(1)
            }
        };
        Some(())
    });
    text.len() > MAX_TOKENS && tokens.nth(MAX_TOKENS).is_some()
}

/// The first line that is indented too many levels deep.
pub fn too_deeply_indented(text: &str) -> Option<Span> {
    let mut widths = Vec::new();
    lexical::logical_lines(text)?.into_iter().find(|line| {
        let width = line.start() - line_start(text, line.start());
        widths.retain(|&outer| outer < width);
        widths.push(width);
        widths.len() > MAX_INDENTS
    })
}
