//! Compares how the tests and the command ended.

use super::result::{FailingCommand, FailingTest};
use crate::execute::recording::format::{End, Failure, Outcome, Recording};

#[derive(Default)]
pub struct Tests {
    pub failing: Vec<FailingTest>,
    /// Of those that passed before: how many have a result now, and which have none.
    pub compared: usize,
    pub not_run: Vec<String>,
}

pub fn tests(old: &Recording, new: &Recording) -> Tests {
    let mut tests = Tests::default();
    for (id, _) in old
        .tests
        .iter()
        .filter(|(_, test)| test.outcome == Outcome::Passed)
    {
        let test = new.tests.get(id).or_else(|| {
            let mut groups = new
                .tests
                .iter()
                .filter(|(_, test)| test.outcome == Outcome::Unloadable);
            groups
                .find(|(group, _)| is_member(id, group))
                .map(|(_, test)| test)
        });
        let unexplained = match test.map(|test| test.outcome) {
            Some(Outcome::Passed) => {
                tests.compared += 1;
                continue;
            }
            Some(Outcome::Failed | Outcome::Unloadable) => "it fails",
            Some(Outcome::Started) if new.end != End::Stopped => "its process ended while it ran",
            Some(Outcome::Started | Outcome::Skipped) | None => {
                tests.not_run.push(id.clone());
                continue;
            }
        };
        let failure = test.and_then(|test| test.failure.clone());
        let failure = failure.unwrap_or(Failure {
            text: unexplained.into(),
            place: None,
        });
        tests.failing.push(FailingTest {
            id: id.clone(),
            failure,
        });
        tests.compared += 1;
    }
    tests
}

/// Whether a test belongs to a folder, file, module or class. unittest may give only the last name of a module.
fn is_member(test: &str, group: &str) -> bool {
    let starts_with_it = test
        .strip_prefix(group)
        .is_some_and(|rest| rest.starts_with([':', '/', '.']));
    group.is_empty() || starts_with_it || test.contains(&format!(".{group}."))
}

pub fn command(old: &Recording, new: &Recording, tests: &Tests) -> Option<FailingCommand> {
    let has_failed = new.end.is_failure() || (new.end == End::Stopped && new.failure.is_some());
    let had_failed = old.end.is_failure()
        || old.end == End::Lost
        || (old.end == End::Stopped && old.failure.is_some());
    // Then the tests say more than the exit code, whether they are new ones or had passed.
    let has_failing_test = new
        .tests
        .values()
        .any(|test| test.outcome == Outcome::Failed);
    let is_told = !tests.failing.is_empty() || (has_failing_test && tests.not_run.is_empty());
    // A command that always fails, as one with a failing test does, may now fail before it gets to the tests.
    let has_lost_all_tests = tests.compared == 0 && !tests.not_run.is_empty();
    let is_new = has_failed && (!had_failed || has_lost_all_tests) && !is_told;
    is_new.then(|| FailingCommand {
        end: new.end,
        failure: new.failure.clone(),
    })
}
