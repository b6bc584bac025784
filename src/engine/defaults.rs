//! A changed default touches most calls of an API, so it is told once, with a count.

use crate::pack::plan::Plan;
use crate::rules::finding::{FileOutcome, Status};

pub fn tell_once(plan: &Plan, outcomes: &mut Vec<FileOutcome>) {
    for rule in plan.pack.rules.iter().filter(|rule| rule.pins_defaults()) {
        let doubt = plan.start_doubt(rule);
        if plan.keep_defaults && doubt.is_none() {
            continue;
        }
        let per_file = outcomes.iter().map(|outcome| {
            outcome
                .findings
                .iter()
                .filter(|found| found.rule == rule.id)
                .count()
        });
        let (calls, files) = per_file
            .filter(|&count| count > 0)
            .fold((0, 0), |(calls, files), count| (calls + count, files + 1));
        let mut is_first = true;
        for outcome in outcomes.iter_mut() {
            outcome.findings.retain_mut(|finding| {
                if finding.rule != rule.id {
                    return true;
                }
                if let Status::Manual(left) = &mut finding.status {
                    let in_files = if files == 1 { "1 file".into() } else { format!("{files} files") };
                    left.reason = match calls {
                        1 => "this call relies on the default".into(),
                        _ => format!("this is the first of {calls} calls in {in_files} that rely on the default"),
                    };
                    if let Some(doubt) = doubt.as_ref().filter(|_| plan.keep_defaults) {
                        left.reason += &format!("; {doubt}");
                    }
                }
                std::mem::take(&mut is_first)
            });
        }
    }
    outcomes.retain(|outcome| !outcome.findings.is_empty());
}
