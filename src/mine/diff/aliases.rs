//! Tells which dotted path a name in a hunk stands for.

use std::collections::BTreeMap;

use super::dotted;
use super::fragment::{Fragment, Statement};
use super::package::ModulePath;

/// What imports bind. A name with two meanings has none.
#[derive(Default)]
pub struct Aliases(BTreeMap<String, Option<String>>);

/// The names that an import binds, each with the path that it stands for. A star import binds `*`.
pub fn imported(statement: &Statement, place: &ModulePath) -> Vec<(String, String)> {
    let parsed = statement.is_import().then(|| statement.parsed()).flatten();
    let Some((module, import)) = parsed.and_then(|(module, parsed)| Some((module, parsed.as_import()?))) else {
        return Vec::new();
    };
    let source = match import.from.as_ref().map(|from| place.absolute(from.level, &from.dotted)) {
        Some(None) => return Vec::new(),
        source => source.flatten(),
    };
    if import.names.is_empty() {
        return source.map(|source| ("*".into(), source)).into_iter().collect();
    }
    let bindings = import.names.iter().map(|name| {
        let bound = module.source(name.bound());
        let target = match &source {
            Some(source) => format!("{source}.{}", name.dotted),
            None if name.alias.is_some() => name.dotted.clone(),
            None => bound.into(),
        };
        (bound.into(), target)
    });
    bindings.collect()
}

impl Aliases {
    /// Adds the imports of the examples, or those of the code.
    pub fn learn(&mut self, fragment: &Fragment, place: &ModulePath, from_examples: bool) {
        for statement in fragment.statements.iter().filter(|statement| statement.is_example == from_examples) {
            for (name, target) in imported(statement, place) {
                let known = self.0.entry(name).or_insert_with(|| Some(target.clone()));
                known.take_if(|known| *known != target);
            }
        }
    }
}

/// The imports of one side of a file.
#[derive(Default)]
pub struct FileAliases {
    code: Aliases,
    examples: Aliases,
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
        let own = if is_example { &self.file.examples } else { &self.file.code };
        // A name that stands alone is too likely a local variable to take another file's word for it.
        let borrowed = || self.elsewhere.0.get(*root).filter(|_| !rest.is_empty());
        let target = match own.0.get(*root).or_else(borrowed) {
            Some(target) => target.as_deref()?,
            None if *root == self.library => self.library,
            None if is_example && !rest.is_empty() && abbreviates(root, self.library) => self.library,
            None => return None,
        };
        dotted::is_within(target, self.library).then(|| [&[target], rest].concat().join("."))
    }
}

/// As `np` does `numpy`: two or three of its letters, in order, from the first.
fn abbreviates(short: &str, library: &str) -> bool {
    let mut letters = library.chars();
    (2..=3).contains(&short.len())
        && short.chars().next() == library.chars().next()
        && short.chars().all(|wanted| letters.any(|letter| letter == wanted))
}
