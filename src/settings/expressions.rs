//! The terms of expressions, and what evaluating them does.

use super::summary::{Fact, Timing};
use super::term::{Cell, Term, TermId};
use super::walker::Walker;
use super::watch::Thing;
use crate::base::sources::At;
use crate::infer::names::Target;
use crate::infer::value::Value;
use crate::syntax::ast::{Comparison, Comprehension, Expr, ExprKind, Few};

impl<'p> Walker<'_, '_, 'p> {
    pub fn expression(&mut self, expression: &'p Expr) -> TermId {
        let at = self.at(expression.span);
        let value = match &expression.kind {
            ExprKind::Name => return self.name(expression),
            ExprKind::Literal(literal) => self.terms().add(Term::Constant(literal.clone())),
            ExprKind::Attribute(owner, name) => {
                let term = self.expression(owner);
                self.read_attribute(owner, term, self.source(*name), at)
            }
            ExprKind::Call(call) => self.call(call),
            ExprKind::Subscript(pair) => {
                let (owner, key) = (self.expression(&pair[0]), self.expression(&pair[1]));
                let is_own_name = matches!(self.term(key), Term::ModuleName(_) | Term::Constant(_));
                if is_own_name
                    && matches!(self.term(owner), Term::Outside(path) if &*path == "sys.modules")
                {
                    self.hand_members(self.file, at, Timing::Stored);
                }
                self.operate(&[&pair[0]]);
                self.item(owner, key, TermId::NONE)
            }
            ExprKind::Not(inner) => {
                let test = self.test(inner);
                self.terms().not(test)
            }
            ExprKind::And(sides) | ExprKind::Or(sides) => {
                let first = self.test(&sides[0]);
                let goes_on_if = matches!(expression.kind, ExprKind::And(_));
                self.branch(first, |walker, holds| {
                    if holds == goes_on_if {
                        walker.expression(&sides[1])
                    } else {
                        first
                    }
                })
            }
            ExprKind::Conditional(parts) => {
                let test = self.test(&parts[0]);
                self.branch(test, |walker, holds| {
                    walker.expression(&parts[if holds { 1 } else { 2 }])
                })
            }
            ExprKind::Compare(comparison, sides) => self.compare(*comparison, &sides[0], &sides[1]),
            ExprKind::Operation(operator, operands) if !operator.suspends() => {
                let terms = operands
                    .iter()
                    .map(|operand| self.expression(operand))
                    .collect();
                self.operate(&operands.iter().collect::<Few<_>>());
                self.terms().add(Term::Apply(operator.as_str(), terms))
            }
            ExprKind::Lambda(function) => {
                self.evaluate_defaults(function);
                self.closure(self.here(&**function))
            }
            ExprKind::Comprehension(comprehension) => {
                self.comprehension(comprehension, at);
                self.opaque()
            }
            ExprKind::Walrus(name, value) => {
                let value = self.expression(value);
                self.assign_name(*name, value);
                value
            }
            _ => self.display(expression),
        };
        self.bounded(value, at)
    }

    /// A value as a condition. A container that has been changed may have become empty, or stopped being so.
    pub fn test(&mut self, test: &'p Expr) -> TermId {
        let value = self.expression(test);
        match (
            self.infer.guards.outcome(self.file, test),
            self.versions.stored.get(&Cell::Within(value)),
        ) {
            (Some(holds), _) => {
                if holds {
                    TermId::TRUE
                } else {
                    TermId::FALSE
                }
            }
            (None, Some(&version)) => self
                .terms()
                .add(Term::Apply("changed", [value, version].into())),
            (None, None) => value,
        }
    }

    fn display(&mut self, display: &'p Expr) -> TermId {
        let mut items = Vec::new();
        for part in display.children() {
            let item = self.expression(part);
            self.put_away(item, self.at(part.span));
            items.push(item);
        }
        let is_tuple = matches!(display.kind, ExprKind::Sequence(_))
            && self.infer.container_type(self.here(display)) == "tuple";
        if is_tuple {
            self.terms().add(Term::Apply("tuple", items.into()))
        } else {
            self.opaque()
        }
    }

    fn compare(&mut self, comparison: Comparison, left: &'p Expr, right: &'p Expr) -> TermId {
        let one = self.expression(left);
        let holds = match (comparison, &right.kind) {
            (Comparison::Equal | Comparison::NotEqual, _) => {
                let other = self.expression(right);
                let is_plain = |side: &Expr| {
                    side.as_literal()
                        .is_some_and(|literal| matches!(literal.type_name(), "None" | "bool"))
                };
                if !is_plain(right) {
                    self.operate(&[left, right]);
                }
                self.terms().equal(one, other)
            }
            (_, ExprKind::Sequence(items)) => {
                let mut any = TermId::FALSE;
                for item in items {
                    let item = self.expression(item);
                    let is_it = self.terms().equal(one, item);
                    any = self.terms().choice(is_it, TermId::TRUE, any);
                }
                any
            }
            _ => {
                let container = self.expression(right);
                let field = self.field(container, one);
                self.terms().add(Term::Apply("in", [field].into()))
            }
        };
        if matches!(comparison, Comparison::Equal | Comparison::In) {
            holds
        } else {
            self.terms().not(holds)
        }
    }

