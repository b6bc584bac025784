//! Shows the parser one of several equal items in a row, so that lists of any length share a pattern.

use super::Pattern;
use crate::base::text::Span;
use crate::syntax::ast::StmtKind;

/// An item of a list, and how many copies of it, each with a comma, were left out before it.
pub struct Repeat {
    pub item: Span,
    pub copies: usize,
}

impl Pattern<'_> {
    /// None if nothing repeats, or if the parser does not take what repeats for an item of a list.
    pub(super) fn learn_shortened(&self) -> Option<StmtKind> {
        let code = str::from_utf8(&self.code).ok()?;
        let mut short = Pattern::of_pattern(code);
        let mut start = 0;
        for piece in code.split_inclusive(',') {
            let (item, end) = (piece.trim_end_matches(','), start + piece.len());
            let rest = code[end..].strip_prefix(item).filter(|_| start > 0 && is_whole(item));
            let kept = Span::new(short.code.len(), short.code.len() + item.len());
            match short.repeats.last_mut() {
                _ if !rest.is_some_and(|rest| rest.starts_with([',', ')', ']', '}', '\n'])) => {
                    short.copy(Span::new(start, end))
                }
                Some(last) if last.item == kept => last.copies += 1,
                _ => short.repeats.push(Repeat { item: kept, copies: 1 }),
            }
            start = end;
        }
        short.repeats.first()?;
        short.parse(&|_| None)
    }
}

fn is_whole(item: &str) -> bool {
    let step = |depth: usize, byte| match byte {
        b'(' | b'[' | b'{' => Some(depth + 1),
        b')' | b']' | b'}' => depth.checked_sub(1),
        _ => Some(depth),
    };
    !item.is_empty() && item.bytes().try_fold(0, step) == Some(0)
}
