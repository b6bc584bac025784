//! Answers that the threads of a run share.

use std::borrow::Borrow;
use std::hash::Hash;
use std::sync::{Arc, RwLock};

use rustc_hash::FxHashMap;

pub struct Memo<K, V>(RwLock<FxHashMap<K, Arc<V>>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(RwLock::default())
    }
}

impl<K: Hash + Eq, V> Memo<K, V> {
    /// No lock is held during `compute`, so it may ask for other keys.
    pub fn get<Q>(&self, key: &Q, compute: impl FnOnce() -> V) -> Arc<V>
    where
        K: Borrow<Q>,
        Q: ToOwned<Owned = K> + Hash + Eq + ?Sized,
    {
        if let Some(known) = self.0.read().ok().and_then(|known| known.get(key).cloned()) {
            return known;
        }
        let value = Arc::new(compute());
        if let Ok(mut known) = self.0.write() {
            known.insert(key.to_owned(), value.clone());
        }
        value
    }
}
