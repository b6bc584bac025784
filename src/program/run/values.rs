//! Symbolic values. Two values that are the same number are equal whenever both exist.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::{SmallVec, smallvec};

use super::logic::{Cond, Logic};
use crate::program::layout::NodeId;
use crate::program::settings::watch::Name;
use crate::syntax::ast::Few;
use crate::syntax::literal::Literal;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Value(u32);

impl Value {
    /// Values are numbered from 0, with no gaps.
    pub fn position(self) -> usize {
        self.0 as usize
    }
}

pub type Operands = SmallVec<[Value; 4]>;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Term<'m> {
    /// Something of which nothing is known, or the variables of one call.
    Opaque(u32),
    Literal(&'m Literal),
    /// The result of a test.
    Truth(Cond),
    /// `__name__`, and whether it is `"__main__"`.
    ModuleName(bool),
    Outside(&'m Name),
    Module(NodeId),
    /// What was imported by this name from a module that has not run yet. No expression has it as its value.
    Pending(NodeId, &'m str),
    /// A position in the machine's closures.
    Function(usize),
    /// A function with its first argument.
    Bound(Value, Value),
    /// A function under `staticmethod`, `classmethod` or `property`.
    Descriptor(&'static str, Value),
    /// A position in the machine's classes.
    Class(usize),
    Instance(usize, u32),
    /// `super()` in a method of this class, for this object.
    Super(usize, Value),
    /// Something that the library made.
    Object(u32),
    ObjectMember(&'m str),
    Member(Value, &'m str),
    /// The result of a function or operator that depends on its arguments alone.
    Applied(&'m str, Operands),
    /// An environment variable and its fallback.
    Variable(Value, Option<Value>),
    Sequence(u32, Operands),
    Dict(u32),
    /// Each value with the condition under which it is the one. None of them is a choice itself.
    Choice(Vec<(Cond, Value)>),
}

pub struct Values<'m> {
    pub logic: Logic,
    terms: Vec<Term<'m>>,
    /// The values that are told apart by their terms, each with a hash of that.
    known: HashTable<(u32, Value)>,
    identities: u32,
    truths: FxHashMap<Value, Cond>,
    /// For each value, the constants that it was compared with. At most one of these conditions holds.
    cases: FxHashMap<Value, Vec<(Value, Cond)>>,
    exceeds: FxHashMap<(Value, i64), Cond>,
}

impl<'m> Values<'m> {
    const MAX_CHOICES: usize = 6;

    pub fn new() -> Self {
        Self {
            logic: Logic::new(),
            terms: Vec::with_capacity(512),
            known: HashTable::with_capacity(448),
            identities: 0,
            truths: FxHashMap::default(),
            cases: FxHashMap::default(),
            exceeds: FxHashMap::default(),
        }
    }

    pub fn term(&self, value: Value) -> &Term<'m> {
        &self.terms[value.0 as usize]
    }

    pub fn of(&mut self, term: Term<'m>) -> Value {
        let hash = FxBuildHasher.hash_one(&term) as u32;
        let spread = |hash: u32| u64::from(hash) << 32 | u64::from(hash);
        let is_same = |&(other, value): &(u32, Value)| other == hash && self.terms[value.position()] == term;
        let entry = self.known.entry(spread(hash), is_same, |&(hash, _)| spread(hash));
        let add = || {
            self.terms.push(term);
            (hash, Value(self.terms.len() as u32 - 1))
        };
        entry.or_insert_with(add).get().1
    }

    /// A value that equals no other.
    pub fn fresh(&mut self, make: impl FnOnce(u32) -> Term<'m>) -> Value {
        self.identities += 1;
        self.terms.push(make(self.identities));
        Value(self.terms.len() as u32 - 1)
    }

    pub fn opaque(&mut self) -> Value {
        self.fresh(Term::Opaque)
    }

    pub fn literal(&self, value: Value) -> Option<&'m Literal> {
        match self.term(value) {
            Term::Literal(literal) => Some(literal),
            _ => None,
        }
    }

    pub fn string(&self, value: Value) -> Option<&'m str> {
        self.literal(value)?.as_str()
    }

    pub fn alternatives(&self, value: Value) -> Few<(Cond, Value)> {
        match self.term(value) {
            Term::Choice(alternatives) => alternatives[..].into(),
            _ => smallvec![(Cond::ALWAYS, value)],
        }
    }

    pub fn is_choice(&self, value: Value) -> bool {
        matches!(self.term(value), Term::Choice(_))
    }

    pub fn any(&self, value: Value, holds: impl Fn(&Term<'m>) -> bool) -> bool {
        match self.term(value) {
            Term::Choice(alternatives) => alternatives.iter().any(|&(_, one)| holds(self.term(one))),
            term => holds(term),
        }
    }

    pub fn choice(&mut self, alternatives: Few<(Cond, Value)>) -> Value {
        if let [(_, only)] = alternatives[..] {
            return only;
        }
        let mut merged: Vec<(Cond, Value)> = Vec::with_capacity(alternatives.len());
        for (outer, value) in alternatives {
            for (inner, one) in self.alternatives(value) {
                let when = self.logic.and(outer, inner);
                match merged.iter_mut().find(|(_, other)| *other == one) {
                    Some((earlier, _)) => *earlier = self.logic.or(*earlier, when),
                    None if when != Cond::NEVER => merged.push((when, one)),
                    None => {}
                }
            }
        }
        if merged.len() > Self::MAX_CHOICES {
            merged = self.blurred(merged);
        }
        merged.iter_mut().for_each(|(when, _)| *when = self.logic.lightened(*when, Logic::VALUE_WEIGHT));
        match merged[..] {
            [] => self.opaque(),
            [(_, only)] => only,
            _ => self.of(Term::Choice(merged)),
        }
    }

    /// Forgets which piece of data a value is, and keeps all that can be called.
    fn blurred(&mut self, alternatives: Vec<(Cond, Value)>) -> Vec<(Cond, Value)> {
        let (mut kept, mut data, mut objects) = (Vec::new(), Cond::NEVER, Cond::NEVER);
        for (when, value) in alternatives {
            match self.term(value) {
                Term::Function(_) | Term::Bound(..) | Term::Class(_) | Term::Module(_) | Term::Outside(_) => {
                    kept.push((when, value));
                }
                Term::Object(_) | Term::ObjectMember(_) | Term::Instance(..) => objects = self.logic.or(objects, when),
                _ => data = self.logic.or(data, when),
            }
        }
        kept.extend([(data, self.opaque()), (objects, self.fresh(Term::Object))]);
        kept.retain(|&(when, _)| when != Cond::NEVER);
        kept
    }

    /// One of these, with nothing known about which.
    pub fn one_of(&mut self, values: &[Value]) -> Value {
        let mut rest = Cond::ALWAYS;
        let mut alternatives = Few::new();
        for (position, &value) in values.iter().enumerate() {
            let picked = if position + 1 == values.len() { Cond::ALWAYS } else { self.logic.unknown() };
            alternatives.push((self.logic.and(rest, picked), value));
            rest = self.logic.without(rest, picked);
        }
        self.choice(alternatives)
    }

    fn when_any(&mut self, alternatives: &[(Cond, Value)], mut test: impl FnMut(&mut Self, Value) -> Cond) -> Cond {
        alternatives.iter().fold(Cond::NEVER, |so_far, &(when, one)| {
            let holds = test(self, one);
            let both = self.logic.and(when, holds);
            let either = self.logic.or(so_far, both);
            self.logic.lightened(either, Logic::PATH_WEIGHT)
        })
    }

    /// A lone constant is taken as unknown: `DISTRIBUTED = False` is a switch that its author will flip.
    pub fn truth(&mut self, value: Value) -> Cond {
        match self.term(value).clone() {
            Term::Truth(holds) => holds,
            Term::Function(_) | Term::Bound(..) | Term::Class(_) | Term::Module(_) => Cond::ALWAYS,
            Term::Outside(path) if path.ends_with(".TYPE_CHECKING") => Cond::NEVER,
            Term::Choice(alternatives) => self.when_any(&alternatives, |values, one| match values.literal(one) {
                Some(Literal::None | Literal::Bool(false) | Literal::Int(0)) => Cond::NEVER,
                Some(Literal::Bool(true)) => Cond::ALWAYS,
                _ => values.truth(one),
            }),
            _ => *self.truths.entry(value).or_insert_with(|| self.logic.unknown()),
        }
    }

    pub fn equal(&mut self, one: Value, other: Value) -> Cond {
        let (value, constant) = if self.literal(other).is_some() { (one, other) } else { (other, one) };
        let Some(literal) = self.literal(constant) else {
            let test = self.of(Term::Applied("==", smallvec![one, other]));
            return self.truth(test);
        };
        match (self.term(value).clone(), literal) {
            (Term::ModuleName(is_main), _) if literal.as_str() == Some("__main__") => certainly(is_main),
            (Term::Choice(alternatives), _) => self.when_any(&alternatives, |values, one| match values.string(one) {
                Some(_) => certainly(one == constant),
                None => values.equal(one, constant),
            }),
            (_, Literal::Str(_) | Literal::None) => self.case(value, constant),
            (_, Literal::Int(number)) => {
                let (is_case, exceeds) = (self.case(value, constant), self.exceeds(value, *number));
                self.logic.without(is_case, exceeds)
            }
            _ => {
                let test = self.of(Term::Applied("==", smallvec![value, constant]));
                self.truth(test)
            }
        }
    }

    fn case(&mut self, value: Value, constant: Value) -> Cond {
        let cases = self.cases.entry(value).or_default();
        if let Some(&(_, known)) = cases.iter().find(|(other, _)| *other == constant) {
            return known;
        }
        let holds = cases.iter().fold(self.logic.unknown(), |holds, &(_, other)| self.logic.without(holds, other));
        cases.push((constant, holds));
        holds
    }

    pub fn exceeds(&mut self, value: Value, bound: i64) -> Cond {
        *self.exceeds.entry((value, bound)).or_insert_with(|| self.logic.unknown())
    }

    /// The part of `when` in which two values are not shown to be equal.
    pub fn differ(&mut self, one: Value, other: Value, when: Cond) -> Cond {
        if one == other {
            return Cond::NEVER;
        }
        let (left, right) = (self.alternatives(one), self.alternatives(other));
        let same = self.when_any(&left, |values, one| {
            values.when_any(&right, |values, other| match (values.literal(one), values.literal(other)) {
                _ if one == other => Cond::ALWAYS,
                (Some(_), None) | (None, Some(_)) => values.equal(one, other),
                _ => Cond::NEVER,
            })
        });
        self.logic.without(when, same)
    }
}

fn certainly(holds: bool) -> Cond {
    if holds { Cond::ALWAYS } else { Cond::NEVER }
}
