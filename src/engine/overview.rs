//! How much work each later release would be, from one analysis for the newest.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::Migrate;
use super::pins::{Groups, Pins, groups};
use crate::base::parallel;
use crate::base::release::Release;
use crate::base::sources::Sources;
use crate::manifests::target::Target;
use crate::manifests::upgrade::Upgrade;
use crate::pack::plan::{Plan, Planned};
use crate::pack::rule::{Impact, MISREAD_VERSION, UNCHECKED_ARGUMENTS};
use crate::pack::start::Start;
use crate::rules::finding::{FileOutcome, Finding, Status};

pub struct Overview {
    /// The oldest start, if every file has one.
    pub start: Option<Release>,
    pub rows: Vec<Row>,
}

pub struct Row {
    pub release: Release,
    pub fixes: usize,
    pub left: BTreeMap<Impact, usize>,
}

/// A plan for an earlier target, with its rules by id.
struct Earlier<'a> {
    plan: &'a Plan<'a>,
    is_newest: bool,
    rules: FxHashMap<&'a str, (&'a Plan<'a>, &'a Planned<'a>)>,
}

/// A row for each release after the start, up to the target of `pins`.
pub fn overview(
    pins: &Pins,
    engine: Migrate,
    sources: &dyn Sources,
    advance: &(dyn Fn(usize) + Sync),
) -> Overview {
    let groups = groups(&pins.scopes(pins.plan), sources);
    let outcomes = pins.code(engine, &groups, sources, advance, None);
    let start = groups.keys().next().map_or(pins.plan.from, Start::earliest);
    let known = pins.plan.pack.index.releases().iter();
    let later: Vec<Release> = known
        .filter(|&it| Some(it) > start && Some(it) >= pins.plan.compatible)
        .collect();
    let rows = parallel::map(&later, |&release| {
        row(pins, release, &groups, &outcomes, sources)
    });
    Overview { start, rows }
}

fn row(
    pins: &Pins,
    release: Release,
    groups: &Groups,
    outcomes: &[FileOutcome],
    sources: &dyn Sources,
) -> Row {
    let plan = &pins.plan.ending(release);
    let mut found = Vec::new();
    let mut fixed = Vec::new();
    for (start, files) in groups {
        let own = (*start != plan.start).then(|| plan.starting(start.clone()));
        let earlier = Earlier::new(own.as_ref().unwrap_or(plan), release == pins.plan.to);
        for outcome in outcomes
            .iter()
            .filter(|outcome| files.contains(&outcome.file))
        {
            let mut fixes: Vec<Finding> = Vec::new();
            for finding in &outcome.findings {
                let Some((impact, is_fixed)) = earlier.verdict(finding) else {
                    continue;
                };
                found.push((impact, is_fixed));
                if is_fixed && fixes.iter().all(|other| other.rule != finding.rule) {
                    fixes.push(finding.clone());
                }
            }
            if !fixes.is_empty() {
                fixed.push(FileOutcome {
                    file: outcome.file,
                    text: String::new(),
                    edits: Vec::new(),
                    findings: fixes,
                });
            }
        }
    }
    let (scopes, target) = (&pins.scopes(plan), &Target::nearest(release));
    found.extend(
        Upgrade {
            plan,
            target,
            files: pins.files,
            scopes,
            sources,
        }
        .survey(&fixed),
    );

    let mut row = Row {
        release,
        fixes: 0,
        left: BTreeMap::new(),
    };
    for (impact, is_fixed) in found {
        if is_fixed {
            row.fixes += 1;
        } else {
            *row.left.entry(impact).or_default() += 1;
        }
    }
    row
}

impl<'a> Earlier<'a> {
    fn new(plan: &'a Plan<'a>, is_newest: bool) -> Self {
        let mut rules = FxHashMap::default();
        for own in plan.plans() {
            let selected = own.rules.iter().filter(|planned| planned.selected);
            rules.extend(selected.map(|planned| (planned.rule.id.as_str(), (own, planned))));
        }
        Self {
            plan,
            is_newest,
            rules,
        }
    }

    /// What a finding for the newest release is at this target: its impact, and whether it is fixed.
    fn verdict(&self, finding: &Finding) -> Option<(Impact, bool)> {
        let is_fixed = finding.status == Status::Fixed;
        if self.is_newest {
            return Some((finding.impact, is_fixed));
        }
        if self.plan.pack.any_rule(&finding.rule).is_some() {
            let (plan, planned) = self.rules.get(finding.rule.as_str())?;
            let is_dated =
                planned.rule.last_seen.is_none() || plan.target_doubt(planned.rule).is_none();
            let lasts = planned.impact == Impact::Deprecated && !planned.is_compatible;
            return (!lasts).then_some((planned.impact, is_fixed && planned.can_fix && is_dated));
        }
        let own = self
            .plan
            .plans()
            .find(|plan| plan.pack.is_library(&finding.api));
        let applies = match finding.rule.as_str() {
            MISREAD_VERSION => false,
            UNCHECKED_ARGUMENTS => self
                .rules
                .values()
                .any(|(_, planned)| planned.api == finding.api),
            _ => finding
                .since
                .is_none_or(|since| own.is_some_and(|plan| since <= plan.to)),
        };
        applies.then_some((finding.impact, false))
    }
}
