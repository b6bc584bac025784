//! Checks a rule against the index and its own examples.

use crate::base::sources::OneFile;
use crate::base::text::apply;
use crate::pack::Pack;
use crate::pack::index::Lookup;
use crate::pack::plan::Plan;
use crate::pack::rule::{Example, Rule};
use crate::rules::finding::Status;

/// What is wrong with the rule's names, and with each example that fails.
pub fn check(pack: &Pack, rule: &Rule) -> Vec<String> {
    let plan = Plan::for_example(pack, rule);
    let numbered = |(position, example)| {
        Some(format!(
            "example {}: {}",
            position + 1,
            failure(&plan, rule, example)?
        ))
    };
    wrong_names(pack, rule)
        .into_iter()
        .chain(rule.examples.iter().enumerate().filter_map(numbered))
        .collect()
}

/// A name of which the index cannot tell, such as a method of a compiled class, passes.
fn wrong_names(pack: &Pack, rule: &Rule) -> Vec<String> {
    let releases = pack.index.releases();
    let (old, new) = (
        rule.old_release(releases),
        rule.change.new_release(releases),
    );
    let lookup = |name, release| pack.index.lookup_either_way(name, release);
    let is_absent = |name, release| matches!(lookup(name, release), Lookup::Absent { .. });
    let ever_existed = |name| {
        releases
            .iter()
            .any(|release| matches!(lookup(name, release), Lookup::Present(_)))
    };
    let invented = rule
        .apis()
        .filter(|api| is_absent(api, old) && !ever_existed(api));
    let missing = rule
        .replacement_names()
        .into_iter()
        .filter(|name| is_absent(name, new));
    let mut failures: Vec<_> = invented
        .map(|api| format!("`{api}` is in no release of the index"))
        .chain(
            missing
                .map(|name| format!("the replacement `{name}` is missing from {new} in the index")),
        )
        .collect();
    failures.dedup();
    failures
}

/// The migrated text, and the status of each of the rule's findings.
fn run(plan: &Plan, rule: &Rule, text: &str) -> (String, Vec<Status>) {
    let Some(outcome) = super::run::migrate(&OneFile::example(text), plan).pop() else {
        return (text.into(), Vec::new());
    };
    let own = outcome
        .findings
        .into_iter()
        .filter(|finding| finding.rule == rule.id);
    (
        apply(text, &outcome.edits),
        own.map(|finding| finding.status).collect(),
    )
}

fn failure(plan: &Plan, rule: &Rule, example: &Example) -> Option<String> {
    let (result, statuses) = run(plan, rule, &example.before);
    let expected = example.after.as_ref().unwrap_or(&example.before);
    let reasons = statuses.iter().filter_map(|status| match status {
        Status::Fixed => None,
        Status::UnsafeFix(left) | Status::Manual(left) => {
            Some(format!("\nnot fixed: {}", left.reason))
        }
    });
    if statuses.is_empty() {
        Some("the rule finds nothing in `before`".into())
    } else if result != *expected {
        Some(format!(
            "expected\n{expected}\nbut got\n{result}{}",
            reasons.collect::<String>()
        ))
    } else if run(plan, rule, &result).0 != result {
        Some("a second run changes the result again".into())
    } else {
        None
    }
}
