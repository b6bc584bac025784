//! Tries a rule's action at a match, and says what stands in its way.

use rustc_hash::{FxHashMap, FxHashSet};

use super::code::Search;
use super::hazards;
use super::holes::Holes;
use super::matcher::{Match, Shape};
use super::pass::{Attempt, Fixed, Work};
use crate::base::obstacle::{Cause, Obstacle, PLACE};
use crate::base::text::Span;
use crate::edit::render::Filler;

use crate::infer::value::{InFile, Value};
use crate::pack::pattern::{Code, MATCH, Pattern};
use crate::pack::rule::{Action, Change, Safety};
use crate::semantic::module::Module;
use crate::semantic::scopes::BindingKind;
use crate::semantic::scopes::Reference;
use crate::syntax::ast::Argument;
use crate::syntax::ast::{Expr, Stmt, StmtKind};
use crate::syntax::literal::Literal;
use crate::syntax::template::Template;

const RECORD_SETTLES: &str = "`msmigrate record` would settle it";
pub const REORDERED: &str =
    "arguments that call something would be evaluated in another order, or another number of times";

impl<'p> Work<'_, 'p> {
    pub fn rules(&mut self, matches: &[Match<'p>], earlier: &[Fixed]) {
        let program = self.pass.infer.program;
        let done: FxHashSet<(&str, Span)> = earlier
            .iter()
            .map(|fixed| (fixed.finding.rule.as_str(), fixed.finding.before))
            .collect();
        let mut told: FxHashMap<usize, usize> = FxHashMap::default();
        for found in matches.iter().filter(|found| found.planned.selected) {
            let rule = found.planned.rule;
            let is_done = matches!(
                rule.action,
                Action::Arguments { rename: None, .. } | Action::Convert(_)
            ) && done
                .contains(&(rule.id.as_str(), program.original(self.at(found.name))));
            // The advice for a member says more than that for its module.
            let is_told = matches!(
                (&rule.pattern, &rule.action),
                (Pattern::Name, Action::Report)
            ) && told
                .get(&found.name.start())
                .is_some_and(|&length| length > found.api_length);
            if is_done || is_told {
                continue;
            }
            let api = found.path[..found.api_length].to_owned();
            match self.attempt(found, matches) {
                Attempt::Fixed => self.record_fixes([self.finding(found.planned, found.name)]),
                Attempt::Left(obstacle) => {
                    told.entry(found.name.start()).or_insert(found.api_length);
                    self.unsettled.push((api, Some(obstacle.clone())));
                    self.leave(found.planned, found.name, obstacle, None);
                }
                Attempt::Deferred => self.unsettled.push((api, None)),
                Attempt::Skipped => {}
            }
        }
    }

    fn attempt(&mut self, found: &Match<'p>, matches: &[Match<'p>]) -> Attempt {
        let rule = found.planned.rule;
        let site = match (&rule.action, found.site) {
            (Action::Rename { to }, _) => return self.attempt_rename(found, matches, to),
            (Action::Report, None) => return no_fix(),
            (_, None) => return Attempt::Left(not_a_call()),
            (_, Some(site)) => site,
        };
        if let (Pattern::Call, Some(call)) = (&rule.pattern, self.module.call(site))
            && let Some(attempt) = self.attempt_call(found, call)
        {
            return attempt;
        }
        match &rule.action {
            Action::Replace(template) => self.replace_site(found, site, template),
            Action::Convert(conversions) => self.convert(found, conversions),
            Action::Delete => self.delete(found, site),
            Action::Append { statement, test } => {
                self.append(found, site, statement, test.as_ref())
            }
            _ => no_fix(),
        }
    }

    /// What stands in the way of a fix that the site itself allows, perhaps with a doubt.
    pub fn obstacle(&self, found: &Match<'p>, doubt: Option<Obstacle>) -> Option<Obstacle> {
        let incompatibility = self.pass.infer.plan.incompatibility(found.planned);
        let incompatibility = incompatibility.map(|reason| Cause::Compatible.forbids(reason));
        let doubt = self
            .prohibition(found)
            .or(incompatibility)
            .or(doubt)
            .or_else(|| self.doubt(found));
        self.pass.withholds(doubt.as_ref())
    }

    /// The same for a fix that runs only where the target's name exists.
    pub fn obstacle_to_guarded(&self, found: &Match<'p>) -> Option<Obstacle> {
        self.pass.withholds(
            self.prohibition(found)
                .or_else(|| self.doubt(found))
                .as_ref(),
        )
    }

    fn prohibition(&self, found: &Match<'p>) -> Option<Obstacle> {
        let (infer, rule) = (self.pass.infer, found.planned.rule);
        if let Some(refusal) = self.pass.refusals.of(self.at(found.name), &rule.id) {
            return Some(refusal);
        }
        if !found.planned.can_fix {
            return Some(
                Cause::NoReplacement
                    .forbids("its replacement does not exist in the target release"),
            );
        }
        if rule.pins_defaults() && !infer.plan.keep_defaults {
            return Some(Cause::Default.forbids("it relies on the default"));
        }
        let start_doubt = infer
            .plan
            .start_doubt(rule)
            .filter(|_| matches!(rule.change, Change::Meaning(_)));
        if let Some(reason) = infer
            .plan
            .target_doubt(rule)
            .filter(|_| rule.last_seen.is_some())
            .or(start_doubt)
        {
            return Some(Cause::Start.forbids(reason));
        }
        if let Some(reason) = infer.plan.reuse_doubt(rule) {
            return Some(Cause::Start.forbids(reason));
        }
        if !found.is_certain {
            return Some(Cause::Indirect.forbids("the name may also mean something else here"));
        }
        if let Some(kinds) = self.kinds_seen(found).filter(|_| !rule.any_receiver) {
            return Some(Cause::Value.forbids(format!(
                "the recorded run saw both kinds of value here: {kinds}"
            )));
        }
        let global = self
            .module
            .reference_of(found.name)
            .map(|read| self.module.source(read.root()));
        let patch = infer
            .patch_of(&found.path)
            .or_else(|| infer.patch_of_global(self.file, global?))?;
        Some(
            Cause::Indirect
                .forbids(format!("{PLACE} replaces what is used here"))
                .at(patch),
        )
    }

    /// What a recorded run saw at a part of the site, if the rule fits only some of it.
    fn kinds_seen(&self, found: &Match<'p>) -> Option<String> {
        let parts: Vec<&Expr> = match found.shape {
            Shape::Object {
                receiver,
                is_sure: false,
            } => receiver.into_iter().collect(),
            _ if found.is_typed => return None,
            _ => found
                .holes
                .parts()
                .filter_map(|filling| filling.value)
                .collect(),
        };
        let mut observed = parts.into_iter().filter_map(|node| {
            self.pass.infer.observed(InFile {
                file: self.file,
                node,
            })
        });
        let seen = observed.find(|seen| seen.len() > 1)?;
        Some(
            seen.iter()
                .map(ToString::to_string)
                .collect::<Vec<_>>()
                .join(", "),
        )
    }

    fn doubt(&self, found: &Match<'p>) -> Option<Obstacle> {
        let rule = found.planned.rule;
        if matches!(found.shape, Shape::Object { is_sure: false, .. })
            && !self.fits_namesakes(found)
        {
            let class = found
                .planned
                .api
                .rsplit('.')
                .nth(usize::from(found.planned.is_member))
                .unwrap_or_default();
            let odds = if found.is_namesake {
                "may be"
            } else {
                "is likely"
            };
            let reason =
                format!("the object {odds} a `{class}`, but nothing shows it; {RECORD_SETTLES}");
            return Some(Cause::Receiver.doubts(reason));
        }
        if !found.is_typed && !rule.any_receiver {
            return Some(Cause::Receiver.doubts(
                "the values here may be of the kind that changed, but nothing shows that all are",
            ));
        }
        let call = self.module.call_of(found.name);
        if call.is_some_and(|call| found.holes.has_receiver_in(call)) {
            return Some(Cause::Receiver.doubts(
                "the method is called through its class, perhaps to avoid a subclass's own",
            ));
        }
        if self.is_printed(found.name) {
            return Some(Cause::Value.doubts("the f-string prints this code as text"));
        }
        match &rule.safety {
            Safety::Unsafe { risk } => Some(Cause::Risk.doubts(risk)),
            Safety::Safe => {
                let hazard = rule.unsafe_beside.as_ref()?;
                let mut known = self.hazards.borrow_mut();
                known
                    .entry(rule.id.clone())
                    .or_insert_with(|| hazards::find(self.pass.infer, self.file, hazard))
                    .clone()
            }
        }
    }

    /// The rule answers for the namesakes of its method in other libraries, but not for those of the project.
    fn fits_namesakes(&self, found: &Match<'p>) -> bool {
        if !found.planned.rule.any_receiver {
            return false;
        }
        if !found.is_namesake {
            return true;
        }
        let name = self.module.source(found.name);
        let defines_it = |(_, module): (_, &Module)| {
            module.bindings_named(name).iter().any(|binding| {
                matches!(binding.kind, BindingKind::Function) && !binding.scope.is_module()
            })
        };
        // A table or a query takes the name of a column where an array takes a number.
        let call = found.site.and_then(|site| self.module.call(site));
        let is_number = |argument: &'p Argument| {
            let values = self.pass.infer.values(InFile {
                file: self.file,
                node: &argument.value,
            });
            values.iter().all(|value| {
                matches!(
                    value,
                    Value::Constant(Literal::Int(_) | Literal::Bool(_)) | Value::Plain("int")
                )
            })
        };
        call.is_some_and(|call| call.arguments.iter().all(is_number))
            && !self.pass.infer.program.modules().any(defines_it)
    }

    /// Whether code stands in an `f"{code=}"`.
    fn is_printed(&self, span: Span) -> bool {
        self.module.expressions_at(span).windows(2).any(|pair| {
            let after = Span::new(pair[1].span.end(), pair[0].span.end()).of(&self.module.text);
            self.module.source(pair[0].span).starts_with('{') && after.trim_start().starts_with('=')
        })
    }

    /// The reference beside which new names are spelled.
    pub fn anchor(&self, found: &Match<'p>) -> Option<&'p Reference> {
        let around = match found.shape {
            Shape::Object { receiver, .. } => {
                found.site.or(receiver.map(|receiver| receiver.span))?
            }
            _ => found.name,
        };
        self.module.references_in(around).first()
    }

    /// The anchor for writing these templates, or what comes of the attempt if they cannot be written.
    fn prepare(
        &self,
        found: &Match<'p>,
        templates: &[&Template],
        doubt: Option<Obstacle>,
    ) -> Result<&'p Reference, Attempt> {
        let anchor = self.anchor(found).ok_or_else(no_fix)?;
        if let Some(name) = templates
            .iter()
            .find_map(|template| self.rewrite.shadowed_builtin(template, anchor))
        {
            let reason = format!("the fix needs the builtin `{name}`, which this file redefines");
            return Err(Attempt::Left(Cause::Indirect.forbids(reason)));
        }
        self.obstacle(found, doubt)
            .map_or(Ok(anchor), |obstacle| Err(Attempt::Left(obstacle)))
    }

    /// Replaces an expression by a template.
    pub fn substitute(
        &mut self,
        found: &Match<'p>,
        site: Span,
        template: &Template,
        fill: &dyn Fn(&str) -> Option<Filler>,
        doubt: Option<Obstacle>,
    ) -> Attempt {
        let anchor = match self.prepare(found, &[template], doubt) {
            Ok(anchor) => anchor,
            Err(attempt) => return attempt,
        };
        if !self.rewrite.claim(&[site]) {
            return Attempt::Deferred;
        }
        // An alias of the old name has to go once nothing reads it.
        if let Some(name) = self.module.expression(anchor.root()) {
            self.rewrite.discard(name);
        }
        let result = self.rewrite.render(template, anchor, fill);
        self.rewrite.replace_expression(site, result);
        Attempt::Fixed
    }

    pub fn search<'s>(&'s self, found: &Match<'p>, code: &'s Code) -> Search<'s, 'p> {
        Search {
            infer: self.pass.infer,
            planned: found.planned,
            file: self.file,
            module: self.module,
            code,
        }
    }

    fn replace_site(&mut self, found: &Match<'p>, site: Span, template: &Template) -> Attempt {
        let wraps = template.holes().any(|hole| hole == MATCH);
        let code = Code::parse(&template.source).ok().filter(|_| wraps);
        if code.is_some_and(|code| {
            self.search(found, &code)
                .around(site, &found.holes)
                .is_some()
        }) {
            return Attempt::Skipped;
        }
        let Some(used) = template
            .holes()
            .map(|hole| found.holes.get(hole))
            .collect::<Option<Vec<_>>>()
        else {
            return Attempt::Left(hidden());
        };
        let kept: Vec<Span> = used
            .iter()
            .filter(|filling| filling.acts())
            .map(|filling| filling.written)
            .collect();
        let is_lost = found.holes.parts().any(|filling| {
            let is_kept = kept.iter().any(|span| span.contains(filling.written));
            filling.acts() && site.contains(filling.written) && !is_kept
        });
        let keeps_order = kept.is_sorted_by(|one, next| one.end() <= next.start()) && !is_lost;
        let doubt = (!keeps_order).then(|| Cause::EvaluationOrder.doubts(REORDERED));
        let module = self.module;
        self.substitute(
            found,
            site,
            template,
            &|hole| found.holes.filler(hole, module),
            doubt,
        )
    }

    fn convert(&mut self, found: &Match<'p>, conversions: &[(String, Template)]) -> Attempt {
        let mut changes = Vec::new();
        for (hole, template) in conversions {
            changes.extend(
                found
                    .holes
                    .get(hole)
                    .map(|filling| (hole, filling.written, template)),
            );
        }
        let templates: Vec<&Template> = changes.iter().map(|(.., template)| *template).collect();
        if changes.is_empty()
            || templates
                .iter()
                .any(|template| !fills_all(&found.holes, template))
        {
            return Attempt::Left(hidden());
        }
        let repeats = changes.iter().any(|(own, _, template)| {
            let acting = template
                .holes()
                .filter(|hole| found.holes.get(hole).is_some_and(|filling| filling.acts()));
            acting
                .enumerate()
                .any(|(count, hole)| count > 0 || hole != *own)
        });
        let anchor = match self.prepare(
            found,
            &templates,
            repeats.then(|| Cause::EvaluationOrder.doubts(REORDERED)),
        ) {
            Ok(anchor) => anchor,
            Err(attempt) => return attempt,
        };
        let spans: Vec<Span> = changes.iter().map(|(_, span, _)| *span).collect();
        if !self.rewrite.claim(&spans) {
            return Attempt::Deferred;
        }
        let module = self.module;
        for (_, span, template) in changes {
            let new = self
                .rewrite
                .render(template, anchor, &|hole| found.holes.filler(hole, module));
            self.rewrite.replace_expression(span, new);
        }
        Attempt::Fixed
    }

    fn delete(&mut self, found: &Match<'p>, site: Span) -> Attempt {
        let Some(place) = self
            .module
            .place(site)
            .filter(|place| place.statement().span == site)
        else {
            return Attempt::Left(Cause::NotAStatement.forbids("its result is used"));
        };
        let acts = found.holes.parts().any(|filling| filling.acts());
        let doubt =
            acts.then(|| Cause::EvaluationOrder.doubts("a part of the statement calls something"));
        if let Some(obstacle) = self.obstacle(found, doubt) {
            return Attempt::Left(obstacle);
        }
        if !self.rewrite.claim(&[site]) {
            return Attempt::Deferred;
        }
        self.rewrite.remove(place);
        Attempt::Fixed
    }

    fn append(
        &mut self,
        found: &Match<'p>,
        site: Span,
        template: &Template,
        test: Option<&Template>,
    ) -> Attempt {
        let Some(place) = self.module.place(site) else {
            return no_fix();
        };
        if place
            .block
            .get(place.index + 1)
            .is_some_and(|next| self.is_appended(found, next, template, test))
        {
            return Attempt::Skipped;
        }
        let own = place.statement();
        let templates: Vec<&Template> = test.into_iter().chain([template]).collect();
        let goes_on = matches!(
            own.kind(),
            StmtKind::Expr(_) | StmtKind::Assign { .. } | StmtKind::Update { .. }
        );
        let has_room = test.is_none() || self.rewrite.has_own_lines(own.span);
        let is_filled = templates
            .iter()
            .all(|template| fills_all(&found.holes, template));
        if !goes_on || !has_room || !is_filled || !self.module.runs_once_with_statement(site) {
            return Attempt::Left(
                Cause::NotAStatement.forbids("no statement can follow it each time that it runs"),
            );
        }
        let mut holes = templates.iter().flat_map(|template| template.holes());
        let acts = holes.any(|hole| found.holes.get(hole).is_some_and(|filling| filling.acts()));
        let anchor = match self.prepare(
            found,
            &templates,
            acts.then(|| Cause::EvaluationOrder.doubts(REORDERED)),
        ) {
            Ok(anchor) => anchor,
            Err(attempt) => return attempt,
        };
        let module = self.module;
        let fill = |hole: &str| found.holes.filler(hole, module);
        let mut statement = self.rewrite.render(template, anchor, &fill).code;
        if let Some(test) = test {
            let test = self.rewrite.render(test, anchor, &fill).code;
            statement = self.rewrite.conditional(own.span, &test, &statement);
        }
        self.rewrite.insert_after(place, statement);
        Attempt::Fixed
    }

    /// Whether a statement is the one to append, by itself or as the first under an `if` with this test.
    fn is_appended(
        &self,
        found: &Match<'p>,
        next: &'p Stmt,
        template: &Template,
        test: Option<&Template>,
    ) -> bool {
        let Ok(code) = Code::parse(&template.source) else {
            return false;
        };
        let is_it = |statement| {
            self.search(found, &code)
                .statement(statement, &found.holes)
                .is_some()
        };
        let (StmtKind::If(arms), Some(Ok(test))) =
            (next.kind(), test.map(|test| Code::parse(&test.source)))
        else {
            return is_it(next);
        };
        let Some((own, first)) = arms
            .first()
            .and_then(|arm| arm.test.as_ref().zip(arm.body.first()))
        else {
            return false;
        };
        self.search(found, &test)
            .expression(own, &found.holes)
            .is_some()
            && is_it(first)
    }
}

fn fills_all(holes: &Holes, template: &Template) -> bool {
    template.holes().all(|hole| holes.get(hole).is_some())
}

pub fn no_fix() -> Attempt {
    Attempt::Left(Cause::NoReplacement.forbids("there is no mechanical fix"))
}

pub fn hidden() -> Obstacle {
    Cause::Indirect.forbids("the arguments cannot all be matched with their parameters")
}

pub fn not_a_call() -> Obstacle {
    Cause::Indirect.forbids("only a direct call can be rewritten, and this is not one")
}
