//! Tells code from strings, comments and blanks: to prepare a text for the parser, and to edit between tokens.

use crate::base::text::{Span, line_end, line_start, next_line_start};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Comment,
    Open,
    Close,
    /// A line ending that no backslash escapes.
    Newline,
    /// A character that Python has no use for, or a string that is not closed.
    Fault,
}

/// The comments, brackets and line endings of `text` that stand outside strings.
pub fn marks(text: &str) -> impl Iterator<Item = (Mark, Span)> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let (mark, span) = next_mark(text, at)?;
        at = span.end();
        Some((mark, span))
    })
}

fn next_mark(text: &str, mut start: usize) -> Option<(Mark, Span)> {
    let bytes = text.as_bytes();
    loop {
        let (mark, end) = match *bytes.get(start)? {
            b'(' | b'[' | b'{' => (Some(Mark::Open), start + 1),
            b')' | b']' | b'}' => (Some(Mark::Close), start + 1),
            b'#' => (Some(Mark::Comment), line_end(text, start)),
            b'\r' if bytes.get(start + 1) == Some(&b'\n') => (Some(Mark::Newline), start + 2),
            b'\n' | b'\r' => (Some(Mark::Newline), start + 1),
            b'\\' if matches!(bytes.get(start + 1), Some(b'\n' | b'\r')) => {
                (None, next_line_start(text, start + 1))
            }
            quote @ (b'"' | b'\'') => {
                let end = string_end(bytes, start);
                let is_closed = end > start + 1 && bytes[end - 1] == quote;
                ((!is_closed).then_some(Mark::Fault), end)
            }
            b'\\' | b'?' | b'$' | b'`' => (Some(Mark::Fault), start + 1),
            0xC0.. if !text[start..].starts_with(is_name_char) => (Some(Mark::Fault), start + 1),
            _ => (None, start + 1),
        };
        if let Some(mark) = mark {
            return Some((mark, Span::new(start, end)));
        }
        start = end;
    }
}

pub fn string_end(bytes: &[u8], start: usize) -> usize {
    let triple = [bytes[start]; 3];
    let quote = if bytes[start..].starts_with(&triple) {
        &triple[..]
    } else {
        &triple[..1]
    };
    let mut at = start + quote.len();
    let next = |at: usize| match quote {
        [only] => bytes
            .get(at..)?
            .iter()
            .position(|byte| byte == only || matches!(byte, b'\\' | b'\n' | b'\r')),
        _ => memchr::memchr2(quote[0], b'\\', bytes.get(at..)?),
    };
    while let Some(distance) = next(at) {
        at += distance;
        let byte = bytes[at];
        match byte {
            b'\\' if bytes[at + 1..].starts_with(b"\r\n") => at += 3,
            b'\\' => at += 2,
            b'\n' | b'\r' if quote.len() == 1 => return at,
            _ if byte == quote[0] && bytes[at..].starts_with(quote) => return at + quote.len(),
            _ => at += 1,
        }
    }
    bytes.len()
}

/// Whether a line ends inside a string that cannot go on past it. The fields of an f-string can.
pub fn is_open_string(token: &str) -> bool {
    let quoted = token.trim_start_matches(['r', 'R', 'b', 'B', 'u', 'U']);
    quoted.starts_with(['"', '\''])
        && quoted
            .as_bytes()
            .get(string_end(quoted.as_bytes(), 0))
            .is_some_and(|byte| b"\r\n".contains(byte))
}

/// The first name of `a.b.c`.
pub fn top_level(dotted: &str) -> &str {
    &dotted[..dotted
        .bytes()
        .position(|byte| byte == b'.')
        .unwrap_or(dotted.len())]
}

/// The last name of `a.b.c`, whatever stands between it and its dot.
pub fn last_name(dotted: &str) -> &str {
    dotted
        .rsplit(|next: char| next == '.' || next.is_whitespace())
        .next()
        .unwrap_or(dotted)
}

pub fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| !first.is_ascii_digit()) && text.chars().all(is_name_char)
}

