//! Proof by execution: an example runs before its fix on an old release, and after it on a new one.

pub mod compatible;
mod impact;
pub mod value;

use std::cmp::Reverse;

use self::impact::Effect;
use self::value::Value;
use crate::base::release::Release;
use crate::pack::Pack;
use crate::pack::index::Lookup;
use crate::pack::rule::{Example, Proof, Rule, Run, Safety};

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
    /// The newest release that has the change.
    new: Option<Release>,
    /// The result of `before` on it.
    unfixed: Option<Outcome>,
    /// The result of `after` there.
    fixed: Option<Outcome>,
}

/// For each rule, what is wrong with its proof.
pub fn check<R: Runner>(
    pack: &Pack,
    rules: &[&Rule],
    runners: &mut [R],
) -> Result<Vec<Vec<String>>, R::Error> {
    let given: Vec<Release> = runners.iter().map(R::release).collect();
    let mut trials = Vec::new();
    for (owner, rule) in rules.iter().copied().enumerate() {
        for (number, example) in (1..).zip(&rule.examples) {
            let Some(run) = &example.run else { continue };
            let untried = old_releases(pack, rule, &given);
            let has_change = |release: &Release| {
                rule.change.release() <= *release && !rule.is_restored(*release)
            };
            let new = given.iter().copied().filter(has_change).max();
            let (old, unfixed, fixed) = (None, None, None);
            trials.push(Trial {
                owner,
                rule,
                number,
                example,
                run,
                untried,
                old,
                new,
                unfixed,
                fixed,
            });
        }
    }
    while trials.iter().any(|trial| !trial.untried.is_empty()) {
        for runner in runners.iter_mut() {
            run_on_old(runner, &mut trials)?;
        }
    }
    for runner in runners.iter_mut() {
        run_on_new(runner, &mut trials)?;
    }
    let mut failures = Vec::new();
    for (owner, rule) in rules.iter().enumerate() {
        let own: Vec<&Trial> = trials.iter().filter(|trial| trial.owner == owner).collect();
        failures.push(failures_of(rule, &own));
    }
    Ok(failures)
}

fn failures_of(rule: &Rule, trials: &[&Trial]) -> Vec<String> {
    let mut failures = Vec::from_iter(missing_proof(rule));
    for trial in trials {
        if let Some(failure) = trial.failure() {
            failures.push(format!("example {}: {failure}", trial.number));
        }
    }
    if let Some(newest) = trials
        .first()
        .and_then(|trial| trial.new)
        .filter(|_| failures.is_empty())
    {
        let effects: Vec<(usize, Effect)> = trials
            .iter()
            .filter_map(|trial| Some((trial.number, trial.effect()?)))
            .collect();
        failures.extend(impact::contradiction(rule, &effects, newest));
    }
    failures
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
        let known = pack
            .index
            .releases()
            .start(&release.to_string())
            .unwrap_or(*release);
        rule.change.end().is_none_or(|end| *release < end)
            && rule.apis().any(|api| {
                !matches!(
                    pack.index.lookup_either_way(api, known),
                    Lookup::Absent { .. }
                )
            })
    };
    let mut releases: Vec<Release> = given.iter().copied().filter(has_old_form).collect();
    releases.sort_by_key(|&release| ((release < change).then_some(release), Reverse(release)));
    releases
}

fn run_on_old<R: Runner>(runner: &mut R, trials: &mut [Trial]) -> Result<(), R::Error> {
    let release = runner.release();
    let due: Vec<_> = trials
        .iter_mut()
        .filter(|trial| trial.untried.last() == Some(&release))
        .collect();
    let programs: Vec<_> = due
        .iter()
        .map(|trial| trial.run.program(&trial.example.before))
        .collect();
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

fn run_on_new<R: Runner>(runner: &mut R, trials: &mut [Trial]) -> Result<(), R::Error> {
    let release = runner.release();
    let mut programs = Vec::new();
    let mut places = Vec::new();
    for trial in trials {
        if !matches!(trial.old, Some((_, Ok(_)))) || trial.new != Some(release) {
            continue;
        }
        programs.push(trial.run.program(&trial.example.before));
        let after = trial
            .example
            .after
            .as_ref()
            .map(|after| trial.run.program(after));
        places.push(&mut trial.unfixed);
        if let Some(after) = after {
            programs.push(after);
            places.push(&mut trial.fixed);
        }
    }
    for (place, outcome) in places.into_iter().zip(runner.run(&programs)?) {
        *place = Some(outcome);
    }
    Ok(())
}

impl Trial<'_> {
    fn effect(&self) -> Option<Effect> {
        let Some((_, Ok(old))) = &self.old else {
            return None;
        };
        Some(match self.unfixed.as_ref()? {
            Ok(new) => old.difference(new).map_or(Effect::Same, Effect::Differs),
            Err(error) => Effect::Fails(error.clone()),
        })
    }

    fn failure(&self) -> Option<String> {
        let (old_release, old) = match &self.old {
            None => return Some("none of the releases in --python has the old form".into()),
            Some((release, Err(error))) => {
                return Some(format!("`before` fails on {release}:\n{error}"));
            }
            Some((release, Ok(value))) => (release, value),
        };
        let Some(newest) = self.new else {
            return Some(format!(
                "--python names no release from {} on",
                self.rule.change.release().short()
            ));
        };
        let has_ended = self.rule.change.end().is_some_and(|end| end <= newest);
        match &self.fixed {
            Some(Err(error)) => Some(format!("`after` fails on {newest}:\n{error}")),
            Some(Ok(new)) => {
                let difference = old.difference(new)?;
                Some(format!(
                    "`after` on {newest} differs from `before` on {old_release}:\n{difference}"
                ))
            }
            None if has_ended && self.effect() == Some(Effect::Same) => Some(format!(
                "`before` gives the same on {newest} as on {old_release}, so it shows no change"
            )),
            None => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_safe_built_in_fix_is_run_or_says_why_not() {
        let pack = Pack::builtin().unwrap();
        let unproven: Vec<_> = pack
            .rules
            .iter()
            .filter(|rule| missing_proof(rule).is_some())
            .map(|rule| &rule.id)
            .collect();
        assert!(
            unproven.is_empty(),
            "these need an example with `result`, or `not_run`: {unproven:?}"
        );
    }
}
