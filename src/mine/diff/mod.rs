//! Mines diffs: an index of what their hunks show, and candidate rules.
//!
//! A diff shows little of a library, and most of that is noise. So a rule needs a public name, and either a change
//! of its definition or several hunks that agree.

mod aliases;
mod call_sites;
mod deprecations;
mod error;
mod facts;
mod file;
mod fragment;
mod hunk;
mod listing;
mod markers;
mod marks;
mod outline;
mod package;
mod parameter_list;
mod parameters;
mod patch;
mod patterns;
mod releases;
mod removals;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use aliases::{Aliases, Resolver};
pub use error::DiffError;
use facts::Facts;
use file::ChangedFile;
use listing::{Listing, Shown};
use package::Package;
pub use patch::MAX_BYTES;
use patch::Patch;
use patterns::Tally;
pub use releases::{Side, edits};

use super::candidate::Candidate;
use super::candidate::Proposal::{Advice, Rename};
use crate::base::release::Release;
use crate::pack::index::Index;

#[derive(Debug)]
pub struct Mined {
    pub library: String,
    /// The text of `index.txt`.
    pub index: String,
    pub candidates: Vec<Candidate>,
}

/// `files` are names with their texts. `range` is for those that name no releases. `known` is an index of whole
/// releases, which overrules what the hunks suggest.
pub fn mine(
    files: &[(String, String)],
    range: Option<(Release, Release)>,
    known: Option<&Index>,
) -> Result<Mined, DiffError> {
    let (library, patches) = read(files, range)?;
    // Diffs of one range are parts of one diff.
    let mut ranges: BTreeMap<(Release, Release), Vec<ChangedFile>> = BTreeMap::new();
    for (patch, package) in &patches {
        let changed = ranges.entry((patch.from, patch.to)).or_default();
        changed.extend(
            patch
                .files
                .iter()
                .flat_map(|file| ChangedFile::read(file, package)),
        );
    }
    let (mut listing, mut candidates) = (Listing::default(), Vec::new());
    for (&(from, to), changed) in &ranges {
        listing.add_range(&library, from, to);
        for file in changed {
            file.old
                .iter()
                .for_each(|side| listing.add_side(side, from));
            file.new.iter().for_each(|side| listing.add_side(side, to));
        }
        let removals = removals::find(
            changed,
            Facts {
                library: &library,
                from,
                to,
                listing: &listing,
                known,
            },
        );
        removals
            .iter()
            .for_each(|lost| listing.set(&lost.path, to, Shown::Gone));
        let facts = Facts {
            library: &library,
            from,
            to,
            listing: &listing,
            known,
        };
        let mut found: Vec<Candidate> = removals
            .iter()
            .filter_map(|lost| lost.candidate(&removals, facts))
            .collect();
        for (old, new) in changed.iter().filter_map(ChangedFile::both) {
            found.extend(parameters::find(old, new, facts));
            found.extend(deprecations::find(old, new, facts));
        }
        own_edits(changed, facts)
            .into_iter()
            .for_each(|pattern| merge(pattern, &mut found));
        for (known, release) in known
            .into_iter()
            .flat_map(|known| [(known, from), (known, to)])
        {
            listing.adopt(
                known,
                found.iter().map(|candidate| candidate.api.as_str()),
                release,
            );
        }
        candidates.extend(found);
    }
    Ok(Mined {
        index: listing.to_index(),
        library,
        candidates,
    })
}

/// The library's name, and each diff with the place of the library in it.
fn read(
    files: &[(String, String)],
    range: Option<(Release, Release)>,
) -> Result<(String, Vec<(Patch<'_>, Package)>), DiffError> {
    let mut patches: Vec<(Patch, Package)> = Vec::new();
    for (name, text) in files {
        let patch = Patch::read(name, text, range)?;
        let package = Package::of(&patch).ok_or_else(|| {
            DiffError::new(name, 1, "this diff changes no module of a Python library")
        })?;
        if let Some((_, first)) = patches
            .first()
            .filter(|(_, first)| first.name != package.name)
        {
            let (this, that, other_file) = (&package.name, &first.name, &files[0].0);
            let cause = format!(
                "this is a diff of `{this}`, but {other_file} is one of `{that}`; a pack is for one package"
            );
            return Err(DiffError::new(name, package.line, cause));
        }
        patches.push((patch, package));
    }
    let (_, first) = patches
        .first()
        .ok_or_else(|| DiffError::new("--diff", 1, "no diff is given"))?;
    Ok((first.name.clone(), patches))
}

fn own_edits(changed: &[ChangedFile], facts: Facts) -> Vec<Candidate> {
    let mut elsewhere = Aliases::default();
    for side in changed
        .iter()
        .flat_map(|file| file.old.iter().chain(&file.new))
    {
        for (fragment, from_examples) in side
            .fragments
            .iter()
            .flat_map(|one| [(one, false), (one, true)])
        {
            elsewhere.learn(fragment, &side.place, from_examples);
        }
    }
    let mut tally = Tally::default();
    for (old, new) in changed.iter().filter_map(ChangedFile::both) {
        let [before, after] = [old, new].map(|side| Resolver {
            library: facts.library,
            file: &side.aliases,
            elsewhere: &elsewhere,
        });
        for (hunk, (removed, added)) in old.fragments.iter().zip(&new.fragments).enumerate() {
            for edit in call_sites::edits((removed, &before), (added, &after)) {
                tally.add(edit, &new.place.file, hunk);
            }
        }
    }
    tally.candidates(facts)
}

/// A pattern supports a candidate that says the same, and gives a fix to one that has none.
fn merge(pattern: Candidate, found: &mut Vec<Candidate>) {
    let is_about_the_same = |other: &&mut Candidate| {
        other.api == pattern.api
            && (other.action == pattern.action
                || matches!(
                    (&other.action, &pattern.action),
                    (Advice { argument: None } | Rename { .. }, Rename { .. })
                ))
    };
    let Some(other) = found.iter_mut().find(is_about_the_same) else {
        return found.push(pattern);
    };
    if matches!(other.action, Advice { .. }) {
        (other.action, other.confidence) = (pattern.action.clone(), pattern.confidence);
    }
    if other.action == pattern.action {
        other.evidence.extend(pattern.evidence);
    }
}
