//! Makes one draft of all the markers of a name or an argument.

use super::substitute::{self, Search};
use crate::base::release::Release;
use crate::mine::candidate::{Candidate, Confidence, Proposal, Signal};
use crate::mine::dotted::last_part;
use crate::mine::draft::Draft;
use crate::mine::inline::Inliner;
use crate::mine::notices::{Marker, Subject};
use crate::mine::public_surface::{Object, Surface};
use crate::pack::rule::{Change, Evidence};

const RISK: &str =
    "the library recommends the substitute, but it may take other values or give other results";
const VARIABLE_RISK: &str =
    "the variable may take other values, and may be read before this statement runs";

pub struct Sighting<'s> {
    pub marker: &'s Marker,
    pub surface: &'s Surface<'s>,
    pub object: Object,
}

pub struct History<'s> {
    pub api: &'s str,
    pub argument: Option<&'s str>,
    /// Oldest first.
    pub sightings: &'s [Sighting<'s>],
    pub surfaces: &'s [Surface<'s>],
}

#[derive(Default)]
struct Remedy {
    fix: Option<(Proposal, Confidence)>,
    successor: Option<String>,
}

impl<'s> History<'s> {
    pub fn draft(&self) -> Option<Draft> {
        let (first, last) = (self.sightings.first()?, self.sightings.last()?);
        let removal = self.removal();
        let is_read_later =
            |surface: &Surface| surface.release > last.surface.release && surface.reading.is_some();
        if removal.is_none() && self.surfaces.iter().any(is_read_later) {
            // The library took the deprecation back.
            return None;
        }
        let removed = removal.map(|surface| surface.release);
        let warned = self.sightings.iter().find(|sighting| sighting.warns());
        let change = match (warned, removed) {
            (None, Some(removed)) => Change::Removed(removed),
            _ => Change::Deprecated {
                since: self.since(warned.unwrap_or(first).surface.release),
                removed,
            },
        };

        let Remedy { fix, successor } = self.remedy(last, removal.unwrap_or(last.surface));
        // The index reports what it shows to be gone, so a rule must add a successor or a time of warning.
        let warns_in_range = warned.is_some()
            && (removed.is_none() || change.release() > self.surfaces.first()?.release);
        let is_hidden_from_index = removal.is_some_and(|surface| !self.is_gone(surface));
        if fix.is_none() && successor.is_none() && !warns_in_range && !is_hidden_from_index {
            return None;
        }
        let advice = Proposal::Advice {
            argument: self.argument.map(String::from),
        };
        let (action, confidence) = fix.unwrap_or((advice, Confidence::Risk(RISK.into())));
        let candidate = Candidate {
            api: self.api.into(),
            change,
            action,
            old_signature: last.object.entry.signature.clone(),
            confidence,
            opt_in: warned.is_none() && removed.is_none(),
            evidence: self.evidence(),
        };
        Some(Draft {
            successor,
            ..candidate.into()
        })
    }

    fn removal(&self) -> Option<&'s Surface<'s>> {
        if let Some(expired) = self
            .sightings
            .iter()
            .find(|it| it.marker.subject == Subject::ExpiredPath)
        {
            return Some(expired.surface);
        }
        let last = self.sightings.last()?.surface.release;
        self.surfaces
            .iter()
            .find(|surface| surface.release > last && self.is_gone(surface))
    }

    fn is_gone(&self, surface: &Surface) -> bool {
        let signature = surface
            .object(self.api)
            .and_then(|object| object.entry.signature.as_ref());
        match (self.argument, signature) {
            (Some(name), Some(signature)) => !signature.accepts(name),
            _ => surface.lacks(self.api),
        }
    }

