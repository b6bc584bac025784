//! Tells code from strings and comments without parsing, for the jobs that must come before a parse.

use std::borrow::Cow;

use super::byte_search::{ByteSearch, Lanes, offsets};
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

const ASCII_WORD_BYTES: &[u8] = b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ_abcdefghijklmnopqrstuvwxyz";

/// The members, and all bytes from `high` up.
const fn byte_set(mut members: &[u8], mut high: usize) -> [bool; 256] {
    let mut set = [false; 256];
    while high < set.len() {
        (set[high], high) = (true, high + 1);
    }
    while let [first, rest @ ..] = members {
        (set[*first as usize], members) = (true, rest);
    }
    set
}

/// The comments, brackets and line endings of `text` that stand outside strings.
pub fn marks(text: &str) -> impl Iterator<Item = (Mark, Span)> {
    let bytes = text.as_bytes();
    let may_start_mark = |bytes: Lanes| {
        let brackets = bytes.are(b'[') | bytes.are(b']') | bytes.are(b'{') | bytes.are(b'}');
        let odd = bytes.are(b'\\') | bytes.are(b'?') | bytes.are(b'`') | bytes.are_in(0xC0, 0xFF);
        // The second range has the quotes, the parentheses, `#` and `$`.
        bytes.are_in(b'\n', b'\r') | bytes.are_in(b'"', b')') | brackets | odd
    };
    let (mut search, mut at) = (ByteSearch::new(bytes, may_start_mark), 0);
    std::iter::from_fn(
        #[inline(always)]
        move || {
            loop {
                let start = search.next_from(at)?;
                at = start + 1;
                let mark = match bytes[start] {
                    b'(' | b'[' | b'{' => Mark::Open,
                    b')' | b']' | b'}' => Mark::Close,
                    b'#' => {
                        at = line_end(text, start);
                        Mark::Comment
                    }
                    b'\n' => Mark::Newline,
                    b'\r' => {
                        at += usize::from(bytes.get(at) == Some(&b'\n'));
                        Mark::Newline
                    }
                    b'\\' if matches!(bytes.get(at), Some(b'\n' | b'\r')) => {
                        at = next_line_start(text, at);
                        continue;
                    }
                    b'"' | b'\'' => {
                        at = string_end(bytes, start);
                        if at > start + 1 && bytes[at - 1] == bytes[start] {
                            continue;
                        }
                        Mark::Fault
                    }
                    b'\\' | b'?' | b'$' | b'`' => Mark::Fault,
                    byte if byte.is_ascii() || text[start..].starts_with(is_name_char) => continue,
                    _ => Mark::Fault,
                };
                return Some((mark, Span::new(start, at)));
            }
        },
    )
}

pub fn string_end(bytes: &[u8], start: usize) -> usize {
    let triple = [bytes[start]; 3];
    let quote = if bytes[start..].starts_with(&triple) { &triple[..] } else { &triple[..1] };
    let mut at = start + quote.len();
    let next = |at: usize| match quote {
        [only] => bytes.get(at..)?.iter().position(|byte| byte == only || matches!(byte, b'\\' | b'\n' | b'\r')),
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
        && quoted.as_bytes().get(string_end(quoted.as_bytes(), 0)).is_some_and(|byte| b"\r\n".contains(byte))
}

/// Whether code is one string with no prefix, as a docstring is.
pub fn is_plain_string(code: &str) -> bool {
    code.starts_with(['"', '\'']) && string_end(code.as_bytes(), 0) == code.len()
}

/// The first name of `a.b.c`.
pub fn top_level(dotted: &str) -> &str {
    &dotted[..dotted.bytes().position(|byte| byte == b'.').unwrap_or(dotted.len())]
}

pub fn is_name(text: &str) -> bool {
    text.as_bytes().first().is_some_and(|first| !first.is_ascii_digit()) && name_end(text, 0) == text.len()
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
    let (mut lines, mut depth, mut start, mut code_end) = (Vec::with_capacity(text.len() / 32), 0_usize, 0, None);
    let mut add = |start: usize, end: usize| {
        let line = text.as_bytes()[start..end].trim_ascii_end();
        let indent = line.as_chunks::<4>().0.iter().take_while(|&four| four == b"    ").count() * 4;
        let (end, length) = (start + line.len(), line[indent..].trim_ascii_start().len());
        if length > 0 {
            lines.push(Span::new(end - length, end));
        }
    };
    for (mark, span) in marks(text) {
        match mark {
            Mark::Open => depth += 1,
            Mark::Close => depth = depth.checked_sub(1)?,
            Mark::Comment if depth == 0 => code_end = Some(span.start()),
            Mark::Newline if depth == 0 => {
                add(std::mem::replace(&mut start, span.end()), code_end.take().unwrap_or(span.start()))
            }
            Mark::Comment | Mark::Newline => {}
            Mark::Fault => return None,
        }
    }
    add(start, code_end.unwrap_or(text.len()));
    (depth == 0).then_some(lines)
}

/// The bytes of some code, with their offsets, but for those in its strings and comments.
pub fn bare_bytes(code: &str) -> impl Iterator<Item = (usize, u8)> {
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            at = match *code.as_bytes().get(at)? {
                b'#' => line_end(code, at),
                b'"' | b'\'' => string_end(code.as_bytes(), at),
                byte => {
                    at += 1;
                    return Some((at - 1, byte));
                }
            };
        }
    })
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
    if text[at..].starts_with('#') && !text[line_start(text, offset)..offset].trim_start().starts_with('#') {
        while text[at..].starts_with('#') {
            at = past_blanks(line_end(text, at));
        }
    }
    at
}

