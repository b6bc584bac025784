//! Conditions under which code runs, as binary decision diagrams: equal conditions are the same number.

use std::num::NonZeroU32;

use rustc_hash::{FxBuildHasher, FxHashMap};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cond(u32);

impl Cond {
    pub const NEVER: Self = Self(0);
    pub const ALWAYS: Self = Self(1);
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Decision {
    /// The condition that it holds. Newer unknowns are larger and stand nearer the root, so entering a branch adds one node.
    unknown: u32,
    if_false: Cond,
    if_true: Cond,
}

#[derive(Clone, Copy)]
struct Node {
    decision: Decision,
    /// How many ways there are through its diagram.
    weight: u32,
    /// The first few decisions on an unknown are listed from its own node, since most unknowns have no more.
    next: Option<NonZeroU32>,
}

pub struct Logic {
    nodes: Vec<Node>,
    unlisted: FxHashMap<Decision, Cond>,
    choices: FxHashMap<[Cond; 3], Cond>,
    stand_ins: FxHashMap<Cond, Cond>,
}

impl Logic {
    /// The weights up to which the conditions of values, and of paths, are kept exactly.
    pub const VALUE_WEIGHT: u32 = 16;
    pub const PATH_WEIGHT: u32 = 100;
    const MAX_WORK: usize = 400_000;

    pub fn new() -> Self {
        let mut logic = Self {
            nodes: Vec::with_capacity(512),
            unlisted: FxHashMap::default(),
            choices: FxHashMap::with_capacity_and_hasher(224, FxBuildHasher),
            stand_ins: FxHashMap::default(),
        };
        for value in [Cond::NEVER, Cond::ALWAYS] {
            logic.add(Decision { unknown: 0, if_false: value, if_true: value }, 1);
        }
        logic
    }

    fn add(&mut self, decision: Decision, weight: u32) -> Cond {
        self.nodes.push(Node { decision, weight, next: None });
        Cond(self.nodes.len() as u32 - 1)
    }

    fn node(&self, condition: Cond) -> &Node {
        &self.nodes[condition.0 as usize]
    }

    /// Once this holds, answers mean nothing.
    pub fn is_exhausted(&self) -> bool {
        self.choices.len() > Self::MAX_WORK
    }

    pub fn unknown(&mut self) -> Cond {
        self.add(Decision { unknown: self.nodes.len() as u32, if_false: Cond::NEVER, if_true: Cond::ALWAYS }, 2)
    }

    /// The condition, or if it is heavier than `limit` an unknown that stands for it.
    /// That forgets what it says, which can cost a fix but cannot make one wrong.
    pub fn lightened(&mut self, condition: Cond, limit: u32) -> Cond {
        if self.node(condition).weight <= limit {
            return condition;
        }
        self.stand_ins.get(&condition).copied().unwrap_or_else(|| {
            let stand_in = self.unknown();
            self.stand_ins.insert(condition, stand_in);
            stand_in
        })
    }

    pub fn and(&mut self, one: Cond, other: Cond) -> Cond {
        self.choose(Cond(one.0.max(other.0)), Cond(one.0.min(other.0)), Cond::NEVER)
    }

    pub fn or(&mut self, one: Cond, other: Cond) -> Cond {
        self.choose(Cond(one.0.max(other.0)), Cond::ALWAYS, Cond(one.0.min(other.0)))
    }

    pub fn not(&mut self, one: Cond) -> Cond {
        self.choose(one, Cond::NEVER, Cond::ALWAYS)
    }

    pub fn without(&mut self, one: Cond, excluded: Cond) -> Cond {
        self.choose(excluded, Cond::NEVER, one)
    }

    pub fn overlap(&mut self, one: Cond, other: Cond) -> bool {
        if self.are_light(one, other) {
            self.can_give(one, other, Cond::ALWAYS)
        } else {
            self.and(one, other) != Cond::NEVER
        }
    }

    pub fn implies(&mut self, one: Cond, other: Cond) -> bool {
        if self.are_light(one, other) {
            !self.can_give(one, other, Cond::NEVER)
        } else {
            self.without(one, other) == Cond::NEVER
        }
    }

