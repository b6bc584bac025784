//! Applies the rules that depend on a call's arguments, which bind by the old signature.

use super::fixes::{Attempt, no_fix};
use super::matcher::{Match, Shape};
use super::pass::Work;
use crate::base::text::Span;
use crate::edit::{Filler, Surroundings};
use crate::pack::index::Lookup;
use crate::pack::rule::{Action, ArgumentEdit, Impact, RECEIVER};
use crate::program::settings::obstacle::{Cause, Obstacle};
use crate::syntax::arguments::Bound;
use crate::syntax::ast::{Argument, Call, Expr, ExprKind, Passed};
use crate::syntax::lexical::next_token;
use crate::syntax::literal::Literal;
use crate::syntax::signature::{ParameterKind, Signature};
use crate::syntax::template::Template;

/// What becomes of one argument.
#[derive(Default)]
struct Fate<'r> {
    is_dropped: bool,
    /// The keyword to write, where it changes or is new.
    keyword: Option<&'r str>,
    value: Option<&'r Template>,
    /// What is done with the call's result and the value of a dropped argument.
    then: Option<&'r Template>,
}

pub fn hidden() -> Obstacle {
    Cause::Indirect.forbids("the arguments cannot all be matched with their parameters")
}

/// Whether an argument that would be moved or dropped stands where the new signature has another parameter.
fn fills_new_position(call: &Call, bound: &Bound, edits: &[ArgumentEdit], new: Option<&Signature>) -> bool {
    let mut moves =
        edits.iter().filter(|edit| matches!(edit, ArgumentEdit::Keyword { .. } | ArgumentEdit::Drop { .. }));
    moves.any(|edit| {
        let Some(position) = bound.position(edit.subject()) else { return false };
        let Some(parameter) = new.and_then(|new| new.parameters.get(position)) else { return false };
        call.arguments[position].passed == Passed::Position
            && parameter.kind <= crate::syntax::signature::ParameterKind::Either
            && parameter.name != edit.subject()
    })
}

impl<'m> Work<'m> {
    pub fn attempt_call(&mut self, found: &Match, call: &'m Call) -> Attempt {
        let plan = self.pass.modules.plan;
        let signature = |path: &str, release| match plan.pack.index.lookup(path, release) {
            Lookup::Present(entry) => entry.signature,
            _ => None,
        };
        // Code that starts after the change gives its positions their new meaning, and only old keywords are left.
        let is_later =
            matches!(found.planned.rule.action, Action::Arguments { rename: None, .. } | Action::Advice { .. });
        let since =
            plan.start.earliest_for(&found.planned.rule.id).filter(|&from| is_later && from > found.planned.old);
        let old = since.and_then(|from| signature(found.planned.api, from));
        let old = old.or_else(|| signature(found.planned.api, found.planned.old));
        let bound = Bound::new(call, &self.rewrite.module().text, old.as_ref());
        let is_due = |edit: &ArgumentEdit| match edit {
            ArgumentEdit::Keyword { .. } => false,
            ArgumentEdit::Add { .. } => true,
            _ => bound.position(edit.subject()).is_some(),
        };
        // Called through its class, a method may take the object as one argument more.
        let is_unbound = found.planned.is_member && !matches!(found.shape, Shape::Object { .. });
        match &found.planned.rule.action {
            _ if found.planned.impact == Impact::Behaviour
                && old.as_ref().is_some_and(|old| has_too_many(call, old))
                && !is_unbound =>
            {
                Attempt::Skipped
            }
            _ if is_unbound && call.arguments.first().is_some_and(|first| first.passed == Passed::Position) => {
                Attempt::Left(hidden())
            }
            Action::Advice { argument: Some(name) } if bound.position(name).is_some() => no_fix(),
            Action::Advice { .. } if !bound.is_complete => Attempt::Left(hidden()),
            Action::Called(called) => self.move_arguments(found, call, called, old.as_ref()),
            Action::Call { replace } => self.replace_call(found, call, &bound, old.as_ref(), replace),
            Action::Arguments { edits, .. } if since.is_some() && bound.is_complete && !edits.iter().any(is_due) => {
                Attempt::Skipped
            }
            Action::Arguments { rename, edits } => {
                let release = found.planned.rule.change.new_release(plan.pack.index.releases());
                let new = signature(rename.as_deref().unwrap_or(found.planned.api), release);
                if may_pass_unlisted(&bound, old.as_ref(), edits) {
                    return Attempt::Left(hidden());
                }
                let is_ambiguous = rename.is_none() && fills_new_position(call, &bound, edits, new.as_ref());
                if is_ambiguous && let Some(reason) = plan.start_doubt(found.planned.rule) {
                    return Attempt::Left(Cause::Start.forbids(reason));
                }
                match fates(call, &bound, edits, new.as_ref()) {
                    Ok(fates) => self.edit_call(found, call, &bound, &fates, (rename.as_deref(), edits)),
                    Err(obstacle) => Attempt::Left(obstacle),
                }
            }
            _ => Attempt::Skipped,
        }
    }

