//! Checks what a marker recommends against the index, and decides whether it can take the old name's place.

use std::collections::BTreeMap;

use crate::mine::candidate::{ArgumentProposal, Proposal};
use crate::mine::public_surface::{Object, Surface, is_public, last_part, only, parent};
use crate::pack::index::Kind;
use crate::syntax::signature::{Parameter, ParameterKind, Signature};

/// A public name that exists.
pub struct Substitute<'s> {
    pub path: String,
    object: &'s Object,
}

/// The one object, other than `old`, that these names mean in a release.
pub fn resolve<'s>(names: &[String], old: &Object, surface: &'s Surface) -> Option<Substitute<'s>> {
    let find = |path: String| {
        let object = surface.object(&path).filter(|object| object.entry.canonical != old.entry.canonical)?;
        let path = if is_public(&path) { path } else { object.paths.first()?.clone() };
        Some(Substitute { path, object })
    };
    // A name is written in full, or as seen from somewhere above the old one.
    let in_scope = |name: &String| {
        let homes = old.paths.iter().take(1).chain([&old.entry.canonical]);
        let scopes = homes.flat_map(|home| home.rmatch_indices('.').map(|(at, _)| &home[..=at]));
        let found = [""].into_iter().chain(scopes).find_map(|scope| find(format!("{scope}{name}")))?;
        // A bare name says which object is meant, and not by which path.
        let usual = found.object.paths.iter().find(|path| last_part(path) == name);
        Some(Substitute { path: usual.cloned().unwrap_or(found.path), ..found })
    };
    let is_wanted = |found: &Substitute| (found.object.entry.kind == Kind::Module) == (old.entry.kind == Kind::Module);
    let (named, modules): (Vec<_>, Vec<_>) = names.iter().filter_map(in_scope).partition(is_wanted);
    // A module stands for one of its members: the one that is named beside it, or else the one with the old name.
    let mut modules = modules.iter().filter(|module| module.path != parent(&old.entry.canonical));
    let member = modules.find_map(|module| {
        let own = names.iter().all(|name| name.contains('.')).then(|| last_part(&old.entry.canonical));
        names.iter().map(String::as_str).chain(own).find_map(|name| find(format!("{}.{name}", module.path)))
    });
    let distinct: BTreeMap<_, _> = named.into_iter().map(|found| (&found.object.entry.canonical, found)).collect();
    member.filter(is_wanted).or_else(|| only(distinct.into_values()))
}

/// A rename, if the substitute can be called as the old object was.
pub fn for_object(old: &Object, new: &Substitute) -> Option<Proposal> {
    let fits = match (&old.entry.signature, &new.object.entry.signature) {
        (Some(old), Some(new)) => takes_same_calls(old, new),
        _ => true,
    };
    // Where the index cannot see a definition, the capital letter tells a class from a function.
    let is_class = |path: &str| last_part(path).starts_with(char::is_uppercase);
    let is_same_kind = match new.object.entry.kind {
        Kind::Value => is_class(&old.entry.canonical) == is_class(&new.path),
        kind => kind == old.entry.kind,
    };
    (fits && is_same_kind).then(|| Proposal::Rename { to: new.path.clone() })
}

fn takes_same_calls(old: &Signature, new: &Signature) -> bool {
    let forwards =
        |signature: &Signature| !signature.parameters.is_empty() && signature.parameters.iter().all(is_variadic);
    let keeps = |(position, parameter): (usize, &Parameter)| match new.parameters.get(position) {
        _ if parameter.kind > ParameterKind::Either => new.accepts(&parameter.name),
        // A required argument is usually passed by position, so its name may differ.
        Some(there) => there.name == parameter.name || is_required(parameter) && old.parameter(&there.name).is_none(),
        None => false,
    };
    let required = |signature: &Signature| signature.parameters.iter().filter(|it| is_required(it)).count();
    forwards(new) || old.parameters.iter().enumerate().all(keeps) && required(new) <= required(old)
}

/// Another keyword of the same function.
pub fn other_keyword(old: &Object, keyword: &str, names: &[String]) -> Option<Proposal> {
    let signature = old.entry.signature.as_ref()?;
    let to = only(names.iter().filter(|name| *name != keyword)).filter(|name| signature.parameter(name).is_some())?;
    let edits = vec![ArgumentProposal::Rename { from: keyword.into(), to: to.clone() }];
    Some(Proposal::Arguments { rename: None, edits })
}

/// A call of its own, if the substitute is a function that needs the keyword's value and nothing else.
pub fn own_call(old: &Object, keyword: &str, new: &Substitute) -> Option<Proposal> {
    let is_function = |object: &Object| object.entry.kind == Kind::Function;
    let signature = new.object.entry.signature.as_ref().filter(|_| is_function(old) && is_function(new.object))?;
    let receiver = signature.parameter(keyword).or_else(|| only(&signature.parameters))?;
    if is_variadic(receiver) || signature.parameters.iter().any(|other| other != receiver && is_required(other)) {
        return None;
    }
    let is_first = signature.parameters.first() == Some(receiver) && receiver.kind <= ParameterKind::Either;
    let prefix = if is_first { String::new() } else { format!("{}=", receiver.name) };
    Some(Proposal::Setting { keyword: keyword.into(), replace: format!("{}({prefix}$value)", new.path) })
}

fn is_variadic(parameter: &Parameter) -> bool {
    matches!(parameter.kind, ParameterKind::VarPositional | ParameterKind::VarKeyword)
}

fn is_required(parameter: &Parameter) -> bool {
    parameter.default.is_none() && !is_variadic(parameter)
}
