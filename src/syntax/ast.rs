//! What outlives a parse: the statements and expressions of a file, as far as names and control flow need them.

use std::fmt;
use std::sync::OnceLock;

use smallvec::{SmallVec, smallvec};

use super::lexical::top_level;
use super::literal::Literal;
use super::outline::Folded;
use crate::base::text::Span;
use crate::syntax::parse::Operator;

pub type Block = Vec<Stmt>;
/// A list that is mostly too short to be worth an allocation.
pub type Few<T> = SmallVec<[T; 6]>;

#[derive(Clone)]
pub struct Stmt {
    pub span: Span,
    kind: OnceLock<Box<StmtKind>>,
    folded: Option<Folded>,
}

#[derive(Clone, Debug)]
pub enum StmtKind {
    Expr(Expr),
    Assign {
        targets: SmallVec<[Expr; 1]>,
        value: Option<Expr>,
        annotation: Option<Box<Expr>>,
    },
    /// `target += value` and its kin.
    Update {
        target: Expr,
        value: Expr,
    },
    Import(Import),
    Function(Box<Function>),
    Class(Box<Class>),
    /// An arm with no test is the `else`.
    If(Vec<Arm>),
    Match {
        subject: Expr,
        cases: Vec<Arm>,
    },
    /// A `for`, or with no target a `while`.
    Loop {
        target: Option<Box<Expr>>,
        head: Box<Expr>,
        body: Block,
        otherwise: Block,
    },
    Try {
        body: Block,
        handlers: Vec<Arm>,
        otherwise: Block,
        finally: Block,
    },
    With {
        items: Vec<(Expr, Option<Expr>)>,
        body: Block,
    },
    Return(Option<Expr>),
    Raise(Box<[Expr]>),
    Break,
    Continue,
    Global(Vec<Span>),
    Nonlocal(Vec<Span>),
    Delete(Box<[Expr]>),
    Other(Box<[Expr]>),
}

/// One clause of an `if`, a `match` or a `try`.
#[derive(Clone, Debug)]
pub struct Arm {
    pub span: Span,
    pub test: Option<Expr>,
    /// Names that a pattern or an `except … as` binds.
    pub binds: Vec<Span>,
    pub body: Block,
}

