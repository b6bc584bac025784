//! What one program's trace says about each site in it.

use std::collections::BTreeMap;

use super::obstacle::{Cause, Obstacle};
use super::route::Route;
use super::site::{Site, SiteKey};
use super::watch::Watch;
use super::witnesses::Witnesses;
use crate::pack::setting::{Conversion, Repeat};
use crate::program::modules::{At, Modules};
use crate::program::run::logic::Cond;
use crate::program::run::values::{Term, Value, Values};
use crate::program::run::{Event, EventKind, Trace, Write};
use crate::syntax::cells;
use crate::syntax::literal::Literal;

/// What is seen of one site, in one program or in all.
#[derive(Default)]
pub struct Observed {
    pub obstacles: Vec<Obstacle>,
    /// The sites without which it cannot be converted.
    pub needs: Vec<SiteKey>,
    /// It changes the setting at least once.
    pub matters: bool,
    /// It runs at least once with no check of the release above it.
    pub is_unguarded: bool,
}

pub struct Examiner<'a, 'm> {
    pub modules: &'m Modules<'m>,
    pub watch: &'a Watch<'a>,
    pub sites: &'a BTreeMap<SiteKey, Site<'m>>,
    pub routes: &'a BTreeMap<SiteKey, Route<'m>>,
}

fn key(event: &Event) -> SiteKey {
    SiteKey { call: event.at, setting: event.setting }
}

fn picked<'e>(events: &'e [Event], positions: &[usize]) -> impl Iterator<Item = &'e Event> {
    positions.iter().map(|&position| &events[position])
}

fn write(event: &Event) -> Option<Write> {
    match event.kind {
        EventKind::Write(write) => Some(write),
        _ => None,
    }
}

