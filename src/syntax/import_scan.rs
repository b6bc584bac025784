//! Finds the imports of a file without parsing the rest of it, even where the rest is not valid Python.

use super::ast::{Import, StmtKind};
use super::byte_search::offsets;
use super::lexical::{self, Mark};
use super::pattern::Pattern;
use crate::base::text::{Span, line_start};

/// To look further back from each `=` of a long line would take quadratic time.
const MAX_TARGETS_LENGTH: usize = 200;

pub struct ImportStatement {
    /// The text that the spans are in.
    pub source: Box<str>,
    pub import: Import,
}

/// The source of each import statement, at any depth.
pub fn scan_imports(text: &str) -> Vec<&str> {
    let mut keywords = lexical::occurrences(text, "import").peekable();
    let mut statements = Vec::new();
    let (mut depth, mut start, mut code_end) = (0_usize, 0, None);
    for (mark, span) in lexical::marks(text).chain([(Mark::Newline, Span::at(text.len()))]) {
        match mark {
            Mark::Open => depth += 1,
            Mark::Close => depth = depth.saturating_sub(1),
            Mark::Comment if depth == 0 => code_end = Some(span.start()),
            Mark::Newline if depth == 0 => {
                let end = code_end.take().unwrap_or(span.start());
                if std::iter::from_fn(|| keywords.next_if(|&at| at < span.start())).filter(|&at| at < end).count() > 0 {
                    add_statements(Span::new(start, end).of(text), &mut statements);
                }
                if keywords.peek().is_none() {
                    break;
                }
                start = span.end();
            }
            Mark::Comment | Mark::Newline | Mark::Fault => {}
        }
    }
    statements
}

/// An import statement for each `import_module("name")`.
pub fn imports_by_name(text: &str) -> impl Iterator<Item = String> {
    lexical::occurrences(text, "import_module").filter_map(|at| {
        let argument = text[at + "import_module".len()..].strip_prefix('(')?.strip_prefix(['"', '\''])?;
        Some(format!("import {}", argument.split(['"', '\'']).next()?))
    })
}

/// The targets and a value for each `name = a.b`, also with `:=`, several targets or tuples. It errs towards too many.
pub fn plain_assignments(text: &str) -> Vec<(Targets<'_>, &str)> {
    let (bytes, mut found) = (text.as_bytes(), Vec::new());
    for at in offsets(b'=', bytes) {
        let is_operator = matches!(bytes[..at], [] | [.., b'=' | b'!' | b'<' | b'>' | b'+' | b'-' | b'*' | b'/']);
        if is_operator || bytes.get(at + 1) == Some(&b'=') {
            continue;
        }
        let before = bytes[..at].trim_ascii_end();
        let name = before.iter().rev().take_while(|&&byte| lexical::is_word_byte(byte)).count();
        let (before, is_spaced) = (&before[..before.len() - name], before.len() < at);
        if before.ends_with(b"self.") {
            continue;
        }
        if let Some(value) = lone_chain(text, at) {
            found.extend(is_variable(value).then(|| (Targets(&text[..at]), value.trim_end_matches('.'))));
        // An argument's keyword has a blank after its comma and none before its sign.
        } else if name == 0 || before.ends_with(b",") || is_spaced && before.ends_with(b", ") {
            let is_part = |&&byte: &&u8| lexical::is_word_byte(byte) || b" ,.*()[]".contains(&byte);
            let length = bytes[..at].iter().rev().take(MAX_TARGETS_LENGTH).take_while(is_part).count();
            let targets = &text[text.ceil_char_boundary(at - length)..at];
            if is_tuple(targets) {
                found.extend(dotted_names(rest_of_statement(text, at)).map(|value| (Targets(targets), value)));
            }
        }
    }
    found
}

/// Text that ends before the sign of an assignment.
pub struct Targets<'t>(&'t str);

