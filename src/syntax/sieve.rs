//! Passes over most attributes of a text by their first three bytes, before any is looked up by name.

use super::byte_search::offsets;
use super::lexical::{attribute_after, is_blank};
use crate::base::text::Span;

const WORDS: usize = 32;

/// A set of names, which errs towards too many.
#[derive(Clone, Copy, Default)]
pub struct Sieve([u64; WORDS]);

/// The word and the bit for a name, and whatever follows it.
fn place(name: &[u8]) -> (usize, u64) {
    let start = name.iter().take(3).take_while(|byte| byte.is_ascii_alphanumeric() || **byte == b'_');
    let position = start.fold(0, |so_far, &byte| so_far * 37 + usize::from(byte));
    (position / 64 % WORDS, 1 << (position % 64))
}

impl Sieve {
    pub fn new<'n>(names: impl IntoIterator<Item = &'n String>) -> Self {
        let mut sieve = Self::default();
        for (word, bit) in names.into_iter().map(|name| place(name.as_bytes())) {
            sieve.0[word] |= bit;
        }
        sieve
    }

    pub fn may_hold(&self, name: &str) -> bool {
        self.may_start(name.as_bytes())
    }

    fn may_start(&self, bytes: &[u8]) -> bool {
        let (word, bit) = place(bytes);
        self.0[word] & bit != 0
    }

    pub fn with(self, other: &Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }

    /// As [`super::lexical::attributes`], but perhaps without those that are not in the set.
    pub fn attributes(&self, text: &str, part: Span) -> impl Iterator<Item = Span> {
        let may_pass = |&dot: &usize| {
            let rest = &text.as_bytes()[dot + 1..];
            self.may_start(rest) || rest.first().is_some_and(|&first| is_blank(first.into()) || first == b'#')
        };
        let dots = offsets(b'.', part.of(text).as_bytes()).map(move |dot| part.start() + dot);
        dots.filter(may_pass).filter_map(|dot| attribute_after(text, dot))
    }
}
