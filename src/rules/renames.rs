//! Writes another dotted name in place of an API, in its imports and its uses.

use super::matcher::{Match, Shape};
use super::pass::{Attempt, Work};
use crate::base::obstacle::{Cause, Obstacle};

impl<'p> Work<'_, 'p> {
    pub fn attempt_rename(
        &mut self,
        found: &Match<'p>,
        matches: &[Match<'p>],
        to: &str,
    ) -> Attempt {
        if matches!(found.shape, Shape::Indirect | Shape::Partial) {
            return Attempt::Left(
                Cause::Indirect.forbids("the name is reached through a string or a value"),
            );
        }
        if !found.planned.is_compatible
            && self.held_by_comment(found, matches).is_none()
            && let Some(attempt) = self.import_with_fallback(found, to)
        {
            return attempt;
        }
        if let Some(obstacle) = self
            .held_by_comment(found, matches)
            .or_else(|| self.obstacle(found, None))
        {
            return Attempt::Left(obstacle);
        }
        match self.held_by_members(found, matches, to) {
            Some(attempt) => attempt,
            None => self.rename(found, to),
        }
    }

    /// An import and the uses of its name are renamed together, so a comment on one of them holds them all.
    fn held_by_comment(&self, found: &Match<'p>, matches: &[Match<'p>]) -> Option<Obstacle> {
        if self.pass.infer.program.ignores(self.file).all().is_empty() {
            return None;
        }
        let id = &found.planned.rule.id;
        let related = || matches.iter().filter(|other| other.planned.rule.id == *id);
        related().find(|other| matches!(other.shape, Shape::Import(_)))?;
        related().find_map(|other| self.pass.refusals.by_comment(self.at(other.name), id))
    }

    fn rename(&mut self, found: &Match<'p>, to: &str) -> Attempt {
        let is_made = match found.shape {
            Shape::Import(position) => self.rewrite.redirect_import(
                found.name,
                position,
                &found.path,
                found.api_length,
                to,
            ),
            Shape::Spelled | Shape::Object { .. } => {
                self.rewrite.claim(&[found.name]) && self.respell(found, to)
            }
            // It follows the import or the assignment that binds it, unless a star import does.
            _ => {
                let is_starred = self
                    .anchor(found)
                    .is_some_and(|anchor| self.rewrite.is_starred(anchor));
                let is_whole = found.api_length == found.path.len();
                is_starred
                    && is_whole
                    && self.rewrite.claim(&[found.name])
                    && self.respell(found, to)
            }
        };
        match found.shape {
            _ if is_made => Attempt::Fixed,
            Shape::Bound => Attempt::Skipped,
            _ => Attempt::Deferred,
        }
    }

    /// Writes another dotted name in place of the one that was matched.
    pub fn respell(&mut self, found: &Match<'p>, to: &str) -> bool {
        let Some(anchor) = self.anchor(found) else {
            return false;
        };
        let old_parent = found.path[..found.api_length]
            .rsplit_once('.')
            .map(|(parent, _)| parent);
        let last = anchor
            .parts
            .iter()
            .find(|part| part.end() == found.name.end())
            .filter(|_| found.name != anchor.root());
        match (last, to.rsplit_once('.')) {
            (_, Some((_, name))) if matches!(found.shape, Shape::Object { .. }) => {
                self.rewrite.replace(found.name, name)
            }
            (Some(&last), Some((parent, name))) if Some(parent) == old_parent => {
                self.rewrite.replace(last, name)
            }
            _ => {
                let spelling = self.rewrite.spell(to, anchor);
                self.rewrite.replace(found.name, spelling);
            }
        }
        true
    }
}
