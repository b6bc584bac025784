//! Shows the parser each call and subscript by itself, with a name in its place. Far fewer patterns are then new.

use super::Pattern;
use super::tokens::NAME;
use crate::base::text::Span;
use crate::syntax::ast::{Expr, StmtKind};
use crate::syntax::lexical::{bare_bytes, is_word_byte};

/// Longer code may be nested beyond the limits that the parser enforces.
const MAX_LENGTH: usize = 400;

impl Pattern<'_> {
    /// None if it has no parts, or if the parser does not take each for an expression.
    pub(super) fn learn_in_parts(&self) -> Option<StmtKind> {
        let code = str::from_utf8(&self.code).ok().filter(|code| code.len() <= MAX_LENGTH)?;
        let (mut outer, mut done) = (Pattern::of_pattern(code), 0);
        for (start, _) in bare_bytes(code) {
            if let Some(part) = (start >= done).then(|| part_at(code, start)).flatten() {
                outer.copy(Span::new(done, start));
                outer.parts.push(Span::new(outer.code.len(), outer.code.len() + NAME.len()));
                outer.stand_in(NAME, part);
                if code[part.end()..].starts_with(|next: char| next.is_alphanumeric() || matches!(next, '"' | '\'')) {
                    outer.stand_in(b" ", Span::at(part.end()));
                }
                done = part.end();
            }
        }
        outer.copy(Span::new(done, code.len()));
        outer.parts.first()?;
        outer.parse(&|_| None)
    }

    pub(super) fn parse_part(&self, part: Span) -> Option<Expr> {
        let mut inner = Pattern::of_pattern(self.text);
        inner.copy(part);
        inner.stand_in(b"\n", Span::at(part.end()));
        match inner.parse(&|_| None)? {
            StmtKind::Expr(expression) => Some(expression),
            _ => None,
        }
    }
}

/// A name with the brackets and attributes that follow it, as far as that is less than the whole code.
fn part_at(code: &str, start: usize) -> Option<Span> {
    let (before, rest) = code.as_bytes().split_at(start);
    let is_attached = before.last().is_some_and(|&last| last == b'.' || is_word_byte(last));
    if !rest.starts_with(NAME) || is_attached || before.ends_with(b"def ") || before.ends_with(b"class ") {
        return None;
    }
    let ends = std::iter::successors(Some(start + NAME.len()), |&end| suffix_end(code, end));
    let end = ends.skip(1).take_while(|&end| start > 0 || end + 1 < code.len()).last()?;
    let is_assigned_call = code[..end].ends_with(')') && code[end..].starts_with('=') && !code[end..].starts_with("==");
    (!is_assigned_call).then_some(Span::new(start, end))
}

fn suffix_end(code: &str, start: usize) -> Option<usize> {
    match &code.as_bytes()[start..] {
        [b'.', b'a', next, ..] if !is_word_byte(*next) => Some(start + 2),
        [b'(' | b'[', ..] => {
            let mut depth = 0;
            let closes = |&(_, byte): &(usize, u8)| {
                depth += i32::from(matches!(byte, b'(' | b'[' | b'{')) - i32::from(matches!(byte, b')' | b']' | b'}'));
                depth == 0
            };
            bare_bytes(&code[start..]).find(closes).map(|(at, _)| start + at + 1)
        }
        _ => None,
    }
}
