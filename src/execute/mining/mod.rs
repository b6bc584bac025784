//! What mining learns by running releases.

pub mod installed;
