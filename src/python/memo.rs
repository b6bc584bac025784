//! Answers that the threads of a run share.

use std::borrow::Borrow;
use std::cell::RefCell;
use std::fmt;
use std::hash::Hash;
use std::sync::{Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;
use thread_local::ThreadLocal;

pub struct Memo<K: Send, V> {
    positions: Mutex<FxHashMap<K, usize>>,
    /// A lock that all threads take for every question costs more than the rest of the search.
    seen: ThreadLocal<Seen<K>>,
    answers: boxcar::Vec<V>,
}

/// The positions that one thread has asked for, in a cache line of their own.
#[repr(align(128))]
struct Seen<K>(RefCell<FxHashMap<K, usize>>);

impl<K: Send, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self { positions: Mutex::default(), seen: ThreadLocal::new(), answers: boxcar::Vec::new() }
    }
}

impl<K: Send, V> fmt::Debug for Memo<K, V> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_struct("Memo").finish_non_exhaustive()
    }
}

impl<K: Hash + Eq + Send, V> Memo<K, V> {
    /// No lock is held during `compute`, so it may ask for other keys.
    pub fn get<Q>(&self, key: &Q, compute: impl FnOnce() -> V) -> &V
    where
        K: Borrow<Q>,
        Q: ToOwned<Owned = K> + Hash + Eq + ?Sized,
    {
        self.find(key).unwrap_or_else(|| {
            let position = self.answers.push(compute());
            &self.answers[*self.positions().entry(key.to_owned()).or_insert(position)]
        })
    }

    pub fn find<Q>(&self, key: &Q) -> Option<&V>
    where
        K: Borrow<Q>,
        Q: ToOwned<Owned = K> + Hash + Eq + ?Sized,
    {
        let mut seen = self.seen.get_or(|| Seen(RefCell::default())).0.borrow_mut();
        let position = seen.get(key).copied().or_else(|| {
            let position = *self.positions().get(key)?;
            seen.insert(key.to_owned(), position);
            Some(position)
        });
        self.answers.get(position?)
    }

    fn positions(&self) -> MutexGuard<'_, FxHashMap<K, usize>> {
        self.positions.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn count(&self) -> usize {
        self.answers.count()
    }
}
