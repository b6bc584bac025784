//! Makes one draft of all the markers of a name or an argument.

use super::substitute::{self, Search};
use crate::base::release::Release;
use crate::mine::candidate::{ArgumentProposal, Candidate, Confidence, Proposal, Signal};
use crate::mine::dotted::last_part;
use crate::mine::draft::Draft;
use crate::mine::inline::Inliner;
use crate::mine::notices::{Marker, Subject};
use crate::mine::parameter::is_named;
use crate::mine::public_surface::{Object, Surface};
use crate::pack::index::Kind;
use crate::pack::rule::{Change, Evidence};
use crate::syntax::literal::Literal;

const RISK: &str =
    "the library recommends the substitute, but it may take other values or give other results";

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
        // A keyword that leaves the table of deprecated ones is more likely refused than welcome again.
        let is_setting = self.argument.is_some() && self.configures();
        if removal.is_none() && !is_setting && self.surfaces.iter().any(is_read_later) {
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
        let is_hidden_from_index =
            removal.is_some_and(|surface| !self.is_gone(surface) || self.configures());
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
            (Some(name), Some(signature))
                if signature.parameter(name).is_none() && self.configures() =>
            {
                !signature.accepts(name) || !surface.may_mention(self.api, name)
            }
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
                    Some(keyword) => self.keyword_fix(&search, keyword),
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

    /// Another keyword takes the old values only if it has the default that the old one had.
    fn keyword_fix(&self, search: &Search, keyword: &str) -> Option<(Proposal, Confidence)> {
        let new = search.other_keyword(keyword)?;
        let signature = |surface: &'s Surface| surface.object(self.api)?.entry.signature.as_ref();
        let mut signatures = self.surfaces.iter().filter_map(signature);
        let before = signatures.rfind(|it| it.parameter(&new.name).is_none());
        let default = before.and_then(|it| it.parameter(keyword)?.default.clone());
        let edit = match default.filter(|default| new.default.as_ref() != Some(default)) {
            Some(default) => {
                Literal::parse(&default)?;
                // Dropping gives the other arguments their keywords, so those have to exist still.
                let now = search.old.entry.signature.as_ref()?;
                let mut others = before?.parameters.iter().filter(|it| it.name != keyword);
                others
                    .all(|it| now.parameter(&it.name).is_some())
                    .then_some(())?;
                ArgumentProposal::Drop {
                    name: keyword.into(),
                    when: vec![default],
                }
            }
            None => ArgumentProposal::Rename {
                from: keyword.into(),
                to: new.name.clone(),
            },
        };
        let action = Proposal::Arguments {
            rename: None,
            edits: vec![edit],
        };
        Some((action, Confidence::Risk(RISK.into())))
    }

    /// A function that configures the process takes only keywords, and has a table of the deprecated ones.
    pub fn configures(&self) -> bool {
        self.sightings.iter().any(|sighting| {
            let Object {
                entry, is_member, ..
            } = &sighting.object;
            let has_named = entry
                .signature
                .iter()
                .flat_map(|it| &it.parameters)
                .any(is_named);
            let is_function = entry.kind == Kind::Function && !is_member && !has_named;
            let readings = self.surfaces.iter().filter_map(|surface| surface.reading);
            let mut markers = readings.flat_map(|reading| &reading.markers);
            is_function
                && markers
                    .any(|it| it.signal == Signal::KeywordTable && it.path == sighting.marker.path)
        })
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
    let to = found.path.clone();
    let current = search.surface.object(search.api);
    if current.is_some_and(|current| current.entry.canonical == found.object.entry.canonical) {
        return Some((Proposal::Rename { to }, Confidence::Shown));
    }
    let edits = search.edits_for(found)?;
    let action = match edits.is_empty() {
        true => Proposal::Rename { to },
        false => Proposal::Arguments {
            rename: Some(to),
            edits,
        },
    };
    Some((action, Confidence::Risk(RISK.into())))
}
