//! Which bindings a name can mean at a place in one file.
//!
//! A name's bindings are gathered when it is first asked for, from the statements whose text has it.

mod collect;
mod reaching;
mod scope;

use std::sync::{Arc, OnceLock, RwLock};

use rustc_hash::FxHashMap;

use super::module::Module;
use crate::base::text::{Span, line_start};
use crate::syntax::ast::{Few, ModuleName};
use crate::syntax::lexical::{is_blank, next_token};
use collect::{Wanted, collect};
pub use reaching::Reaching;
use scope::Region;
pub use scope::Scope;

/// The name under which star imports are kept.
pub const STAR: &str = "*";

/// What has been gathered so far.
#[derive(Debug, Default)]
pub struct Scopes {
    /// Positions in `named`.
    positions: RwLock<FxHashMap<Within, FxHashMap<Box<str>, usize>>>,
    named: boxcar::Vec<Named>,
    imports: OnceLock<Vec<Binding>>,
    has_star: OnceLock<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Within {
    /// The scopes that are in no function.
    Top,
    /// An outermost function, with the scopes inside it.
    Function(Span),
    File,
}

/// The bindings of one name in a part of the file.
#[derive(Debug)]
struct Named {
    /// By scope, and in each in the order in which they take effect.
    bindings: Vec<Binding>,
    /// Where `global` and `nonlocal` send the name: from one scope to another.
    declared: Vec<(Scope, Scope)>,
    /// A binding can reach a place above it, or is out of order.
    is_tangled: bool,
}

#[derive(Debug)]
pub struct Binding {
    pub name: Span,
    pub kind: BindingKind,
    pub scope: Scope,
    /// It stands under `if TYPE_CHECKING`, and never runs.
    pub typing_only: bool,
    /// It is made from an inner function, at a time that the text does not show.
    remote: bool,
    effective: usize,
    region: Option<Arc<Region>>,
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
    Other,
}

impl BindingKind {
    fn is_import(&self) -> bool {
        matches!(self, Self::Module { .. } | Self::Member { .. } | Self::Star(_))
    }
}

impl Binding {
    pub fn is_import(&self) -> bool {
        self.kind.is_import()
    }

    pub fn is_remote(&self) -> bool {
        self.remote
    }

    /// Whether the two run under the same conditions.
    pub fn runs_with(&self, other: &Self) -> bool {
        self.scope == other.scope && self.region == other.region && !self.remote && !other.remote
    }

    fn regions(&self) -> impl Iterator<Item = &Region> {
        std::iter::successors(self.region.as_deref(), |inner| inner.parent.as_deref())
    }
}

/// A name that is read, with the attributes that follow it.
#[derive(Clone, Debug)]
pub struct Reference {
    /// The names of `a.b.c`; never empty.
    pub parts: Few<Span>,
    /// Before the first name in `(a.b).c`.
    start: usize,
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

impl Named {
    fn of(&self, scope: &Scope) -> &[Binding] {
        let start = self.bindings.partition_point(|binding| binding.scope.span() < scope.span());
        &self.bindings[start..self.bindings.partition_point(|binding| binding.scope.span() <= scope.span())]
    }
}

impl Module {
    pub fn reference_at(&self, offset: usize) -> Option<Reference> {
        self.references_in(Span::new(offset, offset + 1)).pop()
    }

    /// The reference that a dotted expression is, or starts with.
    pub fn reference_of(&self, expression: Span) -> Option<Reference> {
        self.references_in(expression).into_iter().next().filter(|first| first.start <= expression.start())
    }

    /// The references that start inside `span`, in the order of the text.
    pub fn references_in(&self, span: Span) -> Vec<Reference> {
        self.references_at(&[span])
    }

    /// The same for sorted spans.
    pub fn references_at(&self, spans: &[Span]) -> Vec<Reference> {
        let mut references = collect(self, spans, Wanted::References).references;
        references.sort_by_key(Reference::root);
        references
    }

    /// The references that start with a name, in the order of the text.
    pub fn references_named(&self, name: &str) -> impl Iterator<Item = Reference> {
        let roots =
            self.occurrences(name, self.span()).into_iter().filter(|at| !self.text[..at.start()].ends_with('.'));
        roots.filter_map(|root| self.reference_at(root.start()))
    }

    pub fn imports(&self) -> &[Binding] {
        self.scopes.imports.get_or_init(|| {
            let mut focus = ["import", "global", "nonlocal"].map(|word| self.occurrences(word, self.span())).concat();
            focus.sort_unstable();
            collect(self, &focus, Wanted::Imports).bindings
        })
    }

    /// The bindings of a name in all scopes.
    pub fn bindings_named(&self, name: &str) -> &[Binding] {
        self.named(Within::File, name).map_or(&[], |named| &named.bindings)
    }

    pub fn bindings_of(&self, scope: &Scope, name: &str) -> &[Binding] {
        self.named_around(scope, name).map_or(&[], |named| named.of(scope))
    }

    fn named_around(&self, scope: &Scope, name: &str) -> Option<&Named> {
        self.named(scope.outermost_function().map_or(Within::Top, Within::Function), name)
    }

    fn named(&self, within: Within, name: &str) -> Option<&Named> {
        let Scopes { positions, named, .. } = &self.scopes;
        let known = positions.read().ok()?.get(&within).and_then(|names| names.get(name)).copied();
        let position = known.or_else(|| {
            let position = self.gather(within, name).map_or(usize::MAX, |found| named.push(found));
            Some(*positions.write().ok()?.entry(within).or_default().entry(name.into()).or_insert(position))
        });
        named.get(position.filter(|&position| position < usize::MAX)?)
    }

    fn gather(&self, within: Within, name: &str) -> Option<Named> {
        let (part, wanted) = match within {
            Within::Top => (self.span(), Wanted::Global(name)),
            Within::Function(span) => (span, Wanted::Name(name)),
            Within::File => (self.span(), Wanted::Name(name)),
        };
        let is_star = name == STAR;
        let mut focus = self.occurrences(if is_star { "import" } else { name }, part);
        focus.retain(|&at| {
            if is_star {
                self.text[next_token(&self.text, at.end())..].starts_with(STAR)
            } else {
                may_bind(&self.text, at)
            }
        });
        focus.first()?;
        let found = collect(self, &focus, wanted);
        let mut bindings = found.bindings;
        bindings.sort_by_key(|binding| binding.scope.span());
        let is_in_order = |one: &&Binding, next: &&Binding| one.scope != next.scope || one.effective <= next.effective;
        let is_tangled = bindings.iter().any(Binding::can_reach_back) || !bindings.iter().is_sorted_by(is_in_order);
        let declared = found.declared.into_iter().map(|(_, scope, owner)| (scope, owner)).collect();
        Some(Named { bindings, declared, is_tangled })
    }
}

/// False where the text beside a name shows that it is only read.
fn may_bind(text: &str, name: Span) -> bool {
    let (before, line) = (&text[..name.start()], || &text[line_start(text, name.start())..name.start()]);
    let follows = |words: &[&str]| words.iter().any(|word| before.trim_end_matches(is_blank).ends_with(word));
    let is_continued = || before[..before.len() - line().len()].trim_end().ends_with('\\');
    match text.as_bytes().get(name.end()) {
        _ if before.ends_with('.') => false,
        Some(b'(' | b'[') => follows(&["def", "class"]),
        Some(b'.') => follows(&["import"]) || follows(&[","]) && (line().contains("import") || is_continued()),
        _ => true,
    }
}
