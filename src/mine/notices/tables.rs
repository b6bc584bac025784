//! Dicts of deprecated keywords, each with the function or environment variable that takes its place.

use super::marker::{Marker, Subject};
use super::prose::{self, says_deprecated};
use crate::mine::candidate::Signal;
use crate::mine::tree;
use crate::semantic::module::Module;
use crate::syntax::ast::{self, Entry, Expr, ExprKind, Function, StmtKind};

pub struct Table<'m> {
    /// The name of the table, or of the function that holds it.
    holder: &'m str,
    entries: &'m [Entry],
}

pub fn of(module: &Module) -> Vec<Table<'_>> {
    let mut tables = Vec::new();
    for outer in &module.body {
        for statement in ast::statements(std::slice::from_ref(outer)) {
            let StmtKind::Assign {
                targets,
                value: Some(value),
                ..
            } = statement.kind()
            else {
                continue;
            };
            let (ExprKind::Dict(entries), [target]) = (&value.kind, &targets[..]) else {
                continue;
            };
            if !says_deprecated(module.source(target.span)) {
                continue;
            }
            let holder = match outer.kind() {
                StmtKind::Function(function) => function.name,
                _ => target.span,
            };
            tables.push(Table {
                holder: module.source(holder),
                entries,
            });
        }
    }
    tables
}

impl Table<'_> {
    /// A table belongs to the functions that take `**keywords` and hold it, read it, or call its holder.
    pub fn belongs_to(&self, function: &Function, module: &Module) -> bool {
        if function
            .parameters
            .iter()
            .all(|parameter| parameter.stars != 2)
        {
            return false;
        }
        module.source(function.name) == self.holder
            || tree::expressions(&function.body)
                .any(|part| tree::name(part, module) == Some(self.holder))
    }

    pub fn markers(&self, path: &str, file: &str, module: &Module) -> Vec<Marker> {
        let mut markers = Vec::new();
        for entry in self.entries {
            let Some(keyword) = entry.key.as_ref().and_then(Expr::as_str) else {
                continue;
            };
            let text = tree::text(&entry.value, module);
            let mut marker = Marker::new(
                path.into(),
                Subject::Argument(keyword.into()),
                Signal::KeywordTable,
                file,
            );
            marker.substitutes = prose::names(&text);
            marker.variable = prose::environment_variable(&text);
            markers.push(marker);
        }
        markers
    }
}