#[derive(Clone, Debug)]
pub struct Import {
    /// The module of a `from` import.
    pub from: Option<ModuleName>,
    /// Empty for a star import.
    pub names: Vec<ImportedName>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ModuleName {
    /// The number of leading dots.
    pub level: usize,
    pub dotted: String,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct ImportedName {
    /// With the `as` part.
    pub span: Span,
    pub dotted: String,
    pub dotted_span: Span,
    pub alias: Option<Span>,
}

impl ImportedName {
    /// The name that the import binds.
    pub fn bound(&self) -> Span {
        let first = top_level(&self.dotted);
        self.alias.unwrap_or(Span::new(self.span.start(), self.span.start() + first.len()))
    }
}

/// A `def`, or a lambda whose body is one `return`.
#[derive(Clone, Debug)]
pub struct Function {
    pub span: Span,
    pub name: Span,
    pub decorators: Vec<Expr>,
    pub parameters: Vec<Parameter>,
    pub annotations: Vec<Expr>,
    pub body: Block,
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: Span,
    /// 1 for `*args`, 2 for `**kwargs`.
    pub stars: usize,
    pub default: Option<Expr>,
}

#[derive(Clone, Debug)]
pub struct Class {
    pub name: Span,
    pub decorators: Vec<Expr>,
    pub bases: Vec<Expr>,
    pub body: Block,
}

/// The span leaves out parentheses around the expression.
#[derive(Clone, Debug)]
pub struct Expr {
    pub span: Span,
    pub kind: ExprKind,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Name,
    Literal(Literal),
    Attribute(Box<Expr>, Span),
    Call(Box<Call>),
    Subscript(Box<[Expr; 2]>),
    Not(Box<Expr>),
    And(Box<[Expr; 2]>),
    Or(Box<[Expr; 2]>),
    Compare(Comparison, Box<[Expr; 2]>),
    /// Arithmetic, and the comparisons that have no variant of their own.
    Operation(Operator, Box<[Expr]>),
    /// The test, the value if it holds, and the other value.
    Conditional(Box<[Expr; 3]>),
    /// A tuple, list or set.
    Sequence(Box<[Expr]>),
    Dict(Box<[Entry]>),
    Lambda(Box<Function>),
    Comprehension(Box<Comprehension>),
    Walrus(Span, Box<Expr>),
    Other(Box<[Expr]>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Equal,
    NotEqual,
    In,
    NotIn,
}

/// `key: value`, or with no key `**value`.
#[derive(Clone, Debug)]
pub struct Entry {
    pub span: Span,
    pub key: Option<Expr>,
    pub value: Expr,
    /// The value with its parentheses.
    pub written: Span,
}

#[derive(Clone, Debug)]
pub struct Comprehension {
    /// Each `for target in value`, and with no target each `if value`.
    pub clauses: Vec<(Option<Expr>, Expr)>,
    pub result: Expr,
}

#[derive(Clone, Debug)]
pub struct Call {
    pub span: Span,
    pub callee: Expr,
    pub parentheses: Span,
    pub arguments: Box<[Argument]>,
}

#[derive(Clone, Debug)]
pub struct Argument {
    pub span: Span,
    pub passed: Passed,
    pub value: Expr,
    /// The value with its parentheses.
    pub written: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passed {
    Position,
    Keyword(Span),
    Star,
    DoubleStar,
}

impl Argument {
    pub fn keyword<'t>(&self, text: &'t str) -> Option<&'t str> {
        match self.passed {
            Passed::Keyword(name) => Some(name.of(text)),
            _ => None,
        }
    }
}

impl fmt::Debug for Stmt {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_tuple("Stmt").field(&self.span).field(self.kind()).finish()
    }
}

impl Stmt {
    pub fn new(span: Span, kind: StmtKind) -> Self {
        Self { span, kind: Box::new(kind).into(), folded: None }
    }

    pub fn folded(span: Span, folded: Folded) -> Self {
        Self { span, kind: OnceLock::new(), folded: Some(folded) }
    }

    /// A folded statement is parsed now.
    pub fn kind(&self) -> &StmtKind {
        self.kind.get_or_init(|| Box::new(self.folded.as_ref().map_or(StmtKind::Other(Box::default()), Folded::parse)))
    }

    /// As `kind`, but None where it takes no parse to see that the statement starts with none of these keywords.
    pub fn kind_if(&self, keywords: &[&str]) -> Option<&StmtKind> {
        let is_other = |folded: &Folded| self.kind.get().is_none() && !keywords.contains(&folded.keyword());
        (!self.folded.as_ref().is_some_and(is_other)).then(|| self.kind())
    }

    /// The header of a function, while that takes no parse to tell.
    pub fn folded_header(&self) -> Option<Span> {
        self.folded.as_ref().filter(|folded| folded.keyword() == "def").map(Folded::header)
    }

    /// The name of a function whose definition evaluates only constants, if its outline shows that.
    pub fn idle_definition(&self) -> Option<Span> {
        self.folded.as_ref()?.idle_definition()
    }

    pub fn into_kind(self) -> Option<StmtKind> {
        self.kind.into_inner().map(|kind| *kind)
    }

    /// In the order of the text.
    pub fn blocks(&self) -> impl DoubleEndedIterator<Item = &Block> {
        let (first, arms, last): (_, &[Arm], _) = match self.kind() {
            StmtKind::Function(function) => (Some(&function.body), &[], [None; 2]),
            StmtKind::Class(class) => (Some(&class.body), &[], [None; 2]),
            StmtKind::If(arms) | StmtKind::Match { cases: arms, .. } => (None, arms, [None; 2]),
            StmtKind::Loop { body, otherwise, .. } => (Some(body), &[], [Some(otherwise), None]),
            StmtKind::Try { body, handlers, otherwise, finally } => {
                (Some(body), handlers, [Some(otherwise), Some(finally)])
            }
            StmtKind::With { body, .. } => (Some(body), &[], [None; 2]),
            _ => (None, &[], [None; 2]),
        };
        first.into_iter().chain(arms.iter().map(|arm| &arm.body)).chain(last.into_iter().flatten())
    }

