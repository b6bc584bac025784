//! Symbolic values. Inference tells what kind of thing a value is; a term tells whether two values are the same.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::base::sources::{At, FileId};
use crate::infer::value::InFile;
use crate::syntax::ast::{Class, Function};
use crate::syntax::literal::Literal;

/// Equal terms have equal ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TermId(u32);

impl TermId {
    pub const FALSE: Self = Self(0);
    pub const TRUE: Self = Self(1);
    pub const NONE: Self = Self(2);
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Term<'p> {
    Constant(Literal),
    /// A variable that holds one constant. Its author may flip it, so nothing may rest on the value.
    Switch(At, Literal),
    Outside(Rc<str>),
    /// A project module, by its place in the layout.
    Module(usize),
    /// With the parameters of the functions around it, each with its value.
    Function(InFile<'p, Function>, Rc<[(TermId, TermId)]>),
    Class(InFile<'p, Class>),
    /// A function that a decorator of the library has wrapped.
    Compiled,
    Parameter(At),
    /// Any value, and another one in each run of the function `owner`.
    Opaque {
        owner: At,
        number: u32,
    },
    /// Any value, but the same one throughout a process.
    Fixed(At),
    /// The `__name__` of a file.
    ModuleName(FileId),
    /// An attribute or an item, as it is after the last store under its key and the last change of its owner.
    Field {
        owner: TermId,
        key: TermId,
        versions: [TermId; 2],
    },
    /// The version that a function starts with.
    Initial(Cell),
    /// The version that a module starts with.
    AtImport(FileId, Cell),
    /// The result of an operator or function that depends on its arguments alone.
    Apply(&'p str, Rc<[TermId]>),
    Not(TermId),
    /// The condition of a path, and one more test.
    And(TermId, TermId),
    Equal(TermId, TermId),
    /// A test, the value if it holds, and the other value.
    Choice(TermId, TermId, TermId),
}

/// What a store can change.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Cell {
    /// The attribute or item with this constant key, of any object.
    Key(TermId),
    /// Any attribute or item of this object.
    Within(TermId),
    /// Every cell. It stands for more of them than are worth listing.
    Any,
}

pub struct Terms<'p> {
    /// Each with its size as a tree.
    terms: Vec<(Term<'p>, u32)>,
    ids: FxHashMap<Term<'p>, TermId>,
    /// Most terms are the conditions of paths. Kept apart, they take a fifth of the memory.
    conjunctions: FxHashMap<(TermId, TermId), TermId>,
    negations: FxHashMap<TermId, TermId>,
}

impl<'p> Terms<'p> {
    pub fn new() -> Self {
        let mut terms = Self {
            terms: Vec::new(),
            ids: FxHashMap::default(),
            conjunctions: FxHashMap::default(),
            negations: FxHashMap::default(),
        };
        for constant in [Literal::Bool(false), Literal::Bool(true), Literal::None] {
            terms.add(Term::Constant(constant));
        }
        terms
    }

    pub fn get(&self, id: TermId) -> &Term<'p> {
        &self.terms[id.0 as usize].0
    }

    pub fn size(&self, id: TermId) -> u32 {
        self.terms[id.0 as usize].1
    }

    pub fn add(&mut self, term: Term<'p>) -> TermId {
        let next = TermId(self.terms.len() as u32);
        let id = match term {
            Term::And(path, test) => *self.conjunctions.entry((path, test)).or_insert(next),
            Term::Not(test) => *self.negations.entry(test).or_insert(next),
            _ => *self.ids.entry(term.clone()).or_insert(next),
        };
        if id == next {
            self.push(term);
        }
        id
    }

    fn push(&mut self, term: Term<'p>) -> TermId {
        let sum = |parts: &[TermId]| {
            parts
                .iter()
                .fold(1_u32, |sum, &part| sum.saturating_add(self.size(part)))
        };
        let size = match &term {
            Term::Field { owner: part, .. } | Term::Not(part) => sum(&[*part]),
            Term::And(one, other) | Term::Equal(one, other) => sum(&[*one, *other]),
            Term::Choice(_, one, other) => sum(&[*one, *other]),
            Term::Apply(_, parts) => sum(parts),
            Term::Function(_, captured) => {
                sum(&captured.iter().map(|&(_, value)| value).collect::<Vec<_>>())
            }
            _ => 1,
        };
        self.terms.push((term, size));
        TermId(self.terms.len() as u32 - 1)
    }

    pub fn opaque(&mut self, owner: At) -> TermId {
        self.push(Term::Opaque {
            owner,
            number: self.terms.len() as u32,
        })
    }

    pub fn text(&mut self, content: &str) -> TermId {
        self.add(Term::Constant(Literal::Str(content.into())))
    }

    pub fn constant(&self, id: TermId) -> Option<&Literal> {
        match self.get(id) {
            Term::Constant(literal) => Some(literal),
            _ => None,
        }
    }

    /// The constant that a value is now, though it may be a switch.
    pub fn present_constant(&self, id: TermId) -> Option<&Literal> {
        match self.get(id) {
            Term::Constant(literal) | Term::Switch(_, literal) => Some(literal),
            _ => None,
        }
    }

    /// Whether a test holds, where that is plain.
    pub fn decided(&self, test: TermId) -> Option<bool> {
        match self.get(test) {
            Term::Constant(literal) => Some(literal.is_true()),
            Term::Function(..) | Term::Class(_) | Term::Module(_) | Term::Compiled => Some(true),
            _ => None,
        }
    }

    pub fn not(&mut self, test: TermId) -> TermId {
        match self.decided(test) {
            Some(holds) => {
                if holds {
                    TermId::FALSE
                } else {
                    TermId::TRUE
                }
            }
            None => self.add(Term::Not(test)),
        }
    }

    pub fn and(&mut self, path: TermId, test: TermId) -> TermId {
        match self.decided(test) {
            Some(true) => path,
            Some(false) => TermId::FALSE,
            None if path == TermId::FALSE => path,
            None => self.add(Term::And(path, test)),
        }
    }

    pub fn equal(&mut self, one: TermId, other: TermId) -> TermId {
        match (self.constant(one), self.constant(other)) {
            _ if one == other => TermId::TRUE,
            (Some(one), Some(other)) if one.differs_from(other) => TermId::FALSE,
            (_, Some(Literal::None)) if self.decided(one) == Some(true) => TermId::FALSE,
            _ => self.add(Term::Equal(one.min(other), one.max(other))),
        }
    }

    pub fn choice(&mut self, test: TermId, then: TermId, otherwise: TermId) -> TermId {
        match self.decided(test) {
            Some(holds) => {
                if holds {
                    then
                } else {
                    otherwise
                }
            }
            None if then == otherwise => then,
            None => self.add(Term::Choice(test, then, otherwise)),
        }
    }

    /// A path's condition, and those of the paths that it lies on, ending with `TRUE`.
    pub fn prefixes(&self, path: TermId) -> impl Iterator<Item = TermId> {
        std::iter::successors(Some(path), |&inner| match self.get(inner) {
            Term::And(outer, _) => Some(*outer),
            _ => (inner != TermId::TRUE).then_some(TermId::TRUE),
        })
    }

    /// Whether `path` plainly lies on `outer`.
    pub fn covers(&self, outer: TermId, path: TermId) -> bool {
        outer == TermId::TRUE
            || self
                .prefixes(path)
                .take_while(|&prefix| prefix >= outer)
                .any(|prefix| prefix == outer)
    }

    /// What a value can be, whatever its tests say.
    pub fn leaves(&self, value: TermId) -> Vec<TermId> {
        let mut leaves = Vec::new();
        let mut seen = rustc_hash::FxHashSet::default();
        let mut pending = vec![value];
        while let Some(next) = pending.pop() {
            match self.get(next) {
                Term::Choice(_, then, otherwise) if seen.insert(next) => {
                    pending.extend([*otherwise, *then])
                }
                Term::Choice(..) => {}
                _ => leaves.extend((!leaves.contains(&next)).then_some(next)),
            }
        }
        leaves
    }
}
