//! Takes from a `.pyi` file the names that its module's source does not show.

use super::library::Library;
use crate::mine::tree::{self, ParsedFile};
use crate::semantic::module::Module;
use crate::syntax::ast::{Stmt, StmtKind};

impl Library<'_> {
    pub(super) fn complete_from_stub(&mut self, stub: &ParsedFile) {
        let (Some(source), Some(module)) = (&stub.module, self.modules.get(&stub.place.dotted))
        else {
            return;
        };
        let module = module.object;
        if !self.heap[module].is_open {
            return;
        }
        for statement in tree::own_statements(&source.body) {
            for name in declared(statement, source) {
                if !name.starts_with('_') && self.heap.member(module, name).is_none() {
                    let value = self.heap.value();
                    self.heap.bind(module, name, value);
                }
            }
        }
    }
}

fn declared<'m>(statement: &Stmt, stub: &'m Module) -> Vec<&'m str> {
    let mut names = Vec::new();
    match statement.kind() {
        StmtKind::Function(function) => names.push(stub.source(function.name)),
        StmtKind::Class(class) => names.push(stub.source(class.name)),
        StmtKind::Assign { targets, .. } => {
            names.extend(targets.iter().filter_map(|target| tree::name(target, stub)))
        }
        // A stub offers an import only in the form `name as name`.
        StmtKind::Import(import) => {
            for name in &import.names {
                names.extend(
                    name.alias
                        .map(|alias| stub.source(alias))
                        .filter(|alias| *alias == name.dotted),
                );
            }
        }
        _ => {}
    }
    names
}
