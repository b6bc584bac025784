//! Writes a template out in the style of a file.

use super::Rewrite;
use crate::base::text::Span;
use crate::semantic::module::Module;
use crate::semantic::scopes::Reference;
use crate::syntax::ast::{Expr, ExprKind};
use crate::syntax::template::{Piece, Template};

/// The code that fills a hole.
#[derive(Clone, Debug)]
pub struct Filler {
    pub code: String,
    /// It needs no parentheses anywhere.
    pub is_atom: bool,
}

impl Filler {
    /// `written` is the expression with any parentheses around it.
    pub fn of(module: &Module, value: &Expr, written: Span) -> Self {
        let code = module.source(written);
        let binds_tightly = matches!(
            value.kind,
            ExprKind::Name
                | ExprKind::Attribute(..)
                | ExprKind::Call(_)
                | ExprKind::Subscript(_)
                | ExprKind::Literal(_)
                | ExprKind::Sequence(_)
                | ExprKind::Dict(_)
                | ExprKind::Comprehension(_)
        );
        Self {
            code: code.into(),
            is_atom: written != value.span || (binds_tightly && !code.starts_with('-')),
        }
    }
}

impl Rewrite<'_> {
    pub fn render(
        &mut self,
        template: &Template,
        anchor: &Reference,
        fill: &dyn Fn(&str) -> Option<Filler>,
    ) -> Filler {
        let mut code = String::new();
        for (position, piece) in template.pieces.iter().enumerate() {
            let takes_attribute = matches!(template.pieces.get(position + 1), Some(Piece::Code(next)) if next.starts_with('.'));
            match piece {
                Piece::Code(text) | Piece::Builtin(text) => code.push_str(text),
                Piece::Name(path) => code.push_str(&self.spell(path, anchor)),
                Piece::Str(content) => {
                    let quote = self.quote(anchor.root());
                    code.push_str(&format!("{quote}{content}{quote}"));
                }
                Piece::Hole { name, delimited } => match fill(name) {
                    Some(filler) if template.pieces.len() == 1 => return filler,
                    Some(filler)
                        if takes_attribute
                            && filler
                                .code
                                .starts_with(|first: char| first.is_ascii_digit()) =>
                    {
                        code.push_str(&format!("({})", filler.code))
                    }
                    Some(filler) if filler.is_atom || *delimited => code.push_str(&filler.code),
                    Some(filler) => code.push_str(&format!("({})", filler.code)),
                    None => {}
                },
            }
        }
        Filler {
            code,
            is_atom: template.is_atom,
        }
    }

    /// Replaces an expression, in parentheses if its neighbours would otherwise take a part of it.
    pub fn replace_expression(&mut self, span: Span, new: Filler) {
        let parent = self
            .module
            .expressions_at(span)
            .into_iter()
            .rfind(|outer| outer.span != span);
        let is_delimited = parent.is_none_or(|parent| match &parent.kind {
            ExprKind::Call(call) => call.callee.span != span,
            kind => matches!(kind, ExprKind::Sequence(_) | ExprKind::Dict(_)),
        });
        self.replace(
            span,
            if new.is_atom || is_delimited {
                new.code
            } else {
                format!("({})", new.code)
            },
        );
    }

    /// A builtin of the template that means something else at the anchor.
    pub fn shadowed_builtin<'t>(
        &self,
        template: &'t Template,
        anchor: &Reference,
    ) -> Option<&'t str> {
        template.pieces.iter().find_map(|piece| match piece {
            Piece::Builtin(name) if !self.reaching(name, anchor).bindings.is_empty() => {
                Some(name.as_str())
            }
            _ => None,
        })
    }

    /// The quote of the f-string that some code stands in.
    pub(super) fn surrounding_quote(&self, at: Span) -> Option<char> {
        self.module
            .expressions_at(at)
            .iter()
            .map(|outer| self.module.source(outer.span))
            .find_map(|source| {
                source
                    .trim_start_matches(['f', 'F', 'r', 'R'])
                    .chars()
                    .next()
                    .filter(|first| "'\"".contains(*first))
            })
    }

    /// The quote that the statement uses, or else the file.
    fn quote(&self, at: Span) -> char {
        let outer = self.module.expressions_at(at);
        // Before Python 3.12, code inside an f-string cannot use its quote.
        if let Some(quote) = self.surrounding_quote(at) {
            return if quote == '"' { '\'' } else { '"' };
        }
        let counts = |text: &str| {
            let count = |quote: &str| {
                text.matches(quote).count() - 3 * text.matches(&quote.repeat(3)).count()
            };
            (count("'"), count("\""))
        };
        let statement = outer
            .first()
            .map(|outer| counts(self.module.source(outer.span)));
        let (single, double) = statement
            .filter(|found| *found != (0, 0))
            .unwrap_or_else(|| *self.quotes.get_or_init(|| counts(&self.module.text)));
        if single > double { '\'' } else { '"' }
    }
}
