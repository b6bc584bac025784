//! What a rule looks for.

use crate::base::text::Span;
use crate::semantic::module::Module;
use crate::syntax::ast::{Expr, ExprKind, Stmt, StmtKind};
use crate::syntax::query::RuleQuery;

/// The hole for a use of the rule's API.
pub const API: &str = "api";
/// The hole for the object whose member is used.
pub const RECEIVER: &str = "self";
/// The hole for the whole site.
pub const MATCH: &str = "match";
/// The hole for the name of the function that a `return` leaves.
pub const FUNCTION: &str = "function";
/// The hole that takes anything and keeps nothing.
pub const ANYTHING: &str = "_";

#[derive(Debug)]
pub enum Pattern {
    /// Every mention of the API, imports included.
    Name,
    /// Its calls. The holes are the parameters of the old signature.
    Call,
    /// `@api` must resolve to the API, `@site` is the site, and the holes are the other captures.
    Query(RuleQuery),
    /// Any of these.
    Code(Vec<Code>),
}

impl Pattern {
    /// Whether it has code that is looked for everywhere, and not around a use of the API.
    pub fn is_free(&self) -> bool {
        matches!(self, Self::Code(all) if all.iter().any(|code| !code.has_hole(API)))
    }
}

/// One expression, assignment or `return` with `$holes`, such as `$a / $b`.
#[derive(Debug)]
pub struct Code {
    pub source: String,
    /// The source with `_` for each `$`, so that spans are those of both.
    module: Module,
}

impl Code {
    pub fn parse(source: &str) -> Result<Self, String> {
        let not_python = || format!("`{source}` is not one Python expression or assignment");
        // Python takes no `...` after a keyword argument.
        let python = source.replace('$', "_").replace(", ...)", ", **_)");
        let module = Module::parse(&python).map_err(|_| not_python())?;
        let [statement] = &module.body[..] else {
            return Err(not_python());
        };
        let is_expression = matches!(
            statement.kind(),
            StmtKind::Expr(_) | StmtKind::Update { .. }
        );
        let is_return = matches!(statement.kind(), StmtKind::Return(Some(_)));
        if !is_expression && !is_return && statement.as_assignment().is_none() {
            return Err(not_python());
        }
        Ok(Self {
            source: source.into(),
            module,
        })
    }

    pub fn statement(&self) -> &Stmt {
        &self.module.body[0]
    }

    /// None for any other statement.
    pub fn expression(&self) -> Option<&Expr> {
        match self.statement().kind() {
            StmtKind::Expr(expression) => Some(expression),
            _ => None,
        }
    }

    pub fn text(&self, span: Span) -> &str {
        span.of(&self.source)
    }

    /// The name of the hole that a part of the pattern is.
    pub fn hole(&self, part: &Expr) -> Option<&str> {
        match part.kind {
            ExprKind::Name => self.text(part.span).strip_prefix('$'),
            _ => None,
        }
    }

    pub fn holes(&self) -> Vec<&str> {
        let mut holes = Vec::new();
        for expression in self.statement().expressions() {
            holes.extend(expression.descendants().filter_map(|part| self.hole(part)));
        }
        holes
    }

    pub fn has_hole(&self, name: &str) -> bool {
        self.holes().contains(&name)
    }
}