    /// The release that a marker names, unless the sources show that users were first warned at another time.
    fn since(&self, seen: Release) -> Release {
        let unmarked = self
            .surfaces
            .iter()
            .rfind(|surface| surface.release < seen && surface.reading.is_some());
        for stated in self
            .sightings
            .iter()
            .filter_map(|sighting| sighting.marker.version)
        {
            if stated <= seen && unmarked.is_none_or(|before| before.release < stated) {
                return stated;
            }
        }
        seen
    }

    /// What the code does goes before what the notices say, and a later notice before an earlier one.
    fn remedy(&self, last: &Sighting, at: &Surface) -> Remedy {
        let mut remedy = Remedy {
            fix: self.inlined(last, at),
            successor: None,
        };
        for sighting in self.sightings.iter().rev() {
            let search = Search {
                api: self.api,
                old: &sighting.object,
                marker: sighting.marker,
                surface: at,
            };
            let found = search.substitute();
            if remedy.fix.is_none() {
                remedy.fix = match self.argument {
                    Some(keyword) => keyword_fix(&search, keyword, found.as_ref()),
                    None => found.as_ref().and_then(|found| rename(&search, found)),
                };
            }
            if remedy.successor.is_none() {
                remedy.successor = found
                    .map(|found| found.path)
                    .or_else(|| search.unchecked_name());
            }
        }
        remedy
    }

    fn inlined(&self, last: &Sighting, at: &Surface) -> Option<(Proposal, Confidence)> {
        if self.argument.is_some() || last.marker.subject == Subject::DeprecatedPath {
            return None;
        }
        let old = self
            .surfaces
            .iter()
            .rfind(|it| it.release <= at.release && it.object(self.api).is_some())?;
        let mut recommended = Vec::new();
        for sighting in self.sightings {
            recommended.extend_from_slice(&sighting.marker.substitutes);
        }
        Inliner {
            api: self.api,
            object: old.object(self.api)?,
            old,
            new: at,
            recommended: &recommended,
        }
        .fix()
    }

    /// The first sighting of each kind of marker.
    fn evidence(&self) -> Vec<Evidence> {
        let mut found: Vec<Evidence> = Vec::new();
        for Sighting {
            marker, surface, ..
        } in self.sightings
        {
            if found
                .iter()
                .all(|earlier| earlier.signal != marker.signal.as_str())
            {
                found.push(marker.signal.evidence(
                    surface.release,
                    &marker.file,
                    last_part(&marker.path),
                    None,
                ));
            }
        }
        found
    }
}

impl Sighting<'_> {
    /// A docstring warns nobody, so by itself it makes no finding.
    fn warns(&self) -> bool {
        self.marker.signal != Signal::Docstring && self.marker.subject != Subject::ExpiredPath
    }
}

fn rename(search: &Search, found: &substitute::Substitute) -> Option<(Proposal, Confidence)> {
    let action = Proposal::Rename {
        to: found.path.clone(),
    };
    let current = search.surface.object(search.api);
    if current.is_some_and(|current| current.entry.canonical == found.object.entry.canonical) {
        return Some((action, Confidence::Shown));
    }
    search
        .can_take_its_place(found)
        .then(|| (action, Confidence::Risk(RISK.into())))
}

fn keyword_fix(
    search: &Search,
    keyword: &str,
    found: Option<&substitute::Substitute>,
) -> Option<(Proposal, Confidence)> {
    let marker = search.marker;
    if let Some(action) = search.other_keyword(keyword) {
        return Some((action, Confidence::Risk(RISK.into())));
    }
    // Only a function that configures the process has such a table.
    if marker.signal != Signal::KeywordTable || !search.is_plain_function() {
        return None;
    }
    if let Some(variable) = &marker.variable {
        let action = Proposal::Variable {
            keyword: keyword.into(),
            variable: variable.clone(),
        };
        return Some((action, Confidence::Risk(VARIABLE_RISK.into())));
    }
    if marker.substitutes.len() != 1 {
        return None;
    }
    Some((
        substitute::own_call(keyword, found?)?,
        Confidence::Risk(RISK.into()),
    ))
}
