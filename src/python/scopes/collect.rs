//! Walks a file once to gather its scopes, bindings and references.

use super::{
    Binding, BindingKind, MODULE_SCOPE, Reference, Region, RegionKind, STAR, Scope, ScopeId, ScopeKind, Scopes,
};
use crate::python::ast::{Arm, Block, Comprehension, Expr, ExprKind, Function, Import, Stmt, StmtKind, block_span};
use crate::python::text::Span;

pub(super) fn collect(body: &Block, text: &str) -> Scopes {
    let mut collector =
        Collector { text, all: Scopes::default(), scope: MODULE_SCOPE, region: None, typing_only: false };
    collector.scoped(ScopeKind::Module, 0, |inner| inner.block(body));
    collector.all.references.sort_by_key(Reference::root);
    collector.all
}

struct Collector<'t> {
    text: &'t str,
    all: Scopes,
    scope: ScopeId,
    region: Option<usize>,
    typing_only: bool,
}

impl Collector<'_> {
    fn scoped(&mut self, kind: ScopeKind, start: usize, walk: impl FnOnce(&mut Self)) {
        let parent = (kind != ScopeKind::Module).then_some(self.scope);
        let outer = (self.scope, self.region.take());
        self.scope = self.all.scopes.len();
        let (bindings, tangled, declared) = Default::default();
        self.all.scopes.push(Scope { kind, parent, start, bindings, tangled, declared });
        walk(self);
        (self.scope, self.region) = outer;
    }

    fn in_region(&mut self, span: Span, kind: RegionKind, walk: impl FnOnce(&mut Self)) {
        let parent = self.region.replace(self.all.regions.len());
        self.all.regions.push(Region { span, parent, kind });
        walk(self);
        self.region = parent;
    }

    fn bind(&mut self, name: Span, kind: BindingKind, effective: usize) {
        let key = if matches!(kind, BindingKind::Star(_)) { STAR } else { name.of(self.text) };
        let scope = self.all.scopes[self.scope].declared.get(key).copied().unwrap_or(self.scope);
        let (region, typing_only) = (self.region, self.typing_only);
        let binding = Binding { name, kind, scope, typing_only, remote: scope != self.scope, effective, region };
        let mut regions = std::iter::successors(region, |&id| self.all.regions[id].parent);
        let is_early = self.all.bindings_of(scope, key).last().is_some_and(|last| last.effective > effective);
        if binding.remote || is_early || regions.any(|id| self.all.regions[id].kind == RegionKind::Loop) {
            self.all.scopes[scope].tangled.insert(key.into());
        }
        if binding.is_import() {
            self.all.imports.push((scope, key.into(), self.all.bindings_of(scope, key).len()));
        }
        self.all.scopes[scope].bindings.entry(key.into()).or_default().push(binding);
    }

    fn block(&mut self, block: &Block) {
        for statement in block {
            self.statement(statement);
        }
    }

    fn optional(&mut self, block: &Block) {
        self.in_region(block_span(block), RegionKind::Optional, |inner| inner.block(block));
    }

    fn arms(&mut self, arms: &[Arm], kind: RegionKind) {
        for arm in arms {
            arm.test.iter().for_each(|test| self.read(test));
            let outer = self.typing_only;
            let tested = arm.test.as_ref().and_then(Expr::dotted).and_then(|mut parts| parts.pop());
            self.typing_only |= tested.is_some_and(|name| name.of(self.text) == "TYPE_CHECKING");
            self.in_region(arm.span, kind, |inner| {
                arm.binds.iter().for_each(|&name| inner.bind(name, BindingKind::Other, name.end));
                inner.block(&arm.body);
            });
            self.typing_only = outer;
        }
    }

    fn statement(&mut self, statement: &Stmt) {
        let end = statement.span.end;
        match &statement.kind {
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
                self.bind(function.name, BindingKind::Function, function.span.start);
            }
            StmtKind::Class(class) => {
                statement.expressions().into_iter().for_each(|read| self.read(read));
                self.scoped(ScopeKind::Class, statement.span.start, |inner| inner.block(&class.body));
                self.bind(class.name, BindingKind::Other, end);
            }
            StmtKind::If(arms) => self.arms(arms, RegionKind::Arm(statement.span)),
            StmtKind::Match { subject, cases } => {
                self.read(subject);
                self.arms(cases, RegionKind::Arm(statement.span));
            }
            StmtKind::Loop { target, head, body, otherwise } => {
                self.read(head);
                let start = if target.is_some() { head.span.end } else { head.span.start };
                self.in_region(Span::new(start, block_span(body).end), RegionKind::Loop, |inner| {
                    target.iter().for_each(|target| inner.assign(target, None, head.span.end));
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
                    target.iter().for_each(|target| self.assign(target, None, target.span.end));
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
        let functions: Vec<ScopeId> =
            self.all.chain(self.scope).skip(1).filter(|&id| self.all.is_function(id)).collect();
        let binder = functions.iter().find(|&&id| !self.all.bindings_of(id, name).is_empty()).or(functions.first());
        let owner = if is_global { MODULE_SCOPE } else { binder.copied().unwrap_or(MODULE_SCOPE) };
        self.all.scopes[self.scope].declared.insert(name.into(), owner);
    }

    fn import(&mut self, import: &Import, statement: Span) {
        if let (Some(module), []) = (&import.from, &import.names[..]) {
            self.bind(statement, BindingKind::Star(module.clone()), statement.end);
        }
        for name in &import.names {
            let kind = match &import.from {
                Some(module) => BindingKind::Member { module: module.clone(), name: name.dotted.clone() },
                None => BindingKind::Module {
                    dotted: if name.alias.is_some() { name.dotted.clone() } else { name.bound().of(self.text).into() },
                    loaded: name.dotted.clone(),
                },
            };
            self.bind(name.bound(), kind, statement.end);
        }
    }

    fn function(&mut self, function: &Function) {
        function.header().for_each(|read| self.read(read));
        self.scoped(ScopeKind::Function, function.span.start, |inner| {
            for parameter in &function.parameters {
                inner.bind(parameter.name, BindingKind::Other, function.span.start);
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
        if let Some(parts) = expression.dotted() {
            return self.all.references.push(Reference { parts, start: expression.span.start, scope: self.scope });
        }
        match &expression.kind {
            ExprKind::Lambda(function) => self.function(function),
            ExprKind::Comprehension(comprehension) => self.comprehension(comprehension, expression.span.start),
            ExprKind::Walrus(name, value) => {
                self.read(value);
                let inner = self.scope;
                let outside = self.all.chain(inner).find(|&id| self.all.scopes[id].kind != ScopeKind::Comprehension);
                self.scope = outside.unwrap_or(inner);
                self.in_region(expression.span, RegionKind::Optional, |inner| {
                    inner.bind(*name, value_kind(value), expression.span.end);
                });
                self.scope = inner;
            }
            _ => expression.children().into_iter().for_each(|read| self.read(read)),
        }
    }

    fn comprehension(&mut self, comprehension: &Comprehension, start: usize) {
        // Python evaluates the first iterable outside the new scope.
        comprehension.clauses.iter().take(1).for_each(|(_, iterable)| self.read(iterable));
        self.scoped(ScopeKind::Comprehension, start, |inner| {
            for (position, (target, value)) in comprehension.clauses.iter().enumerate() {
                target.iter().for_each(|target| inner.assign(target, None, start));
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
