//! Matches a pattern such as `$api($x, ...)[0]` against a file's code.

use std::rc::Rc;

use super::holes::Holes;
use crate::base::sources::FileId;
use crate::base::text::Span;
use crate::infer::context::Infer;
use crate::infer::value::{InFile, Value};

use crate::pack::pattern::{ANYTHING, API, Code, FUNCTION, MATCH};
use crate::pack::plan::Planned;
use crate::semantic::module::Module;
use crate::syntax::arguments::Bound;
use crate::syntax::ast::{Call, Expr, ExprKind, Passed, Stmt, StmtKind};
use crate::syntax::query::NodeKind;
use crate::syntax::signature::Signature;

#[derive(Clone, Copy)]
pub struct Search<'a, 'p> {
    pub infer: &'a Infer<'p>,
    pub planned: &'a Planned<'p>,
    pub file: FileId,
    pub module: &'p Module,
    pub code: &'a Code,
}

/// The span that a pattern has matched, and its holes.
pub type Found<'p> = (Span, Holes<'p>);

impl<'p> Search<'_, 'p> {
    /// The innermost match around a place. `$api` and `$match` must be the very code that `given` has for them.
    pub fn around(self, inner: Span, given: &Holes<'p>) -> Option<Found<'p>> {
        let is_bare = self
            .code
            .expression()
            .is_some_and(|whole| self.code.hole(whole) == Some(MATCH));
        if self.code.expression().is_none() || is_bare {
            return self.statement(self.module.place(inner)?.statement(), given);
        }
        self.module
            .expressions_at(inner)
            .into_iter()
            .rev()
            .find_map(|outer| self.expression(outer, given))
    }

    /// All matches inside a span.
    pub fn within(self, outer: Span) -> Vec<Found<'p>> {
        self.within_given(outer, &Holes::default())
    }

    pub fn within_given(self, outer: Span, given: &Holes<'p>) -> Vec<Found<'p>> {
        let Some(root) = self.code.expression() else {
            let statements = self
                .module
                .statements()
                .filter(|statement| outer.contains(statement.span));
            return statements
                .filter_map(|statement| self.statement(statement, given))
                .collect();
        };
        let mut found = Vec::new();
        for &node in self.candidates(root).iter() {
            if outer.contains(node.span) {
                found.extend(self.expression(node, given));
            }
        }
        found
    }

    /// The expressions of the file that are of the same kind as the root of the pattern.
    fn candidates(self, root: &Expr) -> Rc<[&'p Expr]> {
        if self.library_name(root).is_some() {
            let uses = self.infer.uses(self.file);
            let spans: Vec<Span> = uses.iter().map(|used| used.reference.span()).collect();
            return self.module.expressions(&spans).into();
        }
        let kind = match &root.kind {
            ExprKind::Call(_) => NodeKind::Call,
            ExprKind::Attribute(..) => NodeKind::Attribute,
            _ => NodeKind::Operation,
        };
        self.infer.nodes(self.file, kind)
    }

    pub fn expression(self, node: &'p Expr, given: &Holes<'p>) -> Option<Found<'p>> {
        let mut holes = given.clone();
        self.fits(self.code.expression()?, node, &mut holes)
            .then_some((node.span, holes))
    }

    pub fn statement(self, statement: &'p Stmt, given: &Holes<'p>) -> Option<Found<'p>> {
        let mut holes = given.clone();
        let own = self.code.statement();
        let (wanted, found) = match (own.kind(), statement.kind()) {
            (StmtKind::Expr(wanted), StmtKind::Expr(node)) => {
                return self
                    .fits(wanted, node, &mut holes)
                    .then_some((statement.span, holes));
            }
            (StmtKind::Return(Some(wanted)), StmtKind::Return(Some(node))) => {
                holes.fill_written(
                    FUNCTION,
                    None,
                    self.module.function_at(statement.span)?.name,
                );
                return self
                    .fits(wanted, node, &mut holes)
                    .then_some((statement.span, holes));
            }
            (
                StmtKind::Update { target, value },
                StmtKind::Update {
                    target: left,
                    value: right,
                },
            ) => {
                let sign = |text: &str, one: &Expr, other: &Expr| -> String {
                    let between = Span::new(one.span.end(), other.span.start()).of(text);
                    between.replace([' ', '(', ')'], "")
                };
                if sign(&self.code.source, target, value) != sign(&self.module.text, left, right) {
                    return None;
                }
                ((target, value), (left, right))
            }
            _ => (own.as_assignment()?, statement.as_assignment()?),
        };
        let fits =
            self.fits(wanted.0, found.0, &mut holes) && self.fits(wanted.1, found.1, &mut holes);
        fits.then_some((statement.span, holes))
    }

    fn fits(self, wanted: &Expr, node: &'p Expr, holes: &mut Holes<'p>) -> bool {
        if let Some(hole) = self.code.hole(wanted) {
            return self.fills(hole, node, node.span, holes);
        }
        if let Some(path) = self.library_name(wanted) {
            return self.means(node, path);
        }
        match (&wanted.kind, &node.kind) {
            (ExprKind::Literal(one), ExprKind::Literal(other)) => one == other,
            (ExprKind::Attribute(one, name), ExprKind::Attribute(other, own)) => {
                self.code.text(*name) == self.module.source(*own) && self.fits(one, other, holes)
            }
            (ExprKind::Call(one), ExprKind::Call(other)) => {
                let skipped = usize::from(holes.has_receiver_in(other));
                self.has_as_many_arguments(one, other, skipped)
                    && self.fits(&one.callee, &other.callee, holes)
                    && self.arguments_fit(one, other, skipped, holes)
            }
            (ExprKind::Subscript(one), ExprKind::Subscript(other)) => {
                self.all_fit(&one[..], &other[..], holes)
            }
            (ExprKind::Sequence(one), ExprKind::Sequence(other)) => self.all_fit(one, other, holes),
            (ExprKind::And(one), ExprKind::And(other))
            | (ExprKind::Or(one), ExprKind::Or(other)) => self.all_fit(&one[..], &other[..], holes),
            (ExprKind::Not(one), ExprKind::Not(other)) => self.fits(one, other, holes),
            (ExprKind::Compare(sign, one), ExprKind::Compare(own, other)) => {
                sign == own && self.all_fit(&one[..], &other[..], holes)
            }
            (ExprKind::Operation(sign, one), ExprKind::Operation(own, other)) => {
                sign.as_str() == own.as_str() && self.all_fit(one, other, holes)
            }
            _ => is_same_code(self.code.text(wanted.span), self.module.source(node.span)),
        }
    }

    fn all_fit(self, wanted: &[Expr], nodes: &'p [Expr], holes: &mut Holes<'p>) -> bool {
        wanted.len() == nodes.len()
            && wanted
                .iter()
                .zip(nodes)
                .all(|(one, other)| self.fits(one, other, holes))
    }

    fn fills(self, hole: &str, node: &'p Expr, written: Span, holes: &mut Holes<'p>) -> bool {
        match (hole, holes.get(hole)) {
            (ANYTHING, _) => return true,
            (API | MATCH, Some(given)) => {
                return given.value.is_some_and(|value| value.span == node.span);
            }
            (API, None) if !self.planned.rule.apis().any(|api| self.means(node, api)) => {
                return false;
            }
            (_, Some(given)) => {
                let earlier = given.value.map_or(given.written, |value| value.span);
                return is_same_code(self.module.source(earlier), self.module.source(node.span));
            }
            (_, None) => {}
        }
        holes.fill_written(hole, Some(node), written);
        true
    }

    /// The dotted name that a part of the pattern is, if it starts with a module.
    fn library_name<'c>(&'c self, wanted: &Expr) -> Option<&'c str> {
        wanted.as_attribute()?;
        let text = self.code.text(wanted.span);
        (!text.starts_with('$') && wanted.dotted().is_some()).then_some(text)
    }

    fn means(self, node: &'p Expr, path: &str) -> bool {
        let (index, old) = (&self.infer.plan.pack.index, self.planned.old);
        self.path_of(node).is_some_and(|own| {
            own == path || index.canonical(&own, old) == index.canonical(path, old)
        })
    }

    fn path_of(self, node: &'p Expr) -> Option<String> {
        node.dotted()?;
        self.infer
            .callees(InFile {
                file: self.file,
                node,
            })
            .iter()
            .find_map(|value| match value {
                Value::Outside(path) => Some(path.to_string()),
                Value::Member(object, name) => Some(format!("{}.{name}", object.class)),
                _ => None,
            })
    }

    fn signature(self, wanted: &Call, call: &'p Call) -> Option<Signature> {
        let path = match self.code.hole(&wanted.callee) {
            Some(API) => self.planned.api.to_owned(),
            _ => self.path_of(&call.callee)?,
        };
        self.infer
            .plan
            .pack
            .index
            .signature(&path, self.planned.old)
    }

    /// Whether a call in the pattern ends with `...`.
    fn is_open(self, wanted: &Call) -> bool {
        let last = wanted.arguments.last();
        last.is_some_and(|last| self.code.text(last.span) == "...")
    }

    fn has_as_many_arguments(self, wanted: &Call, call: &Call, skipped: usize) -> bool {
        self.is_open(wanted)
            || call.arguments.len() == skipped + wanted.arguments.len() && !call.unpacks()
    }

    fn arguments_fit(
        self,
        wanted: &Call,
        call: &'p Call,
        skipped: usize,
        holes: &mut Holes<'p>,
    ) -> bool {
        let count = wanted.arguments.len() - usize::from(self.is_open(wanted));
        if count == 0 {
            return true;
        }
        // Among positions alone, the signature changes nothing.
        let mut all = wanted.arguments.iter().chain(&call.arguments);
        let signature = match all.all(|argument| argument.passed == Passed::Position) {
            true => None,
            false => self.signature(wanted, call),
        };
        let asked = Bound::new(wanted, &self.code.source, signature.as_ref());
        let given = Bound::after(skipped, call, &self.module.text, signature.as_ref());
        for (position, argument) in wanted.arguments[..count].iter().enumerate() {
            let found = match asked.parameters[position] {
                Some(name) => given
                    .position(name)
                    .map(|position| &call.arguments[position]),
                None => call
                    .arguments
                    .get(skipped + position)
                    .filter(|found| found.passed == argument.passed),
            };
            let Some(found) = found else { return false };
            let fits = match self.code.hole(&argument.value) {
                Some(hole) => self.fills(hole, &found.value, found.written, holes),
                None => self.fits(&argument.value, &found.value, holes),
            };
            if !fits {
                return false;
            }
        }
        true
    }
}

fn is_same_code(one: &str, other: &str) -> bool {
    let visible = |character: &char| !character.is_whitespace();
    one.chars()
        .filter(visible)
        .eq(other.chars().filter(visible))
}
