//! Scopes, the bindings in them, and the references that read those. Two scopes are the same if they have the same text.

use std::sync::Arc;

use crate::base::text::Span;
use crate::syntax::ast::{Few, ModuleName};

/// The name under which star imports are kept.
pub const STAR: &str = "*";

#[derive(Debug)]
pub struct Binding {
    pub name: Span,
    pub kind: BindingKind,
    pub scope: Scope,
    /// It stands under `if TYPE_CHECKING`, and never runs.
    pub typing_only: bool,
    /// It is made from an inner function, at a time that the text does not show.
    pub is_remote: bool,
    /// The offset from which it holds.
    pub(super) effective: usize,
    pub(super) region: Option<Arc<Region>>,
}

#[derive(Debug)]
pub enum BindingKind {
    /// `import a.b as c` binds `a.b`, and `import a.b` binds `a`.
    Module {
        dotted: String,
        loaded: String,
    },
    Member {
        module: ModuleName,
        name: String,
    },
    Star(ModuleName),
    /// An assignment of the expression with this span.
    Value(Span),
    /// An assignment of another name, or of a chain of attributes.
    Alias(Span),
    Function,
    Class,
    Parameter,
    /// The target of a loop, of an unpacking, and so on.
    Other,
}

impl Binding {
    pub fn is_import(&self) -> bool {
        matches!(
            self.kind,
            BindingKind::Module { .. } | BindingKind::Member { .. } | BindingKind::Star(_)
        )
    }

    /// Whether the two run under the same conditions.
    pub fn runs_with(&self, other: &Self) -> bool {
        self.scope == other.scope
            && self.region == other.region
            && !self.is_remote
            && !other.is_remote
    }

    /// Whether it can be in force at a place above it.
    pub fn can_reach_back(&self) -> bool {
        self.is_remote || self.regions().any(|region| region.kind == RegionKind::Loop)
    }

    pub(super) fn regions(&self) -> impl Iterator<Item = &Region> {
        std::iter::successors(self.region.as_deref(), |inner| inner.parent.as_deref())
    }
}

/// A name that is read, with the attributes that follow it.
#[derive(Clone, Debug)]
pub struct Reference {
    /// The names of `a.b.c`; never empty.
    pub parts: Few<Span>,
    /// Before the first name in `(a.b).c`.
    pub(super) start: usize,
    pub scope: Scope,
}

impl Reference {
    pub fn root(&self) -> Span {
        self.parts[0]
    }

    pub fn span(&self) -> Span {
        Span::new(self.start, self.parts[self.parts.len() - 1].end())
    }
}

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
        Self(Some(Arc::new(Nested {
            kind,
            span,
            parent: self.clone(),
        })))
    }

    pub(super) fn kind(&self) -> ScopeKind {
        self.0
            .as_ref()
            .map_or(ScopeKind::Module, |nested| nested.kind)
    }

    /// None for the module.
    pub fn span(&self) -> Option<Span> {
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
        std::iter::successors(Some(self), |inner| {
            inner.0.as_ref().map(|nested| &nested.parent)
        })
    }

    /// Its own among bindings that are sorted by scope.
    pub(super) fn select<'b>(&self, bindings: &'b [Binding]) -> &'b [Binding] {
        let start = bindings.partition_point(|binding| binding.scope.span() < self.span());
        let end = bindings.partition_point(|binding| binding.scope.span() <= self.span());
        &bindings[start..end]
    }
}
