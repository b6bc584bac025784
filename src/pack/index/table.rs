//! The sorted lines of an index, and the search in them.

use std::borrow::Cow;

use super::row::{self, Located, Row};
use crate::base::memo::Memo;
use crate::base::release::Release;

#[derive(Debug)]
pub struct Table {
    text: Cow<'static, str>,
    pub body_start: usize,
    /// The rows of each path that has been asked for. A run asks for the same few again and again.
    known: Memo<Box<[Located]>>,
}

impl Table {
    pub fn new(text: Cow<'static, str>, body_start: usize) -> Self {
        Self {
            text,
            body_start,
            known: Memo::default(),
        }
    }

    pub fn body(&self) -> &str {
        &self.text[self.body_start..]
    }

    /// The rows of exactly this path, for all releases.
    pub fn rows<'i>(&'i self, path: &str) -> impl Iterator<Item = Row<'i>> {
        self.located(path).iter().map(|row| row.in_text(&self.text))
    }

    /// The row of a path for one release.
    pub fn row(&self, path: &str, release: Release) -> Option<Row<'_>> {
        self.located(path)
            .iter()
            .find(|row| row.covers(release))
            .map(|row| row.in_text(&self.text))
    }

    fn located(&self, path: &str) -> &[Located] {
        self.known.get(path, || {
            let lines = self
                .lines_from(path)
                .take_while(|line| row::path_of(line) == path);
            lines
                .flat_map(Row::parse)
                .map(|row| Located::new(row, &self.text))
                .collect()
        })
    }

    /// The lines from the first whose path does not sort before this one.
    pub fn lines_from<'i>(&'i self, path: &str) -> std::str::Lines<'i> {
        let body = self.body();
        // Both bounds are always the start of a line, or the end of the text.
        let (mut low, mut high) = (0, body.len());
        while low < high {
            let middle = low + (high - low) / 2;
            let start = memchr::memrchr(b'\n', &body.as_bytes()[..middle]).map_or(0, |at| at + 1);
            // The tab that ends a path sorts before any character of one.
            if body[start..] < *path {
                low = memchr::memchr(b'\n', &body.as_bytes()[middle..])
                    .map_or(body.len(), |at| middle + at + 1);
            } else {
                high = start;
            }
        }
        body[low..].lines()
    }
}
