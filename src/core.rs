//! The folders in which a run spends its time. They are a crate of their own, so that only they need optimising.
//!
//! This API serves the other folders. It changes freely.

pub mod base;
mod edit;
pub mod engine;
mod infer;
pub mod manifests;
pub mod mine;
pub mod pack;
pub mod rules;
pub mod semantic;
mod settings;
pub mod syntax;

/// Parsing is mostly small allocations, and this also serves those of the parser's C code where it can.
/// It is set here so that its entry points are optimised.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;