    fn replace_call(
        &mut self,
        found: &Match,
        call: &'m Call,
        bound: &Bound,
        old: Option<&Signature>,
        template: &Template,
    ) -> Attempt {
        let module = self.rewrite.module();
        let default = |name: &str| Literal::parse(old?.parameter(name)?.default.as_ref()?);
        let fill = |name: &str| match bound.position(name).map(|position| &call.arguments[position]) {
            Some(argument) => Some(Filler::of(module, &argument.value, argument.written)),
            None if name == RECEIVER => {
                receiver(call).map(|object| Filler::of(module, object, written_receiver(call, object, &module.text)))
            }
            None => default(name)
                .map(|value| Filler { code: value.to_string(), is_atom: !value.to_string().starts_with('-') }),
        };
        if !bound.is_complete || template.holes().any(|hole| fill(hole).is_none()) {
            return Attempt::Left(hidden());
        }
        let used: Vec<usize> = template.holes().filter_map(|hole| bound.position(hole)).collect();
        for (position, argument) in call.arguments.iter().enumerate().filter(|(position, _)| !used.contains(position)) {
            let expected = bound.parameters[position].and_then(default);
            if expected.is_none() || expected.as_ref() != argument.value.as_literal() {
                let reason = format!(
                    "`{}` has no place in the new call",
                    module.source(argument.span).lines().next().unwrap_or_default()
                );
                return Attempt::Left(Cause::Value.forbids(reason));
            }
        }
        let acts = |&position: &usize| !call.arguments[position].value.is_plain();
        let is_first_and_once = template.holes().enumerate().all(|(place, hole)| (hole == RECEIVER) == (place == 0));
        let keeps_order = used.iter().copied().filter(acts).eq((0..call.arguments.len()).filter(acts))
            && (is_first_and_once || receiver(call).is_none_or(Expr::is_plain));
        let reason = "arguments that call something would be evaluated in another order, or another number of times";
        self.substitute(
            found,
            call.span,
            template,
            &fill,
            (!keeps_order).then(|| Cause::EvaluationOrder.doubts(reason)),
        )
    }

