//! Many repositories in one command. Each is dealt with by a worker process, which can be ended with all it started.

mod analysis;
mod branch;
mod git;
pub mod job;
pub mod list;
mod location;
pub mod outcome;
mod stamp;
pub mod store;
pub mod worker;

pub use analysis::save_patch;
