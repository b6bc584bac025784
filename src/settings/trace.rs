//! The writes and blockers of one entry point, each with its condition and with the milestone that may precede it.

use super::logic::Cond;
use super::site::SiteKey;
use super::summary::{self, Act, Fact, Kind};
use super::term::TermId;
use super::truth::Truth;
use super::watch::{SettingId, Thing, Watch};
use crate::base::sources::At;

/// How many places are kept for naming the one that makes a write late.
const MAX_PLACES: usize = 100;

pub struct Event {
    pub at: At,
    pub setting: SettingId,
    pub when: Cond,
    pub act: Act,
    /// When the milestone that the setting must precede has been reached by now, and one place where.
    pub late: Option<(Cond, At)>,
}

#[derive(Clone, Copy)]
pub struct Write {
    pub value: TermId,
    pub is_new: bool,
}

impl Event {
    pub fn key(&self) -> SiteKey {
        SiteKey {
            call: self.at,
            setting: self.setting,
        }
    }

    pub fn write(&self) -> Option<Write> {
        match self.act {
            Act::Write { value, is_new } => Some(Write { value, is_new }),
            _ => None,
        }
    }
}

#[derive(Clone)]
struct Reached {
    when: Cond,
    places: Vec<(Cond, At)>,
}

pub fn trace(expanded: &[summary::Event], truth: &mut Truth, watch: &Watch) -> Vec<Event> {
    let milestones = &watch.plan.pack.milestones;
    let milestone_of = |setting: SettingId| {
        let id = watch.settings[setting].conversion()?.before.as_ref()?;
        milestones.iter().position(|milestone| milestone.id == *id)
    };
    let must_be_early = |event: &summary::Event| matches!(event.kind, Kind::Setting(setting, Act::Write { .. }) if milestone_of(setting).is_some());
    let last_early = expanded.iter().rposition(must_be_early).unwrap_or(0);
    let mut reached = vec![
        Reached {
            when: Cond::NEVER,
            places: Vec::new()
        };
        milestones.len()
    ];
    let (mut has_callables, mut has_arrays) = (Cond::NEVER, Cond::NEVER);
    let mut events = Vec::new();
    for (position, event) in expanded.iter().enumerate() {
        match event.kind {
            Kind::Setting(setting, act) => {
                let when = truth.of(event.when);
                let late = milestone_of(setting).and_then(|id| reached[id].before(truth, when));
                events.extend((when != Cond::NEVER).then_some(Event {
                    at: event.at,
                    setting,
                    when,
                    act,
                    late,
                }));
            }
            _ if position > last_early
                || reached
                    .iter()
                    .all(|milestone| milestone.when == Cond::ALWAYS) => {}
            Kind::Fact(Fact::Milestone(id)) => {
                let when = truth.of(event.when);
                reached[id].add(truth, when, event.at);
            }
            Kind::Fact(Fact::Makes(thing)) => {
                let when = truth.of(event.when);
                has_callables = widened_union(truth, has_callables, when).unwrap_or(Cond::ALWAYS);
                if thing == Thing::Array {
                    has_arrays = widened_union(truth, has_arrays, when).unwrap_or(Cond::ALWAYS);
                }
            }
            Kind::Fact(Fact::Touches(thing)) => {
                let exists = if thing == Thing::Array {
                    has_arrays
                } else {
                    has_callables
                };
                if exists == Cond::NEVER {
                    continue;
                }
                let (when, is_object) = (truth.of(event.when), truth.logic.unknown());
                let when = truth.logic.and(when, exists);
                let when = truth.logic.and(when, is_object);
                reached
                    .iter_mut()
                    .for_each(|milestone| milestone.add(truth, when, event.at));
            }
            _ => {}
        }
    }
    events
}

/// None if it is too large to keep.
fn widened_union(truth: &mut Truth, one: Cond, other: Cond) -> Option<Cond> {
    Some(truth.logic.or(one, other)).filter(|&union| !truth.logic.is_heavy(union))
}

impl Reached {
    fn add(&mut self, truth: &mut Truth, when: Cond, at: At) {
        if when == Cond::NEVER {
            return;
        }
        if self.places.len() < MAX_PLACES {
            self.places.push((when, at));
        }
        self.when = widened_union(truth, self.when, when).unwrap_or_else(|| truth.logic.unknown());
    }

    fn before(&self, truth: &mut Truth, when: Cond) -> Option<(Cond, At)> {
        if !truth.logic.overlap(self.when, when) {
            return None;
        }
        let first = self
            .places
            .iter()
            .find(|&&(own, _)| truth.logic.overlap(own, when));
        Some((self.when, first.or(self.places.last())?.1))
    }
}
