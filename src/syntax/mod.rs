//! Python's syntax: parsing with tree-sitter, queries, and typed views of the tree.

pub mod arguments;
pub mod ast;
pub mod builtins;
pub mod cells;
pub mod ignores;
pub mod lexical;
pub mod limits;
mod line_rules;
pub mod literal;
pub mod lower;
pub mod parse;
pub mod query;
pub mod signature;
pub mod template;