    fn comprehension(&mut self, comprehension: &'p Comprehension, at: At) {
        let shadowed: Vec<_> = self
            .module
            .names_bound_in(at.span)
            .map(|name| self.source(name))
            .collect();
        let outer: Vec<_> = shadowed
            .iter()
            .map(|name| self.variables.get(name).copied())
            .collect();
        self.repeat(crate::base::text::Span::default(), |walker| {
            for (target, source) in &comprehension.clauses {
                let value = walker.expression(source);
                match target {
                    Some(target) => {
                        walker.operate(&[source]);
                        let item = walker.opaque();
                        walker.assign(target, item, None);
                    }
                    None => walker.when = walker.analysis.terms.and(walker.when, value),
                }
            }
            let item = walker.expression(&comprehension.result);
            walker.put_away(item, at);
        });
        for (name, value) in shadowed.into_iter().zip(outer) {
            match value {
                Some(value) => self.variables.insert(name, value),
                None => self.variables.remove(name),
            };
        }
    }

    /// `owner[key]`, or with a fallback `owner.get(key, fallback)`.
    pub fn item(&mut self, owner: TermId, key: TermId, fallback: TermId) -> TermId {
        let is_environment = matches!(self.analysis.terms.get(owner), Term::Outside(path) if &**path == "os.environ");
        if self.analysis.terms.constant(key).is_none() {
            // Any store under a constant key may have changed it.
            return self.opaque();
        }
        let field = self.field(owner, key);
        if is_environment || fallback != TermId::NONE {
            self.terms()
                .add(Term::Apply("get", [field, fallback].into()))
        } else {
            field
        }
    }

    /// The member of a module, inside the project or outside it. None for any other owner.
    pub fn module_member(&mut self, owner: TermId, name: &'p str, at: At) -> Option<TermId> {
        match self.term(owner) {
            Term::Outside(path) => Some(
                self.terms()
                    .add(Term::Outside(format!("{path}.{name}").into())),
            ),
            Term::Module(node) => {
                let targets = self
                    .infer
                    .guards
                    .resolve(|resolver| resolver.member(&Target::Module(node), name));
                Some(self.any_target(&targets, at))
            }
            _ => None,
        }
    }

    pub fn read_attribute(
        &mut self,
        written: &'p Expr,
        owner: TermId,
        name: &'p str,
        at: At,
    ) -> TermId {
        // What another package holds can be any object, which a store can change.
        let is_foreign = matches!(self.term(owner), Term::Outside(path) if !self.infer.is_library(&path) && !self.is_independent(&path));
        if !is_foreign && let Some(member) = self.module_member(owner, name, at) {
            return member;
        }
        if name == "__dict__" {
            return owner;
        }
        if let Term::Class(class) = self.term(owner)
            && self.analysis.method_names.contains(name)
        {
            self.tell(at, Fact::Creates(class));
        }
        self.use_member(name, at);
        let pack = self.infer.plan.pack;
        if pack
            .classes
            .iter()
            .any(|known| known.is_array && known.is_chained(name))
            && !pack.is_quiet_member(name)
        {
            self.operate(&[written]);
        }
        let key = self.terms().text(name);
        self.field(owner, key)
    }

    /// A member that is read may be a property, or a method that is called out of sight.
    pub fn use_member(&mut self, name: &'p str, at: At) {
        if self.analysis.method_names.contains(name) && name != "__init__" {
            self.tell(at, Fact::Uses(Some(name)));
        }
    }

    fn is_array(&self, value: &Value<'p>) -> bool {
        let mut listed = self
            .infer
            .plan
            .pack
            .milestones
            .iter()
            .flat_map(|milestone| &milestone.arrays);
        match value {
            Value::Object(object) if listed.any(|pattern| pattern.matches(&object.class)) => {
                object.is_sure
            }
            _ => self
                .infer
                .as_array(value)
                .is_some_and(|array| array.is_sure),
        }
    }

    /// Arithmetic, indexing or iteration, which runs a kernel on one of the library's arrays.
    pub fn operate(&mut self, operands: &[&'p Expr]) {
        let text = &self.module.text;
        if operands.iter().any(|operand| operand.is_string(text)) || self.is_past_milestones() {
            return;
        }
        for &operand in operands
            .iter()
            .filter(|operand| operand.as_literal().is_none())
        {
            // These give lists and views, whatever they hold.
            let method = operand
                .as_call()
                .and_then(|call| call.callee.as_attribute())
                .map(|(_, name)| self.source(name));
            if method.is_some_and(|name| {
                matches!(name, "items" | "keys" | "split")
                    && !self.analysis.method_names.contains(name)
            }) {
                continue;
            }
            let (values, at) = (self.infer.values(self.here(operand)), self.at(operand.span));
            let is_array = |value: &Value<'p>| self.is_array(value);
            if !values.is_empty() && values.iter().all(is_array) {
                self.reach_milestones(at);
            } else if values.iter().any(|value| {
                self.infer.as_array(value).is_some() || is_array(value) || *value == Value::Unknown
            }) {
                self.tell(at, Fact::Touches(Thing::Array));
            }
        }
    }
}
