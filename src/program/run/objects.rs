//! Functions, classes and their instances, and the attributes of every kind of value.

use super::calls::Arguments;
use super::logic::Cond;
use super::values::{Operands, Term, Value};
use super::{Class, Closure, Definition, FrameId, Machine};
use crate::base::text::Span;
use crate::program::modules::At;
use crate::syntax::ast::{self, Expr, Few, Function, Stmt};

impl<'m> Machine<'_, 'm> {
    pub(super) fn outside(&mut self, path: &str) -> Value {
        self.values.of(Term::Outside(self.watch.name(path)))
    }

    pub(super) fn outside_member(&mut self, owner: &str, name: &str) -> Value {
        let mut path = std::mem::take(&mut self.spare_path);
        path.clear();
        path.extend([owner, ".", name]);
        let member = self.outside(&path);
        self.spare_path = path;
        member
    }

    pub(super) fn closure(&mut self, frame: FrameId, function: &'m Function) -> Value {
        let defaults = function.parameters.iter().map(|parameter| parameter.default.as_ref());
        let defaults = defaults.map(|default| Some(self.evaluate(frame, default?))).collect();
        self.add_closure(frame, function.span, function.name, Definition::Evaluated(function, defaults))
    }

    pub(super) fn define_unread(&mut self, frame: FrameId, statement: &'m Stmt, name: Span) {
        let function = self.add_closure(frame, statement.span, name, Definition::Unread(statement));
        self.set_variable(frame, self.text(frame, name), function);
    }

    fn add_closure(&mut self, frame: FrameId, span: Span, name: Span, definition: Definition<'m>) -> Value {
        let at = self.at(frame, span);
        let may_have_twin = self.path != Cond::ALWAYS && self.frames[frame].outer.is_none();
        let is_twin = |&&(closure, _): &&(usize, Value)| {
            self.closures[closure].frame != frame
                && self.closures[closure].definition.defaults() == definition.defaults()
        };
        if may_have_twin && let Some(&(_, twin)) = self.twins.get(&at).filter(is_twin) {
            return twin;
        }
        let closure = self.closures.len();
        if let Some(latest) = self.latest_closures.get_mut(&at) {
            *latest = Some(closure);
        }
        self.closures.push(Closure { at, name, frame, definition });
        let value = self.values.fresh(|_| Term::Function(closure));
        self.twins.extend(may_have_twin.then_some((at, (closure, value))));
        value
    }

    pub(super) fn define_function(&mut self, frame: FrameId, function: &'m Function) {
        let plain = self.closure(frame, function);
        let decorated = self.decorate(frame, &function.decorators, plain);
        self.set_variable(frame, self.text(frame, function.name), decorated);
    }

    pub(super) fn define_class(&mut self, frame: FrameId, class: &'m ast::Class) {
        let bases = self.evaluate_all(frame, &class.bases);
        let extends_library = bases.iter().any(|&base| {
            self.values.any(base, |term| match term {
                Term::Class(base) => self.classes[*base].extends_library,
                Term::Outside(path) => self.modules.is_library(path),
                _ => false,
            })
        });
        let id = self.classes.len();
        self.classes.push(Class { bases, extends_library });
        let plain = self.values.of(Term::Class(id));
        let body = self.inner_frame(frame, plain);
        self.frames[body].class = Some((id, None));
        self.block(body, &class.body);
        let decorated = self.decorate(frame, &class.decorators, plain);
        self.set_variable(frame, self.text(frame, class.name), decorated);
    }

    /// A decorator from outside the project calls its function once for each call.
    fn decorate(&mut self, frame: FrameId, decorators: &'m [Expr], plain: Value) -> Value {
        let is_function = !matches!(self.values.term(plain), Term::Class(_));
        decorators.iter().rev().fold(plain, |inner, expression| {
            self.frames[frame].decorator = is_function.then_some(expression.span);
            let (at, decorator) = (self.at(frame, expression.span), self.evaluate(frame, expression));
            let is_class = matches!(self.values.term(inner), Term::Class(_));
            match self.values.term(decorator) {
                _ if self.is_callable(decorator) => {
                    let result = self.call(at, decorator, &Arguments::positional(&[inner]));
                    if self.is_callable(result) || self.is_object(result) { result } else { inner }
                }
                Term::Outside(path) if !self.modules.is_library(path) => {
                    let kinds = ["staticmethod", "classmethod", "property"];
                    let kind = kinds.into_iter().find(|&kind| path.ends_with(kind));
                    kind.map_or(inner, |kind| self.values.of(Term::Descriptor(kind, inner)))
                }
                Term::Outside(_) | Term::Object(_) if !is_class => self.values.of(Term::Descriptor("library", inner)),
                _ => inner,
            }
        })
    }

    /// Whether the value can be something that the library made, or an instance of a class that extends it.
    pub(super) fn is_object(&self, value: Value) -> bool {
        self.values.any(value, |term| match term {
            Term::Object(_) | Term::ObjectMember(_) => true,
            Term::Instance(class, _) => self.classes[*class].extends_library,
            _ => false,
        })
    }

    /// Whether the value can be code of the project.
    pub(super) fn is_callable(&self, value: Value) -> bool {
        self.values.any(value, |term| {
            matches!(
                term,
                Term::Function(_) | Term::Bound(..) | Term::Descriptor(..) | Term::Class(_) | Term::Instance(..)
            )
        })
    }

    pub(super) fn attribute(&mut self, at: At, owner: Value, name: &'m str) -> Value {
        self.for_each(owner, |machine, owner| {
            machine.catch_up(owner);
            let found = machine.load(owner, name, |machine| machine.inherent(at, owner, name));
            let value = found.unwrap_or_else(|| machine.values.of(Term::Member(owner, name)));
            let value = machine.settled(value);
            match *machine.values.term(owner) {
                Term::Class(_) => machine.bind(at, value, owner),
                // An assignment to an unknown key does not replace a method.
                Term::Instance(class, _) if !machine.is_callable(value) && !machine.memory.has(owner, name) => {
                    let method = machine.class_member(class, name).filter(|&method| machine.is_callable(method));
                    method.map_or(value, |method| machine.bind(at, method, owner))
                }
                _ => value,
            }
        })
    }

    /// The attribute that a value has when nothing was assigned to it.
    fn inherent(&mut self, at: At, owner: Value, name: &'m str) -> Option<Value> {
        let (class, member, receiver) = match *self.values.term(owner) {
            Term::Outside(path) => return Some(self.outside_member(path, name)),
            Term::Module(node) => {
                let child = self.modules.graph.layout.child(node, name);
                return child.map(|child| self.values.of(Term::Module(child)));
            }
            Term::Object(_) | Term::ObjectMember(_) => {
                let member = self.object_member(name);
                let is_listed = self.watch.plan.pack.milestones.iter().any(|it| it.is_quiet_member(name));
                if self.arrays.contains(&owner) && self.is_object(member) && !is_listed {
                    self.reach_all(at);
                }
                return Some(member);
            }
            Term::Class(class) => return self.inherited(class, name),
            Term::Instance(class, _) => (class, self.class_member(class, name), owner),
            Term::Super(class, receiver) => (class, self.inherited(class, name), receiver),
            _ => return Some(self.values.of(Term::Member(owner, name))),
        };
        Some(match member {
            Some(member) => self.bind(at, member, receiver),
            None if self.classes[class].extends_library => self.object_member(name),
            None => self.values.of(Term::Member(receiver, name)),
        })
    }

    fn object_member(&mut self, name: &'m str) -> Value {
        let is_plain =
            self.watch.plan.pack.milestones.iter().any(|it| it.plain_members.iter().any(|plain| plain == name));
        if is_plain {
            self.values.fresh(|id| Term::Sequence(id, Operands::new()))
        } else {
            self.values.of(Term::ObjectMember(name))
        }
    }

    pub(super) fn class_member(&mut self, class: usize, name: &'m str) -> Option<Value> {
        let owner = self.values.of(Term::Class(class));
        self.load(owner, name, |machine| machine.inherited(class, name))
    }

    fn inherited(&mut self, class: usize, name: &'m str) -> Option<Value> {
        let bases: Few<_> = self.classes[class].bases.iter().flat_map(|&base| self.values.alternatives(base)).collect();
        bases.into_iter().find_map(|(_, base)| match *self.values.term(base) {
            Term::Class(base) => self.class_member(base, name),
            _ => None,
        })
    }

    /// A member of a class as seen through the class or through an instance.
    fn bind(&mut self, at: At, member: Value, receiver: Value) -> Value {
        let class = match *self.values.term(receiver) {
            Term::Instance(class, _) => self.values.of(Term::Class(class)),
            _ => receiver,
        };
        let is_instance = !matches!(self.values.term(receiver), Term::Class(_));
        self.for_each(member, |machine, one| match *machine.values.term(one) {
            Term::Descriptor("staticmethod", inner) => inner,
            Term::Descriptor("classmethod", inner) => machine.values.of(Term::Bound(inner, class)),
            Term::Descriptor("property", inner) if is_instance => {
                machine.call(at, inner, &Arguments::positional(&[receiver]))
            }
            Term::Function(_) | Term::Descriptor(..) if is_instance => machine.values.of(Term::Bound(one, receiver)),
            _ => one,
        })
    }

    /// Takes an item from a value, as a `for` does.
    pub(super) fn iterate(&mut self, at: At, container: Value) -> Value {
        self.for_each(container, |machine, one| {
            if machine.arrays.contains(&one) {
                machine.reach_all(at);
            }
            let key = Arguments::positional(&[machine.values.opaque()]);
            match machine.call_special(at, one, "__iter__") {
                Some(iterator) => machine.call_special(at, iterator, "__next__").unwrap_or(iterator),
                None => machine.call_method(at, one, "__getitem__", &key).unwrap_or_else(|| machine.item(one)),
            }
        })
    }

    /// Calls a method that Python calls by itself, if the project defines it.
    pub(super) fn call_special(&mut self, at: At, receiver: Value, name: &'m str) -> Option<Value> {
        self.call_method(at, receiver, name, &Arguments::default())
    }

    pub(super) fn call_method(
        &mut self,
        at: At,
        receiver: Value,
        name: &'m str,
        arguments: &Arguments<'m>,
    ) -> Option<Value> {
        let Term::Instance(class, _) = *self.values.term(receiver) else { return None };
        let method = self.class_member(class, name)?;
        let bound = self.bind(at, method, receiver);
        Some(self.call(at, bound, arguments))
    }
}
