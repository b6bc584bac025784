//! The rules that one run uses, given its range of releases and the user's selection.

use std::fmt;

use super::index::{Kind, Lookup};
use super::rule::{
    Action, CHANGED_ARGUMENTS, Change, ENGINE_RULES, IGNORE_COMMENT, Impact, MISREAD_VERSION,
    PINNED_RELEASE, REMOVED_NAME, RENAMED_DISTRIBUTION, Rule, is_engine_id,
};
use super::start::{Start, StartRange};
use super::{Note, Pack};
use crate::base::memo::Memo;
use crate::base::release::Release;
use crate::base::sources::Sources;

/// The engine's ids that are selected as a rule is. The others tell what could not be checked.
const LIKE_RULES: [&str; 5] = [
    MISREAD_VERSION,
    REMOVED_NAME,
    CHANGED_ARGUMENTS,
    PINNED_RELEASE,
    RENAMED_DISTRIBUTION,
];

#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// Empty selects every rule.
    pub select: Vec<String>,
    pub ignore: Vec<String>,
    pub unsafe_fixes: bool,
    pub keep_defaults: bool,
    /// An older release on which the result has to compute the same too.
    pub compatible: Option<Release>,
}

#[derive(Debug)]
pub struct Plan<'p> {
    pub pack: &'p Pack,
    /// The oldest release that the code may be written for.
    pub from: Option<Release>,
    pub start: Start,
    pub to: Release,
    pub compatible: Option<Release>,
    pub unsafe_fixes: bool,
    pub keep_defaults: bool,
    /// Every rule that applies to the range, selected or not: a site that stays still bears on the others.
    pub rules: Vec<Planned<'p>>,
    /// How many selected rules for a new meaning were left out because the start of the range is not known.
    pub skipped_meanings: usize,
    /// The plans for other libraries that move along with this one.
    pub companions: Vec<Plan<'p>>,
    reported_engine_ids: Vec<&'static str>,
    selection: Selection,
    kinds: Memo<Option<Kind>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Planned<'p> {
    pub rule: &'p Rule,
    /// One of the rule's APIs. Each is planned by itself.
    pub api: &'p str,
    pub impact: Impact,
    pub selected: bool,
    /// The last known release before the change. Its signature binds the arguments.
    pub old: Release,
    /// The API is a member of a class.
    pub is_member: bool,
    /// No name of the replacement is absent at the target.
    pub can_fix: bool,
    /// The fix holds on the release that the result has to be compatible with, if there is one.
    pub is_compatible: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PlanError {
    Backwards { from: Release, to: Release },
    UnknownRule { id: String, nearest: Vec<String> },
}

impl Pack {
    /// Succeeds for the id of a rule or of the engine.
    pub fn require_id(&self, id: &str) -> Result<(), PlanError> {
        if self.any_rule(id).is_some() || is_engine_id(id) {
            return Ok(());
        }
        let nearest = self.nearest_ids(id).into_iter().map(String::from).collect();
        Err(PlanError::UnknownRule {
            id: id.into(),
            nearest,
        })
    }
}

impl<'p> Plan<'p> {
    pub fn new(
        pack: &'p Pack,
        from: Option<Release>,
        to: Release,
        selection: &Selection,
    ) -> Result<Self, PlanError> {
        if let Some(from) = from.filter(|from| *from > to) {
            return Err(PlanError::Backwards { from, to });
        }
        selection
            .select
            .iter()
            .chain(&selection.ignore)
            .try_for_each(|id| pack.require_id(id))?;
        Ok(
            Self::build(pack, (Start::exactly(from), from, to), selection, |_| true)
                .with_companions(),
        )
    }

    /// This plan, for code of which `start` is known. A pin tells what the code means, but not that it is free of
    /// older deprecations, so those count from this plan's own start, unless `start` reaches back further.
    pub fn starting(&self, start: Start) -> Self {
        let deprecations = self
            .from
            .filter(|from| start.earliest().is_none_or(|earliest| *from <= earliest));
        Self::build(
            self.pack,
            (start, deprecations, self.to),
            &self.selection,
            |_| true,
        )
        .with_companions()
    }

