//! Walks a file once, and gathers its bindings and references.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::scopes::{Binding, BindingKind, Reference, Region, RegionKind, STAR, Scope, ScopeKind};
use crate::base::text::Span;
use crate::syntax::ast::{
    Arm, Block, Comprehension, Expr, ExprKind, Function, Import, Stmt, StmtKind, block_span,
};

#[derive(Debug, Default)]
pub(super) struct Names {
    /// By name, then by scope, then in the order of the text.
    pub bindings: Vec<Binding>,
    pub named: FxHashMap<Box<str>, Named>,
    /// Positions in `bindings`.
    pub imports: Vec<usize>,
    /// The names of all bindings, in the order of the text.
    pub bound: Vec<Span>,
    pub has_star: bool,
    pub references: Vec<Reference>,
    /// Where the root of each starts. A search in these touches far less memory.
    pub reference_starts: Vec<u32>,
    /// The names after dots, and those that `from` imports.
    pub members: Vec<Span>,
    pub strings: Vec<Span>,
}

/// What a file does with one name.
#[derive(Debug, Default)]
pub(super) struct Named {
    pub positions: Range<usize>,
    /// Where `global` and `nonlocal` send the name: from one scope to another.
    declared: Vec<(Scope, Scope)>,
    /// A binding can reach a place above it, or is out of order.
    pub is_tangled: bool,
    /// An import or an alias binds it somewhere.
    pub may_lead_out: bool,
}

impl Named {
    pub fn owner(&self, scope: &Scope) -> Option<&Scope> {
        self.declared
            .iter()
            .rfind(|(declaring, _)| declaring == scope)
            .map(|(_, owner)| owner)
    }
}

pub(super) fn collect(text: &str, body: &Block) -> Names {
    let mut collector = Collector {
        text,
        found: Names::default(),
        scope: Scope::MODULE,
        region: None,
        typing_only: false,
    };
    collector.block(body);
    let mut found = collector.found;
    found.references.sort_by_key(Reference::root);
    let roots = found.references.iter().map(Reference::root);
    found.reference_starts = roots.map(|root| root.start() as u32).collect();
    found.bound = found.bindings.iter().map(|binding| binding.name).collect();
    found.bound.sort_unstable();
    found.bindings.sort_by_cached_key(|binding| {
        (key(binding.name, &binding.kind, text), binding.scope.span())
    });
    let mut start = 0;
    for same in found
        .bindings
        .chunk_by(|one, next| key(one.name, &one.kind, text) == key(next.name, &next.kind, text))
    {
        let named = found
            .named
            .entry(key(same[0].name, &same[0].kind, text).into())
            .or_default();
        let is_in_order = same
            .is_sorted_by(|one, next| one.scope != next.scope || one.effective <= next.effective);
        named.is_tangled = !is_in_order || same.iter().any(Binding::can_reach_back);
        named.may_lead_out = same
            .iter()
            .any(|binding| binding.is_import() || matches!(binding.kind, BindingKind::Alias(_)));
        named.positions = start..start + same.len();
        start += same.len();
    }
    found.has_star = found.named.contains_key(STAR);
    found.imports = (0..found.bindings.len())
        .filter(|&position| found.bindings[position].is_import())
        .collect();
    found
        .imports
        .sort_by_key(|&position| found.bindings[position].name);
    found
}

fn key<'t>(name: Span, kind: &BindingKind, text: &'t str) -> &'t str {
    if matches!(kind, BindingKind::Star(_)) {
        STAR
    } else {
        name.of(text)
    }
}

struct Collector<'t> {
    text: &'t str,
    found: Names,
    scope: Scope,
    region: Option<Arc<Region>>,
    typing_only: bool,
}

