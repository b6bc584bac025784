//! Releases or diffs in, an index and candidate rules out.

pub mod candidate;
pub mod diff;
pub mod distribution;
pub mod index_writer;
mod surface;
