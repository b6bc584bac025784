//! The code that fills a rule's holes at one site.

use crate::base::text::Span;
use crate::edit::render::Filler;
use crate::pack::pattern::{API, MATCH, RECEIVER};
use crate::semantic::module::Module;
use crate::syntax::arguments::Bound;
use crate::syntax::ast::{Call, Expr};
use crate::syntax::lexical::next_token;

#[derive(Clone, Default)]
pub struct Holes<'p> {
    filled: Vec<(String, Filling<'p>)>,
    /// A `*` or `**` may fill further ones.
    pub hides_some: bool,
}

#[derive(Clone, Copy)]
pub struct Filling<'p> {
    /// None for a query's capture that is no expression.
    pub value: Option<&'p Expr>,
    /// With any parentheses around it.
    pub written: Span,
}

impl<'p> Holes<'p> {
    pub fn of_arguments(call: &'p Call, bound: &Bound) -> Self {
        let mut holes = Self {
            filled: Vec::new(),
            hides_some: !bound.is_complete,
        };
        for (argument, parameter) in call.arguments.iter().zip(&bound.parameters) {
            if let Some(name) = parameter {
                holes.fill_written(name, Some(&argument.value), argument.written);
            }
        }
        holes
    }

    pub fn fill(&mut self, name: &str, value: &'p Expr) {
        self.fill_written(name, Some(value), value.span);
    }

    pub fn fill_written(&mut self, name: &str, value: Option<&'p Expr>, written: Span) {
        self.filled.push((name.into(), Filling { value, written }));
    }

    /// Fills a hole with the owner of `owner.name`.
    pub fn fill_receiver(&mut self, name: &str, attribute: &'p Expr, text: &str) {
        let Some((receiver, _)) = attribute.as_attribute() else {
            return;
        };
        let mut end = receiver.span.end();
        while text[next_token(text, end)..].starts_with(')') {
            end = next_token(text, end) + 1;
        }
        self.fill_written(name, Some(receiver), Span::new(attribute.span.start(), end));
    }

    pub fn get(&self, name: &str) -> Option<Filling<'p>> {
        self.filled
            .iter()
            .find(|(own, _)| own == name)
            .map(|(_, filling)| *filling)
    }

    /// Whether a call of the API takes `$self` as its first argument.
    pub fn has_receiver_in(&self, call: &Call) -> bool {
        let is_at = |hole, span| {
            self.get(hole)
                .is_some_and(|filling| filling.written == span)
        };
        let first = call.arguments.first();
        is_at(API, call.callee.span) && first.is_some_and(|first| is_at(RECEIVER, first.written))
    }

    pub fn without(&self, name: &str) -> Self {
        let mut holes = self.clone();
        holes.filled.retain(|(own, _)| own != name);
        holes
    }

    /// All but `$match`.
    pub fn parts(&self) -> impl Iterator<Item = Filling<'p>> {
        self.filled
            .iter()
            .filter(|(name, _)| name != MATCH)
            .map(|(_, filling)| *filling)
    }

    pub fn filler(&self, name: &str, module: &Module) -> Option<Filler> {
        let Filling { value, written } = self.get(name)?;
        Some(match value {
            Some(value) => Filler::of(module, value, written),
            None => Filler {
                code: module.source(written).into(),
                is_atom: true,
            },
        })
    }
}

impl Filling<'_> {
    /// Whether evaluating it may do something.
    pub fn acts(self) -> bool {
        self.value.is_some_and(|value| !value.is_plain())
    }
}