    /// This plan, for another target.
    pub fn ending(&self, to: Release) -> Self {
        Self::build(
            self.pack,
            (self.start.clone(), self.from, to),
            &self.selection,
            |_| true,
        )
        .with_companions()
    }

    fn with_companions(mut self) -> Self {
        self.companions = self
            .pack
            .companions
            .iter()
            .filter_map(|pack| self.companion(pack))
            .collect();
        self
    }

    /// None unless the target needs a newer version of the package than the start did.
    fn companion(&self, pack: &'p Pack) -> Option<Self> {
        let known = pack.index.releases();
        let needed = |release| {
            self.pack
                .distribution
                .oldest_needed(&pack.distribution.name, release)
        };
        let indexed = |needed: Release| known.iter().rfind(|release| *release <= needed);
        let at = |release: Option<Release>| {
            release
                .and_then(needed)
                .and_then(indexed)
                .unwrap_or(known.oldest())
        };
        let to = at(Some(self.to));
        let from = at(self
            .start
            .left
            .values()
            .copied()
            .chain(self.from)
            .min()
            .filter(|_| self.from.is_some()));
        if to <= from {
            return None;
        }
        // Code that may be written for the target may be written for any later version of the package.
        let latest = self
            .start
            .range
            .map_or(to, |range| at(Some(range.latest)).max(from));
        let start = Start {
            range: Some(StartRange {
                earliest: from,
                latest,
            }),
            ..Start::default()
        };
        let mut selection = self.selection.clone();
        selection
            .ignore
            .extend([IGNORE_COMMENT.into(), MISREAD_VERSION.into()]);
        selection.compatible = self.compatible.map(|release| at(Some(release)));
        Some(Self::build(
            pack,
            (start, Some(from), to),
            &selection,
            |_| true,
        ))
    }

    /// This plan with another selection, and with the deprecations of all releases.
    pub fn selecting(&self, selection: &Selection) -> Self {
        let mut plan = Self::build(
            self.pack,
            (self.start.clone(), None, self.to),
            selection,
            |_| true,
        );
        plan.companions = self
            .companions
            .iter()
            .map(|companion| companion.selecting(selection))
            .collect();
        plan
    }

    /// What a name of the library is in the newest release, up to the target, that has it.
    pub fn kind_of(&self, path: &str) -> Option<Kind> {
        let last_seen = || self.pack.index.last_seen(path, self.to);
        *self.kinds.get(path, || last_seen().map(|(kind, _)| kind))
    }

    /// Why the code may already be written for this rule's change. Then no fix may keep the old meaning.
    pub fn start_doubt(&self, rule: &Rule) -> Option<String> {
        let first_possible = rule.last_seen.map(|last| Release {
            patch: last.patch + 1,
            ..last
        });
        let doubt = self
            .start
            .doubt(&rule.id, first_possible.unwrap_or(rule.change.release()))?;
        let is_known_start = self
            .start
            .range
            .is_some_and(|range| range.latest < rule.change.release());
        Some(if is_known_start { undated(rule) } else { doubt })
    }

    /// Why the target may not have this rule's change yet.
    pub fn target_doubt(&self, rule: &Rule) -> Option<String> {
        (self.to < rule.change.release()).then(|| undated(rule))
    }

    /// Why the code may use the name in the sense that it gets after the newest known release.
    pub fn reuse_doubt(&self, rule: &Rule) -> Option<String> {
        let newest = self.pack.index.releases().newest();
        let may_be_later = self.start.range.is_none_or(|range| range.latest >= newest);
        let reason = "has this name again, with another meaning. Which release does the project run on? Give it as `--from`";
        (rule.name_reused && may_be_later)
            .then(|| format!("a {} after {} {reason}", self.pack.name, newest.short()))
    }

    /// Why a fix is not made that holds on the target alone.
    pub fn incompatibility(&self, planned: &Planned) -> Option<String> {
        let release = self.compatible.filter(|_| !planned.is_compatible)?;
        Some(format!(
            "the fix does not hold on {} {}, so each release needs its own code",
            self.pack.name,
            release.short()
        ))
    }

