//! Proof by execution: an example runs before its fix on an old release, and after it on a new one.

pub mod compatible;
mod value;

use std::cmp::Reverse;

use self::value::Value;
use crate::base::release::Release;
use crate::pack::Pack;
use crate::pack::index::Lookup;
use crate::pack::rule::{Change, Example, Proof, Rule, Run, Safety};

/// A program's result, or why it has none.
pub type Outcome = Result<Value, String>;

/// Something that runs Python with one release of the library.
pub trait Runner {
    type Error;

    fn release(&self) -> Release;

    /// The value that each program leaves in `__result__`. No program sees what another did.
    fn run(&mut self, programs: &[String]) -> Result<Vec<Outcome>, Self::Error>;
}

/// One runnable example on its way through the releases.
struct Trial<'p> {
    /// The rule's position among those that are tested.
    owner: usize,
    rule: &'p Rule,
    number: usize,
    example: &'p Example,
    run: &'p Run,
    /// The releases on which `before` is still to be tried, the best last.
    untried: Vec<Release>,
    /// The result of `before`, or else its first failure.
    old: Option<(Release, Outcome)>,
    new: Option<(Release, Outcome)>,
}

/// For each rule, what is wrong with its proof.
pub fn check<R: Runner>(pack: &Pack, rules: &[&Rule], runners: &mut [R]) -> Result<Vec<Vec<String>>, R::Error> {
    let given: Vec<Release> = runners.iter().map(R::release).collect();
    let mut trials = Vec::new();
    for (owner, rule) in rules.iter().copied().enumerate() {
        for (number, example) in (1..).zip(&rule.examples) {
            let Some(run) = &example.run else { continue };
            let untried = old_releases(pack, rule, &given);
            trials.push(Trial { owner, rule, number, example, run, untried, old: None, new: None });
        }
    }
    while trials.iter().any(|trial| !trial.untried.is_empty()) {
        for runner in runners.iter_mut() {
            run_before(runner, &mut trials)?;
        }
    }
    if let Some(newest) = runners.iter_mut().max_by_key(|runner| runner.release()) {
        run_after(newest, &mut trials)?;
    }
    let mut failures: Vec<Vec<String>> = rules.iter().map(|rule| missing_proof(rule).into_iter().collect()).collect();
    for trial in &trials {
        failures[trial.owner].extend(trial.failure().map(|failure| format!("example {}: {failure}", trial.number)));
    }
    Ok(failures)
}

/// A safe fix is either run, or says why it cannot be.
fn missing_proof(rule: &Rule) -> Option<String> {
    let is_unproven = matches!(rule.proof(), Proof::Read { why: None } | Proof::ChangeIsRun);
    (rule.has_fix() && rule.safety == Safety::Safe && is_unproven)
        .then(|| "the fix is safe, so it needs an example with `after` and `result`, or a reason in `not_run`".into())
}

/// Where the old form can run, the best last: the newest release before the change, then older ones, and then those
/// in which it is only deprecated.
fn old_releases(pack: &Pack, rule: &Rule, given: &[Release]) -> Vec<Release> {
    let change = rule.change.release();
    let has_old_form = |release: &Release| {
        let known = pack.index.releases().start(&release.to_string()).unwrap_or(*release);
        rule.change.end().is_none_or(|end| *release < end)
            && rule.apis().any(|api| !matches!(pack.index.lookup_either_way(api, known), Lookup::Absent { .. }))
    };
    let mut releases: Vec<Release> = given.iter().copied().filter(has_old_form).collect();
    releases.sort_by_key(|&release| ((release < change).then_some(release), Reverse(release)));
    releases
}

fn run_before<R: Runner>(runner: &mut R, trials: &mut [Trial]) -> Result<(), R::Error> {
    let release = runner.release();
    let due: Vec<_> = trials.iter_mut().filter(|trial| trial.untried.last() == Some(&release)).collect();
    let programs: Vec<_> = due.iter().map(|trial| trial.run.program(&trial.example.before)).collect();
    for (trial, outcome) in due.into_iter().zip(runner.run(&programs)?) {
        trial.untried.pop();
        if outcome.is_ok() {
            trial.untried.clear();
        }
        if outcome.is_ok() || trial.old.is_none() {
            trial.old = Some((release, outcome));
        }
    }
    Ok(())
}

fn run_after<R: Runner>(runner: &mut R, trials: &mut [Trial]) -> Result<(), R::Error> {
    let release = runner.release();
    let is_due = |trial: &&mut Trial| matches!(trial.old, Some((_, Ok(_)))) && trial.shown_from() <= release;
    let due: Vec<_> = trials.iter_mut().filter(is_due).collect();
    let program = |trial: &&mut Trial| trial.run.program(trial.example.after.as_ref().unwrap_or(&trial.example.before));
    let programs: Vec<_> = due.iter().map(program).collect();
    for (trial, outcome) in due.into_iter().zip(runner.run(&programs)?) {
        trial.new = Some((release, outcome));
    }
    Ok(())
}

impl Trial<'_> {
    /// The first release that can serve as the new one.
    fn shown_from(&self) -> Release {
        let change = self.rule.change;
        change.end().filter(|_| self.example.after.is_none()).unwrap_or(change.release())
    }

    fn failure(&self) -> Option<String> {
        let (old_release, old) = match &self.old {
            None => return Some("none of the releases in --python has the old form".into()),
            Some((release, Err(error))) => return Some(format!("`before` fails on {release}:\n{error}")),
            Some((release, Ok(value))) => (release, value),
        };
        let Some((new_release, new)) = &self.new else {
            return Some(format!("--python names no release from {} on", self.shown_from().short()));
        };
        let difference = new.as_ref().map(|new| old.difference(new));
        let only_warns = matches!(self.rule.change, Change::Deprecated { removed: None, .. });
        match (&self.example.after, difference) {
            (Some(_), Err(error)) => Some(format!("`after` fails on {new_release}:\n{error}")),
            (Some(_), Ok(Some(difference))) => {
                Some(format!("`after` on {new_release} differs from `before` on {old_release}:\n{difference}"))
            }
            (None, Err(error)) if only_warns => {
                Some(format!("the API is only deprecated, but `before` fails on {new_release}:\n{error}"))
            }
            (None, Ok(None)) if !only_warns => {
                Some(format!("`before` gives the same on {new_release} as on {old_release}, so it shows no change"))
            }
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_safe_built_in_fix_is_run_or_says_why_not() {
        let pack = Pack::builtin().unwrap();
        let unproven: Vec<_> =
            pack.rules.iter().filter(|rule| missing_proof(rule).is_some()).map(|rule| &rule.id).collect();
        assert!(unproven.is_empty(), "these need an example with `result`, or `not_run`: {unproven:?}");
    }
}
