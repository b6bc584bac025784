//! Adds to and removes from comma-separated lists: arguments, dict entries, imported names.

use super::Rewrite;
use crate::base::text::{
    Edit, Span, indentation, line_end, line_ending, line_start, next_line_start, rest_of_line,
    starts_its_line,
};
use crate::syntax::ast::Call;
use crate::syntax::ignores::may_hold_directive;
use crate::syntax::lexical;

/// The longest line that common styles allow.
const MAX_WIDTH: usize = 120;

impl Rewrite<'_> {
    pub fn remove_items(&mut self, items: &[Span], is_removed: impl Fn(usize) -> bool) {
        self.edits
            .extend(removals(&self.module.text, items, is_removed));
    }

    /// Removes some arguments of a call and appends others.
    pub fn edit_arguments(
        &mut self,
        call: &Call,
        is_removed: impl Fn(usize) -> bool,
        added: &[String],
    ) {
        let text = &self.module.text;
        let items: Vec<Span> = call
            .arguments
            .iter()
            .map(|argument| argument.span)
            .collect();
        let last_kept = (0..items.len())
            .rfind(|&position| !is_removed(position))
            .map(|position| items[position]);
        match last_kept {
            None => self.replace(call.parentheses, format!("({})", added.join(", "))),
            // A lone generator borrows the parentheses of the call.
            Some(only) if only == call.parentheses && !added.is_empty() => {
                self.edits.push(Edit::insert(only.start(), "("));
                self.edits
                    .push(Edit::insert(only.end(), format!(", {})", added.join(", "))));
            }
            Some(last) if added.is_empty() && self.fits_on_one_line(call, last, &is_removed) => {
                self.edits.push(Edit::delete(Span::new(
                    call.parentheses.start() + 1,
                    last.start(),
                )));
                self.edits.push(Edit::delete(Span::new(
                    last.end(),
                    call.parentheses.end() - 1,
                )));
            }
            Some(last) => {
                let removals = removals(text, &items, is_removed);
                let edits = appended(text, last, added, removals.is_empty());
                let wrapped = removals
                    .is_empty()
                    .then(|| self.wrapped(call, &edits))
                    .flatten();
                self.edits.extend(wrapped.map_or(edits, |edit| vec![edit]));
                self.edits.extend(removals);
            }
        }
    }

    /// Whether one argument is all that is left of several lines, and has room beside the callee.
    fn fits_on_one_line(
        &self,
        call: &Call,
        kept: Span,
        is_removed: impl Fn(usize) -> bool,
    ) -> bool {
        let (text, list) = (&self.module.text, call.parentheses);
        let removed = (0..call.arguments.len())
            .filter(|&position| is_removed(position))
            .count();
        let before = Span::new(line_start(text, list.start()), list.start()).of(text);
        let width = before.chars().count()
            + kept.of(text).chars().count()
            + rest_of_line(text, list.end()).len()
            + 2;
        let is_spread =
            starts_its_line(text, kept.start()) || starts_its_line(text, list.end() - 1);
        let is_plain =
            !kept.of(text).contains(['\n', '\r']) && lexical::comments(text, list).is_empty();
        removed > 0
            && removed + 1 == call.arguments.len()
            && is_spread
            && is_plain
            && width <= MAX_WIDTH
    }

    /// Puts arguments that are added at the end of a call on the next line, if they would make theirs too long.
    fn wrapped(&self, call: &Call, added: &[Edit]) -> Option<Edit> {
        let (text, at) = (&self.module.text, added.first()?.span.start());
        let width = |start: usize, end: usize| Span::new(start, end).of(text).chars().count();
        let items = added
            .iter()
            .map(|edit| edit.text.strip_prefix(", "))
            .collect::<Option<Vec<_>>>()?
            .join(", ");
        let (start, end) = (line_start(text, at), line_end(text, at));
        let added_width = items[..line_end(&items, 0)].chars().count();
        let overflows =
            (MAX_WIDTH.saturating_sub(added_width + 1)..=MAX_WIDTH).contains(&width(start, end));
        if !overflows || self.surrounding_quote(call.span).is_some() {
            return None;
        }
        let first = call
            .arguments
            .iter()
            .find(|argument| argument.span.start() >= start)?
            .span
            .start();
        let indent = indentation(text, at);
        let aligned = width(start + indent.len(), first);
        let fits = indent.len() + aligned + added_width + width(at, end) <= MAX_WIDTH;
        let padding = " ".repeat(if fits { aligned } else { aligned.min(8) });
        Some(Edit::insert(
            at,
            format!(",{}{indent}{padding}{items}", line_ending(text, at)),
        ))
    }

    /// The comment that has just been removed with an item that had a line to itself, unless it is about the whole
    /// statement.
    pub fn comment_after_item(&self, item: Span) -> Option<&str> {
        let text = &self.module.text;
        let rest = rest_of_line(text, after_comma(text, item.end()).unwrap_or(item.end()));
        let is_removed = || {
            self.edits
                .iter()
                .rev()
                .any(|edit| edit.span.contains(Span::of_part(text, rest)))
        };
        (starts_its_line(text, item.start())
            && rest.starts_with('#')
            && !may_hold_directive(rest)
            && is_removed())
        .then_some(rest)
    }
}

