//! Checks what a marker recommends against the index, and decides whether it can take the old name's place.

use rustc_hash::FxHashMap;

use crate::mine::candidate::ArgumentProposal;
use crate::mine::dotted::{
    abbreviates, first_part, is_public, is_within, last_part, owners, parent,
};
use crate::mine::notices::{Marker, Subject, Wording};
use crate::mine::only::only;
use crate::mine::parameter::{is_named, is_required};
use crate::mine::public_surface::{Object, Surface};
use crate::pack::index::Kind;
use crate::syntax::literal::Literal;
use crate::syntax::signature::{Parameter, ParameterKind, Signature};

/// A public name of the library, or a name from one that it needs.
pub struct Substitute {
    pub path: String,
    pub object: Object,
}

pub struct Search<'s> {
    pub api: &'s str,
    pub old: &'s Object,
    pub marker: &'s Marker,
    /// The release in which the substitute has to exist.
    pub surface: &'s Surface<'s>,
}

impl Search<'_> {
    /// The one object that the marker's names mean.
    pub fn substitute(&self) -> Option<Substitute> {
        let mut named = FxHashMap::default();
        for name in &self.marker.substitutes {
            let Some(found) = self.in_scope(name).or_else(|| self.in_dependency(name)) else {
                continue;
            };
            if self.is_same_sort(&found) {
                named.insert(found.object.entry.canonical.clone(), found);
            } else if let Some(member) = self.member_of(&found.path) {
                return Some(member);
            }
        }
        if named.is_empty() && self.marker.subject == Subject::DeprecatedPath {
            return self.exactly(self.old.paths.iter().find(|path| *path != self.api)?);
        }
        only(named.into_values())
    }

    /// A module takes the place of a module, and of nothing else.
    fn is_same_sort(&self, found: &Substitute) -> bool {
        (found.object.entry.kind == Kind::Module) == (self.old.entry.kind == Kind::Module)
    }

    /// A module stands for one of its members: the one that is named beside it, or else the one with the old name.
    fn member_of(&self, module: &str) -> Option<Substitute> {
        if module == parent(&self.old.entry.canonical) {
            return None;
        }
        let mut names: Vec<&str> = self.marker.substitutes.iter().map(String::as_str).collect();
        if names.iter().all(|name| name.contains('.')) {
            names.push(last_part(self.api));
        }
        let found = names
            .into_iter()
            .find_map(|name| self.exactly(&format!("{module}.{name}")))?;
        self.is_same_sort(&found).then_some(found)
    }

    /// A name is written in full, with the library abbreviated, or as seen from somewhere above the old one.
    fn readings(&self, name: &str) -> Vec<String> {
        let library = first_part(self.api);
        let mut paths = vec![name.to_owned()];
        for home in [self.api, &self.old.entry.canonical] {
            paths.extend(owners(home).rev().map(|owner| format!("{owner}.{name}")));
        }
        match name.split_once('.') {
            Some(("self" | "cls", rest)) => paths.push(format!("{}.{rest}", parent(self.api))),
            Some((short, rest)) if abbreviates(short, library) => {
                paths.push(format!("{library}.{rest}"))
            }
            _ => {}
        }
        paths
    }

    pub fn in_scope(&self, name: &str) -> Option<Substitute> {
        let mut found = self
            .readings(name)
            .iter()
            .find_map(|path| self.exactly(path))?;
        // A bare name says which object is meant, and not by which path.
        if let Some(usual) = found
            .object
            .paths
            .iter()
            .find(|path| last_part(path) == name && *path != self.api)
        {
            found.path = usual.clone();
        }
        Some(found)
    }

    /// For a full name that does not exist: its one namesake in a neighbouring module.
    pub fn misplaced(&self, name: &str) -> Option<Substitute> {
        let (index, release) = (self.surface.index, self.surface.release);
        let package = parent(parent(name));
        self.surface.object(package)?;
        let modules = index.members(package, release);
        let paths = modules
            .iter()
            .map(|module| format!("{package}.{module}.{}", last_part(name)));
        only(paths.filter_map(|path| self.exactly(&path)))
    }

    fn exactly(&self, path: &str) -> Option<Substitute> {
        let object = self.surface.object(path)?;
        let is_about_path = matches!(
            self.marker.subject,
            Subject::DeprecatedPath | Subject::ExpiredPath
        );
        if is_within(path, self.api)
            || (!is_about_path && object.entry.canonical == self.old.entry.canonical)
        {
            return None;
        }
        let path = if is_public(path) || !is_public(self.api) {
            path
        } else {
            object.paths.iter().find(|other| *other != self.api)?
        };
        Some(Substitute {
            path: path.into(),
            object: object.clone(),
        })
    }

    fn in_dependency(&self, name: &str) -> Option<Substitute> {
        let is_there = self.surface.depends_on(name) && self.is_foreign(name);
        is_there.then(|| Substitute {
            path: name.into(),
            object: Object::unknown(name),
        })
    }

    /// Whether a dotted name starts with something that the library does not have.
    fn is_foreign(&self, name: &str) -> bool {
        let root = first_part(name);
        name.contains('.')
            && !abbreviates(root, first_part(self.api))
            && !matches!(root, "self" | "cls")
            && self
                .readings(root)
                .iter()
                .all(|path| self.surface.object(path).is_none())
    }

    /// A name from another library, which nothing here can check. It is good for advice only.
    pub fn unchecked_name(&self) -> Option<String> {
        let name = only(&self.marker.substitutes)?;
        // A short first part is more likely a variable, as in `bed.dig`.
        let is_module = first_part(name).len() > 3 && name.starts_with(char::is_lowercase);
        (is_module && self.is_foreign(name)).then(|| name.clone())
    }

    /// What has to change in a call for the substitute to take it. None if that cannot be told.
    pub fn edits_for(&self, new: &Substitute) -> Option<Vec<ArgumentProposal>> {
        self.can_take_its_place(new).then_some(())?;
        match (&self.old.entry.signature, &new.object.entry.signature) {
            (Some(old), Some(new)) => edits_between(old, new),
            _ => Some(Vec::new()),
        }
    }

    fn can_take_its_place(&self, new: &Substitute) -> bool {
        let (before, after) = (&self.old.entry, &new.object.entry);
        if self.marker.wording == Wording::Qualified || self.old.is_member != new.object.is_member {
            return false;
        }
        if self.old.is_member {
            let sibling =
                self.surface
                    .object(&format!("{}.{}", parent(self.api), last_part(&new.path)));
            if before.kind != after.kind
                || sibling.is_none_or(|own| own.entry.canonical != after.canonical)
            {
                return false;
            }
        }
        match (before.kind, after.kind) {
            (Kind::Value, _) => self.marker.wording == Wording::Plain,
            // Where the index cannot see a definition, the capital letter tells a class from a function.
            (_, Kind::Value) => is_capitalised(&before.canonical) == is_capitalised(&new.path),
            (old, new) => old == new,
        }
    }

    /// Another keyword of the same function.
    pub fn other_keyword(&self, keyword: &str) -> Option<&Parameter> {
        let others = self
            .marker
            .substitutes
            .iter()
            .filter(|name| *name != keyword);
        let other = self
            .old
            .entry
            .signature
            .as_ref()?
            .parameter(only(others)?)?;
        (self.marker.wording != Wording::Qualified).then_some(other)
    }
}

