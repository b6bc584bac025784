//! One parsed file, and the ways to find things in it by position.

use std::sync::Arc;

use super::line_rules;
use super::scopes::{Binding, BindingKind, Reference, Scopes};
use super::search::Search;
use crate::base::text::Span;
use crate::syntax::ast::{self, Block, Call, Expr, Few, Stmt};
use crate::syntax::lower::lower;
use crate::syntax::outline::Outline;
use crate::syntax::parse::{Syntax, SyntaxError};

#[derive(Debug)]
pub struct Module {
    pub text: Arc<str>,
    pub body: Block,
    pub(super) scopes: Scopes,
    search: Search,
    /// None if the file was parsed as a whole.
    outline: Option<Arc<Outline>>,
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
        let module = Self::of(syntax.text.into(), lower(syntax)?, None);
        line_rules::check(&module)?;
        Ok(module)
    }

    /// A module whose statements are parsed when they are looked into. None if it takes a parse of the whole text.
    pub fn outline(text: &Arc<str>, logical_lines: &[Span]) -> Option<Self> {
        let outline = Outline::new(text, logical_lines)?;
        Some(Self::of(text.clone(), outline.body(), Some(outline)))
    }

    fn of(text: Arc<str>, body: Block, outline: Option<Arc<Outline>>) -> Self {
        Self { text, body, outline, scopes: Scopes::default(), search: Search::default() }
    }

    /// Whether a folded statement has failed to parse, so that no answer about this module can be trusted.
    pub fn is_misread(&self) -> bool {
        self.outline.as_ref().is_some_and(|outline| outline.is_misread())
    }

    /// Whether its outline shows that importing it does nothing but import others and define things.
    pub fn only_defines(&self) -> bool {
        self.outline.as_ref().is_some_and(|outline| outline.only_defines())
    }

    pub fn span(&self) -> Span {
        Span::new(0, self.text.len())
    }

    /// Where a name stands in a part of the text, also in strings and comments.
    pub fn occurrences(&self, name: &str, part: Span) -> Vec<Span> {
        self.search.find(&self.text, name, part)
    }

    /// The statements of a block, at any depth, whose text has a word. No other is parsed.
    pub fn statements_with<'m>(&self, block: &'m [Stmt], word: &str) -> impl Iterator<Item = &'m Stmt> + use<'m> {
        ast::statements_at(block, &self.occurrences(word, ast::block_span(block))).into_iter()
    }

    pub fn import_statements(&self) -> impl Iterator<Item = &ast::Import> {
        self.statements_with(&self.body, "import").filter_map(Stmt::as_import)
    }

    pub fn classes(&self) -> impl Iterator<Item = &ast::Class> {
        self.statements_with(&self.body, "class").filter_map(Stmt::as_class)
    }

    pub fn source(&self, span: Span) -> &str {
        span.of(&self.text)
    }

    pub fn statements(&self) -> impl Iterator<Item = &Stmt> {
        ast::statements(&self.body)
    }

    /// The statements that contain `span`, outermost first.
    pub fn enclosing(&self, span: Span) -> Few<Place<'_>> {
        self.places(span).collect()
    }

    pub fn place(&self, span: Span) -> Option<Place<'_>> {
        self.places(span).last()
    }

    fn places<'m>(&'m self, span: Span) -> impl Iterator<Item = Place<'m>> {
        fn find(block: &[Stmt], span: Span) -> Option<Place<'_>> {
            let index = block.partition_point(|statement| statement.span.start() <= span.start()).checked_sub(1)?;
            block[index].span.contains(span).then_some(Place { block, index })
        }
        let inner = move |outer: &Place<'m>| outer.statement().blocks().find_map(|block| find(block, span));
        std::iter::successors(find(&self.body, span), inner)
    }

    /// The expressions that contain `span`, outermost first.
    pub fn expressions_at(&self, span: Span) -> Few<&Expr> {
        fn narrowest(candidates: Few<&Expr>, span: Span) -> Option<&Expr> {
            candidates.into_iter().filter(|found| found.span.contains(span)).max_by_key(|found| found.span.start())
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
        self.expressions_at(name)
            .into_iter()
            .filter_map(Expr::as_call)
            .rfind(|call| call.callee.span.end() == name.end())
    }

    /// What a variable can hold where it is read, if each of its bindings there is a plain assignment.
    pub fn assigned_values(&self, name: &Expr) -> Option<Vec<&Expr>> {
        let read = self.reference_at(name.span.start()).filter(|read| read.root() == name.span)?;
        let bindings = self.reaching(self.source(name.span), &read.scope, name.span.start(), &|_| true).bindings;
        let value = |binding: &Binding| match binding.kind {
            BindingKind::Value(value) | BindingKind::Alias(value) => self.expression(value),
            _ => None,
        };
        bindings.into_iter().map(value).collect::<Option<Vec<_>>>().filter(|values| !values.is_empty())
    }

    /// The references that the assignment to this name can reach.
    pub fn reads_of(&self, target: Span) -> impl Iterator<Item = Reference> {
        let name = self.source(target);
        self.references_named(name).filter(move |read| {
            let reaching = self.reaching(name, &read.scope, read.root().start(), &|_| false);
            reaching.bindings.iter().any(|binding| binding.name == target)
        })
    }

    /// Where a call stands, if it is a statement of its own.
    pub fn statement_of(&self, call: &Call) -> Option<Place<'_>> {
        self.place(call.span).filter(|place| place.statement().as_call().is_some_and(|own| own.span == call.span))
    }
}
