//! Work on all cores. It goes through one plain function, as each use of rayon's own adds a second to the build.

use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

/// The results are in the order of the items.
pub fn map<'t, T: Sync, R: Send>(items: &'t [T], work: impl Fn(&'t T) -> R + Sync) -> Vec<R> {
    times(items.len(), |position| work(&items[position]))
}

/// The results for each number below `count`, in order.
pub fn times<R: Send>(count: usize, work: impl Fn(usize) -> R + Sync) -> Vec<R> {
    let mut slots: Vec<Mutex<Option<R>>> = Vec::new();
    slots.resize_with(count, Mutex::default);
    each(count, &|position| {
        let result = work(position);
        let slot = slots[position].lock();
        *slot.unwrap_or_else(PoisonError::into_inner) = Some(result);
    });
    let mut results = Vec::with_capacity(count);
    for slot in slots {
        results.extend(slot.into_inner().unwrap_or_else(PoisonError::into_inner));
    }
    results
}

fn each(count: usize, work: &(dyn Fn(usize) + Sync)) {
    // One item can take as long as all the others.
    (0..count).into_par_iter().with_max_len(1).for_each(work);
}
