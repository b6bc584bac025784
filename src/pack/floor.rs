//! On which releases a rule's fix holds: the rewritten code computes there what the old code was written to.

use super::index::{Index, Lookup};
use super::rule::{Action, ArgumentEdit, Rule};
use crate::base::release::Release;

impl Rule {
    /// The oldest release from which on the fix holds, up to `to`.
    pub fn floor(&self, index: &Index, to: Release) -> Release {
        let older = index
            .releases()
            .iter()
            .rev()
            .filter(|release| *release <= to);
        older
            .take_while(|release| self.holds_on(index, *release))
            .last()
            .unwrap_or(to)
    }

    pub fn holds_on(&self, index: &Index, release: Release) -> bool {
        if let Some(since) = self.fix_since {
            return since <= release;
        }
        let is_absent = |name: &str| matches!(index.lookup(name, release), Lookup::Absent { .. });
        if self.replacement_names().into_iter().any(is_absent) {
            return false;
        }
        self.change.release() <= release || self.holds_before_the_change(index, release)
    }

    /// Another API is taken to mean what it does later. The changed one does not, but for the keywords that it had.
    fn holds_before_the_change(&self, index: &Index, release: Release) -> bool {
        match &self.action {
            Action::Rename { .. } | Action::Called(_) => true,
            // The index cannot vouch for a template with no name in it, such as a new keyword or a method.
            Action::Replace(template) => {
                template.names().next().is_some() && !self.keeps_callee(template)
            }
            Action::Arguments { rename, edits } => {
                let callee = rename.as_deref().unwrap_or(&self.api);
                let signature = index.signature(callee, release);
                let has = |name: &str| {
                    signature
                        .as_ref()
                        .is_some_and(|known| known.parameter(name).is_some())
                };
                let is_required = |name: &str| {
                    let parameter = signature.as_ref().and_then(|known| known.parameter(name));
                    parameter.is_some_and(|parameter| parameter.default.is_none())
                };
                edits.iter().all(|edit| match edit {
                    ArgumentEdit::Drop { name, .. } => !is_required(name),
                    ArgumentEdit::Keyword { name } | ArgumentEdit::Add { name, .. } => has(name),
                    ArgumentEdit::Rename { to, .. } => has(to),
                    ArgumentEdit::Convert { name, to, .. } => {
                        rename.is_some() && has(to.as_ref().unwrap_or(name))
                    }
                })
            }
            Action::Report
            | Action::Convert(_)
            | Action::Delete
            | Action::Append { .. }
            | Action::Setting(_) => false,
        }
    }
}