/// As [`next_token`], also past the parentheses that may close around a value.
pub fn next_token_after_value(text: &str, offset: usize) -> usize {
    let mut at = next_token(text, offset);
    while text[at..].starts_with(')') {
        at = next_token(text, at + 1);
    }
    at
}

/// The chain of attributes that starts with the name at `root`, and where it ends. `getattr(a, "b")` counts as `a.b`.
///
/// It goes on past blanks, comments and closing parentheses, so each of its starts is given, the shortest first.
pub fn chains(text: &str, root: usize) -> impl Iterator<Item = (Cow<'_, str>, usize)> {
    let bytes = text.as_bytes();
    let skip =
        move |from: usize, over: fn(u8) -> bool| from + bytes[from..].iter().take_while(|&&byte| over(byte)).count();
    let dotted =
        move |from: usize| text[from..skip(from, |byte| byte == b'.' || is_word_byte(byte))].trim_end_matches('.');
    let first = dotted(root);
    std::iter::successors(Some((Cow::Borrowed(first), root + first.len())), move |(chain, end)| {
        let next = next_token_after_value(text, *end);
        let start = match bytes.get(next)? {
            b'.' => next_token(text, next + 1),
            b',' if text[..root].ends_with("getattr(") && *end == root + first.len() => {
                skip(next, |byte| b", \"'".contains(&byte))
            }
            _ => return None,
        };
        let rest = Some(dotted(start)).filter(|rest| !rest.is_empty())?;
        Some((format!("{chain}.{rest}").into(), start + rest.len()))
    })
}

fn name_end(text: &str, start: usize) -> usize {
    static ASCII_WORD: [bool; 256] = byte_set(ASCII_WORD_BYTES, 0x100);
    let end = start + text.as_bytes()[start..].iter().take_while(|&&byte| ASCII_WORD[usize::from(byte)]).count();
    match text.as_bytes().get(end) {
        Some(0x80..) => text.len() - text[end..].trim_start_matches(is_name_char).len(),
        _ => end,
    }
}

/// Every name that follows a dot, also in strings and comments.
pub fn attributes(text: &str) -> impl Iterator<Item = Span> {
    offsets(b'.', text.as_bytes()).filter_map(|dot| attribute_after(text, dot))
}

pub fn attribute_after(text: &str, dot: usize) -> Option<Span> {
    let is_close = text.as_bytes().get(dot + 1).is_some_and(u8::is_ascii_alphabetic);
    let start = if is_close { dot + 1 } else { next_token(text, dot + 1) };
    let end = name_end(text, start);
    (end > start).then(|| Span::new(start, end))
}

/// Every name of a text with its offset, also in strings and comments.
pub fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let start = at + text.as_bytes()[at..].iter().position(|&byte| is_word_byte(byte))?;
            at = name_end(text, start);
            if at > start {
                return Some((start, &text[start..at]));
            }
            at = text.ceil_char_boundary(start + 1);
        }
    })
}

/// Whether a byte can be part of a name or a number.
pub fn is_word_byte(byte: u8) -> bool {
    static WORD: [bool; 256] = byte_set(ASCII_WORD_BYTES, 0x80);
    WORD[usize::from(byte)]
}

pub fn is_name_char(character: char) -> bool {
    character == '_' || character.is_alphanumeric()
}

/// The offsets at which `word` stands in `text` as a whole name.
pub fn occurrences<'a>(text: &'a str, word: &'a str) -> impl Iterator<Item = usize> + 'a {
    memchr::memmem::find_iter(text.as_bytes(), word.as_bytes()).filter(move |&at| {
        !Span::new(0, at).of(text).ends_with(is_name_char)
            && !Span::new(at + word.len(), text.len()).of(text).starts_with(is_name_char)
    })
}

pub fn mentions(text: &str, word: &str) -> bool {
    occurrences(text, word).next().is_some()
}
