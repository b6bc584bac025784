//! One parsed file, and the ways to find things in it by position.

use std::sync::OnceLock;

use super::ast::{self, Block, Call, Expr, Function, Stmt, StmtKind, block_span};
use super::lexical::{mentions, occurrences};
use super::lower::lower;
use super::outline::skippable_bodies;
use super::scopes::{Binding, BindingKind, Reference, Scopes};
use super::syntax::{Syntax, SyntaxError};
use super::text::Span;

#[derive(Debug)]
pub struct Module {
    pub text: String,
    pub body: Block,
    /// They know nothing of what is in a folded body.
    pub scopes: Scopes,
    /// The bodies of functions that are parsed only when someone looks into them; sorted.
    folded: Vec<(Span, OnceLock<Block>)>,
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
}

impl Module {
    pub fn parse(text: &str) -> Result<Self, SyntaxError> {
        Self::new(&Syntax::parse(text)?)
    }

    pub fn new(syntax: &Syntax) -> Result<Self, SyntaxError> {
        Ok(Self::of(syntax.text, lower(syntax)?))
    }

    pub fn of(text: &str, body: Block) -> Self {
        Self { text: text.into(), scopes: Scopes::new(&body, text), body, folded: Vec::new() }
    }

    /// Parses a file with its function bodies folded. None if it takes a full parse to tell whether it is valid.
    pub fn outline(text: &str) -> Option<Self> {
        let bodies = skippable_bodies(text)?;
        let module = Self::new(&Syntax::parse_around(text, &bodies)?).ok()?;
        Some(Self { folded: bodies.into_iter().map(|body| (body, OnceLock::new())).collect(), ..module })
    }

    /// The statements of a function, unfolded if need be. A folded body that is not valid does nothing.
    pub fn body_of<'m>(&'m self, function: &'m Function) -> &'m Block {
        let Ok(position) = self.folded.binary_search_by_key(&block_span(&function.body), |(body, _)| *body) else {
            return &function.body;
        };
        let unfold = || match lower(&Syntax::parse_parts(&self.text, &[function.span], &[])?).ok()?.pop()?.kind {
            StmtKind::Function(function) => Some(function.body),
            _ => None,
        };
        self.folded[position].1.get_or_init(|| unfold().unwrap_or_default())
    }

    pub fn is_outline(&self) -> bool {
        !self.folded.is_empty()
    }

    /// Whether a name stands in a folded body.
    pub fn hides(&self, name: &str) -> bool {
        self.folded.iter().any(|(body, _)| mentions(self.source(*body), name))
    }

    pub fn source(&self, span: Span) -> &str {
        span.of(&self.text)
    }

    pub fn statements(&self) -> impl Iterator<Item = &Stmt> {
        ast::statements(&self.body)
    }

    /// The statements that contain `span`, outermost first.
    pub fn enclosing(&self, span: Span) -> Vec<Place<'_>> {
        fn find(block: &[Stmt], span: Span) -> Option<Place<'_>> {
            let index = block.partition_point(|statement| statement.span.start <= span.start).checked_sub(1)?;
            block[index].span.contains(span).then_some(Place { block, index })
        }
        std::iter::successors(find(&self.body, span), |outer| match &outer.statement().kind {
            StmtKind::Function(function) if block_span(&function.body).contains(span) => {
                find(self.body_of(function), span)
            }
            _ => outer.statement().blocks().into_iter().find_map(|block| find(block, span)),
        })
        .collect()
    }

    pub fn place(&self, span: Span) -> Option<Place<'_>> {
        self.enclosing(span).pop()
    }

    /// The expressions that contain `span`, outermost first.
    pub fn expressions_at(&self, span: Span) -> Vec<&Expr> {
        fn narrowest(candidates: Vec<&Expr>, span: Span) -> Option<&Expr> {
            candidates.into_iter().filter(|found| found.span.contains(span)).max_by_key(|found| found.span.start)
        }
        let outermost = self.place(span).and_then(|place| narrowest(place.statement().expressions(), span));
        std::iter::successors(outermost, |outer| narrowest(outer.children(), span)).collect()
    }

    pub fn expression(&self, span: Span) -> Option<&Expr> {
        self.expressions_at(span).into_iter().rfind(|found| found.span == span)
    }

    pub fn call(&self, span: Span) -> Option<&Call> {
        self.expression(span)?.as_call()
    }

    /// The call whose callee ends with this name.
    pub fn call_of(&self, name: Span) -> Option<&Call> {
        self.expressions_at(name).into_iter().filter_map(Expr::as_call).rfind(|call| call.callee.span.end == name.end)
    }

    /// What a variable can hold where it is read, if each of its bindings there is a plain assignment.
    pub fn assigned_values(&self, name: &Expr) -> Option<Vec<&Expr>> {
        let read = self.scopes.reference_at(name.span.start).filter(|read| read.root() == name.span)?;
        let bindings = self.scopes.reaching(self.source(name.span), read.scope, name.span.start, &|_| true).bindings;
        let value = |binding: &Binding| match binding.kind {
            BindingKind::Value(value) | BindingKind::Alias(value) => self.expression(value),
            _ => None,
        };
        bindings.into_iter().map(value).collect::<Option<Vec<_>>>().filter(|values| !values.is_empty())
    }

    /// The references that the assignment to this name can reach.
    pub fn reads_of(&self, target: Span) -> impl Iterator<Item = &Reference> {
        let name = self.source(target);
        occurrences(&self.text, name).filter_map(|offset| self.scopes.reference_at(offset)).filter(move |read| {
            let reaching = self.scopes.reaching(name, read.scope, read.root().start, &|_| false);
            reaching.bindings.iter().any(|binding| binding.name == target)
        })
    }

    /// Where a call stands, if it is a statement of its own.
    pub fn statement_of(&self, call: &Call) -> Option<Place<'_>> {
        self.place(call.span).filter(|place| place.statement().as_call().is_some_and(|own| own.span == call.span))
    }
}
