//! Which events of a trace another is compared with. Comparing all pairs would not end for thousands of writes.
//!
//! Events that differ only in place and value form a group. Every event is compared with a group's first few members,
//! its first few values and its last member. The first member is compared with all, and so passes their obstacles on.

use rustc_hash::FxHashMap;

use super::logic::Cond;
use super::summary::Act;
use super::term::TermId;
use super::trace::Event;
use super::watch::SettingId;

/// More than any real program has, so that those are compared in full.
const FEW: usize = 32;

#[derive(PartialEq, Eq, Hash)]
enum Sort {
    Write { is_new: bool },
    UnknownWrite,
    Blocker(usize),
}

#[derive(Default)]
struct Group {
    first: usize,
    last: usize,
    size: usize,
    values: Vec<TermId>,
}

pub struct Witnesses {
    all: Vec<usize>,
    chosen: Vec<usize>,
    /// For each event, the first of its group.
    leaders: Vec<usize>,
}

impl Witnesses {
    pub fn new(events: &[Event]) -> Self {
        let mut groups: FxHashMap<(SettingId, Cond, Sort), Group> = FxHashMap::default();
        let (mut chosen, mut leaders) = (Vec::new(), Vec::new());
        for (position, event) in events.iter().enumerate() {
            let (sort, value) = match event.act {
                Act::Write { value, is_new } => (Sort::Write { is_new }, Some(value)),
                Act::UnknownWrite => (Sort::UnknownWrite, None),
                Act::Block(blocker) => (Sort::Blocker(blocker), None),
            };
            let group = groups
                .entry((event.setting, event.when, sort))
                .or_insert(Group {
                    first: position,
                    ..Group::default()
                });
            let new_value =
                value.filter(|value| group.values.len() < FEW && !group.values.contains(value));
            chosen.extend((group.size < FEW || new_value.is_some()).then_some(position));
            group.values.extend(new_value);
            (group.last, group.size) = (position, group.size + 1);
            leaders.push(group.first);
        }
        chosen.extend(groups.values().map(|group| group.last));
        chosen.sort_unstable();
        chosen.dedup();
        Self {
            all: (0..events.len()).collect(),
            chosen,
            leaders,
        }
    }

    /// The positions of the events to compare this one with, in order.
    pub fn of(&self, position: usize) -> &[usize] {
        if self.leaders[position] == position {
            &self.all
        } else {
            &self.chosen
        }
    }

    /// The event that stands for this one, if it is not a witness itself.
    pub fn stand_in(&self, position: usize) -> Option<usize> {
        self.chosen
            .binary_search(&position)
            .is_err()
            .then(|| self.leaders[position])
    }
}
