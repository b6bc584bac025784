//! Answers that the threads of a run share.

use std::fmt;
use std::sync::{PoisonError, RwLock};

use rustc_hash::FxHashMap;

pub struct Memo<V> {
    positions: RwLock<FxHashMap<Box<str>, usize>>,
    /// It never moves an answer, so they can be lent while more are added.
    answers: boxcar::Vec<V>,
}

impl<V> Default for Memo<V> {
    fn default() -> Self {
        Self {
            positions: RwLock::default(),
            answers: boxcar::Vec::new(),
        }
    }
}

impl<V> fmt::Debug for Memo<V> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_struct("Memo").finish_non_exhaustive()
    }
}

impl<V> Memo<V> {
    /// No lock is held during `compute`, so it may ask for other keys.
    pub fn get(&self, key: &str, compute: impl FnOnce() -> V) -> &V {
        let known = self
            .positions
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .get(key)
            .copied();
        if let Some(position) = known {
            return &self.answers[position];
        }
        let position = self.answers.push(compute());
        self.positions
            .write()
            .unwrap_or_else(PoisonError::into_inner)
            .insert(key.into(), position);
        &self.answers[position]
    }
}
