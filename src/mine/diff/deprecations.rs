//! Names that stay, but gain a deprecation marker or leave `__all__`.

use super::facts::Facts;
use super::file::Side;
use super::outline::Meaning;
use crate::mine::candidate::{Candidate, Confidence, Proposal, Signal};
use crate::mine::dotted;
use crate::pack::rule::Change;

pub fn find(old: &Side, new: &Side, facts: Facts) -> Vec<Candidate> {
    let change = Change::Deprecated {
        since: facts.to,
        removed: None,
    };
    let candidate = |name: &str, signal: Signal, target: Option<String>| {
        let api = facts.public_name(&old.path(name), facts.from)?;
        let action = target.map_or(Proposal::Advice { argument: None }, |to| Proposal::Rename {
            to,
        });
        let evidence = signal.evidence(facts.to, &new.place.file, name, None);
        Some(Candidate::new(
            api,
            change,
            action,
            "the substitute may take other arguments",
            evidence,
        ))
    };
    let mut found = Vec::new();
    for (name, marker) in &new.outline.markers {
        let is_new_name =
            new.outline.bindings.contains_key(name) && !old.outline.bindings.contains_key(name);
        if marker.is_changed && !is_new_name && !old.outline.markers.contains_key(name) {
            let target = marker
                .substitute
                .as_ref()
                .and_then(|written| substitute(written, &new.path(name), facts));
            found.extend(candidate(name, marker.signal, target));
        }
    }
    for name in old.outline.exports.difference(&new.outline.exports) {
        let path = old.path(name);
        if facts.exists(&path, facts.to) == Some(false) || new.outline.markers.contains_key(name) {
            continue;
        }
        let synonym = match new
            .outline
            .bindings
            .get(name)
            .map(|binding| &binding.meaning)
        {
            Some(Meaning::Synonym(other)) => {
                Some(new.path(other)).filter(|other| facts.is_target(other))
            }
            _ => None,
        };
        found.extend(candidate(name, Signal::Surface, synonym.clone()).map(
            |candidate| match synonym {
                Some(_) => Candidate {
                    confidence: Confidence::Shown,
                    ..candidate
                },
                None => candidate,
            },
        ));
    }
    found
}

/// Markers contain mistakes, so a substitute counts only if it is shown to exist. It may be relative to any owner.
fn substitute(written: &str, deprecated: &str, facts: Facts) -> Option<String> {
    let relative = dotted::owners(deprecated)
        .rev()
        .map(|owner| format!("{owner}.{written}"));
    let mut readings = [written.to_owned()].into_iter().chain(relative);
    let found =
        readings.find(|path| path != deprecated && facts.exists(path, facts.to) == Some(true))?;
    facts.public_name(&found, facts.to)
}
