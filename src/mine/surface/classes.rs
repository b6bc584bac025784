//! Definitions of functions and classes, and the signature of a class.

use rustc_hash::FxHashSet;

use super::library::Library;
use super::objects::{Class, Constructor, Frame, Function, Id, Nature, Receiver};
use super::{instances, parameters};
use crate::syntax::ast::{self, Expr, ExprKind, StmtKind};
use crate::syntax::literal::Literal;
use crate::syntax::signature::{Parameter, ParameterKind, Signature};

/// Bases that bring no public member and no constructor.
const EMPTY_BASES: [&str; 5] = [
    "builtins.object",
    "abc.ABC",
    "abc.ABCMeta",
    "typing.Generic",
    "typing.Protocol",
];
/// These bring no public member either, but calling such a class looks a member up.
const ENUMS: [&str; 2] = ["enum.Enum", "enum.Flag"];

impl<'d> Library<'d> {
    /// Decorators are taken to keep the signature.
    pub(super) fn define_function(&mut self, function: &'d ast::Function, frame: Frame<'d>) -> Id {
        let mut receiver = Receiver::Instance;
        let mut signature = parameters::signature(function, &frame.source.text);
        for decorator in &function.decorators {
            match frame
                .source
                .source(decorator.span)
                .rsplit('.')
                .next()
                .unwrap_or_default()
            {
                "staticmethod" => receiver = Receiver::Nothing,
                // A stub has no implementation to follow its overloads.
                "overload" => signature = None,
                "classmethod" => receiver = Receiver::Class,
                "setter" | "getter" | "deleter" => return self.heap.value(),
                name if name.ends_with("property") => return self.heap.value(),
                _ => {}
            }
        }
        self.heap.unnamed(Nature::Function(Function {
            signature,
            receiver,
            definition: function,
            frame,
        }))
    }

    pub(super) fn define_class(&mut self, class: &'d ast::Class, frame: Frame<'d>) {
        let (mut bases, mut constructor, mut is_open) = (Vec::new(), Constructor::Ordinary, false);
        for written in &class.bases {
            let generic = if let ExprKind::Subscript(parts) = &written.kind {
                &parts[0]
            } else {
                written
            };
            let base = self.evaluate(generic, frame);
            let is_keyword = frame.source.text[..written.span.start()]
                .trim_end()
                .ends_with('=');
            match self.heap.outside_path(base) {
                Some(path) if EMPTY_BASES.contains(&path) => {}
                Some(path) if ENUMS.contains(&path) => constructor = Constructor::Unknown,
                // A metaclass can add members, and can take the call itself.
                _ if is_keyword => {
                    is_open = true;
                    if self.heap.member(base, "__call__").is_some() {
                        constructor = Constructor::Unknown;
                    }
                }
                _ => bases.push(base),
            }
        }
        let ancestors = self.linearize(&bases);
        if bases
            .iter()
            .any(|&base| self.heap.outside_path(base) == Some("typing.NamedTuple"))
        {
            constructor = self.fields(class, &[], false, frame);
        }
        for decorator in &class.decorators {
            let call = decorator.as_call();
            let object = self.evaluate(call.map_or(decorator, |call| &call.callee), frame);
            match self.heap.outside_path(object) {
                Some("dataclasses.dataclass") if flag(decorator, "init", frame) == Some(false) => {}
                Some("dataclasses.dataclass") => {
                    constructor = self.fields(
                        class,
                        &ancestors,
                        flag(decorator, "kw_only", frame) == Some(true),
                        frame,
                    );
                }
                Some("enum.unique" | "typing.final" | "functools.total_ordering") => {}
                Some(_) => (is_open, constructor) = (true, Constructor::Unknown),
                None => is_open = true,
            }
        }
        let name = frame.source.source(class.name);
        let path = format!("{}.{name}", self.heap[frame.scope].path);
        let makes_others = instances::makes_others(class, frame.source);
        let object = self.heap.add(
            path,
            Nature::Class(Class {
                bases,
                ancestors,
                constructor,
                makes_others,
            }),
        );
        self.run(
            &class.body,
            Frame {
                scope: object,
                ..frame
            },
        );
        let defined = &mut self.heap[object];
        defined.is_open |= is_open
            || ["__slots__", "__init_subclass__"]
                .iter()
                .any(|n| defined.members.contains_key(*n));
        defined.members = std::mem::take(&mut defined.members)
            .into_iter()
            .map(|(member, object)| (mangled(name, member), object))
            .collect();
        self.add_instance_attributes(class, object, frame);
        self.heap.bind(frame.scope, name, object);
    }

