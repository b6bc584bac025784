//! Completes what the source shows of an expression with what a recorded run saw there.
//!
//! A run takes only some paths. So it speaks only for the expression itself, and only where the source leaves the
//! answer open. What the source shows beside it stays.

use std::collections::BTreeSet;

use super::context::Infer;
use super::value::{InFile, Object, Value, Values};
use crate::base::observations::Observed;
use crate::syntax::ast::{Class, Expr};
use crate::syntax::lexical::{last_name, top_level};
use crate::syntax::literal::Literal;

const PLAIN_TYPES: [&str; 10] = [
    "bool", "bytes", "complex", "dict", "float", "int", "list", "set", "str", "tuple",
];

impl<'p> Infer<'p> {
    /// What a receiver, an operand or an argument can be.
    ///
    /// ```python
    /// def halve(ids):
    ///     return ids / 2    # no caller is visible, and the run saw a Tensor of int32
    /// ```
    pub fn values_at_site(&self, expression: InFile<'p, Expr>) -> Values<'p> {
        let inferred = self.values(expression);
        let Some(observed) = self.observed(expression) else {
            return inferred;
        };
        let mut seen = Values::default();
        for one in observed {
            seen.add(self.value_of(one));
        }
        let mut values = inferred.flat_map(|value| self.completed(value, &seen));
        for value in seen.iter() {
            if inferred.is_empty() || self.is_news(value, &values) {
                values.add(value.clone());
            }
        }
        values
    }

    pub fn observed(&self, expression: InFile<'p, Expr>) -> Option<&'p BTreeSet<Observed>> {
        self.program
            .source(expression.file)?
            .observations
            .at(expression.node.span)
    }

    /// What takes the place of one inferred value.
    fn completed(&self, value: &Value<'p>, seen: &Values<'p>) -> Values<'p> {
        match value {
            Value::Unknown | Value::Plain("object") => seen.clone(),
            Value::Object(object) if !object.is_sure => seen.clone(),
            Value::Object(object) if !self.has_one_dtype(object) => self.with_dtypes(object, seen),
            Value::Data(path) if self.is_other_packages(path, seen) => value.clone().into(),
            Value::Data(_) => seen.clone(),
            Value::Outside(path) if !self.is_library(path) => seen.clone(),
            _ => value.clone().into(),
        }
    }

    fn has_one_dtype(&self, object: &Object) -> bool {
        let dtype = object.dtype.as_deref().zip(self.known_class(&object.class));
        dtype.is_some_and(|(dtype, known)| known.is_dtype(dtype))
    }

    fn with_dtypes(&self, object: &Object, seen: &Values<'p>) -> Values<'p> {
        let mut values = Values::default();
        if self.as_array(&Value::from(object.clone())).is_some() {
            for array in seen.iter().filter_map(|value| self.as_array(value)) {
                values.add(Value::from(Object {
                    dtype: array.dtype,
                    ..object.clone()
                }));
            }
        }
        if values.is_empty() {
            values.add(Value::from(object.clone()));
        }
        values
    }

    /// Whether what `maker` returned stays. It cannot be one of the library's objects that the run saw, and it says
    /// more than a class of its own package.
    fn is_other_packages(&self, maker: &str, seen: &Values<'p>) -> bool {
        let leaves_it = |value: &Value| match value {
            Value::Object(_) => true,
            Value::Data(class) => top_level(class) == top_level(maker),
            _ => false,
        };
        self.plan.pack.packages.is_independent(maker) && seen.iter().all(leaves_it)
    }

    /// Whether the run saw a kind of data that none of the values stands for.
    fn is_news(&self, seen: &Value<'p>, values: &Values<'p>) -> bool {
        if let Some(array) = self.as_array(seen) {
            return !values
                .iter()
                .filter_map(|value| self.as_array(value))
                .any(|known| known.dtype == array.dtype);
        }
        // Plain values and objects of the project have so many forms that only arrays are held against them.
        let is_data = matches!(seen, Value::Data(_) | Value::Plain(_));
        is_data && values.iter().all(|value| self.as_array(value).is_some())
    }

    fn value_of(&self, seen: &Observed) -> Value<'p> {
        if self.is_library(&seen.class) {
            let dtype = seen.dtype.as_deref().map(Into::into);
            return Value::from(Object {
                dtype,
                ..Object::of(&seen.class)
            });
        }
        if let Some(name) = seen.class.strip_prefix("builtins.") {
            let plain = PLAIN_TYPES.into_iter().find(|plain| *plain == name);
            return match name {
                "NoneType" => Value::Constant(&Literal::None),
                _ => plain.map_or(Value::Unknown, Value::Plain),
            };
        }
        let Some(base) = seen.bases.iter().find(|base| self.is_library(base)) else {
            return Value::Data(seen.class.as_str().into());
        };
        match self.only_class_named(last_name(&seen.class)) {
            Some(class) => Value::Instance {
                class,
                is_exact: true,
            },
            // It may have its own version of any method.
            None => Value::from(Object {
                is_sure: false,
                ..Object::of(base)
            }),
        }
    }

    fn only_class_named(&self, name: &str) -> Option<InFile<'p, Class>> {
        let mut classes = Vec::new();
        for (file, module) in self.program.modules() {
            for binding in module.bindings_named(name) {
                let class = module
                    .place(binding.name)
                    .and_then(|place| place.statement().as_class());
                classes.extend(class.map(|node| InFile { file, node }));
            }
        }
        let [class] = classes[..] else { return None };
        self.lineage(class).library.is_some().then_some(class)
    }
}
