//! Adds the partial index of some diffs to the index that a pack has.

use std::collections::{BTreeMap, BTreeSet};

use super::index_writer;
use crate::base::release::Release;

/// The text of an index, split into its releases and its lines by path.
struct Table<'t> {
    releases: BTreeSet<Release>,
    lines: BTreeMap<&'t str, Vec<Line<'t>>>,
}

struct Line<'t> {
    since: Release,
    until: Option<Release>,
    /// The columns after the range.
    rest: &'t str,
}

/// Both texts are valid indexes. Where both know a path and a release, `existing` is right.
pub fn merge(existing: &str, added: &str) -> String {
    let (old, new) = (Table::read(existing), Table::read(added));
    if new.releases.is_subset(&old.releases) {
        return existing.into();
    }
    let releases: BTreeSet<Release> = old.releases.union(&new.releases).copied().collect();
    let paths: BTreeSet<&str> = old.lines.keys().chain(new.lines.keys()).copied().collect();
    let mut text = index_writer::header(&releases);
    for path in paths {
        let tables: Vec<&Table> = [&old, &new]
            .into_iter()
            .filter(|table| table.lines.contains_key(path))
            .collect();
        let forms = releases
            .iter()
            .map(|&release| (release, form(&tables, path, release)))
            .collect();
        index_writer::push_rows(&mut text, path, forms);
    }
    text
}

/// A release that says nothing of the path has it as the one before it does, lest it read as a removal.
fn form<'t>(tables: &[&Table<'t>], path: &str, release: Release) -> Option<&'t str> {
    let mut known: BTreeMap<Release, &Table> = BTreeMap::new();
    for table in tables {
        for &listed in &table.releases {
            known.entry(listed).or_insert(table);
        }
    }
    let (nearest, table) = known
        .range(..=release)
        .next_back()
        .or(known.first_key_value())?;
    table.at(path, *nearest)
}

impl<'t> Line<'t> {
    /// With its path.
    fn read(text: &'t str) -> Option<(&'t str, Self)> {
        let (path, rest) = text.split_once('\t')?;
        let (range, rest) = rest.split_once('\t')?;
        let (since, until) = range.split_once("..")?;
        Some((
            path,
            Self {
                since: since.parse().ok()?,
                until: until.parse().ok(),
                rest,
            },
        ))
    }
}

impl<'t> Table<'t> {
    fn read(text: &'t str) -> Self {
        let header = text.lines().nth(1).unwrap_or_default();
        let releases = header
            .split_whitespace()
            .filter_map(|word| word.parse().ok())
            .collect();
        let mut lines: BTreeMap<&str, Vec<Line>> = BTreeMap::new();
        for (path, line) in text.lines().skip(2).filter_map(Line::read) {
            lines.entry(path).or_default().push(line);
        }
        Self { releases, lines }
    }

    fn at(&self, path: &str, release: Release) -> Option<&'t str> {
        let covers =
            |line: &&Line| line.since <= release && line.until.is_none_or(|until| release < until);
        Some(self.lines.get(path)?.iter().find(covers)?.rest)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn silence_is_no_removal() {
        let existing = "format 1\nreleases 1.0.0 1.1.0\ng\t1.0.0..\tmodule\ng.a\t1.0.0..\tvalue\ng.b\t1.1.0..\tvalue\n";
        let added =
            "format 1\nreleases 1.1.0 1.2.0\ng\t1.1.0..\tmodule\ng.b\t1.1.0..1.2.0\tvalue\n";
        let lines = "g\t1.0.0..\tmodule\ng.a\t1.0.0..\tvalue\ng.b\t1.1.0..1.2.0\tvalue\n";
        assert_eq!(
            super::merge(existing, added),
            format!("format 1\nreleases 1.0.0 1.1.0 1.2.0\n{lines}")
        );
    }
}
