//! Finds the statement that a joining setting can merge with, and checks the code between the two.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::effects::{Effect, Effects};
use super::site::{Site, SiteKey};
use super::watch::{Watch, Watched};
use crate::base::text::{Span, rest_of_line, starts_its_line};
use crate::infer::context::Infer;
use crate::pack::setting::Role;
use crate::semantic::module::Place;
use crate::syntax::arguments::Bound;
use crate::syntax::ast::{Call, Expr, ExprKind, Stmt, StmtKind};
use crate::syntax::cells;
use crate::syntax::lexical::mentions;

/// How a setting and its host become one call.
#[derive(Clone, Copy)]
pub struct Route<'m> {
    pub host: Place<'m>,
    pub host_call: &'m Call,
    /// The statement of the host's block that is the setting's call, or the `if` that holds it.
    pub meeting: Place<'m>,
    /// The host moves to the setting; otherwise the value moves to the host.
    pub moves_host: bool,
}

struct Router<'a, 'm> {
    infer: &'a Infer<'m>,
    watch: &'a Watch<'a>,
    effects: &'a Effects,
    /// Where the file names the new call of the site's host; sorted.
    hosts: &'a [usize],
    site: &'a Site<'m>,
}

/// More copies of the host than this read worse than the finding.
pub const MAX_COPIES: usize = 4;

/// The route of each joining site that has one.
pub fn find<'m>(
    infer: &Infer<'m>,
    watch: &Watch,
    effects: &Effects,
    sites: &BTreeMap<SiteKey, Site<'m>>,
) -> BTreeMap<SiteKey, Route<'m>> {
    let mut known = FxHashMap::default();
    let route = |site: &Site<'m>| {
        let (file, host) = (
            site.key.call.file,
            site.place.and(watch.settings[site.key.setting].host)?,
        );
        let hosts: &Vec<usize> = known.entry((file, host)).or_insert_with(|| {
            let uses = infer.uses(file);
            let named = uses
                .iter()
                .filter(|used| watch.roles(&used.path).sets.contains(&host));
            named.map(|used| used.reference.root().start()).collect()
        });
        Some((
            site.key,
            Router {
                infer,
                watch,
                effects,
                hosts,
                site,
            }
            .route()?,
        ))
    };
    sites.values().filter_map(route).collect()
}

/// How many calls it takes to make one on every path through `statement`, with one at each of `sites`.
pub fn copies(statement: &Stmt, sites: &[Span]) -> usize {
    let StmtKind::If(arms) = statement.kind() else {
        return 1;
    };
    let in_arm = |body: &[Stmt]| {
        let holder = body
            .iter()
            .find(|inner| sites.iter().any(|&site| inner.span.contains(site)));
        holder.map_or(1, |holder| copies(holder, sites))
    };
    arms.iter().map(|arm| in_arm(&arm.body)).sum::<usize>()
        + usize::from(arms.iter().all(|arm| arm.test.is_some()))
}

impl Route<'_> {
    /// Whether one more site can merge with the host that `earlier` sites merge with, by the route `first`.
    pub fn fits(&self, site: Span, first: &Route, earlier: &[Span]) -> bool {
        let meeting = self.meeting.statement();
        meeting.span == first.meeting.statement().span
            && earlier
                .iter()
                .all(|&other| are_exclusive(meeting, site, other))
            && copies(meeting, &[earlier, &[site]].concat()) <= MAX_COPIES
    }
}

/// Whether two places are in different arms of an `if` within a statement.
fn are_exclusive(statement: &Stmt, one: Span, other: Span) -> bool {
    let StmtKind::If(arms) = statement.kind() else {
        return false;
    };
    let Some(arm) = arms
        .iter()
        .find(|arm| arm.span.contains(one) && arm.span.contains(other))
    else {
        return true;
    };
    arm.body.iter().any(|inner| {
        inner.span.contains(one) && inner.span.contains(other) && are_exclusive(inner, one, other)
    })
}

