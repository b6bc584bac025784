//! Many repositories in one command. Each is dealt with by a worker process, which can be ended with all it started.

mod analysis;
mod branch;
pub mod job;
pub mod list;
mod location;
pub mod outcome;
mod remote;
mod stamp;
pub mod store;
mod unread;
pub mod worker;

pub use analysis::save_patch;
