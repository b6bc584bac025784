//! Makes one draft of all the candidates that are about the same change.

use std::collections::BTreeMap;

use super::candidate::{
    ArgumentProposal, Candidate, Confidence, Lifted, Proposal, Setting, Signal,
};
use super::dotted::{is_public, last_part};
use super::experiment::Experiment;
use super::parameter::is_positional;
use crate::base::release::Release;
use crate::pack::index::Index;
use crate::pack::rule::{Change, Evidence};

/// A candidate on its way to being a rule.
pub struct Draft {
    pub candidate: Candidate,
    /// What the library recommends, for the advice of a rule that has no fix.
    pub successor: Option<String>,
    pub observation: Option<Observation>,
    /// Without one, an example is made from the signature.
    pub example: Option<OwnExample>,
}

/// What running two releases has shown.
pub struct Observation {
    /// As a clause.
    pub difference: String,
    pub raises: bool,
    /// The old one of the two, if the index knows releases between them.
    pub last_seen: Option<Release>,
}

/// An example of the library's, reduced to one call.
pub struct OwnExample {
    pub program: String,
    /// Its result is the same in every run.
    pub is_repeatable: bool,
}

impl Draft {
    pub fn shown_by(self, experiment: &Experiment, is_repeatable: bool) -> Self {
        Self {
            example: Some(OwnExample {
                program: experiment.program(),
                is_repeatable,
            }),
            ..self
        }
    }

    pub fn prove(&mut self, experiment: &Experiment, release: Release) {
        self.example = Some(OwnExample {
            program: experiment.program(),
            is_repeatable: true,
        });
        self.note(Signal::ProvenFix, release);
    }

    /// The same rule, but it writes the old body in place of a call.
    pub fn inlined(&self, replace: String, release: Release) -> Self {
        let mut inlined = Self::from(Candidate {
            change: Change::Meaning(release),
            action: Proposal::Call { replace },
            confidence: Confidence::Risk(super::inline::RISK.into()),
            ..self.candidate.clone()
        });
        inlined.note(Signal::Forwarding, release);
        inlined
    }

    /// The change is still real, so the rule stays and reports.
    pub fn withdraw_fix(&mut self, release: Release) {
        let candidate = &mut self.candidate;
        self.successor = candidate.target().map(String::from);
        let argument = match (&self.successor, candidate.action.edits()) {
            (None, [edit]) if !matches!(edit, ArgumentProposal::Add { .. }) => Some(edit.subject()),
            _ => candidate.action.keyword(),
        };
        candidate.action = Proposal::Advice {
            argument: argument.map(String::from),
        };
        self.note(Signal::FailedFix, release);
    }

    fn note(&mut self, signal: Signal, release: Release) {
        let candidate = &mut self.candidate;
        let file = candidate.evidence.first().map_or("", |first| &first.file);
        candidate
            .evidence
            .push(signal.evidence(release, file, last_part(&candidate.api), None));
    }
}

impl From<Candidate> for Draft {
    fn from(candidate: Candidate) -> Self {
        Self {
            candidate,
            successor: None,
            observation: None,
            example: None,
        }
    }
}

/// Which side of an API a candidate is about.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum Aspect {
    /// The object itself is on its way out.
    Object,
    /// The object stays, and this one of its paths does not.
    Path(String),
    Keyword(String),
    Signature(Release),
    Defaults(Release),
    Behaviour(Release),
}

impl Candidate {
    pub fn aspect(&self, index: &Index) -> Aspect {
        let release = self.change.release();
        if let Proposal::Setting(Setting {
            keyword,
            entry: Some(key),
            ..
        }) = &self.action
        {
            return Aspect::Keyword(format!("{keyword} {key}"));
        }
        if let Some(keyword) = self.action.keyword() {
            return Aspect::Keyword(keyword.into());
        }
        match &self.action {
            Proposal::Rename { to } => {
                let old = self.change.old_release(index.releases());
                let is_alias = index.canonical(to, old) == index.canonical(&self.api, old);
                if is_alias {
                    Aspect::Path(self.api.clone())
                } else {
                    Aspect::Object
                }
            }
            Proposal::Arguments {
                rename: None,
                edits,
            } => match &edits[..] {
                [edit] if matches!(self.change, Change::Deprecated { .. }) => {
                    Aspect::Keyword(edit.subject().into())
                }
                [_, ..]
                    if edits
                        .iter()
                        .all(|edit| matches!(edit, ArgumentProposal::Add { .. })) =>
                {
                    Aspect::Defaults(release)
                }
                _ => Aspect::Signature(release),
            },
            _ if matches!(self.change, Change::Meaning(_)) => Aspect::Behaviour(release),
            _ => Aspect::Object,
        }
    }

