//! Tuples, lists and dicts: their items, with all that later code adds to them.

use super::context::Infer;
use super::mutations::Change;
use super::solver::Question;
use super::value::{InFile, Value, Values};
use crate::pack::class::Level;
use crate::syntax::ast::{Call, Expr, ExprKind, Passed};
use crate::syntax::lexical::top_level;
use crate::syntax::literal::Literal;

/// How many dicts may be unpacked into one another.
const MAX_UNPACKINGS: usize = 6;

impl<'p> Infer<'p> {
    /// What a loop gets.
    pub fn iterate(&self, containers: &Values<'p>) -> Values<'p> {
        containers.flat_map(|container| match container {
            Value::Container(made) if self.is_dict(*made) => Value::Plain("object").into(),
            Value::Items(_, [Level::Dict, ..]) | Value::Keywords(_) => Value::Plain("str").into(),
            Value::Plain("range") => Value::Plain("int").into(),
            _ => self.any_item(container),
        })
    }

    pub(super) fn subscript(&self, container: &Value<'p>, key: &Expr) -> Values<'p> {
        match (container, &key.kind) {
            // Any member of a module that is found by its name can be the project's.
            (Value::Outside(path), _)
                if &**path == "sys.modules" && !matches!(key.kind, ExprKind::Attribute(..)) =>
            {
                Values::unknown()
            }
            (Value::Container(_), ExprKind::Slice(_))
                if self.any_item(container).iter().all(is_plain) =>
            {
                Value::Plain("object").into()
            }
            (Value::Container(_), ExprKind::Slice(_)) => {
                // The positions move, so only what any item can be is kept.
                let mut values = Values::unknown();
                values.join(self.any_item(container).flat_map(|item| match item {
                    Value::Object(object) => Value::Items(object.clone(), &[Level::List]).into(),
                    _ => Values::default(),
                }));
                values
            }
            (Value::Items(..), ExprKind::Slice(_)) => container.clone().into(),
            (_, ExprKind::Literal(Literal::Int(index))) => self.item_at(container, *index),
            (Value::Container(made), ExprKind::Literal(Literal::Str(key))) => {
                match self.entries_of(*made, 0) {
                    Some(entries) => {
                        let mut values = Values::default();
                        for (_, value) in entries.into_iter().filter(|(name, _)| *name == &**key) {
                            values.join(self.solver.solve(
                                Question::Items(
                                    value.at(crate::base::text::Span::at(value.node.span.start())),
                                ),
                                &|| self.values(value),
                            ));
                        }
                        self.with_unseen_numbers(*made, values)
                    }
                    None => self.any_item(container),
                }
            }
            _ => self.any_item(container),
        }
    }

    pub(super) fn item_at(&self, container: &Value<'p>, index: i64) -> Values<'p> {
        let pick = |length: usize| {
            usize::try_from(if index < 0 {
                index + length as i64
            } else {
                index
            })
            .ok()
        };
        match container {
            Value::Container(made) => match &made.node.kind {
                ExprKind::Sequence(items)
                    if self.is_tuple(*made)
                        && !items
                            .iter()
                            .any(|item| item.is_starred(self.program.text(made.file))) =>
                {
                    let item = pick(items.len()).and_then(|position| items.get(position));
                    let question = |item: &Expr| {
                        Question::Items(made.at(crate::base::text::Span::at(item.span.start())))
                    };
                    item.map(|item| {
                        self.solver
                            .solve(question(item), &|| self.values(made.with(item)))
                    })
                    .unwrap_or_default()
                }
                _ => self.any_item(container),
            },
            Value::Object(pair) => match &pair.typed_item {
                Some((position, dtype)) if pick(2) == Some(usize::from(*position)) => {
                    let item = self
                        .as_array(container)
                        .map(|item| item.with_dtype(Some(dtype.clone())));
                    item.map_or_else(Values::unknown, |item| Value::from(item).into())
                }
                _ => self.any_item(container),
            },
            Value::Row(call) => {
                let counts = self.code(call.file, call.node.callee.span) == "enumerate";
                let source = match (counts, index) {
                    (true, 0) => return Value::Plain("int").into(),
                    (true, _) => call.node.arguments.first(),
                    (false, _) => pick(call.node.arguments.len())
                        .and_then(|position| call.node.arguments.get(position)),
                };
                match source.filter(|_| !call.node.unpacks()) {
                    Some(source) => self.iterate(&self.values(call.with(&source.value))),
                    None => Values::unknown(),
                }
            }
            _ => self.any_item(container),
        }
    }

    /// What any subscript can give.
    fn any_item(&self, container: &Value<'p>) -> Values<'p> {
        match container {
            Value::Container(made) => self
                .solver
                .solve(Question::Items(made.at(made.node.span)), &|| {
                    self.with_unseen_numbers(*made, self.all_items(*made))
                }),
            Value::Items(object, [_]) => Value::Object(object.clone()).into(),
            Value::Items(object, [_, inner @ ..]) => Value::Items(object.clone(), inner).into(),
            Value::Constant(Literal::None) => Values::default(),
            Value::Constant(_) | Value::Plain(_) => Value::Plain("object").into(),
            Value::Data(path) if holds_anything(path) => Values::unknown(),
            Value::Data(_) => container.clone().into(),
            Value::Outside(path) if !self.is_library(path) => Value::Data(path.clone()).into(),
            _ => self
                .as_array(container)
                .map_or_else(Values::unknown, |array| Value::from(array).into()),
        }
    }

    fn all_items(&self, made: InFile<'p, Expr>) -> Values<'p> {
        let text = self.program.text(made.file);
        let mut values = Values::default();
        match &made.node.kind {
            ExprKind::Sequence(items) => {
                for item in items {
                    values.join(if item.is_starred(text) {
                        Values::unknown()
                    } else {
                        self.values(made.with(item))
                    });
                }
            }
            ExprKind::Dict(entries) => {
                for entry in entries {
                    let own = self.values(made.with(&entry.value));
                    values.join(if entry.key.is_some() {
                        own
                    } else {
                        own.flat_map(|inner| self.any_item(inner))
                    });
                }
            }
            ExprKind::Comprehension(comprehension) => {
                let result = &comprehension.result;
                let value = if self.is_dict(made) {
                    result.children().pop().unwrap_or(result)
                } else {
                    result
                };
                values.join(self.values(made.with(value)));
            }
            ExprKind::Call(call) if matches!(call.callee.span.of(text), "zip" | "enumerate") => {
                values.add(Value::Row(made.with(call)))
            }
            ExprKind::Call(call) if call.callee.span.of(text) == "dict" => {
                values.join(self.merged(made.with(call)))
            }
            ExprKind::Call(call) => {
                let source = call
                    .arguments
                    .first()
                    .map(|first| self.values(made.with(&first.value)));
                values.join(self.iterate(&source.unwrap_or_default()));
            }
            _ => values.add(Value::Unknown),
        }
        for change in self.changes(made) {
            values.join(match change {
                Change::Adds(_, value) => self.values(value),
                Change::Extends(call) => self.merged(call),
                Change::Escapes => Values::unknown(),
            });
        }
        values
    }

    /// The items that `dict(...)`, `update(...)` or `extend(...)` takes from its arguments.
    fn merged(&self, call: InFile<'p, Call>) -> Values<'p> {
        let mut values = Values::default();
        for argument in &call.node.arguments {
            let own = self.values(call.with(&argument.value));
            values.join(match argument.passed {
                Passed::Keyword(_) => own,
                _ => own.flat_map(|inner| self.any_item(inner)),
            });
        }
        values
    }

    pub(super) fn container_method(
        &self,
        container: &Value<'p>,
        name: &str,
        near: InFile<'p, Expr>,
        call: &'p Call,
    ) -> Values<'p> {
        match (name, container) {
            ("copy", _) => container.clone().into(),
            ("get" | "pop" | "setdefault", _) => {
                let mut values = self.any_item(container);
                if let Some(fallback) = call.arguments.get(1) {
                    values.join(self.values(near.with(&fallback.value)));
                }
                values
            }
            ("values", Value::Items(object, [_])) => {
                Value::Items(object.clone(), &[Level::List]).into()
            }
            ("items" | "values", _) => {
                let is_plain = |item: &Value| {
                    matches!(item, Value::Constant(_) | Value::Plain(_) | Value::Data(_))
                };
                if self.any_item(container).iter().all(is_plain) {
                    Value::Plain("object").into()
                } else {
                    Values::unknown()
                }
            }
            (
                "keys" | "index" | "count" | "append" | "extend" | "insert" | "update" | "add"
                | "sort",
                _,
            ) => Value::Plain("object").into(),
            _ => Values::unknown(),
        }
    }

    /// `tuple`, `list`, `set` or `dict`, or `object` for a generator.
    pub fn container_type(&self, made: InFile<'p, Expr>) -> &'p str {
        let code = self.code(made.file, made.node.span);
        match &made.node.kind {
            ExprKind::Dict(_) => "dict",
            ExprKind::Call(call) => match self.code(made.file, call.callee.span) {
                "sorted" => "list",
                name @ ("list" | "tuple" | "set" | "dict") => name,
                _ => "object",
            },
            ExprKind::Comprehension(inner) if code.starts_with('{') => {
                if matches!(&inner.result.kind, ExprKind::Other(pair) if pair.len() == 2) {
                    "dict"
                } else {
                    "set"
                }
            }
            // In `[a], b` the bracket is that of the first item.
            ExprKind::Sequence(items)
                if items
                    .first()
                    .is_some_and(|first| first.span.start() == made.node.span.start()) =>
            {
                "tuple"
            }
            _ if code.starts_with('[') => "list",
            _ if code.starts_with('{') => "set",
            ExprKind::Sequence(_) => "tuple",
            _ => "object",
        }
    }

    fn is_dict(&self, made: InFile<'p, Expr>) -> bool {
        self.container_type(made) == "dict"
    }

    pub(super) fn is_tuple(&self, made: InFile<'p, Expr>) -> bool {
        self.container_type(made) == "tuple"
    }

    /// The keys, with their values, of the dict that an expression gives. None if they cannot all be seen.
    pub fn entries(&self, dict: InFile<'p, Expr>) -> Option<Vec<(&'p str, InFile<'p, Expr>)>> {
        self.entries_within(dict, 0)
    }

    pub(super) fn entries_within(
        &self,
        dict: InFile<'p, Expr>,
        depth: usize,
    ) -> Option<Vec<(&'p str, InFile<'p, Expr>)>> {
        (depth < MAX_UNPACKINGS).then_some(())?;
        let mut entries = Vec::new();
        for value in self.values(dict).present() {
            entries.extend(match value {
                Value::Container(made) => self.entries_of(*made, depth + 1)?,
                Value::Keywords(function) => {
                    let module = self.program.module(function.file)?;
                    let binding = module.binding_at(function.node.parameters.last()?.name)?;
                    let is_changed = self
                        .mentions(function.file, binding)
                        .iter()
                        .any(|&read| self.change_at(read).is_some());
                    self.extra_keywords(*function, depth + 1)
                        .filter(|_| !is_changed)?
                }
                _ => return None,
            });
        }
        Some(entries)
    }

    fn entries_of(
        &self,
        made: InFile<'p, Expr>,
        depth: usize,
    ) -> Option<Vec<(&'p str, InFile<'p, Expr>)>> {
        let mut entries = Vec::new();
        match &made.node.kind {
            ExprKind::Dict(written) => {
                for entry in written {
                    match &entry.key {
                        Some(key) => entries.push((key.as_str()?, made.with(&entry.value))),
                        None => {
                            entries.extend(self.entries_within(made.with(&entry.value), depth + 1)?)
                        }
                    }
                }
            }
            ExprKind::Call(call) if self.is_dict(made) => {
                entries.extend(self.entries_passed(made.with(call), depth)?)
            }
            _ => return None,
        }
        for change in self.changes(made) {
            match change {
                Change::Adds(key, value) => entries.push((key?.as_str()?, value)),
                Change::Extends(call) => entries.extend(self.entries_passed(call, depth)?),
                Change::Escapes => return None,
            }
        }
        Some(entries)
    }

    fn entries_passed(
        &self,
        call: InFile<'p, Call>,
        depth: usize,
    ) -> Option<Vec<(&'p str, InFile<'p, Expr>)>> {
        let mut entries = Vec::new();
        for argument in &call.node.arguments {
            match argument.passed {
                Passed::Keyword(name) => {
                    entries.push((self.code(call.file, name), call.with(&argument.value)))
                }
                _ => entries.extend(self.entries_within(call.with(&argument.value), depth + 1)?),
            }
        }
        Some(entries)
    }
}

fn is_plain(value: &Value) -> bool {
    matches!(value, Value::Constant(_) | Value::Plain(_))
}

/// Whether a call of Python's own makes a container whose items are not followed.
pub(super) fn holds_anything(maker: &str) -> bool {
    matches!(top_level(maker), "collections" | "queue")
}
