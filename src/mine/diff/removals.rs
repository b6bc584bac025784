//! Modules and names that are deleted, moved or renamed.

use super::facts::Facts;
use super::file::{ChangedFile, Side};
use super::fragment::defined_name;
use super::hunk::Tag;
use super::listing::Shown;
use super::outline::{Binding, Meaning};
use crate::mine::candidate::{Candidate, Confidence, Proposal, Signal};
use crate::mine::dotted::{self, is_name_char, mentions};
use crate::mine::only::only;
use crate::pack::rule::Change;

/// A path that the old release has and the new one lacks.
pub struct Removal {
    pub path: String,
    file: String,
    successor: Option<Successor>,
    /// Whether users were meant to use it. If not, only the index records the loss.
    is_interface: bool,
}

struct Successor {
    path: String,
    is_same_object: bool,
}

pub fn find(files: &[ChangedFile], facts: Facts) -> Vec<Removal> {
    let mut removals: Vec<Removal> = files
        .iter()
        .filter_map(|file| lost_module(file, files, facts))
        .collect();
    // A package's rule covers its modules, unless they go elsewhere.
    let packages: Vec<(String, Option<String>)> = removals
        .iter()
        .map(|lost| {
            (
                lost.path.clone(),
                lost.successor.as_ref().map(|new| new.path.clone()),
            )
        })
        .collect();
    for lost in &mut removals {
        let (owner, name) = (dotted::parent(&lost.path), dotted::last_part(&lost.path));
        let follows = |moved: &Option<String>| match &lost.successor {
            Some(successor) => moved
                .as_ref()
                .is_some_and(|moved| successor.path == format!("{moved}.{name}")),
            None => moved.is_none(),
        };
        lost.is_interface = !packages
            .iter()
            .any(|(package, moved)| package == owner && follows(moved));
    }
    for file in files {
        let Some((old, new)) = file.both() else {
            continue;
        };
        let lost = old
            .outline
            .bindings
            .iter()
            .filter(|(name, binding)| is_lost(name, binding, file, old, new));
        removals.extend(lost.map(|(name, binding)| Removal {
            path: old.path(name),
            file: old.place.file.clone(),
            successor: successor(name, binding, old, new, files),
            is_interface: binding.meaning != Meaning::Value
                || old.outline.exports.contains(name)
                || !name.contains(char::is_lowercase),
        }));
    }
    let exports = lost_exports(files, &removals);
    removals.extend(exports);
    removals.retain(|lost| facts.entry(&lost.path, facts.to).is_none());
    removals
}

/// Names that a star import brought into a package, and that leave both its `__all__` and their own module.
fn lost_exports(files: &[ChangedFile], removals: &[Removal]) -> Vec<Removal> {
    let mut found = Vec::new();
    for (old, new) in files.iter().filter_map(ChangedFile::both) {
        for name in old.outline.exports.difference(&new.outline.exports) {
            let is_its_definition = |lost: &Removal| {
                dotted::last_part(&lost.path) == name
                    && dotted::is_within(&lost.path, &old.place.dotted)
            };
            let is_bound = [old, new]
                .iter()
                .any(|side| side.outline.bindings.contains_key(name));
            if !is_bound && removals.iter().any(is_its_definition) {
                let file = old.place.file.clone();
                found.push(Removal {
                    path: old.path(name),
                    file,
                    successor: None,
                    is_interface: true,
                });
            }
        }
    }
    found
}

fn lost_module(file: &ChangedFile, files: &[ChangedFile], facts: Facts) -> Option<Removal> {
    let old = file.old.as_ref()?;
    // A module stays if any file is left in it, or if it turns from a file into a folder.
    let is_module_left = |new: &Side| dotted::is_within(&new.place.dotted, &old.place.dotted);
    if old.place.dotted == facts.library
        || files
            .iter()
            .filter_map(|other| other.new.as_ref())
            .any(is_module_left)
    {
        return None;
    }
    let successor = file.new.as_ref().map(|new| Successor {
        path: new.place.dotted.clone(),
        is_same_object: false,
    });
    Some(Removal {
        path: old.place.dotted.clone(),
        file: old.place.file.clone(),
        successor,
        is_interface: true,
    })
}

fn is_lost(name: &str, binding: &Binding, file: &ChangedFile, old: &Side, new: &Side) -> bool {
    let (owner, own_name) = (dotted::parent(name), dotted::last_part(name));
    let was_offered = match &binding.meaning {
        // A member that leaves a class with bases may still be inherited.
        _ if !owner.is_empty() => new.outline.root_classes.contains(owner),
        Meaning::Import(target) if *target == old.path(name) => false,
        Meaning::Import(target) => {
            old.outline.exports.contains(name)
                || old.place.is_package && dotted::is_within(target, &old.place.dotted)
        }
        _ => true,
    };
    let may_return = !new.outline.stars.is_subset(&old.outline.stars)
        || new.outline.bindings.contains_key("__getattr__")
        || new.outline.exports.contains(name);
    was_offered
        && binding.change.is_some()
        && !binding.is_conditional
        && !may_return
        && !new.outline.bindings.contains_key(name)
        && !file
            .hunks
            .iter()
            .flat_map(|hunk| &hunk.lines)
            .any(|(tag, line)| *tag == Tag::Added && may_bind(line, own_name))
}

