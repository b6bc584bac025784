use tree_sitter::Node;

use super::Lowering;
use crate::base::text::Span;
use crate::syntax::ast::{
    Argument, Call, Comparison, Comprehension, Entry, Expr, ExprKind, Function, Passed, Stmt,
    StmtKind,
};
use crate::syntax::lexical::is_open_string;
use crate::syntax::literal::Literal;
use crate::syntax::parse::{NodeExt, Operator};

impl Lowering<'_> {
    pub(super) fn expressions(&mut self, parent: Node) -> Box<[Expr]> {
        parent
            .parts()
            .into_iter()
            .map(|child| self.expression(child))
            .collect()
    }

    pub(super) fn field(&mut self, parent: Node, name: &str) -> Expr {
        match parent.field(name) {
            Some(child) => self.expression(child),
            None => Expr {
                span: Span::at(parent.start_byte()),
                kind: ExprKind::Other(Box::default()),
            },
        }
    }

    fn sides(&mut self, node: Node) -> Box<[Expr; 2]> {
        Box::new([self.field(node, "left"), self.field(node, "right")])
    }

    pub(super) fn expression(&mut self, node: Node) -> Expr {
        let node = node.unparenthesized();
        if node.kind_name() == "string" && is_open_string(node.span().of(self.text)) {
            self.refuse(node.start_byte(), "this string is not closed on its line");
        }
        let operator = || node.field("operator").map(Operator::of).unwrap_or_default();
        let kind = match node.kind_name() {
            "identifier" => ExprKind::Name,
            "attribute" => {
                let name = node.field("attribute").unwrap_or(node).span();
                ExprKind::Attribute(Box::new(self.field(node, "object")), name)
            }
            "dotted_name" | "member_type" => return self.chain(node),
            "type" if node.named_child_count() == 1 => {
                return self.expression(node.named_child(0).unwrap_or(node));
            }
            "call" => {
                let list = node.field("arguments").unwrap_or(node);
                let (callee, arguments) = (self.field(node, "function"), self.arguments(list));
                ExprKind::Call(Box::new(Call {
                    span: node.span(),
                    callee,
                    parentheses: list.span(),
                    arguments,
                }))
            }
            "subscript" => {
                let mut keys: Vec<Expr> = node
                    .fields("subscript")
                    .into_iter()
                    .map(|key| self.expression(key))
                    .collect();
                let key = if keys.len() == 1 {
                    keys.remove(0)
                } else {
                    let span = keys.first().map_or(node.span(), |first| {
                        Span::new(first.span.start(), node.end_byte())
                    });
                    Expr {
                        span,
                        kind: ExprKind::Sequence(keys.into()),
                    }
                };
                ExprKind::Subscript(Box::new([self.field(node, "value"), key]))
            }
            "not_operator" => ExprKind::Not(Box::new(self.field(node, "argument"))),
            "boolean_operator" if operator().as_str() == "and" => ExprKind::And(self.sides(node)),
            "boolean_operator" => ExprKind::Or(self.sides(node)),
            "binary_operator" => ExprKind::Operation(operator(), self.expressions(node)),
            "comparison_operator" => self.comparison(node),
            "conditional_expression" => {
                match Box::<[Expr; 3]>::try_from(self.expressions(node)).map(|parts| *parts) {
                    Ok([then, test, otherwise]) => {
                        ExprKind::Conditional(Box::new([test, then, otherwise]))
                    }
                    Err(parts) => ExprKind::Other(parts),
                }
            }
            "tuple" | "list" | "set" | "expression_list" | "pattern_list" | "tuple_pattern"
            | "list_pattern" | "list_splat_pattern" => ExprKind::Sequence(self.expressions(node)),
            "dictionary" => ExprKind::Dict(
                node.parts()
                    .into_iter()
                    .map(|entry| self.entry(entry))
                    .collect(),
            ),
            "lambda" if node.named_child_count() > 0 => self.lambda(node),
            "list_comprehension"
            | "set_comprehension"
            | "dictionary_comprehension"
            | "generator_expression" => self.comprehension(node),
            "named_expression" => ExprKind::Walrus(
                node.field("name").unwrap_or(node).span(),
                Box::new(self.field(node, "value")),
            ),
            kind @ ("await" | "yield") => {
                self.has_yielded |= kind == "yield";
                ExprKind::Operation(Operator::of(node), self.expressions(node))
            }
            "slice" => self.slice(node),
            kind => match Literal::of(node, self.text) {
                Some(literal) => ExprKind::Literal(literal),
                // A misread star was shown to the parser as a plus.
                None if kind == "unary_operator" && !node.span().of(self.text).starts_with('*') => {
                    ExprKind::Operation(operator(), self.expressions(node))
                }
                None if kind == "string" => {
                    let fields = node
                        .parts()
                        .into_iter()
                        .filter(|part| part.kind_name() == "interpolation");
                    ExprKind::Other(fields.map(|field| self.expression(field)).collect())
                }
                None => ExprKind::Other(self.expressions(node)),
            },
        };
        Expr {
            span: node.span(),
            kind,
        }
    }

    fn chain(&mut self, node: Node) -> Expr {
        let parts = node.parts();
        let Some((&first, rest)) = parts.split_first() else {
            return Expr {
                span: node.span(),
                kind: ExprKind::Other(Box::default()),
            };
        };
        rest.iter()
            .fold(self.expression(first), |owner, name| Expr {
                span: Span::new(node.start_byte(), name.end_byte()),
                kind: ExprKind::Attribute(Box::new(owner), name.span()),
            })
    }

    fn slice(&mut self, node: Node) -> ExprKind {
        let mut parts = [None, None, None];
        let mut colons = 0;
        for child in node.children(&mut node.walk()) {
            if child.kind_name() == ":" {
                colons += 1;
            } else if !child.is_extra()
                && let Some(part) = parts.get_mut(colons)
            {
                *part = Some(self.expression(child));
            }
        }
        ExprKind::Slice(Box::new(parts))
    }

    fn comparison(&mut self, node: Node) -> ExprKind {
        if node.parts().len() > 2 {
            let operators = node
                .children_by_field_name("operators", &mut node.walk())
                .map(Operator::of)
                .collect();
            return ExprKind::Chain(operators, self.expressions(node));
        }
        let operator = node
            .field("operators")
            .map(Operator::of)
            .unwrap_or_default();
        let comparison = match operator.as_str() {
            "==" | "is" => Comparison::Equal,
            "!=" | "is not" => Comparison::NotEqual,
            "in" => Comparison::In,
            "not in" => Comparison::NotIn,
            _ => return ExprKind::Operation(operator, self.expressions(node)),
        };
        match self.expressions(node).try_into() {
            Ok(sides) => ExprKind::Compare(comparison, sides),
            Err(parts) => ExprKind::Other(parts),
        }
    }

    fn entry(&mut self, node: Node) -> Entry {
        let value = node
            .field("value")
            .or_else(|| node.parts().pop())
            .unwrap_or(node);
        let key = node.field("key").map(|key| self.expression(key));
        Entry {
            span: node.span(),
            key,
            value: self.expression(value),
            written: value.span(),
        }
    }

    fn lambda(&mut self, node: Node) -> ExprKind {
        let (parameters, annotations) = self.parameters(node);
        let result = self.field(node, "body");
        let body = vec![Stmt::new(result.span, StmtKind::Return(Some(result)))];
        let (span, name) = (node.span(), Span::at(node.start_byte()));
        ExprKind::Lambda(Box::new(Function {
            span,
            name,
            decorators: Vec::new(),
            parameters,
            annotations,
            is_generator: false,
            body,
        }))
    }

    fn comprehension(&mut self, node: Node) -> ExprKind {
        let mut clauses = Vec::new();
        for clause in node.parts() {
            match clause.kind_name() {
                "for_in_clause" => clauses.push((
                    Some(self.field(clause, "left")),
                    self.field(clause, "right"),
                )),
                "if_clause" => clauses.extend(
                    self.expressions(clause)
                        .into_iter()
                        .map(|test| (None, test)),
                ),
                _ => {}
            }
        }
        ExprKind::Comprehension(Box::new(Comprehension {
            clauses,
            result: self.field(node, "body"),
        }))
    }

    pub(super) fn arguments(&mut self, list: Node) -> Box<[Argument]> {
        let nodes = if list.kind_name() == "generator_expression" {
            vec![list]
        } else {
            list.parts()
        };
        let mut arguments: Vec<Argument> = Vec::with_capacity(nodes.len());
        let mut keywords = Vec::new();
        for node in nodes {
            let inner = || node.parts().pop().unwrap_or(node);
            let (passed, value) = match node.kind_name() {
                "keyword_argument" => (
                    Passed::Keyword(node.field("name").unwrap_or(node).span()),
                    inner(),
                ),
                "dictionary_splat" => (Passed::DoubleStar, inner()),
                // A misread star was shown to the parser as a plus, so the text decides.
                _ if node.span().of(self.text).starts_with('*') => (Passed::Star, node),
                _ => (Passed::Position, node),
            };
            match passed {
                Passed::Keyword(name) if keywords.contains(&name.of(self.text)) => {
                    self.refuse(name.start(), "a keyword argument is repeated");
                }
                Passed::Keyword(name) => keywords.push(name.of(self.text)),
                Passed::Position if !keywords.is_empty() => {
                    self.refuse(
                        node.start_byte(),
                        "a positional argument follows a keyword argument",
                    );
                }
                _ => {}
            }
            arguments.push(Argument {
                span: node.span(),
                passed,
                value: self.expression(value),
                written: value.span(),
            });
        }
        arguments.into()
    }
}
