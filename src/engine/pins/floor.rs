//! The oldest release that rewritten code runs on.

use crate::base::release::Release;
use crate::pack::index::Lookup;
use crate::pack::plan::Plan;
use crate::pack::rule::{Action, ArgumentEdit, Change, Rule, Safety};

/// The oldest release from which on all that the rule's fix writes is there.
pub fn of_rule(rule: &Rule, plan: &Plan) -> Release {
    let (index, names) = (&plan.pack.index, rule.replacement_names());
    let has_names =
        |release: &Release| !names.iter().any(|name| matches!(index.lookup(name, *release), Lookup::Absent { .. }));
    let known = index.releases().iter().rev().filter(|release| *release <= plan.to);
    let named = known.take_while(has_names).last().unwrap_or(plan.to);
    // A name does not tell since when it takes the new arguments, or means the new thing.
    let needs_change = matches!(rule.change, Change::Meaning(_))
        || match &rule.action {
            Action::Arguments { edits, .. } => {
                edits.iter().any(|edit| !matches!(edit, ArgumentEdit::Drop { .. } | ArgumentEdit::Keyword { .. }))
            }
            Action::Call { .. } | Action::Query { .. } => rule.apis().any(|api| names.contains(&api)),
            _ => false,
        };
    if needs_change { named.max(rule.change.new_release(index.releases()).min(plan.to)) } else { named }
}

/// The last change of meaning that this run would fix. A first lower bound below it would be the next run's starting release,
/// and that run would rewrite code on the strength of a guess.
pub fn past_meanings(plan: &Plan) -> Option<Release> {
    let is_made = |rule: &Rule| {
        (plan.unsafe_fixes || matches!(rule.safety, Safety::Safe)) && (plan.keep_defaults || !rule.pins_defaults())
    };
    let meanings = plan.pack.rules.iter().filter(|rule| matches!(rule.change, Change::Meaning(_)));
    let fixable = meanings.filter(|rule| rule.has_fix() && is_made(rule));
    fixable.map(|rule| rule.change.new_release(plan.pack.index.releases())).filter(|it| *it <= plan.to).max()
}