fn is_capitalised(path: &str) -> bool {
    last_part(path).starts_with(char::is_uppercase)
}

fn edits_between(old: &Signature, new: &Signature) -> Option<Vec<ArgumentProposal>> {
    let mut edits = Vec::new();
    if takes_anything(old) || takes_anything(new) {
        return Some(edits);
    }
    for (position, parameter) in old.parameters.iter().enumerate() {
        let name = parameter.name.clone();
        let is_last = position + 1 == old.parameters.len();
        let constant = parameter
            .default
            .clone()
            .filter(|it| Literal::parse(it).is_some());
        match new.parameters.get(position) {
            _ if !is_named(parameter) => {
                new.parameters
                    .iter()
                    .find(|other| other.kind == parameter.kind)?;
            }
            _ if parameter.kind == ParameterKind::KeywordOnly => new.accepts(&name).then_some(())?,
            Some(there) if there.name == name => {}
            Some(there) if is_required(parameter) && old.parameter(&there.name).is_none() => {
                if parameter.kind == ParameterKind::Either && there.kind == ParameterKind::Either {
                    edits.push(ArgumentProposal::Rename {
                        from: name,
                        to: there.name.clone(),
                    });
                }
            }
            _ if is_last && !new.accepts(&name) => edits.push(ArgumentProposal::Drop {
                name,
                when: vec![constant?],
            }),
            _ => return None,
        }
    }
    (required_count(new) <= required_count(old)).then_some(edits)
}

fn takes_anything(signature: &Signature) -> bool {
    !signature.parameters.is_empty() && !signature.parameters.iter().any(is_named)
}

fn required_count(signature: &Signature) -> usize {
    signature
        .parameters
        .iter()
        .filter(|parameter| is_required(parameter))
        .count()
}