impl Collector<'_> {
    fn scoped(&mut self, kind: ScopeKind, span: Span, walk: impl FnOnce(&mut Self)) {
        let inner = self.scope.inner(kind, span);
        let outer = (
            std::mem::replace(&mut self.scope, inner),
            self.region.take(),
        );
        walk(self);
        (self.scope, self.region) = outer;
    }

    fn in_region(&mut self, span: Span, kind: RegionKind, walk: impl FnOnce(&mut Self)) {
        let parent = self.region.clone();
        let outer = self.region.replace(Arc::new(Region { span, kind, parent }));
        walk(self);
        self.region = outer;
    }

    fn bind(&mut self, name: Span, kind: BindingKind, effective: usize) {
        let named = self.found.named.get(name.of(self.text));
        let scope = named
            .and_then(|named| named.owner(&self.scope))
            .unwrap_or(&self.scope)
            .clone();
        let is_remote = scope != self.scope;
        let (region, typing_only) = (self.region.clone(), self.typing_only);
        self.found.bindings.push(Binding {
            name,
            kind,
            scope,
            typing_only,
            is_remote,
            effective,
            region,
        });
    }

    fn block(&mut self, block: &Block) {
        for statement in block {
            self.statement(statement);
        }
    }

    fn optional(&mut self, block: &Block) {
        self.in_region(block_span(block), RegionKind::Optional, |inner| {
            inner.block(block)
        });
    }

    fn arms(&mut self, arms: &[Arm], kind: RegionKind) {
        for arm in arms {
            arm.test.iter().for_each(|test| self.read(test));
            let outer = self.typing_only;
            let tested = arm
                .test
                .as_ref()
                .filter(|test| test.span.of(self.text).ends_with("TYPE_CHECKING"));
            let tested = tested
                .and_then(Expr::dotted)
                .and_then(|mut parts| parts.pop());
            self.typing_only |= tested.is_some_and(|name| name.of(self.text) == "TYPE_CHECKING");
            self.in_region(arm.span, kind, |inner| {
                arm.binds
                    .iter()
                    .for_each(|&name| inner.bind(name, BindingKind::Other, name.end()));
                inner.block(&arm.body);
            });
            self.typing_only = outer;
        }
    }

    fn statement(&mut self, statement: &Stmt) {
        let end = statement.span.end();
        match statement.kind() {
            StmtKind::Assign {
                targets,
                value,
                annotation,
            } => {
                annotation
                    .as_deref()
                    .into_iter()
                    .chain(value)
                    .for_each(|read| self.read(read));
                if value.is_some() {
                    targets
                        .iter()
                        .for_each(|target| self.assign(target, value.as_ref(), end));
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
                statement
                    .expressions()
                    .into_iter()
                    .for_each(|read| self.read(read));
                self.scoped(ScopeKind::Class, statement.span, |inner| {
                    inner.block(&class.body)
                });
                self.bind(class.name, BindingKind::Class, end);
            }
            StmtKind::If(arms) => self.arms(arms, RegionKind::Arm(statement.span)),
            StmtKind::Match { subject, cases } => {
                self.read(subject);
                self.arms(cases, RegionKind::Arm(statement.span));
            }
            StmtKind::Loop {
                target,
                head,
                body,
                otherwise,
            } => {
                self.read(head);
                let start = if target.is_some() {
                    head.span.end()
                } else {
                    head.span.start()
                };
                self.in_region(
                    Span::new(start, block_span(body).end()),
                    RegionKind::Loop,
                    |inner| {
                        target
                            .iter()
                            .for_each(|target| inner.assign(target, None, head.span.end()));
                        inner.block(body);
                    },
                );
                self.optional(otherwise);
            }
            StmtKind::Try {
                body,
                handlers,
                otherwise,
                finally,
            } => {
                self.optional(body);
                self.arms(handlers, RegionKind::Optional);
                self.optional(otherwise);
                self.block(finally);
            }
            StmtKind::With { items, body } => {
                for (value, target) in items {
                    self.read(value);
                    target
                        .iter()
                        .for_each(|target| self.assign(target, None, target.span.end()));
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
            _ => statement
                .expressions()
                .into_iter()
                .for_each(|read| self.read(read)),
        }
    }

    fn declare(&mut self, name: Span, is_global: bool) {
        let name = name.of(self.text);
        let functions = || {
            self.scope
                .chain()
                .skip(1)
                .filter(|scope| scope.is_function())
        };
        let binds = |scope: &&Scope| {
            self.found
                .bindings
                .iter()
                .any(|it| it.scope == **scope && it.name.of(self.text) == name)
        };
        let binder = functions()
            .find(binds)
            .or(functions().next())
            .filter(|_| !is_global);
        let owner = binder.cloned().unwrap_or(Scope::MODULE);
        self.found
            .named
            .entry(name.into())
            .or_default()
            .declared
            .push((self.scope.clone(), owner));
    }

    fn import(&mut self, import: &Import, statement: Span) {
        if let (Some(module), []) = (&import.from, &import.names[..]) {
            self.bind(
                statement,
                BindingKind::Star(module.clone()),
                statement.end(),
            );
        }
        for name in &import.names {
            if import.from.is_some() {
                self.found.members.push(name.dotted_span);
            }
            let kind = match &import.from {
                Some(module) => BindingKind::Member {
                    module: module.clone(),
                    name: name.dotted.clone(),
                },
                None => BindingKind::Module {
                    dotted: if name.alias.is_some() {
                        name.dotted.clone()
                    } else {
                        name.bound().of(self.text).into()
                    },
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
                inner.bind(
                    parameter.name,
                    BindingKind::Parameter,
                    function.span.start(),
                );
            }
            inner.block(&function.body);
        });
    }

    fn assign(&mut self, target: &Expr, value: Option<&Expr>, effective: usize) {
        match &target.kind {
            ExprKind::Name => self.bind(
                target.span,
                value.map_or(BindingKind::Other, value_kind),
                effective,
            ),
            ExprKind::Sequence(targets) => {
                let values = match value.map(|value| &value.kind) {
                    Some(ExprKind::Sequence(values)) if values.len() == targets.len() => {
                        &values[..]
                    }
                    _ => &[],
                };
                for (position, target) in targets.iter().enumerate() {
                    self.assign(target, values.get(position), effective);
                }
            }
            _ => {
                self.found
                    .members
                    .extend(target.as_attribute().map(|(_, name)| name));
                target
                    .children()
                    .into_iter()
                    .for_each(|read| self.read(read));
            }
        }
    }

    fn read(&mut self, expression: &Expr) {
        if let Some(parts) = expression.dotted() {
            self.found.members.extend(&parts[1..]);
            let (start, scope) = (expression.span.start(), self.scope.clone());
            return self.found.references.push(Reference {
                parts,
                start,
                scope,
            });
        }
        if expression.is_string(self.text) {
            self.found.strings.push(expression.span);
        }
        self.found
            .members
            .extend(expression.as_attribute().map(|(_, name)| name));
        match &expression.kind {
            ExprKind::Lambda(function) => self.function(function),
            ExprKind::Comprehension(comprehension) => {
                self.comprehension(comprehension, expression.span)
            }
            ExprKind::Walrus(name, value) => {
                self.read(value);
                let inner = self.scope.clone();
                self.scope = inner
                    .chain()
                    .find(|scope| scope.kind() != ScopeKind::Comprehension)
                    .unwrap_or(&inner)
                    .clone();
                self.in_region(expression.span, RegionKind::Optional, |inner| {
                    inner.bind(*name, value_kind(value), expression.span.end());
                });
                self.scope = inner;
            }
            _ => expression
                .children()
                .into_iter()
                .for_each(|read| self.read(read)),
        }
    }

    fn comprehension(&mut self, comprehension: &Comprehension, span: Span) {
        // Python evaluates the first iterable outside the new scope.
        comprehension
            .clauses
            .iter()
            .take(1)
            .for_each(|(_, iterable)| self.read(iterable));
        self.scoped(ScopeKind::Comprehension, span, |inner| {
            for (position, (target, value)) in comprehension.clauses.iter().enumerate() {
                target
                    .iter()
                    .for_each(|target| inner.assign(target, None, span.start()));
                if position > 0 {
                    inner.read(value);
                }
            }
            inner.read(&comprehension.result);
        });
    }
}

fn value_kind(value: &Expr) -> BindingKind {
    if value.dotted().is_some() {
        BindingKind::Alias(value.span)
    } else {
        BindingKind::Value(value.span)
    }
}