/// Whether only a comment, at most, follows on the line.
pub(super) fn ends_its_line(text: &str, offset: usize) -> bool {
    let rest = rest_of_line(text, offset);
    rest.is_empty() || rest.starts_with('#')
}

/// Whether `offset` starts a line that is not the continuation of a backslash.
pub(super) fn starts_fresh_line(text: &str, offset: usize) -> bool {
    let previous = Span::new(0, line_start(text, offset)).of(text);
    let previous = previous.strip_suffix('\n').unwrap_or(previous);
    let previous = previous.strip_suffix('\r').unwrap_or(previous);
    let ends_in_comment = || {
        previous[line_start(previous, previous.len())..].contains('#')
            && lexical::comments(text, Span::new(0, previous.len()))
                .last()
                .is_some_and(|it| it.end() == previous.len())
    };
    starts_its_line(text, offset) && (!previous.ends_with('\\') || ends_in_comment())
}

/// The offset just past the comma that follows an item.
fn after_comma(text: &str, mut offset: usize) -> Option<usize> {
    loop {
        match text.as_bytes().get(offset)? {
            b',' => return Some(offset + 1),
            b'#' => offset = line_end(text, offset),
            b' ' | b'\t' | b'\x0c' | b'\\' | b'\r' | b'\n' => offset += 1,
            _ => return None,
        }
    }
}

/// At least one item must stay.
pub(super) fn removals(
    text: &str,
    items: &[Span],
    is_removed: impl Fn(usize) -> bool,
) -> Vec<Edit> {
    let positions: Vec<usize> = (0..items.len())
        .filter(|&position| is_removed(position))
        .collect();
    let mut spans = Vec::new();
    for run in positions.chunk_by(|one, next| one + 1 == *next) {
        let (first, last) = (run[0], run[run.len() - 1]);
        let removed = Span::new(items[first].start(), items[last].end());
        let comma = after_comma(text, removed.end());
        let end = comma.unwrap_or(removed.end());
        let previous = first.checked_sub(1).map(|position| items[position]);
        let previous_comma = previous.and_then(|previous| after_comma(text, previous.end()));
        if starts_fresh_line(text, removed.start()) && ends_its_line(text, end) {
            spans.extend(
                previous_comma
                    .filter(|_| comma.is_none())
                    .map(|after| Span::new(after - 1, after)),
            );
            spans.push(Span::new(
                line_start(text, removed.start()),
                next_line_start(text, end),
            ));
            continue;
        }
        spans.push(match (previous.zip(previous_comma), items.get(last + 1)) {
            (Some((_, after)), Some(next))
                if starts_its_line(text, next.start())
                    && !starts_its_line(text, removed.start()) =>
            {
                Span::new(after, end)
            }
            (_, Some(next)) => Span::new(removed.start(), next.start()),
            (Some((previous, _)), None)
                if lexical::comments(text, Span::new(previous.end(), removed.start()))
                    .is_empty() =>
            {
                Span::new(previous.end(), removed.end())
            }
            (_, None) => Span::new(removed.start(), end),
        });
    }
    spans.into_iter().map(Edit::delete).collect()
}

/// Adds items after `last`: each on its own line if the list is laid out so and `may_break` allows it.
pub(super) fn appended(text: &str, last: Span, added: &[String], may_break: bool) -> Vec<Edit> {
    let comma = after_comma(text, last.end()).filter(|&after| ends_its_line(text, after));
    let each = |item: &String| match comma {
        Some(after) if may_break && starts_fresh_line(text, last.start()) => {
            let line = format!(
                "{}{}{item},",
                line_ending(text, after),
                indentation(text, last.start())
            );
            Edit::insert(line_end(text, after), line)
        }
        _ => Edit::insert(last.end(), format!(", {item}")),
    };
    added.iter().map(each).collect()
}
