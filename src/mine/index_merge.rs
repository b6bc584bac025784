//! Adds the partial index of some diffs to the index that a pack has.

use std::collections::{BTreeMap, BTreeSet};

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
    let releases: Vec<Release> = old.releases.union(&new.releases).copied().collect();
    let listed: Vec<String> = releases.iter().map(Release::to_string).collect();
    let mut out = format!("format 1\nreleases {}\n", listed.join(" "));
    for path in old.lines.keys().chain(new.lines.keys()).collect::<BTreeSet<_>>() {
        let tables = || [&old, &new].into_iter().filter(|table| table.lines.contains_key(path));
        // A release that says nothing of the path has it as the one before it does, lest it read as a removal.
        let state = |release: Release| {
            let earlier = tables().filter_map(|table| Some((*table.releases.range(..=release).next_back()?, table)));
            let oldest = || tables().filter_map(|table| Some((*table.releases.first()?, table))).min_by_key(|it| it.0);
            let (nearest, table) = earlier.rev().max_by_key(|(nearest, _)| *nearest).or_else(oldest)?;
            table.at(path, nearest)
        };
        let mut changes: Vec<_> = releases.iter().map(|&release| (release, state(release))).collect();
        changes.dedup_by_key(|(_, rest)| *rest);
        for (position, (since, rest)) in changes.iter().enumerate() {
            let until = changes.get(position + 1).map(|(until, _)| until.to_string()).unwrap_or_default();
            out.extend(rest.map(|rest| format!("{path}\t{since}..{until}\t{rest}\n")));
        }
    }
    out
}

impl<'t> Table<'t> {
    fn read(text: &'t str) -> Self {
        let header = text.lines().nth(1).unwrap_or_default();
        let releases = header.split_whitespace().filter_map(|word| word.parse().ok()).collect();
        let line = |text: &'t str| {
            let (path, rest) = text.split_once('\t')?;
            let (range, rest) = rest.split_once('\t')?;
            let (since, until) = range.split_once("..")?;
            Some((path, Line { since: since.parse().ok()?, until: until.parse().ok(), rest }))
        };
        let mut lines: BTreeMap<&str, Vec<Line>> = BTreeMap::new();
        text.lines().skip(2).filter_map(line).for_each(|(path, line)| lines.entry(path).or_default().push(line));
        Self { releases, lines }
    }

    fn at(&self, path: &str, release: Release) -> Option<&'t str> {
        let covers = |line: &&Line| line.since <= release && line.until.is_none_or(|until| release < until);
        Some(self.lines.get(path)?.iter().find(covers)?.rest)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn silence_is_no_removal() {
        let existing = "format 1\nreleases 1.0.0 1.1.0\ng\t1.0.0..\tmodule\ng.a\t1.0.0..\tvalue\ng.b\t1.1.0..\tvalue\n";
        let added = "format 1\nreleases 1.1.0 1.2.0\ng\t1.1.0..\tmodule\ng.b\t1.1.0..1.2.0\tvalue\n";
        let lines = "g\t1.0.0..\tmodule\ng.a\t1.0.0..\tvalue\ng.b\t1.1.0..1.2.0\tvalue\n";
        assert_eq!(super::merge(existing, added), format!("format 1\nreleases 1.0.0 1.1.0 1.2.0\n{lines}"));
    }
}
