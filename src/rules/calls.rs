//! Applies the rules that depend on a call's arguments, which bind by the old signature.

use super::fixes::{REORDERED, hidden, no_fix, not_a_call};
use super::holes::Holes;
use super::matcher::{Match, Shape, old_signature, starts_later};
use super::pass::{Attempt, Work};
use crate::base::obstacle::{Cause, Obstacle};
use crate::base::text::Span;
use crate::edit::render::Filler;
use crate::infer::value::{InFile, Value};
use crate::pack::pattern::{API, Code, MATCH, RECEIVER};
use crate::pack::rule::{Action, ArgumentEdit, Change};
use crate::syntax::arguments::Bound;
use crate::syntax::ast::{Argument, Call, Expr, ExprKind, Passed};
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

impl Fate<'_> {
    fn changes(&self) -> bool {
        self.is_dropped || self.keyword.is_some() || self.value.is_some()
    }
}

/// The keywords that a call has to gain.
fn additions<'r>(
    call: &Call,
    bound: &Bound,
    old: Option<&Signature>,
    edits: &'r [ArgumentEdit],
) -> Vec<(&'r str, &'r Template)> {
    let is_on = |name: &str| match bound.position(name) {
        Some(position) => {
            call.arguments[position].value.as_literal() != Some(&Literal::Bool(false))
        }
        None => old.and_then(|old| old.parameter(name)?.default.as_deref()) == Some("True"),
    };
    let mut added = Vec::new();
    for edit in edits {
        if let ArgumentEdit::Add { name, value, with } = edit
            && bound.position(name).is_none()
            && with.as_deref().is_none_or(is_on)
        {
            added.push((name.as_str(), value));
        }
    }
    added
}

/// Whether an argument that would be moved or dropped stands where the new signature has another parameter.
fn fills_new_position(
    call: &Call,
    bound: &Bound,
    edits: &[ArgumentEdit],
    new: Option<&Signature>,
) -> bool {
    let mut moves = edits.iter().filter(|edit| {
        matches!(
            edit,
            ArgumentEdit::Keyword { .. } | ArgumentEdit::Drop { .. }
        )
    });
    moves.any(|edit| {
        let Some(position) = bound.position(edit.subject()) else {
            return false;
        };
        let Some(parameter) = new.and_then(|new| new.parameters.get(position)) else {
            return false;
        };
        call.arguments[position].passed == Passed::Position
            && parameter.kind <= ParameterKind::Either
            && parameter.name != edit.subject()
    })
}

