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
