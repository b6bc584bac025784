//! Facts across files: who imports whom, what a name means, and verdicts on settings.

pub mod blame;
pub mod declined;
pub mod graph;
mod guards;
pub mod hazards;
pub mod holders;
pub mod interest;
mod layout;
pub mod lexicon;
pub mod modules;
pub mod names;
pub mod neighbours;
pub mod objects;
mod run;
pub mod settings;
