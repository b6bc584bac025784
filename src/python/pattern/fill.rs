//! Turns the statement of a pattern into that of its text: the spans, the constants and the names of modules.

use std::cell::Cell;

use super::Pattern;
use crate::python::ast::{Arm, Block, Call, Expr, ExprKind, Function, Import, Passed, StmtKind};
use crate::python::lexical::{is_blank, is_name};
use crate::python::literal::Literal;
use crate::python::text::Span;

#[derive(Clone, Copy)]
struct Fill<'a> {
    pattern: &'a Pattern<'a>,
    is_valid: &'a Cell<bool>,
}

impl Pattern<'_> {
    /// None if the text has a fault that its pattern does not show.
    pub(super) fn fill(&self, statement: &mut StmtKind) -> Option<()> {
        let is_valid = Cell::new(true);
        Fill { pattern: self, is_valid: &is_valid }.statement(statement);
        is_valid.get().then_some(())
    }

    fn literal(&self, span: Span) -> Option<Literal> {
        let code = self.code.get(span.start..span.end)?;
        let signs = &code[..code.iter().position(|byte| !b"-( ".contains(byte))?];
        let token =
            Span::new(span.start + signs.len(), span.start + code.iter().rposition(|byte| !b") ".contains(byte))? + 1);
        let source = self.origin(token).of(self.text);
        let value =
            Literal::content(source).map(|content| Literal::Str(content.into())).or_else(|| Literal::number(source));
        signs.iter().filter(|&&sign| sign == b'-').try_fold(value?, |value, _| value.negated())
    }
}

/// What the stand-in for a name stands for.
fn atom(text: &str, span: Span) -> ExprKind {
    let source = span.of(text);
    if source.ends_with(['"', '\'']) {
        return Literal::content(source)
            .map_or(ExprKind::Other(Vec::new()), |it| ExprKind::Literal(Literal::Str(it.into())));
    }
    if source.starts_with(|first: char| first == '.' || first.is_ascii_digit()) {
        return Literal::number(source).map_or(ExprKind::Other(Vec::new()), ExprKind::Literal);
    }
    source.bytes().rposition(|byte| byte == b'.').map_or(ExprKind::Name, |dot| {
        let owner = Span::new(span.start, span.start + dot);
        ExprKind::Attribute(Box::new(Expr { span: owner, kind: atom(text, owner) }), Span::new(owner.end + 1, span.end))
    })
}

