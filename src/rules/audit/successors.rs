//! The surviving names that are likely to take the place of one that is gone. A mere likeness is not enough.

use crate::base::release::Release;
use crate::pack::index::{Entry, Index, Kind, Lookup};
use crate::pack::plan::Plan;

const MOST: usize = 3;

/// `missing` was last in `last_seen`. `member` is what the code takes from it, if anything.
pub fn of(plan: &Plan, missing: &str, member: Option<&str>, last_seen: Release) -> Vec<String> {
    let index = &plan.pack.index;
    let Some((parent, name)) = missing.rsplit_once('.') else {
        return Vec::new();
    };
    let homes = homes(plan, missing);
    // Each with the path that it would replace.
    let mut candidates = Vec::new();
    if let Some(member) = member.filter(|_| !index.is_class(missing, last_seen)) {
        candidates.extend(
            homes
                .iter()
                .map(|home| (format!("{home}.{member}"), format!("{missing}.{member}"))),
        );
    }
    candidates.extend(
        homes
            .iter()
            .map(|home| (format!("{home}.{name}"), missing.to_owned())),
    );
    for other in index.members(parent, plan.to) {
        let path = format!("{parent}.{other}");
        let is_new = || matches!(index.lookup(&path, last_seen), Lookup::Absent { .. });
        if stem(name) == stem(&other) || (extends(name, &other) && is_new()) {
            candidates.push((path, missing.to_owned()));
        }
    }

    let (mut successors, mut objects) = (Vec::new(), Vec::new());
    for (path, old) in candidates {
        let Lookup::Present(entry) = index.lookup(&path, plan.to) else {
            continue;
        };
        let may_be_named = is_public(&path) || !is_public(missing);
        if may_be_named
            && !objects.contains(&entry.canonical)
            && can_replace(index, (&entry, plan.to), (&old, last_seen))
        {
            objects.push(entry.canonical);
            successors.push(path);
        }
    }
    successors.truncate(MOST);
    successors
}

/// The modules above a path, and the library's top modules.
fn homes(plan: &Plan, path: &str) -> Vec<String> {
    let library = &plan.pack.library;
    let mut homes: Vec<String> = path
        .rmatch_indices('.')
        .map(|(at, _)| path[..at].to_owned())
        .collect();
    for member in plan.pack.index.members(library, plan.to) {
        if member.starts_with(char::is_lowercase) {
            homes.push(format!("{library}.{member}"));
        }
    }
    homes
}

/// Code that can be called replaces such code, a value a value, and a module one that had mostly the same members.
fn can_replace(
    index: &Index,
    (new, to): (&Entry, Release),
    (old, last_seen): (&str, Release),
) -> bool {
    let Lookup::Present(gone) = index.lookup_either_way(old, last_seen) else {
        return true;
    };
    match (gone.kind, new.kind) {
        (Kind::Module, Kind::Module) => {
            let (had, has) = (
                index.members(&gone.canonical, last_seen),
                index.members(&new.canonical, to),
            );
            2 * had.iter().filter(|member| has.contains(member)).count() > had.len()
        }
        (Kind::Module, _) | (_, Kind::Module) => false,
        _ => true,
    }
}

/// `resizebilinear` for `ResizeBilinear`, `resize_bilinear` and `ResizeBilinearV2`.
fn stem(name: &str) -> String {
    let plain = name.replace('_', "").to_lowercase();
    let unnumbered = plain.trim_end_matches(|character: char| character.is_ascii_digit());
    let is_version = unnumbered.len() < plain.len() && (name.contains("_v") || name.contains('V'));
    match unnumbered.strip_suffix('v') {
        Some(stem) if is_version => stem.into(),
        _ => plain,
    }
}

/// Whether one name is the other with a short ending, as `FlashAttentionScore` is.
fn extends(one: &str, other: &str) -> bool {
    let (one, other) = (stem(one), stem(other));
    let (short, long) = if one.len() < other.len() {
        (one, other)
    } else {
        (other, one)
    };
    long.starts_with(&short) && 3 * short.len() >= 2 * long.len()
}

fn is_public(path: &str) -> bool {
    !path.split('.').any(|part| part.starts_with('_'))
}
