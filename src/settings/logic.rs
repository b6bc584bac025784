//! Conditions as binary decision diagrams, in which equal conditions are the same number.

use rustc_hash::FxHashMap;

/// Beyond this many steps, answers mean nothing.
const MAX_WORK: usize = 400_000;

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
    /// Each with the number of ways through its diagram.
    nodes: Vec<(Decision, u32)>,
    ids: FxHashMap<Decision, Cond>,
    choices: FxHashMap<[Cond; 3], Cond>,
}

impl Logic {
    pub fn new() -> Self {
        let constant = |value| {
            (
                Decision {
                    unknown: 0,
                    if_false: value,
                    if_true: value,
                },
                1,
            )
        };
        Self {
            nodes: vec![constant(Cond::NEVER), constant(Cond::ALWAYS)],
            ids: FxHashMap::default(),
            choices: FxHashMap::default(),
        }
    }

    pub fn is_exhausted(&self) -> bool {
        self.choices.len() > MAX_WORK
    }

    pub fn unknown(&mut self) -> Cond {
        self.decide(Decision {
            unknown: self.nodes.len() as u32,
            if_false: Cond::NEVER,
            if_true: Cond::ALWAYS,
        })
    }

    /// Whether a condition has grown too large to be worth keeping exactly.
    pub fn is_heavy(&self, condition: Cond) -> bool {
        const MAX_WAYS: u32 = 300;
        self.nodes[condition.0 as usize].1 > MAX_WAYS
    }

    pub fn and(&mut self, one: Cond, other: Cond) -> Cond {
        self.choose(one, other, Cond::NEVER)
    }

    pub fn or(&mut self, one: Cond, other: Cond) -> Cond {
        self.choose(one, Cond::ALWAYS, other)
    }

    pub fn not(&mut self, one: Cond) -> Cond {
        self.choose(one, Cond::NEVER, Cond::ALWAYS)
    }

    pub fn without(&mut self, one: Cond, excluded: Cond) -> Cond {
        self.choose(excluded, Cond::NEVER, one)
    }

    pub fn overlap(&mut self, one: Cond, other: Cond) -> bool {
        self.and(one, other) != Cond::NEVER
    }

    pub fn implies(&mut self, one: Cond, other: Cond) -> bool {
        self.without(one, other) == Cond::NEVER
    }

    pub fn choose(&mut self, test: Cond, then: Cond, otherwise: Cond) -> Cond {
        match (test, then, otherwise) {
            (Cond::ALWAYS, ..) => return then,
            (Cond::NEVER, ..) => return otherwise,
            (_, Cond::ALWAYS, Cond::NEVER) => return test,
            _ if then == otherwise || self.is_exhausted() => return then,
            _ => {}
        }
        let parts = [test, then, otherwise];
        if let Some(&known) = self.choices.get(&parts) {
            return known;
        }
        let decisions = parts.map(|part| self.nodes[part.0 as usize].0);
        let unknown = decisions
            .iter()
            .map(|decision| decision.unknown)
            .max()
            .unwrap_or_default();
        let side = |position: usize, holds: bool| match decisions[position] {
            decision if decision.unknown != unknown => parts[position],
            decision if holds => decision.if_true,
            decision => decision.if_false,
        };
        let if_false = self.choose(side(0, false), side(1, false), side(2, false));
        let if_true = self.choose(side(0, true), side(1, true), side(2, true));
        let result = self.decide(Decision {
            unknown,
            if_false,
            if_true,
        });
        self.choices.insert(parts, result);
        result
    }

    fn decide(&mut self, decision: Decision) -> Cond {
        if decision.if_false == decision.if_true {
            return decision.if_true;
        }
        *self.ids.entry(decision).or_insert_with(|| {
            let ways = |side: Cond| self.nodes[side.0 as usize].1;
            self.nodes.push((
                decision,
                ways(decision.if_false).saturating_add(ways(decision.if_true)),
            ));
            Cond(self.nodes.len() as u32 - 1)
        })
    }
}