    fn edit_call(
        &mut self,
        found: &Match,
        call: &'m Call,
        bound: &Bound,
        fates: &[Fate],
        action: (Option<&str>, &[ArgumentEdit]),
    ) -> Attempt {
        let (rename, edits) = action;
        let is_on = |name: &str| {
            bound
                .position(name)
                .is_some_and(|position| call.arguments[position].value.as_literal() != Some(&Literal::Bool(false)))
        };
        let added = edits.iter().filter_map(|edit| match edit {
            ArgumentEdit::Add { name, value, with }
                if bound.position(name).is_none() && with.as_deref().is_none_or(is_on) =>
            {
                Some((name, value))
            }
            _ => None,
        });
        let added: Vec<_> = added.collect();
        let changes = |fate: &Fate| fate.is_dropped || fate.keyword.is_some() || fate.value.is_some();
        if rename.is_none() && added.is_empty() && !fates.iter().any(changes) {
            return Attempt::Skipped;
        }
        let dropped = || {
            call.arguments
                .iter()
                .zip(fates)
                .filter(|(_, fate)| fate.is_dropped && fate.then.is_none())
                .map(|(argument, _)| &argument.value)
        };
        let moved: Vec<_> = call.arguments.iter().zip(fates).filter_map(|(it, fate)| Some((it, fate.then?))).collect();
        let loses_effect = dropped().any(|value| !value.is_plain() && !self.neighbours.is_pure(value));
        let doubt =
            loses_effect.then(|| Cause::EvaluationOrder.doubts("an argument that would be dropped calls something"));
        let may_be_none = moved.iter().any(|(argument, _)| !self.is_written_out(&argument.value));
        let doubt = doubt.or(may_be_none.then(|| Cause::Value.doubts("the value that has to move may be None")));
        if let Some(obstacle) = self.obstacle(found, doubt) {
            return Attempt::Left(obstacle);
        }
        let claimed = if rename.is_some() { Span::new(found.name.start(), call.span.end()) } else { call.parentheses };
        let Some(anchor) = &self.anchor(found).filter(|_| self.rewrite.claim(&[claimed])) else {
            return Attempt::Deferred;
        };
        if let Some(to) = rename {
            self.respell(found, to);
        }
        dropped().for_each(|value| self.rewrite.discard(value));
        for (argument, fate) in call.arguments.iter().zip(fates).filter(|(_, fate)| !fate.is_dropped) {
            match (fate.keyword, argument.passed) {
                (Some(keyword), Passed::Keyword(name)) => self.rewrite.replace(name, keyword),
                (Some(keyword), _) => self.rewrite.replace(Span::at(argument.span.start()), format!("{keyword}=")),
                (None, _) => {}
            }
            if let Some(template) = fate.value {
                let old = Filler::of(self.rewrite.module(), &argument.value, argument.written);
                let new = self.rewrite.render(template, anchor, &|_| Some(old.clone()));
                self.rewrite.replace(argument.written, new.code);
            }
        }
        let written = |(name, value)| format!("{name}={}", self.rewrite.render(value, anchor, &|_| None).code);
        let added: Vec<String> = added.into_iter().map(written).collect();
        self.rewrite.edit_arguments(call, |position| fates[position].is_dropped, &added);
        for (argument, template) in moved {
            let value = Filler::of(self.rewrite.module(), &argument.value, argument.written);
            let tail = self.rewrite.render(template, anchor, &|hole| (hole != RECEIVER).then(|| value.clone()));
            self.rewrite.replace(Span::at(call.span.end()), tail.code);
        }
        Attempt::Fixed
    }

    /// Whether a value is a constant or a list, or a variable that is only given such values.
    fn is_written_out(&self, value: &Expr) -> bool {
        let module = self.rewrite.module();
        let is_display = |value: &Expr| {
            matches!(&value.kind, ExprKind::Sequence(_) | ExprKind::Literal(Literal::Str(_))) && value.is_plain()
        };
        let values = module.assigned_values(value);
        is_display(value) || values.is_some_and(|values| values.into_iter().all(is_display))
    }
}

/// Such a call never fitted the old signature, so it had no meaning that could change.
fn has_too_many(call: &Call, old: &Signature) -> bool {
    let slots = old.parameters.iter().filter(|parameter| parameter.kind <= ParameterKind::Either).count();
    old.parameters.iter().all(|parameter| parameter.kind != ParameterKind::VarPositional)
        && call.arguments.iter().filter(|argument| argument.passed == Passed::Position).count() > slots
}

fn receiver(call: &Call) -> Option<&Expr> {
    match &call.callee.kind {
        ExprKind::Attribute(receiver, _) => Some(receiver),
        _ => None,
    }
}

/// The receiver of a method's call, with its parentheses.
fn written_receiver(call: &Call, receiver: &Expr, text: &str) -> Span {
    let mut end = receiver.span.end();
    while text[next_token(text, end)..].starts_with(')') {
        end = next_token(text, end) + 1;
    }
    Span::new(call.callee.span.start(), end)
}

