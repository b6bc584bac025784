//! Conditions under which code runs, as binary decision diagrams: equal conditions are the same number.

use rustc_hash::{FxBuildHasher, FxHashMap};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cond(u32);

impl Cond {
    pub const NEVER: Self = Self(0);
    pub const ALWAYS: Self = Self(1);
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Decision {
    /// Newer unknowns are larger and stand nearer the root, so entering a branch adds one node.
    unknown: u32,
    if_false: Cond,
    if_true: Cond,
}

pub struct Logic {
    decisions: Vec<Decision>,
    known: FxHashMap<Decision, Cond>,
    choices: FxHashMap<[Cond; 3], Cond>,
    /// For each unknown, the condition that it holds.
    unknowns: Vec<Cond>,
    /// For each condition, how many ways there are through its diagram.
    weights: Vec<u32>,
    stand_ins: FxHashMap<Cond, Cond>,
}

impl Logic {
    /// The weights up to which the conditions of values, and of paths, are kept exactly.
    pub const VALUE_WEIGHT: u32 = 16;
    pub const PATH_WEIGHT: u32 = 100;
    const MAX_WORK: usize = 400_000;

    pub fn new() -> Self {
        let leaf = |value| Decision { unknown: 0, if_false: value, if_true: value };
        let (mut decisions, mut weights) = (Vec::with_capacity(512), Vec::with_capacity(512));
        decisions.extend([leaf(Cond::NEVER), leaf(Cond::ALWAYS)]);
        weights.extend([1, 1]);
        Self {
            decisions,
            known: FxHashMap::with_capacity_and_hasher(448, FxBuildHasher),
            choices: FxHashMap::with_capacity_and_hasher(224, FxBuildHasher),
            unknowns: vec![Cond::NEVER],
            weights,
            stand_ins: FxHashMap::default(),
        }
    }

    /// Once this holds, answers mean nothing.
    pub fn is_exhausted(&self) -> bool {
        self.choices.len() > Self::MAX_WORK
    }

    pub fn unknown(&mut self) -> Cond {
        let holds = Cond(self.decisions.len() as u32);
        self.decisions.push(Decision {
            unknown: self.unknowns.len() as u32,
            if_false: Cond::NEVER,
            if_true: Cond::ALWAYS,
        });
        self.weights.push(2);
        self.unknowns.push(holds);
        holds
    }

    /// The condition, or if it is heavier than `limit` an unknown that stands for it.
    /// That forgets what it says, which can cost a fix but cannot make one wrong.
    pub fn lightened(&mut self, condition: Cond, limit: u32) -> Cond {
        if self.weights[condition.0 as usize] <= limit {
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
        self.weights[one.0 as usize].saturating_mul(self.weights[other.0 as usize]) <= MAX_WAYS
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
        let (own, theirs) = (self.decisions[one.0 as usize], self.decisions[other.0 as usize]);
        let own_sides = if own.unknown >= theirs.unknown { [own.if_false, own.if_true] } else { [one; 2] };
        let their_sides = if theirs.unknown >= own.unknown { [theirs.if_false, theirs.if_true] } else { [other; 2] };
        (0..2).any(|side| self.can_give(own_sides[side], their_sides[side], outcome))
    }

    fn intern(&mut self, decision: Decision) -> Cond {
        if decision.if_false == decision.if_true {
            return decision.if_true;
        }
        if (decision.if_false, decision.if_true) == (Cond::NEVER, Cond::ALWAYS) {
            return self.unknowns[decision.unknown as usize];
        }
        *self.known.entry(decision).or_insert_with(|| {
            let [one, other] = [decision.if_false, decision.if_true].map(|side| self.weights[side.0 as usize]);
            self.weights.push(one.saturating_add(other));
            self.decisions.push(decision);
            Cond(self.decisions.len() as u32 - 1)
        })
    }

    fn choose(&mut self, test: Cond, then: Cond, otherwise: Cond) -> Cond {
        let parts = match simplified([test, then, otherwise]) {
            Ok(result) => return result,
            Err(_) if self.is_exhausted() => return then,
            Err(parts) => parts,
        };
        let decisions = parts.map(|part| self.decisions[part.0 as usize]);
        let unknown = decisions[0].unknown.max(decisions[1].unknown).max(decisions[2].unknown);
        let side = |pick: fn(&Decision) -> Cond| {
            std::array::from_fn(|it| if decisions[it].unknown == unknown { pick(&decisions[it]) } else { parts[it] })
        };
        let sides = [side(|it| it.if_false), side(|it| it.if_true)];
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
