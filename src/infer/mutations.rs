//! What happens to a list, a set or a dict after it is made.

use super::context::Infer;
use super::expressions::plain_type;
use super::value::{InFile, Value, Values};
use crate::base::sources::FileId;
use crate::semantic::scopes::Binding;
use crate::syntax::ast::{Call, Expr, ExprKind, Passed, StmtKind};

/// Builtins that only read a container.
const READERS: [&str; 19] = [
    "set",
    "frozenset",
    "any",
    "all",
    "str",
    "repr",
    "len",
    "print",
    "list",
    "tuple",
    "dict",
    "zip",
    "enumerate",
    "sorted",
    "reversed",
    "isinstance",
    "sum",
    "max",
    "min",
];

/// What code does to a container after it is made.
pub(super) enum Change<'p> {
    /// An item comes, perhaps under a key.
    Adds(Option<&'p Expr>, InFile<'p, Expr>),
    /// The items of another container come, or the arguments of this `update`.
    Extends(InFile<'p, Call>),
    /// Other code gets hold of it.
    Escapes,
}

impl<'p> Infer<'p> {
    /// What is done to a container through the variable or the attribute that it is assigned to.
    pub(super) fn changes(&self, made: InFile<'p, Expr>) -> Vec<Change<'p>> {
        if self.is_tuple(made) {
            return Vec::new();
        }
        let Some(holders) = self.holders(made) else {
            return vec![Change::Escapes];
        };
        holders
            .into_iter()
            .filter_map(|holder| self.change_at(holder))
            .collect()
    }

    /// The uses of that variable or attribute. None if it is assigned to something else.
    fn holders(&self, made: InFile<'p, Expr>) -> Option<Vec<InFile<'p, Expr>>> {
        let module = self.program.module(made.file)?;
        let assignment = module
            .place(made.node.span)
            .and_then(|place| place.statement().as_assignment());
        let Some((target, _)) = assignment.filter(|(_, value)| is_operand(made.node, value)) else {
            return Some(Vec::new());
        };
        match (target.as_attribute(), module.binding_at(target.span)) {
            (Some((_, name)), _) => {
                let mut attributes = self.attributes_named(module.source(name)).to_vec();
                // Another file's `self` is most often of an unrelated class with the same attribute.
                attributes.retain(|other| {
                    other.file == made.file
                        || !self.code(other.file, other.node.span).starts_with("self.")
                });
                Some(attributes)
            }
            (None, Some(binding)) => Some(self.mentions(made.file, binding).to_vec()),
            (None, None) => matches!(target.kind, ExprKind::Sequence(_)).then(Vec::new),
        }
    }

    /// Where a container is handed on, other code can put other numbers, or arrays of another dtype, into it.
    pub(super) fn with_unseen_numbers(
        &self,
        made: InFile<'p, Expr>,
        mut items: Values<'p>,
    ) -> Values<'p> {
        let others = items.flat_map(|item| match item {
            _ if item.has_dtype() => item.without_dtype().into(),
            _ if matches!(plain_type(item), Some("int" | "float")) => Value::Plain("object").into(),
            _ => Values::default(),
        });
        if others.is_empty() || self.is_tuple(made) {
            return items;
        }
        let holders = self.holders(made).unwrap_or_default();
        if self.is_handed_on(made, true)
            || holders
                .iter()
                .any(|&holder| self.is_handed_on(holder, false))
        {
            items.join(others);
        }
        items
    }

    /// Whether it is returned or put into another container. A call that takes a holder is among the [`Self::changes`].
    fn is_handed_on(&self, container: InFile<'p, Expr>, counts_calls: bool) -> bool {
        let Some(module) = self.program.module(container.file) else {
            return true;
        };
        let span = container.node.span;
        let mut around = module.expressions_at(span).into_iter().rev();
        match around
            .find(|outer| !is_operand(container.node, outer))
            .map(|outer| &outer.kind)
        {
            Some(
                ExprKind::Sequence(_)
                | ExprKind::Dict(_)
                | ExprKind::Lambda(_)
                | ExprKind::Walrus(..),
            ) => true,
            Some(ExprKind::Comprehension(comprehension)) => {
                comprehension.result.span.contains(span)
            }
            Some(ExprKind::Call(call)) => {
                counts_calls && !READERS.contains(&module.source(call.callee.span))
            }
            Some(_) => false,
            None => module.place(span).is_some_and(|place| {
                matches!(
                    place.statement().kind(),
                    StmtKind::Return(_) | StmtKind::Function(_)
                )
            }),
        }
    }

    /// Whether a variable adds to a container that was made elsewhere, which [`Self::changes`] does not see.
    pub(super) fn is_filled_further(
        &self,
        file: FileId,
        binding: &'p Binding,
        values: &Values<'p>,
    ) -> bool {
        let assigned = || {
            let place = self.program.module(file)?.place(binding.name)?;
            Some(place.statement().as_assignment()?.1)
        };
        let is_own = |made: InFile<'p, Expr>| {
            made.file == file && assigned().is_some_and(|value| is_operand(made.node, value))
        };
        let is_foreign =
            |value: &Value<'p>| matches!(value, Value::Container(made) if !is_own(*made));
        if binding.is_import() || !values.iter().any(is_foreign) {
            return false;
        }
        let adds = |&holder| {
            matches!(
                self.change_at(holder),
                Some(Change::Adds(..) | Change::Extends(_))
            )
        };
        self.mentions(file, binding).iter().any(adds)
    }

