//! Parameters that are renamed, dropped or moved, and defaults that change.

use std::cmp::Ordering;

use super::facts::Facts;
use super::file::Side;
use super::parameter_list::ParameterList;
use crate::mine::candidate::{Candidate, Proposal, Signal};
use crate::mine::changes::defaults::{self, Declared};
use crate::mine::changes::parameters;
use crate::pack::rule::Change;
use crate::syntax::signature::{ParameterKind, Signature};

pub fn find(old: &Side, new: &Side, facts: Facts) -> Vec<Candidate> {
    let mut found = Vec::new();
    for (name, before) in &old.outline.parameters {
        let Some(after) = new
            .outline
            .parameters
            .get(name)
            .filter(|after| after.shown != before.shown)
        else {
            continue;
        };
        let Some(api) = facts.public_name(&old.path(name), facts.from) else {
            continue;
        };
        let evidence = Signal::Surface.evidence(facts.to, &new.place.file, name, Some(1));
        found.extend(
            compare(before, after, facts)
                .into_iter()
                .map(|(change, action, risk)| Candidate {
                    old_signature: Some(before.calling_signature()),
                    ..Candidate::new(&api, change, action, &risk, evidence.clone())
                }),
        );
    }
    found
}

fn compare(
    before: &ParameterList,
    after: &ParameterList,
    facts: Facts,
) -> Vec<(Change, Proposal, String)> {
    let (old, new) = (&before.shown, &after.shown);
    let mut changes = Vec::new();
    for (change, action) in parameters::changes(old, new, facts.to) {
        // Positions that are unknown are never rewritten, so a lost keyword can be looked for in any program.
        let is_only_an_order = action.edits().is_empty() && action.keyword().is_none();
        let change = if before.has_start() || is_only_an_order {
            change
        } else {
            Change::Removed(facts.to)
        };
        let later = if before.has_end {
            ""
        } else {
            ", and so do the parameters after them"
        };
        let risk = match shifts(old, new).join(", ") {
            none if none.is_empty() => parameters::RISK.into(),
            shifts => format!("positions shift: {shifts}{later}"),
        };
        changes.push((change, action, risk));
    }
    let edits = defaults::to_keep(&Declared::without_code(old), &Declared::without_code(new));
    if !edits.is_empty() {
        changes.push((
            Change::Meaning(facts.to),
            Proposal::Arguments {
                rename: None,
                edits,
            },
            defaults::RISK.into(),
        ));
    }
    changes
}

/// How each position changes, in words.
fn shifts(old: &Signature, new: &Signature) -> Vec<String> {
    let by_position = old
        .parameters
        .iter()
        .take_while(|parameter| parameter.kind <= ParameterKind::Either);
    let moved = by_position.enumerate().filter_map(|(was, parameter)| {
        let now = new
            .parameters
            .iter()
            .position(|other| other.name == parameter.name)?;
        let how = match now.cmp(&was) {
            _ if new.parameters[now].kind == ParameterKind::KeywordOnly => "to a keyword".into(),
            Ordering::Less => format!("{} left", was - now),
            Ordering::Greater => format!("{} right", now - was),
            Ordering::Equal => return None,
        };
        Some(format!("`{}` moves {how}", parameter.name))
    });
    moved.collect()
}
