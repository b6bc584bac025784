//! One file's scopes, bindings and imports.

mod classes;
mod collect;
pub mod module;
pub mod reaching;
pub mod scopes;
