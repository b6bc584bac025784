//! One site and one rule in, one finding with its fix out.
//!
//! [`sites`] lists the places that use the library, [`matcher`] pairs them with rules whose pattern and conditions
//! hold, and [`files`] tries each rule's action. [`audit`] checks the same sites against the index.

pub mod apis;
pub mod audit;
mod called;
mod calls;
mod code;
mod conditions;
mod fallback;
pub mod files;
pub mod finding;
mod fixes;
mod hazards;
mod holders;
mod holes;
mod ignores;
pub mod matcher;
mod modules;
mod neighbours;
mod notebooks;
pub mod pass;
mod renames;
pub mod settings;
pub mod sites;
mod types;
mod versions;