/// The comments that start inside `span`, which must itself start outside any string.
pub fn comments(text: &str, span: Span) -> Vec<Span> {
    marks(span.of(text))
        .filter(|(mark, _)| *mark == Mark::Comment)
        .map(|(_, found)| Span::new(span.start() + found.start(), span.start() + found.end()))
        .collect()
}

/// The code of each logical line, without its indentation and its last comment. None if it has a visible fault.
pub fn logical_lines(text: &str) -> Option<Vec<Span>> {
    let (mut lines, mut depth, mut start, mut code_end) =
        (Vec::with_capacity(text.len() / 32), 0_usize, 0, None);
    let mut add = |start: usize, end: usize| {
        let line = text.as_bytes()[start..end].trim_ascii_end();

        let (end, length) = (start + line.len(), line.trim_ascii_start().len());
        if length > 0 {
            lines.push(Span::new(end - length, end));
        }
    };
    for (mark, span) in marks(text) {
        match mark {
            Mark::Open => depth += 1,
            Mark::Close => depth = depth.checked_sub(1)?,
            Mark::Comment if depth == 0 => code_end = Some(span.start()),
            Mark::Newline if depth == 0 => add(
                std::mem::replace(&mut start, span.end()),
                code_end.take().unwrap_or(span.start()),
            ),
            Mark::Comment | Mark::Newline => {}
            Mark::Fault => return None,
        }
    }
    add(start, code_end.unwrap_or(text.len()));
    (depth == 0).then_some(lines)
}

pub fn brackets_pair_up(text: &str) -> bool {
    let step = |depth: usize, (mark, _)| match mark {
        Mark::Open => Some(depth + 1),
        Mark::Close => depth.checked_sub(1),
        Mark::Comment | Mark::Newline | Mark::Fault => Some(depth),
    };
    marks(text).try_fold(0, step) == Some(0)
}

/// Whether a character can stand between two tokens.
pub fn is_blank(character: char) -> bool {
    character.is_ascii_whitespace() || character == '\\'
}

/// Where the token that follows `offset` starts, past blanks, line breaks and comments.
pub fn next_token(text: &str, offset: usize) -> usize {
    let past_blanks = |from: usize| text.len() - text[from..].trim_start_matches(is_blank).len();
    let mut at = past_blanks(offset);
    // From within a run of comment lines, each would scan all the later ones.
    if text[at..].starts_with('#')
        && !text[line_start(text, offset)..offset]
            .trim_start()
            .starts_with('#')
    {
        while text[at..].starts_with('#') {
            at = past_blanks(line_end(text, at));
        }
    }
    at
}

/// Every name of a text with its offset, also in strings and comments.
pub fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = run_end(text, at, false);
        at = run_end(text, start, true);
        (start < at).then(|| (start, &text[start..at]))
    })
}

/// Where a run of name characters ends, or of others.
fn run_end(text: &str, mut at: usize, of_names: bool) -> usize {
    // Every file of a project comes through here, and decoding each character costs more than all the rest.
    while let Some(&byte) = text.as_bytes().get(at) {
        let character = match byte.is_ascii() {
            true => char::from(byte),
            false => text[at..].chars().next().unwrap_or_default(),
        };
        if is_name_char(character) != of_names {
            break;
        }
        at += character.len_utf8();
    }
    at
}

/// Whether a byte can be part of a name or a number.
pub fn is_word_byte(byte: u8) -> bool {
    byte == b'_' || byte.is_ascii_alphanumeric() || !byte.is_ascii()
}

pub fn is_name_char(character: char) -> bool {
    character == '_' || character.is_alphanumeric()
}

/// The offsets at which `word` stands in `text` as a whole name.
pub fn occurrences<'a>(text: &'a str, word: &'a str) -> impl Iterator<Item = usize> + 'a {
    memchr::memmem::find_iter(text.as_bytes(), word.as_bytes()).filter(move |&at| {
        !Span::new(0, at).of(text).ends_with(is_name_char)
            && !Span::new(at + word.len(), text.len())
                .of(text)
                .starts_with(is_name_char)
    })
}

pub fn mentions(text: &str, word: &str) -> bool {
    occurrences(text, word).next().is_some()
}
