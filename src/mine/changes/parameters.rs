//! Renamed, dropped and reordered parameters.

use super::defaults::equal;
use crate::base::release::Release;
use crate::mine::candidate::{ArgumentProposal, Proposal};
use crate::mine::dotted::abbreviates;
use crate::mine::parameter::{is_named, is_positional};
use crate::pack::rule::Change;
use crate::syntax::literal::Literal;
use crate::syntax::signature::{Parameter, ParameterKind, Signature};

pub const RISK: &str = "the two signatures were compared, and not what the parameters mean";

/// One fix for all parameters, or a report for each that has no successor and cannot be left out.
pub fn changes(old: &Signature, new: &Signature, release: Release) -> Vec<(Change, Proposal)> {
    let mut edits = Vec::new();
    let mut lost = Vec::new();
    let (mut reuses_slot, mut loses_slot) = (false, false);
    for (position, parameter) in old.parameters.iter().enumerate() {
        if !is_named(parameter) {
            continue;
        }
        let mut name = &parameter.name;
        if new.parameter(name).is_none() {
            let there = new.parameters.get(position).filter(|it| is_positional(it));
            let is_spelled_out = there.is_some_and(|it| abbreviates(name, &it.name));
            if may_still_take(new, parameter) && !is_spelled_out {
                if there.is_some() || takes_more_positions(new) {
                    return Vec::new();
                }
                // As a keyword it may still be taken, and by position it is not.
                loses_slot |= is_positional(parameter);
                continue;
            }
            if let Some(successor) = renamed(parameter, position, old, new) {
                name = &successor.name;
                if parameter.kind != ParameterKind::PositionalOnly {
                    edits.push(ArgumentProposal::Rename {
                        from: parameter.name.clone(),
                        to: name.clone(),
                    });
                }
            } else if let Some(default) = parameter
                .default
                .as_ref()
                .filter(|value| Literal::parse(value).is_some())
            {
                edits.push(ArgumentProposal::Drop {
                    name: name.clone(),
                    when: vec![default.clone()],
                });
            } else {
                lost.push(name);
            }
        }
        if !is_positional(parameter) {
            continue;
        }
        match new
            .parameters
            .get(position)
            .filter(|there| is_positional(there))
        {
            Some(there) => reuses_slot |= there.name != *name,
            None => loses_slot |= new.parameter(name).is_some_and(is_named),
        }
    }
    // Once a position means something else, code written for the new release would be misread as old code.
    let change = if reuses_slot {
        Change::Meaning(release)
    } else {
        Change::Removed(release)
    };
    if !lost.is_empty() {
        return lost
            .into_iter()
            .map(|name| {
                (
                    change,
                    Proposal::Advice {
                        argument: Some(name.clone()),
                    },
                )
            })
            .collect();
    }
    if !reuses_slot && !loses_slot && edits.is_empty() {
        return Vec::new();
    }
    vec![(
        change,
        Proposal::Arguments {
            rename: None,
            edits,
        },
    )]
}

/// What `*args` or `**kwargs` still take cannot be told from a signature.
fn may_still_take(new: &Signature, gone: &Parameter) -> bool {
    new.parameters.iter().any(|parameter| match parameter.kind {
        ParameterKind::VarKeyword => true,
        ParameterKind::VarPositional => is_positional(gone),
        _ => false,
    })
}

fn takes_more_positions(signature: &Signature) -> bool {
    let mut kinds = signature.parameters.iter().map(|parameter| parameter.kind);
    kinds.any(|kind| kind == ParameterKind::VarPositional)
}

/// The new parameter that stands in the place of one that is gone.
fn renamed<'s>(
    gone: &Parameter,
    position: usize,
    old: &Signature,
    new: &'s Signature,
) -> Option<&'s Parameter> {
    let plain = |name: &str| name.replace('_', "").trim_end_matches('s').to_owned();
    let mut arrivals = new
        .parameters
        .iter()
        .filter(|it| is_named(it) && old.parameter(&it.name).is_none());
    if let Some(respelled) = arrivals.find(|it| plain(&it.name) == plain(&gone.name)) {
        return Some(respelled);
    }
    let there = new.parameters.get(position)?;
    if !is_named(there) || old.parameter(&there.name).is_some() {
        return None;
    }
    let is_alike =
        strsim::jaro_winkler(&gone.name, &there.name) > 0.8 || abbreviates(&gone.name, &there.name);
    let is_plausible = is_alike || old.parameters.len() == new.parameters.len();
    let is_successor = match (&gone.default, &there.default) {
        (None, None) => true,
        // Every old call passes a required parameter, so a default that it gains changes none.
        (None, Some(_)) => is_plausible,
        (Some(_), None) => false,
        // Many unrelated options default to `None` or `False`, so a shared default is not enough among several changes.
        (Some(before), Some(after)) => is_plausible && is_same_value(before, after),
    };
    is_successor.then_some(there)
}

fn is_same_value(first: &str, second: &str) -> bool {
    match (Literal::parse(first), Literal::parse(second)) {
        (Some(first), Some(second)) => equal(&first, &second),
        _ => first == second,
    }
}
