//! What a recorded run saw at the expressions of one text.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use super::text::{Edit, Span};

/// One kind of value that an expression gave.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Observed {
    /// A full dotted name.
    pub class: String,
    /// In the order in which methods are looked up.
    pub bases: Vec<String>,
    pub dtype: Option<String>,
}

impl fmt::Display for Observed {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let class = self.class.trim_start_matches("builtins.");
        match &self.dtype {
            Some(dtype) => write!(formatter, "`{class}` of {dtype}"),
            None => write!(formatter, "`{class}`"),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Observations(BTreeMap<Span, BTreeSet<Observed>>);

impl Observations {
    pub fn add(&mut self, expression: Span, seen: &BTreeSet<Observed>) {
        self.0
            .entry(expression)
            .or_default()
            .extend(seen.iter().cloned());
    }

    pub fn forget(&mut self, expression: Span) {
        self.0.remove(&expression);
    }

    pub fn at(&self, expression: Span) -> Option<&BTreeSet<Observed>> {
        self.0.get(&expression)
    }

    pub fn iter(&self) -> impl Iterator<Item = (Span, &BTreeSet<Observed>)> {
        self.0.iter().map(|(span, seen)| (*span, seen))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether any value was an object of one of this package's classes.
    pub fn has_class_of(&self, package: &str) -> bool {
        let mut all = self.0.values().flatten();
        all.any(|seen| seen.class.split('.').next() == Some(package))
    }

    /// The same for `text` after sorted edits that keep what it computes.
    ///
    /// ```python
    /// (a / b).sum()
    /// ops.div(a, b).sum()    # the call gives what `a / b` gave, and `a` and `b` are found by their text
    /// ```
    pub fn edited(&self, text: &str, edits: &[Edit]) -> Self {
        let moves = Moves::new(edits);
        let mut next = Self::default();
        for (span, seen) in self.iter() {
            for place in moves.places(span, text) {
                next.add(place, seen);
            }
        }
        next
    }
}

/// Sorted edits, each with the place of its new text.
struct Moves<'e>(Vec<(&'e Edit, Span)>);

impl<'e> Moves<'e> {
    fn new(edits: &'e [Edit]) -> Self {
        Self(edits.iter().zip(new_spans(edits)).collect())
    }

    /// Some may be no expression, and are then never asked for.
    fn places(&self, span: Span, text: &str) -> Vec<Span> {
        let first = self
            .0
            .partition_point(|(edit, _)| edit.span.end() <= span.start());
        let end = self
            .0
            .partition_point(|(edit, _)| edit.span.start() < span.end());
        let inside = self.0.get(first..end).unwrap_or_default();
        if let [(edit, new)] = inside
            && edit.span.contains(span)
        {
            return within(edit, *new, span, text);
        }
        if inside.iter().any(|(edit, _)| !span.contains(edit.span)) {
            return Vec::new();
        }
        let start = self.shifted(span.start(), first);
        let mut places = vec![Span::new(start, self.shifted(span.end(), end))];
        // `load(x, repeat=2)` becomes `load(x).repeat(2)`.
        if let Some((edit, new)) = self.0.get(end)
            && edit.span == Span::at(span.end())
        {
            places.push(Span::new(start, new.end()));
        }
        places
    }

    /// Where an offset lies after the first `count` edits, which all come before it.
    fn shifted(&self, offset: usize, count: usize) -> usize {
        match self.0[..count].last() {
            Some((edit, new)) => new.end() + offset - edit.span.end(),
            None => offset,
        }
    }
}

/// The places in an edit's new text of an expression that it replaces.
fn within(edit: &Edit, new: Span, span: Span, text: &str) -> Vec<Span> {
    if edit.span != span {
        let code = span.of(text);
        let starts = edit
            .text
            .match_indices(code)
            .map(|(at, _)| new.start() + at);
        return starts
            .map(|start| Span::new(start, start + code.len()))
            .collect();
    }
    let mut places = vec![new];
    if edit.text.starts_with('(') && edit.text.ends_with(')') {
        places.push(Span::new(new.start() + 1, new.end() - 1));
    }
    places
}

/// Where the texts of sorted edits lie in the result.
pub fn new_spans(edits: &[Edit]) -> Vec<Span> {
    let mut spans = Vec::new();
    let (mut old, mut new) = (0, 0);
    for edit in edits {
        let start = new + edit.span.start() - old;
        (old, new) = (edit.span.end(), start + edit.text.len());
        spans.push(Span::new(start, new));
    }
    spans
}
