//! Puts a summary's terms into the setting of one call, or of one entry point.

use rustc_hash::{FxHashMap, FxHashSet};

use super::summary::{Act, Arguments, Fact, Kind};
use super::term::{Cell, Term, TermId, Terms};
use crate::base::sources::{At, FileId};

/// The versions of the cells at one point of a function or a module.
#[derive(Default)]
pub struct Versions {
    pub stored: FxHashMap<Cell, TermId>,
    /// None in a function.
    pub module: Option<FileId>,
}

impl Versions {
    pub fn of(&self, terms: &mut Terms, cell: Cell) -> TermId {
        match (
            self.stored.get(&cell).or(self.stored.get(&Cell::Any)),
            self.module,
        ) {
            (Some(&version), _) => version,
            (None, Some(file)) => terms.add(Term::AtImport(file, cell)),
            (None, None) => terms.add(Term::Initial(cell)),
        }
    }
}

pub enum Context<'a> {
    Call(&'a Versions),
    Entry {
        /// All that the process stores. Any other cell keeps its first version throughout.
        stores: &'a FxHashSet<Cell>,
        main: Option<FileId>,
    },
}

pub struct Substitution {
    /// The opaque values of this function become new ones of `owner`.
    renamed: Option<At>,
    owner: At,
    done: FxHashMap<TermId, TermId>,
    /// By the outer and the inner path.
    paths: FxHashMap<(TermId, TermId), TermId>,
}

impl Substitution {
    pub fn new(
        renamed: Option<At>,
        owner: At,
        bound: impl IntoIterator<Item = (TermId, TermId)>,
    ) -> Self {
        Self {
            renamed,
            owner,
            done: bound.into_iter().collect(),
            paths: FxHashMap::default(),
        }
    }

    pub fn apply(&mut self, terms: &mut Terms, context: &Context, term: TermId) -> TermId {
        if term <= TermId::NONE {
            return term;
        }
        if let Some(&known) = self.done.get(&term) {
            return known;
        }
        let result = self.rebuild(terms, context, term);
        self.done.insert(term, result);
        result
    }

    pub fn cell(&mut self, terms: &mut Terms, context: &Context, cell: Cell) -> Cell {
        match cell {
            Cell::Within(owner) => Cell::Within(self.apply(terms, context, owner)),
            Cell::Key(_) | Cell::Any => cell,
        }
    }

    fn rebuild(&mut self, terms: &mut Terms, context: &Context, id: TermId) -> TermId {
        match (terms.get(id).clone(), context) {
            (Term::Opaque { owner, .. }, _) if Some(owner) == self.renamed => {
                terms.opaque(self.owner)
            }
            (Term::Parameter(_), Context::Entry { .. }) => terms.opaque(self.owner),
            (Term::ModuleName(file), Context::Entry { main, .. }) => {
                terms.text(if Some(file) == *main { "__main__" } else { "" })
            }
            (Term::Initial(cell), Context::Call(versions)) => {
                let cell = self.cell(terms, context, cell);
                versions.of(terms, cell)
            }
            (Term::Initial(cell), Context::Entry { stores, .. }) if is_among(cell, stores) => {
                terms.opaque(self.owner)
            }
            (Term::Initial(cell) | Term::AtImport(_, cell), Context::Entry { stores, .. })
                if !is_among(cell, stores) =>
            {
                let cell = self.cell(terms, context, cell);
                terms.add(Term::Initial(cell))
            }
            (Term::Function(function, captured), _) => {
                let captured = captured
                    .iter()
                    .map(|&(name, value)| (name, self.apply(terms, context, value)))
                    .collect();
                terms.add(Term::Function(function, captured))
            }
            (
                Term::Field {
                    owner,
                    key,
                    versions,
                },
                _,
            ) => {
                let [owner, key, by_key, within] = [owner, key, versions[0], versions[1]]
                    .map(|part| self.apply(terms, context, part));
                terms.add(Term::Field {
                    owner,
                    key,
                    versions: [by_key, within],
                })
            }
            (Term::Apply(function, parts), _) => {
                let parts = parts
                    .iter()
                    .map(|&part| self.apply(terms, context, part))
                    .collect();
                terms.add(Term::Apply(function, parts))
            }
            (Term::Not(test), _) => {
                let test = self.apply(terms, context, test);
                terms.not(test)
            }
            (Term::And(path, test), _) => {
                let [path, test] = [path, test].map(|part| self.apply(terms, context, part));
                terms.and(path, test)
            }
            (Term::Equal(one, other), _) => {
                let [one, other] = [one, other].map(|part| self.apply(terms, context, part));
                terms.equal(one, other)
            }
            (Term::Choice(test, then, otherwise), _) => {
                let [test, then, otherwise] =
                    [test, then, otherwise].map(|part| self.apply(terms, context, part));
                terms.choice(test, then, otherwise)
            }
            _ => id,
        }
    }

    /// The condition of an inner path, continued from `outer` test by test, so that shared beginnings stay visible.
    pub fn path(
        &mut self,
        terms: &mut Terms,
        context: &Context,
        outer: TermId,
        inner: TermId,
    ) -> TermId {
        if inner == TermId::TRUE {
            return outer;
        }
        if let Some(&known) = self.paths.get(&(outer, inner)) {
            return known;
        }
        let (start, test) = match *terms.get(inner) {
            Term::And(start, test) => (self.path(terms, context, outer, start), test),
            _ => (outer, inner),
        };
        let test = self.apply(terms, context, test);
        let path = terms.and(start, test);
        self.paths.insert((outer, inner), path);
        path
    }

    pub fn kind<'p>(&mut self, terms: &mut Terms, context: &Context, kind: &Kind<'p>) -> Kind<'p> {
        let mut apply = |term| self.apply(terms, context, term);
        match kind {
            Kind::Setting(setting, Act::Write { value, is_new }) => Kind::Setting(
                *setting,
                Act::Write {
                    value: apply(*value),
                    is_new: *is_new,
                },
            ),
            Kind::Fact(Fact::HandsParameter(value, timing)) => {
                Kind::Fact(Fact::HandsParameter(apply(*value), *timing))
            }
            Kind::Calls(callee, arguments) => {
                let values = arguments.values.iter().map(|&value| apply(value)).collect();
                let arguments = Arguments {
                    call: arguments.call,
                    leading: arguments.leading.map(&mut apply),
                    values,
                };
                Kind::Calls(apply(*callee), arguments.into())
            }
            other => other.clone(),
        }
    }
}

fn is_among(cell: Cell, stores: &FxHashSet<Cell>) -> bool {
    stores.contains(&cell) || stores.contains(&Cell::Any)
}
