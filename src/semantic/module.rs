//! One parsed file, and the ways to find things in it by position or by name.

use std::hash::BuildHasher;
use std::sync::{Arc, OnceLock};

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::collect::{Names, collect};
use super::scopes::{Binding, BindingKind, Reference, STAR, Scope};
use crate::base::text::Span;
use crate::syntax::ast::{
    self, Block, Call, Expr, ExprKind, Few, Function, Import, ModuleName, Stmt, StmtKind,
};
use crate::syntax::lower::lower;
use crate::syntax::parse::{Syntax, SyntaxError};

#[derive(Debug)]
pub struct Module {
    pub text: Arc<str>,
    pub body: Block,
    pub(super) names: Names,
    /// Each name that is read, taken as an attribute or imported, under its [`name_hash`]; sorted.
    by_hash: OnceLock<Vec<(u64, Span)>>,
    listed: OnceLock<Option<FxHashSet<Box<str>>>>,
}

/// A statement, with its neighbours.
#[derive(Clone, Copy, Debug)]
pub struct Place<'m> {
    pub block: &'m [Stmt],
    pub index: usize,
}

impl<'m> Place<'m> {
    pub fn statement(self) -> &'m Stmt {
        &self.block[self.index]
    }

    fn inner(self, span: Span) -> Option<Self> {
        match self.statement().kind() {
            StmtKind::Expr(_) | StmtKind::Assign { .. } | StmtKind::Return(_) => None,
            StmtKind::Function(function) => Self::find(&function.body, span),
            StmtKind::Class(class) => Self::find(&class.body, span),
            _ => {
                let mut blocks = self.statement().blocks();
                blocks.find_map(|block| Self::find(block, span))
            }
        }
    }

    fn find(block: &'m [Stmt], span: Span) -> Option<Self> {
        let index = block
            .partition_point(|statement| statement.span.start() <= span.start())
            .checked_sub(1)?;
        block[index]
            .span
            .contains(span)
            .then_some(Self { block, index })
    }
}

pub fn name_hash(name: &str) -> u64 {
    FxBuildHasher.hash_one(name)
}

impl Module {
    pub fn parse(text: &str) -> Result<Self, SyntaxError> {
        Self::new(&Syntax::parse(text)?)
    }

    pub fn new(syntax: &Syntax) -> Result<Self, SyntaxError> {
        let body = lower(syntax)?;
        let names = collect(syntax.text, &body);
        Ok(Self {
            text: syntax.text.into(),
            body,
            names,
            by_hash: OnceLock::new(),
            listed: OnceLock::new(),
        })
    }

    pub fn span(&self) -> Span {
        Span::new(0, self.text.len())
    }

    pub fn source(&self, span: Span) -> &str {
        span.of(&self.text)
    }

    pub fn statements(&self) -> impl Iterator<Item = &Stmt> {
        ast::statements(&self.body)
    }

    pub fn import_statements(&self) -> impl Iterator<Item = &Import> {
        self.statements().filter_map(Stmt::as_import)
    }

