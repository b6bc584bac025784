//! Proof that a fix holds on a release before its change: there, `after` gives what `before` does.

use super::{Outcome, Runner};
use crate::pack::Pack;
use crate::pack::rule::Rule;

/// For each rule, the examples whose fix `--compatible-with` would make, and that go wrong on the runner's release.
pub fn check<R: Runner>(
    pack: &Pack,
    rules: &[&Rule],
    runner: &mut R,
) -> Result<Vec<Vec<String>>, R::Error> {
    let release = runner.release();
    let known = pack.index.releases().nearest(release).unwrap_or(release);
    let mut owners = Vec::new();
    let mut programs = Vec::new();
    for (owner, rule) in rules.iter().enumerate() {
        if rule.change.release() <= known || !rule.holds_on(&pack.index, known) {
            continue;
        }
        for (number, example) in (1..).zip(&rule.examples) {
            let (Some(run), Some(after)) = (&example.run, &example.after) else {
                continue;
            };
            owners.push((owner, number));
            programs.extend([run.program(&example.before), run.program(after)]);
        }
    }
    let mut failures = vec![Vec::new(); rules.len()];
    let outcomes = runner.run(&programs)?;
    for ((owner, number), [before, after]) in owners.into_iter().zip(outcomes.as_chunks().0) {
        let Some(fault) = fault(before, after) else {
            continue;
        };
        let failure = format!(
            "example {number}: the fix does not hold on {release}, so give it a `fix_since`:\n{fault}"
        );
        failures[owner].push(failure);
    }
    Ok(failures)
}

/// Code that does not run on the release in the first place shows nothing.
fn fault(before: &Outcome, after: &Outcome) -> Option<String> {
    let before = before.as_ref().ok()?;
    match after {
        Ok(after) => before.difference(after),
        Err(error) => Some(error.clone()),
    }
}