impl<'m> Examiner<'_, 'm> {
    pub fn examine(&self, trace: &mut Trace<'m>) -> Vec<(SiteKey, Observed)> {
        let mut all = Vec::new();
        let witnesses = Witnesses::new(&trace.events);
        for position in 0..trace.events.len() {
            let others = if trace.values.logic.is_exhausted() { &[] } else { witnesses.of(position) };
            let event = &trace.events[position];
            let Some(own) = write(event).filter(|write| !write.is_new) else { continue };
            let (site, watched) = (key(event), &self.watch.settings[event.setting]);
            let mut observed = Observed {
                matters: !self.is_redundant(trace, position, others),
                is_unguarded: !own.is_guarded,
                ..Observed::default()
            };
            if let Some(conversion) = watched.conversion() {
                self.check_order(trace, position, others, conversion, &mut observed);
                self.check_others(trace, position, others, conversion, &mut observed);
                match witnesses.stand_in(position).filter(|_| watched.host.is_some()) {
                    Some(first) => observed.needs.push(key(&trace.events[first])),
                    None if others.is_empty() => {}
                    None => self.check_host(trace, position, &mut observed),
                }
            }
            if !trace.is_complete || trace.values.logic.is_exhausted() {
                observed.matters = true;
                observed.obstacles.push(Cause::TooComplex.doubts("its program is too large to follow to the end"));
            }
            all.push((site, observed));
        }
        all
    }

    fn describe(&self, event: &Event) -> String {
        self.modules.describe(self.sites.get(&key(event)).map_or(event.at, Site::at))
    }

    /// Whether the write repeats the default, which nothing changes, or a value that a new call has fixed.
    fn is_redundant(&self, trace: &mut Trace<'m>, position: usize, others: &[usize]) -> bool {
        let Trace { events, values, defaults, .. } = trace;
        let event = &events[position];
        let defaults = defaults.get(&event.setting).map_or(&[][..], Vec::as_slice);
        let same_setting = || {
            picked(events, others)
                .filter(|other| other.setting == event.setting && !matches!(other.kind, EventKind::Blocker(_)))
        };
        let keeps_default = same_setting().chain([event]).all(|other| {
            let both = values.logic.and(event.when, other.when);
            // A variable that holds the default is a switch, and must stay connected.
            let is_spelled = self.sites.get(&key(other)).is_some_and(Site::is_constant);
            let alternatives = write(other).map(|write| values.alternatives(write.value));
            both == Cond::NEVER
                || alternatives.is_some_and(|alternatives| {
                    alternatives.into_iter().all(|(when, value)| {
                        let can_go = is_spelled || values.literal(value).is_none();
                        !values.logic.overlap(when, both)
                            || (can_go && defaults.iter().any(|&default| is_same(values, value, default)))
                    })
                })
        });
        let is_fixed = self.watch.settings[event.setting].host.is_some() && {
            let fixed = repeats(events, values, position, others, |earlier| earlier.is_new);
            values.logic.implies(event.when, fixed)
        };
        keeps_default || is_fixed
    }

    /// Milestones that come too early, and blockers that come after.
    fn check_order(
        &self,
        trace: &mut Trace<'m>,
        position: usize,
        others: &[usize],
        conversion: &Conversion,
        observed: &mut Observed,
    ) {
        let Trace { events, values, .. } = trace;
        let event = &events[position];
        let (Some(own), watched) = (write(event), &self.watch.settings[event.setting]) else { return };
        let milestone = conversion.before.as_ref().and_then(|id| self.watch.plan.pack.milestone(id));
        if let Some(((reached, place), milestone)) = own.late.zip(milestone) {
            let repeated = repeats(events, values, position, others, |_| true);
            let first = values.logic.without(event.when, repeated);
            if values.logic.overlap(first, reached) {
                let reason = format!("it may run after {}, at {}", milestone.event, self.modules.describe(place));
                observed.obstacles.push(Obstacle {
                    is_final: values.logic.implies(event.when, reached),
                    cause: Cause::TooLate,
                    reason,
                });
            }
        }
        let is_looked_at = |other: &Event| {
            Some(&self.watch.settings[other.setting].planned.rule.id) == conversion.after.as_ref()
                && other.at != event.at
        };
        let after = &others[others.partition_point(|&other| other < position)..];
        let mut later = picked(events, after).filter(|later| is_looked_at(later) && write(later).is_some());
        if let Some(later) = later.find(|later| values.logic.overlap(event.when, later.when)) {
            let reason =
                format!("the new call depends on a setting that is made only later, at {}", self.describe(later));
            observed.obstacles.push(Cause::EvaluationOrder.doubts(reason));
        }
        for later in picked(events, after).filter(|later| later.setting == event.setting) {
            if let EventKind::Blocker(blocker) = later.kind
                && values.logic.overlap(event.when, later.when)
            {
                let is_final = watched.host.is_some() && values.literal(own.value).is_some();
                observed.obstacles.push(Obstacle {
                    is_final,
                    ..blocked(self.modules, later.at, &conversion.blockers[blocker].reason)
                });
            }
        }
    }

    /// The other writes that can happen in the same process.
    fn check_others(
        &self,
        trace: &mut Trace<'m>,
        position: usize,
        others: &[usize],
        conversion: &Conversion,
        observed: &mut Observed,
    ) {
        let Trace { events, values, .. } = trace;
        let event = &events[position];
        let (Some(own), watched) = (write(event), &self.watch.settings[event.setting]) else { return };
        for (index, other) in others.iter().map(|&index| (index, &events[index])) {
            if index == position || !self.watch.share_call(event.setting, other.setting) {
                continue;
            }
            let both = values.logic.and(event.when, other.when);
            let theirs = match other.kind {
                _ if both == Cond::NEVER => continue,
                EventKind::Blocker(_) => continue,
                EventKind::UnknownWrite => {
                    let reason = format!(
                        "the call at {} may set it too, with keywords that are not known",
                        self.describe(other)
                    );
                    observed.obstacles.push(Cause::UnknownWrite.doubts(reason));
                    continue;
                }
                EventKind::Write(theirs) => theirs,
            };
            let is_merged = other.at == event.at && other.setting != event.setting;
            let differs = other.setting != event.setting || values.differ(own.value, theirs.value, both) != Cond::NEVER;
            let is_conflict = match conversion.repeat {
                Repeat::Freely => differs && theirs.is_new,
                Repeat::Equal => differs,
                Repeat::Never => true,
            };
            if is_conflict && !is_merged {
                let are_constants = values.literal(own.value).and(values.literal(theirs.value)).is_some();
                let what = if other.at == event.at && cells::is_joined(self.modules.text(event.at.file)) {
                    "a notebook's cell can run again".into()
                } else if other.at == event.at {
                    "it can run again".into()
                } else {
                    format!("the same program sets it at {}", self.describe(other))
                };
                observed.obstacles.push(match conversion.repeat {
                    Repeat::Never => Cause::Conflict.forbids(format!("{what}, and the new call can be made only once")),
                    _ if are_constants => {
                        Cause::Conflict.forbids(format!("{what} with another value, which the new call does not allow"))
                    }
                    _ => Cause::Conflict
                        .doubts(format!("{what}, perhaps with another value, which the new call does not allow")),
                });
            }
            let is_harmless = !differs && (watched.host.is_some() || theirs.is_guarded);
            if !theirs.is_new && !is_harmless {
                observed.needs.push(key(other));
            }
        }
        // A host call with no joined value differs from one that has it.
        for other in
            picked(events, others).filter(|other| self.watch.settings[other.setting].host == Some(event.setting))
        {
            if write(other).is_some_and(|theirs| theirs.is_new) && values.logic.overlap(event.when, other.when) {
                let reason =
                    format!("the same program makes the new call at {} with more arguments", self.describe(other));
                observed.obstacles.push(Cause::Conflict.doubts(reason));
            }
        }
        self.check_cases(values, event, own.value, conversion, observed);
    }

    /// A constant that needs converting can arrive in a variable, where the fix does not see it.
    fn check_cases(
        &self,
        values: &Values,
        event: &Event,
        value: Value,
        conversion: &Conversion,
        observed: &mut Observed,
    ) {
        let is_computed = self
            .sites
            .get(&key(event))
            .and_then(|site| site.slot)
            .is_some_and(|slot| slot.value.as_literal().is_none());
        for case in conversion.cases.iter().filter(|_| is_computed && conversion.passes_value_on()) {
            if values.any(value, |term| *term == Term::Literal(&case.when)) {
                observed.obstacles.push(
                    Cause::Value.forbids(format!("the value can be {}, which the new call does not take", case.when)),
                );
            }
        }
    }

    /// Once one call of the host carries the value, all its calls in the process must carry the same.
    fn check_host(&self, trace: &mut Trace<'m>, position: usize, observed: &mut Observed) {
        let Trace { events, values, .. } = trace;
        let event = &events[position];
        let (Some(own), Some(host)) = (write(event), self.watch.settings[event.setting].host) else { return };
        let host_of = |index: usize| {
            let joining = &events[index];
            let route = self.routes.get(&key(joining));
            let call = At { span: route.map_or(joining.at.span, |route| route.host_call.span), ..joining.at };
            let is_host = |&other: &usize| events[other].setting == host && events[other].at == call;
            if route.is_none() && write(joining).is_none_or(|write| !write.is_new) {
                None
            } else if call.span.start() > joining.at.span.start() {
                (index..events.len()).find(is_host)
            } else {
                // A new call writes both settings at once, in the order of their rules.
                let next = Some(index + 1).filter(|next| route.is_none() && *next < events.len()).filter(is_host);
                next.or_else(|| (0..index).rfind(is_host))
            }
        };
        let mut joined: BTreeMap<usize, Vec<&Event>> = BTreeMap::new();
        for (index, joining) in events.iter().enumerate().filter(|(_, other)| other.setting == event.setting) {
            host_of(index).into_iter().for_each(|host| joined.entry(host).or_default().push(joining));
        }
        for (index, call) in events.iter().enumerate().filter(|(_, other)| other.setting == host) {
            if write(call).is_none_or(|write| !write.is_new) {
                continue;
            }
            let mut bare = values.logic.and(event.when, call.when);
            for &joining in joined.get(&index).into_iter().flatten() {
                let Some(theirs) = write(joining) else { continue };
                if (theirs.is_new || self.routes.contains_key(&key(joining)))
                    && values.logic.overlap(bare, joining.when)
                {
                    let differing = values.differ(own.value, theirs.value, joining.when);
                    let same = values.logic.without(joining.when, differing);
                    bare = values.logic.without(bare, same);
                    observed.needs.extend((!theirs.is_new).then(|| key(joining)));
                }
            }
            if bare != Cond::NEVER && self.routes.contains_key(&key(event)) {
                let reason = format!("the same program makes the new call at {} without it", self.describe(call));
                observed.obstacles.push(Cause::Conflict.forbids(reason));
            }
        }
    }
}

