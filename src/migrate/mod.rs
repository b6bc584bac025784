//! Documents and a plan in, findings and edits out.

pub mod finding;
