//! Parameters that are renamed, dropped or moved, and defaults that change.

use super::facts::Facts;
use super::file::Side;
use super::parameter_list::{ParameterList, is_named};
use crate::mine::candidate::{ArgumentProposal, Candidate, Proposal, Signal};
use crate::pack::rule::Change;
use crate::python::literal::Literal;
use crate::python::signature::{Parameter, ParameterKind, Signature};

pub fn find(old: &Side, new: &Side, facts: Facts) -> Vec<Candidate> {
    let mut found = Vec::new();
    for (name, before) in &old.outline.parameters {
        let Some(after) = new.outline.parameters.get(name).filter(|after| after.shown != before.shown) else {
            continue;
        };
        let Some(api) = facts.public_name(&old.path(name), facts.from) else { continue };
        let evidence = Signal::Surface.evidence(facts.to, &new.place.file, name, Some(1));
        found.extend(compare(before, after, facts).into_iter().map(|(change, action, risk)| Candidate {
            old_signature: Some(before.calling_signature()),
            ..Candidate::new(&api, change, action, &risk, evidence.clone())
        }));
    }
    found
}

fn compare(before: &ParameterList, after: &ParameterList, facts: Facts) -> Vec<(Change, Proposal, String)> {
    let (old, new) = (&before.shown, &after.shown);
    // A wrapper that passes all on says nothing of the parameters behind it.
    let forwards = new.parameters.iter().any(|parameter| parameter.kind == ParameterKind::VarKeyword);
    let mut edits = Vec::new();
    for (position, lost) in old.parameters.iter().enumerate() {
        if !is_named(lost) || new.parameter(&lost.name).is_some() || forwards {
            continue;
        }
        let heir = new
            .parameters
            .get(position)
            .filter(|heir| is_named(heir) && old.parameter(&heir.name).is_none() && same_default(lost, heir));
        edits.push(match heir {
            Some(heir) => ArgumentProposal::Rename { from: lost.name.clone(), to: heir.name.clone() },
            None => {
                ArgumentProposal::Drop { name: lost.name.clone(), when: constant_default(lost).into_iter().collect() }
            }
        });
    }
    let moved = moved_parameters(old, new);
    let shift = (!moved.is_empty()).then(|| {
        let later = if before.has_end { "" } else { ", and so do the parameters after them" };
        format!(
            "these positions shift: {}{later}",
            moved.iter().map(|(_, how)| how.as_str()).collect::<Vec<_>>().join(", ")
        )
    });
    let mut changes = Vec::new();
    if !edits.is_empty() {
        let risk = shift.unwrap_or_else(|| "the diff does not show that the parameters keep their meaning".into());
        changes.push((Change::Removed(facts.to), Proposal::Arguments { rename: None, edits }, risk));
    } else if let Some(((first, _), risk)) = moved.first().zip(shift) {
        // Renaming a parameter to itself makes the fix write keywords from the first position that differs.
        let edits = vec![ArgumentProposal::Rename { from: first.name.clone(), to: first.name.clone() }];
        changes.push((Change::Meaning(facts.to), Proposal::Arguments { rename: None, edits }, risk));
    }
    for parameter in &old.parameters {
        let Some(kept) = new.parameter(&parameter.name).filter(|kept| !same_default(parameter, kept)) else { continue };
        let Some(value) = constant_default(parameter) else { continue };
        let change = if kept.default.is_some() { Change::Meaning(facts.to) } else { Change::Removed(facts.to) };
        let edits = vec![ArgumentProposal::Add { name: parameter.name.clone(), value }];
        let risk = "the old default may no longer be valid, or the new one may mean the same".into();
        changes.push((change, Proposal::Arguments { rename: None, edits }, risk));
    }
    changes
}

/// The parameters whose position changes, each with words for how.
fn moved_parameters<'s>(old: &'s Signature, new: &Signature) -> Vec<(&'s Parameter, String)> {
    let by_position = old.parameters.iter().take_while(|parameter| parameter.kind <= ParameterKind::Either);
    let moved = by_position.enumerate().filter_map(|(was, parameter)| {
        let now = new.parameters.iter().position(|other| other.name == parameter.name)?;
        let how = match now.cmp(&was) {
            _ if new.parameters[now].kind == ParameterKind::KeywordOnly => "to a keyword".into(),
            std::cmp::Ordering::Less => format!("{} left", was - now),
            std::cmp::Ordering::Greater => format!("{} right", now - was),
            std::cmp::Ordering::Equal => return None,
        };
        Some((parameter, format!("`{}` moves {how}", parameter.name)))
    });
    moved.collect()
}

fn constant_default(parameter: &Parameter) -> Option<String> {
    parameter.default.clone().filter(|source| Literal::parse(source).is_some())
}

fn same_default(old: &Parameter, new: &Parameter) -> bool {
    let value = |parameter: &Parameter| Literal::parse(parameter.default.as_ref()?);
    old.default == new.default || value(old).is_some_and(|constant| Some(constant) == value(new))
}
