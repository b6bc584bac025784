//! Rewrites an object at both ends, where it is built and where it is called, or not at all.

use super::fixes::hidden;
use super::holders::{Build, Holder, holder};
use super::matcher::Match;
use super::pass::{Attempt, Work};
use crate::base::obstacle::{Cause, Obstacle, PLACE};
use crate::base::text::Span;
use crate::edit::render::Filler;
use crate::pack::rule::Called;
use crate::semantic::module::Module;
use crate::syntax::arguments::Bound;
use crate::syntax::ast::{Argument, Call, Expr, ExprKind, StmtKind};
use crate::syntax::lexical::mentions;
use crate::syntax::literal::Literal;
use crate::syntax::signature::Signature;
use crate::syntax::template::Template;

/// A call with its arguments by parameter, but for those that only repeat a default.
struct End<'m> {
    call: &'m Call,
    given: Vec<(&'m str, &'m Argument)>,
}

/// Where an argument of the new call comes from.
enum Origin<'m> {
    Stays(&'m Argument),
    /// It takes the place of this argument.
    Computed(&'m Template, &'m Argument),
    Constructor(&'m str),
}

struct Move<'m> {
    called: &'m Called,
    module: &'m Module,
    holder: Holder<'m>,
    builds: Vec<End<'m>>,
    calls: Vec<(End<'m>, Vec<Origin<'m>>)>,
}

impl<'m> End<'m> {
    fn new(
        call: &'m Call,
        module: &'m Module,
        signature: Option<&'m Signature>,
    ) -> Result<Self, Obstacle> {
        let bound = Bound::new(call, &module.text, signature);
        let mut given = Vec::new();
        for (argument, name) in call.arguments.iter().zip(bound.parameters) {
            let parameter = name
                .zip(signature)
                .and_then(|(name, it)| it.parameter(name))
                .ok_or_else(hidden)?;
            let default = parameter.default.as_deref().and_then(Literal::parse);
            if default.is_none() || default.as_ref() != argument.value.as_literal() {
                given.push((parameter.name.as_str(), argument));
            }
        }
        Ok(Self { call, given })
    }

    fn get(&self, name: &str) -> Option<&'m Argument> {
        self.given
            .iter()
            .find(|(given, _)| *given == name)
            .map(|(_, argument)| *argument)
    }

    /// The arguments that go to the new constructor.
    fn flags<'a>(
        &'a self,
        called: &'a Called,
    ) -> impl Iterator<Item = (&'m str, &'m Argument)> + 'a {
        self.given
            .iter()
            .copied()
            .filter(|(name, _)| called.keeps.iter().any(|kept| kept == name))
    }

    fn has_constant_flags(&self, called: &Called) -> bool {
        self.flags(called)
            .all(|(_, flag)| flag.value.as_literal().is_some())
    }

    fn written_flags(&self, called: &Called, module: &Module) -> Vec<String> {
        self.flags(called)
            .map(|(name, flag)| format!("{name}={}", module.source(flag.written)))
            .collect()
    }

    fn origins(&self, called: &'m Called, builds: &[End]) -> Result<Vec<Origin<'m>>, Obstacle> {
        let mut origins = Vec::new();
        let is_passed = |name: &str| called.passes.iter().any(|(passed, _)| passed == name);
        for (name, computed) in &called.passes {
            origins.push(match (self.get(name), computed) {
                (Some(argument), _) => Origin::Stays(argument),
                _ if builds.iter().all(|build| build.get(name).is_some()) => {
                    Origin::Constructor(name)
                }
                (None, Some(template)) => {
                    if !template
                        .holes()
                        .all(|hole| self.get(hole).is_some_and(|it| it.value.is_plain()))
                    {
                        return Err(Cause::EvaluationOrder
                            .forbids(format!("`{name}` would have to repeat a call")));
                    }
                    let replaced = template
                        .holes()
                        .find(|hole| !is_passed(hole))
                        .and_then(|hole| self.get(hole));
                    Origin::Computed(template, replaced.ok_or_else(hidden)?)
                }
                (None, None) => return Err(hidden()),
            });
        }
        let places = origins
            .iter()
            .map(|origin| origin.argument().map_or(usize::MAX, |it| it.span.start()));
        let accounted =
            origins.iter().filter_map(Origin::argument).count() + self.flags(called).count();
        if places.is_sorted() && accounted == self.given.len() {
            Ok(origins)
        } else {
            Err(hidden())
        }
    }
}

