//! Whether a value has one of the types that a rule names.

use std::rc::Rc;

use crate::base::release::Release;
use crate::infer::context::Infer;
use crate::infer::value::{InFile, Object, Value, Values};
use crate::pack::condition::Type;
use crate::pack::setting::NamePattern;
use crate::syntax::ast::{Expr, ExprKind, Function};

/// Worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    No,
    /// Nothing speaks for it or against it.
    Unknown,
    Maybe,
    Yes,
}

impl Fit {
    pub fn of(holds: bool) -> Self {
        if holds { Self::Yes } else { Self::No }
    }

    pub fn negated(self) -> Self {
        match self {
            Self::Yes => Self::No,
            Self::No => Self::Yes,
            Self::Maybe | Self::Unknown => Self::Unknown,
        }
    }
}

pub struct Typing<'a, 'p> {
    pub infer: &'a Infer<'p>,
    /// The release in which names are looked up.
    pub release: Release,
}

impl<'p> Typing<'_, 'p> {
    pub fn values(&self, values: &Values<'p>, types: &[Type], is_negated: bool) -> Fit {
        let takes_unknown = types.iter().any(|wanted| matches!(wanted, Type::Unknown));
        let mut fits = Vec::new();
        for value in values.iter() {
            let fit = types
                .iter()
                .map(|wanted| self.value(value, wanted))
                .max()
                .unwrap_or(Fit::No);
            let fit = if fit == Fit::Unknown && takes_unknown {
                Fit::Yes
            } else {
                fit
            };
            fits.push(if is_negated { fit.negated() } else { fit });
        }
        match (fits.iter().min(), fits.iter().max()) {
            (Some(Fit::Yes), _) => Fit::Yes,
            (_, Some(Fit::Yes | Fit::Maybe)) => Fit::Maybe,
            (_, Some(Fit::No)) => Fit::No,
            (None, _) if takes_unknown => Fit::Yes,
            _ => Fit::Unknown,
        }
    }

    fn value(&self, value: &Value<'p>, wanted: &Type) -> Fit {
        match (value, wanted) {
            (_, Type::Absent) => Fit::No,
            (_, Type::Any) => Fit::Yes,
            (Value::Unknown, _) => Fit::Unknown,
            (Value::Constant(own), Type::Constant(literal)) => Fit::of(*own == literal),
            (Value::Constant(own), Type::Builtin(name, _)) => Fit::of(own.type_name() == name),
            (
                Value::Plain("object") | Value::Data(_) | Value::Items(..),
                Type::Constant(_) | Type::Builtin(..),
            ) => Fit::Unknown,
            (Value::Outside(path), Type::Constant(_) | Type::Builtin(..))
                if !self.infer.is_callable(path) =>
            {
                Fit::Unknown
            }
            (Value::Plain(own), Type::Constant(literal)) if *own == literal.type_name() => {
                Fit::Unknown
            }
            (Value::Plain(own), Type::Builtin(name, _)) => Fit::of(own == name),
            (Value::Container(made), Type::Builtin(name, length)) => {
                self.container(*made, name, *length)
            }
            (Value::Row(_), Type::Builtin(name, None)) => Fit::of(name == "tuple"),
            (Value::Keywords(_), Type::Builtin(name, _)) => Fit::of(name == "dict"),
            (
                Value::Function(_) | Value::Method(_) | Value::Partial(_) | Value::Member(..),
                Type::Function(None),
            ) => Fit::Yes,
            (Value::Function(function) | Value::Method(function), Type::Function(Some(result))) => {
                self.infer
                    .returned(*function)
                    .iter()
                    .map(|value| self.value(value, result))
                    .max()
                    .unwrap_or(Fit::No)
            }
            (Value::Function(function), Type::ReadsFirst) => Fit::of(self.reads(*function, 0)),
            (Value::Method(function), Type::ReadsFirst) => Fit::of(self.reads(*function, 1)),
            (Value::Outside(path), Type::Function(None)) => Fit::of(self.infer.is_callable(path)),
            (Value::Outside(path), Type::Named(name, _)) => Fit::of(
                !self.infer.is_library_class(path) && self.canonical(path) == self.canonical(name),
            ),
            (Value::Outside(path), Type::ResultOf(maker)) if !self.infer.is_library(path) => {
                Fit::of(self.is_maker(path, maker)).min(Fit::Unknown)
            }
            (Value::Data(path), Type::Named(name, _)) => Fit::of(**path == **name),
            (Value::Data(path), Type::ResultOf(maker)) => Fit::of(maker.matches(path)),
            (Value::Object(object), Type::Named(class, dtype)) => {
                self.object(object, class, dtype.as_deref())
            }
            (Value::Object(object), Type::ResultOf(maker)) => Fit::of(
                object
                    .maker
                    .as_ref()
                    .is_some_and(|path| self.is_maker(path, maker)),
            ),
            (Value::Instance { class: own, .. }, Type::Named(class, dtype)) => {
                match &self.infer.lineage(*own).library {
                    Some(base) => self.object(&Object::of(base), class, dtype.as_deref()),
                    None => Fit::No,
                }
            }
            _ => Fit::No,
        }
    }

    fn reads(&self, function: InFile<'p, Function>, position: usize) -> bool {
        let parameter = function.node.parameters.get(position);
        let Some((parameter, module)) = parameter.zip(self.infer.program.module(function.file))
        else {
            return false;
        };
        let mut reads = module.references_named(module.source(parameter.name));
        reads.any(|read| function.node.span.contains(read.root()))
    }

    fn canonical(&self, path: &str) -> String {
        self.infer.plan.pack.index.canonical(path, self.release)
    }

    fn is_maker(&self, path: &str, maker: &NamePattern) -> bool {
        let own = self.canonical(path);
        maker.matches(path)
            || maker.matches(&own)
            || matches!(maker, NamePattern::Exact(name) if self.canonical(name) == own)
    }

    fn container(&self, made: InFile<'p, Expr>, name: &str, length: Option<usize>) -> Fit {
        let text = self.infer.program.text(made.file);
        match (length, &made.node.kind) {
            _ if self.infer.container_type(made) != name => Fit::No,
            (None, _) => Fit::Yes,
            (Some(length), ExprKind::Sequence(items))
                if !items.iter().any(|item| item.is_starred(text)) =>
            {
                Fit::of(items.len() == length)
            }
            (Some(_), _) => Fit::Unknown,
        }
    }

    fn object(&self, object: &Object, class: &str, dtype: Option<&str>) -> Fit {
        if !self.derives(&object.class, class) {
            return Fit::No;
        }
        let class_fit = if object.is_sure { Fit::Yes } else { Fit::Maybe };
        let Some(wanted) = dtype else {
            return class_fit;
        };
        match object
            .dtype
            .as_deref()
            .zip(self.infer.known_class(&object.class))
        {
            Some((group, known)) if group != wanted && known.is_dtype_among(wanted, group) => {
                Fit::Unknown
            }
            Some((own, known)) => class_fit.min(Fit::of(known.is_dtype_among(own, wanted))),
            None => Fit::Unknown,
        }
    }

    fn derives(&self, own: &Rc<str>, class: &str) -> bool {
        self.infer.plan.pack.index.derives(own, class, self.release)
            || self
                .infer
                .known_class(own)
                .is_some_and(|known| known.name == class)
    }
}
