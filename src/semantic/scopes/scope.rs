//! The scopes and branches that a place stands in. Two are the same if they have the same text.

use std::sync::Arc;

use crate::base::text::Span;

#[derive(Clone, Debug)]
pub struct Scope(Option<Arc<Nested>>);

#[derive(Debug)]
struct Nested {
    kind: ScopeKind,
    span: Span,
    parent: Scope,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ScopeKind {
    Module,
    Function,
    Class,
    Comprehension,
}

/// Code that may run while the code around it does not, or the other way round.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Region {
    pub span: Span,
    pub kind: RegionKind,
    pub parent: Option<Arc<Region>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum RegionKind {
    /// One arm of the statement with this span.
    Arm(Span),
    Loop,
    Optional,
}

impl PartialEq for Scope {
    fn eq(&self, other: &Self) -> bool {
        self.span() == other.span()
    }
}

impl Scope {
    pub const MODULE: Self = Self(None);

    pub(super) fn inner(&self, kind: ScopeKind, span: Span) -> Self {
        Self(Some(Arc::new(Nested { kind, span, parent: self.clone() })))
    }

    pub(super) fn kind(&self) -> ScopeKind {
        self.0.as_ref().map_or(ScopeKind::Module, |nested| nested.kind)
    }

    /// None for the module.
    pub(super) fn span(&self) -> Option<Span> {
        self.0.as_ref().map(|nested| nested.span)
    }

    pub fn is_module(&self) -> bool {
        self.0.is_none()
    }

    pub fn is_function(&self) -> bool {
        self.kind() == ScopeKind::Function
    }

    /// This scope and those around it, innermost first.
    pub fn chain(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |inner| inner.0.as_ref().map(|nested| &nested.parent))
    }

    /// The text of the outermost function around it, outside which nothing can bind one of its names.
    pub(super) fn outermost_function(&self) -> Option<Span> {
        self.chain().filter(|scope| scope.is_function()).last()?.span()
    }
}
