//! Python itself: syntax, names, arguments, imports and edits. Knows no rule.

pub mod lexical;
pub mod literal;
pub mod signature;
pub mod syntax;
pub mod template;
pub mod text;
