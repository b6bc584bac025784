//! Picks the functions to run once because nothing visibly calls them, although they lead to a setting.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::sources::FileId;
use crate::base::text::Span;
use crate::program::modules::{At, Modules};
use crate::syntax::ast::{Stmt, StmtKind, block_span};
use crate::syntax::lexical::words;

struct Candidate<'m> {
    at: At,
    own_name: Span,
    /// The name by which other code calls it: for a constructor, that of its class.
    name: &'m str,
    body: &'m str,
}

/// Outermost callers first, so that a function is reached through them if it can be.
pub fn functions(modules: &Modules, script: FileId, unreached: &[At], entered: &FxHashSet<At>) -> Vec<At> {
    let files = modules.graph.with_imports([script]);
    let mut sites: Vec<&At> = unreached.iter().filter(|site| files.binary_search(&site.file).is_ok()).collect();
    sites.sort_unstable();
    if sites.is_empty() {
        return Vec::new();
    }
    let mut idle: Vec<Candidate> = files.iter().flat_map(|&file| candidates(modules, file)).collect();
    idle.retain(|function| !entered.contains(&At { span: function.own_name, ..function.at }));
    let mut callers: FxHashMap<&str, Vec<usize>> = idle.iter().map(|function| (function.name, Vec::new())).collect();
    for (position, caller) in idle.iter().enumerate() {
        words(caller.body).for_each(|(_, word)| callers.get_mut(word).into_iter().for_each(|all| all.push(position)));
    }
    let holds_site = |At { file, span }: At| {
        let next = sites.get(sites.partition_point(|site| (site.file, site.span.start()) < (file, span.start())));
        next.is_some_and(|site| site.file == file && span.contains(site.span))
    };
    // A test runner calls every test of the script, in order.
    let is_start = |function: &Candidate| {
        holds_site(function.at) || (function.at.file == script && function.name.starts_with("test"))
    };
    let mut pending: Vec<usize> = (0..idle.len()).filter(|&position| is_start(&idle[position])).collect();
    let mut chosen: FxHashSet<usize> = pending.iter().copied().collect();
    let mut order: Vec<(bool, At)> = Vec::new();
    while let Some(next) = pending.pop() {
        let callers = callers.get(idle[next].name).map_or(&[][..], Vec::as_slice);
        order.push((callers.iter().any(|&caller| caller != next), idle[next].at));
        pending.extend(callers.iter().filter(|&&caller| chosen.insert(caller)));
    }
    order.sort();
    order.into_iter().map(|(_, at)| at).collect()
}

fn candidates<'m>(modules: &'m Modules, file: FileId) -> Vec<Candidate<'m>> {
    let Some(module) = modules.get(file) else { return Vec::new() };
    let candidate = |statement: &Stmt| {
        let function = statement.as_function()?;
        let class = || match module.enclosing(statement.span).iter().rev().nth(1)?.statement().kind() {
            StmtKind::Class(class) => Some(class.name),
            _ => None,
        };
        let name = if module.source(function.name) == "__init__" { class()? } else { function.name };
        let body = module.source(block_span(&function.body));
        Some(Candidate {
            at: At { file, span: function.span },
            own_name: function.name,
            name: module.source(name),
            body,
        })
    };
    module.statements_with(&module.body, "def").filter_map(candidate).collect()
}
