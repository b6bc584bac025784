//! Walks down to some places of a file, and gathers the bindings and references there. Nothing else gets parsed.

use std::sync::Arc;

use super::scope::{Region, RegionKind, Scope, ScopeKind};
use super::{Binding, BindingKind, Reference, STAR};
use crate::base::text::Span;
use crate::semantic::module::Module;
use crate::syntax::ast::{
    self, Arm, Block, Comprehension, Expr, ExprKind, Function, Import, Stmt, StmtKind, block_span,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Wanted<'a> {
    References,
    /// The bindings of one name.
    Name(&'a str),
    /// The same, but only in functions that can bind it for the module.
    Global(&'a str),
    Imports,
}

#[derive(Default)]
pub(super) struct Found<'m> {
    pub bindings: Vec<Binding>,
    pub references: Vec<Reference>,
    /// The names that `global` and `nonlocal` send from a scope to another.
    pub declared: Vec<(&'m str, Scope, Scope)>,
}

/// `focus` is sorted.
pub(super) fn collect<'m>(module: &'m Module, focus: &[Span], wanted: Wanted) -> Found<'m> {
    let (found, scope, region) = (Found::default(), Scope::MODULE, None);
    let mut collector = Collector { text: &module.text, focus, wanted, found, scope, region, typing_only: false };
    collector.block(&module.body);
    collector.found
}

struct Collector<'m, 'a> {
    text: &'m str,
    focus: &'a [Span],
    wanted: Wanted<'a>,
    found: Found<'m>,
    scope: Scope,
    region: Option<Arc<Region>>,
    typing_only: bool,
}

impl Collector<'_, '_> {
    fn sees(&self, span: Span) -> bool {
        let next = self.focus.get(self.focus.partition_point(|place| place.end() <= span.start()));
        next.is_some_and(|place| place.start() < span.end())
    }

    fn scoped(&mut self, kind: ScopeKind, span: Span, walk: impl FnOnce(&mut Self)) {
        let inner = self.scope.inner(kind, span);
        let outer = (std::mem::replace(&mut self.scope, inner), self.region.take());
        walk(self);
        (self.scope, self.region) = outer;
    }

    fn in_region(&mut self, span: Span, kind: RegionKind, walk: impl FnOnce(&mut Self)) {
        if self.wanted == Wanted::References {
            walk(self);
        } else if self.sees(span) {
            let parent = self.region.clone();
            let outer = self.region.replace(Arc::new(Region { span, kind, parent }));
            walk(self);
            self.region = outer;
        }
    }

    fn bind(&mut self, name: Span, kind: BindingKind, effective: usize) {
        let key = if matches!(kind, BindingKind::Star(_)) { STAR } else { name.of(self.text) };
        if !self.wants(key, kind.is_import()) {
            return;
        }
        let declared =
            self.found.declared.iter().rfind(|(declared, scope, _)| *declared == key && *scope == self.scope);
        let scope = declared.map_or(&self.scope, |(.., owner)| owner).clone();
        let (remote, region, typing_only) = (scope != self.scope, self.region.clone(), self.typing_only);
        self.found.bindings.push(Binding { name, kind, scope, typing_only, remote, effective, region });
    }

    fn wants(&self, name: &str, is_import: bool) -> bool {
        match self.wanted {
            Wanted::References => false,
            Wanted::Name(wanted) | Wanted::Global(wanted) => name == wanted,
            Wanted::Imports => is_import,
        }
    }

    fn block(&mut self, block: &Block) {
        for statement in ast::touched(block, self.focus) {
            let is_closed = |header: Span| !self.sees(header) && !statement.span.of(self.text).contains("global");
            if !(matches!(self.wanted, Wanted::Global(_)) && statement.folded_header().is_some_and(is_closed)) {
                self.statement(statement);
            }
        }
    }

    fn optional(&mut self, block: &Block) {
        self.in_region(block_span(block), RegionKind::Optional, |inner| inner.block(block));
    }

    fn arms(&mut self, arms: &[Arm], kind: RegionKind) {
        for arm in arms {
            arm.test.iter().for_each(|test| self.read(test));
            let outer = self.typing_only;
            let tested = arm.test.as_ref().filter(|test| test.span.of(self.text).ends_with("TYPE_CHECKING"));
            let tested = tested.and_then(Expr::dotted).and_then(|mut parts| parts.pop());
            self.typing_only |= tested.is_some_and(|name| name.of(self.text) == "TYPE_CHECKING");
            self.in_region(arm.span, kind, |inner| {
                arm.binds.iter().for_each(|&name| inner.bind(name, BindingKind::Other, name.end()));
                inner.block(&arm.body);
            });
            self.typing_only = outer;
        }
    }

