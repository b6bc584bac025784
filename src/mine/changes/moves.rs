//! Names and modules that are gone, and where they went. A name that went nowhere is the index's to report.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::bodies;
use crate::mine::candidate::{Candidate, Confidence, Proposal, Signal};
use crate::mine::public_surface::{Object, Surface, is_public, last_part, only, parent};
use crate::pack::index::Kind;
use crate::pack::rule::Change;

const SAME_CODE: &str = "the new name has the same code, but what that code calls may differ";
const SAME_NAME: &str = "the new object has the same name, but its code is not the same";
const MODULE: &str = "most of the module's names are in the new one, but some may be missing or differ";

struct Move<'s> {
    object: &'s Object,
    from: &'s str,
    to: &'s str,
    /// Where the successor is defined.
    definition: &'s str,
    confidence: Confidence,
}

pub fn between(old: &Surface, new: &Surface) -> Vec<Candidate> {
    let lost: Vec<(&Object, &str)> = old
        .objects
        .values()
        .filter_map(|object| Some((object, object.paths.iter().find(|path| new.lacks(path))?.as_str())))
        .collect();
    let arrivals = Arrivals::new(old, new, &lost);
    let successor = |&(object, from)| surviving_alias(object, from, new).or_else(|| arrivals.successor(object, from));
    let mut moves: Vec<Move> = lost.iter().filter_map(successor).collect();
    add_modules(&mut moves, &lost, old, new);

    let modules = moves.iter().filter(|found| found.object.entry.kind == Kind::Module);
    let modules: FxHashMap<&str, &str> = modules.map(|found| (found.from, found.to)).collect();
    let follows_module = |found: &Move| {
        let moved = modules.get(parent(found.from)).map(|module| format!("{module}.{}", last_part(found.from)));
        moved.is_some_and(|moved| new.index.canonical(&moved, new.release) == found.definition)
    };
    let candidate = |found: &Move| {
        let (file, symbol) = (old.file(&found.object.entry), last_part(found.from));
        Candidate {
            api: found.from.into(),
            change: Change::Removed(new.release),
            action: Proposal::Rename { to: found.to.into() },
            old_signature: found.object.entry.signature.clone(),
            confidence: found.confidence.clone(),
            opt_in: false,
            evidence: vec![Signal::Surface.evidence(new.release, &file, symbol, None)],
        }
    };
    moves.iter().filter(|found| !follows_module(found)).map(candidate).collect()
}

/// Another path that named the same object, and is still offered.
fn surviving_alias<'s>(object: &'s Object, from: &'s str, new: &'s Surface) -> Option<Move<'s>> {
    object.paths.iter().find_map(|to| {
        let survivor = new.object(to).filter(|survivor| survivor.entry.kind == object.entry.kind)?;
        Some(Move { object, from, to, definition: &survivor.entry.canonical, confidence: Confidence::SameObject })
    })
}

/// The public functions and classes that the new release defines for the first time.
struct Arrivals<'s> {
    objects: Vec<&'s Object>,
    old_code: FxHashMap<&'s str, String>,
    new_code: FxHashMap<&'s str, String>,
}

impl<'s> Arrivals<'s> {
    fn new(old: &'s Surface, new: &'s Surface, lost: &[(&'s Object, &str)]) -> Self {
        let is_new = |object: &&Object| {
            object.is_callable() && !object.paths.is_empty() && object.paths.iter().all(|path| old.lacks(path))
        };
        let objects: Vec<&Object> = new.objects.values().filter(is_new).collect();
        let lost: Vec<&Object> = lost.iter().map(|(object, _)| *object).collect();
        Self { old_code: bodies::of(old, &lost), new_code: bodies::of(new, &objects), objects }
    }

    fn successor(&self, object: &'s Object, from: &'s str) -> Option<Move<'s>> {
        let code = self.old_code.get(object.entry.canonical.as_str());
        let has_code = |other: &&Object| code.is_some() && self.new_code.get(other.entry.canonical.as_str()) == code;
        let has_name = |other: &&Object| last_part(&other.entry.canonical) == last_part(from);
        let has_parameters = |other: &&Object| parameter_names(object) == parameter_names(other);
        let peers = || self.objects.iter().copied().filter(|other| other.entry.kind == object.entry.kind);
        // Code that several of the lost names share says nothing about any one of them.
        let is_distinct = || self.old_code.values().filter(|other| Some(*other) == code).count() == 1;
        let (found, risk) = only(peers().filter(has_name).filter(has_code))
            .or_else(|| only(peers().filter(has_code)).filter(|_| is_distinct()))
            .map(|found| (found, SAME_CODE))
            .or_else(|| Some((only(peers().filter(has_name).filter(has_parameters))?, SAME_NAME)))?;
        let (to, definition) = (found.paths.first()?, &found.entry.canonical);
        Some(Move { object, from, to, definition, confidence: Confidence::Risk(risk.into()) })
    }
}

fn parameter_names(object: &Object) -> Option<Vec<&str>> {
    Some(object.entry.signature.as_ref()?.parameters.iter().map(|parameter| parameter.name.as_str()).collect())
}

/// A module has moved to the new module that defines more than half of what it defined.
fn add_modules<'s>(moves: &mut Vec<Move<'s>>, lost: &[(&'s Object, &'s str)], old: &Surface, new: &'s Surface) {
    // In reverse order a package comes after its modules, and so can follow them.
    for &(object, _) in lost.iter().rev().filter(|(object, _)| object.entry.kind == Kind::Module) {
        let from = object.entry.canonical.as_str();
        if !is_public(from) || !new.lacks(from) || moves.iter().any(|found| found.from == from) {
            continue;
        }
        let is_member = |member: &Object| member.entry.kind != Kind::Value && parent(&member.entry.canonical) == from;
        let members = lost.iter().filter(|(member, _)| is_member(member)).count();
        let mut votes: BTreeMap<&str, usize> = BTreeMap::new();
        for found in moves.iter().filter(|found| is_member(found.object)) {
            if last_part(found.definition) == last_part(&found.object.entry.canonical) {
                *votes.entry(parent(found.definition)).or_default() += 1;
            }
        }
        let winner = votes.into_iter().find(|(to, count)| count * 2 > members && is_public(to) && old.lacks(to));
        if let Some((to, _)) = winner {
            moves.push(Move { object, from, to, definition: to, confidence: Confidence::Risk(MODULE.into()) });
        }
    }
}
