//! The terms of names, and assignments to them.

use std::rc::Rc;

use super::effects::Effect;
use super::summary::{Fact, Timing};
use super::term::{Cell, Term, TermId};
use super::walker::Walker;
use super::watch::Thing;
use crate::base::sources::{At, FileId};
use crate::base::text::Span;
use crate::infer::names::Target;
use crate::infer::value::InFile;
use crate::semantic::scopes::{Binding, BindingKind, Scope};
use crate::syntax::ast::{Expr, Function};
use crate::syntax::builtins::is_builtin;
use crate::syntax::literal::Literal;

impl<'p> Walker<'_, '_, 'p> {
    pub fn bind_parameters(&mut self) {
        for parameter in self
            .function
            .into_iter()
            .flat_map(|function| &function.parameters)
        {
            let at = self.at(parameter.name);
            let term = self.terms().add(Term::Parameter(at));
            self.variables.insert(self.source(parameter.name), term);
            let is_reassigned = self
                .module
                .binding_at(parameter.name)
                .is_some_and(|binding| !self.is_only(self.file, binding));
            if is_reassigned && self.is_read_by_inner_function(parameter.name) {
                self.put_away(term, at);
            }
        }
    }

    pub fn name(&mut self, name: &'p Expr) -> TermId {
        let code = self.source(name.span);
        let Some(read) = self.module.reference_of(name.span) else {
            return self.opaque();
        };
        let file = self.file;
        let bindings = self
            .infer
            .guards
            .resolve(|resolver| resolver.reaching(file, code, &read.scope, name.span.start()));
        if bindings.is_empty() {
            return self.unbound(code);
        }
        if bindings.iter().all(|binding| {
            !binding.is_import() && !binding.is_remote && self.is_own(&binding.scope)
        }) && !self.is_patched(&bindings)
        {
            let known = self.variables.get(code).copied();
            return match known {
                Some(value) => self.on_this_path(value),
                None => self.opaque(),
            };
        }
        let targets: Vec<Target> = self.infer.guards.resolve(|resolver| {
            bindings
                .iter()
                .flat_map(|binding| resolver.binding(file, binding, code))
                .collect()
        });
        self.any_target(&targets, self.at(bindings[0].name))
    }

    fn is_patched(&self, bindings: &[&Binding]) -> bool {
        bindings[0].scope.is_module()
            && self
                .infer
                .patch_of_global(self.file, self.source(bindings[0].name))
                .is_some()
    }

    fn unbound(&mut self, name: &'p str) -> TermId {
        let term = match name {
            "__name__" => Term::ModuleName(self.file),
            _ if is_builtin(name) => Term::Outside(format!("builtins.{name}").into()),
            _ => return self.global_cell(self.file, name),
        };
        self.terms().add(term)
    }

    /// Whether a scope is walked by this walker: its function's, or that of a comprehension or class in it.
    fn is_own(&self, scope: &Scope) -> bool {
        let function = scope
            .chain()
            .find(|outer| outer.is_function())
            .and_then(Scope::span);
        function == self.function.map(|function| function.span)
    }

    /// A choice without the alternatives that the present path has ruled out.
    fn on_this_path(&self, value: TermId) -> TermId {
        match *self.analysis.terms.get(value) {
            Term::Choice(test, then, _)
                if matches!(self.analysis.terms.get(test), Term::And(..))
                    && self.analysis.terms.covers(test, self.when) =>
            {
                then
            }
            _ => value,
        }
    }