impl<'m> Router<'_, 'm> {
    fn route(&self) -> Option<Route<'m>> {
        self.hosts.first()?;
        self.search(true).or_else(|| self.search(false))
    }

    fn watched(&self) -> &Watched<'_> {
        &self.watch.settings[self.site.key.setting]
    }

    /// Looks for the nearest host, above or below, leaving `if` statements on the way.
    fn search(&self, upwards: bool) -> Option<Route<'m>> {
        let places = self.site.module.enclosing(self.site.call.span);
        let mut gap: Vec<&Stmt> = Vec::new();
        for (depth, &meeting) in places.iter().rev().enumerate() {
            if depth > 0 {
                if !self.can_enter(meeting.statement()) {
                    return None;
                }
                // Moving up into the arms, the host passes all that they hold.
                gap.extend((!upwards).then(|| meeting.statement()));
            }
            let indices: Vec<usize> = if upwards {
                (0..meeting.index).rev().collect()
            } else {
                (meeting.index + 1..meeting.block.len()).collect()
            };
            for host in indices.into_iter().map(|index| Place { index, ..meeting }) {
                if cells::are_apart(
                    &self.site.module.text,
                    host.statement().span.start(),
                    self.site.call.span.start(),
                ) {
                    return None;
                }
                let Some(host_call) = self.as_host(host.statement()) else {
                    gap.push(host.statement());
                    continue;
                };
                let value = self.site.slot?.value;
                let host_values: Vec<&Expr> = host_call
                    .arguments
                    .iter()
                    .map(|argument| &argument.value)
                    .collect();
                let is_pure = |value: &&Expr| self.effect(value) == Effect::None;
                let value_moves = depth == 0
                    && (is_pure(&value)
                        || (gap.is_empty() && self.effect(value) == Effect::Outside && upwards))
                    && gap
                        .iter()
                        .all(|statement| self.can_pass(statement, &[value], false));
                let host_moves = host_values.iter().all(is_pure)
                    && self
                        .infer
                        .program
                        .ignores(self.site.key.call.file)
                        .on(host_call.span)
                        .next()
                        .is_none()
                    && self.effect(value) < Effect::Shared
                    && copies(meeting.statement(), &[self.site.call.span]) <= MAX_COPIES
                    && gap
                        .iter()
                        .all(|statement| self.can_pass(statement, &host_values, true));
                // A comment stays with its line, so the merged call goes where the comment is.
                let is_commented = |place: Place| {
                    !rest_of_line(&self.site.module.text, place.statement().span.end()).is_empty()
                };
                let keeps_comment = gap.is_empty()
                    && self.site.call.arguments.len() == 1
                    && is_commented(meeting)
                    && !is_commented(host);
                let value_moves = value_moves && !(host_moves && keeps_comment);
                return (value_moves || host_moves).then_some(Route {
                    host,
                    host_call,
                    meeting,
                    moves_host: !value_moves,
                });
            }
        }
        None
    }

    fn effect(&self, expression: &Expr) -> Effect {
        self.effects.of(self.site.key.call.file, expression)
    }

    fn can_enter(&self, statement: &Stmt) -> bool {
        let StmtKind::If(arms) = statement.kind() else {
            return false;
        };
        let has_own_lines =
            |first: &Stmt| starts_its_line(&self.site.module.text, first.span.start());
        arms.iter()
            .all(|arm| arm.body.first().is_some_and(has_own_lines))
            && statement
                .expressions()
                .into_iter()
                .all(|test| self.effect(test) == Effect::None)
    }

    /// The outside name that a call surely calls.
    fn callee(&self, call: &Call) -> Option<String> {
        self.infer
            .use_at(self.site.key.call.file, call.callee.span)
            .filter(|used| used.is_certain)
            .map(|used| used.path)
    }

    fn as_host(&self, statement: &'m Stmt) -> Option<&'m Call> {
        let next = self.hosts.get(
            self.hosts
                .partition_point(|&host| host < statement.span.start()),
        );
        next.filter(|&&host| host < statement.span.end())?;
        let (call, new_call) = (statement.as_call()?, self.watched().new_call.as_ref()?);
        let bound = Bound::new(call, &self.site.module.text, new_call.signature.as_ref());
        let is_host = self
            .watch
            .roles(&self.callee(call)?)
            .sets
            .contains(&self.watched().host?)
            && bound.is_complete
            && bound.position(new_call.parameter.as_deref()?).is_none()
            && statement.span == call.span;
        is_host.then_some(call)
    }

    /// Whether `moved` can be evaluated on the other side of a statement.
    fn can_pass(&self, statement: &Stmt, moved: &[&Expr], is_host: bool) -> bool {
        let module = self.site.module;
        let is_read = |name: Span| {
            moved
                .iter()
                .any(|value| mentions(module.source(value.span), module.source(name)))
        };
        let reads_unseen = moved.iter().any(|value| !value.is_plain());
        let keeps = |target: &Expr| {
            target.descendants().all(|part| match &part.kind {
                ExprKind::Name
                    if part.span == target.span || matches!(target.kind, ExprKind::Sequence(_)) =>
                {
                    !is_read(part.span)
                        && (!reads_unseen || module.enclosing(statement.span).len() > 1)
                }
                ExprKind::Attribute(_, name) => !is_read(*name) && !reads_unseen,
                ExprKind::Subscript(_) => false,
                _ => true,
            })
        };
        let is_quiet = |value: &Expr| match value.as_call() {
            Some(call) if self.is_independent(call, is_host) => call
                .arguments
                .iter()
                .all(|argument| self.effect(&argument.value) < Effect::Shared),
            _ => self.effect(value) < Effect::Shared,
        };
        let is_passable = match statement.kind() {
            StmtKind::Assign { targets, .. } => targets.iter().all(keeps),
            StmtKind::Update { target, .. } => keeps(target),
            StmtKind::If(arms) => arms
                .iter()
                .flat_map(|arm| &arm.body)
                .all(|inner| self.can_pass(inner, moved, is_host)),
            StmtKind::Expr(_) | StmtKind::Other(_) | StmtKind::Raise(_) => true,
            _ => false,
        };
        is_passable && statement.expressions().into_iter().all(is_quiet)
    }

    /// Whether a library call does the same before and after the thing that moves.
    fn is_independent(&self, call: &Call, is_host: bool) -> bool {
        let Some(roles) = self.callee(call).map(|path| self.watch.roles(&path)) else {
            return false;
        };
        let host = self
            .watched()
            .host
            .and_then(|host| self.watch.settings[host].conversion());
        let Some(Role::Leads { independent }) = host.map(|conversion| &conversion.role) else {
            return false;
        };
        let is_listed = |keyword: &str| independent.iter().any(|listed| listed == keyword);
        if !is_host {
            return roles.is_library
                && roles.reaches.is_empty()
                && roles.reads.is_empty()
                && roles.returns.is_none();
        }
        let keywords = || {
            call.arguments
                .iter()
                .map(|argument| argument.keyword(&self.site.module.text))
        };
        (!roles.writes.is_empty() && keywords().all(|keyword| keyword.is_some_and(is_listed)))
            || (!roles.sets.is_empty()
                && roles
                    .sets
                    .iter()
                    .all(|&id| is_listed(&self.watch.settings[id].setting.keyword)))
    }
}
