//! What mining learns by running releases.

mod changes;
mod expected;
mod fixes;
pub mod installed;
pub mod trials;
