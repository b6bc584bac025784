//! The state of inference for one program: what it works on, and the answers that it remembers.

use std::cell::{Cell, OnceCell, RefCell};
use std::hash::Hash;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::guards::Guards;
use super::program::Program;
use super::solver::Solver;
use super::value::{InFile, Values};
use crate::base::sources::{At, FileId};
use crate::base::text::Span;
use crate::pack::class::{KnownClass, ResultDtype};
use crate::pack::plan::Plan;
use crate::semantic::scopes::Reference;
use crate::syntax::ast::{Call, Class, Expr, Few, Function};
use crate::syntax::query::NodeKind;

pub struct Infer<'p> {
    pub program: &'p Program<'p>,
    pub plan: &'p Plan<'p>,
    pub guards: Guards<'p>,
    pub(super) solver: Solver<'p>,
    pub(super) depth: Cell<usize>,
    pub(super) nodes: Cache<(FileId, NodeKind), Rc<[&'p Expr]>>,
    pub(super) uses: Cache<FileId, Rc<[Use<'p>]>>,
    /// The files in which a name occurs, by its hash.
    pub(super) files_with_name: OnceCell<FxHashMap<u64, Few<FileId>>>,
    pub(super) mentions: Cache<At, Rc<[InFile<'p, Expr>]>>,
    pub(super) lineages: Cache<InFile<'p, Class>, Rc<Lineage<'p>>>,
    pub(super) subclasses: Cache<InFile<'p, Class>, Rc<[InFile<'p, Class>]>>,
    /// The places in a class at which an attribute of `self` is assigned.
    pub(super) stores: Cache<(InFile<'p, Class>, &'p str), Rc<[&'p Expr]>>,
    /// By name, the attributes that are assigned on anything but `self`.
    pub(super) outside_stores: OnceCell<FxHashMap<&'p str, Rc<[InFile<'p, Expr>]>>>,
    pub(super) assigned_attributes: Cache<&'p str, bool>,
    pub(super) known_classes: Cache<Rc<str>, Option<&'p KnownClass>>,
    pub(super) result_dtypes: Cache<Box<str>, Option<&'p ResultDtype>>,
    pub(super) returned_parameters: Cache<InFile<'p, Function>, Option<usize>>,
    pub(super) likely: Cache<InFile<'p, Function>, Option<&'p KnownClass>>,
    pub(super) attributes: Cache<&'p str, Rc<[InFile<'p, Expr>]>>,
    pub(super) families: Cache<InFile<'p, Class>, Rc<[InFile<'p, Class>]>>,
    pub(super) dead_helpers: Cache<At, bool>,
    pub(super) values: Cache<InFile<'p, Expr>, Values<'p>>,
    pub(super) callers: Cache<InFile<'p, Function>, Rc<Callers<'p>>>,
    pub(super) patches: OnceCell<FxHashMap<Patched, At>>,
}

/// A reference that means something outside the project.
#[derive(Clone)]
pub struct Use<'p> {
    pub reference: &'p Reference,
    /// The dotted path of the whole reference.
    pub path: String,
    /// How many of the reference's last parts stand in `path` as they are written.
    pub written: usize,
    /// False if the name may also mean something else there.
    pub is_certain: bool,
    /// It means this through another file of the project.
    pub is_reexported: bool,
}

pub struct Caller<'p> {
    pub call: InFile<'p, Call>,
    /// The first parameter is bound, and takes no argument.
    pub is_bound: bool,
}

#[derive(Default)]
pub struct Callers<'p> {
    pub calls: Vec<Caller<'p>>,
    /// Code that is not among the calls may call it too.
    pub is_open: bool,
}

/// The classes in which Python looks for a member of a project class.
#[derive(Default)]
pub struct Lineage<'p> {
    /// The project's own, starting with the class itself.
    pub own: Vec<InFile<'p, Class>>,
    /// The first base that is the library's.
    pub library: Option<Rc<str>>,
    /// The bases from other packages.
    pub others: Vec<Rc<str>>,
    /// Some base could not be resolved.
    pub has_unknown: bool,
}

/// A name that the project replaces while it runs.
#[derive(PartialEq, Eq, Hash)]
pub(super) enum Patched {
    /// By its canonical path.
    Library(String),
    Global(FileId, String),
}

pub(super) struct Cache<K, V>(RefCell<FxHashMap<K, V>>);

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<K: Hash + Eq + Clone, V: Clone + Default> Cache<K, V> {
    /// While `compute` runs, the same key gives the default, so that a circle ends.
    pub fn get(&self, key: K, compute: impl FnOnce() -> V) -> V {
        if let Some(known) = self.0.borrow().get(&key) {
            return known.clone();
        }
        self.0.borrow_mut().insert(key.clone(), V::default());
        let value = compute();
        self.0.borrow_mut().insert(key, value.clone());
        value
    }

    /// For what is worked out from the solver's answers. It is kept only once those are final.
    pub fn get_final(&self, key: K, solver: &Solver, compute: impl FnOnce() -> V) -> V {
        if let Some(known) = self.0.borrow().get(&key) {
            return known.clone();
        }
        let (value, is_final) = solver.watch(compute);
        if is_final {
            self.0.borrow_mut().insert(key, value.clone());
        }
        value
    }
}

impl<'p> Infer<'p> {
    pub fn new(program: &'p Program<'p>, plan: &'p Plan<'p>) -> Self {
        Self {
            program,
            plan,
            guards: Guards::new(program, plan),
            solver: Solver::default(),
            depth: Cell::new(0),
            nodes: Cache::default(),
            uses: Cache::default(),
            files_with_name: OnceCell::new(),
            mentions: Cache::default(),
            lineages: Cache::default(),
            subclasses: Cache::default(),
            stores: Cache::default(),
            outside_stores: OnceCell::new(),
            assigned_attributes: Cache::default(),
            known_classes: Cache::default(),
            result_dtypes: Cache::default(),
            returned_parameters: Cache::default(),
            likely: Cache::default(),
            attributes: Cache::default(),
            families: Cache::default(),
            dead_helpers: Cache::default(),
            values: Cache::default(),
            callers: Cache::default(),
            patches: OnceCell::new(),
        }
    }

    pub fn code(&self, file: FileId, span: Span) -> &'p str {
        span.of(self.program.text(file))
    }

    pub fn is_library(&self, path: &str) -> bool {
        self.plan.pack.is_library(path)
    }
}