    /// The pack's notes on the changes that the range crosses.
    pub fn notes(&self, sources: &dyn Sources) -> Vec<String> {
        let mut notes: Vec<&Note> = self.pack.notes.iter().collect();
        notes.retain(|note| {
            self.from
                .is_some_and(|from| from < note.changed && note.changed <= self.to)
        });
        notes.retain(|note| note.needs_text.is_empty() || has_text(sources, &note.needs_text));
        notes.iter().map(|note| note.text.clone()).collect()
    }

    /// The companions, and then this plan.
    pub fn plans(&self) -> impl Iterator<Item = &Self> {
        self.companions.iter().chain([self])
    }

    /// The rule with this id in any of the packs.
    pub fn rule(&self, id: &str) -> Option<&'p Rule> {
        self.plans().find_map(|plan| plan.pack.rule(id))
    }

    /// The plan under which a rule's examples are checked: the step that brings its change, with unsafe fixes.
    pub fn for_example(pack: &'p Pack, rule: &Rule) -> Self {
        let releases = pack.index.releases();
        // An example that is to run needs the move of its module too.
        let is_run = rule.examples.iter().any(|example| example.run.is_some());
        let moves_it = |other: &Rule| {
            let is_inside = rule
                .api
                .strip_prefix(&other.api)
                .is_some_and(|rest| rest.starts_with('.'));
            is_run
                && is_inside
                && other.change == rule.change
                && matches!(other.action, Action::Rename { .. })
        };
        let moves = pack
            .rules
            .iter()
            .filter(|other| moves_it(other))
            .map(|other| other.id.as_str());
        let select = [rule.id.as_str()]
            .into_iter()
            .chain(rule.host())
            .chain(moves)
            .map(String::from)
            .collect();
        let selection = Selection {
            select,
            unsafe_fixes: true,
            keep_defaults: true,
            ..Selection::default()
        };
        // A change that is older than the whole index still needs a range that holds it.
        let from = rule
            .last_seen
            .or(releases.last_before(rule.change.release()))
            .unwrap_or(Release {
                major: 0,
                minor: 0,
                patch: 0,
            });
        // Only settings bear on one another, and a mined pack has thousands of other rules.
        let matters = |other: &Rule| {
            other.id == rule.id
                || moves_it(other)
                || other.setting().is_some() && rule.setting().is_some()
        };
        let range = (
            Start::exactly(Some(from)),
            Some(from),
            rule.change.new_release(releases),
        );
        Self::build(pack, range, &selection, matters)
    }

    /// Whether the run reports findings with this id, be it the engine's or a rule's.
    pub fn reports(&self, id: &str) -> bool {
        self.reported_engine_ids.contains(&id)
            || self
                .rules
                .iter()
                .any(|planned| planned.selected && planned.rule.id == id)
    }

    /// Deprecations count after the release `deprecations`, and all of them without one.
    fn build(
        pack: &'p Pack,
        (start, deprecations, to): (Start, Option<Release>, Release),
        selection: &Selection,
        matters: impl Fn(&Rule) -> bool,
    ) -> Self {
        let planned = |(rule, api): (&'p Rule, &'p str)| {
            let is_absent =
                |name: &str| matches!(pack.index.lookup(name, to), Lookup::Absent { .. });
            let mut old = rule.old_release(pack.index.releases());
            // A name can be deprecated already in the first known release that has it.
            if matches!(rule.change, Change::Deprecated { .. })
                && matches!(pack.index.lookup(api, old), Lookup::Absent { .. })
            {
                let mut later = pack.index.releases().iter().filter(|&it| it > old);
                let has_it =
                    |it: &Release| matches!(pack.index.lookup(api, *it), Lookup::Present(_));
                old = later.next().filter(has_it).unwrap_or(old);
            }
            // A target after the last release seen without the change may have it.
            let reached = if rule.last_seen.is_some_and(|last| last < to) {
                to.max(rule.change.release())
            } else {
                to
            };
            let impact = impact(
                rule.change,
                start.earliest_for(&rule.id),
                deprecations,
                reached,
            )?;
            let is_compatible = selection
                .compatible
                .is_none_or(|release| rule.holds_on(&pack.index, release));
            // The other settings of a program are then judged beside the old keyword.
            let must_stay =
                !is_compatible && impact == Impact::Deprecated && rule.setting().is_some();
            Some(Planned {
                rule,
                api,
                impact: if rule.raises { Impact::Breaks } else { impact },
                selected: selection.has_rule(&rule.id) && !must_stay,
                is_compatible,
                old,
                is_member: pack.index.is_member(api, old),
                can_fix: !rule.replacement_names().into_iter().any(is_absent),
            })
        };
        let is_skipped = |rule: &&Rule| {
            let is_meaning = matches!(rule.change, Change::Meaning(at) if at <= to);
            is_meaning && start.earliest_for(&rule.id).is_none() && selection.has_rule(&rule.id)
        };
        let is_offered = |rule: &&Rule| {
            let is_wanted = !rule.opt_in || lists(&selection.select, &rule.id);
            matters(rule) && is_wanted && !rule.is_restored(to)
        };
        let offered = || pack.rules.iter().filter(is_offered);
        Self {
            pack,
            from: start.earliest(),
            to,
            kinds: Memo::default(),
            compatible: selection.compatible,
            unsafe_fixes: selection.unsafe_fixes,
            keep_defaults: selection.keep_defaults,
            rules: offered()
                .flat_map(|rule| rule.apis().map(move |api| (rule, api)))
                .filter_map(planned)
                .collect(),
            skipped_meanings: offered().filter(is_skipped).count(),
            reported_engine_ids: ENGINE_RULES
                .iter()
                .map(|(id, _)| *id)
                .filter(|id| selection.has_engine_id(id))
                .collect(),
            selection: selection.clone(),
            companions: Vec::new(),
            start,
        }
    }
}

