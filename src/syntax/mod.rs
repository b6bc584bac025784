//! Python's syntax: parsing with tree-sitter, and typed views of the tree.

pub mod arguments;
pub mod ast;
pub mod byte_search;
pub mod call_shape;
pub mod cells;
pub mod ignores;
pub mod import_scan;
pub mod lexical;
pub mod limits;
pub mod literal;
pub mod lower;
pub mod outline;
pub mod parse;
mod pattern;
pub mod sieve;
pub mod signature;
pub mod template;
