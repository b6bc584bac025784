//! Makes the statement of a text from that of its pattern: with its spans, its constants and its names of modules.

use std::cell::Cell;

use super::Pattern;
use crate::base::text::Span;
use crate::syntax::ast::{
    Argument, Arm, Block, Call, Class, Comprehension, Entry, Expr, ExprKind, Function, Import, ImportedName,
    ModuleName, Parameter, Passed, Stmt, StmtKind, block_span,
};
use crate::syntax::lexical::{is_blank, is_name, is_word_byte};
use crate::syntax::literal::Literal;

/// Gives the block with this span, unless it stands on the line of its header.
pub type Blocks<'a> = &'a dyn Fn(Span) -> Option<Block>;

struct Fill<'a> {
    pattern: &'a Pattern<'a>,
    blocks: Blocks<'a>,
    is_valid: Cell<bool>,
    /// While a copy of an item is made, how far before the item it stands.
    shift: Cell<usize>,
    /// How many of the repeats and parts have found their place.
    placed: Cell<usize>,
}

impl Pattern<'_> {
    /// None if the text has a fault that its pattern does not show.
    pub(super) fn fill(&self, statement: &StmtKind, blocks: Blocks) -> Option<StmtKind> {
        let fill = Fill { pattern: self, blocks, is_valid: Cell::new(true), shift: Cell::new(0), placed: Cell::new(0) };
        Some(fill.statement(statement))
            .filter(|_| fill.is_valid.get() && fill.placed.get() == self.repeats.len() + self.parts.len())
    }

    fn literal(&self, span: Span) -> Option<Literal> {
        let code = self.code.get(span.range())?;
        let signs = &code[..code.iter().position(|byte| !b"-( ".contains(byte))?];
        let token = Span::new(
            span.start() + signs.len(),
            span.start() + code.iter().rposition(|byte| !b") ".contains(byte))? + 1,
        );
        let source = self.origin(token).of(self.text);
        let value =
            Literal::content(source).map(|content| Literal::Str(content.into())).or_else(|| Literal::number(source));
        signs.iter().filter(|&&sign| sign == b'-').try_fold(value?, |value, _| value.negated())
    }
}

/// What the stand-in for a name stands for.
fn atom(text: &str, span: Span) -> ExprKind {
    let source = span.of(text);
    let literal = match source.as_bytes() {
        [.., b'"' | b'\''] => Literal::content(source).map(|content| Literal::Str(content.into())),
        [b'.' | b'0'..=b'9', ..] => Literal::number(source),
        b"None" => Some(Literal::None),
        b"True" => Some(Literal::Bool(true)),
        b"False" => Some(Literal::Bool(false)),
        bytes => {
            let Some(dot) = bytes.iter().rposition(|&byte| byte == b'.') else { return ExprKind::Name };
            let owner = Span::new(span.start(), span.start() + dot);
            let name = Span::new(owner.end() + 1, span.end());
            return ExprKind::Attribute(Box::new(Expr { span: owner, kind: atom(text, owner) }), name);
        }
    };
    literal.map_or(ExprKind::Other(Box::default()), ExprKind::Literal)
}