fn undated(rule: &Rule) -> String {
    let last = rule.last_seen.unwrap_or(rule.change.release());
    format!(
        "it changed after {} and by {}, and the release is not known",
        last.short(),
        rule.change.release().short()
    )
}

/// What the change does to code that moves over the range, if anything.
fn impact(
    change: Change,
    meanings: Option<Release>,
    deprecations: Option<Release>,
    to: Release,
) -> Option<Impact> {
    let is_crossed = |from: Option<Release>, release: Release| {
        from.is_none_or(|from| from < release) && release <= to
    };
    match change {
        Change::Removed(removed)
        | Change::Deprecated {
            removed: Some(removed),
            ..
        } if removed <= to => Some(Impact::Breaks),
        Change::Deprecated { since, .. } if is_crossed(deprecations, since) => {
            Some(Impact::Deprecated)
        }
        Change::Meaning(release) if meanings.is_some() && is_crossed(meanings, release) => {
            Some(Impact::Behaviour)
        }
        _ => None,
    }
}

impl Selection {
    fn has_rule(&self, id: &str) -> bool {
        (self.select.is_empty() || lists(&self.select, id)) && !lists(&self.ignore, id)
    }

    /// Selecting some rules does not hide that a file could not be checked for them.
    fn has_engine_id(&self, id: &str) -> bool {
        if LIKE_RULES.contains(&id) {
            return self.has_rule(id);
        }
        let selects_engine_ids = self
            .select
            .iter()
            .any(|id| is_engine_id(id) && !LIKE_RULES.contains(&id.as_str()));
        (!selects_engine_ids || lists(&self.select, id)) && !lists(&self.ignore, id)
    }
}

fn has_text(sources: &dyn Sources, texts: &[String]) -> bool {
    let files = sources.files();
    let selected = (0..files.len()).filter(|&file| files[file].selected);
    let mut readable = selected.filter_map(|file| sources.read(file).ok());
    readable.any(|code| texts.iter().any(|text| code.contains(text)))
}

fn lists(ids: &[String], id: &str) -> bool {
    ids.iter().any(|listed| listed == id)
}

impl fmt::Display for PlanError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Backwards { from, to } => {
                write!(
                    out,
                    "--from {} is after --to {}; a project can only move to a later release",
                    from.short(),
                    to.short()
                )
            }
            Self::UnknownRule { id, nearest } if nearest.is_empty() => {
                write!(
                    out,
                    "unknown rule `{id}`; `msmigrate rules list` shows them all"
                )
            }
            Self::UnknownRule { id, nearest } => {
                write!(
                    out,
                    "unknown rule `{id}`; did you mean `{}`?",
                    nearest.join("` or `")
                )
            }
        }
    }
}

impl std::error::Error for PlanError {}
