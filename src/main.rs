//! Upgrades Python projects across the releases of a library.

mod cli;
mod migrate;
mod mine;
mod pack;
mod program;
mod project;
mod python;
mod report;

use std::process::ExitCode;

/// The engine recurses over syntax trees. Only the pages that it touches take memory.
const STACK_BYTES: usize = 256 << 20;

/// Parsing is mostly small allocations, and this also serves those of the parser's C code where it can.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    match rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build_global() {
        // A scope runs on one of the pool's threads, and so has such a stack too.
        Ok(()) => rayon::scope(|_| cli::run()),
        Err(error) => cli::fail(&project::error::Error::new(
            format!("cannot start the worker threads: {error}"),
            "raise the limit on address space (`ulimit -v`), or use fewer threads with RAYON_NUM_THREADS=1",
        )),
    }
    .into()
}
