//! Applies the rules that are not settings: advice, renames and queries here, calls in [`super::calls`].

use rustc_hash::{FxHashMap, FxHashSet};

use super::finding::Finding;
use super::matcher::{Match, Shape};
use super::pass::Work;
use crate::base::text::Span;
use crate::edit::Filler;
use crate::pack::rule::{Action, Impact, Safety};
use crate::program::hazards;
use crate::program::modules::At;
use crate::program::settings::obstacle::{Cause, Obstacle};
use crate::semantic::scopes::Reference;
use crate::syntax::template::Template;

/// What comes of trying a rule at a match.
#[derive(Clone)]
pub enum Attempt {
    Fixed,
    Left(Obstacle),
    /// The match needs nothing.
    Skipped,
    /// Its text is taken by another fix until the next pass.
    Deferred,
}

impl<'m> Work<'m> {
    pub fn rules(&mut self, matches: &[Match], earlier: &[Finding]) {
        let modules = self.pass.modules;
        let done: FxHashSet<(&str, usize)> = earlier.iter().map(|it| (it.rule.as_str(), it.before.start())).collect();
        let mut told: FxHashMap<usize, usize> = FxHashMap::default();
        for found in matches.iter().filter(|found| found.planned.selected && found.planned.rule.setting().is_none()) {
            let is_done = matches!(found.planned.rule.action, Action::Arguments { rename: None, .. })
                && done.contains(&(found.planned.rule.id.as_str(), modules.original(self.file, found.name).start()));
            // The advice for a member says more than that for its module.
            let is_told = matches!(found.planned.rule.action, Action::Advice { argument: None })
                && told.get(&found.name.start()).is_some_and(|&length| length > found.api_length);
            if is_done
                || is_told
                || self.follows_guard(found)
                || modules.is_guarded(At { file: self.file, span: found.name })
            {
                continue;
            }
            let api = || found.path[..found.api_length].to_owned();
            match self.attempt(found, matches) {
                Attempt::Fixed => drop(self.record(found.planned, found.name, None, None)),
                Attempt::Left(obstacle) => {
                    told.entry(found.name.start()).or_insert(found.api_length);
                    self.unsettled.push((api(), Some(obstacle.clone())));
                    self.record(found.planned, found.name, Some(obstacle), None);
                }
                Attempt::Deferred => self.unsettled.push((api(), None)),
                Attempt::Skipped => {}
            }
        }
    }

    /// Whether a name is used as a fallback has bound it.
    fn follows_guard(&self, found: &Match) -> bool {
        matches!(found.shape, Shape::Bound)
            && self.anchor(found).is_some_and(|read| self.pass.modules.is_bound_under_guard(self.file, &read))
    }

    fn attempt(&mut self, found: &Match, matches: &[Match]) -> Attempt {
        match (&found.planned.rule.action, &found.shape) {
            (Action::Advice { argument: None } | Action::Query { replace: None, .. }, _) => no_fix(),
            (Action::Rename { to }, _) => {
                match self.held_by_comment(found, matches).or_else(|| self.obstacle(found, None)) {
                    Some(obstacle) => Attempt::Left(obstacle),
                    None => self.held_by_members(found, matches, to).unwrap_or_else(|| self.rename(found, to)),
                }
            }
            (Action::Query { replace: Some(template), .. }, Shape::Query { site, captures }) => {
                let module = self.rewrite.module();
                let fill = |hole: &str| {
                    let &(_, span) = captures.iter().find(|(name, _)| name == hole)?;
                    let whole = || Filler { code: module.source(span).into(), is_atom: true };
                    Some(module.expression(span).map_or_else(whole, |value| Filler::of(module, value, span)))
                };
                self.substitute(found, *site, template, &fill, None)
            }
            (_, Shape::Query { site, .. } | Shape::Object { call: Some(site), .. }) => {
                self.rewrite.module().call(*site).map_or(Attempt::Skipped, |call| self.attempt_call(found, call))
            }
            _ => Attempt::Left(Cause::Indirect.forbids("only a direct call can be rewritten, and this is not one")),
        }
    }

