//! The values of expressions, and the conditions that tests stand for.

use smallvec::smallvec;

use super::calls::Arguments;
use super::logic::Cond;
use super::memory::{ANY_KEY, ITEMS};
use super::values::{Operands, Term, Value};
use super::{FrameId, Machine};
use crate::program::modules::At;
use crate::syntax::ast::{Comparison, Entry, Expr, ExprKind};
use crate::syntax::literal::Literal;

const OPERATOR_METHODS: [(&str, &str); 7] = [
    ("+", "__add__"),
    ("+=", "__iadd__"),
    ("-", "__sub__"),
    ("*", "__mul__"),
    ("/", "__truediv__"),
    ("@", "__matmul__"),
    ("**", "__pow__"),
];

impl<'m> Machine<'_, 'm> {
    pub(super) fn evaluate_all(&mut self, frame: FrameId, expressions: &'m [Expr]) -> Operands {
        expressions.iter().map(|expression| self.evaluate(frame, expression)).collect()
    }

    /// In a function that leads to no event, nothing is gained by knowing what a test says.
    pub(super) fn test(&mut self, frame: FrameId, test: &'m Expr) -> Cond {
        match &test.kind {
            ExprKind::Not(inner) => {
                let holds = self.test(frame, inner);
                self.values.logic.not(holds)
            }
            ExprKind::And(sides) => {
                let first = self.test(frame, &sides[0]);
                let second = self.under(first, |machine| machine.test(frame, &sides[1]));
                self.values.logic.and(first, second.unwrap_or(Cond::NEVER))
            }
            ExprKind::Or(sides) => {
                let first = self.test(frame, &sides[0]);
                let fails = self.values.logic.not(first);
                let second = self.under(fails, |machine| machine.test(frame, &sides[1]));
                self.values.logic.or(first, second.unwrap_or(Cond::NEVER))
            }
            _ => {
                let value = self.evaluate(frame, test);
                if self.outer_path.is_some() { self.values.logic.unknown() } else { self.values.truth(value) }
            }
        }
    }

    pub(super) fn evaluate(&mut self, frame: FrameId, expression: &'m Expr) -> Value {
        let at = self.at(frame, expression.span);
        self.steps += 1;
        match &expression.kind {
            ExprKind::Name => {
                let value = self.variable(frame, self.text(frame, expression.span));
                self.settled(value)
            }
            ExprKind::Literal(literal) => self.values.of(Term::Literal(literal)),
            ExprKind::Attribute(owner, name) => {
                let owner = self.evaluate(frame, owner);
                self.attribute(at, owner, self.text(frame, *name))
            }
            ExprKind::Call(call) => self.evaluate_call(frame, call),
            ExprKind::Subscript(parts) => {
                let (owner, key) = (self.evaluate(frame, &parts[0]), self.evaluate(frame, &parts[1]));
                self.for_each(owner, |machine, owner| machine.subscript(at, owner, key))
            }
            ExprKind::Not(_) => {
                let holds = self.test(frame, expression);
                self.values.of(Term::Truth(holds))
            }
            ExprKind::And(sides) | ExprKind::Or(sides) => {
                let first = self.evaluate(frame, &sides[0]);
                let holds = self.values.truth(first);
                let goes_on =
                    if matches!(expression.kind, ExprKind::And(_)) { holds } else { self.values.logic.not(holds) };
                self.either(goes_on, |machine| machine.evaluate(frame, &sides[1]), |_| first)
            }
            ExprKind::Conditional(parts) => {
                let holds = self.test(frame, &parts[0]);
                self.either(
                    holds,
                    |machine| machine.evaluate(frame, &parts[1]),
                    |machine| machine.evaluate(frame, &parts[2]),
                )
            }
            ExprKind::Compare(comparison, sides) => {
                let (left, right) = (self.evaluate(frame, &sides[0]), self.evaluate(frame, &sides[1]));
                self.compare(at, *comparison, left, right)
            }
            ExprKind::Operation(operator, operands) => {
                let operands = self.evaluate_all(frame, operands);
                if operator.as_str() == "yield" {
                    self.frames[frame].returned.extend(operands.iter().map(|&value| (self.path, value)));
                    return self.values.opaque();
                }
                self.operate(at, operator.as_str(), operands)
            }
            ExprKind::Sequence(items) => {
                let items = self.evaluate_all(frame, items);
                self.values.fresh(|id| Term::Sequence(id, items))
            }
            ExprKind::Dict(entries) => self.dict(frame, entries),
            ExprKind::Lambda(function) => self.closure(frame, function),
            ExprKind::Comprehension(comprehension) => {
                let owner = self.values.opaque();
                let (inner, mut items, outer) = (self.inner_frame(frame, owner), Vec::new(), self.path);
                let list = self.values.fresh(|id| Term::Sequence(id, Operands::new()));
                self.clauses(inner, &comprehension.clauses, &comprehension.result, &mut items);
                self.path = outer;
                items.into_iter().for_each(|item| self.store(list, ITEMS, item));
                list
            }
            ExprKind::Walrus(name, value) => {
                let value = self.evaluate(frame, value);
                self.set_variable(frame, self.text(frame, *name), value);
                value
            }
            ExprKind::Other(parts) => {
                let parts = self.evaluate_all(frame, parts);
                let is_starred = self.text(frame, expression.span).starts_with('*');
                parts.first().filter(|_| is_starred).copied().unwrap_or_else(|| self.values.opaque())
            }
        }
    }

    fn either(
        &mut self,
        holds: Cond,
        then: impl FnOnce(&mut Self) -> Value,
        otherwise: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        let fails = self.values.logic.not(holds);
        let results = [(holds, self.under(holds, then)), (fails, self.under(fails, otherwise))];
        self.values.choice(results.into_iter().filter_map(|(when, value)| Some((when, value?))).collect())
    }

    fn clauses(
        &mut self,
        frame: FrameId,
        clauses: &'m [(Option<Expr>, Expr)],
        result: &'m Expr,
        items: &mut Vec<Value>,
    ) {
        match clauses.split_first() {
            None => items.push(self.evaluate(frame, result)),
            Some(((None, test), rest)) => {
                let holds = self.test(frame, test);
                self.under(holds, |machine| machine.clauses(frame, rest, result, items));
            }
            Some(((target, head), rest)) => {
                self.repeat(frame, target.as_ref(), head, |machine| machine.clauses(frame, rest, result, items));
            }
        }
    }

    fn dict(&mut self, frame: FrameId, entries: &'m [Entry]) -> Value {
        let dict = self.values.fresh(Term::Dict);
        for entry in entries {
            let key = entry.key.as_ref().map(|key| self.evaluate(frame, key));
            let value = self.evaluate(frame, &entry.value);
            let effect = self.effect;
            match key {
                Some(key) => self.set_key(dict, key, value),
                None => self.copy_keys(dict, value),
            }
            self.effect = effect;
        }
        dict
    }

    /// The keys of a dict with their values and conditions, and whether these are all of them.
    pub(super) fn entries(&mut self, dict: Value) -> (Vec<(Cond, &'m str, Value)>, bool) {
        let (mut entries, mut is_complete) = (Vec::new(), true);
        for (when, one) in self.values.alternatives(dict) {
            is_complete &= matches!(self.values.term(one), Term::Dict(_)) && !self.memory.has(one, ANY_KEY);
            for key in self.memory.keys(one).into_iter().filter(|&key| key != ANY_KEY && key != ITEMS) {
                let value = self.under(when, |machine| machine.load(one, key, |_| None)).flatten();
                entries.extend(value.map(|value| (when, key, value)));
            }
        }
        (entries, is_complete)
    }

    pub(super) fn copy_keys(&mut self, target: Value, source: Value) {
        let (entries, is_complete) = self.entries(source);
        if !is_complete {
            self.change_any_key(target);
        }
        for (when, key, value) in entries {
            self.under(when, |machine| machine.store_shared(target, key, value));
        }
    }

    pub(super) fn subscript(&mut self, at: At, owner: Value, key: Value) -> Value {
        if let Some(item) = self.call_method(at, owner, "__getitem__", &Arguments::positional(&[key]))
            && (self.is_object(item) || self.values.string(key).is_none())
        {
            return item;
        }
        match (self.values.term(owner), self.values.literal(key)) {
            (Term::Outside(path), _) if super::stdlib::is_environment(path) => self.environment_variable(key, None),
            (Term::Object(_) | Term::ObjectMember(_), Some(Literal::Str(_))) => self.values.fresh(Term::Object),
            (Term::Object(_) | Term::ObjectMember(_), _) => self.operate(at, "[]", smallvec![owner, key]),
            (_, Some(Literal::Str(name))) => self.key(owner, name),
            (Term::Sequence(_, items), Some(&Literal::Int(position))) if !self.memory.has(owner, ITEMS) => {
                usize::try_from(position)
                    .ok()
                    .and_then(|position| items.get(position).copied())
                    .unwrap_or_else(|| self.item(owner))
            }
            (Term::Sequence(..) | Term::Dict(_), _) => self.item(owner),
            _ if self.memory.has(owner, ANY_KEY) => self.values.opaque(),
            _ => self.values.of(Term::Applied("[]", smallvec![owner, key])),
        }
    }

    /// A dict's key or a plain object's attribute, which configuration objects treat alike.
    pub(super) fn key(&mut self, owner: Value, name: &'m str) -> Value {
        let unset = self.values.of(Term::Member(owner, name));
        self.load(owner, name, |_| Some(unset)).unwrap_or(unset)
    }

    pub(super) fn add_item(&mut self, container: Value, item: Value) {
        if self.is_object(item) || self.is_callable(item) {
            let maybe = self.values.logic.unknown();
            self.under(maybe, |machine| machine.store_shared(container, ITEMS, item));
        }
    }

    /// Any one of the things that a container holds. Of plain data, nothing is kept.
    pub(super) fn item(&mut self, container: Value) -> Value {
        self.for_each(container, |machine, one| {
            let mut items = match machine.values.term(one) {
                Term::Object(_) | Term::ObjectMember(_) => return machine.values.fresh(Term::Object),
                Term::Sequence(_, items) => items.clone(),
                Term::Dict(_) => machine.entries(one).0.into_iter().map(|(.., value)| value).collect(),
                _ => Operands::new(),
            };
            items.extend(machine.load(one, ITEMS, |_| None));
            let is_nested = |item| machine.values.any(item, |term| matches!(term, Term::Sequence(..) | Term::Dict(_)));
            items.retain(|&mut item| machine.is_object(item) || machine.is_callable(item) || is_nested(item));
            items.push(machine.values.opaque());
            machine.values.one_of(&items)
        })
    }

    fn compare(&mut self, at: At, comparison: Comparison, left: Value, right: Value) -> Value {
        let is_number = matches!(self.values.literal(right), Some(Literal::Int(_) | Literal::Float(_)));
        let holds = match (comparison, self.values.term(right).clone()) {
            _ if self.outer_path.is_some()
                && !self.is_object(left)
                && !self.is_object(right)
                && self.values.is_choice(left) =>
            {
                self.values.logic.unknown()
            }
            (Comparison::Equal | Comparison::NotEqual, _)
                if self.is_object(left) && (is_number || self.is_object(right)) =>
            {
                return self.operate(at, "==", smallvec![left, right]);
            }
            (Comparison::Equal | Comparison::NotEqual, _) => self.values.equal(left, right),
            (_, Term::Sequence(_, items)) if !items.is_empty() && !self.memory.has(right, ANY_KEY) => {
                items.into_iter().fold(Cond::NEVER, |so_far, item| {
                    let is_item = self.values.equal(left, item);
                    self.values.logic.or(so_far, is_item)
                })
            }
            _ => {
                if self.arrays.contains(&right) {
                    self.reach_all(at);
                }
                self.values.logic.unknown()
            }
        };
        let is_negated = matches!(comparison, Comparison::NotEqual | Comparison::NotIn);
        let holds = if is_negated { self.values.logic.not(holds) } else { holds };
        self.values.of(Term::Truth(holds))
    }

    pub(super) fn operate(&mut self, at: At, operator: &'m str, operands: Operands) -> Value {
        if let Some((&first, rest)) = operands.split_first()
            && let Some(&(_, method)) = OPERATOR_METHODS.iter().find(|(symbol, _)| *symbol == operator)
            && let Some(result) = self.call_method(at, first, method, &Arguments::positional(rest))
        {
            return result;
        }
        if operands.iter().any(|&operand| self.is_object(operand)) {
            self.reach_all(at);
            return self.values.fresh(Term::Object);
        }
        if let [value, bound] = operands[..]
            && matches!(operator, ">" | ">=" | "<" | "<=")
            && let Some(&Literal::Int(bound)) = self.values.literal(bound)
        {
            let holds = self.values.exceeds(value, bound.saturating_sub(i64::from(matches!(operator, ">=" | "<"))));
            let holds = if operator.starts_with('<') { self.values.logic.not(holds) } else { holds };
            return self.values.of(Term::Truth(holds));
        }
        self.values.of(Term::Applied(operator, operands))
    }
}
