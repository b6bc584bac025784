//! Releases or diffs in, an index and candidate rules out.

pub mod accepted;
pub mod behaviour;
pub mod candidate;
mod changes;
mod code;
mod curation;
pub mod diff;
pub mod distribution;
mod dotted;
pub mod draft;
pub mod experiment;
pub mod index_merge;
pub mod index_writer;
pub mod inline;
pub mod inspection;
mod markers;
mod notices;
mod only;
mod parameter;
pub mod proposals;
pub mod public_surface;
pub mod reading;
pub mod releases;
pub mod render;
mod surface;
mod tree;
