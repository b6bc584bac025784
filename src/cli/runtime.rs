//! The threads that a command runs on, and what becomes of a panic.

use std::panic::{self, catch_unwind};
use std::sync::OnceLock;

use super::exit::{Exit, fail};
use crate::project::error::Error;

/// The engine recurses over syntax trees. Only the pages that it touches take memory.
const STACK_BYTES: usize = 256 << 20;

static FIRST_PANIC: OnceLock<String> = OnceLock::new();

pub fn start(command: fn() -> Exit) -> Exit {
    // Most panics become findings. Whoever sets the variable wants to see them all the same.
    if std::env::var_os("MSMIGRATE_DEBUG").is_none() {
        panic::set_hook(Box::new(|panic| drop(FIRST_PANIC.set(panic.to_string()))));
    }
    let mut pool = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES);
    // Stacks count in full against `ulimit -v`, and get a quarter of it.
    if let Some(room) = address_space().map(|limit| limit / 4) {
        let threads = wanted_threads().min(room / STACK_BYTES).max(1);
        pool = pool.num_threads(threads).stack_size(STACK_BYTES.min(room));
    }
    if let Err(error) = pool.build_global() {
        return fail(&Error::new(
            format!("cannot start the worker threads: {error}"),
            "raise the limit on address space (`ulimit -v`), or use fewer threads with RAYON_NUM_THREADS=1",
        ));
    }
    // A scope runs on one of the pool's threads, and so has such a stack too.
    catch_unwind(|| rayon::scope(|_| command())).unwrap_or_else(|_| {
        fail(&Error::new(
            format!(
                "msmigrate failed: {}",
                FIRST_PANIC.get().map_or("see above", String::as_str)
            ),
            "please report the fault; if files were written, `msmigrate undo` takes them back",
        ))
    })
}

fn wanted_threads() -> usize {
    let asked = std::env::var("RAYON_NUM_THREADS")
        .ok()
        .and_then(|count| count.parse().ok());
    asked
        .or_else(|| std::thread::available_parallelism().ok())
        .map_or(1, std::num::NonZero::get)
}

#[cfg(unix)]
fn address_space() -> Option<usize> {
    rustix::process::getrlimit(rustix::process::Resource::As)
        .current?
        .try_into()
        .ok()
}

#[cfg(not(unix))]
fn address_space() -> Option<usize> {
    None
}