    /// What stands in the way of a fix that the site itself allows, perhaps with a doubt.
    pub fn obstacle(&self, found: &Match, doubt: Option<Obstacle>) -> Option<Obstacle> {
        let refusal = self.pass.modules.refusal(At { file: self.file, span: found.name }, &found.planned.rule.id);
        let doubt = match &found.planned.rule.safety {
            _ if refusal.is_some() => refusal,
            _ if !found.planned.can_fix => {
                Some(Cause::NoReplacement.forbids("its replacement does not exist in the target release"))
            }
            _ if found.planned.rule.pins_defaults() && !self.pass.modules.plan.keep_defaults => {
                Some(Cause::Default.forbids("it relies on the default"))
            }
            _ if found.planned.impact == Impact::Behaviour
                && let Some(reason) = self.pass.modules.plan.start_doubt(found.planned.rule) =>
            {
                Some(Cause::Start.forbids(reason))
            }
            _ if !found.is_certain => Some(Cause::Indirect.forbids("the name may also mean something else here")),
            _ if matches!(found.shape, Shape::Object { is_sure: false, .. }) && !found.planned.rule.any_receiver => {
                let class = found.path.rsplit('.').nth(usize::from(found.planned.is_member)).unwrap_or_default();
                doubt
                    .or(Some(Cause::Receiver.doubts(format!("the object is likely a `{class}`, but nothing shows it"))))
            }
            _ if doubt.is_none() && self.is_printed(found.name) => {
                Some(Cause::Value.doubts("the f-string prints this code as text"))
            }
            Safety::Unsafe { risk } => doubt.or(Some(Cause::Risk.doubts(risk))),
            Safety::Safe => doubt.or_else(|| self.hazard(found)),
        };
        self.pass.withholds(doubt.as_ref())
    }

    /// Something else in the file that the rule's fix may not go well with.
    fn hazard(&self, found: &Match) -> Option<Obstacle> {
        let (hazard, modules) = (found.planned.rule.unsafe_beside.as_ref()?, self.pass.modules);
        let find = || {
            let used = hazards::find(modules, self.file, hazard)?;
            let place = modules.describe(At { file: self.file, span: used.reference.span() });
            Some(Cause::Risk.doubts(format!("{place} uses `{}`: {}", used.path, hazard.reason)))
        };
        self.hazards.borrow_mut().entry(found.planned.rule.id.clone()).or_insert_with(find).clone()
    }

    /// Whether code stands in an `f"{code=}"`.
    fn is_printed(&self, span: Span) -> bool {
        let module = self.rewrite.module();
        module.expressions_at(span).windows(2).any(|pair| {
            let after = Span::new(pair[1].span.end(), pair[0].span.end()).of(&module.text);
            module.source(pair[0].span).starts_with('{') && after.trim_start().starts_with('=')
        })
    }

    pub fn anchor(&self, found: &Match) -> Option<Reference> {
        let module = self.rewrite.module();
        match found.shape {
            Shape::Object { receiver, call, .. } => module.references_in(call.or(receiver)?).into_iter().next(),
            _ => module.reference_of(found.name),
        }
    }

    /// Replaces an expression by a template.
    pub fn substitute(
        &mut self,
        found: &Match,
        site: Span,
        template: &Template,
        fill: &dyn Fn(&str) -> Option<Filler>,
        doubt: Option<Obstacle>,
    ) -> Attempt {
        let Some(anchor) = &self.anchor(found) else { return Attempt::Skipped };
        if let Some(name) = self.rewrite.shadowed_builtin(template, anchor) {
            return Attempt::Left(
                Cause::Indirect.forbids(format!("the fix needs the builtin `{name}`, which this file redefines")),
            );
        }
        if let Some(obstacle) = self.obstacle(found, doubt) {
            return Attempt::Left(obstacle);
        }
        if !self.rewrite.claim(&[site]) {
            return Attempt::Deferred;
        }
        // An alias of the old name has to go once nothing reads it.
        self.rewrite.module().expression(anchor.root()).into_iter().for_each(|name| self.rewrite.discard(name));
        let result = self.rewrite.render(template, anchor, fill);
        self.rewrite.replace_expression(site, result);
        Attempt::Fixed
    }

    fn rename(&mut self, found: &Match, to: &str) -> Attempt {
        let is_made = match found.shape {
            Shape::Import(position) => {
                self.rewrite.redirect_import(found.name, position, &found.path, found.api_length, to)
            }
            Shape::Spelled | Shape::Object { .. } => self.rewrite.claim(&[found.name]) && self.respell(found, to),
            // It follows the import or the assignment that binds it, unless a star import does.
            _ => {
                self.anchor(found).is_some_and(|anchor| self.rewrite.is_starred(&anchor))
                    && found.api_length == found.path.len()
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
    pub fn respell(&mut self, found: &Match, to: &str) -> bool {
        let Some(anchor) = &self.anchor(found) else { return false };
        let (old_parent, new) = (found.path[..found.api_length].rsplit_once('.').unzip().0, to.rsplit_once('.'));
        let last =
            anchor.parts.iter().find(|part| part.end() == found.name.end()).filter(|_| found.name != anchor.root());
        match (last, new) {
            (_, Some((_, name))) if matches!(found.shape, Shape::Object { .. }) => {
                self.rewrite.replace(found.name, name)
            }
            (Some(&last), Some((parent, name))) if Some(parent) == old_parent => self.rewrite.replace(last, name),
            _ => {
                let spelling = self.rewrite.spell(to, anchor);
                self.rewrite.replace(found.name, spelling);
            }
        }
        true
    }
}

pub fn no_fix() -> Attempt {
    Attempt::Left(Cause::NoReplacement.forbids("there is no mechanical fix"))
}
