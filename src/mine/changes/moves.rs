//! Names and modules that are gone, and where they went. A name that went nowhere is the index's to report.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::mine::candidate::{Candidate, Confidence, Proposal, Signal};
use crate::mine::dotted::{is_public, last_part, parent};
use crate::mine::inline::Inliner;
use crate::mine::only::only;
use crate::mine::public_surface::{Object, Surface};
use crate::pack::index::Kind;
use crate::pack::rule::Change;

const CHANGED_ALIAS: &str =
    "the two names were one object in the old release, but the one that is left may have changed";
const SAME_CODE: &str = "the new name has the same code, but what that code calls may differ";
const SAME_NAME: &str = "the new object has the same name, but its code is not the same";
const MODULE: &str =
    "most of the module's names are in the new one, but some may be missing or differ";

/// A path that the new release lacks.
#[derive(Clone, Copy)]
struct Loss<'s> {
    object: &'s Object,
    path: &'s str,
}

struct Move<'s> {
    loss: Loss<'s>,
    to: &'s str,
    /// Where the successor is defined.
    definition: &'s str,
    confidence: Confidence,
}

struct Step<'s> {
    old: &'s Surface<'s>,
    new: &'s Surface<'s>,
    losses: Vec<Loss<'s>>,
    /// The public functions, methods and classes that the new release defines for the first time.
    arrivals: Vec<&'s Object>,
}

pub fn between(old: &Surface, new: &Surface) -> Vec<Candidate> {
    let step = Step::new(old, new);
    let mut candidates = Vec::new();
    let mut moves = Vec::new();
    for &loss in &step.losses {
        match step.surviving_alias(loss).or_else(|| step.arrival(loss)) {
            Some(found) => moves.push(found),
            None => candidates.extend(step.inlined(loss)),
        }
    }
    step.add_modules(&mut moves);

    let mut modules: FxHashMap<&str, &str> = FxHashMap::default();
    for found in moves
        .iter()
        .filter(|found| found.loss.object.entry.kind == Kind::Module)
    {
        modules.insert(found.loss.path, found.to);
    }
    for found in moves {
        if let Some(module) = modules.get(parent(found.loss.path)) {
            let moved_along = format!("{module}.{}", last_part(found.loss.path));
            if new.index.canonical(&moved_along, new.release) == found.definition {
                continue;
            }
        }
        let action = Proposal::Rename {
            to: found.to.into(),
        };
        candidates.push(step.candidate(found.loss, action, found.confidence, Signal::Surface));
    }
    candidates
}

impl<'s> Step<'s> {
    fn new(old: &'s Surface, new: &'s Surface) -> Self {
        let mut losses = Vec::new();
        for object in old.objects.values() {
            // That a whole class is gone is told of the class.
            let is_lost =
                |path: &&String| new.lacks(path) && !(object.is_member && new.lacks(parent(path)));
            losses.extend(
                object
                    .paths
                    .iter()
                    .find(is_lost)
                    .map(|path| Loss { object, path }),
            );
            // People import from a private module what has no other home, and lose it when it becomes public.
            let path = &object.entry.canonical;
            let is_hidden =
                object.paths.is_empty() && object.entry.kind == Kind::Class && !object.is_member;
            if is_hidden && !last_part(path).starts_with('_') && new.lacks(path) {
                losses.push(Loss { object, path });
            }
        }
        let mut arrivals = Vec::new();
        for object in new.objects.values() {
            if object.is_callable()
                && !object.paths.is_empty()
                && object.paths.iter().all(|path| old.lacks(path))
            {
                arrivals.push(object);
            }
        }
        Self {
            old,
            new,
            losses,
            arrivals,
        }
    }

    fn candidate(
        &self,
        loss: Loss,
        action: Proposal,
        confidence: Confidence,
        signal: Signal,
    ) -> Candidate {
        let file = self.old.file(&loss.object.entry);
        Candidate {
            api: loss.path.into(),
            change: Change::Removed(self.new.release),
            action,
            old_signature: loss.object.entry.signature.clone(),
            confidence,
            opt_in: false,
            evidence: vec![signal.evidence(self.new.release, &file, last_part(loss.path), None)],
        }
    }

