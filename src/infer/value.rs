//! What an expression can be.

use std::ops::Deref;
use std::rc::Rc;

use smallvec::SmallVec;

use super::layout::NodeId;
use crate::base::sources::{At, FileId};
use crate::base::text::Span;
use crate::pack::class::Level;
use crate::syntax::ast::{Call, Class, Expr, Function};
use crate::syntax::literal::Literal;

/// More values of one kind than this are no longer told apart.
const MAX_CONSTANTS: usize = 8;
const MAX_VALUES: usize = 48;

/// A node with its file. Two are equal if they are the same node.
pub struct InFile<'p, T> {
    pub file: FileId,
    pub node: &'p T,
}

impl<'p, T> InFile<'p, T> {
    /// Another node of the same file.
    pub fn with<U>(self, node: &'p U) -> InFile<'p, U> {
        InFile {
            file: self.file,
            node,
        }
    }

    pub fn at(self, span: Span) -> At {
        At {
            file: self.file,
            span,
        }
    }
}

impl<T> Clone for InFile<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for InFile<'_, T> {}

impl<T> PartialEq for InFile<'_, T> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.node, other.node)
    }
}

impl<T> Eq for InFile<'_, T> {}

impl<T> std::hash::Hash for InFile<'_, T> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.node, state);
    }
}

#[derive(Clone, PartialEq)]
pub enum Value<'p> {
    /// A dotted name outside the project, the library's or another's. A builtin is `builtins.name`.
    Outside(Rc<str>),
    /// What this call of `functools.partial` makes.
    Partial(InFile<'p, Call>),
    Module(NodeId),
    Function(InFile<'p, Function>),
    /// A function whose first parameter is bound.
    Method(InFile<'p, Function>),
    Class(InFile<'p, Class>),
    /// An object of a project class, or unless `is_exact` of one of its subclasses.
    Instance {
        class: InFile<'p, Class>,
        is_exact: bool,
    },
    /// What `super()` gives in a method of this class.
    Super(InFile<'p, Class>),
    Object(Rc<Object>),
    /// A method of one of the library's objects.
    Member(Rc<Object>, &'p str),
    /// Containers of the library's objects, outermost first.
    Items(Rc<Object>, &'p [Level]),
    Constant(&'p Literal),
    /// Some value of a builtin type, by its name. `object` is any plain data.
    Plain(&'static str),
    /// The tuple, list, set or dict that an expression makes: a display, a comprehension, or a call such as `zip`.
    Container(InFile<'p, Expr>),
    /// One item of what this call of `zip` or `enumerate` gives.
    Row(InFile<'p, Call>),
    /// The `**kwargs` of a function.
    Keywords(InFile<'p, Function>),
    /// What a function of another package has made, or a part of that.
    Data(Rc<str>),
    Unknown,
}

/// An object of one of the library's classes. Values share it, since one is remembered for each expression.
#[derive(Clone, PartialEq)]
pub struct Object {
    pub class: Rc<str>,
    /// One dtype, or a group of them.
    pub dtype: Option<Rc<str>>,
    /// For a pair that is taken for an array: a position in it, and the dtype there.
    pub typed_item: Option<(u8, Rc<str>)>,
    /// The function that returned this very object.
    pub maker: Option<Rc<str>>,
    /// False where only the place at which it is used suggests the class.
    pub is_sure: bool,
}

impl Object {
    pub fn of(class: &str) -> Self {
        Self {
            class: class.into(),
            dtype: None,
            typed_item: None,
            maker: None,
            is_sure: true,
        }
    }

    pub fn with_dtype(self, dtype: Option<Rc<str>>) -> Self {
        Self { dtype, ..self }
    }
}

impl Value<'_> {
    pub fn has_dtype(&self) -> bool {
        matches!(self, Self::Object(object) if object.dtype.is_some())
    }

    pub fn without_dtype(&self) -> Self {
        match self {
            Self::Object(object) => Object::clone(object).with_dtype(None).into(),
            other => other.clone(),
        }
    }
}

impl From<Object> for Value<'_> {
    fn from(object: Object) -> Self {
        Self::Object(object.into())
    }
}

/// A set of values. It is empty for code that cannot give one, and while a circle is being followed.
#[derive(Clone, Default, PartialEq)]
pub struct Values<'p>(SmallVec<[Value<'p>; 1]>);

impl<'p> Values<'p> {
    pub fn unknown() -> Self {
        Value::Unknown.into()
    }

    pub fn add(&mut self, value: Value<'p>) {
        if self.0.contains(&value) {
            return;
        }
        let constants = || {
            self.0
                .iter()
                .filter(|known| matches!(known, Value::Constant(_)))
                .count()
        };
        let widened = match &value {
            Value::Constant(literal) if constants() >= MAX_CONSTANTS => {
                Value::Plain(literal.type_name())
            }
            // The library's names and objects are what rules look for, so they are kept for longer.
            Value::Outside(_) | Value::Object(_) if self.0.len() < 2 * MAX_VALUES => value,
            _ if self.0.len() >= MAX_VALUES => Value::Unknown,
            _ => value,
        };
        if !self.0.contains(&widened) {
            self.0.push(widened);
        }
    }

    pub fn join(&mut self, other: Self) {
        if self.0.is_empty() {
            *self = other;
            return;
        }
        for value in other.0 {
            self.add(value);
        }
    }

    /// All that `step` gives for any of them.
    pub fn flat_map(&self, mut step: impl FnMut(&Value<'p>) -> Self) -> Self {
        let mut all = Self::default();
        for value in &self.0 {
            all.join(step(value));
        }
        all
    }

    /// Without `None`, which as a placeholder has no members and cannot be called.
    pub fn present(&self) -> impl Iterator<Item = &Value<'p>> + Clone {
        self.0
            .iter()
            .filter(|value| !matches!(value, Value::Constant(Literal::None)))
    }
}

impl<'p> Deref for Values<'p> {
    type Target = [Value<'p>];

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<'p> From<Value<'p>> for Values<'p> {
    fn from(value: Value<'p>) -> Self {
        Self([value].into())
    }
}
