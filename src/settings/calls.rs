//! Calls of the project's own code, each of which takes over the callee's summary.

use std::rc::Rc;

use super::effects::Effect;
use super::substitution::{Context, Substitution};
use super::summary::{Arguments, Event, Fact, Kind, Summary, Timing};
use super::term::{Cell, Term, TermId};
use super::walker::Walker;
use super::watch::Thing;
use crate::base::sources::At;
use crate::infer::value::{InFile, Value};
use crate::syntax::ast::{Call, Class, Expr, Function, Passed};

/// A summary with more unresolved calls than this treats further ones as calls of something unknown.
const MAX_OPEN_CALLS: usize = 200;
/// A callee with more writes than this is not copied into its caller, and counts as running at any time from the call on.
const MAX_WRITES: usize = 500;

impl<'p> Walker<'_, '_, 'p> {
    pub fn call(&mut self, call: &'p Call) -> TermId {
        let at = self.at(call.span);
        let method = call
            .callee
            .as_attribute()
            .map(|(owner, name)| (owner, self.expression(owner), self.source(name)));
        let callee = match method {
            Some((_, owner, name)) => self.module_member(owner, name, at),
            None => Some(self.expression(&call.callee)),
        };
        let values = call
            .arguments
            .iter()
            .map(|argument| self.expression(&argument.value))
            .collect();
        let arguments = Rc::new(Arguments {
            call: Some(self.here(call)),
            leading: None,
            values,
        });
        let outer = std::mem::take(&mut self.effect);
        let result = match (callee, method) {
            (Some(callee), _) => self.call_term(callee, &arguments, at),
            (None, Some((written, owner, name))) => {
                self.call_method(written, owner, name, &arguments, at)
            }
            (None, None) => self.opaque(),
        };
        self.analysis.effects.note(at, self.effect);
        self.raise_effect(outer);
        result
    }

    pub fn apply_decorator(
        &mut self,
        decorator: &'p Expr,
        value: TermId,
        arguments: Arguments<'p>,
    ) -> TermId {
        let at = self.at(decorator.span);
        let name = decorator.as_call().map_or(decorator, |call| &call.callee);
        let callees = self.infer.callees(self.here(name));
        let is_library = |callee: &Value| match callee {
            Value::Outside(path) => self.infer.is_library(path),
            other => matches!(other, Value::Member(..) | Value::Object(_)),
        };
        if !callees.is_empty() && callees.iter().all(is_library) {
            self.expression(decorator);
            self.tell(at, Fact::Makes(Thing::Callable));
            self.hand(value, at, Timing::ByLibrary);
            return self.terms().add(Term::Compiled);
        }
        let is_accessor = name
            .as_attribute()
            .is_some_and(|(_, name)| matches!(self.source(name), "setter" | "getter" | "deleter"));
        if is_accessor
            || matches!(&callees[..], [Value::Outside(path)] if super::outside::is_transparent_decorator(path))
        {
            return value;
        }
        let callee = self.expression(decorator);
        if let Some((written, name)) = decorator
            .as_attribute()
            .filter(|_| matches!(self.term(callee), Term::Field { .. }))
        {
            let owner = self.expression(written);
            return self.call_method(written, owner, self.source(name), &Rc::new(arguments), at);
        }
        self.call_term(callee, &Rc::new(arguments), at)
    }

    pub fn call_term(&mut self, callee: TermId, arguments: &Rc<Arguments<'p>>, at: At) -> TermId {
        match self.term(callee) {
            Term::Choice(test, then, otherwise) => self.branch(test, |walker, holds| {
                walker.call_term(if holds { then } else { otherwise }, arguments, at)
            }),
            Term::Function(function, captured) => {
                self.call_function(function, &captured, arguments, at)
            }
            Term::Class(class) => self.construct(class, arguments, at),
            Term::Outside(path) => self.call_outside(&path, arguments, at),
            Term::Constant(_) => self.opaque(),
            Term::Compiled => {
                self.reach_milestones(at);
                self.opaque()
            }
            Term::Parameter(_) if self.events.ordered < MAX_OPEN_CALLS => {
                self.raise_effect(Effect::Outside);
                self.emit(at, Kind::Calls(callee, arguments.clone()));
                self.opaque()
            }
            _ => {
                self.hand(callee, at, Timing::AtOnce);
                match arguments.call {
                    Some(call) => self.call_values(
                        &self.infer.callees(call.with(&call.node.callee)),
                        None,
                        arguments,
                        at,
                    ),
                    None => self.call_unknown(arguments, at),
                }
            }
        }
    }

