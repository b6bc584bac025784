//! The dtype of an array that a call or an operator gives. Where only its group is known, that stands for it.

use std::rc::Rc;

use super::context::Infer;
use super::expressions::plain_type;
use super::value::{InFile, Object, Value, Values};
use crate::pack::class::{FixedDtype, KnownClass, ResultDtype};
use crate::syntax::ast::{Argument, Call, Expr, ExprKind};
use crate::syntax::lexical::last_name;

/// Data that is made in more steps has no known dtype.
const MAX_STEPS: usize = 6;
/// Narrowest first.
const NUMBER_TYPES: [&str; 3] = ["bool", "int", "float"];

/// A call of a function, of an operator object, or of a method of `receiver`.
#[derive(Clone, Copy)]
pub(super) struct Producer<'a, 'p> {
    path: &'a str,
    call: InFile<'p, Call>,
    receiver: Option<&'a Object>,
}

impl<'a, 'p> Producer<'a, 'p> {
    /// For an operator object, `path` is its class.
    pub fn function(path: &'a str, call: InFile<'p, Call>) -> Self {
        Self {
            path,
            call,
            receiver: None,
        }
    }

    pub fn method(receiver: &'a Object, path: &'a str, call: InFile<'p, Call>) -> Self {
        Self {
            receiver: Some(receiver),
            ..Self::function(path, call)
        }
    }
}

/// Worst first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    No,
    Unknown,
    Yes,
}

