//! Finds one name after another in a text. Once that has read the text many times, an index of its words is quicker.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use rustc_hash::FxHashMap;

use crate::base::text::Span;
use crate::syntax::lexical::{occurrences, words};

const READINGS_WORTH_AN_INDEX: usize = 200;

#[derive(Debug, Default)]
pub struct Search {
    bytes_read: AtomicUsize,
    index: OnceLock<FxHashMap<Box<str>, Vec<usize>>>,
}

impl Search {
    /// Where a name stands as a whole in a part of the text, also in strings and comments. The text is always the same.
    pub fn find(&self, text: &str, name: &str, part: Span) -> Vec<Span> {
        let span = |at: usize| Span::new(at, at + name.len());
        if self.bytes_read.fetch_add(part.end() - part.start(), Ordering::Relaxed) / READINGS_WORTH_AN_INDEX
            <= text.len()
        {
            return occurrences(part.of(text), name).map(|at| span(part.start() + at)).collect();
        }
        let index = self.index.get_or_init(|| {
            let mut index = FxHashMap::<Box<str>, Vec<usize>>::default();
            words(text).for_each(|(at, word)| index.entry(word.into()).or_default().push(at));
            index
        });
        let all = index.get(name).map_or(&[][..], Vec::as_slice);
        all[all.partition_point(|&at| at < part.start())..]
            .iter()
            .take_while(|&&at| at < part.end())
            .map(|&at| span(at))
            .collect()
    }
}
