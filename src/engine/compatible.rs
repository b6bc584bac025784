//! Under `--compatible-with`, a deprecation that has no repair for both releases is no work for a person.

use crate::base::obstacle::Cause;
use crate::pack::plan::Plan;
use crate::pack::rule::Impact;
use crate::rules::finding::{FileOutcome, Finding, Status};

pub fn drop_lasting_deprecations(plan: &Plan, outcomes: &mut Vec<FileOutcome>) {
    if plan.compatible.is_none() {
        return;
    }
    for outcome in outcomes.iter_mut() {
        outcome
            .findings
            .retain(|finding| !has_to_stay(plan, finding));
    }
    outcomes.retain(|outcome| !outcome.findings.is_empty());
}

fn has_to_stay(plan: &Plan, finding: &Finding) -> bool {
    let (Impact::Deprecated, Status::Manual(left) | Status::UnsafeFix(left)) =
        (finding.impact, &finding.status)
    else {
        return false;
    };
    // A module cannot move while one of its members has to stay.
    let waits =
        left.cause == Cause::OtherSiteStays.as_str() && matches!(finding.status, Status::Manual(_));
    waits
        || plan
            .rules
            .iter()
            .any(|planned| planned.rule.id == finding.rule && !planned.is_compatible)
}
