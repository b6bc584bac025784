//! Tells code from strings and comments without parsing, for the jobs that must come before a parse.

use std::borrow::Cow;

use super::text::{Span, line_end, line_start, next_line_start};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Comment,
    Open,
    Close,
    /// A line ending that no backslash escapes.
    Newline,
}

/// The comments, brackets and line endings of `text` that stand outside strings.
pub fn marks(text: &str) -> impl Iterator<Item = (Mark, Span)> {
    let bytes = text.as_bytes();
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let start = at;
            at += 1;
            let mark = match *bytes.get(start)? {
                b'(' | b'[' | b'{' => Mark::Open,
                b')' | b']' | b'}' => Mark::Close,
                b'#' => {
                    at = line_end(text, start);
                    Mark::Comment
                }
                b'\n' | b'\r' => {
                    at = next_line_start(text, start);
                    Mark::Newline
                }
                b'\\' if matches!(bytes.get(at), Some(b'\n' | b'\r')) => {
                    at = next_line_start(text, at);
                    continue;
                }
                b'"' | b'\'' => {
                    at = string_end(bytes, start);
                    continue;
                }
                _ => continue,
            };
            return Some((mark, Span::new(start, at)));
        }
    })
}

pub fn string_end(bytes: &[u8], start: usize) -> usize {
    let triple = [bytes[start]; 3];
    let quote = if bytes[start..].starts_with(&triple) { &triple[..] } else { &triple[..1] };
    let mut at = start + quote.len();
    while let Some(&byte) = bytes.get(at) {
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

pub fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| !first.is_ascii_digit()) && text.chars().all(is_name_char)
}

/// The comments that start inside `span`, which must itself start outside any string.
pub fn comments(text: &str, span: Span) -> Vec<Span> {
    marks(span.of(text))
        .filter(|(mark, _)| *mark == Mark::Comment)
        .map(|(_, found)| Span::new(span.start + found.start, span.start + found.end))
        .collect()
}

/// The code of each logical line, without its indentation and its last comment. None if brackets do not pair up.
pub fn logical_lines(text: &str) -> Option<Vec<Span>> {
    let (mut lines, mut depth, mut start, mut code_end) = (Vec::new(), 0_usize, 0, None);
    for (mark, span) in marks(text).chain([(Mark::Newline, Span::at(text.len()))]) {
        match mark {
            Mark::Open => depth += 1,
            Mark::Close => depth = depth.checked_sub(1)?,
            Mark::Comment if depth == 0 => code_end = Some(span.start),
            Mark::Newline if depth == 0 => {
                let line = Span::new(start, code_end.take().unwrap_or(span.start)).of(text).trim_ascii_end();
                let code = line.trim_ascii_start();
                lines
                    .extend((!code.is_empty()).then(|| Span::new(start + line.len() - code.len(), start + line.len())));
                start = span.end;
            }
            Mark::Comment | Mark::Newline => {}
        }
    }
    (depth == 0).then_some(lines)
}

pub fn brackets_pair_up(text: &str) -> bool {
    let step = |depth: usize, (mark, _)| match mark {
        Mark::Open => Some(depth + 1),
        Mark::Close => depth.checked_sub(1),
        Mark::Comment | Mark::Newline => Some(depth),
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

/// Every name or `a.b.c` in a text, also in its strings and comments. `getattr(a, "b")` counts as `a.b`.
pub fn chains(text: &str) -> impl Iterator<Item = Cow<'_, str>> {
    let is_name = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii();
    let bytes = text.as_bytes();
    let skip = move |from: usize, over: &dyn Fn(&u8) -> bool| {
        from + bytes[from..].iter().take_while(|byte| over(byte)).count()
    };
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = at + bytes[at..].iter().position(is_name)?;
        at = start + bytes[start..].iter().take_while(|byte| is_name(byte) || **byte == b'.').count();
        let mut chain = Cow::Borrowed(&text[start..at]);
        let mut end = at;
        loop {
            let mut next = next_token_after_value(text, end);
            if text[..start].ends_with("getattr(") && end == at {
                next = skip(next, &|byte| b", \"'".contains(byte));
            } else if bytes.get(next) == Some(&b'.') || chain.ends_with('.') {
                next = next_token(text, skip(next, &|byte| *byte == b'.'));
            } else {
                return Some(chain);
            }
            end = skip(next, &is_name);
            if end == next {
                return Some(chain);
            }
            chain = format!("{}.{}", chain.trim_end_matches('.'), &text[next..end]).into();
        }
    })
}

/// Every name that follows a dot, also in strings and comments.
pub fn attributes(text: &str) -> impl Iterator<Item = Span> {
    memchr::memchr_iter(b'.', text.as_bytes()).filter_map(|dot| {
        let rest = &text[next_token(text, dot + 1)..];
        let (start, length) = (text.len() - rest.len(), rest.find(|next| !is_name_char(next)).unwrap_or(rest.len()));
        (length > 0).then(|| Span::new(start, start + length))
    })
}

/// Every name of a text with its offset, also in strings and comments.
pub fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let words = text.split(|next| !is_name_char(next)).filter(|word| !word.is_empty());
    words.map(move |word| (word.as_ptr().addr() - text.as_ptr().addr(), word))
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
