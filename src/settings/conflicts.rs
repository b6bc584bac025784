//! What one entry point's trace says about each site in it.

use std::collections::BTreeMap;

use super::logic::Cond;
use super::route::Route;
use super::site::{Site, SiteKey};
use super::summary::Act;
use super::term::{Term, TermId, Terms};
use super::trace::{Event, Write};
use super::truth::Truth;
use super::watch::Watch;
use super::witnesses::Witnesses;
use crate::base::obstacle::{Cause, Obstacle, PLACE};
use crate::base::sources::At;
use crate::infer::program::Program;
use crate::pack::setting::{Conversion, Repeat};
use crate::syntax::ast::{Expr, Stmt};
use crate::syntax::cells;
use crate::syntax::literal::Literal;

/// What is seen of one site, from one entry point or from all.
#[derive(Default)]
pub struct Observed {
    pub obstacles: Vec<Obstacle>,
    /// The sites without which it cannot be converted.
    pub needs: Vec<SiteKey>,
    /// It changes the setting at least once.
    pub matters: bool,
}

pub struct Examiner<'a, 't, 'p> {
    pub program: &'p Program<'p>,
    pub watch: &'a Watch<'a>,
    pub sites: &'a BTreeMap<SiteKey, Site<'p>>,
    pub routes: &'a BTreeMap<SiteKey, Route<'p>>,
    pub events: &'a [Event],
    pub truth: &'a mut Truth<'t, 'p>,
}

/// One old write, with the events that it is compared with.
struct Subject<'a> {
    position: usize,
    event: &'a Event,
    write: Write,
    others: &'a [usize],
}

impl<'a> Examiner<'a, '_, '_> {
    pub fn examine(&mut self) -> Vec<(SiteKey, Observed)> {
        let witnesses = Witnesses::new(self.events);
        let mut all = Vec::new();
        for (position, event) in self.events.iter().enumerate() {
            let Some(write) = event.write().filter(|write| !write.is_new) else {
                continue;
            };
            let others = if self.truth.logic.is_exhausted() {
                &[]
            } else {
                witnesses.of(position)
            };
            let subject = Subject {
                position,
                event,
                write,
                others,
            };
            let watched = &self.watch.settings[event.setting];
            let mut observed = Observed {
                matters: !self.is_redundant(&subject),
                ..Observed::default()
            };
            if let Some(conversion) = watched.conversion() {
                observed
                    .obstacles
                    .extend(self.too_late(&subject, conversion));
                self.check_later(&subject, conversion, &mut observed);
                self.check_others(&subject, conversion, &mut observed);
                self.check_cases(&subject, conversion, &mut observed);
                match witnesses
                    .stand_in(position)
                    .filter(|_| watched.host.is_some())
                {
                    Some(first) => observed.needs.push(self.events[first].key()),
                    None if others.is_empty() => {}
                    None => self.check_host(&subject, &mut observed),
                }
            }
            if self.truth.logic.is_exhausted() {
                observed.matters = true;
                observed
                    .obstacles
                    .push(Cause::TooComplex.doubts("its program has too many paths to follow"));
            }
            all.push((event.key(), observed));
        }
        all
    }

    fn place(&self, event: &Event) -> At {
        self.sites.get(&event.key()).map_or(event.at, Site::at)
    }

    /// Whether the write repeats the default, which nothing changes, or a value that a new call has fixed.
    fn is_redundant(&mut self, subject: &Subject) -> bool {
        let event = subject.event;
        let events = self.events;
        let same_setting = subject
            .others
            .iter()
            .map(|&other| &events[other])
            .filter(|other| other.setting == event.setting);
        let mut writes = same_setting
            .filter(|other| !matches!(other.act, Act::Block(_)))
            .chain([event]);
        if writes.all(|other| self.keeps_default(other, event.when)) {
            return true;
        }
        self.watch.settings[event.setting].host.is_some() && {
            let fixed = self.repeats(subject, |earlier| earlier.is_new);
            self.truth.logic.implies(event.when, fixed)
        }
    }

