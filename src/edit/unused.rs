//! Removes the imports and variables that the edits leave unused, and no others.

use std::collections::BTreeMap;

use super::{Rewrite, is_edited};
use crate::base::text::{Edit, rest_of_line};
use crate::semantic::module::Place;
use crate::semantic::scopes::{Binding, BindingKind};
use crate::syntax::ast::{ModuleName, Stmt, StmtKind};
use crate::syntax::ignores::may_hold_directive;
use crate::syntax::lexical;

impl<'m> Rewrite<'m> {
    /// Whether it removed anything.
    pub(super) fn remove_unused(&mut self, edits: &[Edit]) -> bool {
        let module = self.module;
        let mut touched = BTreeMap::new();
        for read in edits
            .iter()
            .flat_map(|edit| module.references_in(edit.span))
        {
            let bindings = self
                .reaching(module.source(read.root()), read)
                .bindings
                .into_iter();
            let removable =
                bindings.filter(|binding| binding.is_import() || self.spent.contains(&read.root()));
            touched.extend(removable.map(|binding| (binding.name, binding)));
        }
        let mut removed_any = false;
        for binding in touched.into_values() {
            let name = module.source(binding.name);
            let is_rewritten = |edit: &Edit| {
                let is_read = |at: usize| {
                    !edit.text[..at].ends_with('.')
                        && !edit.text[at + name.len()..].starts_with('=')
                };
                lexical::occurrences(&edit.text, name).any(is_read)
            };
            let is_unused = !is_edited(edits, binding.name)
                && !edits.iter().any(is_rewritten)
                && self.uses(binding).all(|read| is_edited(edits, read.root()))
                && !self.is_needed_by_name(binding);
            if is_unused && let Some(place) = module.place(binding.name) {
                removed_any |= self.remove_binding(binding, place);
            }
        }
        removed_any
    }

    fn remove_binding(&mut self, binding: &Binding, place: Place<'m>) -> bool {
        let statement = place.statement();
        match statement.kind() {
            _ if says_unused(rest_of_line(&self.module.text, statement.span.end())) => false,
            StmtKind::Import(import) => {
                let Some(position) = import
                    .names
                    .iter()
                    .position(|name| name.bound() == binding.name)
                else {
                    return false;
                };
                let removed = self
                    .statements
                    .get(&statement.span)
                    .map_or(0, |change| change.removed_names.len());
                let module_still_loads = import.from.is_some() && import.names.len() > removed + 1;
                let can_go = module_still_loads
                    || (self.outside.can_skip_import(binding) && !self.loads_early(binding, place));
                can_go && self.change(place).removed_names.insert(position)
            }
            StmtKind::Assign {
                targets,
                value: Some(value),
                ..
            } if matches!(&targets[..], [only] if only.span == binding.name)
                && self.outside.is_pure(value) =>
            {
                self.discard(value);
                !std::mem::replace(&mut self.change(place).removed, true)
            }
            _ => false,
        }
    }

    /// Whether this import is what loads the library before other code runs, which must stay so.
    fn loads_early(&self, binding: &Binding, place: Place) -> bool {
        let (BindingKind::Module { loaded: path, .. }
        | BindingKind::Member {
            module: ModuleName { dotted: path, .. },
            ..
        }) = &binding.kind
        else {
            return false;
        };
        let is_library = |path: &str| self.outside.is_library(lexical::top_level(path));
        let still_loads = |statement: &Stmt| {
            let change = self.statements.get(&statement.span);
            let gains_import = change
                .is_some_and(|change| !change.imports.is_empty() || !change.added_names.is_empty());
            let keeps_import = statement.as_import().is_some_and(|import| {
                let module = import
                    .from
                    .as_ref()
                    .map(|from| &from.dotted)
                    .or(import.names.first().map(|name| &name.dotted));
                let removed = change.map_or(0, |change| change.removed_names.len());
                module.is_some_and(|module| is_library(module))
                    && removed < import.names.len().max(1)
            });
            gains_import || (keeps_import && statement.span != place.statement().span)
        };
        let after = &place.block[place.index..];
        let imports_end = place.index
            + after
                .iter()
                .take_while(|statement| statement.as_import().is_some())
                .count();
        let (with_it, later) = place.block.split_at(imports_end);
        is_library(path)
            && !with_it.iter().any(still_loads)
            && later
                .iter()
                .any(|statement| statement.as_import().is_some())
    }
}

/// Whether a comment tells a linter that an import is kept on purpose.
fn says_unused(comment: &str) -> bool {
    may_hold_directive(comment)
        || comment.trim_end().ends_with("noqa")
        || ["F401", "unused-import", "W0611"]
            .iter()
            .any(|code| comment.contains(code))
}