impl Fill<'_> {
    fn span(self, span: &mut Span) {
        *span = self.pattern.origin(*span);
    }

    /// Where nothing but a plain name can stand.
    fn name(self, span: &mut Span) {
        self.span(span);
        if !is_name(span.of(self.pattern.text)) {
            self.is_valid.set(false);
        }
    }

    fn block(self, block: &mut Block) {
        for statement in block {
            self.span(&mut statement.span);
            statement.kind_mut().into_iter().for_each(|kind| self.statement(kind));
        }
    }

    fn spans<'a>(self, spans: impl IntoIterator<Item = &'a mut Span>) {
        spans.into_iter().for_each(|span| self.span(span));
    }

    fn expressions<'a>(self, expressions: impl IntoIterator<Item = &'a mut Expr>) {
        expressions.into_iter().for_each(|expression| self.expression(expression));
    }

    fn statement(self, statement: &mut StmtKind) {
        match statement {
            StmtKind::Expr(value) => self.expression(value),
            StmtKind::Assign { targets, value, annotation } => {
                self.expressions(targets.iter_mut().chain(value).chain(annotation.as_deref_mut()))
            }
            StmtKind::Update { target, value } => self.expressions([target, value]),
            StmtKind::Import(import) => self.import(import),
            StmtKind::Function(function) => return self.function(function),
            StmtKind::Class(class) => {
                self.name(&mut class.name);
                self.expressions(class.decorators.iter_mut().chain(&mut class.bases));
            }
            StmtKind::If(arms) | StmtKind::Try { handlers: arms, .. } => self.heads(arms),
            StmtKind::Match { subject, cases } => {
                self.expression(subject);
                self.heads(cases);
            }
            StmtKind::Loop { target, head, .. } => {
                self.expressions([&mut **head].into_iter().chain(target.as_deref_mut()))
            }
            StmtKind::With { items, .. } => {
                self.expressions(items.iter_mut().flat_map(|(value, target)| [value].into_iter().chain(target)))
            }
            StmtKind::Return(value) => self.expressions(value),
            StmtKind::Raise(values) | StmtKind::Delete(values) | StmtKind::Other(values) => self.expressions(values),
            StmtKind::Global(names) | StmtKind::Nonlocal(names) => self.spans(names),
            StmtKind::Break | StmtKind::Continue => {}
        }
        statement.blocks_mut().into_iter().for_each(|block| self.block(block));
    }

    fn import(self, import: &mut Import) {
        let dotted = |span: Span| {
            span.of(self.pattern.text).trim_start_matches(|it| it == '.' || is_blank(it)).replace(is_blank, "")
        };
        if let Some(from) = &mut import.from {
            self.span(&mut from.span);
            from.dotted = dotted(from.span);
        }
        for name in &mut import.names {
            self.spans([&mut name.span, &mut name.dotted_span].into_iter().chain(&mut name.alias));
            name.dotted = dotted(name.dotted_span);
        }
    }

    fn call(self, call: &mut Call) {
        self.spans([&mut call.span, &mut call.parentheses]);
        self.expression(&mut call.callee);
        for argument in &mut call.arguments {
            self.spans([&mut argument.span, &mut argument.written]);
            self.expression(&mut argument.value);
            if let Passed::Keyword(name) = &mut argument.passed {
                self.name(name);
            }
        }
        let keywords = || call.arguments.iter().filter_map(|argument| argument.keyword(self.pattern.text));
        if keywords().enumerate().any(|(count, keyword)| keywords().take(count).any(|earlier| earlier == keyword)) {
            self.is_valid.set(false);
        }
    }

    fn heads(self, arms: &mut [Arm]) {
        for arm in arms {
            self.spans(arm.binds.iter_mut().chain([&mut arm.span]));
            self.expressions(&mut arm.test);
        }
    }

    fn function(self, function: &mut Function) {
        self.spans([&mut function.span, &mut function.name]);
        self.expressions(function.decorators.iter_mut().chain(&mut function.annotations));
        for parameter in &mut function.parameters {
            self.name(&mut parameter.name);
            self.expressions(&mut parameter.default);
        }
        self.block(&mut function.body);
    }

    fn expression(self, expression: &mut Expr) {
        let in_pattern = expression.span;
        self.span(&mut expression.span);
        match &mut expression.kind {
            ExprKind::Name => expression.kind = atom(self.pattern.text, expression.span),
            ExprKind::Literal(Literal::None | Literal::Bool(_)) => {}
            ExprKind::Literal(literal) => match self.pattern.literal(in_pattern) {
                Some(value) => *literal = value,
                None => self.is_valid.set(false),
            },
            ExprKind::Attribute(inner, name) | ExprKind::Walrus(name, inner) => {
                self.name(name);
                self.expression(inner);
            }
            ExprKind::Not(inner) => self.expression(inner),
            ExprKind::Call(call) => self.call(call),
            ExprKind::Subscript(pair) | ExprKind::And(pair) | ExprKind::Or(pair) | ExprKind::Compare(_, pair) => {
                self.expressions(&mut **pair)
            }
            ExprKind::Conditional(parts) => self.expressions(&mut **parts),
            ExprKind::Operation(_, parts) | ExprKind::Sequence(parts) | ExprKind::Other(parts) => {
                self.expressions(parts)
            }
            ExprKind::Dict(entries) => {
                for entry in entries {
                    self.spans([&mut entry.span, &mut entry.written]);
                    self.expressions(entry.key.iter_mut().chain([&mut entry.value]));
                }
            }
            ExprKind::Lambda(function) => self.function(function),
            ExprKind::Comprehension(inner) => {
                self.expressions(inner.clauses.iter_mut().flat_map(|(target, value)| target.iter_mut().chain([value])));
                self.expression(&mut inner.result);
            }
        }
    }
}
