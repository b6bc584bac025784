//! Renamed, dropped and reordered parameters, and changed defaults.

use crate::base::release::Release;
use crate::mine::candidate::{ArgumentProposal, Candidate, Proposal, Signal};
use crate::mine::public_surface::{Surface, last_part};
use crate::pack::rule::Change;
use crate::syntax::literal::Literal;
use crate::syntax::signature::{Parameter, ParameterKind, Signature};

pub const ARGUMENTS: &str = "the two signatures were compared, and not what the parameters mean";
pub const DEFAULTS: &str = "the old default may no longer be valid, or the new one may mean the same";

pub fn between(old: &Surface, new: &Surface) -> Vec<Candidate> {
    let mut candidates = Vec::new();
    for object in old.objects.values() {
        let Some((api, successor)) = object.paths.iter().find_map(|path| Some((path, new.object(path)?))) else {
            continue;
        };
        let (Some(before), Some(after)) = (&object.entry.signature, &successor.entry.signature) else { continue };
        if before == after || object.entry.kind != successor.entry.kind {
            continue;
        }
        let evidence = Signal::Surface.evidence(new.release, &new.file(&successor.entry), last_part(api), None);
        let defaults = Some(old_defaults(before, after)).filter(|edits| !edits.is_empty());
        let found = [
            (arguments(before, after, new.release), ARGUMENTS),
            (defaults.map(|edits| (Change::Meaning(new.release), edits)), DEFAULTS),
        ];
        for (found, risk) in found {
            let Some((change, edits)) = found else { continue };
            let action = Proposal::Arguments { rename: None, edits };
            let candidate = Candidate::new(api, change, action, risk, evidence.clone());
            candidates.push(Candidate { old_signature: Some(before.clone()), ..candidate });
        }
    }
    candidates
}

pub fn arguments(old: &Signature, new: &Signature, release: Release) -> Option<(Change, Vec<ArgumentProposal>)> {
    let has = |kind| new.parameters.iter().any(|parameter| parameter.kind == kind);
    let (mut edits, mut reuses_slot, mut loses_slot) = (Vec::new(), false, false);
    for (position, parameter) in old.parameters.iter().enumerate().filter(|(_, parameter)| is_named(parameter)) {
        let mut name = &parameter.name;
        if new.parameter(name).is_none() {
            // What `*args` or `**kwargs` may still take cannot be told from a signature.
            if has(ParameterKind::VarKeyword) || has(ParameterKind::VarPositional) && is_positional(parameter) {
                return None;
            }
            match renamed(parameter, position, old, new) {
                Some(successor) => {
                    name = &successor.name;
                    if parameter.kind != ParameterKind::PositionalOnly {
                        edits.push(ArgumentProposal::Rename { from: parameter.name.clone(), to: name.clone() });
                    }
                }
                None => {
                    let when = parameter.default.iter().filter(|default| Literal::parse(default).is_some());
                    edits.push(ArgumentProposal::Drop { name: name.clone(), when: when.cloned().collect() });
                }
            }
        }
        match new.parameters.get(position).filter(|there| is_positional(there)) {
            _ if !is_positional(parameter) => {}
            Some(there) => reuses_slot |= there.name != *name,
            None => loses_slot |= new.parameter(name).is_some_and(is_named),
        }
    }
    // Once a position means something else, code written for the new release would be misread as old code.
    let change = if reuses_slot { Change::Meaning(release) } else { Change::Removed(release) };
    (reuses_slot || loses_slot || !edits.is_empty()).then_some((change, edits))
}

/// The new parameter that stands in the place of one that is gone, and is as optional as that was.
fn renamed<'s>(gone: &Parameter, position: usize, old: &Signature, new: &'s Signature) -> Option<&'s Parameter> {
    let there = new.parameters.get(position).filter(|there| is_named(there) && old.parameter(&there.name).is_none())?;
    let same_default = match (&gone.default, &there.default) {
        (None, None) => true,
        (Some(before), Some(after)) => before == after || constants(before, after).is_some_and(|(a, b)| equal(&a, &b)),
        _ => false,
    };
    // Many unrelated options default to `None` or `False`, so a shared default is not enough among several changes.
    let is_plausible = gone.default.is_none()
        || old.parameters.len() == new.parameters.len()
        || strsim::jaro_winkler(&gone.name, &there.name) > 0.8;
    let is_respelled = gone.name.replace('_', "") == there.name.replace('_', "");
    (same_default && is_plausible || is_respelled).then_some(there)
}

pub fn old_defaults(old: &Signature, new: &Signature) -> Vec<ArgumentProposal> {
    let changed = |parameter: &Parameter| {
        let successor = new.parameter(&parameter.name).filter(|it| it.kind != ParameterKind::PositionalOnly)?;
        let value = parameter.default.as_ref()?;
        let differs = match &successor.default {
            Some(default) => constants(value, default).is_some_and(|(before, after)| !equal(&before, &after)),
            None => is_named(successor) && Literal::parse(value).is_some(),
        };
        differs.then(|| ArgumentProposal::Add { name: parameter.name.clone(), value: value.clone() })
    };
    old.parameters.iter().filter_map(changed).collect()
}

fn constants(first: &str, second: &str) -> Option<(Literal, Literal)> {
    Literal::parse(first).zip(Literal::parse(second))
}

/// As Python compares them, so that `1` to `1.0` is no change.
fn equal(first: &Literal, second: &Literal) -> bool {
    let number = |literal: &Literal| match *literal {
        Literal::Bool(value) => Some(f64::from(value)),
        Literal::Int(value) => Some(value as f64),
        Literal::Float(bits) => Some(f64::from_bits(bits)),
        Literal::None | Literal::Str(_) => None,
    };
    first == second || number(first).is_some() && number(first) == number(second)
}

pub fn is_named(parameter: &Parameter) -> bool {
    !matches!(parameter.kind, ParameterKind::VarPositional | ParameterKind::VarKeyword)
}

fn is_positional(parameter: &Parameter) -> bool {
    parameter.kind <= ParameterKind::Either
}
