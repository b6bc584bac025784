//! Picks the functions to run once because nothing visibly calls them, although they lead to a setting.

use rustc_hash::FxHashSet;

use crate::program::modules::{At, Modules};
use crate::program::sources::FileId;
use crate::python::ast::{Stmt, StmtKind, block_span};
use crate::python::lexical::mentions;

struct Candidate<'m> {
    at: At,
    /// The name by which other code calls it: for a constructor, that of its class.
    name: &'m str,
    body: &'m str,
}

/// Outermost callers first, so that a function is reached through them if it can be.
pub fn functions(modules: &Modules, script: FileId, unreached: &[At], entered: &FxHashSet<At>) -> Vec<At> {
    let files = modules.graph.with_imports([script]);
    let sites: Vec<&At> = unreached.iter().filter(|site| files.binary_search(&site.file).is_ok()).collect();
    if sites.is_empty() {
        return Vec::new();
    }
    let mut idle: Vec<Candidate> = files.iter().flat_map(|&file| candidates(modules, file)).collect();
    idle.retain(|function| !entered.contains(&function.at));
    // A test runner calls every test of the script, in order.
    let mut chosen: Vec<Candidate> = idle
        .extract_if(.., |function| {
            sites.iter().any(|site| site.file == function.at.file && function.at.span.contains(site.span))
                || (function.at.file == script && function.name.starts_with("test"))
        })
        .collect();
    let mut next = 0;
    while let Some(name) = chosen.get(next).map(|function| function.name) {
        chosen.extend(idle.extract_if(.., |caller| mentions(caller.body, name)));
        next += 1;
    }
    let is_called = |function: &Candidate| {
        chosen.iter().any(|caller| caller.at != function.at && mentions(caller.body, function.name))
    };
    let mut order: Vec<(bool, At)> = chosen.iter().map(|function| (is_called(function), function.at)).collect();
    order.sort();
    order.into_iter().map(|(_, at)| at).collect()
}

fn candidates<'m>(modules: &'m Modules, file: FileId) -> Vec<Candidate<'m>> {
    let Some(module) = modules.get(file) else { return Vec::new() };
    let candidate = |statement: &Stmt| {
        let StmtKind::Function(function) = &statement.kind else { return None };
        let class = || match &module.enclosing(statement.span).iter().rev().nth(1)?.statement().kind {
            StmtKind::Class(class) => Some(class.name),
            _ => None,
        };
        let name = if module.source(function.name) == "__init__" { class()? } else { function.name };
        let body = module.source(block_span(&function.body));
        Some(Candidate { at: At { file, span: function.span }, name: module.source(name), body })
    };
    module.statements().filter_map(candidate).collect()
}