    /// The name that takes the place of the API.
    pub fn target(&self) -> Option<&str> {
        match &self.action {
            Proposal::Rename { to }
            | Proposal::Arguments {
                rename: Some(to), ..
            } => Some(to),
            Proposal::Setting(setting) => setting.statement()?.split('(').next(),
            Proposal::Call { replace } => replace.split('(').next(),
            _ => None,
        }
    }

    pub fn has_fix(&self) -> bool {
        match &self.action {
            Proposal::Advice { .. } => false,
            Proposal::Setting(setting) => {
                setting.lifted != Lifted::Nothing || setting.default.is_some()
            }
            _ => true,
        }
    }

    /// Whether the fix would take a user of a public name to a private one.
    fn leads_to_private(&self) -> bool {
        is_public(&self.api) && self.target().is_some_and(|target| !is_public(target))
    }

    pub fn add_evidence(&mut self, more: impl IntoIterator<Item = Evidence>) {
        for found in more {
            let is_same = |known: &&mut Evidence| {
                (&known.file, &known.signal, &known.symbol)
                    == (&found.file, &found.signal, &found.symbol)
            };
            match self.evidence.iter_mut().find(is_same) {
                Some(known) => {
                    known.release = known.release.min(found.release);
                    known.hunks = known.hunks.max(found.hunks);
                }
                None => self.evidence.push(found),
            }
        }
        self.evidence.sort();
    }
}

impl ArgumentProposal {
    pub fn subject(&self) -> &str {
        let (Self::Rename { from: name, .. } | Self::Drop { name, .. } | Self::Add { name, .. }) =
            self;
        name
    }
}

pub fn merge(drafts: Vec<Draft>, index: &Index) -> Vec<Draft> {
    let mut groups: BTreeMap<(String, Aspect, bool), Vec<Draft>> = BTreeMap::new();
    for mut draft in drafts {
        let candidate = &mut draft.candidate;
        // It stays apart, so that it never takes the place of the advice that a default run gives.
        let is_private = candidate.leads_to_private();
        candidate.opt_in |= is_private;
        let object = index.canonical(
            &candidate.api,
            candidate.change.old_release(index.releases()),
        );
        groups
            .entry((object, candidate.aspect(index), is_private))
            .or_default()
            .push(draft);
    }
    let mut merged: Vec<Draft> = groups
        .into_values()
        .filter_map(|group| best(group, index))
        .collect();
    drop_retired_defaults(&mut merged);
    skip_retired_targets(&mut merged, index);
    for draft in &mut merged {
        bind_moved_positions(&mut draft.candidate, index);
    }
    merged.sort_by(|a, b| a.candidate.api.cmp(&b.candidate.api));
    merged
}

/// A keyword often gets a new default just to tell whether it was passed. Passing the old one would only warn.
fn drop_retired_defaults(drafts: &mut Vec<Draft>) {
    let mut retired = Vec::new();
    for Draft { candidate, .. } in drafts.iter() {
        if let Change::Deprecated { since, .. } = candidate.change {
            let edited = candidate
                .action
                .edits()
                .iter()
                .map(ArgumentProposal::subject);
            let keywords = edited.chain(candidate.action.keyword());
            retired.extend(keywords.map(|name| (candidate.api.clone(), name.to_owned(), since)));
        }
    }
    drafts.retain_mut(|Draft { candidate, .. }| {
        let (Change::Meaning(release), Proposal::Arguments { edits, .. }) =
            (candidate.change, &mut candidate.action)
        else {
            return true;
        };
        let had_edits = !edits.is_empty();
        edits.retain(|edit| match edit {
            ArgumentProposal::Add { name, .. } => {
                !retired.contains(&(candidate.api.clone(), name.clone(), release))
            }
            _ => true,
        });
        !(had_edits && edits.is_empty())
    });
}

