//! Tells which dotted path a name in a hunk stands for.

use super::fragment::{Fragment, Statement};
pub use crate::mine::aliases::{Aliases, FileAliases};
use crate::mine::distribution::ModulePath;
use crate::mine::dotted;
use crate::mine::tree;
use crate::semantic::module::Module;
use crate::syntax::ast::{self, StmtKind};

/// The names that a statement binds, if it is an import.
pub fn imported(statement: &Statement, place: &ModulePath) -> Vec<(String, String)> {
    if !statement.is_import() {
        return Vec::new();
    }
    let Some((module, parsed)) = statement.parsed() else {
        return Vec::new();
    };
    let StmtKind::Import(import) = parsed.kind() else {
        return Vec::new();
    };
    tree::imported(import, module, place)
}

impl Aliases {
    /// Adds the imports of the examples, or those of the code.
    pub fn learn(&mut self, fragment: &Fragment, place: &ModulePath, from_examples: bool) {
        for statement in &fragment.statements {
            if statement.is_example == from_examples {
                self.add(imported(statement, place));
            }
        }
    }

    fn add(&mut self, bindings: Vec<(String, String)>) {
        for (name, target) in bindings {
            let known = self.0.entry(name).or_insert_with(|| Some(target.clone()));
            known.take_if(|known| *known != target);
        }
    }
}

impl FileAliases {
    pub fn of(fragments: &[Fragment], place: &ModulePath) -> Self {
        let mut aliases = Self::default();
        for fragment in fragments {
            aliases.code.learn(fragment, place, false);
            aliases.examples.learn(fragment, place, true);
        }
        aliases
    }

    pub fn of_whole_file(module: &Module, place: &ModulePath) -> Self {
        let mut aliases = Self::default();
        for statement in ast::statements(&module.body) {
            if let StmtKind::Import(import) = statement.kind() {
                aliases.code.add(tree::imported(import, module, place));
            } else if let Some(docstring) = tree::documentation(statement, module) {
                aliases
                    .examples
                    .learn(&Fragment::of_examples(docstring), place, true);
            }
        }
        aliases
    }
}

pub struct Resolver<'a> {
    pub library: &'a str,
    pub file: &'a FileAliases,
    /// The imports of all files. They stand in for those that the hunks of this file do not show.
    pub elsewhere: &'a Aliases,
}

impl Resolver<'_> {
    /// The full path of `a.b.c`, if it lies in the library.
    pub fn resolve(&self, parts: &[&str], is_example: bool) -> Option<String> {
        let (root, rest) = parts.split_first()?;
        let own = if is_example {
            &self.file.examples
        } else {
            &self.file.code
        };
        // A name that stands alone is too likely a local variable to take another file's word for it.
        let borrowed = || self.elsewhere.0.get(*root).filter(|_| !rest.is_empty());
        let target = match own.0.get(*root).or_else(borrowed) {
            Some(target) => target.as_deref()?,
            None if *root == self.library => self.library,
            None if is_example && !rest.is_empty() && dotted::abbreviates(root, self.library) => {
                self.library
            }
            None => return None,
        };
        dotted::is_within(target, self.library).then(|| [&[target], rest].concat().join("."))
    }
}
