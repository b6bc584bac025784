//! The library's own edits between two whole releases.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::aliases::{Aliases, FileAliases, Resolver};
use super::call_sites::{self, SiteEdit};
use super::facts::Facts;
use super::fragment::Fragment;
use super::hunk::{Hunk, Tag};
use super::listing::Listing;
use super::patterns::Tally;
use crate::base::{diff, parallel};
use crate::mine::candidate::Candidate;
use crate::mine::distribution::{Distribution, ModulePath};
use crate::pack::index::Index;

/// A release, with what the imports of each file bind.
#[derive(Clone, Copy)]
pub struct Side<'r> {
    pub source: &'r Distribution,
    pub aliases: &'r FxHashMap<String, Arc<FileAliases>>,
}

/// The patterns on which several edits of examples and call sites agree.
pub fn edits(old: Side, new: Side, index: &Index) -> Vec<Candidate> {
    let mut changed = Vec::new();
    for (file, after) in &new.source.files {
        if old
            .source
            .files
            .get(file)
            .is_some_and(|before| before != after)
        {
            changed.push(file);
        }
    }
    let by_file = parallel::map(&changed, |file| {
        file_edits(old, new, file).unwrap_or_default()
    });
    let mut tally = Tally::default();
    for (file, edits) in changed.into_iter().zip(by_file) {
        for (hunk, edit) in edits {
            tally.add(edit, file, hunk);
        }
    }
    let listing = &Listing::default();
    tally.candidates(Facts {
        library: &new.source.library,
        from: old.source.release,
        to: new.source.release,
        listing,
        known: Some(index),
    })
}

/// Each edit with the number of its hunk.
fn file_edits(old: Side, new: Side, file: &str) -> Option<Vec<(usize, SiteEdit)>> {
    ModulePath::of(file).filter(|place| !place.is_stub)?;
    let old_lines: Vec<&str> = old.source.files.get(file)?.lines().collect();
    let new_lines: Vec<&str> = new.source.files.get(file)?.lines().collect();
    let (library, elsewhere) = (new.source.library.as_str(), &Aliases::default());
    let old = Resolver {
        library,
        file: old.aliases.get(file)?,
        elsewhere,
    };
    let new = Resolver {
        library,
        file: new.aliases.get(file)?,
        elsewhere,
    };
    let mut found = Vec::new();
    for (number, hunk) in replacing_hunks(&old_lines, &new_lines).iter().enumerate() {
        let (removed, added) = (
            Fragment::of(hunk, Tag::Removed),
            Fragment::of(hunk, Tag::Added),
        );
        for edit in call_sites::edits((&removed, &old), (&added, &new)) {
            found.push((number, edit));
        }
    }
    Some(found)
}

/// The hunks that both remove and add lines. No other can show an edit.
fn replacing_hunks<'t>(before: &[&'t str], after: &[&'t str]) -> Vec<Hunk<'t>> {
    let replaces = |run: &diff::Run| !run.is_equal && !run.old.is_empty() && !run.new.is_empty();
    let mut hunks = Vec::new();
    for group in diff::hunks(&diff::runs(before, after)) {
        if !group.iter().any(replaces) {
            continue;
        }
        let starts_file = group.first().is_some_and(|first| first.old.start == 0);
        let mut lines = Vec::new();
        for diff::Run { old, new, is_equal } in group {
            if is_equal {
                lines.extend(before[old].iter().map(|line| (Tag::Kept, *line)));
            } else {
                lines.extend(before[old].iter().map(|line| (Tag::Removed, *line)));
                lines.extend(after[new].iter().map(|line| (Tag::Added, *line)));
            }
        }
        hunks.push(Hunk {
            heading: "",
            starts_file,
            lines,
        });
    }
    hunks
}
