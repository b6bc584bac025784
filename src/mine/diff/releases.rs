//! The library's own edits between two whole releases.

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
use crate::semantic::module::Module;

/// The patterns on which several edits of examples and call sites agree.
pub fn edits(old: &Distribution, new: &Distribution, index: &Index) -> Vec<Candidate> {
    let mut changed = Vec::new();
    for (file, after) in &new.files {
        if let Some(before) = old.files.get(file).filter(|before| *before != after) {
            changed.push((file, before, after));
        }
    }
    let by_file = parallel::map(&changed, |(file, before, after)| {
        (file, file_edits(&new.library, file, before, after))
    });
    let mut tally = Tally::default();
    for (file, edits) in by_file {
        for (hunk, edit) in edits {
            tally.add(edit, file, hunk);
        }
    }
    let listing = &Listing::default();
    tally.candidates(Facts {
        library: &new.library,
        from: old.release,
        to: new.release,
        listing,
        known: Some(index),
    })
}

/// Each edit with the number of its hunk.
fn file_edits(library: &str, file: &str, before: &str, after: &str) -> Vec<(usize, SiteEdit)> {
    let mut found = Vec::new();
    let Some(place) = ModulePath::of(file).filter(|place| !place.is_stub) else {
        return found;
    };
    let (old_lines, new_lines): (Vec<&str>, Vec<&str>) =
        (before.lines().collect(), after.lines().collect());
    let hunks = replacing_hunks(&old_lines, &new_lines);
    if hunks.is_empty() {
        return found;
    }
    let (Ok(before), Ok(after)) = (Module::parse(before), Module::parse(after)) else {
        return found;
    };
    let elsewhere = &Aliases::default();
    let old = Resolver {
        library,
        file: &FileAliases::of_whole_file(&before, &place),
        elsewhere,
    };
    let new = Resolver {
        library,
        file: &FileAliases::of_whole_file(&after, &place),
        elsewhere,
    };
    for (number, hunk) in hunks.iter().enumerate() {
        let (removed, added) = (
            Fragment::of(hunk, Tag::Removed),
            Fragment::of(hunk, Tag::Added),
        );
        for edit in call_sites::edits((&removed, &old), (&added, &new)) {
            found.push((number, edit));
        }
    }
    found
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
