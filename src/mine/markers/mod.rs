//! The second signal: what the library itself marks as deprecated, followed from release to release.

mod prose;
mod scan;
mod substitute;

use std::collections::BTreeMap;

use self::scan::Marker;
use super::candidate::{Candidate, Confidence, Proposal, Signal};
use super::draft::Draft;
use super::public_surface::{Object, Surface, last_part};
use crate::base::release::Release;
use crate::pack::rule::{Change, Evidence};

const RISK: &str = "the library recommends the substitute, but it may take other values or give other results";

struct Sighting<'s> {
    marker: Marker,
    surface: &'s Surface<'s>,
    object: &'s Object,
}

/// `surfaces` are consecutive releases, oldest first.
pub fn drafts(surfaces: &[Surface]) -> Vec<Draft> {
    let mut histories: BTreeMap<(&str, Option<String>), Vec<Sighting>> = BTreeMap::new();
    for surface in surfaces {
        for marker in surface.source.map(scan::markers).unwrap_or_default() {
            let Some(object) = surface.objects.get(&marker.definition) else { continue };
            let Some(api) = object.paths.first() else { continue };
            histories.entry((api, marker.argument.clone())).or_default().push(Sighting { marker, surface, object });
        }
    }
    histories.iter().filter_map(|((api, argument), seen)| draft(api, argument.as_deref(), seen, surfaces)).collect()
}

fn draft(api: &str, argument: Option<&str>, seen: &[Sighting], surfaces: &[Surface]) -> Option<Draft> {
    let last = seen.last()?;
    let mut later = surfaces.iter().filter(|surface| surface.release > last.surface.release);
    let removal = later.clone().find(|surface| is_gone(api, argument, surface));
    if removal.is_none() && later.any(|surface| surface.source.is_some()) {
        // The library took the deprecation back.
        return None;
    }
    let removed = removal.map(|surface| surface.release);
    // A docstring warns nobody, so by itself it makes no finding.
    let warned = seen.iter().find(|sighting| sighting.marker.signal != Signal::Docstring);
    let change = match (warned, removed) {
        (None, Some(removed)) => Change::Removed(removed),
        _ => Change::Deprecated { since: since(warned.or(seen.first())?.surface.release, seen, surfaces), removed },
    };

    let (mut action, mut successor) = (None, None);
    for Sighting { marker, object, .. } in seen.iter().rev() {
        let found = substitute::resolve(&marker.substitutes, object, removal.unwrap_or(last.surface));
        action = action.or_else(|| match argument {
            None => substitute::for_object(object, found.as_ref()?),
            Some(keyword) => substitute::other_keyword(object, keyword, &marker.substitutes).or_else(|| {
                let found = found.as_ref().filter(|_| marker.signal == Signal::KeywordTable)?;
                substitute::own_call(object, keyword, found).filter(|_| marker.substitutes.len() == 1)
            }),
        });
        successor = successor.or(found.map(|found| found.path));
    }
    // The index reports what is gone, so a rule must add a successor or a time of warning.
    let warns_in_range = warned.is_some() && (removed.is_none() || change.release() > surfaces.first()?.release);
    if action.is_none() && successor.is_none() && !warns_in_range {
        return None;
    }
    let candidate = Candidate {
        api: api.into(),
        change,
        action: action.unwrap_or(Proposal::Advice { argument: argument.map(String::from) }),
        old_signature: last.object.entry.signature.clone(),
        confidence: Confidence::Risk(RISK.into()),
        opt_in: warned.is_none() && removed.is_none(),
        evidence: evidence(seen),
    };
    Some(Draft { candidate, successor })
}

fn is_gone(api: &str, argument: Option<&str>, surface: &Surface) -> bool {
    let signature = surface.object(api).and_then(|object| object.entry.signature.as_ref());
    surface.lacks(api) || argument.zip(signature).is_some_and(|(name, signature)| !signature.accepts(name))
}

/// The release that a marker names, unless the sources show that users were first warned at another time.
fn since(seen: Release, sightings: &[Sighting], surfaces: &[Surface]) -> Release {
    let unmarked = surfaces.iter().rfind(|surface| surface.release < seen && surface.source.is_some());
    let is_credible = |stated: &Release| *stated <= seen && unmarked.is_none_or(|before| before.release < *stated);
    sightings.iter().filter_map(|sighting| sighting.marker.version).find(is_credible).unwrap_or(seen)
}

/// The first sighting of each kind of marker.
fn evidence(seen: &[Sighting]) -> Vec<Evidence> {
    let mut found: Vec<Evidence> = Vec::new();
    for Sighting { marker, surface, .. } in seen {
        if found.iter().all(|earlier| earlier.signal != marker.signal.as_str()) {
            found.push(marker.signal.evidence(surface.release, &marker.file, last_part(&marker.definition), None));
        }
    }
    found
}