pub fn blocked(modules: &Modules, call: At, reason: &str) -> Obstacle {
    let callee = modules.get(call.file).and_then(|module| Some(module.source(module.call(call.span)?.callee.span)));
    let callee: String = callee.unwrap_or("a call").split_whitespace().collect();
    Cause::Blocked.doubts(format!("`{callee}` can run afterwards, at {}: {reason}", modules.describe(call)))
}

/// When a write only repeats the value of an earlier one that `counts`.
fn repeats(
    events: &[Event],
    values: &mut Values,
    position: usize,
    others: &[usize],
    counts: impl Fn(Write) -> bool,
) -> Cond {
    let event = &events[position];
    let earlier = picked(events, &others[..others.partition_point(|&other| other < position)])
        .filter(|earlier| earlier.setting == event.setting);
    earlier.fold(Cond::NEVER, |so_far, earlier| {
        let Some((own, theirs)) = write(event).zip(write(earlier).filter(|&theirs| counts(theirs))) else {
            return so_far;
        };
        let differing = values.differ(own.value, theirs.value, earlier.when);
        let same = values.logic.without(earlier.when, differing);
        values.logic.or(so_far, same)
    })
}

/// With no fallback, reading a variable that is not set fails, and a value is assumed to be valid.
fn is_same(values: &Values, value: Value, default: Value) -> bool {
    match (values.term(value), values.term(default)) {
        (Term::Variable(name, fallback), Term::Variable(other, expected)) => {
            name == other
                && fallback.is_none_or(|own| Some(own) == *expected || values.literal(own) == Some(&Literal::None))
        }
        (Term::Applied(function, own), Term::Applied(other, expected)) => {
            function == other
                && own.len() == expected.len()
                && own.iter().zip(expected).all(|(&one, &other)| is_same(values, one, other))
        }
        _ => value == default,
    }
}