    fn keeps_default(&mut self, event: &Event, when: Cond) -> bool {
        let both = self.truth.logic.and(event.when, when);
        let Some(write) = event.write() else {
            return both == Cond::NEVER;
        };
        let terms = self.truth.terms;
        // A variable that holds the default is a switch, and must stay connected.
        let is_spelled = self.sites.get(&event.key()).is_some_and(Site::is_constant);
        self.truth
            .alternatives(write.value, both)
            .into_iter()
            .all(|value| {
                let mut defaults = self.watch.settings[event.setting].defaults.iter();
                (is_spelled || terms.constant(value).is_none())
                    && defaults.any(|default| {
                        default
                            .body
                            .iter()
                            .flat_map(Stmt::expressions)
                            .any(|it| is_same(terms, value, it, &default.text))
                    })
            })
    }

    /// When a write only repeats the value of an earlier one that `counts`.
    fn repeats(&mut self, subject: &Subject, counts: impl Fn(Write) -> bool) -> Cond {
        let mut repeated = Cond::NEVER;
        for earlier in subject
            .others
            .iter()
            .take_while(|&&other| other < subject.position)
            .map(|&other| &self.events[other])
        {
            if let Some(theirs) = earlier
                .write()
                .filter(|&theirs| earlier.setting == subject.event.setting && counts(theirs))
            {
                let differing = self
                    .truth
                    .differ(subject.write.value, theirs.value, earlier.when);
                let same = self.truth.logic.without(earlier.when, differing);
                repeated = self.truth.logic.or(repeated, same);
            }
        }
        repeated
    }

    fn too_late(&mut self, subject: &Subject, conversion: &Conversion) -> Option<Obstacle> {
        let (reached, place) = subject.event.late?;
        let milestone = self
            .watch
            .plan
            .pack
            .milestone(conversion.before.as_ref()?)?;
        let repeated = self.repeats(subject, |_| true);
        let first = self.truth.logic.without(subject.event.when, repeated);
        self.truth.logic.overlap(first, reached).then_some(())?;
        let obstacle = Cause::TooLate
            .doubts(format!("it may run after {}, at {PLACE}", milestone.event))
            .at(place);
        Some(Obstacle {
            is_final: self.truth.logic.implies(subject.event.when, reached),
            ..obstacle
        })
    }

    /// Blockers that come after the write, and settings that it should have come after.
    fn check_later(&mut self, subject: &Subject, conversion: &Conversion, observed: &mut Observed) {
        let event = subject.event;
        for later in subject
            .others
            .iter()
            .filter(|&&other| other > subject.position)
            .map(|&other| &self.events[other])
        {
            let is_looked_at = Some(&self.watch.settings[later.setting].planned.rule.id)
                == conversion.after.as_ref()
                && later.at != event.at;
            let obstacle = match later.act {
                Act::Write { .. } if is_looked_at => {
                    let reason = format!(
                        "the new call depends on a setting that is made only later, at {PLACE}"
                    );
                    Cause::EvaluationOrder.doubts(reason).at(self.place(later))
                }
                Act::Block(blocker) if later.setting == event.setting => {
                    let callee = self.program.module(later.at.file).and_then(|module| {
                        Some(module.source(module.call(later.at.span)?.callee.span))
                    });
                    let callee: String = callee.unwrap_or("a call").split_whitespace().collect();
                    let reason = format!(
                        "`{callee}` can run afterwards, at {PLACE}: {}",
                        conversion.blockers[blocker].reason
                    );
                    let is_final = self.watch.settings[event.setting].host.is_some()
                        && self.is_constant(subject.write);
                    Obstacle {
                        is_final,
                        ..Cause::Blocked.doubts(reason).at(later.at)
                    }
                }
                _ => continue,
            };
            if self.truth.logic.overlap(event.when, later.when) {
                observed.obstacles.push(obstacle);
            }
        }
    }

    fn is_constant(&self, write: Write) -> bool {
        self.truth.terms.present_constant(write.value).is_some()
    }