    pub(super) fn change_at(&self, holder: InFile<'p, Expr>) -> Option<Change<'p>> {
        let module = self.program.module(holder.file)?;
        let statement = module.place(holder.node.span)?.statement();
        let Some(parent) = module.parent(holder.node.span) else {
            let is_aliased = statement.as_assignment().is_some_and(|(target, value)| {
                value.span == holder.node.span && !matches!(target.kind, ExprKind::Sequence(_))
            });
            return is_aliased.then_some(Change::Escapes);
        };
        match &parent.kind {
            ExprKind::Subscript(pair)
                if pair[0].span == holder.node.span && module.is_target(parent.span) =>
            {
                let assignment = statement
                    .as_assignment()
                    .filter(|(target, _)| target.span == parent.span);
                Some(assignment.map_or(Change::Escapes, |(_, value)| {
                    Change::Adds(Some(&pair[1]), holder.with(value))
                }))
            }
            ExprKind::Attribute(_, name) => {
                let call = module.call_of(parent.span)?;
                match (module.source(*name), &call.arguments[..]) {
                    ("append" | "add" | "insert", [.., last]) => {
                        Some(Change::Adds(None, holder.with(&last.value)))
                    }
                    ("setdefault", [key, value]) => {
                        Some(Change::Adds(Some(&key.value), holder.with(&value.value)))
                    }
                    ("extend" | "update", _) => Some(Change::Extends(holder.with(call))),
                    _ => None,
                }
            }
            ExprKind::Call(call) => {
                let is_unpacked = call
                    .arguments
                    .iter()
                    .any(|it| it.value.span == holder.node.span && it.passed == Passed::DoubleStar);
                let is_outside = || {
                    self.use_at(holder.file, call.callee.span)
                        .is_some_and(|used| self.is_library(&used.path))
                };
                (!is_unpacked
                    && !READERS.contains(&module.source(call.callee.span))
                    && !is_outside())
                .then_some(Change::Escapes)
            }
            _ => None,
        }
    }
}

/// Whether `whole` is the container, or is made of its items, as `[0] * count` is.
fn is_operand(container: &Expr, whole: &Expr) -> bool {
    match &whole.kind {
        _ if whole.span == container.span => true,
        ExprKind::Operation(_, parts) => parts.iter().any(|part| is_operand(container, part)),
        ExprKind::And(parts) | ExprKind::Or(parts) => {
            parts.iter().any(|part| is_operand(container, part))
        }
        ExprKind::Conditional(parts) => parts[1..].iter().any(|part| is_operand(container, part)),
        _ => false,
    }
}
