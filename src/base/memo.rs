//! Answers that the threads of a run share.

use std::cell::RefCell;
use std::fmt;
use std::sync::{Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use thread_local::ThreadLocal;

/// Most keys lie in the table itself, which spares a search one wait for memory.
type Positions = FxHashMap<SmallVec<[u8; 48]>, usize>;

pub struct Memo<V> {
    positions: Mutex<Positions>,
    /// A lock that all threads take for every question costs more than the rest of the search.
    seen: ThreadLocal<Seen>,
    answers: boxcar::Vec<V>,
}

/// The positions that one thread has asked for, in a cache line of their own.
#[repr(align(128))]
struct Seen(RefCell<Positions>);

impl<V> Default for Memo<V> {
    fn default() -> Self {
        Self { positions: Mutex::default(), seen: ThreadLocal::new(), answers: boxcar::Vec::new() }
    }
}

impl<V> fmt::Debug for Memo<V> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_struct("Memo").finish_non_exhaustive()
    }
}

impl<V> Memo<V> {
    /// No lock is held during `compute`, so it may ask for other keys.
    pub fn get(&self, key: &(impl AsRef<[u8]> + ?Sized), compute: impl FnOnce() -> V) -> &V {
        self.find(key.as_ref()).unwrap_or_else(|| {
            let position = self.answers.push(compute());
            &self.answers[*self.positions().entry(SmallVec::from_slice(key.as_ref())).or_insert(position)]
        })
    }

    pub fn find(&self, key: &[u8]) -> Option<&V> {
        let mut seen = self.seen.get_or(|| Seen(RefCell::default())).0.borrow_mut();
        let position = seen.get(key).copied().or_else(|| {
            let position = *self.positions().get(key)?;
            seen.insert(SmallVec::from_slice(key), position);
            Some(position)
        });
        self.answers.get(position?)
    }

    fn positions(&self) -> MutexGuard<'_, Positions> {
        self.positions.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn count(&self) -> usize {
        self.answers.count()
    }
}
