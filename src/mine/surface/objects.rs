//! What stands for the objects of a library while its statements are followed.

use std::collections::BTreeMap;
use std::ops::{Index, IndexMut};

use super::names::Names;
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
}

#[derive(Clone)]
pub enum Nature<'d> {
    Module,
    Compiled,
    /// A module that the library imports and has no file for, such as one that its build generates.
    Missing,
    Class(Class),
    Function(Function<'d>),
    /// With its content if it is a string or a collection of strings.
    Value(Option<Names>),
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
    pub signature: Signature,
    pub receiver: Receiver,
    pub source: &'d str,
    pub module_source: &'d str,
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
        self.0.push(Object { path, nature, members: Namespace::new(), is_open: false });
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
        matches!(self.nature, Nature::Module | Nature::Compiled | Nature::Missing)
    }

    pub fn as_class(&self) -> Option<&Class> {
        match &self.nature {
            Nature::Class(class) => Some(class),
            _ => None,
        }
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