impl<'p> Infer<'p> {
    /// The `result` of a call, with each dtype that it can have.
    ///
    /// ```python
    /// ids = ops.reshape(ops.arange(6), (2, 3))    # integers, as `arange` is given some and `reshape` keeps them
    /// _, best = ops.topk(scores, 3)               # `best` too, whatever `scores` is
    /// ```
    pub(super) fn typed(
        &self,
        known: &'p KnownClass,
        result: Object,
        producer: Producer<'_, 'p>,
    ) -> Values<'p> {
        let with = |dtype| Value::from(result.clone().with_dtype(dtype));
        if let Some(dtype) = self.named_dtype(known, producer.call) {
            return with(Some(dtype)).into();
        }
        match self.result_dtype(known, producer) {
            Some(ResultDtype::Kept) => self.first_operand(producer).flat_map(|operand| {
                let array = self.as_array(operand).filter(|array| array.dtype.is_some());
                let is_sure = result.is_sure && array.as_ref().is_none_or(|array| array.is_sure);
                let kept = result
                    .clone()
                    .with_dtype(array.and_then(|array| array.dtype));
                Value::from(Object { is_sure, ..kept }).into()
            }),
            Some(ResultDtype::OfItem { position, dtype }) => Value::from(Object {
                typed_item: Some((*position, dtype.as_str().into())),
                ..result
            })
            .into(),
            Some(ResultDtype::Fixed(fixed)) => {
                let dtype = Some(fixed.dtype.as_str().into());
                match self.operands_fit(known, fixed, producer) {
                    Fit::Yes => with(dtype).into(),
                    Fit::Unknown if fixed.is_likely => {
                        let mut either = Values::from(with(dtype));
                        either.add(with(None));
                        either
                    }
                    Fit::Unknown | Fit::No => with(None).into(),
                }
            }
            None => with(None).into(),
        }
    }

    /// What the pack says of a call's result. It does not hold where the call may ask for a dtype.
    fn result_dtype(
        &self,
        known: &'p KnownClass,
        producer: Producer<'_, 'p>,
    ) -> Option<&'p ResultDtype> {
        let Producer { path, call, .. } = producer;
        let text = self.program.text(call.file);
        if call.node.unpacks() || call.node.argument(usize::MAX, "dtype", text).is_some() {
            return None;
        }
        let name = last_name(path);
        if producer.receiver.is_some() && known.is_dtype_kept_by(name) {
            return Some(&ResultDtype::Kept);
        }
        self.result_dtypes.get(path.into(), || {
            let (index, start) = (
                &self.plan.pack.index,
                self.plan.from.unwrap_or(self.plan.to),
            );
            let is_same = |listed: String| {
                listed == path || index.canonical(&listed, start) == index.canonical(path, start)
            };
            let entry = known.results.iter().find(|entry| {
                let mut namesakes = entry.calls.iter().filter_map(|it| it.name_ending_in(name));
                namesakes.any(is_same)
            });
            entry.map(|entry| &entry.dtype)
        })
    }

    fn first_operand(&self, producer: Producer<'_, 'p>) -> Values<'p> {
        if let Some(receiver) = producer.receiver {
            return Value::from(receiver.clone()).into();
        }
        let call = producer.call;
        let first = call.node.argument(0, "", self.program.text(call.file));
        let values = first.map(|first| self.values(call.with(first)));
        // There is a result even where the argument has no value yet.
        values
            .filter(|values| !values.is_empty())
            .unwrap_or_else(Values::unknown)
    }

    /// Whether the operands are what the pack asks for. Flags do not count.
    fn operands_fit(
        &self,
        known: &KnownClass,
        fixed: &FixedDtype,
        producer: Producer<'_, 'p>,
    ) -> Fit {
        let Some(group) = &fixed.given else {
            return Fit::Yes;
        };
        let is_flag = |value: &Value| matches!(plain_type(value), Some("bool" | "None"));
        let arguments = &producer.call.node.arguments;
        let mut worst = match producer.receiver {
            Some(_) => self.all_among(known, &self.first_operand(producer), group),
            None if arguments.is_empty() => Fit::Unknown,
            None => Fit::Yes,
        };
        for (position, argument) in arguments.iter().enumerate() {
            if worst == Fit::No || worst == Fit::Unknown && !fixed.is_likely {
                break;
            }
            let operand = producer.call.with(&argument.value);
            let values = self.values(operand);
            let is_data = position == 0 && producer.receiver.is_none();
            if is_data || values.is_empty() || !values.iter().all(is_flag) {
                worst = worst.min(self.operand_among(known, operand, group));
            }
        }
        worst
    }

    /// Only a list that is written here counts, since any other may have been changed on its way.
    fn operand_among(&self, known: &KnownClass, operand: InFile<'p, Expr>, group: &str) -> Fit {
        let ExprKind::Sequence(items) = &operand.node.kind else {
            return self.all_among(known, &self.values(operand), group);
        };
        let fits = items
            .iter()
            .map(|item| self.operand_among(known, operand.with(item), group));
        fits.min().unwrap_or(Fit::Unknown)
    }

    /// Whether all values are numbers or arrays of one group of dtypes.
    fn all_among(&self, known: &KnownClass, values: &Values<'p>, group: &str) -> Fit {
        let fit_of = |dtype: Option<&str>| match dtype {
            Some(dtype) if known.is_dtype_among(dtype, group) => Fit::Yes,
            Some(_) => Fit::No,
            None => Fit::Unknown,
        };
        let fit = |value: &Value<'p>| match plain_type(value) {
            Some(number) => fit_of(known.literal_dtypes.get(number).map(String::as_str)),
            None => {
                let array = self.as_array(value).filter(|array| array.is_sure);
                fit_of(array.and_then(|array| array.dtype).as_deref())
            }
        };
        values.iter().map(fit).min().unwrap_or(Fit::Unknown)
    }

    /// What a method of an unknown object gives, where the call names a dtype of the library.
    ///
    /// ```python
    /// ids = data.astype(mindspore.int32)    # likely a Tensor, since no other package takes that dtype
    /// ```
    pub(super) fn likely_by_dtype(&self, name: &str, call: InFile<'p, Call>) -> Option<Value<'p>> {
        let mut arrays = self.plan.pack.classes.iter().filter(|known| known.is_array);
        let known = arrays.find(|known| known.converts.iter().any(|own| own == name))?;
        let dtype = self
            .dtype_argument(known, call)
            .filter(|path| self.is_library(path))?;
        Some(Value::from(Object {
            dtype: Some(last_name(&dtype).into()),
            is_sure: false,
            ..Object::of(&known.name)
        }))
    }

    /// The result of an operator on an array. The dtype stays where the other operand cannot widen it.
    pub(super) fn computed(
        &self,
        operator: &str,
        array: Object,
        others: &Values<'p>,
        is_unary: bool,
    ) -> Object {
        let Some(known) = self.known_class(&array.class) else {
            return array.with_dtype(None);
        };
        let own = array.dtype.as_deref();
        let dtype = match operator {
            "+" | "-" if is_unary => return array,
            "+" | "-" | "*" | "//" | "%" => self
                .shared_dtype(known, own, others)
                .or_else(|| self.fractions(known, own, others)),
            "/" | "**" => self.fractions(known, own, others),
            _ => None,
        };
        array.with_dtype(dtype)
    }

    /// The dtype or the group of all operands. A whole number takes that of the arrays.
    fn shared_dtype(
        &self,
        known: &KnownClass,
        own: Option<&str>,
        others: &Values<'p>,
    ) -> Option<Rc<str>> {
        let takes_ints = known.literal_dtypes.get("bool").map(String::as_str) != own;
        let mut shared = own?;
        for other in others.iter() {
            if !(takes_ints && plain_type(other) == Some("int")) {
                shared = known.common_dtype(shared, &self.as_array(other)?.dtype?)?;
            }
        }
        Some(shared.into())
    }

    /// The group of Python's floats, if one side is of it.
    fn fractions(
        &self,
        known: &KnownClass,
        own: Option<&str>,
        others: &Values<'p>,
    ) -> Option<Rc<str>> {
        let group = known.group_of(known.literal_dtypes.get("float")?)?;
        let has_fractions = own.is_some_and(|own| known.is_dtype_among(own, group))
            || self.all_among(known, others, group) == Fit::Yes;
        has_fractions.then(|| group.into())
    }

    /// Forgets the dtypes of a variable if its file changes that in place, as with `weights.set_dtype(kind)`.
    pub(super) fn unless_retyped(
        &self,
        variable: InFile<'p, Expr>,
        values: Values<'p>,
    ) -> Values<'p> {
        if !values.iter().any(Value::has_dtype) || !self.is_retyped(variable) {
            return values;
        }
        values.flat_map(|value| value.without_dtype().into())
    }

    fn is_retyped(&self, variable: InFile<'p, Expr>) -> bool {
        let Some(module) = self.program.module(variable.file) else {
            return false;
        };
        let code = module.source(variable.node.span);
        let methods = self
            .plan
            .pack
            .classes
            .iter()
            .flat_map(|known| &known.retypes);
        let mut names = methods.flat_map(|method| module.occurrences(method));
        names.any(|name| {
            let attribute = module
                .expressions_at(name)
                .pop()
                .and_then(Expr::as_attribute);
            attribute.is_some_and(|(owner, _)| module.source(owner.span) == code)
        })
    }

    fn named_dtype(&self, known: &KnownClass, call: InFile<'p, Call>) -> Option<Rc<str>> {
        Some(last_name(&self.dtype_argument(known, call)?).into())
    }

    /// The path of a dtype among the arguments of a call, such as `mindspore.int32` or `numpy.int32`.
    fn dtype_argument(&self, known: &KnownClass, call: InFile<'p, Call>) -> Option<String> {
        if known.dtypes.is_empty() {
            return None;
        }
        call.node.arguments.iter().rev().find_map(|argument| {
            argument.value.dotted()?;
            let used = self.use_at(call.file, argument.value.span)?;
            (used.is_certain && known.is_dtype(last_name(&used.path))).then_some(used.path)
        })
    }

    /// The dtype of what a constructor makes.
    pub(super) fn constructed_dtype(
        &self,
        known: &'p KnownClass,
        call: InFile<'p, Call>,
    ) -> Option<Rc<str>> {
        if let Some(dtype) = self.named_dtype(known, call) {
            return Some(dtype);
        }
        let text = self.program.text(call.file);
        let is_data = |argument: &&Argument| argument.keyword(text) != Some("name");
        let mut data = call.node.arguments.iter().filter(is_data);
        let (Some(only), None) = (data.next(), data.next()) else {
            return None;
        };
        written_dtype(known, &only.value)
            .or_else(|| self.foreign_dtype(known, call.with(&only.value), MAX_STEPS))
    }

    /// The dtype of another package's array, where the steps that make it are in sight.
    fn foreign_dtype(
        &self,
        known: &'p KnownClass,
        data: InFile<'p, Expr>,
        steps: usize,
    ) -> Option<Rc<str>> {
        let earlier = |node| self.foreign_dtype(known, data.with(node), steps.checked_sub(1)?);
        let module = self.program.module(data.file)?;
        let Some(node) = data.node.as_call() else {
            let [only] = module.assigned_values(data.node)?[..] else {
                return None;
            };
            return earlier(only);
        };
        let call = data.with(node);
        if let Some(dtype) = self.named_dtype(known, call) {
            return Some(dtype);
        }
        if let Some(used) = self.use_at(data.file, node.callee.span) {
            let producer = Producer::function(used.is_certain.then_some(&used.path)?, call);
            let ResultDtype::Fixed(fixed) = self.result_dtype(known, producer)? else {
                return None;
            };
            let fits = self.operands_fit(known, fixed, producer) == Fit::Yes;
            return fits.then(|| fixed.dtype.as_str().into());
        }
        // Given only numbers, a namesake of a method that keeps the dtype can only change the shape.
        let (owner, name) = node.callee.as_attribute()?;
        let keeps = known.is_dtype_kept_by(module.source(name));
        let is_number = |argument: &Argument| written_dtype(known, &argument.value).is_some();
        earlier(owner).filter(|_| keeps && node.arguments.iter().all(is_number))
    }
}

/// The dtype of written-out numbers.
fn written_dtype(known: &KnownClass, data: &Expr) -> Option<Rc<str>> {
    let mut widest = None;
    for part in data.descendants() {
        match &part.kind {
            ExprKind::Literal(literal) => {
                let rank = NUMBER_TYPES
                    .iter()
                    .position(|&name| name == literal.type_name())?;
                widest = widest.max(Some(rank));
            }
            ExprKind::Sequence(_) => {}
            _ => return None,
        }
    }
    let dtype = known.literal_dtypes.get(NUMBER_TYPES[widest?])?;
    Some(dtype.as_str().into())
}