    /// Depth first, with a shared ancestor after all that derive from it.
    pub(super) fn linearize(&self, bases: &[Id]) -> Vec<Id> {
        let above = |base: Id| {
            self.heap[base]
                .as_class()
                .into_iter()
                .flat_map(|class| class.ancestors.iter().copied())
        };
        let all = bases
            .iter()
            .flat_map(|&base| [base].into_iter().chain(above(base)));
        let mut seen = FxHashSet::default();
        let mut ancestors: Vec<Id> = all
            .rev()
            .filter(|&ancestor| seen.insert(ancestor))
            .collect();
        ancestors.reverse();
        ancestors
    }

    /// The constructor that a dataclass or a named tuple gets from its annotated names.
    fn fields(
        &self,
        class: &ast::Class,
        ancestors: &[Id],
        mut is_keyword_only: bool,
        frame: Frame,
    ) -> Constructor {
        let mut parameters: Vec<Parameter> = Vec::new();
        let mut add = |field: Parameter| match parameters
            .iter_mut()
            .find(|earlier| earlier.name == field.name)
        {
            Some(earlier) => *earlier = field,
            None => parameters.push(field),
        };
        for &ancestor in ancestors.iter().rev() {
            match self.heap[ancestor]
                .as_class()
                .map(|class| &class.constructor)
            {
                Some(Constructor::Fields(inherited)) => {
                    inherited.parameters.iter().cloned().for_each(&mut add)
                }
                Some(Constructor::Ordinary) => {}
                _ => return Constructor::Unknown,
            }
        }
        for statement in &class.body {
            let StmtKind::Assign {
                targets,
                value,
                annotation: Some(annotation),
            } = statement.kind()
            else {
                continue;
            };
            let [
                target @ Expr {
                    kind: ExprKind::Name,
                    ..
                },
            ] = &targets[..]
            else {
                continue;
            };
            let annotation = frame.source.source(annotation.span);
            let is_field = |value: &&Expr| {
                value
                    .as_call()
                    .is_some_and(|call| frame.source.source(call.callee.span).ends_with("field"))
            };
            let field = value.as_ref().filter(is_field);
            let option = |name| field.and_then(|field| flag(field, name, frame));
            is_keyword_only |= annotation.ends_with("KW_ONLY");
            if annotation.ends_with("KW_ONLY")
                || annotation.contains("ClassVar")
                || option("init") == Some(false)
            {
                continue;
            }
            let written = |value| parameters::default(value, &frame.source.text);
            let default = match field {
                Some(field) if keyword(field, "default_factory", frame).is_some() => {
                    Some("...".into())
                }
                Some(field) => keyword(field, "default", frame).map(written),
                None => value.as_ref().map(written),
            };
            let is_keyword_only = option("kw_only").unwrap_or(is_keyword_only);
            let kind = if is_keyword_only {
                ParameterKind::KeywordOnly
            } else {
                ParameterKind::Either
            };
            add(Parameter {
                name: frame.source.source(target.span).into(),
                kind,
                default,
            });
        }
        parameters.sort_by_key(|parameter| parameter.kind);
        Constructor::Fields(Signature { parameters })
    }

    pub(super) fn constructor(&self, class: Id) -> Option<Signature> {
        let mut has_new = false;
        for &owner in [&class]
            .into_iter()
            .chain(&self.heap[class].as_class()?.ancestors)
        {
            let constructor = &self.heap[owner].as_class()?.constructor;
            match (
                constructor,
                self.heap
                    .member(owner, "__init__")
                    .map(|init| &self.heap[init].nature),
            ) {
                (Constructor::Unknown, _) => return None,
                (_, Some(Nature::Function(init))) => {
                    return init.signature.as_ref().map(parameters::without_receiver);
                }
                (_, Some(_)) => return None,
                (Constructor::Fields(signature), None) => return Some(signature.clone()),
                (Constructor::Ordinary, None) => {
                    has_new |=
                        self.heap[owner].is_open || self.heap.member(owner, "__new__").is_some();
                }
            }
        }
        (!has_new).then(Signature::default)
    }
}

fn keyword<'e>(call: &'e Expr, name: &str, frame: Frame) -> Option<&'e Expr> {
    let mut arguments = call.as_call()?.arguments.iter();
    arguments
        .find(|argument| argument.keyword(&frame.source.text) == Some(name))
        .map(|argument| &argument.value)
}

fn flag(call: &Expr, name: &str, frame: Frame) -> Option<bool> {
    keyword(call, name, frame)?
        .as_literal()
        .map(|value| *value == Literal::Bool(true))
}

fn mangled(class: &str, member: String) -> String {
    if member.starts_with("__") && !member.ends_with("__") {
        return format!("_{}{member}", class.trim_start_matches('_'));
    }
    member
}
