//! Variables, attributes and dict keys. Every assignment is kept, with the condition under which it was made.

use rustc_hash::FxHashMap;

use super::logic::{Cond, Logic};
use super::values::{Term, Value};
use super::{FrameId, Machine};
use crate::program::settings::Effect;

/// Stands for any key: what is stored under it may have changed them all.
pub const ANY_KEY: &str = "\0any";
/// Stands for the items of a list.
pub const ITEMS: &str = "\0items";

#[derive(Clone, Copy)]
struct Assignment {
    order: usize,
    when: Cond,
    value: Value,
    is_to_any_key: bool,
}

#[derive(Default)]
pub struct Memory<'m> {
    assignments: FxHashMap<(Value, &'m str), Vec<Assignment>>,
    keys: FxHashMap<Value, Vec<&'m str>>,
    latest: FxHashMap<Value, &'m str>,
    count: usize,
}

impl<'m> Memory<'m> {
    /// In the order of their first assignment.
    pub fn keys(&self, owner: Value) -> Vec<&'m str> {
        self.keys.get(&owner).cloned().unwrap_or_default()
    }

    pub fn has(&self, owner: Value, key: &'m str) -> bool {
        self.assignments.contains_key(&(owner, key))
    }
}

impl<'m> Machine<'_, 'm> {
    pub(super) fn store(&mut self, owner: Value, key: &'m str, value: Value) {
        let memory = &mut self.memory;
        memory.count += 1;
        let assignments = memory.assignments.entry((owner, key)).or_insert_with(|| {
            memory.keys.entry(owner).or_default().push(key);
            Vec::new()
        });
        let mut when = self.path;
        // Changes of unknown keys in a row say no more than one does.
        let is_latest = memory.latest.insert(owner, key) == Some(ANY_KEY);
        if let Some(earlier) = assignments.pop_if(|_| key == ANY_KEY && is_latest) {
            when = self.outer_path.unwrap_or(when);
            when = self.values.logic.or(earlier.when, when);
        }
        assignments.push(Assignment { order: memory.count, when, value, is_to_any_key: key == ANY_KEY });
    }

    /// An assignment that outlives the call which makes it.
    pub(super) fn store_shared(&mut self, owner: Value, key: &'m str, value: Value) {
        self.effect = Effect::Shared;
        self.for_each(owner, |machine, one| {
            machine.catch_up(one);
            machine.store(one, key, value);
            one
        });
    }

    pub(super) fn change_any_key(&mut self, owner: Value) {
        let unknown = self.values.opaque();
        self.store_shared(owner, ANY_KEY, unknown);
    }

    /// What a key can hold on the present path. `unset` gives its value where nothing was assigned, if it has one.
    pub(super) fn load(
        &mut self,
        owner: Value,
        key: &'m str,
        unset: impl FnOnce(&mut Self) -> Option<Value>,
    ) -> Option<Value> {
        const MAX_LOOK_BACK: usize = 16;
        let latest = self.memory.assignments.get(&(owner, key)).and_then(|all| all.last());
        match (latest, self.memory.has(owner, ANY_KEY)) {
            (None, false) => return unset(self),
            (Some(only), false) if only.when == Cond::ALWAYS || only.when == self.path => return Some(only.value),
            _ => {}
        }
        let recent = |key| self.memory.assignments.get(&(owner, key)).into_iter().flatten().rev().take(MAX_LOOK_BACK);
        let mut assignments: Vec<Assignment> = recent(key).chain(recent(ANY_KEY)).copied().collect();
        assignments.sort_by_key(|assignment| std::cmp::Reverse(assignment.order));
        let (mut open, mut alternatives) = (Cond::ALWAYS, Vec::new());
        for assignment in &assignments {
            let value = match assignment.is_to_any_key {
                true => self.values.of(Term::Member(assignment.value, key)),
                false => assignment.value,
            };
            let logic = &mut self.values.logic;
            if alternatives.is_empty() && logic.implies(self.path, assignment.when) {
                return Some(value);
            }
            let when = logic.and(open, assignment.when);
            if logic.overlap(when, self.path) {
                alternatives.push((when, value));
                open = logic.without(open, when);
                open = logic.lightened(open, Logic::PATH_WEIGHT);
                if !logic.overlap(open, self.path) {
                    return Some(self.values.choice(alternatives));
                }
            }
        }
        let rest = if assignments.len() >= MAX_LOOK_BACK { Some(self.values.opaque()) } else { unset(self) };
        alternatives.extend(rest.map(|value| (open, value)));
        (!alternatives.is_empty()).then(|| self.values.choice(alternatives))
    }

    pub(super) fn variable(&mut self, frame: FrameId, name: &'m str) -> Value {
        let current = &self.frames[frame];
        let declared = current.declared.iter().find(|(declared, _)| *declared == name).map(|&(_, owner)| owner);
        let outer = std::iter::successors(current.outer, |&inner| self.frames[inner].outer);
        // The variables of a class body are not visible from its methods.
        let outer = outer.filter(|&id| !matches!(self.frames[id].class, Some((_, None))));
        let mut owners = [frame].into_iter().chain(outer).map(|id| self.frames[id].owner);
        match declared.or_else(|| owners.find(|&owner| self.memory.has(owner, name))) {
            Some(owner) => self.load(owner, name, |_| None).unwrap_or_else(|| self.values.opaque()),
            None if name == "__name__" => self.values.of(Term::ModuleName(self.is_main(current.file))),
            None => self.starred_or_builtin(frame, name),
        }
    }

    pub(super) fn set_variable(&mut self, frame: FrameId, name: &'m str, value: Value) {
        match self.frames[frame].declared.iter().find(|(declared, _)| *declared == name) {
            Some(&(_, owner)) => self.store_shared(owner, name, value),
            None => self.store(self.frames[frame].owner, name, value),
        }
    }

    pub(super) fn declare(&mut self, frame: FrameId, name: &'m str, is_global: bool) {
        let outer = std::iter::successors(self.frames[frame].outer, |&inner| self.frames[inner].outer);
        let mut owners = outer.map(|id| self.frames[id].owner);
        let owner = if is_global { owners.last() } else { owners.find(|&owner| self.memory.has(owner, name)) };
        self.frames[frame].declared.extend(owner.map(|owner| (name, owner)));
    }
}
