//! Calls of the project's own functions, and of values that are not known.

use super::logic::Cond;
use super::values::{Term, Value};
use super::{Closure, Definition, FrameId, Machine};
use crate::base::text::Span;
use crate::program::modules::At;
use crate::program::settings::Effect;
use crate::syntax::ast::{Call, ExprKind, Few, Function, Passed};
use crate::syntax::lexical::mentions;

#[derive(Clone, Default)]
pub struct Arguments<'m> {
    pub positional: Few<Value>,
    /// Each with the condition under which it is passed.
    pub keywords: Few<(Cond, &'m str, Value)>,
    pub hides_positional: bool,
    pub hides_keywords: bool,
}

impl Arguments<'_> {
    pub fn positional(positional: &[Value]) -> Self {
        Self { positional: positional.into(), ..Self::default() }
    }

    fn unknown() -> Self {
        Self { hides_positional: true, hides_keywords: true, ..Self::default() }
    }

    pub fn values(&self) -> impl Iterator<Item = Value> {
        self.positional.iter().copied().chain(self.keywords.iter().map(|&(.., value)| value))
    }
}

/// What the earlier calls of a function did, so that later ones need not be followed.
#[derive(Clone, Copy, Default)]
pub struct History {
    pub name: Span,
    calls: usize,
    has_events: bool,
    is_loud: bool,
    returns_object: bool,
    effect: Effect,
}

