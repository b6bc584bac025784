//! The imports of a document, whose blocks are read in order but often copied one by one.

use std::collections::{BTreeMap, BTreeSet};

use crate::base::text::{Span, indentation, line_start};
use crate::pack::Pack;
use crate::semantic::module::Module;
use crate::semantic::scopes::Scope;
use crate::syntax::cells;

/// The imports that a document takes for granted.
pub fn prelude(joined: &str, pack: &Pack) -> String {
    let free = Module::parse(joined)
        .map(|module| free_names(&module))
        .unwrap_or_default();
    let mut prelude = String::new();
    if free.contains(&pack.library) {
        prelude += &format!("import {}\n", pack.library);
    }
    if let Some(alias) = pack.alias.as_ref().filter(|alias| free.contains(*alias)) {
        prelude += &format!("import {} as {alias}\n", pack.library);
    }
    prelude
}

/// Gives each block the imports that its fixes need, if it has imports of its own or no earlier block has them.
pub fn complete(migrated: &str, old: &[String], new: &mut [String]) {
    let Ok(program) = Module::parse(migrated) else {
        return;
    };
    let statements = imported(&program);
    let mut earlier = BTreeSet::new();
    for (old, new) in old.iter().zip(new) {
        let Some((before, after)) = parse(old).zip(parse(new)) else {
            continue;
        };
        let stands_alone = !imported(&before).is_empty();
        let mut added = BTreeSet::new();
        for name in free_names(&after).difference(&free_names(&before)) {
            if earlier.insert(name.clone()) || stands_alone {
                added.extend(statements.get(name));
            }
        }
        earlier.extend(imported(&after).into_keys());
        for statement in added.into_iter().rev() {
            insert(new, statement);
        }
    }
}

fn parse(code: &str) -> Option<Module> {
    Module::parse(&cells::join([(1, code)])).ok()
}

fn free_names(module: &Module) -> BTreeSet<String> {
    let mut free = BTreeSet::new();
    for reference in module.references_in(module.span()) {
        let name = module.source(reference.root());
        if module.bindings_named(name).is_empty() {
            free.insert(name.to_owned());
        }
    }
    free
}

/// For each name, a statement that imports it.
fn imported(module: &Module) -> BTreeMap<String, String> {
    let mut statements = BTreeMap::new();
    for binding in module.imports() {
        let Some(place) = module
            .place(binding.name)
            .filter(|_| binding.scope == Scope::MODULE)
        else {
            continue;
        };
        let statement = module.source(place.statement().span);
        statements
            .entry(module.source(binding.name).into())
            .or_insert(statement.into());
    }
    statements
}

/// Below the comments and magics that start the block.
fn insert(code: &mut String, statement: &str) {
    let is_heading = |line: &str| line.starts_with(['#', '%', '!']) || line.contains("__future__");
    let first = code.lines().find(|line| !is_heading(line.trim()));
    let start = first.map_or(0, |line| {
        line_start(code, Span::of_part(code, line).start())
    });
    let line = format!("{}{statement}\n", indentation(code, start));
    code.insert_str(start, &line);
}