impl<'p> Work<'_, 'p> {
    /// None for an action that does the same at a call as at any other site.
    pub fn attempt_call(&mut self, found: &Match<'p>, call: &'p Call) -> Option<Attempt> {
        let (plan, rule) = (self.pass.infer.plan, found.planned.rule);
        if matches!(found.shape, Shape::Partial) {
            return Some(self.edit_keywords(found, call));
        }
        let old = old_signature(plan, found.planned);
        let is_unbound = found.planned.is_member && !matches!(found.shape, Shape::Object { .. });
        if is_unbound
            && call
                .arguments
                .first()
                .is_some_and(|first| first.passed == Passed::Position)
        {
            return Some(self.through_class(found, call, old.as_ref()));
        }
        if matches!(rule.change, Change::Meaning(_))
            && old.as_ref().is_some_and(|old| has_too_many(call, old))
        {
            return Some(Attempt::Skipped);
        }
        let bound = Bound::new(call, &self.module.text, old.as_ref());
        Some(match &rule.action {
            Action::Report if !found.is_typed && !bound.is_complete => Attempt::Left(hidden()),
            Action::Called(called) => self.move_arguments(found, call, called, old.as_ref()),
            Action::Replace(template) if !template.holes().any(|hole| hole == MATCH) => {
                self.replace_call(found, call, &bound, old.as_ref(), template)
            }
            Action::Arguments { rename, edits } => {
                self.apply_edits(found, call, old.as_ref(), rename.as_deref(), edits)
            }
            _ => return None,
        })
    }

    /// Whether a call with `**` only needs keywords renamed, and is seen to pass none of them.
    fn hides_nothing_edited(&self, call: &'p Call, edits: &[ArgumentEdit]) -> bool {
        let mut keywords = Vec::new();
        for argument in call
            .arguments
            .iter()
            .filter(|argument| argument.passed == Passed::DoubleStar)
        {
            let Some(entries) = self.pass.infer.entries(InFile {
                file: self.file,
                node: &argument.value,
            }) else {
                return false;
            };
            keywords.extend(entries.into_iter().map(|(keyword, _)| keyword));
        }
        let is_idle = |edit: &ArgumentEdit| {
            let is_keyword =
                |argument: &Argument| argument.keyword(&self.module.text) == Some(edit.subject());
            matches!(edit, ArgumentEdit::Rename { .. })
                && !keywords.contains(&edit.subject())
                && !call.arguments.iter().any(is_keyword)
        };
        // A later position may have moved.
        let has_one_position = call
            .arguments
            .iter()
            .skip(1)
            .all(|argument| !matches!(argument.passed, Passed::Position | Passed::Star));
        !keywords.is_empty() && has_one_position && !edits.is_empty() && edits.iter().all(is_idle)
    }

    fn apply_edits(
        &mut self,
        found: &Match<'p>,
        call: &'p Call,
        old: Option<&Signature>,
        rename: Option<&str>,
        edits: &[ArgumentEdit],
    ) -> Attempt {
        let (plan, rule) = (self.pass.infer.plan, found.planned.rule);
        let bound = Bound::new(call, &self.module.text, old);
        let is_due = |edit: &ArgumentEdit| match edit {
            ArgumentEdit::Keyword { .. } => false,
            ArgumentEdit::Add { .. } => true,
            _ => bound.position(edit.subject()).is_some(),
        };
        if starts_later(plan, found.planned) && bound.is_complete && !edits.iter().any(is_due) {
            return Attempt::Skipped;
        }
        if rename.is_none() && self.hides_nothing_edited(call, edits) {
            return Attempt::Skipped;
        }
        if may_pass_unlisted(call, &bound, old, edits) {
            return Attempt::Left(hidden());
        }
        let release = rule.change.new_release(plan.pack.index.releases());
        let new = plan
            .pack
            .index
            .signature(rename.unwrap_or(found.planned.api), release);
        let is_ambiguous =
            rename.is_none() && fills_new_position(call, &bound, edits, new.as_ref());
        if is_ambiguous && let Some(reason) = plan.start_doubt(rule) {
            return Attempt::Left(Cause::Start.forbids(reason));
        }
        // The successor's own rules will read the new call as one that was written for the start.
        let index = &plan.pack.index;
        let mut earlier = Vec::new();
        if let Some(successor) = rename {
            let before = index.releases().iter().filter(|&other| other < plan.to);
            let crossed = before.filter(|&other| plan.from.is_none_or(|from| from <= other));
            earlier.extend(crossed.filter_map(|other| index.signature(successor, other)));
        }
        match fates(call, &bound, edits, new.as_ref(), &earlier) {
            Ok(fates) => self.edit_call(
                found,
                call,
                &fates,
                rename,
                &additions(call, &bound, old, edits),
            ),
            Err(obstacle) => Attempt::Left(obstacle),
        }
    }

    /// In `partial(f, a=1)`, and in a call of its result, only the keywords are known.
    fn edit_keywords(&mut self, found: &Match<'p>, call: &'p Call) -> Attempt {
        let edits = match &found.planned.rule.action {
            Action::Arguments {
                rename: None,
                edits,
            } => edits,
            Action::Report => return no_fix(),
            _ => return Attempt::Left(not_a_call()),
        };
        let mut fates = Vec::new();
        for argument in &call.arguments {
            match fate(argument, argument.keyword(&self.module.text), edits) {
                Ok((fate, _)) if fate.then.is_none() => fates.push(fate),
                _ => return Attempt::Left(not_a_call()),
            }
        }
        if fates.iter().any(Fate::changes)
            && !edits
                .iter()
                .all(|edit| matches!(edit, ArgumentEdit::Rename { .. }))
        {
            return Attempt::Left(not_a_call());
        }
        self.edit_call(found, call, &fates, None, &[])
    }

    /// In `Class.method(x, ...)`, the index does not tell whether `x` is the object or the method is static.
    fn through_class(&self, found: &Match<'p>, call: &'p Call, old: Option<&Signature>) -> Attempt {
        let Action::Arguments {
            rename: None,
            edits,
        } = &found.planned.rule.action
        else {
            return Attempt::Left(hidden());
        };
        let first = self.pass.infer.values(InFile {
            file: self.file,
            node: &call.arguments[0].value,
        });
        let is_object = first
            .iter()
            .any(|value| matches!(value, Value::Object(_) | Value::Instance { .. }));
        let rest = Call {
            arguments: call.arguments[1..].into(),
            ..call.clone()
        };
        let bound = Bound::new(&rest, &self.module.text, old);
        let new = self
            .pass
            .infer
            .plan
            .pack
            .index
            .signature(found.planned.api, self.pass.infer.plan.to);
        let only_renames = !edits.is_empty()
            && edits
                .iter()
                .all(|edit| matches!(edit, ArgumentEdit::Rename { .. }));
        if only_renames
            && fates(&rest, &bound, edits, new.as_ref(), &[])
                .is_ok_and(|fates| !fates.iter().any(Fate::changes))
        {
            return Attempt::Skipped;
        }
        let is_passed = |edit: &ArgumentEdit| {
            !matches!(edit, ArgumentEdit::Add { .. }) && bound.position(edit.subject()).is_some()
        };
        if is_object
            && bound.is_complete
            && !edits.iter().any(is_passed)
            && additions(&rest, &bound, old, edits).is_empty()
        {
            return Attempt::Skipped;
        }
        Attempt::Left(hidden())
    }

    fn replace_call(
        &mut self,
        found: &Match<'p>,
        call: &'p Call,
        bound: &Bound,
        old: Option<&Signature>,
        template: &Template,
    ) -> Attempt {
        let module = self.module;
        let default = |name: &str| Literal::parse(old?.parameter(name)?.default.as_ref()?);
        let written_default = |name: &str| {
            let code = default(name)?.to_string();
            Some(Filler {
                is_atom: !code.starts_with('-'),
                code,
            })
        };
        let fill = |name: &str| {
            found
                .holes
                .filler(name, module)
                .or_else(|| written_default(name))
        };
        if !bound.is_complete || template.holes().any(|hole| fill(hole).is_none()) {
            return Attempt::Left(hidden());
        }
        let used: Vec<usize> = template
            .holes()
            .filter_map(|hole| bound.position(hole))
            .collect();
        for (position, argument) in call
            .arguments
            .iter()
            .enumerate()
            .filter(|(position, _)| !used.contains(position))
        {
            let expected = bound.parameters[position].and_then(default);
            if expected.is_none() || expected.as_ref() != argument.value.as_literal() {
                let reason = format!(
                    "`{}` has no place in the new call",
                    module
                        .source(argument.span)
                        .lines()
                        .next()
                        .unwrap_or_default()
                );
                return Attempt::Left(Cause::Value.forbids(reason));
            }
        }
        let acts = |&position: &usize| !call.arguments[position].value.is_plain();
        let is_first_and_once = template
            .holes()
            .enumerate()
            .all(|(place, hole)| (hole == RECEIVER || hole == API) == (place == 0));
        let keeps_order = used
            .iter()
            .copied()
            .filter(acts)
            .eq((0..call.arguments.len()).filter(acts))
            && (is_first_and_once || call.callee.is_plain());
        self.substitute(
            found,
            call.span,
            template,
            &fill,
            (!keeps_order).then(|| Cause::EvaluationOrder.doubts(REORDERED)),
        )
    }

    fn edit_call(
        &mut self,
        found: &Match<'p>,
        call: &'p Call,
        fates: &[Fate],
        rename: Option<&str>,
        added: &[(&str, &Template)],
    ) -> Attempt {
        if rename.is_none() && added.is_empty() && !fates.iter().any(Fate::changes) {
            return Attempt::Skipped;
        }
        let dropped = || {
            call.arguments
                .iter()
                .zip(fates)
                .filter(|(_, fate)| fate.is_dropped && fate.then.is_none())
                .map(|(argument, _)| &argument.value)
        };
        let mut moved: Vec<_> = call
            .arguments
            .iter()
            .zip(fates)
            .filter_map(|(it, fate)| Some((it, fate.then?)))
            .collect();
        moved.retain(|(argument, then)| !self.is_followed_by(found, call, &argument.value, then));
        let loses_effect = dropped().any(|value| !self.pass.is_pure(self.file, value));
        let doubt = loses_effect.then(|| {
            Cause::EvaluationOrder.doubts("an argument that would be dropped calls something")
        });
        let may_be_none = moved
            .iter()
            .any(|(argument, _)| !self.is_written_out(&argument.value));
        let doubt = doubt
            .or(may_be_none.then(|| Cause::Value.doubts("the value that has to move may be None")));
        if let Some(obstacle) = self.obstacle(found, doubt) {
            return Attempt::Left(obstacle);
        }
        let claimed = if rename.is_some() {
            Span::new(found.name.start(), call.span.end())
        } else {
            call.parentheses
        };
        let Some(anchor) = self
            .anchor(found)
            .filter(|_| self.rewrite.claim(&[claimed]))
        else {
            return Attempt::Deferred;
        };
        if let Some(to) = rename {
            self.respell(found, to);
        }
        dropped().for_each(|value| self.rewrite.discard(value));
        for (argument, fate) in call
            .arguments
            .iter()
            .zip(fates)
            .filter(|(_, fate)| !fate.is_dropped)
        {
            match (fate.keyword, argument.passed) {
                (Some(keyword), Passed::Keyword(name)) => self.rewrite.replace(name, keyword),
                (Some(keyword), _) => self
                    .rewrite
                    .replace(Span::at(argument.span.start()), format!("{keyword}=")),
                (None, _) => {}
            }
            if let Some(template) = fate.value {
                let old = Filler::of(self.module, &argument.value, argument.written);
                let new = self
                    .rewrite
                    .render(template, anchor, &|_| Some(old.clone()));
                self.rewrite.replace(argument.written, new.code);
            }
        }
        let written = |&(name, value): &(&str, &Template)| {
            format!(
                "{name}={}",
                self.rewrite.render(value, anchor, &|_| None).code
            )
        };
        let added: Vec<String> = added.iter().map(written).collect();
        self.rewrite
            .edit_arguments(call, |position| fates[position].is_dropped, &added);
        for (argument, template) in moved {
            let value = Filler::of(self.module, &argument.value, argument.written);
            let tail = self.rewrite.render(template, anchor, &|hole| {
                (hole != RECEIVER).then(|| value.clone())
            });
            self.rewrite.replace(Span::at(call.span.end()), tail.code);
        }
        Attempt::Fixed
    }

    /// Whether the call's result is already given to `then` with this value, at once or by the next statement.
    fn is_followed_by(
        &self,
        found: &Match<'p>,
        call: &'p Call,
        value: &'p Expr,
        then: &Template,
    ) -> bool {
        let mut given = Holes::default();
        given.fill("value", value);
        let Some(result) = self
            .module
            .expression(call.span)
            .filter(|_| value.is_plain())
        else {
            return false;
        };
        let Some(place) = self.module.place(call.span) else {
            return false;
        };
        let (source, start) = match place
            .statement()
            .as_assignment()
            .zip(place.block.get(place.index + 1))
        {
            Some(((target, whole), next)) if whole.span == call.span => {
                given.fill(RECEIVER, target);
                (format!("${RECEIVER} = {}", then.source), next.span)
            }
            _ => {
                given.fill(MATCH, result);
                (then.source.replace(RECEIVER, MATCH), call.span)
            }
        };
        Code::parse(&source)
            .is_ok_and(|code| self.search(found, &code).around(start, &given).is_some())
    }

    /// Whether a value is a constant or a list, or a variable that is only given such values.
    fn is_written_out(&self, value: &Expr) -> bool {
        fn is_display(value: &Expr) -> bool {
            match &value.kind {
                ExprKind::Sequence(_) | ExprKind::Literal(Literal::Str(_)) => value.is_plain(),
                // What is added to a list is a list.
                ExprKind::Operation(sign, sides) if sign.as_str() == "+" => {
                    value.is_plain() && sides.iter().any(is_display)
                }
                _ => false,
            }
        }
        let values = self.module.assigned_values(value);
        is_display(value) || values.is_some_and(|values| values.into_iter().all(is_display))
    }
}

