//! How a text that went through several passes of edits relates to its original.

use super::text::{Edit, Span};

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
        kept.push(Kept {
            old,
            new,
            length: old_length - old,
        });
        kept.retain(|stretch| stretch.length > 0);
        Self {
            kept,
            old_length,
            new_length: new + old_length - old,
        }
    }

    /// This revision followed by edits of its result.
    pub fn then(&self, edits: &[Edit]) -> Self {
        let next = Self::new(self.new_length, edits);
        let mut kept = Vec::new();
        for first in &self.kept {
            let from = next
                .kept
                .partition_point(|second| second.old + second.length <= first.new);
            for second in next.kept[from..]
                .iter()
                .take_while(|second| second.old < first.new + first.length)
            {
                let start = first.new.max(second.old);
                let length = (first.new + first.length).min(second.old + second.length) - start;
                kept.push(Kept {
                    old: first.old + start - first.new,
                    new: second.new + start - second.old,
                    length,
                });
            }
        }
        Self {
            kept,
            old_length: self.old_length,
            new_length: next.new_length,
        }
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
            let count = self
                .kept
                .partition_point(|stretch| sides(stretch).0 + usize::from(is_end) <= offset);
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
        let end = Kept {
            old: self.old_length,
            new: self.new_length,
            length: 0,
        };
        let (mut edits, mut old, mut new) = (Vec::new(), 0, 0);
        for stretch in self.kept.iter().chain([&end]) {
            if (old, new) != (stretch.old, stretch.new) {
                edits.push(Edit::replace(
                    Span::new(old, stretch.old),
                    Span::new(new, stretch.new).of(current),
                ));
            }
            (old, new) = (stretch.old + stretch.length, stretch.new + stretch.length);
        }
        edits
    }
}
