//! Releases or diffs in, an index and candidate rules out.

pub mod candidate;
mod changes;
mod curation;
pub mod diff;
pub mod distribution;
pub mod draft;
pub mod index_merge;
pub mod index_writer;
mod markers;
pub mod proposals;
mod public_surface;
pub mod releases;
pub mod render;
mod surface;