    /// Whether walking both diagrams costs less than building a third.
    fn are_light(&self, one: Cond, other: Cond) -> bool {
        const MAX_WAYS: u32 = 400;
        self.node(one).weight.saturating_mul(self.node(other).weight) <= MAX_WAYS
    }

    /// Whether `other` can come out as the constant `outcome` where `one` holds.
    fn can_give(&self, one: Cond, other: Cond, outcome: Cond) -> bool {
        match (one, other) {
            (Cond::NEVER, _) => return false,
            (_, Cond::NEVER | Cond::ALWAYS) => return other == outcome,
            (Cond::ALWAYS, _) => return true,
            _ if one == other => return outcome == Cond::ALWAYS,
            _ => {}
        }
        let unknown = self.newest_unknown(one).max(self.newest_unknown(other));
        let (own, theirs) = (self.sides(one, unknown), self.sides(other, unknown));
        self.can_give(own.0, theirs.0, outcome) || self.can_give(own.1, theirs.1, outcome)
    }

    fn newest_unknown(&self, condition: Cond) -> u32 {
        self.node(condition).decision.unknown
    }

    /// A condition where an unknown fails, and where it holds. None of its own unknowns is newer.
    fn sides(&self, condition: Cond, unknown: u32) -> (Cond, Cond) {
        let own = self.node(condition).decision;
        if own.unknown == unknown { (own.if_false, own.if_true) } else { (condition, condition) }
    }

    fn intern(&mut self, decision: Decision) -> Cond {
        if decision.if_false == decision.if_true {
            return decision.if_true;
        }
        const MAX_LISTED: usize = 6;
        let weight = self.node(decision.if_false).weight.saturating_add(self.node(decision.if_true).weight);
        let mut listed = Cond(decision.unknown);
        for position in 0..=MAX_LISTED {
            match *self.node(listed) {
                Node { decision: known, .. } if known == decision => return listed,
                _ if position == MAX_LISTED => break,
                Node { next: Some(next), .. } => listed = Cond(next.get()),
                Node { next: None, .. } => {
                    self.nodes[listed.0 as usize].next = NonZeroU32::new(self.nodes.len() as u32);
                    return self.add(decision, weight);
                }
            }
        }
        let new = Cond(self.nodes.len() as u32);
        let known = *self.unlisted.entry(decision).or_insert(new);
        if known == new { self.add(decision, weight) } else { known }
    }

    fn choose(&mut self, test: Cond, then: Cond, otherwise: Cond) -> Cond {
        let parts = match simplified([test, then, otherwise]) {
            Ok(result) => return result,
            Err(_) if self.is_exhausted() => return then,
            Err(parts) => parts,
        };
        let [test, then, otherwise] = parts;
        let unknown = self.newest_unknown(test).max(self.newest_unknown(then)).max(self.newest_unknown(otherwise));
        let (test, then, otherwise) =
            (self.sides(test, unknown), self.sides(then, unknown), self.sides(otherwise, unknown));
        let sides = [[test.0, then.0, otherwise.0], [test.1, then.1, otherwise.1]];
        // Entering and leaving a branch, the commonest cases, need no search.
        if let (Ok(if_false), Ok(if_true)) = (simplified(sides[0]), simplified(sides[1])) {
            return self.intern(Decision { unknown, if_false, if_true });
        }
        if let Some(&known) = self.choices.get(&parts) {
            return known;
        }
        let [if_false, if_true] = sides.map(|[test, then, otherwise]| self.choose(test, then, otherwise));
        let result = self.intern(Decision { unknown, if_false, if_true });
        self.choices.insert(parts, result);
        result
    }
}

/// The result of a choice where that is one of its parts, or else its simplest form.
fn simplified([test, then, otherwise]: [Cond; 3]) -> Result<Cond, [Cond; 3]> {
    let then_given_test = if then == test { Cond::ALWAYS } else { then };
    let otherwise_given_test = if otherwise == test { Cond::NEVER } else { otherwise };
    match (test, then_given_test, otherwise_given_test) {
        (Cond::ALWAYS, ..) => Ok(then),
        (Cond::NEVER, ..) => Ok(otherwise),
        (_, Cond::ALWAYS, Cond::NEVER) => Ok(test),
        (_, then, otherwise) if then == otherwise => Ok(then),
        (_, then, otherwise) => Err([test, then, otherwise]),
    }
}
