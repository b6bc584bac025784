//! When a term is true, and when two terms are equal.

use rustc_hash::FxHashMap;

use super::logic::{Cond, Logic};
use super::term::{Term, TermId, Terms};

pub struct Truth<'t, 'p> {
    pub terms: &'t Terms<'p>,
    pub logic: Logic,
    truths: FxHashMap<TermId, Cond>,
    equalities: FxHashMap<(TermId, TermId), Cond>,
    /// For a value and a type of constants, when the value is one of those that it has been compared with.
    compared: FxHashMap<(TermId, &'static str), Cond>,
}

impl<'t, 'p> Truth<'t, 'p> {
    pub fn new(terms: &'t Terms<'p>) -> Self {
        let (truths, equalities, compared) = Default::default();
        Self {
            terms,
            logic: Logic::new(),
            truths,
            equalities,
            compared,
        }
    }

    pub fn of(&mut self, test: TermId) -> Cond {
        if let Some(holds) = self.terms.decided(test) {
            return if holds { Cond::ALWAYS } else { Cond::NEVER };
        }
        if let Some(&known) = self.truths.get(&test) {
            return known;
        }
        let condition = match *self.terms.get(test) {
            Term::Not(inner) => {
                let inner = self.of(inner);
                self.logic.not(inner)
            }
            Term::And(path, last) => {
                let (path, last) = (self.of(path), self.of(last));
                self.logic.and(path, last)
            }
            Term::Choice(choice, then, otherwise) => {
                let [choice, then, otherwise] = [choice, then, otherwise].map(|part| self.of(part));
                self.logic.choose(choice, then, otherwise)
            }
            Term::Equal(one, other) => self.equal(one, other),
            _ => self.logic.unknown(),
        };
        // Forgetting what a condition says can cost a fix, but cannot make one wrong.
        let condition = if self.logic.is_heavy(condition) {
            self.logic.unknown()
        } else {
            condition
        };
        self.truths.insert(test, condition);
        condition
    }

    fn equal(&mut self, one: TermId, other: TermId) -> Cond {
        if one == other {
            return Cond::ALWAYS;
        }
        let key = (one.min(other), one.max(other));
        if let Some(&known) = self.equalities.get(&key) {
            return known;
        }
        let condition = match (self.terms.get(one), self.terms.get(other)) {
            (&Term::Choice(test, then, otherwise), _) => {
                let (test, then, otherwise) = (
                    self.of(test),
                    self.equal(then, other),
                    self.equal(otherwise, other),
                );
                self.logic.choose(test, then, otherwise)
            }
            (Term::Constant(own), Term::Constant(theirs)) if own.differs_from(theirs) => {
                Cond::NEVER
            }
            (Term::Constant(_), Term::Constant(_)) => self.logic.unknown(),
            (_, Term::Choice(..)) | (Term::Constant(_), _) => self.equal(other, one),
            (_, Term::Constant(constant)) => {
                // A value equals at most one of the constants of a type.
                let taken = self
                    .compared
                    .entry((one, constant.type_name()))
                    .or_insert(Cond::NEVER);
                let unknown = self.logic.unknown();
                let own = self.logic.without(unknown, *taken);
                *taken = self.logic.or(*taken, own);
                own
            }
            _ => self.logic.unknown(),
        };
        self.equalities.insert(key, condition);
        condition
    }

    /// The part of `when` in which two values may differ.
    pub fn differ(&mut self, one: TermId, other: TermId, when: Cond) -> Cond {
        let equal = self.equal(one, other);
        self.logic.without(when, equal)
    }

    /// What a value can be under a condition.
    pub fn alternatives(&mut self, value: TermId, when: Cond) -> Vec<TermId> {
        if when == Cond::NEVER {
            return Vec::new();
        }
        let Term::Choice(test, then, otherwise) = *self.terms.get(value) else {
            return vec![value];
        };
        let test = self.of(test);
        let (if_true, if_false) = (self.logic.and(when, test), self.logic.without(when, test));
        [
            self.alternatives(then, if_true),
            self.alternatives(otherwise, if_false),
        ]
        .concat()
    }
}
