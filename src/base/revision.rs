//! How a text that went through several passes of edits relates to its original.

use super::text::{Edit, Span};
use crate::syntax::lexical::logical_lines;

/// A stretch of text that no edit touched.
#[derive(Clone, Copy, Debug)]
struct Kept {
    old: usize,
    new: usize,
    length: usize,
}

#[derive(Clone, Debug)]
pub struct Revision {
    kept: Vec<Kept>,
    old_length: usize,
    new_length: usize,
}

impl Revision {
    /// `edits` are sorted and do not overlap.
    pub fn new(old_length: usize, edits: &[Edit]) -> Self {
        let (mut kept, mut old, mut new) = (Vec::new(), 0, 0);
        for edit in edits {
            let length = edit.span.start() - old;
            kept.push(Kept { old, new, length });
            (old, new) = (edit.span.end(), new + length + edit.text.len());
        }
        kept.push(Kept { old, new, length: old_length - old });
        kept.retain(|stretch| stretch.length > 0);
        Self { kept, old_length, new_length: new + old_length - old }
    }

    /// This revision followed by edits of its result.
    pub fn then(&self, edits: &[Edit]) -> Self {
        let next = Self::new(self.new_length, edits);
        let mut kept = Vec::new();
        for first in &self.kept {
            let from = next.kept.partition_point(|second| second.old + second.length <= first.new);
            for second in next.kept[from..].iter().take_while(|second| second.old < first.new + first.length) {
                let start = first.new.max(second.old);
                let length = (first.new + first.length).min(second.old + second.length) - start;
                kept.push(Kept { old: first.old + start - first.new, new: second.new + start - second.old, length });
            }
        }
        Self { kept, old_length: self.old_length, new_length: next.new_length }
    }

    /// Where original text is now. Replaced text is where its replacement starts.
    pub fn forward(&self, span: Span) -> Span {
        self.map(span, |stretch| (stretch.old, stretch.new))
    }

    /// Where current text was. Inserted text is where the text that it replaced started.
    pub fn backward(&self, span: Span) -> Span {
        self.map(span, |stretch| (stretch.new, stretch.old))
    }

    fn map(&self, span: Span, sides: impl Fn(&Kept) -> (usize, usize)) -> Span {
        let moved = |offset: usize, is_end: bool| {
            let count = self.kept.partition_point(|stretch| sides(stretch).0 + usize::from(is_end) <= offset);
            self.kept[..count].last().map_or(0, |stretch| {
                let (from, to) = sides(stretch);
                to + (offset - from).min(stretch.length)
            })
        };
        let start = moved(span.start(), false);
        Span::new(start, moved(span.end(), true).max(start))
    }

    /// The edits that turn the original into `current`.
    pub fn edits(&self, current: &str) -> Vec<Edit> {
        let end = Kept { old: self.old_length, new: self.new_length, length: 0 };
        let (mut edits, mut old, mut new) = (Vec::new(), 0, 0);
        for stretch in self.kept.iter().chain([&end]) {
            if (old, new) != (stretch.old, stretch.new) {
                edits.push(Edit::replace(Span::new(old, stretch.old), Span::new(new, stretch.new).of(current)));
            }
            (old, new) = (stretch.old + stretch.length, stretch.new + stretch.length);
        }
        edits
    }
}

/// The logical lines of an edited text, from those before the edits. None if only a scan of all of it can tell.
///
/// Each edit is scanned from the start of a line above it to that of a line below it, with one whole line between.
pub fn lines_after(old: &[Span], mut edits: &[Edit], text: &str) -> Option<Vec<Span>> {
    let moved =
        |line: &Span, by: isize| Span::new(line.start().wrapping_add_signed(by), line.end().wrapping_add_signed(by));
    let above = |edit: &Edit| old.partition_point(|line| line.start() < edit.span.start()).checked_sub(2);
    let (mut lines, mut done, mut growth) = (Vec::with_capacity(old.len() + edits.len()), 0, 0);
    while let Some(edit) = edits.first() {
        let first = above(edit);
        let start = first.map_or(0, |line| moved(&old[line], growth).start());
        let untouched = done..first.unwrap_or(0);
        done = untouched.end;
        lines.extend(old[untouched].iter().map(|line| moved(line, growth)));
        while let Some(edit) = edits.first().filter(|edit| above(edit).unwrap_or(0) <= done) {
            growth += edit.text.len().cast_signed() - edit.span.range().len().cast_signed();
            done = old.len().min(old.partition_point(|line| line.start() <= edit.span.end()) + 1);
            edits = &edits[1..];
        }
        let end = old.get(done).map_or(text.len(), |line| moved(line, growth).start());
        lines.extend(logical_lines(text.get(start..end)?)?.iter().map(|line| moved(line, start.cast_signed())));
        // Only if the line between is read as before does the rest read so too.
        (done == old.len() || lines.last() == Some(&moved(&old[done - 1], growth))).then_some(())?;
    }
    lines.extend(old[done..].iter().map(|line| moved(line, growth)));
    Some(lines)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::text::apply;

    #[test]
    fn lines_after_edits_are_those_of_a_full_scan() {
        let pieces =
            ["a", "b = 1", " ", "\n", "\n", "\n    ", "\r\n", "\r", "(\n)", "(", ")", "'c'", "'''", "#", "\\\n"];
        let (mut random, mut compared) = (fastrand::Rng::with_seed(1), 0);
        for _ in 0..30_000 {
            let mut code =
                |most| (0..random.usize(..most)).map(|_| pieces[random.usize(..pieces.len())]).collect::<String>();
            let (text, added) = (code(50), [code(4), code(4)]);
            let mut cuts = [(); 4].map(|()| random.usize(..=text.len()));
            cuts.sort_unstable();
            let edits = [0, 1].map(|it| Edit::replace(Span::new(cuts[2 * it], cuts[2 * it + 1]), &added[it]));
            let new = apply(&text, &edits);
            if let Some(lines) = logical_lines(&text).and_then(|old| lines_after(&old, &edits, &new)) {
                assert_eq!(Some(lines), logical_lines(&new), "{text:?} {edits:?}");
                compared += 1;
            }
        }
        assert!(compared > 1_000);
    }
}
