//! Finds the tests that misread the target's version string, by following that string to the code which uses it.

use rustc_hash::FxHashSet;

use super::constant::Misreadings;
use super::constant_calls::gets_version;
use super::context::Infer;
use super::evaluate::Frame;
use crate::base::sources::At;
use crate::base::text::Span;
use crate::semantic::module::Module;
use crate::syntax::ast::StmtKind;

const VERSION: &str = "__version__";

impl Infer<'_> {
    pub fn misreadings(&self) -> Misreadings {
        let mut pending = self.version_reads();
        let mut seen: FxHashSet<At> = pending.iter().copied().collect();
        while let Some(At { file, span }) = pending.pop() {
            let Some(module) = self.program.module(file) else {
                continue;
            };
            for outer in module.expressions_at(span) {
                self.guards
                    .apart(|| self.guards.evaluate(&mut Frame::new(file), outer));
            }
            for name in carriers(module, span) {
                let Some(binding) = module.binding_at(name) else {
                    continue;
                };
                for mention in self.mentions(file, binding).iter() {
                    let at = mention.at(mention.node.span);
                    pending.extend(seen.insert(at).then_some(at));
                }
            }
        }
        let mut found = self.guards.misreadings.borrow().clone();
        found.sort_by_key(|(at, _)| *at);
        found.dedup_by_key(|(at, _)| *at);
        found
    }

    /// The places that may get a version from outside the project.
    fn version_reads(&self) -> Vec<At> {
        let mut found = Vec::new();
        for (file, module) in self.program.modules() {
            let mut spans: Vec<Span> = module.occurrences(VERSION).collect();
            let is_name =
                |string: &&Span| module.source(**string).trim_matches(['"', '\'']) == VERSION;
            spans.extend(module.strings().iter().filter(is_name));
            if self.program.reaches_library(file) {
                for used in self.uses(file).iter() {
                    if used.path.contains(VERSION) || gets_version(&used.path) {
                        spans.push(used.reference.span());
                    }
                }
            }
            found.extend(spans.into_iter().map(|span| At { file, span }));
        }
        found
    }
}

/// The names that can pass on what is read at a place: the variables that its statement binds, and its function.
fn carriers(module: &Module, place: Span) -> Vec<Span> {
    let mut names = Vec::new();
    if let Some(statement) = module.place(place).map(|place| place.statement()) {
        match statement.kind() {
            StmtKind::Function(function) => names.push(function.name),
            _ => {
                for part in statement.expressions() {
                    names.extend(module.names_bound_in(part.span));
                }
            }
        }
    }
    names.extend(module.function_at(place).map(|function| function.name));
    names
}