    pub fn is_simple(&self) -> bool {
        self.blocks().next().is_none()
    }

    /// The expressions of the statement itself, targets included, without those of its blocks.
    pub fn expressions(&self) -> Few<&Expr> {
        fn tests(arms: &[Arm]) -> impl Iterator<Item = &Expr> {
            arms.iter().filter_map(|arm| arm.test.as_ref())
        }
        match self.kind() {
            StmtKind::Expr(value) => smallvec![value],
            StmtKind::Assign { targets, value, annotation } => {
                targets.iter().chain(annotation.as_deref()).chain(value).collect()
            }
            StmtKind::Update { target, value } => smallvec![target, value],
            StmtKind::Function(function) => function.header().collect(),
            StmtKind::Class(class) => class.decorators.iter().chain(&class.bases).collect(),
            StmtKind::If(arms) | StmtKind::Try { handlers: arms, .. } => tests(arms).collect(),
            StmtKind::Match { subject, cases } => [subject].into_iter().chain(tests(cases)).collect(),
            StmtKind::Loop { target, head, .. } => target.as_deref().into_iter().chain([&**head]).collect(),
            StmtKind::With { items, .. } => {
                items.iter().flat_map(|(value, target)| [value].into_iter().chain(target)).collect()
            }
            StmtKind::Return(value) => value.iter().collect(),
            StmtKind::Raise(values) | StmtKind::Delete(values) | StmtKind::Other(values) => values.iter().collect(),
            StmtKind::Import(_) | StmtKind::Break | StmtKind::Continue => Few::new(),
            StmtKind::Global(_) | StmtKind::Nonlocal(_) => Few::new(),
        }
    }

    /// The call that is the whole of this statement.
    pub fn as_call(&self) -> Option<&Call> {
        match self.kind() {
            StmtKind::Expr(value) => value.as_call(),
            _ => None,
        }
    }

    pub fn as_import(&self) -> Option<&Import> {
        match self.kind_if(&["import", "from"])? {
            StmtKind::Import(import) => Some(import),
            _ => None,
        }
    }
}

/// Whether the first of these arms can go once it does nothing: no later arm could run in its place.
pub fn excludes_rest(arms: &[Arm], text: &str) -> bool {
    fn case<'e>(test: &'e Expr, text: &'e str, may_have_more: bool) -> Option<(&'e str, &'e str)> {
        match &test.kind {
            ExprKind::Compare(Comparison::Equal, sides) if sides[0].is_plain() => {
                Some((sides[0].span.of(text), sides[1].as_str()?))
            }
            ExprKind::And(sides) if may_have_more => case(&sides[0], text, true),
            _ => None,
        }
    }
    let Some((subject, own)) = arms.first().and_then(|first| case(first.test.as_ref()?, text, false)) else {
        return false;
    };
    arms[1..].iter().all(|arm| {
        arm.test
            .as_ref()
            .and_then(|test| case(test, text, true))
            .is_some_and(|(other, value)| other == subject && value != own)
    })
}

/// Every statement of a block at any depth, outer ones first.
pub fn statements(block: &[Stmt]) -> impl Iterator<Item = &Stmt> {
    let mut pending: Vec<&Stmt> = block.iter().rev().collect();
    std::iter::from_fn(move || {
        let next = pending.pop()?;
        pending.extend(next.blocks().flatten().rev());
        Some(next)
    })
}

/// The statements of a block that one of the sorted spans reaches into.
pub fn touched<'b>(mut block: &'b [Stmt], mut spans: &[Span]) -> impl Iterator<Item = &'b Stmt> {
    std::iter::from_fn(move || {
        loop {
            spans = &spans
                [spans.partition_point(|span| block.first().is_none_or(|next| span.end() <= next.span.start()))..];
            let span = spans.first()?;
            let (statement, rest) = block[block.partition_point(|it| it.span.end() <= span.start())..].split_first()?;
            if statement.span.start() < span.end() {
                block = rest;
                return Some(statement);
            }
            block = &block[block.len() - rest.len() - 1..];
        }
    })
}

