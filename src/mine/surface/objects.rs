//! What stands for the objects of a library while its statements are followed.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Index, IndexMut};

use crate::mine::distribution::ModulePath;
use crate::semantic::module::Module;
use crate::syntax::ast::{self, Entry};
use crate::syntax::signature::Signature;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id(usize);

pub type Namespace = BTreeMap<String, Id>;

pub struct Object<'d> {
    /// Where it was defined. Empty until an object that was computed gets a name.
    pub path: String,
    pub nature: Nature<'d>,
    pub members: Namespace,
    /// It may have members that the source does not show.
    pub is_open: bool,
    /// The members that only a module's `__getattr__` gives, and so no star import.
    pub served: BTreeSet<String>,
    /// For a dict, its entries as they are written.
    pub entries: Option<(&'d [Entry], Frame<'d>)>,
}

/// Where a statement runs.
#[derive(Clone, Copy)]
pub struct Frame<'d> {
    pub source: &'d Module,
    pub place: &'d ModulePath,
    pub module: Id,
    /// The module, or the class or function whose body this is.
    pub scope: Id,
    /// The statement may be skipped, or may fail without harm.
    pub is_conditional: bool,
}

#[derive(Clone, Default)]
pub struct Names {
    pub known: BTreeSet<String>,
    pub is_complete: bool,
}

impl Names {
    pub fn exactly(names: impl IntoIterator<Item = String>) -> Self {
        Self {
            known: names.into_iter().collect(),
            is_complete: true,
        }
    }

    pub fn extend(&mut self, more: Names) {
        self.known.extend(more.known);
        self.is_complete &= more.is_complete;
    }
}

#[derive(Clone)]
pub enum Nature<'d> {
    Module,
    Compiled,
    /// A module that the library imports and has no file for, such as one that its build generates.
    Missing,
    Class(Class),
    Function(Function<'d>),
    /// A function that has no source.
    Builtin,
    /// With its strings if it is a collection, or its keys if it is a dict.
    Value(Option<Names>),
    /// A string that is one of these.
    Text(Names),
    /// Belongs to another library.
    Outside,
    Unknown,
}

#[derive(Clone)]
pub struct Class {
    pub bases: Vec<Id>,
    /// The ancestors in the order in which they are searched.
    pub ancestors: Vec<Id>,
    pub constructor: Constructor,
    /// Calling it gives an object of another class.
    pub makes_others: bool,
}

#[derive(Clone)]
pub enum Constructor {
    /// `__init__`, of the class or of an ancestor.
    Ordinary,
    /// Generated from these fields.
    Fields(Signature),
    Unknown,
}

#[derive(Clone)]
pub struct Function<'d> {
    pub signature: Option<Signature>,
    pub receiver: Receiver,
    pub definition: &'d ast::Function,
    pub frame: Frame<'d>,
}

/// What Python passes as the first argument.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Receiver {
    /// The instance, if the function is a member of a class.
    Instance,
    Class,
    Nothing,
}

#[derive(Default)]
pub struct Heap<'d>(Vec<Object<'d>>);

impl<'d> Heap<'d> {
    pub fn add(&mut self, path: String, nature: Nature<'d>) -> Id {
        let (members, served) = (Namespace::new(), BTreeSet::new());
        self.0.push(Object {
            path,
            nature,
            members,
            is_open: false,
            served,
            entries: None,
        });
        Id(self.0.len() - 1)
    }

    pub fn unnamed(&mut self, nature: Nature<'d>) -> Id {
        self.add(String::new(), nature)
    }

    pub fn value(&mut self) -> Id {
        self.unnamed(Nature::Value(None))
    }

    pub fn bind(&mut self, owner: Id, name: &str, object: Id) {
        if self[object].path.is_empty() {
            self[object].path = format!("{}.{name}", self[owner].path);
        }
        self[owner].members.insert(name.into(), object);
    }

    pub fn member(&self, owner: Id, name: &str) -> Option<Id> {
        self[owner].members.get(name).copied()
    }

    /// The dotted name of an object of another library.
    pub fn outside_path(&self, object: Id) -> Option<&str> {
        matches!(self[object].nature, Nature::Outside).then_some(&self[object].path)
    }
}

impl Object<'_> {
    pub fn is_module(&self) -> bool {
        matches!(
            self.nature,
            Nature::Module | Nature::Compiled | Nature::Missing
        )
    }

    pub fn as_class(&self) -> Option<&Class> {
        match &self.nature {
            Nature::Class(class) => Some(class),
            _ => None,
        }
    }

    /// While modules are still being followed, their `__getattr__` has not been.
    pub fn may_have_more(&self) -> bool {
        self.is_open || self.members.contains_key("__getattr__")
    }

    pub fn is_namespace(&self) -> bool {
        self.is_module() || self.as_class().is_some()
    }
}

impl<'d> Index<Id> for Heap<'d> {
    type Output = Object<'d>;

    fn index(&self, id: Id) -> &Object<'d> {
        &self.0[id.0]
    }
}

impl IndexMut<Id> for Heap<'_> {
    fn index_mut(&mut self, id: Id) -> &mut Self::Output {
        &mut self.0[id.0]
    }
}
