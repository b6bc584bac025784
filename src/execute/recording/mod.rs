//! What one run of a user's command has shown, and the file that keeps it.

pub mod file;
pub mod format;
pub mod journal;
pub mod numbers;