/// A doubtful rename to a name that is deprecated by then goes straight to that name's successor.
fn skip_retired_targets(drafts: &mut [Draft], index: &Index) {
    for position in 0..drafts.len() {
        let own = &drafts[position].candidate;
        let (Proposal::Rename { to }, Confidence::Risk(_)) = (&own.action, &own.confidence) else {
            continue;
        };
        let release = own.change.new_release(index.releases());
        let retires_it = |other: &&Candidate| {
            last_part(&other.api) == last_part(to)
                && other.api != own.api
                && matches!(other.change, Change::Deprecated { since, .. } if since <= release)
                && !other.opt_in
                && other.aspect(index) == Aspect::Object
                && matches!(
                    other.action,
                    Proposal::Rename { .. } | Proposal::Arguments { .. }
                )
                && index.canonical(&other.api, release) == index.canonical(to, release)
        };
        if let Some(next) = drafts.iter().map(|it| &it.candidate).find(retires_it) {
            drafts[position].candidate.action = next.action.clone();
        }
    }
}

/// A project can start from any release that has both names. Where their positions differ, a new name alone would
/// hand an argument to another parameter.
fn bind_moved_positions(candidate: &mut Candidate, index: &Index) {
    let Proposal::Rename { to } = &candidate.action else {
        return;
    };
    let has_moved = |release| {
        let old = index.signature(&candidate.api, release)?;
        let new = index.signature(to, release)?;
        let pairs = old.parameters.iter().zip(&new.parameters);
        let mut positional = pairs.take_while(|(own, _)| is_positional(own));
        Some(
            positional
                .any(|(own, other)| own.name != other.name && new.parameter(&own.name).is_some()),
        )
    };
    if index
        .releases()
        .iter()
        .any(|release| has_moved(release) == Some(true))
    {
        candidate.action = Proposal::Arguments {
            rename: Some(to.clone()),
            edits: Vec::new(),
        };
    }
}

/// The best fix of a group, with the evidence and the releases of those that do not contradict it.
fn best(mut group: Vec<Draft>, index: &Index) -> Option<Draft> {
    group.sort_by_key(|draft| merit(&draft.candidate));
    let Draft {
        mut candidate,
        mut successor,
        ..
    } = group.pop()?;
    for Draft {
        candidate: other,
        successor: named,
        ..
    } in group
    {
        if candidate.opt_in && !other.opt_in {
            candidate.opt_in = false;
            candidate.change = other.change;
        } else if !other.opt_in {
            candidate.change = combined(candidate.change, other.change);
        }
        let release = candidate.change.new_release(index.releases());
        let own_target = candidate
            .target()
            .map(|target| index.canonical(target, release));
        let other_target = other
            .target()
            .map(|target| index.canonical(target, release));
        if !other.has_fix() || other_target == own_target {
            candidate.add_evidence(other.evidence);
        }
        successor = successor.or(named);
    }
    Some(Draft {
        successor,
        ..candidate.into()
    })
}

/// A new name repairs every reference, and an inlined body only calls.
fn merit(candidate: &Candidate) -> impl Ord + use<> {
    let is_inlined = matches!(candidate.action, Proposal::Call { .. });
    let hunks: u32 = candidate
        .evidence
        .iter()
        .filter_map(|found| found.hunks)
        .sum();
    (
        candidate.has_fix(),
        candidate.confidence == Confidence::Shown,
        !is_inlined,
        candidate.action.edits().len(),
        hunks,
    )
}

/// The earlier deprecation of two, with the removal that either knows of.
pub fn combined(first: Change, second: Change) -> Change {
    if matches!(first, Change::Meaning(_)) {
        return first;
    }
    let mut deprecations = Vec::new();
    let mut removal = None;
    for change in [first, second] {
        match change {
            Change::Deprecated { since, removed } => {
                deprecations.push(since);
                removal = removal.or(removed);
            }
            Change::Removed(release) => removal = removal.or(Some(release)),
            Change::Meaning(_) => {}
        }
    }
    match (deprecations.into_iter().min(), removal) {
        (Some(since), removed) if removed.is_none_or(|removed| since < removed) => {
            Change::Deprecated { since, removed }
        }
        (_, Some(removed)) => Change::Removed(removed),
        (_, None) => first,
    }
}
