//! Upgrades Python projects across the releases of a library.

mod cli;
#[cfg(test)]
mod fuzz;
mod migrate;
mod mine;
mod pack;
mod program;
mod project;
mod python;
mod report;

use std::process::ExitCode;

/// Parsing is mostly small allocations, and this also serves those of the parser's C code where it can.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    cli::runtime::start(cli::run).into()
}
