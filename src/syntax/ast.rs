//! What outlives a parse: the statements and expressions of a file, as far as names and control flow need them.

use smallvec::{SmallVec, smallvec};

use super::lexical::top_level;
use super::literal::Literal;
use super::parse::Operator;
use crate::base::text::Span;

pub type Block = Vec<Stmt>;
/// A list that is mostly too short to be worth an allocation.
pub type Few<T> = SmallVec<[T; 6]>;

#[derive(Clone, Debug)]
pub struct Stmt {
    pub span: Span,
    kind: StmtKind,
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
        self.alias.unwrap_or(Span::new(
            self.span.start(),
            self.span.start() + first.len(),
        ))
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
    pub is_generator: bool,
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
    /// `a < b <= c`, with its signs.
    Chain(Box<[Operator]>, Box<[Expr]>),
    /// `start:stop:step`.
    Slice(Box<[Option<Expr>; 3]>),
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

impl Stmt {
    pub fn new(span: Span, kind: StmtKind) -> Self {
        Self { span, kind }
    }

    pub fn kind(&self) -> &StmtKind {
        &self.kind
    }

    /// In the order of the text.
    pub fn blocks(&self) -> impl DoubleEndedIterator<Item = &Block> {
        let (first, arms, last): (_, &[Arm], _) = match self.kind() {
            StmtKind::Function(function) => (Some(&function.body), &[], [None; 2]),
            StmtKind::Class(class) => (Some(&class.body), &[], [None; 2]),
            StmtKind::If(arms) | StmtKind::Match { cases: arms, .. } => (None, arms, [None; 2]),
            StmtKind::Loop {
                body, otherwise, ..
            } => (Some(body), &[], [Some(otherwise), None]),
            StmtKind::Try {
                body,
                handlers,
                otherwise,
                finally,
            } => (Some(body), handlers, [Some(otherwise), Some(finally)]),
            StmtKind::With { body, .. } => (Some(body), &[], [None; 2]),
            _ => (None, &[], [None; 2]),
        };
        first
            .into_iter()
            .chain(arms.iter().map(|arm| &arm.body))
            .chain(last.into_iter().flatten())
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
            StmtKind::Assign {
                targets,
                value,
                annotation,
            } => targets
                .iter()
                .chain(annotation.as_deref())
                .chain(value)
                .collect(),
            StmtKind::Update { target, value } => smallvec![target, value],
            StmtKind::Function(function) => function.header().collect(),
            StmtKind::Class(class) => class.decorators.iter().chain(&class.bases).collect(),
            StmtKind::If(arms) | StmtKind::Try { handlers: arms, .. } => tests(arms).collect(),
            StmtKind::Match { subject, cases } => {
                [subject].into_iter().chain(tests(cases)).collect()
            }
            StmtKind::Loop { target, head, .. } => {
                target.as_deref().into_iter().chain([&**head]).collect()
            }
            StmtKind::With { items, .. } => items
                .iter()
                .flat_map(|(value, target)| [value].into_iter().chain(target))
                .collect(),
            StmtKind::Return(value) => value.iter().collect(),
            StmtKind::Raise(values) | StmtKind::Delete(values) | StmtKind::Other(values) => {
                values.iter().collect()
            }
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
        match self.kind() {
            StmtKind::Import(import) => Some(import),
            _ => None,
        }
    }

    pub fn as_function(&self) -> Option<&Function> {
        match self.kind() {
            StmtKind::Function(function) => Some(function),
            _ => None,
        }
    }

    pub fn as_class(&self) -> Option<&Class> {
        match self.kind() {
            StmtKind::Class(class) => Some(class),
            _ => None,
        }
    }

    /// The target and the value, if it gives one value to one target.
    pub fn as_assignment(&self) -> Option<(&Expr, &Expr)> {
        match self.kind() {
            StmtKind::Assign {
                targets,
                value: Some(value),
                ..
            } if targets.len() == 1 => Some((&targets[0], value)),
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
    let Some((subject, own)) = arms
        .first()
        .and_then(|first| case(first.test.as_ref()?, text, false))
    else {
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

/// The last of these expressions that contains a span.
pub fn narrowest<'e>(candidates: &[&'e Expr], span: Span) -> Option<&'e Expr> {
    let around = candidates.iter().filter(|found| found.span.contains(span));
    around.max_by_key(|found| found.span.start()).copied()
}

pub fn block_span(block: &[Stmt]) -> Span {
    block
        .first()
        .zip(block.last())
        .map_or(Span::default(), |(first, last)| {
            Span::new(first.span.start(), last.span.end())
        })
}

impl Call {
    /// The argument at a position, or under a keyword.
    pub fn argument(&self, position: usize, keyword: &str, text: &str) -> Option<&Expr> {
        let mut by_position = self
            .arguments
            .iter()
            .take_while(|argument| argument.passed == Passed::Position);
        let by_keyword = || {
            self.arguments
                .iter()
                .find(|argument| argument.keyword(text) == Some(keyword))
        };
        Some(&by_position.nth(position).or_else(by_keyword)?.value)
    }

