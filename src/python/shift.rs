//! Moves lowered statements to another place in a text.

use super::ast::{Arm, Block, Expr, ExprKind, Function, Passed, Stmt, StmtKind};
use super::text::Span;

#[derive(Clone, Copy)]
pub struct Shift(pub isize);

impl Shift {
    pub fn span(self, span: &mut Span) {
        (span.start, span.end) = (span.start.saturating_add_signed(self.0), span.end.saturating_add_signed(self.0));
    }

    pub fn block(self, block: &mut Block) {
        block.iter_mut().for_each(|statement| self.statement(statement));
    }

    fn spans<'a>(self, spans: impl IntoIterator<Item = &'a mut Span>) {
        spans.into_iter().for_each(|span| self.span(span));
    }

    fn expressions<'a>(self, expressions: impl IntoIterator<Item = &'a mut Expr>) {
        expressions.into_iter().for_each(|expression| self.expression(expression));
    }

    fn statement(self, statement: &mut Stmt) {
        self.span(&mut statement.span);
        match &mut statement.kind {
            StmtKind::Expr(value) => self.expression(value),
            StmtKind::Assign { targets, value, annotation } => {
                self.expressions(targets.iter_mut().chain(value).chain(annotation.as_deref_mut()))
            }
            StmtKind::Update { target, value } => self.expressions([target, value]),
            StmtKind::Import(import) => {
                self.spans(import.from.as_mut().map(|from| &mut from.span));
                for name in &mut import.names {
                    self.spans([&mut name.span, &mut name.dotted_span].into_iter().chain(&mut name.alias));
                }
            }
            StmtKind::Function(function) => return self.function(function),
            StmtKind::Class(class) => {
                self.span(&mut class.name);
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
            self.span(&mut parameter.name);
            self.expressions(&mut parameter.default);
        }
        self.block(&mut function.body);
    }

    fn expression(self, expression: &mut Expr) {
        self.span(&mut expression.span);
        match &mut expression.kind {
            ExprKind::Name | ExprKind::Literal(_) => {}
            ExprKind::Attribute(inner, name) | ExprKind::Walrus(name, inner) => {
                self.span(name);
                self.expression(inner);
            }
            ExprKind::Not(inner) => self.expression(inner),
            ExprKind::Call(call) => {
                self.spans([&mut call.span, &mut call.parentheses]);
                self.expression(&mut call.callee);
                for argument in &mut call.arguments {
                    self.spans([&mut argument.span, &mut argument.written]);
                    self.expression(&mut argument.value);
                    if let Passed::Keyword(name) = &mut argument.passed {
                        self.span(name);
                    }
                }
            }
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

impl Stmt {
    /// In the order of the text.
    pub fn blocks_mut(&mut self) -> Vec<&mut Block> {
        match &mut self.kind {
            StmtKind::Function(function) => vec![&mut function.body],
            StmtKind::Class(class) => vec![&mut class.body],
            StmtKind::If(arms) | StmtKind::Match { cases: arms, .. } => {
                arms.iter_mut().map(|arm| &mut arm.body).collect()
            }
            StmtKind::Loop { body, otherwise, .. } => vec![body, otherwise],
            StmtKind::Try { body, handlers, otherwise, finally } => [body]
                .into_iter()
                .chain(handlers.iter_mut().map(|arm| &mut arm.body))
                .chain([otherwise, finally])
                .collect(),
            StmtKind::With { body, .. } => vec![body],
            _ => Vec::new(),
        }
    }
}