    /// The other writes that can happen in the same process.
    fn check_others(
        &mut self,
        subject: &Subject,
        conversion: &Conversion,
        observed: &mut Observed,
    ) {
        let event = subject.event;
        for other in subject
            .others
            .iter()
            .filter(|&&other| other != subject.position)
            .map(|&other| &self.events[other])
        {
            let joins_it = self.watch.settings[other.setting].host == Some(event.setting);
            if !joins_it && !self.watch.share_call(event.setting, other.setting) {
                continue;
            }
            let both = self.truth.logic.and(event.when, other.when);
            match other.write() {
                _ if both == Cond::NEVER => {}
                // A call of the host with no joined value differs from one that has it.
                Some(theirs) if joins_it && theirs.is_new => {
                    let reason = format!(
                        "the same program makes the new call at {PLACE} with more arguments"
                    );
                    observed
                        .obstacles
                        .push(Cause::Conflict.doubts(reason).at(self.place(other)));
                }
                _ if joins_it => {}
                Some(theirs) => self.compare(subject, other, theirs, both, conversion, observed),
                None if other.act == Act::UnknownWrite => {
                    let reason = format!(
                        "the call at {PLACE} may set it too, with keywords that are not known"
                    );
                    observed
                        .obstacles
                        .push(Cause::UnknownWrite.doubts(reason).at(self.place(other)));
                }
                None => {}
            }
        }
    }

    fn compare(
        &mut self,
        subject: &Subject,
        other: &Event,
        theirs: Write,
        both: Cond,
        conversion: &Conversion,
        observed: &mut Observed,
    ) {
        let event = subject.event;
        let is_merged = other.at == event.at && other.setting != event.setting;
        let differs = other.setting != event.setting
            || self.truth.differ(subject.write.value, theirs.value, both) != Cond::NEVER;
        let is_harmless = !differs && self.watch.settings[event.setting].host.is_some();
        if !theirs.is_new && !is_harmless {
            observed.needs.push(other.key());
        }
        let is_conflict = match conversion.repeat {
            Repeat::Freely => differs && theirs.is_new,
            Repeat::Equal => differs,
            Repeat::Never => true,
        };
        if !is_conflict || is_merged {
            return;
        }
        let what = match other.at == event.at {
            true if cells::is_joined(self.program.text(event.at.file)) => {
                "a notebook's cell can run again".into()
            }
            true => "it can run again".into(),
            false => format!("the same program sets it at {PLACE}"),
        };
        let obstacle = match conversion.repeat {
            Repeat::Never => {
                Cause::Conflict.forbids(format!("{what}, and the new call can be made only once"))
            }
            _ if self.is_constant(subject.write) && self.is_constant(theirs) => Cause::Conflict
                .forbids(format!(
                    "{what} with another value, which the new call does not allow"
                )),
            _ => Cause::Conflict.doubts(format!(
                "{what}, perhaps with another value, which the new call does not allow"
            )),
        };
        observed.obstacles.push(if other.at == event.at {
            obstacle
        } else {
            obstacle.at(self.place(other))
        });
    }

    /// A constant that needs converting can arrive in a variable, where the fix does not see it.
    fn check_cases(&mut self, subject: &Subject, conversion: &Conversion, observed: &mut Observed) {
        let slot = self
            .sites
            .get(&subject.event.key())
            .and_then(|site| site.slot);
        if slot.is_none_or(|slot| slot.value.as_literal().is_some())
            || !conversion.passes_value_on()
        {
            return;
        }
        for value in self
            .truth
            .alternatives(subject.write.value, subject.event.when)
        {
            if let Some(case) = conversion
                .cases
                .iter()
                .find(|case| Some(&case.when) == self.truth.terms.present_constant(value))
            {
                observed.obstacles.push(Cause::Value.forbids(format!(
                    "the value can be {}, which the new call does not take",
                    case.when
                )));
            }
        }
    }

