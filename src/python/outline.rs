//! Finds the bodies of functions by their indentation, so that a parse can leave them for later.

use super::lexical::{logical_lines, mentions, occurrences};
use super::text::{Span, line_start};

/// The bodies of the outermost functions that bind nothing outside themselves and import nothing.
/// None if a bracket is left open or is closed twice.
pub fn skippable_bodies(text: &str) -> Option<Vec<Span>> {
    let lines = logical_lines(text)?;
    let depth = |line: &Span| line.start - line_start(text, line.start);
    let mut bodies = Vec::new();
    let mut rest = &lines[..];
    while let [header, after @ ..] = rest {
        let code = header.of(text);
        let is_function =
            code.ends_with(':') && occurrences(code.trim_start_matches("async "), "def").next() == Some(0);
        let length = if is_function { after.iter().take_while(|line| depth(line) > depth(header)).count() } else { 0 };
        if let Some((first, last)) = after[..length].first().zip(after[..length].last()) {
            let body = Span::new(first.start, last.end);
            let is_closed = !["global", "import"].into_iter().any(|word| mentions(body.of(text), word));
            bodies.extend((is_closed && body.end - body.start > 2).then_some(body));
        }
        rest = &after[length..];
    }
    Some(bodies)
}
