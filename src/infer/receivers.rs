//! The library's class behind a receiver, sure or only likely.

use std::rc::Rc;

use super::context::Infer;
use super::names::Target;
use super::value::{InFile, Value};
use crate::base::sources::At;
use crate::pack::class::KnownClass;
use crate::pack::index::Lookup;
use crate::semantic::scopes::BindingKind;
use crate::syntax::ast::{Call, Expr, Function};

pub struct Receiver {
    pub class: Rc<str>,
    /// False where it may also be something else.
    pub is_sure: bool,
}

impl<'p> Infer<'p> {
    /// The library's classes from which `receiver.member` can come.
    pub fn receivers(
        &self,
        receiver: InFile<'p, Expr>,
        member: &'p str,
        call: Option<&'p Call>,
    ) -> Vec<Receiver> {
        let values = self.values_at_site(receiver);
        let mut classes: Vec<Rc<str>> = Vec::new();
        let mut is_sure = true;
        for value in values.present() {
            let found = self.library_class(value, member);
            is_sure &= found.as_ref().is_some_and(|found| found.is_sure);
            classes.extend(
                found
                    .map(|found| found.class)
                    .filter(|class| !classes.contains(class)),
            );
        }
        if classes.is_empty() && (values.is_empty() || values.contains(&Value::Unknown)) {
            let likely = self
                .likely_by_keyword(receiver, call)
                .or_else(|| self.likely_by_method(member).filter(|_| call.is_some()))
                .or_else(|| self.likely_at(receiver.at(receiver.node.span)));
            return likely
                .map(|known| Receiver {
                    class: known.name.as_str().into(),
                    is_sure: false,
                })
                .into_iter()
                .collect();
        }
        // Several kinds of dataset, say, are all just datasets.
        if let [first, rest @ ..] = &classes[..]
            && !rest.is_empty()
            && let Some(base) = self.known_class(first)
            && rest.iter().all(|other| {
                self.known_class(other)
                    .is_some_and(|known| known.name == base.name)
            })
        {
            classes = vec![base.name.as_str().into()];
        }
        is_sure &= classes.len() == 1;
        classes
            .into_iter()
            .map(|class| Receiver { class, is_sure })
            .collect()
    }

    /// The library's class whose constructor runs when this class of the project is called.
    pub fn inherited_constructor(&self, callee: InFile<'p, Expr>) -> Option<Receiver> {
        callee.node.dotted()?;
        let targets = self
            .guards
            .resolve(|resolver| resolver.dotted(callee.file, callee.node.span));
        let [Target::Local(file, binding)] = targets[..] else {
            return None;
        };
        let module = self
            .program
            .module(file)
            .filter(|_| matches!(binding.kind, BindingKind::Class))?;
        let node = module
            .place(binding.name)?
            .statement()
            .as_class()
            .filter(|class| class.decorators.is_empty())?;
        self.library_class(
            &Value::Instance {
                class: InFile { file, node },
                is_exact: true,
            },
            "__init__",
        )
    }

    fn library_class(&self, value: &Value<'p>, member: &'p str) -> Option<Receiver> {
        let (class, skipped) = match value {
            Value::Object(object) => {
                return Some(Receiver {
                    class: self.provider(&object.class, member),
                    is_sure: object.is_sure,
                });
            }
            Value::Instance { class, .. } => (*class, 0),
            Value::Super(class) => (*class, 1),
            _ => return None,
        };
        let lineage = self.lineage(class);
        if self.has_own_member(lineage.own.get(skipped..)?, member) {
            return None;
        }
        let may_be_overridden = matches!(
            value,
            Value::Instance {
                is_exact: false,
                ..
            }
        ) && self.has_own_member(&self.subclasses(class), member);
        let is_sure = !may_be_overridden && !lineage.has_unknown && lineage.others.is_empty();
        Some(Receiver {
            class: self.provider(lineage.library.as_ref()?, member),
            is_sure,
        })
    }

    /// A class that the pack calls alike has the other's members, but for those that it defines itself.
    fn provider(&self, class: &Rc<str>, member: &str) -> Rc<str> {
        let Some(known) = self
            .known_class(class)
            .filter(|known| known.is_array && *known.name != **class)
        else {
            return class.clone();
        };
        let index = &self.plan.pack.index;
        let defines = |release| {
            let own = format!("{}.{member}", index.canonical(class, release));
            matches!(index.lookup(&own, release), Lookup::Present(entry) if entry.canonical == own)
        };
        if member == "__init__"
            || self
                .plan
                .from
                .into_iter()
                .chain([self.plan.to])
                .any(defines)
        {
            class.clone()
        } else {
            known.name.as_str().into()
        }
    }

    /// The class that alone has a method of this name, unless the project defines one too.
    fn likely_by_method(&self, name: &str) -> Option<&'p KnownClass> {
        let mut classes = self.plan.pack.classes.iter();
        let known = classes.find(|known| known.likely_for.iter().any(|own| own == name))?;
        let mut modules = self.program.modules();
        let has_namesake = modules.any(|(_, module)| !module.bindings_named(name).is_empty());
        (!has_namesake).then_some(known)
    }

    fn likely_by_keyword(
        &self,
        receiver: InFile<'p, Expr>,
        call: Option<&'p Call>,
    ) -> Option<&'p KnownClass> {
        let text = self.program.text(receiver.file);
        let keywords: Vec<&str> = call?
            .arguments
            .iter()
            .filter_map(|argument| argument.keyword(text))
            .collect();
        self.plan.pack.classes.iter().find(|known| {
            known
                .likely_with
                .iter()
                .any(|keyword| keywords.contains(&keyword.as_str()))
        })
    }

    /// The functions in which the pack expects its arrays are those that the library can compile.
    pub fn may_be_compiled(&self, place: At) -> bool {
        self.likely_at(place).is_some()
    }

    /// The class that a value of unknown origin is likely to have, going by the function that it stands in.
    fn likely_at(&self, At { file, span }: At) -> Option<&'p KnownClass> {
        let places = self.program.module(file)?.enclosing(span);
        places
            .iter()
            .filter_map(|outer| outer.statement().as_function())
            .find_map(|node| self.likely_in(InFile { file, node }))
    }

    fn likely_in(&self, function: InFile<'p, Function>) -> Option<&'p KnownClass> {
        self.likely.get(function, || {
            if self.code(function.file, function.node.name) == "__init__" {
                return None;
            }
            let by_caller = || {
                self.callers(function)
                    .calls
                    .iter()
                    .find_map(|caller| self.likely_at(caller.call.at(caller.call.node.span)))
            };
            self.likely_by_definition(function).or_else(by_caller)
        })
    }

    /// The class that the pack expects in a method of this name, or under one of its decorators.
    pub(super) fn likely_by_definition(
        &self,
        function: InFile<'p, Function>,
    ) -> Option<&'p KnownClass> {
        let module = self.program.module(function.file)?;
        let name = module.source(function.node.name);
        self.plan.pack.classes.iter().find(|known| {
            let is_named = known.likely_in.iter().any(|likely| likely == name)
                && module
                    .class_of(function.node)
                    .is_some_and(|class| self.lineage(function.with(class)).library.is_some());
            is_named
                || function.node.decorators.iter().any(|decorator| {
                    let name = decorator.as_call().map_or(decorator, |call| &call.callee);
                    let used = self.use_at(function.file, name.span);
                    used.is_some_and(|used| {
                        known
                            .likely_under
                            .iter()
                            .any(|pattern| pattern.matches(&used.path))
                    })
                })
        })
    }
}
