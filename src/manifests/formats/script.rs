//! The PEP 723 header of a script: TOML in a comment.

use super::tables;
use crate::base::text::{Span, line_end, next_line_start};
use crate::manifests::kind::SCRIPT_HEADER;
use crate::manifests::pin::Pin;
use crate::pack::Pack;
use crate::syntax::parse::SyntaxError;

pub fn pins(text: &str, pack: &Pack) -> Result<Vec<Pin>, SyntaxError> {
    let Some(header) = header(text) else {
        return Ok(Vec::new());
    };
    // Blanks take the place of all else, so that offsets stay true.
    let mut toml = " ".repeat(header.start());
    for line in header.of(text).split_inclusive('\n') {
        toml.push(' ');
        toml.push_str(line.strip_prefix('#').unwrap_or(line));
    }
    tables::script(&toml, pack)
}

/// The lines between the opening one and the next `# ///`.
fn header(text: &str) -> Option<Span> {
    let line_at = |start: usize| text[start..line_end(text, start)].trim_end();
    let mut openings = text.match_indices(SCRIPT_HEADER).map(|(at, _)| at);
    let opening = openings
        .find(|&at| (at == 0 || text[..at].ends_with('\n')) && line_at(at) == SCRIPT_HEADER)?;
    let start = next_line_start(text, opening);
    let mut next = start;
    while line_at(next).starts_with('#') {
        if line_at(next) == "# ///" {
            return Some(Span::new(start, next));
        }
        next = next_line_start(text, next);
    }
    None
}
