//! Answers that the threads of a run share.

use std::borrow::Borrow;
use std::hash::Hash;
use std::sync::{PoisonError, RwLock};

use rustc_hash::FxHashMap;

pub struct Memo<K, V> {
    positions: RwLock<FxHashMap<K, usize>>,
    answers: boxcar::Vec<V>,
}

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self { positions: RwLock::default(), answers: boxcar::Vec::new() }
    }
}

impl<K: Hash + Eq, V> Memo<K, V> {
    /// No lock is held during `compute`, so it may ask for other keys.
    pub fn get<Q>(&self, key: &Q, compute: impl FnOnce() -> V) -> &V
    where
        K: Borrow<Q>,
        Q: ToOwned<Owned = K> + Hash + Eq + ?Sized,
    {
        let known = self.positions.read().unwrap_or_else(PoisonError::into_inner).get(key).copied();
        &self.answers[known.unwrap_or_else(|| {
            let position = self.answers.push(compute());
            *self.positions.write().unwrap_or_else(PoisonError::into_inner).entry(key.to_owned()).or_insert(position)
        })]
    }
}
