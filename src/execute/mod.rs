//! All that starts a user's Python.

pub mod interpreter;
pub mod proof;