impl<'m> Origin<'m> {
    fn argument(&self) -> Option<&'m Argument> {
        match self {
            Self::Stays(argument) | Self::Computed(_, argument) => Some(argument),
            Self::Constructor(_) => None,
        }
    }
}

impl<'m> Move<'m> {
    /// The constructors' arguments that go to the calls.
    fn moved(&self) -> impl Iterator<Item = &'m Argument> {
        self.builds.iter().flat_map(|build| {
            self.called
                .passes
                .iter()
                .filter_map(|(name, _)| build.get(name))
        })
    }

    /// The object's only call, if it is made at once or by the next statement, before anything can change a value.
    fn next_call(&self) -> Option<&End<'m>> {
        let ([Build { stored, .. }], [(call, _)]) = (&self.holder.builds[..], &self.calls[..])
        else {
            return None;
        };
        let follows = stored.is_none_or(|(place, target)| {
            let next = place
                .block
                .get(place.index + 1)
                .filter(|next| next.is_simple());
            let outer = self.module.expressions_at(call.call.span);
            matches!(target.kind, ExprKind::Name)
                && next.is_some_and(|next| next.span.contains(call.call.span))
                && !outer
                    .iter()
                    .any(|it| matches!(it.kind, ExprKind::Lambda(_) | ExprKind::Comprehension(_)))
                && self.moved().all(|it| {
                    it.value.is_plain()
                        && !mentions(self.module.source(it.span), self.module.source(target.span))
                })
        });
        follows.then_some(call)
    }

    /// The code of a constructor's argument, if it can be written in the calls as it is.
    fn inlined(&self, name: &str) -> Option<&'m str> {
        let is_constant = |value: &Expr| {
            value
                .descendants()
                .all(|part| matches!(part.kind, ExprKind::Literal(_) | ExprKind::Sequence(_)))
        };
        let first = self.builds.first()?.get(name)?;
        let code = |argument: &Argument| self.module.source(argument.written);
        let is_shared = self
            .builds
            .iter()
            .all(|build| build.get(name).map(code) == Some(code(first)));
        (self.next_call().is_some() || is_shared && is_constant(&first.value)).then(|| code(first))
    }

    /// The variable or attribute that carries a constructor's argument to the calls.
    fn carrier(&self, holder: Span, name: &str) -> String {
        let holder = self.module.source(holder);
        let own = holder.rsplit('.').next().unwrap_or(holder).trim();
        let suffixes = [String::new()]
            .into_iter()
            .chain((2..).map(|number| format!("_{number}")));
        let mut endings = suffixes.map(|suffix| format!("_{name}{suffix}"));
        holder.to_owned()
            + &endings
                .find(|ending| !mentions(&self.module.text, &format!("{own}{ending}")))
                .unwrap_or_default()
    }

    /// The call whose flags the stored object gets. The calls with other flags each build their own.
    fn leading_call(&self) -> Option<&End<'m>> {
        let is_at_once = self
            .holder
            .builds
            .iter()
            .all(|build| build.stored.is_none());
        self.calls
            .iter()
            .map(|(call, _)| call)
            .find(|call| is_at_once || call.has_constant_flags(self.called))
    }

    fn builds_its_own(&self, call: &End) -> bool {
        let flags = |call: &End| call.written_flags(self.called, self.module);
        self.leading_call()
            .is_none_or(|leading| flags(leading) != flags(call))
    }

    fn doubt(&self) -> Option<Obstacle> {
        let is_changed = |value: &Expr| {
            let is_value =
                |other: &Expr| self.module.source(other.span) == self.module.source(value.span);
            let is_item = |target: &Expr| matches!(&target.kind, ExprKind::Subscript(pair) if is_value(&pair[0]));
            self.module
                .statements()
                .any(|statement| match statement.kind() {
                    StmtKind::Assign { targets, .. } => targets.iter().any(is_item),
                    StmtKind::Update { target, .. } => is_item(target),
                    _ => false,
                })
        };
        let acts = |argument: &Argument| !argument.value.is_plain();
        let call_acts = |(call, _): &(End, _)| call.call.arguments.iter().any(acts);
        let is_reordered = self
            .calls
            .iter()
            .any(|(call, _)| call.flags(self.called).any(|(_, flag)| acts(flag)))
            || self.next_call().is_some()
                && self.moved().any(acts)
                && self.calls.iter().any(call_acts);
        if is_reordered {
            Some(
                Cause::EvaluationOrder
                    .doubts("arguments that call something would be evaluated in another order"),
            )
        } else if self.next_call().is_none()
            && self.moved().any(|argument| is_changed(&argument.value))
        {
            Some(
                Cause::Value.doubts(
                    "the old object copied its argument, and this file changes that in place",
                ),
            )
        } else {
            self.holder.doubt.clone()
        }
    }

    /// The text that it edits, without what lies inside another part.
    fn spans(&self) -> Vec<Span> {
        let ends = self
            .builds
            .iter()
            .chain(self.calls.iter().map(|(call, _)| call));
        let mut spans: Vec<Span> = ends.map(|end| end.call.span).collect();
        spans.sort_by_key(|span| (span.start(), std::cmp::Reverse(span.end())));
        spans.dedup_by(|inner, outer| outer.contains(*inner));
        spans
    }
}

