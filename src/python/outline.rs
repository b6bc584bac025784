//! What the indentation of a file tells, so that a parse can leave function bodies, or the whole file, for later.

use super::lexical::{is_name, logical_lines, mentions, occurrences, string_end};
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

/// Whether importing a file surely does nothing but import others and define functions, classes and constants.
pub fn only_defines(text: &str) -> bool {
    let Some(lines) = logical_lines(text) else { return false };
    let mut idle_below: Option<usize> = None;
    lines.iter().all(|line| {
        let (code, depth) = (line.of(text), line.start - line_start(text, line.start));
        if idle_below.is_some_and(|header| depth > header) {
            return !code.contains("import");
        }
        let is_function = code.starts_with("def ") || code.starts_with("async def ");
        let is_main = ["if __name__ == '__main__':", "if __name__ == \"__main__\":"].contains(&code);
        idle_below = (is_function || is_main).then_some(depth);
        match code.split_once(' ').map_or(code, |(first, _)| first) {
            "import" | "from" => depth == 0 && !code.contains(';'),
            "def" | "async" | "class" => {
                code.ends_with(':') && code.matches('(').count() <= 1 + code.matches("=(").count()
            }
            "pass" | "@staticmethod" | "@classmethod" | "@property" => true,
            _ => {
                is_main
                    || is_constant(
                        code.split_once('=').filter(|(name, _)| is_name(name.trim_end())).map_or(code, |it| it.1),
                    )
            }
        }
    })
}

/// Whether code has no name outside its strings.
fn is_constant(code: &str) -> bool {
    let mut at = 0;
    while let Some(&byte) = code.as_bytes().get(at) {
        at = match byte {
            b'"' | b'\'' => string_end(code.as_bytes(), at),
            b'r' if matches!(code.as_bytes().get(at + 1), Some(b'"' | b'\'')) => at + 1,
            b'A'..=b'Z' | b'a'..=b'z' | b'_' | b'#' | 0x80.. => return false,
            _ => at + 1,
        };
    }
    true
}