/// Such a call never fitted the old signature, so it had no meaning that could change.
fn has_too_many(call: &Call, old: &Signature) -> bool {
    let slots = old
        .parameters
        .iter()
        .filter(|parameter| parameter.kind <= ParameterKind::Either)
        .count();
    old.parameters
        .iter()
        .all(|parameter| parameter.kind != ParameterKind::VarPositional)
        && call
            .arguments
            .iter()
            .filter(|argument| argument.passed == Passed::Position)
            .count()
            > slots
}

/// Whether a position that goes to `*args` may stand for an edited parameter that the signature does not list.
fn may_pass_unlisted(
    call: &Call,
    bound: &Bound,
    old: Option<&Signature>,
    edits: &[ArgumentEdit],
) -> bool {
    let is_unlisted = |name| {
        bound.position(name).is_none() && old.is_some_and(|old| old.parameter(name).is_none())
    };
    let mut old_edits = edits
        .iter()
        .filter(|edit| !matches!(edit, ArgumentEdit::Add { .. }));
    let is_only_an_order = edits.is_empty();
    let mut filled = call.arguments.iter().zip(&bound.parameters);
    let has_loose_position = filled
        .any(|(argument, parameter)| parameter.is_none() && argument.passed != Passed::DoubleStar);
    has_loose_position && (is_only_an_order || old_edits.any(|edit| is_unlisted(edit.subject())))
}