impl<'p> Work<'_, 'p> {
    pub fn move_arguments(
        &mut self,
        found: &Match<'p>,
        build: &'p Call,
        called: &Called,
        old: Option<&Signature>,
    ) -> Attempt {
        if self.rebuilt.contains(&build.span) {
            return Attempt::Fixed;
        }
        let holder = match holder(self.pass.infer, self.file, self.module, build) {
            Ok(holder) => holder,
            Err(obstacle) => return Attempt::Left(obstacle),
        };
        let planned = match self.plan_move(found, holder, called, old) {
            Ok(planned) => planned,
            Err(obstacle) => return Attempt::Left(obstacle),
        };
        if let Some(obstacle) = self.obstacle(found, planned.doubt()) {
            return Attempt::Left(obstacle);
        }
        if !self.rewrite.claim(&planned.spans()) {
            return Attempt::Deferred;
        }
        for (build, held) in planned.builds.iter().zip(&planned.holder.builds) {
            self.rebuilt.insert(build.call.span);
            self.rebuild(&planned, build, held.stored.map(|(_, target)| target.span));
        }
        planned
            .calls
            .iter()
            .for_each(|(call, origins)| self.recall(&planned, call, origins));
        Attempt::Fixed
    }

    fn plan_move<'a>(
        &self,
        found: &Match<'p>,
        holder: Holder<'a>,
        called: &'a Called,
        old: Option<&'a Signature>,
    ) -> Result<Move<'a>, Obstacle>
    where
        'p: 'a,
    {
        let (infer, module) = (self.pass.infer, self.module);
        let canonical = |path: &str| infer.plan.pack.index.canonical(path, found.planned.old);
        let mut builds = Vec::new();
        for Build { call, .. } in &holder.builds {
            let used = infer
                .use_at(self.file, call.callee.span)
                .filter(|used| used.is_certain);
            let at = self.at(call.span);
            if used.is_none_or(|used| canonical(&used.path) != canonical(&found.path))
                || infer.is_dead(at)
            {
                return Err(Cause::Indirect
                    .forbids(format!(
                        "{PLACE} gives the same name another kind of object"
                    ))
                    .at(at));
            }
            if let Some(refusal) = self.pass.refusals.of(at, &found.planned.rule.id) {
                return Err(refusal);
            }
            let build = End::new(call, module, old)?;
            let passed = called
                .passes
                .iter()
                .filter(|(name, _)| build.get(name).is_some())
                .count();
            if passed + build.flags(called).count() != build.given.len() {
                return Err(hidden());
            }
            builds.push(build);
        }
        let mut calls = Vec::new();
        for call in &holder.calls {
            let call = End::new(call, module, Some(&called.signature))?;
            let origins = call.origins(called, &builds)?;
            calls.push((call, origins));
        }
        let planned = Move {
            called,
            module,
            holder,
            builds,
            calls,
        };
        let can_be_repeated = matches!(&planned.builds[..], [only] if only.has_constant_flags(called))
            || planned
                .builds
                .iter()
                .all(|build| build.flags(called).next().is_none());
        if !can_be_repeated
            && planned
                .calls
                .iter()
                .any(|(call, _)| planned.builds_its_own(call))
        {
            return Err(Cause::Value
                .forbids("its calls pass different values that only the constructor now takes"));
        }
        Ok(planned)
    }

    fn rebuild(&mut self, planned: &Move, build: &End, target: Option<Span>) {
        let (module, called) = (self.module, planned.called);
        let stored = module.place(build.call.span).zip(target);
        self.rewrite.discard(&build.call.callee);
        for (name, argument) in called
            .passes
            .iter()
            .filter_map(|(name, _)| Some((name, build.get(name)?)))
        {
            let is_needed = !planned.calls.is_empty() || !argument.value.is_plain();
            if let Some((place, target)) =
                stored.filter(|_| is_needed && planned.inlined(name).is_none())
            {
                let Filler { code, is_atom } =
                    Filler::of(module, &argument.value, argument.written);
                let code = if is_atom || !code.contains(['\n', '\r']) {
                    code
                } else {
                    format!("({code})")
                };
                self.rewrite
                    .insert_before(place, format!("{} = {code}", planned.carrier(target, name)));
            }
        }
        let leading = planned.leading_call();
        if let Some((place, _)) = stored.filter(|_| leading.is_none() && !planned.calls.is_empty())
        {
            return self.rewrite.remove(place);
        }
        let mut flags = build.written_flags(called, module);
        flags.extend(
            leading
                .map(|call| call.written_flags(called, module))
                .unwrap_or_default(),
        );
        self.construct(called, build.call.span, &flags);
    }

    /// Writes a call of the new constructor in place of some code that starts with a name.
    fn construct(&mut self, called: &Called, site: Span, flags: &[String]) {
        if let Some(anchor) = self.module.references_in(site).first() {
            let class = self.rewrite.spell(&called.class, anchor);
            self.rewrite
                .replace(site, format!("{class}({})", flags.join(", ")));
        }
    }

    fn recall(&mut self, planned: &Move, end: &End, origins: &[Origin]) {
        let (module, called, call) = (self.module, planned.called, end.call);
        if planned.builds_its_own(end) {
            let built = planned
                .builds
                .iter()
                .take(1)
                .flat_map(|build| build.written_flags(called, module));
            self.construct(
                called,
                call.callee.span,
                &built
                    .chain(end.written_flags(called, module))
                    .collect::<Vec<_>>(),
            );
        }
        let mut added = Vec::new();
        for origin in origins {
            match origin {
                Origin::Stays(argument) => self.rewrite.replace(
                    Span::new(argument.span.start(), argument.written.start()),
                    "",
                ),
                Origin::Computed(template, replaced) => {
                    let fill = |hole: &str| {
                        end.get(hole)
                            .map(|it| Filler::of(module, &it.value, it.written))
                    };
                    if let Some(anchor) = module.references_in(call.span).first() {
                        let computed = self.rewrite.render(template, anchor, &fill);
                        self.rewrite.replace(replaced.span, computed.code);
                    }
                }
                Origin::Constructor(name) => added.push(
                    planned
                        .inlined(name)
                        .map_or_else(|| planned.carrier(call.callee.span, name), String::from),
                ),
            }
        }
        let stays = |position: usize| {
            origins
                .iter()
                .filter_map(Origin::argument)
                .any(|it| it.span == call.arguments[position].span)
        };
        self.rewrite
            .edit_arguments(call, |position| !stays(position), &added);
    }
}
