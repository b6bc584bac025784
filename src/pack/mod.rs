//! What is known of a library: its releases, its API index, its rules, and the plan for one range.

pub mod release;
pub mod rule;
pub mod setting;