/// As [`statements`], but only those that one of the sorted spans reaches into.
pub fn statements_at<'b>(block: &'b [Stmt], spans: &[Span]) -> Vec<&'b Stmt> {
    fn gather<'b>(block: &'b [Stmt], spans: &[Span], found: &mut Vec<&'b Stmt>) {
        for statement in touched(block, spans) {
            found.push(statement);
            statement.blocks().for_each(|inner| gather(inner, spans, found));
        }
    }
    let mut found = Vec::new();
    gather(block, spans, &mut found);
    found
}

pub fn block_span(block: &[Stmt]) -> Span {
    block
        .first()
        .zip(block.last())
        .map_or(Span::default(), |(first, last)| Span::new(first.span.start(), last.span.end()))
}

impl Function {
    /// What is evaluated where the function is defined.
    pub fn header(&self) -> impl Iterator<Item = &Expr> {
        let defaults = self.parameters.iter().filter_map(|parameter| parameter.default.as_ref());
        self.decorators.iter().chain(defaults).chain(&self.annotations)
    }
}

impl Expr {
    pub fn children(&self) -> Few<&Expr> {
        match &self.kind {
            ExprKind::Name | ExprKind::Literal(_) => Few::new(),
            ExprKind::Attribute(inner, _) | ExprKind::Not(inner) | ExprKind::Walrus(_, inner) => smallvec![&**inner],
            ExprKind::Call(call) => {
                [&call.callee].into_iter().chain(call.arguments.iter().map(|argument| &argument.value)).collect()
            }
            ExprKind::Subscript(pair) | ExprKind::And(pair) | ExprKind::Or(pair) | ExprKind::Compare(_, pair) => {
                pair.iter().collect()
            }
            ExprKind::Conditional(parts) => parts.iter().collect(),
            ExprKind::Operation(_, parts) | ExprKind::Sequence(parts) | ExprKind::Other(parts) => {
                parts.iter().collect()
            }
            ExprKind::Dict(entries) => {
                entries.iter().flat_map(|entry| entry.key.iter().chain([&entry.value])).collect()
            }
            ExprKind::Lambda(function) => {
                function.header().chain(function.body.iter().flat_map(Stmt::expressions)).collect()
            }
            ExprKind::Comprehension(inner) => {
                let clauses = inner.clauses.iter().flat_map(|(target, value)| target.iter().chain([value]));
                clauses.chain([&inner.result]).collect()
            }
        }
    }

    /// This expression and all those inside it, outer ones first.
    pub fn descendants(&self) -> impl Iterator<Item = &Expr> {
        let mut pending: Few<_> = smallvec![self];
        std::iter::from_fn(move || {
            let next = pending.pop()?;
            pending.extend(next.children().into_iter().rev());
            Some(next)
        })
    }

    /// The names of `a.b.c`, if the expression is such a chain.
    pub fn dotted(&self) -> Option<Few<Span>> {
        match &self.kind {
            ExprKind::Name => Some(smallvec![self.span]),
            ExprKind::Attribute(owner, name) => {
                let mut parts = owner.dotted()?;
                parts.push(*name);
                Some(parts)
            }
            _ => None,
        }
    }

    pub fn as_call(&self) -> Option<&Call> {
        match &self.kind {
            ExprKind::Call(call) => Some(call),
            _ => None,
        }
    }

    pub fn as_literal(&self) -> Option<&Literal> {
        match &self.kind {
            ExprKind::Literal(literal) => Some(literal),
            _ => None,
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        self.as_literal()?.as_str()
    }

    /// Whether evaluating it visibly runs no code and binds no name.
    pub fn is_plain(&self) -> bool {
        self.descendants().all(|part| match &part.kind {
            ExprKind::Call(_) | ExprKind::Walrus(..) | ExprKind::Comprehension(_) => false,
            ExprKind::Operation(operator, _) => !operator.suspends(),
            _ => true,
        })
    }
}