impl<'t> Targets<'t> {
    pub fn names(&self) -> impl Iterator<Item = &'t str> + use<'t> {
        let near = &self.0[self.0.ceil_char_boundary(self.0.len().saturating_sub(MAX_TARGETS_LENGTH))..];
        dotted_names(&near[line_start(near, near.len())..]).filter(|name| !name.contains('.'))
    }
}

/// The dotted name that is all that the sign at this offset assigns.
fn lone_chain(text: &str, sign: usize) -> Option<&str> {
    let bytes = text.as_bytes();
    let skip = |from: usize, over: fn(u8) -> bool| from + bytes[from..].iter().take_while(|&&byte| over(byte)).count();
    let start = skip(sign + 1, |byte| byte.is_ascii_whitespace() || matches!(byte, b'(' | b'\\'));
    let end = skip(start, |byte| byte == b'.' || lexical::is_word_byte(byte));
    let is_whole = match bytes.get(skip(end, |byte| matches!(byte, b' ' | b'\t'))) {
        None | Some(b'\n' | b'\r' | b'#' | b';') => true,
        Some(b')') => bytes[sign - 1] == b':' || bytes[sign..start].contains(&b'('),
        _ => false,
    };
    (is_whole && end > start).then(|| &text[start..end])
}

fn is_tuple(targets: &str) -> bool {
    let count = |brackets: [u8; 2]| targets.bytes().filter(|byte| brackets.contains(byte)).count();
    targets.bytes().any(|byte| byte == b',') && count(*b"([") == count(*b")]")
}

/// What follows a sign, if it may be a tuple and is not too long to be one of names.
fn rest_of_statement(text: &str, sign: usize) -> &str {
    let rest = &text[sign..text.floor_char_boundary(sign + MAX_TARGETS_LENGTH * 4)];
    let mut depth = 0;
    let end = lexical::marks(rest).find(|(mark, _)| {
        depth += i32::from(*mark == Mark::Open) - i32::from(*mark == Mark::Close);
        depth < 0 || depth == 0 && matches!(mark, Mark::Newline | Mark::Comment)
    });
    let values = &rest[1..end.map_or(rest.len(), |(_, span)| span.start())];
    let first_sign =
        values.trim_start_matches([' ', '(', '[']).trim_start_matches(|it| it == '.' || lexical::is_name_char(it));
    let is_one_call = first_sign.starts_with('(') && !values.contains("),");
    if values.contains(',') && !is_one_call { values } else { "" }
}

/// Those that are neither called nor indexed.
fn dotted_names(code: &str) -> impl Iterator<Item = &str> {
    let pieces =
        code.split_inclusive(|it| it != '.' && !lexical::is_name_char(it)).filter(|it| !it.ends_with(['(', '[']));
    let names = pieces.map(|piece| piece.trim_end_matches(|it| !lexical::is_name_char(it)));
    names.filter(|name| is_variable(name))
}

fn is_variable(dotted: &str) -> bool {
    dotted.starts_with(|first: char| first == '_' || first.is_alphabetic())
        && !matches!(dotted, "None" | "True" | "False")
}

fn add_statements<'t>(line: &'t str, statements: &mut Vec<&'t str>) {
    let starts_with =
        |part: &str, word| part.strip_prefix(word).is_some_and(|it| !it.starts_with(lexical::is_name_char));
    let ends = lexical::bare_bytes(line).filter(|(_, byte)| matches!(byte, b';' | b':')).map(|(at, _)| at);
    let mut start = 0;
    for end in ends.chain([line.len()]) {
        let part = line[start..end].trim_matches(lexical::is_blank);
        statements.extend((starts_with(part, "import") || starts_with(part, "from")).then_some(part));
        start = end + 1;
    }
}

impl ImportStatement {
    pub fn parse(source: &str) -> Option<Self> {
        let mut pattern = Pattern::new(source);
        pattern.add_line(Span::new(0, source.len()), None);
        let StmtKind::Import(import) = pattern.parse(&|_| None)? else { return None };
        Some(Self { source: source.into(), import })
    }

    pub fn binds(&self, name: &str) -> bool {
        self.import.names.iter().any(|imported| imported.bound().of(&self.source) == name)
    }
}
