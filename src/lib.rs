//! Upgrades Python projects across the releases of a library.
//!
//! This API serves the binary, the tests and the fuzz targets. It changes freely.

mod base;
mod batch;
pub mod cli;
mod edit;
mod engine;
mod execute;
mod infer;
mod manifests;
mod mine;
mod pack;
mod project;
#[cfg(any(test, fuzzing))]
#[path = "../.fuzz/readers.rs"]
pub mod readers;
mod report;
mod rules;
mod semantic;
mod settings;
mod syntax;