impl Fill<'_> {
    fn span(&self, span: Span) -> Span {
        let (origin, shift) = (self.pattern.origin(span), self.shift.get());
        Span::new(origin.start().saturating_sub(shift), origin.end().saturating_sub(shift))
    }

    /// The items of a list, with the copies that the pattern leaves out.
    fn list<T, List: FromIterator<T>>(&self, items: &[T], span: impl Fn(&T) -> Span, fill: impl Fn(&T) -> T) -> List {
        let repeats = &self.pattern.repeats;
        if repeats.is_empty() {
            return items.iter().map(fill).collect();
        }
        let mut filled = Vec::new();
        for item in items {
            if let Ok(found) = repeats.binary_search_by_key(&span(item), |repeat| repeat.item) {
                self.placed.update(|count| count + 1);
                for copy in (1..=repeats[found].copies).rev() {
                    self.shift.set(copy * (span(item).range().len() + 1));
                    filled.push(fill(item));
                }
                self.shift.set(0);
            }
            filled.push(fill(item));
        }
        filled.into_iter().collect()
    }

    fn spans(&self, spans: &[Span]) -> Vec<Span> {
        spans.iter().map(|&span| self.span(span)).collect()
    }

    fn require(&self, holds: bool) {
        self.is_valid.set(self.is_valid.get() && holds);
    }

    /// Where nothing but a plain name can stand.
    fn name(&self, span: Span) -> Span {
        let name = self.span(span);
        self.require(is_name(name.of(self.pattern.text)));
        name
    }

    fn block(&self, block: &Block) -> Block {
        let inline = |statement: &Stmt| Stmt::new(self.span(statement.span), self.statement(statement.kind()));
        let folded = block.first().and_then(|_| (self.blocks)(self.span(block_span(block))));
        folded.unwrap_or_else(|| block.iter().map(inline).collect())
    }

    fn statement(&self, statement: &StmtKind) -> StmtKind {
        match statement {
            StmtKind::Expr(value) => StmtKind::Expr(self.expression(value)),
            StmtKind::Assign { targets, value, annotation } => StmtKind::Assign {
                targets: self.expressions(targets),
                value: self.optional(value),
                annotation: annotation.as_deref().map(|annotation| self.boxed(annotation)),
            },
            StmtKind::Update { target, value } => {
                StmtKind::Update { target: self.expression(target), value: self.expression(value) }
            }
            StmtKind::Import(import) => StmtKind::Import(self.import(import)),
            StmtKind::Function(function) => StmtKind::Function(self.function(function)),
            StmtKind::Class(class) => StmtKind::Class(Box::new(Class {
                name: self.name(class.name),
                decorators: self.expressions(&class.decorators),
                bases: self.expressions(&class.bases),
                body: self.block(&class.body),
            })),
            StmtKind::If(arms) => StmtKind::If(self.arms(arms)),
            StmtKind::Match { subject, cases } => {
                StmtKind::Match { subject: self.expression(subject), cases: self.arms(cases) }
            }
            StmtKind::Loop { target, head, body, otherwise } => StmtKind::Loop {
                target: target.as_deref().map(|target| self.boxed(target)),
                head: self.boxed(head),
                body: self.block(body),
                otherwise: self.block(otherwise),
            },
            StmtKind::Try { body, handlers, otherwise, finally } => StmtKind::Try {
                body: self.block(body),
                handlers: self.arms(handlers),
                otherwise: self.block(otherwise),
                finally: self.block(finally),
            },
            StmtKind::With { items, body } => StmtKind::With {
                items: items.iter().map(|(value, target)| (self.expression(value), self.optional(target))).collect(),
                body: self.block(body),
            },
            StmtKind::Return(value) => StmtKind::Return(self.optional(value)),
            StmtKind::Raise(values) => StmtKind::Raise(self.expressions(values)),
            StmtKind::Delete(values) => StmtKind::Delete(self.expressions(values)),
            StmtKind::Other(values) => StmtKind::Other(self.expressions(values)),
            StmtKind::Global(names) => StmtKind::Global(self.spans(names)),
            StmtKind::Nonlocal(names) => StmtKind::Nonlocal(self.spans(names)),
            StmtKind::Break => StmtKind::Break,
            StmtKind::Continue => StmtKind::Continue,
        }
    }

    fn import(&self, import: &Import) -> Import {
        let dotted = |span: Span| {
            let written = span.of(self.pattern.text).trim_start_matches(|it| it == '.' || is_blank(it));
            let is_compact = written.bytes().all(|byte| byte == b'.' || is_word_byte(byte));
            if is_compact { written.into() } else { written.replace(is_blank, "") }
        };
        let module = |from: &ModuleName| {
            let span = self.span(from.span);
            ModuleName { level: from.level, dotted: dotted(span), span }
        };
        let name = |name: &ImportedName| {
            let (dotted_span, alias) = (self.span(name.dotted_span), name.alias.map(|alias| self.span(alias)));
            ImportedName { span: self.span(name.span), dotted: dotted(dotted_span), dotted_span, alias }
        };
        Import { from: import.from.as_ref().map(module), names: self.list(&import.names, |it| it.span, name) }
    }

    fn call(&self, call: &Call) -> Box<Call> {
        let argument = |argument: &Argument| Argument {
            span: self.span(argument.span),
            passed: match argument.passed {
                Passed::Keyword(name) => Passed::Keyword(self.name(name)),
                other => other,
            },
            value: self.expression(&argument.value),
            written: self.span(argument.written),
        };
        let arguments: Box<[_]> = self.list(&call.arguments, |it| it.span, argument);
        let keywords = || arguments.iter().filter_map(|argument| argument.keyword(self.pattern.text));
        let is_new = |(count, own)| keywords().take(count).all(|earlier| earlier != own);
        self.require(!self.pattern.has_real_names || keywords().enumerate().all(is_new));
        let (span, parentheses) = (self.span(call.span), self.span(call.parentheses));
        Box::new(Call { span, callee: self.expression(&call.callee), parentheses, arguments })
    }

    fn arms(&self, arms: &[Arm]) -> Vec<Arm> {
        let arm = |arm: &Arm| Arm {
            span: self.span(arm.span),
            test: self.optional(&arm.test),
            binds: self.spans(&arm.binds),
            body: self.block(&arm.body),
        };
        arms.iter().map(arm).collect()
    }

    fn function(&self, function: &Function) -> Box<Function> {
        let parameter = |it: &Parameter| Parameter {
            name: self.name(it.name),
            stars: it.stars,
            default: self.optional(&it.default),
        };
        let extent =
            |it: &Parameter| Span::new(it.name.start(), it.default.as_ref().map_or(it.name, |it| it.span).end());
        Box::new(Function {
            span: self.span(function.span),
            name: self.span(function.name),
            decorators: self.expressions(&function.decorators),
            parameters: self.list(&function.parameters, extent, parameter),
            annotations: self.expressions(&function.annotations),
            body: self.block(&function.body),
        })
    }

    fn expressions<List: FromIterator<Expr>>(&self, expressions: &[Expr]) -> List {
        self.list(expressions, |it| it.span, |it| self.expression(it))
    }

    fn optional(&self, expression: &Option<Expr>) -> Option<Expr> {
        expression.as_ref().map(|expression| self.expression(expression))
    }

    fn boxed(&self, expression: &Expr) -> Box<Expr> {
        Box::new(self.expression(expression))
    }

    fn parts<const N: usize>(&self, parts: &[Expr; N]) -> Box<[Expr; N]> {
        Box::new(parts.each_ref().map(|part| self.expression(part)))
    }

    fn entry(&self, entry: &Entry) -> Entry {
        let (span, written) = (self.span(entry.span), self.span(entry.written));
        Entry { span, key: self.optional(&entry.key), value: self.expression(&entry.value), written }
    }

    fn expression(&self, expression: &Expr) -> Expr {
        let span = self.span(expression.span);
        let kind = match &expression.kind {
            ExprKind::Name if self.pattern.parts.binary_search(&expression.span).is_ok() => {
                let part = self.pattern.parse_part(span);
                self.placed.update(|count| count + usize::from(part.is_some()));
                part.map_or(ExprKind::Name, |part| part.kind)
            }
            ExprKind::Name => atom(self.pattern.text, span),
            ExprKind::Literal(word @ (Literal::None | Literal::Bool(_))) => ExprKind::Literal(word.clone()),
            ExprKind::Literal(_) => {
                let literal = self.pattern.literal(expression.span);
                self.require(literal.is_some());
                ExprKind::Literal(literal.unwrap_or(Literal::None))
            }
            ExprKind::Attribute(owner, name) => ExprKind::Attribute(self.boxed(owner), self.name(*name)),
            ExprKind::Walrus(name, value) => ExprKind::Walrus(self.name(*name), self.boxed(value)),
            ExprKind::Not(inner) => ExprKind::Not(self.boxed(inner)),
            ExprKind::Call(call) => ExprKind::Call(self.call(call)),
            ExprKind::Subscript(pair) => ExprKind::Subscript(self.parts(pair)),
            ExprKind::And(pair) => ExprKind::And(self.parts(pair)),
            ExprKind::Or(pair) => ExprKind::Or(self.parts(pair)),
            ExprKind::Compare(comparison, pair) => ExprKind::Compare(*comparison, self.parts(pair)),
            ExprKind::Conditional(parts) => ExprKind::Conditional(self.parts(parts)),
            ExprKind::Operation(operator, parts) => ExprKind::Operation(*operator, self.expressions(parts)),
            ExprKind::Sequence(parts) => ExprKind::Sequence(self.expressions(parts)),
            ExprKind::Other(parts) => ExprKind::Other(self.expressions(parts)),
            ExprKind::Dict(entries) => ExprKind::Dict(self.list(entries, |it| it.span, |it| self.entry(it))),
            ExprKind::Lambda(function) => ExprKind::Lambda(self.function(function)),
            ExprKind::Comprehension(inner) => ExprKind::Comprehension(Box::new(Comprehension {
                clauses: inner
                    .clauses
                    .iter()
                    .map(|(target, it)| (self.optional(target), self.expression(it)))
                    .collect(),
                result: self.expression(&inner.result),
            })),
        };
        Expr { span, kind }
    }
}
