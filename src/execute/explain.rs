//! Finds the rules that may explain a difference: those that have a finding in the cell's code.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::compare::observation::Mismatch;
use super::compare::result::{Difference, Explanation, Verification};
use super::recording::format::{Place, Recording};
use super::sites;
use crate::base::sources::Sources;
use crate::base::text::Lines;
use crate::engine;
use crate::pack::Pack;
use crate::pack::plan::{Plan, Selection};
use crate::pack::rule::Impact;
use crate::project::Project;
use crate::project::config::Config;
use crate::project::paths::WorkingDirectory;
use crate::rules::finding::{Finding, Status};

const MAX_RULES: usize = 3;

/// The differences stand without it, so whatever keeps the rules from running is no error.
pub fn add_rules(
    verification: &mut Verification,
    recording: &Recording,
    pack: &Pack,
) -> Option<()> {
    let releases = pack.index.releases();
    let from = releases.start(verification.old_release.as_deref()?).ok();
    let to = releases
        .start(verification.new_release.as_deref()?)
        .unwrap_or(releases.newest());
    let selection = Selection {
        select: pack.rules.iter().map(|rule| rule.id.clone()).collect(),
        ..Selection::default()
    };
    let plan = Plan::new(pack, from, to, &selection).ok()?;

    let paths = files(&verification.differences);
    if paths.is_empty() {
        return None;
    }
    let mut project = Project::open(&paths, &[], &Config::default(), false).ok()?;
    let working = WorkingDirectory::current().ok()?;
    if let Some(sites) = sites::find(recording, &[working.path()], &project, &plan) {
        project.observations = sites.observations;
    }
    for outcome in engine::migrate(&project, &plan) {
        let lines = Lines::new(&outcome.text);
        let path = &project.files().get(outcome.file)?.display;
        for finding in outcome
            .findings
            .iter()
            .filter(|finding| matches!(finding.impact, Impact::Behaviour | Impact::Breaks))
        {
            let place = Place {
                path: path.clone(),
                line: lines.line(finding.before.start()),
            };
            let last_line = lines.line(finding.before.end());
            // Such a rule matches every use of its layer, so it explains only that layer.
            let is_broad = pack.any_rule(&finding.rule).is_some_and(|rule| rule.opt_in);
            let lines = place.line..=last_line;
            for difference in &mut verification.differences {
                let made_at = difference.made_at.as_ref();
                let makes_it =
                    made_at.is_some_and(|at| at.path == place.path && lines.contains(&at.line));
                if makes_it || !is_broad && concerns(difference, &place, last_line) {
                    difference.rules.push(explanation(finding, place.clone()));
                }
            }
        }
    }
    for difference in &mut verification.differences {
        difference.rules.truncate(MAX_RULES);
    }
    Some(())
}

fn files(differences: &[Difference]) -> Vec<PathBuf> {
    let mut paths = BTreeSet::new();
    for difference in differences {
        paths.extend(difference.code.iter().map(|range| &range.path));
        paths.extend(single_lines(difference).map(|place| &place.path));
    }
    paths
        .into_iter()
        .map(PathBuf::from)
        .filter(|path| path.is_relative() && path.is_file())
        .collect()
}

/// The lines outside the cell's code that bear on it.
fn single_lines(difference: &Difference) -> impl Iterator<Item = &Place> {
    let raised_at = match &difference.mismatch {
        Mismatch::Raises(failure) => failure.place.as_ref(),
        _ => None,
    };
    difference
        .made_at
        .iter()
        .chain(&difference.called_at)
        .chain(raised_at)
}

fn concerns(difference: &Difference, start: &Place, last_line: usize) -> bool {
    let mut code = difference
        .code
        .iter()
        .filter(|range| range.path == start.path);
    let mut lines = single_lines(difference).filter(|place| place.path == start.path);
    code.any(|range| (range.first..=range.last).contains(&start.line))
        || lines.any(|place| (start.line..=last_line).contains(&place.line))
}

fn explanation(finding: &Finding, place: Place) -> Explanation {
    let advice = match &finding.status {
        Status::Fixed => {
            "The migration can fix this: run it again, with `--from` and `--recording`.".into()
        }
        Status::UnsafeFix(left) | Status::Manual(left) => left.advice.clone(),
    };
    Explanation {
        rule: finding.rule.clone(),
        place,
        message: finding.message.clone(),
        advice,
    }
}