    fn call_method(
        &mut self,
        written: &'p Expr,
        owner: TermId,
        name: &'p str,
        arguments: &Rc<Arguments<'p>>,
        at: At,
    ) -> TermId {
        let owners = self.infer.values(self.here(written));
        let mut callees = crate::infer::value::Values::default();
        let mut is_data = false;
        for value in owners.present() {
            match value {
                Value::Constant(_)
                | Value::Plain(_)
                | Value::Container(_)
                | Value::Items(..)
                | Value::Keywords(_)
                | Value::Row(_) => is_data = true,
                Value::Data(path) if self.is_independent(path) => is_data = true,
                Value::Unknown => callees.add(Value::Unknown),
                Value::Instance { class, .. }
                    if let Some(base) = self.independent_base(*class, name) =>
                {
                    callees.add(Value::Data(base))
                }
                _ => callees.join(self.infer.method(value, name)),
            }
        }
        if callees.is_empty() && is_data {
            return self.call_data_method(owner, name, arguments, at);
        }
        if owners.is_empty() || callees.contains(&Value::Unknown) {
            self.use_member(name, at);
        }
        if self.is_string_method(&owners, name, arguments) {
            return self.call_data_method(owner, name, arguments, at);
        }
        // An array has an `add` too, but nobody calls that for nothing.
        let is_statement = arguments.call.is_some_and(|call| {
            call.file == self.file && self.module.statement_of(call.node).is_some()
        });
        let changes_collection =
            is_statement && matches!(name, "add" | "remove" | "discard" | "clear");
        let is_harmless = self.infer.plan.pack.is_quiet_member(name)
            || super::outside::is_data_method(name)
            || changes_collection;
        if callees.iter().all(|callee| *callee == Value::Unknown) && is_harmless {
            return self.call_data_method(owner, name, arguments, at);
        }
        if is_data || callees.contains(&Value::Unknown) {
            self.store([Cell::Within(owner)]);
        }
        // `super().__init__()` works on the caller's own object.
        let own = self
            .function
            .and_then(|function| function.parameters.first())
            .map(|first| self.source(first.name));
        let receiver = match (&owners[..], own.and_then(|own| self.variables.get(own))) {
            ([Value::Super(_)], Some(&own)) => own,
            _ => owner,
        };
        self.call_values(&callees, Some(receiver), arguments, at)
    }

    /// Whether a method has the name of one of `str`, and nothing in the project or among its owners has a namesake.
    fn is_string_method(
        &self,
        owners: &[Value<'p>],
        name: &'p str,
        arguments: &Arguments<'p>,
    ) -> bool {
        let first = arguments.call.and_then(|call| call.node.arguments.first());
        let splits_text =
            name == "split" && first.is_some_and(|separator| separator.value.as_str().is_some());
        if !splits_text && !super::outside::PURE_METHODS.contains(&name) {
            return false;
        }
        let is_foreign = |owner: &Value<'p>| match owner {
            Value::Instance { class, .. } => !self.infer.lineage(*class).is_plain(),
            Value::Data(path) => !self.is_independent(path),
            _ => matches!(
                owner,
                Value::Object(_) | Value::Outside(_) | Value::Module(_) | Value::Super(_)
            ),
        };
        !self.analysis.method_names.contains(name)
            && !self.infer.is_assigned_attribute(name)
            && !owners.iter().any(is_foreign)
    }

    /// The base class that a method comes from, if that can only be one from a package which runs no kernel.
    fn independent_base(&self, class: InFile<'p, Class>, name: &'p str) -> Option<Rc<str>> {
        let lineage = self.infer.lineage(class);
        let is_known = lineage.library.is_none() && !lineage.has_unknown;
        let is_inherited = is_known
            && !self
                .infer
                .has_own_member(&self.infer.family(class, false), name);
        let is_independent = lineage.others.iter().all(|base| self.is_independent(base));
        lineage
            .others
            .first()
            .filter(|_| is_inherited && is_independent)
            .cloned()
    }