impl<'m> Machine<'_, 'm> {
    pub(super) fn evaluate_call(&mut self, frame: FrameId, call: &'m Call) -> Value {
        let at = self.at(frame, call.span);
        let (callee, method) = match &call.callee.kind {
            ExprKind::Attribute(owner, name) => {
                let (owner, name) = (self.evaluate(frame, owner), self.text(frame, *name));
                (self.attribute(at, owner, name), Some((owner, name)))
            }
            _ => (self.evaluate(frame, &call.callee), None),
        };
        let arguments = self.arguments(frame, call);
        let (outer, relevant_calls) = (std::mem::take(&mut self.effect), self.relevant_calls);
        let result = self.for_each(callee, |machine, callee| match (machine.values.term(callee), method) {
            (Term::Outside(path), _) if &***path == "super" => machine.super_of(frame),
            (Term::Outside(path), _) if super::stdlib::is_dynamic_import(path) => {
                machine.import_by_name(frame, at, &arguments)
            }
            (Term::Member(..), Some((owner, name))) => {
                machine.for_each(owner, |machine, owner| machine.call_unknown_method(at, owner, name, &arguments))
            }
            _ => machine.call(at, callee, &arguments),
        });
        if self.relevant_calls > relevant_calls && self.frames[frame].decorator != Some(call.span) {
            self.receive(frame, result);
        }
        if self.frames[frame].is_checked {
            self.effects.push((at, self.effect));
        }
        self.effect = self.effect.max(outer);
        result
    }

    fn arguments(&mut self, frame: FrameId, call: &'m Call) -> Arguments<'m> {
        let mut arguments = Arguments::default();
        for argument in &call.arguments {
            let value = self.evaluate(frame, &argument.value);
            match (argument.passed, self.values.term(value)) {
                (Passed::Keyword(name), _) => arguments.keywords.push((Cond::ALWAYS, self.text(frame, name), value)),
                (Passed::DoubleStar, _) => {
                    let (entries, is_complete) = self.entries(value);
                    arguments.keywords.extend(entries);
                    arguments.hides_keywords |= !is_complete;
                }
                _ if arguments.hides_positional => {}
                (Passed::Position, _) => arguments.positional.push(value),
                (Passed::Star, Term::Sequence(_, items)) if self.memory.is_untouched(value) => {
                    arguments.positional.extend_from_slice(items);
                }
                (Passed::Star, _) => arguments.hides_positional = true,
            }
        }
        arguments
    }

    fn super_of(&mut self, frame: FrameId) -> Value {
        let mut frames = std::iter::successors(Some(frame), |&inner| self.frames[inner].outer);
        match frames.find_map(|id| self.frames[id].class) {
            Some((class, Some(receiver))) => self.values.of(Term::Super(class, receiver)),
            _ => self.values.opaque(),
        }
    }

    fn import_by_name(&mut self, frame: FrameId, at: At, arguments: &Arguments) -> Value {
        self.effect = Effect::Shared;
        let Some(dotted) = arguments.positional.first().and_then(|&name| self.values.string(name)) else {
            let maybe = self.values.logic.unknown();
            self.under(maybe, |machine| machine.reach_all(at));
            return self.anything();
        };
        let node = self.load_module(frame, 0, dotted).pop();
        self.module_or_outside(node, dotted)
    }

    pub(super) fn call(&mut self, at: At, callee: Value, arguments: &Arguments<'m>) -> Value {
        self.steps += 1;
        if self.stack.len() > Self::MAX_DEPTH {
            self.give_up();
        }
        if self.is_exhausted() {
            return callee;
        }
        self.stack.push(at);
        let result = self.for_each(callee, |machine, callee| machine.call_one(at, callee, arguments));
        self.stack.pop();
        result
    }

    fn call_one(&mut self, at: At, callee: Value, arguments: &Arguments<'m>) -> Value {
        match self.values.term(callee).clone() {
            Term::Function(closure) => self.call_function(at, closure, arguments),
            Term::Bound(function, receiver) => {
                let mut with_receiver = arguments.clone();
                with_receiver.positional.insert(0, receiver);
                self.call(at, function, &with_receiver)
            }
            Term::Descriptor("library", inner) => {
                self.reach_all(at);
                self.call(at, inner, arguments);
                self.values.fresh(Term::Object)
            }
            Term::Descriptor(_, inner) => self.call(at, inner, arguments),
            Term::Class(class) => {
                let instance = self.values.fresh(|id| Term::Instance(class, id));
                if self.call_method(at, instance, "__init__", arguments).is_none() {
                    self.call_special(at, instance, "__post_init__");
                }
                instance
            }
            Term::Instance(..) => match self.call_method(at, callee, "__call__", arguments) {
                Some(result) => result,
                None => self.call_unknown(at, self.is_object(callee), arguments),
            },
            Term::Outside(path) => self.call_outside(at, path, arguments),
            Term::Object(_) => self.call_unknown(at, true, arguments),
            Term::ObjectMember(name) => self.call_object_member(at, name, arguments),
            Term::Literal(_) | Term::Sequence(..) => self.values.opaque(),
            _ => self.call_unknown(at, arguments.values().any(|value| self.is_object(value)), arguments),
        }
    }

    /// Something that the project finds by a computed name, which may be one of the library's objects.
    pub(super) fn anything(&mut self) -> Value {
        let either = [self.values.fresh(Term::Object), self.values.opaque()];
        self.values.one_of(&either)
    }

    /// What is called on the library's objects may be one of them.
    pub(super) fn call_unknown(&mut self, at: At, is_loud: bool, arguments: &Arguments<'m>) -> Value {
        self.effect = self.effect.max(Effect::Outside);
        if is_loud {
            self.reach_all(at);
        }
        self.hand_over(at, arguments);
        self.values.fresh(if is_loud { Term::Object } else { Term::Opaque })
    }

    /// A method of a value whose class is not known may be any method of that name which makes a setting.
    pub(super) fn call_methods_named(&mut self, at: At, receiver: Value, name: &str, arguments: &Arguments<'m>) {
        if !self.relevant.names.contains(name) {
            return;
        }
        for closure in 0..self.closures.len() {
            let Closure { at: function, name: own_name, frame, .. } = self.closures[closure];
            if self.frames[frame].class.is_some()
                && self.text(frame, own_name) == name
                && self.relevant.functions.contains(&function)
            {
                let (method, maybe) = (self.values.of(Term::Function(closure)), self.values.logic.unknown());
                let bound = self.values.of(Term::Bound(method, receiver));
                let (writes, reached) = (self.writes, self.reached.clone());
                self.under(maybe, |machine| machine.call(at, bound, arguments));
                if self.writes == writes {
                    self.reached = reached;
                }
            }
        }
    }

    /// Outside code may call the functions that it is given: now, several times, or later.
    pub(super) fn hand_over(&mut self, at: At, arguments: &Arguments<'m>) {
        let is_code = |term: &Term| {
            matches!(
                term,
                Term::Function(_) | Term::Bound(..) | Term::Descriptor(..) | Term::Instance(..) | Term::Outside(_)
            )
        };
        let given = arguments.values().filter(|&value| self.values.any(value, is_code));
        for (when, value) in given.flat_map(|value| self.values.alternatives(value)).collect::<Vec<_>>() {
            match self.values.term(value) {
                Term::Function(_) | Term::Bound(..) | Term::Descriptor(..) => {
                    let writes = self.writes;
                    self.call_back(at, when, value);
                    if self.writes > writes {
                        let when = self.values.logic.and(when, self.path);
                        self.handed_over.push((when, value));
                    }
                }
                Term::Instance(..) if !self.is_object(value) => {
                    let maybe = self.values.logic.unknown();
                    self.under(maybe, |machine| machine.iterate(at, value));
                }
                Term::Outside(path) if !self.watch.roles_of(path).writes.is_empty() => self.call_back(at, when, value),
                _ => {}
            }
        }
    }

    fn call_back(&mut self, at: At, when: Cond, function: Value) {
        let maybe = self.values.logic.unknown();
        let when = self.values.logic.and(when, maybe);
        let was_calling_back = std::mem::replace(&mut self.is_calling_back, true);
        self.under(when, |machine| machine.call(at, function, &Arguments::unknown()));
        self.is_calling_back = was_calling_back;
    }

    pub(super) fn run_callbacks(&mut self) {
        for (when, function) in std::mem::take(&mut self.handed_over) {
            self.call_back(At { file: self.script, span: Span::default() }, when, function);
        }
    }

    pub(super) fn run_uncalled(&mut self, function: At) {
        let Some(&Some(closure)) =
            self.latest_closures.get(&function).filter(|_| !self.history.contains_key(&function))
        else {
            return;
        };
        let mut arguments = Arguments::unknown();
        if let Some((class, None)) = self.frames[self.closures[closure].frame].class {
            let takes_self = self.closures[closure].function().is_some_and(|it| it.decorators.is_empty());
            arguments.positional.extend(takes_self.then(|| self.values.fresh(|id| Term::Instance(class, id))));
        }
        self.call_function(function, closure, &arguments);
        if self.is_called_by_framework(closure) {
            self.call_function(function, closure, &arguments);
        }
    }

    /// Whether a test runner, or the library through a base class, visibly calls a function any number of times.
    fn is_called_by_framework(&self, closure: usize) -> bool {
        let (Some(function), frame) = (self.closures[closure].function(), self.closures[closure].frame) else {
            return false;
        };
        let name = self.text(frame, function.name);
        let repeats =
            |word| function.decorators.iter().any(|decorator| mentions(self.text(frame, decorator.span), word));
        matches!(name, "setUp" | "tearDown" | "setup_method" | "setup_function" | "teardown_method")
            || ["parametrize", "parameterized", "fixture"].into_iter().any(repeats)
            || (name != "__init__"
                && self.frames[frame].class.is_some_and(|(class, _)| self.classes[class].extends_library))
    }

    fn call_function(&mut self, at: At, closure: usize, arguments: &Arguments<'m>) -> Value {
        const CALLS_FOLLOWED: usize = 3;
        let Closure { at: key, name, frame: outer, .. } = self.closures[closure];
        // A wrapper is one function for all that it wraps, and so is a function that is given another.
        let runs_others = self.frames[outer].outer.is_some()
            && self.frames[outer].class.is_none_or(|(_, receiver)| receiver.is_some())
            || arguments
                .values()
                .any(|value| self.values.any(value, |term| matches!(term, Term::Function(_) | Term::Bound(..))));
        let is_relevant = self.relevant.functions.contains(&key);
        let only_serves =
            self.is_calling_back || matches!(self.text(outer, name), "__init__" | "__getitem__" | "__iter__");
        if !runs_others
            && !is_relevant
            && (self.can_skip() || self.only_builds_data(at, key) || only_serves && self.can_skip_service())
        {
            self.effect = Effect::Shared;
            return self.values.opaque();
        }
        self.relevant_calls += usize::from(is_relevant);
        let Some(function) = self.closures[closure].function() else { return self.values.opaque() };
        let mut history = self.history.get(&key).copied().unwrap_or(History { name, ..History::default() });
        let is_recursing = self.stack.iter().filter(|&&open| open == key).count() >= 2;
        let is_news =
            history.has_events || (!history.is_loud && !history.returns_object && function.parameters.is_empty());
        let limit = if runs_others { 10 * CALLS_FOLLOWED } else { CALLS_FOLLOWED };
        if is_recursing || (history.calls >= limit && !is_news) {
            return self.replay(at, history, arguments);
        }
        self.history.entry(key).or_insert(history).calls += 1;
        let (events, loud_steps, effect) = (self.events.len(), self.loud_steps, std::mem::take(&mut self.effect));
        let closures = self.closures.len();
        let frame = self.enter(closure, function, arguments);
        let outer_path = self.outer_path;
        self.outer_path = outer_path.or((!runs_others).then_some(self.path)).filter(|_| !is_relevant);
        self.frames[frame].reach = self.reach_of_call(frame, key, runs_others);
        self.stack.push(key);
        self.under(Cond::ALWAYS, |machine| machine.block(frame, &function.body));
        self.stack.pop();
        self.outer_path = outer_path;
        let returned = std::mem::take(&mut self.frames[frame].returned);
        if self.closures.len() == closures {
            self.frames.truncate(frame);
        }
        let result = self.values.choice(returned);
        if is_relevant && (!runs_others || outer_path.is_some()) && self.loud_steps > loud_steps {
            self.timing.push(key);
        }
        history.calls += 1;
        history.has_events |= self.events.len() > events;
        history.is_loud |= self.loud_steps > loud_steps;
        history.returns_object |= self.is_object(result);
        history.effect = history.effect.max(self.effect);
        self.history.insert(key, history);
        self.effect = self.effect.max(effect);
        result
    }

    /// Whether this is a long function, such as one that reads a configuration, which a module calls as it loads,
    /// where neither can reach the library or the environment. What it returns is as good as unknown.
    fn only_builds_data(&self, call: At, function: At) -> bool {
        const LONG: usize = 400;
        let is_at_top_level = matches!(self.stack[..], [.., outer, _] if outer.span == Span::default());
        is_at_top_level
            && call.file == function.file
            && function.span.end() - function.span.start() > LONG
            && !self.modules.graph.reaches_library(function.file)
            && self.modules.graph.imports(function.file).is_empty()
            && !mentions(self.modules.text(function.file), "environ")
    }

    fn replay(&mut self, at: At, history: History, arguments: &Arguments<'m>) -> Value {
        self.effect = self.effect.max(history.effect);
        if history.is_loud {
            self.reach_all(at);
        }
        let gives_object = history.returns_object || arguments.values().any(|value| self.is_object(value));
        self.values.fresh(if gives_object { Term::Object } else { Term::Opaque })
    }

    fn enter(&mut self, closure: usize, function: &'m Function, arguments: &Arguments<'m>) -> FrameId {
        let (outer, owner) = (self.closures[closure].frame, self.values.opaque());
        let frame = self.inner_frame(outer, owner);
        if let Some((class, None)) = self.frames[outer].class {
            self.frames[frame].class = Some((class, Some(arguments.positional.first().copied().unwrap_or(owner))));
        }
        let (mut positional, mut keywords) = (arguments.positional.iter().copied(), arguments.keywords.clone());
        for (position, parameter) in function.parameters.iter().enumerate() {
            let name = self.text(frame, parameter.name);
            let value = match parameter.stars {
                0 => {
                    let by_name = keywords.iter().filter(|(_, keyword, _)| *keyword == name);
                    let by_name: Few<_> = by_name.map(|&(when, _, value)| (when, value)).collect();
                    keywords.retain(|(_, keyword, _)| *keyword != name);
                    match positional.next() {
                        Some(value) => value,
                        None if !by_name.is_empty() => self.values.choice(by_name),
                        None if arguments.hides_positional || arguments.hides_keywords => self.values.opaque(),
                        None => match &self.closures[closure].definition {
                            Definition::Evaluated(_, defaults) => defaults[position],
                            Definition::Unread(_) => parameter.default.as_ref().map(|it| self.evaluate(outer, it)),
                        }
                        .unwrap_or_else(|| self.values.opaque()),
                    }
                }
                1 if arguments.hides_positional => self.values.opaque(),
                1 => self.values.fresh(|id| Term::Sequence(id, positional.by_ref().collect())),
                _ => self.keyword_dict(&keywords, arguments.hides_keywords),
            };
            self.store(owner, name, value);
            if self.is_relevant(value) {
                self.frames[frame].carriers.push(name);
            }
        }
        frame
    }

    pub(super) fn keyword_dict(&mut self, keywords: &[(Cond, &'m str, Value)], hides_others: bool) -> Value {
        let dict = self.values.fresh(Term::Dict);
        if hides_others {
            self.store(dict, super::memory::ANY_KEY, dict);
        }
        for &(when, key, value) in keywords {
            self.under(when, |machine| machine.store(dict, key, value));
        }
        dict
    }
}