    /// Another path that named the same object, and is still offered.
    fn surviving_alias(&self, loss: Loss<'s>) -> Option<Move<'s>> {
        let object = loss.object;
        for to in &object.paths {
            let Some(survivor) = self.new.object(to) else {
                continue;
            };
            let definition = survivor.entry.canonical.as_str();
            let is_same_definition = definition == object.entry.canonical;
            let former = self.old.object(definition);
            let is_rebound =
                former.is_some_and(|former| former.entry.canonical != object.entry.canonical);
            let has_same_code = self.new.has_same_code(survivor, self.old, object);
            let is_namesake = last_part(definition) == last_part(loss.path);
            if survivor.entry.kind != object.entry.kind
                || (is_rebound && !has_same_code && !is_namesake)
            {
                continue;
            }
            // Whoever imports a name by another path gets what its other users get. A different name may have been
            // kept because it means something else now.
            let is_shown = has_same_code || (is_same_definition && is_namesake);
            let confidence = if is_shown && !object.is_member {
                Confidence::Shown
            } else {
                Confidence::Risk(CHANGED_ALIAS.into())
            };
            return Some(Move {
                loss,
                to,
                definition,
                confidence,
            });
        }
        None
    }

    fn inlined(&self, loss: Loss) -> Option<Candidate> {
        let inliner = Inliner {
            api: loss.path,
            object: loss.object,
            old: self.old,
            new: self.new,
            recommended: &[],
        };
        let (action, confidence) = inliner.fix()?;
        Some(self.candidate(loss, action, confidence, Signal::Forwarding))
    }

    /// A new definition with the same code, or with the same name and parameters.
    fn arrival(&self, loss: Loss<'s>) -> Option<Move<'s>> {
        let object = loss.object;
        let code = self
            .old
            .fingerprint(object)
            .filter(|code| code.is_distinctive());
        let mut with_code = Vec::new();
        let mut with_name = Vec::new();
        for &other in &self.arrivals {
            if other.entry.kind != object.entry.kind || other.is_member != object.is_member {
                continue;
            }
            let Some(to) = other
                .paths
                .iter()
                .find(|to| !object.is_member || parent(to) == parent(loss.path))
            else {
                continue;
            };
            let has_code = code.is_some() && self.new.fingerprint(other) == code;
            if has_code {
                with_code.push((other, to));
            }
            if last_part(&other.entry.canonical) == last_part(loss.path) {
                with_name.push((other, to, has_code));
            }
        }
        let moved = |other: &'s Object, to: &'s str, risk: &str| {
            Some(Move {
                loss,
                to,
                definition: &other.entry.canonical,
                confidence: Confidence::Risk(risk.into()),
            })
        };
        if let Some(&(other, to, _)) = only(with_name.iter().filter(|(.., has_code)| *has_code)) {
            return moved(other, to, SAME_CODE);
        }
        // Code that several of the lost names share says nothing about any one of them.
        if let Some((other, to)) = only(with_code)
            && only(
                self.losses
                    .iter()
                    .filter(|lost| self.old.fingerprint(lost.object) == code),
            )
            .is_some()
        {
            return moved(other, to, SAME_CODE);
        }
        with_name.retain(|(other, ..)| parameter_names(other) == parameter_names(object));
        let (other, to, _) = only(with_name)?;
        moved(other, to, SAME_NAME)
    }

    /// A module has moved to the new module that defines more than half of what it defined.
    fn add_modules(&self, moves: &mut Vec<Move<'s>>) {
        // In reverse order a package comes after its modules, and so can follow them.
        for &Loss { object, .. } in self.losses.iter().rev() {
            let path = object.entry.canonical.as_str();
            let is_lost_module =
                object.entry.kind == Kind::Module && is_public(path) && self.new.lacks(path);
            if !is_lost_module || moves.iter().any(|found| found.loss.path == path) {
                continue;
            }
            let members = self
                .losses
                .iter()
                .filter(|lost| is_defined_in(lost.object, path))
                .count();
            let mut votes: BTreeMap<&str, usize> = BTreeMap::new();
            for found in moves.iter() {
                let member = found.loss.object;
                if is_defined_in(member, path)
                    && last_part(found.definition) == last_part(&member.entry.canonical)
                {
                    *votes.entry(parent(found.definition)).or_default() += 1;
                }
            }
            for (to, count) in votes {
                if count * 2 > members && is_public(to) && self.old.lacks(to) {
                    let confidence = Confidence::Risk(MODULE.into());
                    moves.push(Move {
                        loss: Loss { object, path },
                        to,
                        definition: to,
                        confidence,
                    });
                }
            }
        }
    }
}

fn is_defined_in(object: &Object, module: &str) -> bool {
    object.entry.kind != Kind::Value && parent(&object.entry.canonical) == module
}

fn parameter_names(object: &Object) -> Option<Vec<&str>> {
    let signature = object.entry.signature.as_ref()?;
    Some(
        signature
            .parameters
            .iter()
            .map(|parameter| parameter.name.as_str())
            .collect(),
    )
}