/// Whether a position that goes to `*args` may stand for an edited parameter that the signature does not list.
fn may_pass_unlisted(bound: &Bound, old: Option<&Signature>, edits: &[ArgumentEdit]) -> bool {
    let is_unlisted = |name| bound.position(name).is_none() && old.is_some_and(|old| old.parameter(name).is_none());
    let mut old_edits = edits.iter().filter(|edit| !matches!(edit, ArgumentEdit::Add { .. }));
    let is_only_an_order = edits.is_empty();
    bound.parameters.contains(&None) && (is_only_an_order || old_edits.any(|edit| is_unlisted(edit.subject())))
}

fn fates<'r>(
    call: &Call,
    bound: &Bound<'r>,
    edits: &'r [ArgumentEdit],
    new: Option<&Signature>,
) -> Result<Vec<Fate<'r>>, Obstacle> {
    let is_seen = |edit: &ArgumentEdit| bound.position(edit.subject()).is_some();
    // A `*` hides only positions, and those do not depend on a parameter's name.
    let hides_keywords = call.arguments.iter().any(|argument| argument.passed == Passed::DoubleStar);
    let is_clear =
        |edit: &ArgumentEdit| is_seen(edit) || !hides_keywords && matches!(edit, ArgumentEdit::Rename { .. });
    if !bound.is_complete && !edits.iter().all(is_clear) {
        return Err(hidden());
    }
    let mut fates: Vec<Fate> = Vec::new();
    let (mut slot, mut needs_keywords) = (0, false);
    for (argument, &parameter) in call.arguments.iter().zip(&bound.parameters) {
        let (mut fate, name) = fate(argument, parameter, edits)?;
        if matches!(argument.passed, Passed::Position | Passed::Star) && !fate.is_dropped {
            // A value passed by position must still reach the parameter that it reached before.
            // After a dropped one it goes by keyword in any case, or a second run would drop the next.
            needs_keywords |= fates.iter().any(|earlier| earlier.is_dropped)
                || edits
                    .iter()
                    .any(|edit| matches!(edit, ArgumentEdit::Keyword { name } if Some(name.as_str()) == parameter))
                || match new.map(|new| new.parameters.get(slot)) {
                    Some(Some(there)) if there.kind <= ParameterKind::Either => {
                        name.is_some_and(|name| name != there.name)
                    }
                    Some(_) => name.is_some(),
                    None => false,
                };
            fate.keyword = if needs_keywords { Some(name.ok_or_else(hidden)?) } else { None };
            slot += 1;
        }
        fates.push(fate);
    }
    Ok(fates)
}

/// What the edits do to an argument, and the name of its parameter afterwards.
fn fate<'r>(
    argument: &Argument,
    parameter: Option<&'r str>,
    edits: &'r [ArgumentEdit],
) -> Result<(Fate<'r>, Option<&'r str>), Obstacle> {
    let mut fate = Fate::default();
    for edit in edits.iter().filter(|edit| Some(edit.subject()) == parameter) {
        match edit {
            ArgumentEdit::Rename { to, .. } => fate.keyword = Some(to),
            ArgumentEdit::Convert { to, value, .. } => (fate.keyword, fate.value) = (to.as_deref(), Some(value)),
            ArgumentEdit::Drop { name, when, then } => {
                fate.is_dropped =
                    when.is_empty() || argument.value.as_literal().is_some_and(|value| when.contains(value));
                if then.is_some() && (when.is_empty() || !fate.is_dropped) {
                    (fate.is_dropped, fate.then) = (true, then.as_ref());
                }
                if !fate.is_dropped {
                    return Err(Cause::Value.forbids(format!("this value of `{name}` has no counterpart")));
                }
            }
            ArgumentEdit::Keyword { .. } | ArgumentEdit::Add { .. } => {}
        }
    }
    let name = fate.keyword.or(parameter);
    Ok((fate, name))
}
