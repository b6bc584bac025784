//! Variables, attributes and dict keys. Every assignment is kept, with the condition under which it was made.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use super::logic::{Cond, Logic};
use super::values::{Term, Value};
use super::{FrameId, Machine};
use crate::program::settings::Effect;
use crate::syntax::ast::Few;

/// Stands for any key: what is stored under it may have changed them all.
pub const ANY_KEY: &str = "\0any";
/// Stands for the items of a list.
pub const ITEMS: &str = "\0items";

#[derive(Clone, Copy)]
struct Assignment {
    when: Cond,
    value: Value,
    /// The position of the one before it to the same key.
    earlier: Option<u32>,
}

#[derive(Default)]
pub struct Memory<'m> {
    /// In the order in which they were made.
    assignments: Vec<Assignment>,
    keys: Vec<Key<'m>>,
    /// Positions in `keys`.
    table: HashTable<u32>,
    /// By value.
    owners: Vec<Owner>,
}

struct Key<'m> {
    owner: Value,
    name: &'m str,
    hash: u64,
    latest: u32,
    /// The position of the one that its owner had before it.
    earlier: Option<u32>,
}

#[derive(Clone, Copy, Default)]
struct Owner {
    newest_key: Option<u32>,
    /// Its latest assignment to [`ANY_KEY`], and whether it has had none to another key since.
    any_key: Option<(u32, bool)>,
}

impl<'m> Memory<'m> {
    pub fn new() -> Self {
        Self {
            assignments: Vec::with_capacity(256),
            table: HashTable::with_capacity(448),
            keys: Vec::with_capacity(256),
            owners: Vec::with_capacity(512),
        }
    }

    fn owner(&self, owner: Value) -> Owner {
        self.owners.get(owner.position()).copied().unwrap_or_default()
    }

    /// In the order of their first assignment.
    pub fn keys(&self, owner: Value) -> Vec<&'m str> {
        let positions = std::iter::successors(self.owner(owner).newest_key, |&key| self.keys[key as usize].earlier);
        let mut keys: Vec<&str> = positions.map(|key| self.keys[key as usize].name).collect();
        keys.reverse();
        keys
    }

    pub fn is_untouched(&self, owner: Value) -> bool {
        self.owner(owner).newest_key.is_none()
    }

    pub fn has(&self, owner: Value, key: &'m str) -> bool {
        self.latest(owner, key).is_some()
    }

    fn latest(&self, owner: Value, key: &'m str) -> Option<u32> {
        let position =
            self.owner(owner).newest_key.and_then(|_| self.find(owner, key, FxBuildHasher.hash_one((owner, key))))?;
        Some(self.keys[position].latest)
    }

    fn find(&self, owner: Value, name: &str, hash: u64) -> Option<usize> {
        let is_same = |key: &Key| key.owner == owner && key.name == name;
        self.table.find(hash, |&position| is_same(&self.keys[position as usize])).map(|&position| position as usize)
    }

    /// Makes an assignment the latest to a key, and returns the one that was.
    fn replace_latest(&mut self, owner: Value, name: &'m str, latest: u32) -> Option<u32> {
        let hash = FxBuildHasher.hash_one((owner, name));
        if let Some(position) = self.find(owner, name, hash) {
            return Some(std::mem::replace(&mut self.keys[position].latest, latest));
        }
        let position = self.keys.len() as u32;
        let earlier = self.owners[owner.position()].newest_key.replace(position);
        self.keys.push(Key { owner, name, hash, latest, earlier });
        self.table.insert_unique(hash, position, |&position| self.keys[position as usize].hash);
        None
    }

    /// The positions of an assignment and of those before it to the same key.
    fn history(&self, latest: Option<u32>) -> impl Iterator<Item = u32> {
        std::iter::successors(latest, |&position| self.assignments[position as usize].earlier)
    }
}

impl<'m> Machine<'_, 'm> {
    pub(super) fn store(&mut self, owner: Value, key: &'m str, value: Value) {
        let memory = &mut self.memory;
        memory.owners.resize(memory.owners.len().max(owner.position() + 1), Owner::default());
        let position = memory.assignments.len() as u32;
        let mut assignment =
            Assignment { when: self.path, value, earlier: memory.replace_latest(owner, key, position) };
        let (assignments, state) = (&mut memory.assignments, &mut memory.owners[owner.position()]);
        // Changes of unknown keys in a row say no more than one does.
        if let Some((last, true)) = state.any_key.filter(|_| key == ANY_KEY) {
            let Assignment { when, earlier, .. } = assignments[last as usize];
            assignment =
                Assignment { when: self.values.logic.or(when, self.outer_path.unwrap_or(self.path)), value, earlier };
        }
        state.any_key =
            if key == ANY_KEY { Some((position, true)) } else { state.any_key.map(|(last, _)| (last, false)) };
        assignments.push(assignment);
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
        self.load_from(owner, key, self.memory.latest(owner, key), unset)
    }

    fn load_from(
        &mut self,
        owner: Value,
        key: &'m str,
        latest: Option<u32>,
        unset: impl FnOnce(&mut Self) -> Option<Value>,
    ) -> Option<Value> {
        const MAX_LOOK_BACK: usize = 16;
        let any_key = self.memory.owner(owner).any_key.map(|(last, _)| last);
        match (latest.map(|position| self.memory.assignments[position as usize]), any_key) {
            (None, None) => return unset(self),
            (Some(only), None) if self.values.logic.implies(self.path, only.when) => return Some(only.value),
            _ => {}
        }
        let recent =
            |latest, is_to_any_key| self.memory.history(latest).take(MAX_LOOK_BACK).map(move |it| (it, is_to_any_key));
        let mut assignments: Few<(u32, bool)> = recent(latest, key == ANY_KEY).chain(recent(any_key, true)).collect();
        assignments.sort_unstable_by_key(|&(position, _)| std::cmp::Reverse(position));
        let (mut open, mut alternatives) = (Cond::ALWAYS, Few::new());
        for &(position, is_to_any_key) in &assignments {
            let assignment = self.memory.assignments[position as usize];
            let value =
                if is_to_any_key { self.values.of(Term::Member(assignment.value, key)) } else { assignment.value };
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
        match self.find_variable(frame, name) {
            Some((owner, latest)) => {
                self.load_from(owner, name, latest, |_| None).unwrap_or_else(|| self.values.opaque())
            }
            None if name == "__name__" => self.values.of(Term::ModuleName(self.is_main(self.frames[frame].file))),
            None => self.starred_or_builtin(frame, name),
        }
    }

    /// Its owner, and its latest assignment.
    fn find_variable(&self, frame: FrameId, name: &'m str) -> Option<(Value, Option<u32>)> {
        let mut current = &self.frames[frame];
        if let Some(&(_, owner)) = current.declared.iter().find(|(declared, _)| *declared == name) {
            return Some((owner, self.memory.latest(owner, name)));
        }
        loop {
            if let Some(latest) = self.memory.latest(current.owner, name) {
                return Some((current.owner, Some(latest)));
            }
            current = &self.frames[current.outer?];
            // The variables of a class body are not visible from its methods.
            while matches!(current.class, Some((_, None))) {
                current = &self.frames[current.outer?];
            }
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
