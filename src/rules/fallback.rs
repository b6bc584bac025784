//! Under `--compatible-with`, imports a name that has moved from its new place, and failing that from its old one.
//!
//! ```python
//! try:
//!     from garden.beds import plant as sow
//! except ImportError:
//!     from garden import sow
//! ```

use super::matcher::{Match, Shape};
use super::pass::{Attempt, Work};
use crate::base::text::{Span, indentation, line_ending};
use crate::pack::index::{Kind, Lookup};
use crate::pack::rule::Impact;

impl<'p> Work<'_, 'p> {
    /// None unless that is needed, and the import is plain.
    pub fn import_with_fallback(&mut self, found: &Match<'p>, to: &str) -> Option<Attempt> {
        let plan = self.pass.infer.plan;
        let Shape::Import(position) = found.shape else {
            return None;
        };
        let place = self.module.place(found.name)?;
        let (statement, import) = (place.statement().span, place.statement().as_import()?);
        let from = import
            .from
            .as_ref()
            .filter(|from| from.level == 0 && plan.pack.is_library(&from.dotted))?;
        let imported = import.names.get(position)?;
        let (module, name) = to.rsplit_once('.')?;
        // The members of a module may need repairs of their own.
        let is_object = matches!(plan.pack.index.lookup(to, plan.to), Lookup::Present(it) if it.kind != Kind::Module);
        let is_new = matches!(
            plan.pack.index.lookup(to, plan.compatible?),
            Lookup::Absent { .. }
        );
        let is_plain = is_object
            && found.api_length == found.path.len()
            && self.rewrite.has_own_lines(statement);
        if found.planned.impact != Impact::Breaks || !is_new || !is_plain {
            return None;
        }
        if let Some(obstacle) = self.obstacle_to_guarded(found) {
            return Some(Attempt::Left(obstacle));
        }
        if !self.rewrite.claim(&[statement]) {
            return Some(Attempt::Deferred);
        }
        let bound = self.module.source(imported.bound());
        let alias = if bound == name {
            String::new()
        } else {
            format!(" as {bound}")
        };
        let new = format!("from {module} import {name}{alias}");
        let old = format!(
            "from {} import {}",
            from.dotted,
            self.module.source(imported.span)
        );
        let guard = self.guard(statement, &new, &old);
        if import.names.len() == 1 {
            self.rewrite.replace(statement, guard);
        } else {
            let names: Vec<Span> = import.names.iter().map(|name| name.span).collect();
            self.rewrite.remove_items(&names, |index| index == position);
            self.rewrite.insert_after(place, guard);
        }
        Some(Attempt::Fixed)
    }

    fn guard(&self, statement: Span, new: &str, old: &str) -> String {
        let text = &self.module.text;
        let next = format!(
            "{}{}",
            line_ending(text, statement.start()),
            indentation(text, statement.start())
        );
        let step = if text.contains("\n\t") { "\t" } else { "    " };
        format!("try:{next}{step}{new}{next}except ImportError:{next}{step}{old}")
    }
}
