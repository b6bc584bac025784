//! The library's own edits between two whole releases.

use rayon::prelude::*;
use similar::{Algorithm, DiffTag};

use super::aliases::{Aliases, FileAliases, Resolver};
use super::call_sites::{self, SiteEdit};
use super::facts::Facts;
use super::fragment::Fragment;
use super::hunk::{CONTEXT_LINES, Hunk, Tag};
use super::listing::Listing;
use super::package::ModulePath;
use super::patterns::Tally;
use crate::mine::candidate::Candidate;
use crate::mine::distribution::Distribution;
use crate::pack::index::Index;

/// The patterns on which several edits of examples and call sites agree.
pub fn edits(old: &Distribution, new: &Distribution, index: &Index) -> Vec<Candidate> {
    let changed: Vec<_> = new
        .files
        .iter()
        .filter_map(|(file, after)| Some((file, old.files.get(file).filter(|before| *before != after)?, after)))
        .collect();
    let by_file: Vec<_> =
        changed.par_iter().map(|(file, before, after)| (file, file_edits(&new.library, file, before, after))).collect();
    let mut tally = Tally::default();
    for (file, edits) in by_file {
        edits.into_iter().for_each(|(hunk, edit)| tally.add(edit, file, hunk));
    }
    let listing = &Listing::default();
    tally.candidates(Facts { library: &new.library, from: old.release, to: new.release, listing, known: Some(index) })
}

/// Each edit with the number of its hunk.
fn file_edits(library: &str, file: &str, before: &str, after: &str) -> Vec<(usize, SiteEdit)> {
    let Some(place) = ModulePath::of(file) else { return Vec::new() };
    let (before, after): (Vec<&str>, Vec<&str>) = (before.lines().collect(), after.lines().collect());
    let hunks = replacing_hunks(&before, &after);
    if hunks.is_empty() {
        return Vec::new();
    }
    let aliases = |lines: &[&str]| {
        let whole =
            Hunk { heading: "", starts_file: true, lines: lines.iter().map(|line| (Tag::Kept, *line)).collect() };
        FileAliases::of(&[Fragment::of(&whole, Tag::Added)], &place)
    };
    let (old_aliases, new_aliases, elsewhere) = (aliases(&before), aliases(&after), &Aliases::default());
    let old = Resolver { library, file: &old_aliases, elsewhere };
    let new = Resolver { library, file: &new_aliases, elsewhere };
    let edits = hunks.iter().enumerate().flat_map(|(number, hunk)| {
        let edits =
            call_sites::edits((&Fragment::of(hunk, Tag::Removed), &old), (&Fragment::of(hunk, Tag::Added), &new));
        edits.into_iter().map(move |edit| (number, edit))
    });
    edits.collect()
}

/// The hunks that both remove and add lines. No other can show an edit.
fn replacing_hunks<'t>(before: &[&'t str], after: &[&'t str]) -> Vec<Hunk<'t>> {
    let operations = similar::capture_diff_slices(Algorithm::Patience, before, after);
    let groups = similar::group_diff_ops(operations, CONTEXT_LINES);
    let replacing = groups.iter().filter(|group| group.iter().any(|operation| operation.tag() == DiffTag::Replace));
    let hunks = replacing.map(|group| {
        let mut lines = Vec::new();
        for (tag, old, new) in group.iter().map(|operation| operation.as_tag_tuple()) {
            if tag == DiffTag::Equal {
                lines.extend(before[old].iter().map(|line| (Tag::Kept, *line)));
            } else {
                lines.extend(before[old].iter().map(|line| (Tag::Removed, *line)));
                lines.extend(after[new].iter().map(|line| (Tag::Added, *line)));
            }
        }
        Hunk { heading: "", starts_file: group.first().is_some_and(|first| first.old_range().start == 0), lines }
    });
    hunks.collect()
}