/// Whether a line whose statement could not be read looks as if it defined or imported the name.
fn may_bind(line: &str, name: &str) -> bool {
    let is_list_of_names = || {
        line.contains(',')
            && line
                .chars()
                .all(|next| is_name_char(next) || " \t,)\\".contains(next))
    };
    mentions(line, name)
        && (defined_name(line.trim_start()).is_some_and(|(defined, _)| defined == name)
            || is_list_of_names())
}

fn successor(
    name: &str,
    binding: &Binding,
    old: &Side,
    new: &Side,
    files: &[ChangedFile],
) -> Option<Successor> {
    let same = |path| Successor {
        path,
        is_same_object: true,
    };
    let alike = |path| Successor {
        path,
        is_same_object: false,
    };
    let elsewhere = || {
        let arrivals = files.iter().filter_map(|file| {
            let side = file.new.as_ref()?;
            let is_there = side
                .outline
                .bindings
                .get(name)
                .is_some_and(|arrived| arrived.meaning == binding.meaning);
            let was_there = file
                .old
                .as_ref()
                .is_some_and(|earlier| earlier.outline.bindings.contains_key(name));
            let is_offered =
                side.place.is_package || !matches!(binding.meaning, Meaning::Import(_));
            (is_there && !was_there && is_offered).then(|| side.path(name))
        });
        only(arrivals)
    };
    let arrivals = new.outline.bindings.iter().filter(|(other, arrived)| {
        arrived.meaning == binding.meaning
            && !old.outline.bindings.contains_key(*other)
            && dotted::parent(other) == dotted::parent(name)
    });
    match &binding.meaning {
        Meaning::Value => None,
        Meaning::Synonym(other) => {
            let is_lost_too = old.outline.bindings.contains_key(other)
                && !new.outline.bindings.contains_key(other);
            let is_rebound = new
                .outline
                .bindings
                .get(other)
                .is_some_and(|binding| binding.change.is_some());
            let is_edited =
                old.outline.edited.contains(other) || new.outline.edited.contains(other);
            let successor = Successor {
                path: new.path(other),
                is_same_object: !is_rebound && !is_edited,
            };
            (!is_lost_too && !name.contains('.')).then_some(successor)
        }
        Meaning::Import(_) => only(arrivals)
            .map(|(other, _)| new.path(other))
            .or_else(elsewhere)
            .map(same),
        Meaning::Class | Meaning::Function => {
            let in_its_place = arrivals.filter(|(_, arrived)| {
                arrived.change == binding.change && arrived.keeps_body && binding.keeps_body
            });
            only(in_its_place)
                .map(|(other, _)| new.path(other))
                .or_else(elsewhere)
                .map(alike)
        }
    }
}

impl Removal {
    /// `all` lets an export follow its definition, where that is renamed and exported again.
    pub fn candidate(&self, all: &[Removal], facts: Facts) -> Option<Candidate> {
        if !self.is_interface || !dotted::is_public(&self.path) {
            return None;
        }
        let evidence =
            Signal::Surface.evidence(facts.to, &self.file, dotted::last_part(&self.path), None);
        let own = self.successor.as_ref();
        let target = own
            .and_then(|new| facts.public_name(&new.path, facts.to))
            .or_else(|| self.new_export(all, facts));
        let target = target.filter(|target| facts.is_target(target));
        let is_same_object = target.is_some() && own.is_some_and(|new| new.is_same_object);
        let action = target.map_or(Proposal::Advice { argument: None }, |to| Proposal::Rename {
            to,
        });
        let risk = "the diff does not show that the new name behaves as the old one did";
        let candidate = Candidate::new(
            &self.path,
            Change::Removed(facts.to),
            action,
            risk,
            evidence,
        );
        Some(if is_same_object {
            Candidate {
                confidence: Confidence::Shown,
                ..candidate
            }
        } else {
            candidate
        })
    }

    fn new_export(&self, all: &[Removal], facts: Facts) -> Option<String> {
        let Shown::Alias(defined) = facts.listing.get(&self.path, facts.from)? else {
            return None;
        };
        let renamed = &all
            .iter()
            .find(|lost| lost.path == *defined)?
            .successor
            .as_ref()?
            .path;
        facts
            .listing
            .public_alias(renamed, facts.to)
            .map(String::from)
            .or_else(|| Some(renamed.clone()))
    }
}
