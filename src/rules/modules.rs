//! Guards the move of a module: all that a file takes from it must be fit for the new place first.

use super::matcher::{Match, Shape};
use super::pass::{Attempt, Work};
use crate::base::obstacle::{Cause, Obstacle, PLACE};
use crate::pack::index::{Kind, Lookup};
use crate::syntax::ast::ExprKind;

impl<'p> Work<'_, 'p> {
    /// What comes of a rename in place of the fix, if something inside the renamed name holds it up.
    pub fn held_by_members(
        &mut self,
        found: &Match<'p>,
        matches: &[Match<'p>],
        to: &str,
    ) -> Option<Attempt> {
        let old = &found.path[..found.api_length];
        if !self.holds.contains_key(old) {
            self.holds
                .insert(old.into(), self.find_hold(found, matches, to));
        }
        self.holds.get(old).cloned().flatten()
    }

    fn find_hold(&self, found: &Match<'p>, matches: &[Match<'p>], to: &str) -> Option<Attempt> {
        let (infer, plan) = (self.pass.infer, self.pass.infer.plan);
        let old = &found.path[..found.api_length];
        let inside = |path: &str| {
            path.strip_prefix(old)
                .filter(|rest| rest.starts_with('.'))
                .map(String::from)
        };
        let unsettled = self
            .unsettled
            .iter()
            .filter(|(path, _)| inside(path).is_some());
        match unsettled.max_by_key(|(_, obstacle)| obstacle) {
            Some((_, None)) => return Some(Attempt::Deferred),
            Some((path, Some(obstacle))) => {
                let reason = format!("this file's use of `{path}` has to be repaired first");
                return Some(Attempt::Left(Obstacle {
                    cause: Cause::OtherSiteStays,
                    reason,
                    ..obstacle.clone()
                }));
            }
            None => {}
        }
        let is_lost = |rest: &String| {
            matches!(
                plan.pack.index.lookup(&format!("{to}{rest}"), plan.to),
                Lookup::Absent { .. }
            )
        };
        let is_renamed = |other: &&Match| {
            matches.iter().any(|own| {
                own.name.start() == other.name.start() && own.api_length > found.api_length
            })
        };
        let mut lost = matches
            .iter()
            .filter(|other| inside(&other.path).as_ref().is_some_and(is_lost));
        if let Some(rest) = lost
            .find(|other| !is_renamed(other))
            .and_then(|other| inside(&other.path))
        {
            return Some(Attempt::Left(Cause::NoReplacement.forbids(format!(
                "this file uses `{old}{rest}`, and there is no `{to}{rest}`"
            ))));
        }
        let doubt = self
            .hidden_members(found, matches)
            .or_else(|| self.used_as_object(found, matches, to));
        let doubt = doubt.or_else(|| {
            let has_own_rule = |path: &str| {
                inside(path).is_some()
                    && plan
                        .rules
                        .iter()
                        .any(|other| inside(other.api).is_some() && path.starts_with(other.api))
            };
            let importers = infer.program.with_importers([self.file]);
            let taken = importers
                .into_iter()
                .filter(|&other| other != self.file)
                .find_map(|other| {
                    infer
                        .uses(other)
                        .iter()
                        .find(|used| used.is_reexported && has_own_rule(&used.path))
                        .cloned()
                })?;
            Some(Cause::Indirect.doubts(format!(
                "another file may take `{}` through this one",
                taken.path
            )))
        })?;
        self.pass.withholds(Some(&doubt)).map(Attempt::Left)
    }

    /// A function takes the place of an object only where that is called.
    fn used_as_object(
        &self,
        found: &Match<'p>,
        matches: &[Match<'p>],
        to: &str,
    ) -> Option<Obstacle> {
        let infer = self.pass.infer;
        let old = &found.path[..found.api_length];
        if (infer.plan.kind_of(old), infer.plan.kind_of(to))
            != (Some(Kind::Value), Some(Kind::Function))
        {
            return None;
        }
        let is_same_name = |other: &&Match| other.path[..other.api_length] == *old;
        let is_called =
            |other: &Match| other.path == old && self.module.call_of(other.name).is_some();
        let mut uses = matches
            .iter()
            .filter(is_same_name)
            .filter(|other| !matches!(other.shape, Shape::Import(_)));
        let uncalled = uses.find(|other| !is_called(other))?;
        let reason =
            format!("{PLACE} may need it as an object, and its successor is a plain function");
        Some(Cause::Indirect.doubts(reason).at(self.at(uncalled.name)))
    }

    /// A module that is handed on, as to `getattr`, can give any member, also one that needs a repair of its own.
    fn hidden_members(&self, found: &Match<'p>, matches: &[Match<'p>]) -> Option<Obstacle> {
        let old = &found.path[..found.api_length];
        let is_inside = |api: &str| {
            api.strip_prefix(found.planned.api)
                .is_some_and(|rest| rest.starts_with('.'))
        };
        if !self
            .pass
            .infer
            .plan
            .rules
            .iter()
            .any(|other| is_inside(other.api))
        {
            return None;
        }
        let is_handed_on = |other: &&Match<'p>| {
            let is_aliased = self
                .module
                .place(other.name)
                .and_then(|place| place.statement().as_assignment())
                .is_some_and(|(target, value)| {
                    value.span == other.name && matches!(target.kind, ExprKind::Name)
                });
            other.path == old && matches!(other.shape, Shape::Spelled | Shape::Bound) && !is_aliased
        };
        let value = matches.iter().find(is_handed_on)?;
        let reason =
            format!("{PLACE} can take any member of the module, and some of them have changed");
        Some(Cause::Indirect.doubts(reason).at(self.at(value.name)))
    }
}
