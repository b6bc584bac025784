//! Finds the imports of a file without parsing the rest of it, even where the rest is not valid Python.

use super::ast::{Import, StmtKind};
use super::lexical::{self, Mark};
use super::lower::lower;
use super::syntax::Syntax;
use super::text::{Span, line_end, line_start, rest_of_line};

const MAX_SIGNS_IN_ANNOTATION: usize = 8;

/// The source of each import statement, at any depth.
pub fn import_statements(text: &str) -> Vec<&str> {
    let mut keywords = lexical::occurrences(text, "import").peekable();
    let mut found = Vec::new();
    let (mut depth, mut start, mut code_end) = (0_usize, 0, None);
    for (mark, span) in lexical::marks(text).chain([(Mark::Newline, Span::at(text.len()))]) {
        match mark {
            Mark::Open => depth += 1,
            Mark::Close => depth = depth.saturating_sub(1),
            Mark::Comment if depth == 0 => code_end = Some(span.start),
            Mark::Newline if depth == 0 => {
                let end = code_end.take().unwrap_or(span.start);
                if std::iter::from_fn(|| keywords.next_if(|&at| at < span.start)).filter(|&at| at < end).count() > 0 {
                    found.extend(statements_of_line(Span::new(start, end).of(text)));
                }
                if keywords.peek().is_none() {
                    break;
                }
                start = span.end;
            }
            Mark::Comment | Mark::Newline => {}
        }
    }
    found
}

/// An import statement for each `import_module("name")`.
pub fn imports_by_name(text: &str) -> impl Iterator<Item = String> {
    lexical::occurrences(text, "import_module").filter_map(|at| {
        let argument = text[at + "import_module".len()..].strip_prefix('(')?.strip_prefix(['"', '\''])?;
        Some(format!("import {}", argument.split(['"', '\'']).next()?))
    })
}

/// The name and the value of each `name = a.b`, however it is indented.
pub fn plain_assignments(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let is_dotted = |next| next == '.' || lexical::is_name_char(next);
    memchr::memchr_iter(b'=', text.as_bytes()).filter_map(move |at| {
        // Only the first few of a line can matter, and to try all of a long line would take quadratic time.
        let earlier = memchr::memchr3_iter(b'=', b'\n', b'\r', &text.as_bytes()[..at]).rev();
        if earlier.take_while(|&before| text.as_bytes()[before] == b'=').nth(MAX_SIGNS_IN_ANNOTATION).is_some() {
            return None;
        }
        let value = rest_of_line(text, at + 1).split(['#', ';']).next()?.trim_end();
        let target = Span::new(line_start(text, at), at).of(text).split(':').next()?.trim();
        let is_alias = !value.is_empty() && value.chars().all(is_dotted) && !value.starts_with(char::is_numeric);
        (is_alias && !target.is_empty() && target.chars().all(lexical::is_name_char)).then_some((target, value))
    })
}

fn statements_of_line(line: &str) -> Vec<&str> {
    let is_import =
        |part: &&str| ["import", "from"].into_iter().any(|word| lexical::occurrences(part, word).next() == Some(0));
    let bytes = line.as_bytes();
    let (mut parts, mut start, mut at) = (Vec::new(), 0, 0);
    while let Some(byte) = bytes.get(at) {
        at = match byte {
            b'#' => line_end(line, at),
            b'"' | b'\'' => lexical::string_end(bytes, at),
            b';' | b':' => {
                parts.push(&line[start..at]);
                start = at + 1;
                start
            }
            _ => at + 1,
        };
    }
    parts.push(&line[start..]);
    parts.into_iter().map(|part| part.trim_matches(lexical::is_blank)).filter(is_import).collect()
}

pub fn parse_import(statement: &str) -> Option<Import> {
    match lower(&Syntax::parse(statement).ok()?).ok()?.pop()?.kind {
        StmtKind::Import(import) => Some(import),
        _ => None,
    }
}
