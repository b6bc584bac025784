//! What an expression can be, across files. Rules, guards and settings all ask here.
//!
//! [`program::Program`] holds the files, [`names`] resolves imports and aliases, [`guards`] evaluates tests of the
//! release, and [`context::Infer`] follows values on top of these.

mod callers;
mod calls;
mod classes;
pub mod constant;
mod constant_calls;
mod containers;
pub mod context;
mod dtypes;
mod evaluate;
mod expressions;
mod fallbacks;
pub mod guards;
mod layout;
mod liveness;
pub mod loads;
mod mentions;
mod misreadings;
mod mutations;
pub mod names;
mod nodes;
mod objects;
mod observed;
mod patches;
pub mod program;
pub mod project;
mod receivers;
pub mod refusals;
mod search;
mod solver;
pub mod source;
pub mod uses;
pub mod value;
mod variables;