    /// Calls whatever inference says that the callee can be.
    fn call_values(
        &mut self,
        callees: &[Value<'p>],
        receiver: Option<TermId>,
        arguments: &Rc<Arguments<'p>>,
        at: At,
    ) -> TermId {
        if callees.is_empty() {
            return self.call_unknown(arguments, at);
        }
        self.one_of(callees, &mut |walker, callee| {
            walker.call_value(callee, receiver, arguments, at)
        })
    }

    fn call_value(
        &mut self,
        callee: &Value<'p>,
        receiver: Option<TermId>,
        arguments: &Rc<Arguments<'p>>,
        at: At,
    ) -> TermId {
        match callee {
            Value::Outside(path) => return self.call_outside(path, arguments, at),
            Value::Class(class) => return self.construct(*class, arguments, at),
            Value::Function(function) => return self.call_definition(*function, arguments, at),
            Value::Method(function) => {
                let receiver = receiver.unwrap_or_else(|| self.opaque());
                arguments
                    .leading
                    .into_iter()
                    .for_each(|decorated| self.put_away(decorated, at));
                let bound = Arguments {
                    call: arguments.call,
                    leading: Some(receiver),
                    values: arguments.values.clone(),
                };
                return self.call_definition(*function, &Rc::new(bound), at);
            }
            Value::Member(_, name) if self.infer.plan.pack.is_quiet_member(name) => {
                self.raise_effect(Effect::Shared);
                // If it gives an array, its owner held one already.
                self.tell(at, Fact::Makes(Thing::Callable));
                self.hand_all(arguments, at, Timing::AtOnce);
            }
            Value::Member(..) | Value::Object(_) => self.call_library_object(arguments, at),
            Value::Instance { class, .. } if self.infer.lineage(*class).library.is_some() => {
                self.call_library_object(arguments, at)
            }
            Value::Data(path) => self.call_package(path, arguments, at),
            Value::Constant(_) => {}
            _ => return self.call_unknown(arguments, at),
        }
        self.opaque()
    }

    fn call_library_object(&mut self, arguments: &Arguments<'p>, at: At) {
        self.reach_milestones(at);
        self.hand_all(arguments, at, Timing::ByLibrary);
    }

    pub fn call_unknown(&mut self, arguments: &Arguments<'p>, at: At) -> TermId {
        self.raise_effect(Effect::Outside);
        self.hand_all(arguments, at, Timing::AtOnce);
        self.store(arguments.values.iter().map(|&value| Cell::Within(value)));
        self.tell(at, Fact::CallsUnknown);
        self.tell(at, Fact::Touches(Thing::Callable));
        self.opaque()
    }

    pub fn hand_all(&mut self, arguments: &Arguments<'p>, at: At, timing: Timing) {
        for &value in arguments.leading.iter().chain(&arguments.values) {
            self.hand(value, at, timing);
        }
    }

    /// Calls a function as its decorators have left it.
    fn call_definition(
        &mut self,
        function: InFile<'p, Function>,
        arguments: &Rc<Arguments<'p>>,
        at: At,
    ) -> TermId {
        match self
            .analysis
            .decorated
            .get(&function.at(function.node.name))
            .map(|&term| (term, self.term(term)))
        {
            Some((term, Term::Function(..) | Term::Compiled)) => {
                self.call_term(term, arguments, at)
            }
            Some(_) => self.call_unknown(arguments, at),
            None => self.call_function(function, &[], arguments, at),
        }
    }

    /// `__new__`, `__init__` and `__post_init__`, as far as the project defines them.
    pub fn constructors(&self, class: InFile<'p, Class>) -> Vec<InFile<'p, Function>> {
        let mut found = Vec::new();
        for name in ["__new__", "__init__", "__post_init__"] {
            for value in self.infer.class_member(class, name).iter() {
                if let Value::Function(function) | Value::Method(function) = value {
                    found.push(*function);
                }
            }
        }
        found
    }

    fn construct(
        &mut self,
        class: InFile<'p, Class>,
        arguments: &Rc<Arguments<'p>>,
        at: At,
    ) -> TermId {
        let (object, lineage) = (self.opaque(), self.infer.lineage(class));
        self.tell(at, Fact::Creates(class));
        let constructors = self.constructors(class);
        if constructors.is_empty() || arguments.leading.is_some() {
            self.hand_all(arguments, at, Timing::Stored);
        }
        for base in lineage.library.iter().chain(&lineage.others) {
            self.maybe_construct_base(base, at);
        }
        let bound = Rc::new(Arguments {
            call: arguments.call,
            leading: Some(object),
            values: arguments.values.clone(),
        });
        for constructor in constructors {
            self.call_definition(constructor, &bound, at);
        }
        object
    }

    fn call_function(
        &mut self,
        function: InFile<'p, Function>,
        captured: &[(TermId, TermId)],
        arguments: &Arguments<'p>,
        at: At,
    ) -> TermId {
        // Such a body runs bit by bit, whenever somebody asks for more.
        let is_deferred = function
            .node
            .is_deferred(self.infer.program.text(function.file));
        let known = if is_deferred {
            None
        } else {
            self.analysis.function_summary(function)
        };
        let Some(summary) = known.clone().filter(|summary| summary.writes <= MAX_WRITES) else {
            self.tell(at, Fact::Hands(function, Timing::AtOnce));
            captured
                .iter()
                .for_each(|&(_, value)| self.hand(value, at, Timing::AtOnce));
            self.hand_all(arguments, at, Timing::AtOnce);
            self.raise_effect(Effect::Shared);
            if let Some(large) = known {
                self.store([Cell::Any]);
                self.raise_effect(large.effect);
            }
            return self.opaque();
        };
        let mut bound = self.bind(function, arguments, at);
        bound.extend(captured);
        let substitution =
            Substitution::new(Some(function.at(function.node.span)), self.owner(), bound);
        self.take_over(function, &summary, substitution, at)
    }

    /// Each parameter's term with its value.
    fn bind(
        &mut self,
        function: InFile<'p, Function>,
        arguments: &Arguments<'p>,
        at: At,
    ) -> Vec<(TermId, TermId)> {
        let parameters = &function.node.parameters;
        let mut given: Vec<Option<TermId>> = vec![None; parameters.len()];
        let mut slots =
            (0..parameters.len()).take_while(|&position| parameters[position].stars == 0);
        let mut passed: Vec<(Option<usize>, TermId)> = arguments
            .leading
            .map(|value| (slots.next(), value))
            .into_iter()
            .collect();
        let mut is_complete = true;
        if let Some(call) = arguments.call {
            for (argument, &value) in call.node.arguments.iter().zip(&arguments.values) {
                is_complete &= !matches!(argument.passed, Passed::Star | Passed::DoubleStar);
                let named = |name| {
                    parameters.iter().position(|it| {
                        self.infer.code(function.file, it.name) == self.infer.code(call.file, name)
                    })
                };
                let position = match argument.passed {
                    Passed::Keyword(name) => named(name),
                    _ => slots.next().filter(|_| is_complete),
                };
                passed.push((position, value));
            }
        }
        for (position, value) in passed {
            match position {
                Some(position) => given[position] = Some(value),
                None => self.put_away(value, at),
            }
        }
        let mut bound = Vec::new();
        for (parameter, value) in parameters.iter().zip(given) {
            let value = match (value, parameter.default.as_ref().filter(|_| is_complete)) {
                (Some(value), _) => value,
                (None, Some(default)) => self.terms().add(
                    default
                        .as_literal()
                        .cloned()
                        .map_or(Term::Fixed(function.at(default.span)), Term::Constant),
                ),
                (None, None) => self.opaque(),
            };
            bound.push((
                self.terms()
                    .add(Term::Parameter(function.at(parameter.name))),
                value,
            ));
        }
        bound
    }

    fn take_over(
        &mut self,
        function: InFile<'p, Function>,
        summary: &Summary<'p>,
        mut substitution: Substitution,
        at: At,
    ) -> TermId {
        // Where nothing in the callee depends on order, one fact stands for all that it sets afloat.
        let is_unordered = summary.events.iter().all(
            |event| matches!(event.kind, Kind::Fact(fact) if !matches!(fact, Fact::Imports(_))),
        );
        let mut events = Vec::new();
        let (terms, context) = (&mut self.analysis.terms, Context::Call(&self.versions));
        for event in &summary.events {
            let kind = match &event.kind {
                Kind::Fact(fact) if is_unordered && fact.sets_afloat() => {
                    if events.is_empty()
                        || !matches!(
                            events[0],
                            Event {
                                kind: Kind::Fact(Fact::Includes(_)),
                                ..
                            }
                        )
                    {
                        events.insert(
                            0,
                            Event {
                                when: self.when,
                                at,
                                kind: Kind::Fact(Fact::Includes(function)),
                            },
                        );
                    }
                    continue;
                }
                // Most of a library's facts are known by now, and need no condition of their own.
                Kind::Fact(fact)
                    if !matches!(fact, Fact::Touches(_) | Fact::HandsParameter(..))
                        && self.events.is_told(terms, *fact, self.when) =>
                {
                    continue;
                }
                kind => substitution.kind(terms, &context, kind),
            };
            events.push(Event {
                when: substitution.path(terms, &context, self.when, event.when),
                at: event.at,
                kind,
            });
        }
        let result = substitution.apply(terms, &context, summary.result);
        let stores: Vec<Cell> = summary
            .stores
            .iter()
            .map(|&cell| substitution.cell(terms, &context, cell))
            .collect();
        let outer = self.when;
        for Event { when, at, kind } in events
            .into_iter()
            .filter(|event| event.when != TermId::FALSE)
        {
            self.when = when;
            match kind {
                Kind::Calls(callee, arguments) => drop(self.call_term(callee, &arguments, at)),
                Kind::Fact(Fact::HandsParameter(value, timing)) => self.hand(value, at, timing),
                Kind::Fact(Fact::Makes(_) | Fact::Touches(_)) if self.is_past_milestones() => {}
                kind => self.emit(at, kind),
            }
        }
        self.when = outer;
        self.store(stores);
        self.raise_effect(summary.effect);
        result
    }
}