    /// Whether a `*` or `**` hides arguments.
    pub fn unpacks(&self) -> bool {
        self.arguments
            .iter()
            .any(|argument| matches!(argument.passed, Passed::Star | Passed::DoubleStar))
    }
}

impl Class {
    pub fn methods(&self) -> impl Iterator<Item = &Function> {
        self.body.iter().filter_map(Stmt::as_function)
    }
}

impl Function {
    /// Its statements at any depth, without those of the functions and classes inside it.
    pub fn own_statements(&self) -> Vec<&Stmt> {
        let mut found = Vec::new();
        let mut pending: Vec<&Stmt> = self.body.iter().rev().collect();
        while let Some(statement) = pending.pop() {
            found.push(statement);
            if !matches!(statement.kind(), StmtKind::Function(_) | StmtKind::Class(_)) {
                pending.extend(statement.blocks().flatten().rev());
            }
        }
        found
    }

    /// The annotation of the parameter with this name.
    pub fn annotation(&self, parameter: Span, text: &str) -> Option<&Expr> {
        let later = self
            .annotations
            .iter()
            .filter(|found| found.span.start() > parameter.end());
        let next = later.min_by_key(|found| found.span)?;
        (Span::new(parameter.end(), next.span.start())
            .of(text)
            .trim()
            == ":")
            .then_some(next)
    }

    /// The annotation after `->`.
    pub fn result_annotation(&self, text: &str) -> Option<&Expr> {
        let last = self.annotations.last()?;
        Span::new(self.span.start(), last.span.start())
            .of(text)
            .trim_end()
            .ends_with("->")
            .then_some(last)
    }

    /// Whether a call only makes a generator or a coroutine, and the body runs later.
    pub fn is_deferred(&self, text: &str) -> bool {
        self.is_generator || self.span.of(text).starts_with("async")
    }

    pub fn has_decorator(&self, name: &str, text: &str) -> bool {
        self.decorators
            .iter()
            .any(|decorator| decorator.span.of(text).rsplit('.').next() == Some(name))
    }

    /// What is evaluated where the function is defined.
    pub fn header(&self) -> impl Iterator<Item = &Expr> {
        let defaults = self
            .parameters
            .iter()
            .filter_map(|parameter| parameter.default.as_ref());
        self.decorators
            .iter()
            .chain(defaults)
            .chain(&self.annotations)
    }
}

impl Expr {
    pub fn children(&self) -> Few<&Expr> {
        match &self.kind {
            ExprKind::Name | ExprKind::Literal(_) => Few::new(),
            ExprKind::Attribute(inner, _) | ExprKind::Not(inner) | ExprKind::Walrus(_, inner) => {
                smallvec![&**inner]
            }
            ExprKind::Call(call) => [&call.callee]
                .into_iter()
                .chain(call.arguments.iter().map(|argument| &argument.value))
                .collect(),
            ExprKind::Subscript(pair)
            | ExprKind::And(pair)
            | ExprKind::Or(pair)
            | ExprKind::Compare(_, pair) => pair.iter().collect(),
            ExprKind::Conditional(parts) => parts.iter().collect(),
            ExprKind::Slice(parts) => parts.iter().flatten().collect(),
            ExprKind::Operation(_, parts)
            | ExprKind::Chain(_, parts)
            | ExprKind::Sequence(parts)
            | ExprKind::Other(parts) => parts.iter().collect(),
            ExprKind::Dict(entries) => entries
                .iter()
                .flat_map(|entry| entry.key.iter().chain([&entry.value]))
                .collect(),
            ExprKind::Lambda(function) => function
                .header()
                .chain(function.body.iter().flat_map(Stmt::expressions))
                .collect(),
            ExprKind::Comprehension(inner) => {
                let clauses = inner
                    .clauses
                    .iter()
                    .flat_map(|(target, value)| target.iter().chain([value]));
                clauses.chain([&inner.result]).collect()
            }
        }
    }

    /// The part that contains a span.
    pub fn child_at(&self, span: Span) -> Option<&Expr> {
        let candidate = match &self.kind {
            ExprKind::Name | ExprKind::Literal(_) => return None,
            ExprKind::Attribute(owner, _) => owner,
            ExprKind::Call(call) => {
                let mut values = call.arguments.iter().map(|argument| &argument.value);
                let argument = values.rfind(|value| value.span.start() <= span.start());
                argument.unwrap_or(&call.callee)
            }
            // A display can have thousands of items.
            ExprKind::Sequence(items) => {
                let before = items.partition_point(|item| item.span.start() <= span.start());
                items[..before].last()?
            }
            _ => return narrowest(&self.children(), span),
        };
        candidate.span.contains(span).then_some(candidate)
    }

    /// The owner and the name of `owner.name`.
    pub fn as_attribute(&self) -> Option<(&Expr, Span)> {
        match &self.kind {
            ExprKind::Attribute(owner, name) => Some((owner, *name)),
            _ => None,
        }
    }

    /// Whether it is written as a string, perhaps with escapes or fields.
    pub fn is_string(&self, text: &str) -> bool {
        match &self.kind {
            ExprKind::Literal(literal) => literal.as_str().is_some(),
            ExprKind::Other(_) => self
                .span
                .of(text)
                .trim_start_matches(['r', 'R', 'b', 'B', 'u', 'U', 'f', 'F'])
                .starts_with(['"', '\'']),
            _ => false,
        }
    }

    /// Whether it is the `*rest` of a display or of a target.
    pub fn is_starred(&self, text: &str) -> bool {
        self.span.of(text).starts_with('*')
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
