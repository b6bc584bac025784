//! All that starts a user's Python.

pub mod compare;
pub mod explain;
pub mod hook;
pub mod interpreter;
pub mod mining;
pub mod proof;
pub mod recording;
pub mod sites;
