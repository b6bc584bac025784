//! Documents and a plan in, findings and edits out.

mod cluster;
mod compatible;
mod defaults;
mod discovery;
pub mod docstrings;
mod embedded;
pub mod examples;
pub mod overview;
mod passes;
pub mod pins;
pub mod review;
mod run;

pub use run::{Migrate, migrate, migrate_attended};
