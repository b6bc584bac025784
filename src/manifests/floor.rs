//! The oldest release that rewritten code runs on.

use crate::base::release::Release;
use crate::pack::index::Lookup;
use crate::pack::plan::Plan;
use crate::pack::rule::{Action, ArgumentEdit, Change, Rule};

/// The oldest release from which on all that the rule's fix writes is there.
pub fn of_rule(rule: &Rule, plan: &Plan) -> Release {
    let index = &plan.pack.index;
    let names = rule.replacement_names();
    let mut floor = plan.to;
    for release in index.releases().iter().rev().filter(|release| *release <= plan.to) {
        if names.iter().any(|name| matches!(index.lookup(name, release), Lookup::Absent { .. })) {
            break;
        }
        floor = release;
    }
    if needs_the_change(rule) { floor.max(rule.change.new_release(index.releases()).min(plan.to)) } else { floor }
}

/// A name does not tell since when it takes the new arguments, or means the new thing.
fn needs_the_change(rule: &Rule) -> bool {
    if matches!(rule.change, Change::Meaning(_)) {
        return true;
    }
    match &rule.action {
        Action::Arguments { edits, .. } => {
            edits.iter().any(|edit| !matches!(edit, ArgumentEdit::Drop { .. } | ArgumentEdit::Keyword { .. }))
        }
        Action::Replace(_) => rule.apis().any(|api| rule.replacement_names().contains(&api)),
        _ => false,
    }
}