    /// Once one call of the host carries the value, all its calls in the process must carry the same.
    fn check_host(&mut self, subject: &Subject, observed: &mut Observed) {
        let (events, event) = (self.events, subject.event);
        let Some(host) = self.watch.settings[event.setting].host else {
            return;
        };
        let mut joined: BTreeMap<usize, Vec<&Event>> = BTreeMap::new();
        for (position, joining) in events
            .iter()
            .enumerate()
            .filter(|(_, other)| other.setting == event.setting)
        {
            if let Some(call) = self.host_event(position, host) {
                joined.entry(call).or_default().push(joining);
            }
        }
        for (position, call) in events.iter().enumerate() {
            if call.setting != host || call.write().is_none_or(|write| !write.is_new) {
                continue;
            }
            let mut bare = self.truth.logic.and(event.when, call.when);
            for &joining in joined.get(&position).into_iter().flatten() {
                let Some(theirs) = joining
                    .write()
                    .filter(|_| self.truth.logic.overlap(bare, joining.when))
                else {
                    continue;
                };
                let differing = self
                    .truth
                    .differ(subject.write.value, theirs.value, joining.when);
                let same = self.truth.logic.without(joining.when, differing);
                bare = self.truth.logic.without(bare, same);
                observed
                    .needs
                    .extend((!theirs.is_new).then(|| joining.key()));
            }
            if bare != Cond::NEVER && self.routes.contains_key(&event.key()) {
                let reason = format!("the same program makes the new call at {PLACE} without it");
                observed
                    .obstacles
                    .push(Cause::Conflict.forbids(reason).at(self.place(call)));
            }
        }
    }

    /// The run of the host's call that a joining write is part of, or would become part of.
    fn host_event(&self, position: usize, host: usize) -> Option<usize> {
        let (events, joining) = (self.events, &self.events[position]);
        let route = self.routes.get(&joining.key());
        let call = At {
            span: route.map_or(joining.at.span, |route| route.host_call.span),
            ..joining.at
        };
        let is_host = |&other: &usize| events[other].setting == host && events[other].at == call;
        if route.is_none() && joining.write().is_none_or(|write| !write.is_new) {
            return None;
        }
        if call.span.start() > joining.at.span.start() {
            return (position..events.len()).find(is_host);
        }
        // A new call writes both settings at once, in the order of their rules.
        let next = Some(position + 1)
            .filter(|&next| route.is_none() && next < events.len())
            .filter(is_host);
        next.or_else(|| (0..position).rfind(is_host))
    }
}

/// Whether a value is that of a default's expression, with the environment as the process got it.
fn is_same(terms: &Terms, value: TermId, default: &Expr, text: &str) -> bool {
    let Some(call) = default.as_call() else {
        return default
            .as_literal()
            .is_some_and(|literal| terms.constant(value) == Some(literal));
    };
    let Term::Apply(function, parts) = terms.get(value) else {
        return false;
    };
    let argument = |position: usize| call.arguments.get(position).map(|argument| &argument.value);
    match (call.callee.span.of(text), *function, &parts[..]) {
        ("os.getenv" | "os.environ.get", "get", &[field, fallback]) => {
            let Term::Field {
                owner,
                key,
                versions,
            } = terms.get(field)
            else {
                return false;
            };
            let is_environment =
                matches!(terms.get(*owner), Term::Outside(path) if &**path == "os.environ");
            let is_untouched = versions
                .iter()
                .all(|&version| matches!(terms.get(version), Term::Initial(_)));
            // With no fallback, reading a variable that is not set fails.
            let falls_back_alike = terms.constant(fallback) == Some(&Literal::None)
                || argument(1).is_some_and(|it| is_same(terms, fallback, it, text));
            is_environment
                && is_untouched
                && falls_back_alike
                && argument(0).is_some_and(|name| is_same(terms, *key, name, text))
        }
        (callee, _, _) => {
            function.trim_start_matches("builtins.") == callee
                && parts.len() == call.arguments.len()
                && parts
                    .iter()
                    .zip(&call.arguments)
                    .all(|(&part, argument)| is_same(terms, part, &argument.value, text))
        }
    }
}
