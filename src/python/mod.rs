//! Python itself: syntax, names, arguments, imports and edits. Knows no rule.

pub mod arguments;
pub mod ast;
pub mod byte_search;
pub mod call_shape;
pub mod cells;
mod classes;
pub mod edit;
pub mod ignores;
pub mod import_scan;
pub mod lexical;
pub mod limits;
mod line_rules;
pub mod literal;
mod lower;
pub mod memo;
pub mod module;
mod outline;
mod pattern;
pub mod revision;
pub mod scopes;
mod search;
pub mod sieve;
pub mod signature;
pub mod syntax;
pub mod template;
pub mod text;
