//! Upgrades Python projects across the releases of a library.
//!
//! This API serves the binary and the fuzz targets. It changes freely.

mod batch;
pub mod cli;
mod execute;
mod project;
#[cfg(any(test, fuzzing))]
#[path = "../.fuzz/readers.rs"]
pub mod readers;
mod report;

use msmigrate_core::{base, engine, manifests, mine, pack, rules, semantic, syntax};