    /// The statements that contain `span`, outermost first.
    pub fn enclosing(&self, span: Span) -> Few<Place<'_>> {
        let mut places = Few::new();
        let mut next = Place::find(&self.body, span);
        while let Some(place) = next {
            places.push(place);
            next = place.inner(span);
        }
        places
    }

    /// The innermost of them.
    pub fn place(&self, span: Span) -> Option<Place<'_>> {
        let mut place = Place::find(&self.body, span)?;
        while let Some(inner) = place.inner(span) {
            place = inner;
        }
        Some(place)
    }

    /// The innermost `def` whose body holds a place.
    pub fn function_at(&self, span: Span) -> Option<&Function> {
        let mut places = self.enclosing(span);
        places.pop();
        places
            .iter()
            .rev()
            .find_map(|place| place.statement().as_function())
    }

    fn outermost_expression(&self, span: Span) -> Option<&Expr> {
        ast::narrowest(&self.place(span)?.statement().expressions(), span)
    }

    /// The expressions that contain `span`, outermost first.
    pub fn expressions_at(&self, span: Span) -> Few<&Expr> {
        let mut found = Few::new();
        let mut next = self.outermost_expression(span);
        while let Some(expression) = next {
            found.push(expression);
            next = expression.child_at(span);
        }
        found
    }

    pub fn expression(&self, span: Span) -> Option<&Expr> {
        self.expressions_at(span)
            .into_iter()
            .rfind(|found| found.span == span)
    }

    /// The same for many spans, of which neighbours mostly share a statement.
    pub fn expressions(&self, spans: &[Span]) -> Vec<&Expr> {
        let mut found = Vec::with_capacity(spans.len());
        let mut near: Option<&Expr> = None;
        for &span in spans {
            let inside = |outermost| {
                let around = std::iter::successors(outermost, |outer: &&Expr| outer.child_at(span));
                around.filter(|inner| inner.span == span).last()
            };
            found.extend(inside(near).or_else(|| {
                near = self.outermost_expression(span);
                inside(near)
            }));
        }
        found
    }

    /// The expression of which the one with this span is a part.
    pub fn parent(&self, span: Span) -> Option<&Expr> {
        self.expressions_at(span)
            .into_iter()
            .rfind(|outer| outer.span != span)
    }

    /// The same, past any tuples and lists: for `A` in `isinstance(x, (A, B))` it is the call.
    pub fn parent_past_sequences(&self, span: Span) -> Option<&Expr> {
        self.expressions_at(span)
            .into_iter()
            .rfind(|outer| outer.span != span && !matches!(outer.kind, ExprKind::Sequence(_)))
    }

    pub fn call(&self, span: Span) -> Option<&Call> {
        self.expression(span)?.as_call()
    }

    /// The call whose callee is the expression with this span.
    pub fn call_of(&self, callee: Span) -> Option<&Call> {
        self.parent(callee)?
            .as_call()
            .filter(|call| call.callee.span == callee)
    }

    /// Whether an expression is evaluated exactly once each time that its statement runs.
    pub fn runs_once_with_statement(&self, span: Span) -> bool {
        self.expressions_at(span).iter().all(|outer| {
            use ExprKind::{And, Comprehension, Conditional, Lambda, Or};
            outer.span == span
                || !matches!(
                    outer.kind,
                    And(_) | Or(_) | Conditional(_) | Lambda(_) | Comprehension(_)
                )
        })
    }

    /// Where a call stands, if it is a statement of its own.
    pub fn statement_of(&self, call: &Call) -> Option<Place<'_>> {
        let place = self.place(call.span)?;
        (place.statement().as_call()?.span == call.span).then_some(place)
    }

    /// In the order of the text.
    pub fn references(&self) -> &[Reference] {
        &self.names.references
    }

    /// The references that start inside `span`.
    pub fn references_in(&self, span: Span) -> &[Reference] {
        let starts = &self.names.reference_starts;
        let first = starts.partition_point(|&start| (start as usize) < span.start());
        let end = starts.partition_point(|&start| (start as usize) < span.end());
        &self.references()[first..end]
    }

    /// The reference that a dotted expression is, or starts with.
    pub fn reference_of(&self, expression: Span) -> Option<&Reference> {
        self.references_in(expression)
            .first()
            .filter(|first| first.span().start() <= expression.start())
    }

    /// The references that start with a name.
    pub fn references_named(&self, name: &str) -> impl Iterator<Item = &Reference> {
        self.occurrences(name)
            .flat_map(|root| self.references_in(root))
    }

    /// Where code reads a name, takes it as an attribute, or imports it from a module; in the order of the text.
    pub fn occurrences(&self, name: &str) -> impl Iterator<Item = Span> {
        self.occurrences_in(name, self.span())
    }

    pub fn occurrences_in(&self, name: &str, within: Span) -> impl Iterator<Item = Span> {
        let all = self.hashed_names();
        let hash = name_hash(name);
        let first =
            all.partition_point(|&(other, span)| (other, span.start()) < (hash, within.start()));
        let near = all[first..]
            .iter()
            .take_while(move |&&(other, span)| other == hash && within.contains(span));
        near.map(|&(_, span)| span)
            .filter(move |&span| self.source(span) == name)
    }

    pub fn hashed_names(&self) -> &[(u64, Span)] {
        self.by_hash.get_or_init(|| {
            let roots = self.references().iter().map(Reference::root);
            let mut all = Vec::new();
            for span in roots.chain(self.names.members.iter().copied()) {
                all.push((name_hash(self.source(span)), span));
            }
            all.sort_unstable();
            all
        })
    }

    /// The strings of the code, with their quotes.
    pub fn strings(&self) -> &[Span] {
        &self.names.strings
    }

    /// In the order of the text.
    pub fn imports(&self) -> impl Iterator<Item = &Binding> + Clone {
        self.names
            .imports
            .iter()
            .map(|&position| &self.names.bindings[position])
    }

    /// The names that are bound inside `span`, in any scope.
    pub fn names_bound_in(&self, span: Span) -> impl Iterator<Item = Span> + use<'_> {
        let all = &self.names.bound;
        let first = all.partition_point(|name| name.start() < span.start());
        all[first..]
            .iter()
            .copied()
            .take_while(move |name| name.start() < span.end())
    }

    /// The modules of the file's `from module import *`.
    pub fn star_imports(&self) -> impl Iterator<Item = &ModuleName> {
        self.bindings_named(STAR)
            .iter()
            .filter_map(|binding| match &binding.kind {
                BindingKind::Star(module) => Some(module),
                _ => None,
            })
    }

    /// The names in `__all__`, where it is one plain list that nothing extends.
    pub fn listed_in_all(&self) -> Option<&FxHashSet<Box<str>>> {
        let read = || {
            let [binding] = self.bindings_of(&Scope::MODULE, "__all__") else {
                return None;
            };
            let BindingKind::Value(value) = binding.kind else {
                return None;
            };
            if self.references_named("__all__").next().is_some() {
                return None;
            }
            let items = self.expression(value)?.children();
            items
                .iter()
                .map(|item| item.as_str().map(Box::from))
                .collect()
        };
        self.listed.get_or_init(read).as_ref()
    }

    /// Whether an expression is assigned to, alone or as a part of a tuple.
    pub fn is_target(&self, span: Span) -> bool {
        fn holds(target: &Expr, span: Span) -> bool {
            match &target.kind {
                ExprKind::Sequence(parts) => parts.iter().any(|part| holds(part, span)),
                _ => target.span == span,
            }
        }
        match self.place(span).map(|place| place.statement().kind()) {
            Some(StmtKind::Assign {
                targets,
                value: Some(_),
                ..
            }) => targets.iter().any(|target| holds(target, span)),
            Some(StmtKind::Update { target, .. }) => target.span == span,
            Some(StmtKind::Loop {
                target: Some(target),
                ..
            }) => holds(target, span),
            Some(StmtKind::With { items, .. }) => items
                .iter()
                .flat_map(|(_, target)| target)
                .any(|target| holds(target, span)),
            _ => false,
        }
    }

    /// Those of all names and scopes, in no useful order.
    pub fn bindings(&self) -> &[Binding] {
        &self.names.bindings
    }

    /// The bindings of a name in all scopes.
    pub fn bindings_named(&self, name: &str) -> &[Binding] {
        match self.names.named.get(name) {
            Some(named) => &self.names.bindings[named.positions.clone()],
            None => &[],
        }
    }

    /// Whether a name can mean something that another file defines.
    pub fn may_lead_out(&self, name: &str) -> bool {
        let named = self.names.named.get(name);
        self.names.has_star || named.is_some_and(|named| named.may_lead_out)
    }

    /// In the order in which they take effect.
    pub fn bindings_of(&self, scope: &Scope, name: &str) -> &[Binding] {
        scope.select(self.bindings_named(name))
    }

    /// The binding that this occurrence of a name makes.
    pub fn binding_at(&self, name: Span) -> Option<&Binding> {
        let all = self.bindings_named(self.source(name));
        // They are sorted by scope, and its own scope starts before it.
        let before = all.partition_point(|binding| {
            binding
                .scope
                .span()
                .is_none_or(|scope| scope.start() <= name.start())
        });
        all[..before].iter().rfind(|binding| binding.name == name)
    }
}
