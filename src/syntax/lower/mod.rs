//! Turns a tree-sitter tree into the owned form of [`super::ast`].

mod expressions;

use smallvec::{SmallVec, smallvec};
use tree_sitter::Node;

use super::ast::{
    Arm, Block, Class, Expr, ExprKind, Function, Import, ImportedName, ModuleName, Parameter, Stmt,
    StmtKind, block_span,
};
use crate::base::text::Span;
use crate::syntax::parse::{NodeExt, Syntax, SyntaxError};

/// Fails on the invalid Python that the grammar lets through.
pub fn lower(syntax: &Syntax) -> Result<Block, SyntaxError> {
    let mut lowering = Lowering {
        text: syntax.text,
        has_yielded: false,
        error: None,
    };
    let body = lowering.statements(syntax.root());
    if let Some(error) = lowering.error {
        return Err(error);
    }
    super::line_rules::check(syntax.text, &body)?;
    Ok(body)
}

/// Whether a text is valid Python.
pub fn check(text: &str) -> Result<(), SyntaxError> {
    lower(&Syntax::parse(text)?).map(drop)
}

struct Lowering<'s> {
    text: &'s str,
    /// The function that is being read has a `yield`.
    has_yielded: bool,
    error: Option<SyntaxError>,
}

impl Lowering<'_> {
    fn refuse(&mut self, offset: usize, cause: &str) {
        self.error.get_or_insert_with(|| SyntaxError {
            span: Span::at(offset),
            cause: cause.into(),
        });
    }

    fn statements(&mut self, node: Node) -> Block {
        node.parts()
            .into_iter()
            .map(|child| self.statement(child))
            .collect()
    }

    /// The block of a compound statement or of one of its clauses.
    fn body(&mut self, owner: Node) -> Block {
        let block = owner
            .parts()
            .into_iter()
            .find(|child| child.kind_name() == "block");
        let body = block
            .map(|block| self.statements(block))
            .unwrap_or_default();
        if body.is_empty() {
            self.refuse(owner.start_byte(), "an indented block is missing");
        }
        body
    }

    fn clause(&mut self, owner: Node, kind: &str) -> Block {
        let clause = owner
            .parts()
            .into_iter()
            .find(|child| child.kind_name() == kind);
        clause.map(|clause| self.body(clause)).unwrap_or_default()
    }

    fn statement(&mut self, node: Node) -> Stmt {
        let names = || node.parts().into_iter().map(NodeExt::span).collect();
        let kind = match node.kind_name() {
            "expression_statement" => self.expression_statement(node),
            "import_statement" | "import_from_statement" | "future_import_statement" => {
                StmtKind::Import(self.import(node))
            }
            "function_definition" | "class_definition" => self.definition(node, Vec::new()),
            "decorated_definition" => {
                let decorators = node
                    .parts()
                    .into_iter()
                    .filter(|child| child.kind_name() == "decorator");
                let decorators = decorators
                    .flat_map(|decorator| self.expressions(decorator))
                    .collect();
                self.definition(node.field("definition").unwrap_or(node), decorators)
            }
            "if_statement" => {
                let clauses = [node].into_iter().chain(node.fields("alternative"));
                StmtKind::If(clauses.map(|clause| self.if_arm(clause)).collect())
            }
            "match_statement" => {
                let subjects = node
                    .fields("subject")
                    .into_iter()
                    .map(|subject| self.expression(subject))
                    .collect();
                let cases = node.field("body").map(NodeExt::parts).unwrap_or_default();
                StmtKind::Match {
                    subject: Expr {
                        span: node.span(),
                        kind: ExprKind::Other(subjects),
                    },
                    cases: cases.into_iter().map(|case| self.case(case)).collect(),
                }
            }
            "for_statement" | "while_statement" => StmtKind::Loop {
                target: node
                    .field("left")
                    .map(|target| Box::new(self.expression(target))),
                head: Box::new(self.field(
                    node,
                    if node.kind_name() == "for_statement" {
                        "right"
                    } else {
                        "condition"
                    },
                )),
                body: self.body(node),
                otherwise: self.clause(node, "else_clause"),
            },
            "try_statement" => {
                let handlers = node
                    .parts()
                    .into_iter()
                    .filter(|child| child.kind_name().starts_with("except"));
                StmtKind::Try {
                    body: self.body(node),
                    handlers: handlers.map(|handler| self.handler(handler)).collect(),
                    otherwise: self.clause(node, "else_clause"),
                    finally: self.clause(node, "finally_clause"),
                }
            }
            "with_statement" => {
                let clauses = node
                    .parts()
                    .into_iter()
                    .filter(|child| child.kind_name() == "with_clause");
                let values = clauses
                    .flat_map(NodeExt::parts)
                    .filter_map(|item| item.field("value"));
                StmtKind::With {
                    items: values.map(|value| self.aliased(value)).collect(),
                    body: self.body(node),
                }
            }
            "return_statement" => StmtKind::Return(self.expressions(node).into_iter().next_back()),
            "raise_statement" => StmtKind::Raise(self.expressions(node)),
            "break_statement" => StmtKind::Break,
            "continue_statement" => StmtKind::Continue,
            "global_statement" => StmtKind::Global(names()),
            "nonlocal_statement" => StmtKind::Nonlocal(names()),
            "delete_statement" => StmtKind::Delete(self.expressions(node)),
            "print_statement" | "exec_statement" if !node.span().of(self.text).contains(">>") => {
                self.refuse(node.start_byte(), "this is Python 2 syntax");
                StmtKind::Other(Box::default())
            }
            _ => StmtKind::Other(self.expressions(node)),
        };
        let mut statement = Stmt::new(node.span(), kind);
        // The grammar counts the comments that follow a block as part of it.
        if let Some(end) = statement
            .blocks()
            .map(|block| block_span(block).end())
            .max()
        {
            statement.span = Span::new(node.start_byte(), end.max(node.start_byte()));
        }
        statement
    }

    fn expression_statement(&mut self, node: Node) -> StmtKind {
        let [mut inner] = node.parts()[..] else {
            return StmtKind::Other(self.expressions(node));
        };
        match inner.kind_name() {
            "augmented_assignment" => StmtKind::Update {
                target: self.field(inner, "left"),
                value: self.field(inner, "right"),
            },
            "assignment" => {
                let annotation = inner
                    .field("type")
                    .map(|annotation| Box::new(self.expression(annotation)));
                let mut targets: SmallVec<_> = smallvec![self.field(inner, "left")];
                while let Some(next) = inner
                    .field("right")
                    .filter(|right| right.kind_name() == "assignment")
                {
                    targets.push(self.field(next, "left"));
                    inner = next;
                }
                StmtKind::Assign {
                    targets,
                    annotation,
                    value: inner.field("right").map(|right| self.expression(right)),
                }
            }
            _ => StmtKind::Expr(self.expression(inner)),
        }
    }

    fn dotted(&self, node: Node) -> String {
        node.parts()
            .into_iter()
            .map(|part| part.span().of(self.text))
            .collect::<Vec<_>>()
            .join(".")
    }

    fn import(&self, node: Node) -> Import {
        let from = match node.field("module_name") {
            Some(module) if module.kind_name() == "relative_import" => {
                let parts = module.parts();
                Some(ModuleName {
                    level: parts
                        .first()
                        .map_or(1, |dots| dots.span().of(self.text).matches('.').count()),
                    dotted: parts
                        .get(1)
                        .map(|&name| self.dotted(name))
                        .unwrap_or_default(),
                    span: module.span(),
                })
            }
            Some(module) => Some(ModuleName {
                level: 0,
                dotted: self.dotted(module),
                span: module.span(),
            }),
            None if node.kind_name() == "future_import_statement" => {
                node.child(1).map(|name| ModuleName {
                    level: 0,
                    dotted: "__future__".into(),
                    span: name.span(),
                })
            }
            None => None,
        };
        let name = |item: Node| {
            let dotted = item.field("name").unwrap_or(item);
            let alias = item.field("alias").map(NodeExt::span);
            ImportedName {
                span: item.span(),
                dotted: self.dotted(dotted),
                dotted_span: dotted.span(),
                alias,
            }
        };
        Import {
            from,
            names: node.fields("name").into_iter().map(name).collect(),
        }
    }

    fn definition(&mut self, node: Node, decorators: Vec<Expr>) -> StmtKind {
        let name = node.field("name").unwrap_or(node).span();
        let outer = std::mem::take(&mut self.has_yielded);
        let body = self.body(node);
        let is_generator = std::mem::replace(&mut self.has_yielded, outer);
        let generics = node
            .field("type_parameters")
            .map(|generics| self.expression(generics));
        if node.kind_name() == "class_definition" {
            let arguments = node
                .field("superclasses")
                .map(|list| self.arguments(list))
                .unwrap_or_default();
            let bases = arguments
                .into_iter()
                .map(|argument| argument.value)
                .chain(generics)
                .collect();
            return StmtKind::Class(Box::new(Class {
                name,
                decorators,
                bases,
                body,
            }));
        }
        let (parameters, mut annotations) = self.parameters(node);
        annotations.extend(generics);
        annotations.extend(
            node.field("return_type")
                .map(|returns| self.expression(returns)),
        );
        let span = Span::new(node.start_byte(), block_span(&body).end());
        StmtKind::Function(Box::new(Function {
            span,
            name,
            decorators,
            parameters,
            annotations,
            is_generator,
            body,
        }))
    }

    fn parameters(&mut self, function: Node) -> (Vec<Parameter>, Vec<Expr>) {
        let (mut parameters, mut annotations) = (Vec::new(), Vec::new());
        for node in function
            .field("parameters")
            .map(NodeExt::parts)
            .unwrap_or_default()
        {
            annotations.extend(
                node.field("type")
                    .map(|annotation| self.expression(annotation)),
            );
            let name = std::iter::successors(Some(node), |outer| outer.parts().first().copied())
                .last()
                .unwrap_or(node);
            if name.kind_name() == "identifier" {
                parameters.push(Parameter {
                    name: name.span(),
                    stars: node
                        .span()
                        .of(self.text)
                        .bytes()
                        .take_while(|&byte| byte == b'*')
                        .count(),
                    default: node.field("value").map(|default| self.expression(default)),
                });
            }
        }
        (parameters, annotations)
    }

    fn arm(&mut self, clause: Node, test: Option<Expr>, binds: Vec<Span>) -> Arm {
        let body = self.body(clause);
        Arm {
            span: Span::new(clause.start_byte(), block_span(&body).end()),
            test,
            binds,
            body,
        }
    }

    fn if_arm(&mut self, clause: Node) -> Arm {
        let test = clause.field("condition").map(|test| self.expression(test));
        self.arm(clause, test, Vec::new())
    }

    fn handler(&mut self, clause: Node) -> Arm {
        let caught = clause
            .parts()
            .into_iter()
            .find(|child| child.kind_name() != "block");
        let (test, target) = caught.map(|caught| self.aliased(caught)).unzip();
        let alias = target
            .flatten()
            .map(|target| target.span)
            .or(clause.field("alias").map(NodeExt::span));
        self.arm(clause, test, alias.into_iter().collect())
    }

    /// `value` or `value as target`.
    fn aliased(&mut self, node: Node) -> (Expr, Option<Expr>) {
        let node = node.unparenthesized();
        match node.parts()[..] {
            [value, target] if node.kind_name() == "as_pattern" => (
                self.expression(value),
                Some(self.expression(target.parts().pop().unwrap_or(target))),
            ),
            _ => (self.expression(node), None),
        }
    }

    fn case(&mut self, clause: Node) -> Arm {
        let (mut values, mut binds) = (Vec::new(), Vec::new());
        for child in clause.parts() {
            match child.kind_name() {
                "block" => {}
                "if_clause" => values.extend(self.expressions(child)),
                _ => self.pattern(child, &mut values, &mut binds),
            }
        }
        self.arm(
            clause,
            Some(Expr {
                span: clause.span(),
                kind: ExprKind::Other(values.into()),
            }),
            binds,
        )
    }

    fn pattern(&mut self, node: Node, values: &mut Vec<Expr>, binds: &mut Vec<Span>) {
        let parts = node.parts();
        let rest = match (node.kind_name(), &parts[..]) {
            ("identifier", _) | ("dotted_name", [_]) => return binds.push(node.span()),
            ("dotted_name", _) => return values.push(self.expression(node)),
            ("class_pattern", [class, rest @ ..]) => {
                values.push(self.expression(*class));
                rest
            }
            ("keyword_pattern", [_, rest @ ..]) | (_, rest) => rest,
        };
        for &part in rest {
            self.pattern(part, values, binds);
        }
    }
}