    fn statement(&mut self, statement: &Stmt) {
        let end = statement.span.end();
        match statement.kind() {
            StmtKind::Assign { targets, value, annotation } => {
                annotation.as_deref().into_iter().chain(value).for_each(|read| self.read(read));
                if value.is_some() {
                    targets.iter().for_each(|target| self.assign(target, value.as_ref(), end));
                }
            }
            StmtKind::Update { target, value } => {
                self.read(value);
                self.read(target);
                if matches!(target.kind, ExprKind::Name) {
                    self.bind(target.span, BindingKind::Other, end);
                }
            }
            StmtKind::Import(import) => self.import(import, statement.span),
            StmtKind::Function(function) => {
                self.function(function);
                self.bind(function.name, BindingKind::Function, function.span.start());
            }
            StmtKind::Class(class) => {
                statement.expressions().into_iter().for_each(|read| self.read(read));
                self.scoped(ScopeKind::Class, statement.span, |inner| inner.block(&class.body));
                self.bind(class.name, BindingKind::Other, end);
            }
            StmtKind::If(arms) => self.arms(arms, RegionKind::Arm(statement.span)),
            StmtKind::Match { subject, cases } => {
                self.read(subject);
                self.arms(cases, RegionKind::Arm(statement.span));
            }
            StmtKind::Loop { target, head, body, otherwise } => {
                self.read(head);
                let start = if target.is_some() { head.span.end() } else { head.span.start() };
                self.in_region(Span::new(start, block_span(body).end()), RegionKind::Loop, |inner| {
                    target.iter().for_each(|target| inner.assign(target, None, head.span.end()));
                    inner.block(body);
                });
                self.optional(otherwise);
            }
            StmtKind::Try { body, handlers, otherwise, finally } => {
                self.optional(body);
                self.arms(handlers, RegionKind::Optional);
                self.optional(otherwise);
                self.block(finally);
            }
            StmtKind::With { items, body } => {
                for (value, target) in items {
                    self.read(value);
                    target.iter().for_each(|target| self.assign(target, None, target.span.end()));
                }
                self.block(body);
            }
            StmtKind::Global(names) => names.iter().for_each(|&name| self.declare(name, true)),
            StmtKind::Nonlocal(names) => names.iter().for_each(|&name| self.declare(name, false)),
            StmtKind::Delete(targets) => {
                for target in targets {
                    self.read(target);
                    if matches!(target.kind, ExprKind::Name | ExprKind::Sequence(_)) {
                        self.assign(target, None, end);
                    }
                }
            }
            _ => statement.expressions().into_iter().for_each(|read| self.read(read)),
        }
    }

    fn declare(&mut self, name: Span, is_global: bool) {
        let name = name.of(self.text);
        let functions = || self.scope.chain().skip(1).filter(|scope| scope.is_function());
        let binds =
            |scope: &&Scope| self.found.bindings.iter().any(|it| it.scope == **scope && it.name.of(self.text) == name);
        let binder = functions().find(binds).or(functions().next()).filter(|_| !is_global);
        if self.wants(name, true) {
            self.found.declared.push((name, self.scope.clone(), binder.cloned().unwrap_or(Scope::MODULE)));
        }
    }

    fn import(&mut self, import: &Import, statement: Span) {
        if let (Some(module), []) = (&import.from, &import.names[..]) {
            self.bind(statement, BindingKind::Star(module.clone()), statement.end());
        }
        for name in &import.names {
            if !self.wants(name.bound().of(self.text), true) {
                continue;
            }
            let kind = match &import.from {
                Some(module) => BindingKind::Member { module: module.clone(), name: name.dotted.clone() },
                None => BindingKind::Module {
                    dotted: if name.alias.is_some() { name.dotted.clone() } else { name.bound().of(self.text).into() },
                    loaded: name.dotted.clone(),
                },
            };
            self.bind(name.bound(), kind, statement.end());
        }
    }

    fn function(&mut self, function: &Function) {
        function.header().for_each(|read| self.read(read));
        self.scoped(ScopeKind::Function, function.span, |inner| {
            for parameter in &function.parameters {
                inner.bind(parameter.name, BindingKind::Other, function.span.start());
            }
            inner.block(&function.body);
        });
    }

    fn assign(&mut self, target: &Expr, value: Option<&Expr>, effective: usize) {
        match &target.kind {
            ExprKind::Name => self.bind(target.span, value.map_or(BindingKind::Other, value_kind), effective),
            ExprKind::Sequence(targets) => {
                let values = match value.map(|value| &value.kind) {
                    Some(ExprKind::Sequence(values)) if values.len() == targets.len() => &values[..],
                    _ => &[],
                };
                for (position, target) in targets.iter().enumerate() {
                    self.assign(target, values.get(position), effective);
                }
            }
            _ => target.children().into_iter().for_each(|read| self.read(read)),
        }
    }

    fn read(&mut self, expression: &Expr) {
        if !self.sees(expression.span) {
            return;
        }
        if let Some(parts) = expression.dotted() {
            if self.wanted == Wanted::References && self.sees(Span::new(parts[0].start(), parts[0].start() + 1)) {
                self.found.references.push(Reference {
                    parts,
                    start: expression.span.start(),
                    scope: self.scope.clone(),
                });
            }
            return;
        }
        match &expression.kind {
            ExprKind::Lambda(function) => self.function(function),
            ExprKind::Comprehension(comprehension) => self.comprehension(comprehension, expression.span),
            ExprKind::Walrus(name, value) => {
                self.read(value);
                let inner = self.scope.clone();
                self.scope =
                    inner.chain().find(|scope| scope.kind() != ScopeKind::Comprehension).unwrap_or(&inner).clone();
                self.in_region(expression.span, RegionKind::Optional, |inner| {
                    inner.bind(*name, value_kind(value), expression.span.end());
                });
                self.scope = inner;
            }
            _ => expression.children().into_iter().for_each(|read| self.read(read)),
        }
    }

    fn comprehension(&mut self, comprehension: &Comprehension, span: Span) {
        // Python evaluates the first iterable outside the new scope.
        comprehension.clauses.iter().take(1).for_each(|(_, iterable)| self.read(iterable));
        self.scoped(ScopeKind::Comprehension, span, |inner| {
            for (position, (target, value)) in comprehension.clauses.iter().enumerate() {
                target.iter().for_each(|target| inner.assign(target, None, span.start()));
                if position > 0 {
                    inner.read(value);
                }
            }
            inner.read(&comprehension.result);
        });
    }
}

fn value_kind(value: &Expr) -> BindingKind {
    if value.dotted().is_some() { BindingKind::Alias(value.span) } else { BindingKind::Value(value.span) }
}