fn fates<'r>(
    call: &Call,
    bound: &Bound<'r>,
    edits: &'r [ArgumentEdit],
    new: Option<&Signature>,
    earlier: &[Signature],
) -> Result<Vec<Fate<'r>>, Obstacle> {
    let is_seen = |edit: &ArgumentEdit| bound.position(edit.subject()).is_some();
    // A `*` hides only positions, and those do not depend on a parameter's name.
    let hides_keywords = call
        .arguments
        .iter()
        .any(|argument| argument.passed == Passed::DoubleStar);
    let is_clear = |edit: &ArgumentEdit| {
        is_seen(edit) || !hides_keywords && matches!(edit, ArgumentEdit::Rename { .. })
    };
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
            needs_keywords |= earlier.iter().any(|signature| {
                let mut parameters = signature.parameters.iter();
                let position = parameters.position(|other| Some(other.name.as_str()) == name);
                position.is_some_and(|position| position != slot)
            });
            fate.keyword = if needs_keywords {
                Some(name.ok_or_else(hidden)?)
            } else {
                None
            };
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
    for edit in edits
        .iter()
        .filter(|edit| Some(edit.subject()) == parameter)
    {
        match edit {
            ArgumentEdit::Rename { to, .. } => fate.keyword = Some(to),
            ArgumentEdit::Convert { to, value, .. } => {
                (fate.keyword, fate.value) = (to.as_deref(), Some(value))
            }
            ArgumentEdit::Drop { name, when, then } => {
                fate.is_dropped = when.is_empty()
                    || argument
                        .value
                        .as_literal()
                        .is_some_and(|value| when.contains(value));
                if then.is_some() && (when.is_empty() || !fate.is_dropped) {
                    (fate.is_dropped, fate.then) = (true, then.as_ref());
                }
                if !fate.is_dropped {
                    return Err(
                        Cause::Value.forbids(format!("this value of `{name}` has no counterpart"))
                    );
                }
            }
            ArgumentEdit::Keyword { .. } | ArgumentEdit::Add { .. } => {}
        }
    }
    let name = fate.keyword.or(parameter);
    Ok((fate, name))
}
