//! Decides a `try` that probes for a name of the library.

use super::guards::{Decision, Guards};
use crate::base::sources::FileId;
use crate::base::text::Span;
use crate::pack::index::Lookup;
use crate::semantic::module::Module;
use crate::semantic::scopes::BindingKind;
use crate::syntax::ast::{self, Arm, Stmt, StmtKind, block_span};
use crate::syntax::lexical::last_name;

const IMPORT_ERRORS: [&str; 2] = ["ImportError", "ModuleNotFoundError"];
const ATTRIBUTE_ERROR: &str = "AttributeError";

/// What the target has of the library's names in one statement.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Probe {
    Nothing,
    Present,
    Unknown,
    Absent,
}

impl<'p> Guards<'p> {
    pub(super) fn decide_try(&self, file: FileId, statement: &'p Stmt) -> Decision {
        let mut decision = Decision::default();
        let (
            StmtKind::Try {
                body,
                handlers,
                otherwise,
                ..
            },
            Some(module),
        ) = (statement.kind(), self.program.module(file))
        else {
            return decision;
        };
        let probes: Vec<Probe> = body
            .iter()
            .map(|inner| self.probe(file, module, inner))
            .collect();
        if let Some(position) = probes.iter().position(|&probe| probe == Probe::Absent) {
            let failing = &body[position];
            let handler = handlers
                .iter()
                .find(|handler| catches(module, handler, failing));
            if let Some(handler) =
                handler.filter(|handler| self.stands_in(file, module, handler, failing))
            {
                decision.dead = vec![block_span(&body[position..]), block_span(otherwise)];
                decision.take(&handler.body);
            }
            return decision;
        }
        // Any other import can fail, and so can a whole program.
        let other_statements = body
            .iter()
            .filter(|inner| inner.as_import().is_none())
            .count();
        let imports_other = body
            .iter()
            .zip(&probes)
            .any(|(inner, &probe)| inner.as_import().is_some() && probe == Probe::Nothing);
        if probes.iter().max() != Some(&Probe::Present) || imports_other || other_statements > 2 {
            return decision;
        }
        let only_binds = body
            .iter()
            .flat_map(Stmt::expressions)
            .all(ast::Expr::is_plain)
            && body.iter().all(Stmt::is_simple);
        for handler in handlers {
            let caught = caught(module, handler);
            let is_for_names =
                |error: &&str| IMPORT_ERRORS.contains(error) || *error == ATTRIBUTE_ERROR;
            if only_binds || (!caught.is_empty() && caught.iter().all(is_for_names)) {
                decision.dead.push(handler.span);
            }
        }
        if decision.dead.len() == handlers.len() {
            decision.take(body);
        }
        decision
    }

    fn probe(&self, file: FileId, module: &'p Module, statement: &'p Stmt) -> Probe {
        let mut paths: Vec<(String, String)> = Vec::new();
        match statement.kind() {
            StmtKind::Import(import) => match &import.from {
                Some(from) if from.level > 0 => {}
                Some(from) if import.names.is_empty() => {
                    paths.push((from.dotted.clone(), String::new()))
                }
                Some(from) => paths.extend(
                    import
                        .names
                        .iter()
                        .map(|name| (from.dotted.clone(), name.dotted.clone())),
                ),
                None => paths.extend(
                    import
                        .names
                        .iter()
                        .map(|name| (name.dotted.clone(), String::new())),
                ),
            },
            _ if statement.is_simple() => {
                for read in module
                    .references_in(statement.span)
                    .iter()
                    .filter(|read| read.parts.len() > 1)
                {
                    for target in self.resolve(|resolver| resolver.dotted(file, read.span())) {
                        let parts = target.path().and_then(|path| path.rsplit_once('.'));
                        paths
                            .extend(parts.map(|(owner, name)| (owner.to_owned(), name.to_owned())));
                    }
                }
            }
            _ => {}
        }
        let (pack, to) = (self.plan.pack, self.plan.to);
        let mut worst = Probe::Nothing;
        for (owner, name) in paths.iter().filter(|(owner, _)| pack.is_library(owner)) {
            let lookup = match statement.as_import() {
                Some(_) => pack.index.lookup_imported(owner, name, to),
                None => pack.index.lookup_either_way(&format!("{owner}.{name}"), to),
            };
            worst = worst.max(match lookup {
                Lookup::Present(_) => Probe::Present,
                Lookup::Unknown => Probe::Unknown,
                Lookup::Absent { .. } => Probe::Absent,
            });
        }
        worst
    }

    /// Whether a handler makes up for a statement that fails, with something that the target has.
    fn stands_in(
        &self,
        file: FileId,
        module: &'p Module,
        handler: &'p Arm,
        failing: &'p Stmt,
    ) -> bool {
        let probes: Vec<Probe> = handler
            .body
            .iter()
            .map(|inner| self.probe(file, module, inner))
            .collect();
        if probes.contains(&Probe::Absent)
            || matches!(
                handler.body.last().map(Stmt::kind),
                Some(StmtKind::Raise(_))
            )
        {
            return false;
        }
        let uses_library = probes.iter().any(|&probe| probe != Probe::Nothing);
        let is_rebound = |name: Span| {
            module.bindings_named(module.source(name)).iter().any(|binding| {
                let is_placeholder =
                    matches!(binding.kind, BindingKind::Value(value) if module.source(value) == "None");
                handler.span.contains(binding.name) && !is_placeholder
            })
        };
        let Some(import) = failing.as_import() else {
            let is_probe = caught(module, handler).contains(&ATTRIBUTE_ERROR);
            return uses_library
                || (is_probe && failing.expressions().iter().all(|part| part.is_plain()));
        };
        let statement = module
            .enclosing(failing.span)
            .into_iter()
            .rev()
            .nth(1)
            .map_or(failing.span, |it| it.statement().span);
        let is_read_outside = |name: Span| {
            module
                .reads_of(name)
                .any(|read| !statement.contains(read.root()))
        };
        if import.names.is_empty() {
            return uses_library;
        }
        import.names.iter().all(|name| {
            is_rebound(name.bound()) || (uses_library && !is_read_outside(name.bound()))
        })
    }
}

/// The last names of the classes in an `except`. Empty for a bare one.
fn caught<'m>(module: &'m Module, handler: &Arm) -> Vec<&'m str> {
    let references = handler
        .test
        .iter()
        .flat_map(|test| module.references_in(test.span));
    references
        .map(|read| last_name(module.source(read.span())))
        .collect()
}

fn catches(module: &Module, handler: &Arm, failing: &Stmt) -> bool {
    let caught = caught(module, handler);
    let raised: &[&str] = if failing.as_import().is_some() {
        &IMPORT_ERRORS
    } else {
        &[ATTRIBUTE_ERROR]
    };
    caught.is_empty()
        || caught
            .iter()
            .any(|error| raised.contains(error) || matches!(*error, "Exception" | "BaseException"))
}