    /// Which of several imports or definitions a name has is the same throughout a process.
    pub fn any_target(&mut self, targets: &[Target<'p>], at: At) -> TermId {
        let Some((first, rest)) = targets.split_first() else {
            return self.opaque();
        };
        let term = match first {
            Target::Outside(path) => self.terms().add(Term::Outside(path.as_str().into())),
            Target::Module(node) => self.terms().add(Term::Module(*node)),
            Target::Local(file, binding) if binding.scope.is_module() => {
                self.global(*file, binding)
            }
            Target::Local(_, binding) => self.enclosing_local(binding),
            Target::Unknown => self.terms().add(Term::Fixed(at)),
        };
        if rest.is_empty() {
            return term;
        }
        let place = self.terms().add(Term::Fixed(at));
        let test = self
            .terms()
            .add(Term::Apply("is bound to", [place, term].into()));
        let other = self.any_target(rest, at);
        self.terms().choice(test, term, other)
    }

    fn is_only(&self, file: FileId, binding: &Binding) -> bool {
        let module = self.infer.program.module(file);
        module.is_some_and(|module| {
            module
                .bindings_of(&binding.scope, module.source(binding.name))
                .len()
                == 1
        })
    }

    fn global(&mut self, file: FileId, binding: &'p Binding) -> TermId {
        let name = self.infer.code(file, binding.name);
        if let Some(&value) = self.analysis.globals.get(&(file, name)) {
            return value;
        }
        let is_settled = self.is_only(file, binding)
            && !binding.is_remote
            && self.infer.patch_of_global(file, name).is_none();
        match self.definition(file, binding).filter(|_| is_settled) {
            Some(term) => term,
            None => self.global_cell(file, name),
        }
    }

    /// A module-level variable that can change.
    fn global_cell(&mut self, file: FileId, name: &str) -> TermId {
        let owner = self.terms().add(Term::Fixed(At {
            file,
            span: Span::default(),
        }));
        let key = self.terms().text(name);
        self.field(owner, key)
    }

    fn enclosing_local(&mut self, binding: &'p Binding) -> TermId {
        let at = self.at(binding.name);
        match binding.kind {
            _ if !self.is_only(self.file, binding) => self.opaque(),
            BindingKind::Parameter => self.terms().add(Term::Parameter(at)),
            _ => self
                .definition(self.file, binding)
                .unwrap_or_else(|| self.opaque()),
        }
    }

    /// The term of a `def` or a `class` with no decorator.
    fn definition(&mut self, file: FileId, binding: &Binding) -> Option<TermId> {
        let statement = self
            .infer
            .program
            .module(file)?
            .place(binding.name)?
            .statement();
        match binding.kind {
            BindingKind::Function => {
                let node = statement
                    .as_function()
                    .filter(|function| function.decorators.is_empty())?;
                Some(self.closure(InFile { file, node }))
            }
            BindingKind::Class => Some(self.terms().add(Term::Class(InFile {
                file,
                node: statement.as_class()?,
            }))),
            _ => None,
        }
    }

    /// A function with the parameters of the functions around it, which their callers fill in.
    pub fn closure(&mut self, function: InFile<'p, Function>) -> TermId {
        let mut captured = Vec::new();
        let around = self
            .infer
            .program
            .module(function.file)
            .map(|module| module.enclosing(function.node.span));
        for outer in around
            .iter()
            .flatten()
            .filter_map(|place| place.statement().as_function())
        {
            for parameter in outer
                .parameters
                .iter()
                .filter(|_| outer.span != function.node.span)
            {
                let term = self
                    .terms()
                    .add(Term::Parameter(function.at(parameter.name)));
                captured.push((term, term));
            }
        }
        self.terms()
            .add(Term::Function(function, Rc::from(captured)))
    }

    fn is_read_by_inner_function(&self, name: Span) -> bool {
        self.function.is_some()
            && self
                .module
                .reads_of(name)
                .any(|read| !self.is_own(&read.scope))
    }

    pub fn assign_name(&mut self, name: Span, mut value: TermId) {
        let (code, at) = (self.source(name), self.at(name));
        let Some(binding) = self.module.binding_at(name) else {
            return;
        };
        let siblings = self.module.bindings_of(&binding.scope, code);
        let is_shared =
            siblings.iter().any(|sibling| sibling.is_remote) || self.is_patched(&[binding]);
        if let Term::Constant(literal) = self.term(value)
            && siblings.len() == 1
            && literal != Literal::None
        {
            value = self.terms().add(Term::Switch(at, literal));
        }
        let is_plain_definition =
            siblings.len() == 1 && self.definition(self.file, binding) == Some(value);
        if is_shared
            || (!is_plain_definition
                && self.may_be_callable(value)
                && self.is_read_by_inner_function(name))
        {
            self.put_away(value, at);
        }
        if is_shared || (binding.scope.is_module() && siblings.len() > 1) {
            let key = self.terms().text(code);
            self.store([Cell::Key(key)]);
        }
        if binding.is_remote {
            return self.raise_effect(Effect::Shared);
        }
        if let Some(&old) = self.variables.get(code) {
            let when = self.when;
            value = self.terms().choice(when, value, old);
        }
        let value = self.bounded(value, at);
        self.variables.insert(code, value);
        let is_last = siblings.last().is_some_and(|last| last.name == name);
        if binding.scope.is_module()
            && is_last
            && !is_shared
            && !binding.can_reach_back()
            && !siblings.iter().any(Binding::is_import)
        {
            self.analysis.globals.insert((self.file, code), value);
        }
    }

    pub fn may_be_callable(&self, value: TermId) -> bool {
        let terms = &self.analysis.terms;
        matches!(
            terms.get(value),
            Term::Function(..) | Term::Class(_) | Term::Parameter(_) | Term::Choice(..)
        )
    }

    /// A value goes into a container or an attribute, where terms no longer follow it.
    pub fn put_away(&mut self, value: TermId, at: At) {
        self.hand(value, at, Timing::Stored);
    }

    /// Code out of sight gets a value.
    pub fn hand(&mut self, value: TermId, at: At, timing: Timing) {
        match self.term(value) {
            Term::Choice(..) => {
                for leaf in self.analysis.terms.leaves(value) {
                    self.hand(leaf, at, timing);
                }
            }
            Term::Parameter(_) => self.tell(at, Fact::HandsParameter(value, timing)),
            Term::Function(function, captured) => {
                self.tell(at, Fact::Hands(function, timing));
                for &(_, inner) in captured.iter() {
                    self.hand(inner, at, timing);
                }
                if timing == Timing::AtOnce
                    && let Some(summary) = self.analysis.function_summary(function)
                {
                    self.store(
                        summary
                            .stores
                            .iter()
                            .copied()
                            .filter(|cell| !matches!(cell, Cell::Within(_))),
                    );
                }
            }
            Term::Class(class) => {
                self.tell(at, Fact::Creates(class));
                for constructor in self.constructors(class) {
                    self.tell(at, Fact::Hands(constructor, timing));
                }
            }
            Term::Outside(path)
                if self.analysis.watch.roles(&path).is_library
                    && !self.is_past_milestones()
                    && self.infer.is_callable(&path) =>
            {
                // Whoever calls it later calls something unknown.
                self.tell(at, Fact::Makes(Thing::Callable));
            }
            _ => {}
        }
    }
}
