//! One file's scopes, bindings and imports.

mod classes;
mod line_rules;
pub mod module;
pub mod scopes;
mod search;
