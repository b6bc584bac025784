//! Which bindings a name can mean at a place in one file.

mod collect;

use rustc_hash::{FxHashMap, FxHashSet};

use super::ast::{Block, ModuleName};
use super::text::Span;

pub type ScopeId = usize;
pub const MODULE_SCOPE: ScopeId = 0;
/// The name under which star imports are kept.
pub const STAR: &str = "*";

#[derive(Debug, Default)]
pub struct Scopes {
    scopes: Vec<Scope>,
    regions: Vec<Region>,
    /// Where each import's binding is kept.
    imports: Vec<(ScopeId, Box<str>, usize)>,
    /// Every name that is read, with the attributes that follow it, in the order of the text.
    pub references: Vec<Reference>,
}

#[derive(Debug)]
struct Scope {
    kind: ScopeKind,
    parent: Option<ScopeId>,
    start: usize,
    /// In the order in which they take effect.
    bindings: FxHashMap<Box<str>, Vec<Binding>>,
    /// The names with a binding that can reach a place above it, or that is out of order.
    tangled: FxHashSet<Box<str>>,
    /// Where `global` and `nonlocal` send a name.
    declared: FxHashMap<Box<str>, ScopeId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum ScopeKind {
    Module,
    Function,
    Class,
    Comprehension,
}

/// Code that may run while the code around it does not, or the other way round.
#[derive(Debug)]
struct Region {
    span: Span,
    parent: Option<usize>,
    kind: RegionKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum RegionKind {
    /// One arm of the statement with this span.
    Arm(Span),
    Loop,
    Optional,
}

#[derive(Debug)]
pub struct Binding {
    pub name: Span,
    pub kind: BindingKind,
    pub scope: ScopeId,
    /// It stands under `if TYPE_CHECKING`, and never runs.
    pub typing_only: bool,
    /// It is made from an inner function, at a time that the text does not show.
    remote: bool,
    effective: usize,
    region: Option<usize>,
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

impl Binding {
    pub fn is_import(&self) -> bool {
        matches!(self.kind, BindingKind::Module { .. } | BindingKind::Member { .. } | BindingKind::Star(_))
    }

    pub fn is_remote(&self) -> bool {
        self.remote
    }
}

#[derive(Debug)]
pub struct Reference {
    /// The names of `a.b.c`; never empty.
    pub parts: Vec<Span>,
    /// Before the first name in `(a.b).c`.
    start: usize,
    pub scope: ScopeId,
}

impl Reference {
    pub fn root(&self) -> Span {
        self.parts[0]
    }

    pub fn span(&self) -> Span {
        Span::new(self.start, self.parts[self.parts.len() - 1].end)
    }
}

/// The bindings that a name can have at one place.
#[derive(Debug, Default)]
pub struct Reaching<'m> {
    pub bindings: Vec<&'m Binding>,
    /// One of them has surely run by then.
    pub is_bound: bool,
}

impl Scopes {
    pub fn new(body: &Block, text: &str) -> Self {
        collect::collect(body, text)
    }

    pub fn reference_at(&self, offset: usize) -> Option<&Reference> {
        self.references_in(Span::new(offset, offset + 1)).first()
    }

    /// The reference that a dotted expression is, or starts with.
    pub fn reference_of(&self, expression: Span) -> Option<&Reference> {
        self.references_in(expression).first().filter(|first| first.start <= expression.start)
    }

    /// The references that start inside `span`.
    pub fn references_in(&self, span: Span) -> &[Reference] {
        let before = |offset| self.references.partition_point(|reference| reference.root().start < offset);
        &self.references[before(span.start)..before(span.end.max(span.start))]
    }

    pub fn imports(&self) -> impl Iterator<Item = &Binding> {
        self.imports.iter().map(|(scope, name, position)| &self.bindings_of(*scope, name)[*position])
    }

    /// The bindings of a name in all scopes.
    pub fn bindings_named(&self, name: &str) -> impl Iterator<Item = &Binding> {
        (0..self.scopes.len()).flat_map(move |scope| self.bindings_of(scope, name))
    }

    pub fn bindings_of(&self, scope: ScopeId, name: &str) -> &[Binding] {
        self.scopes[scope].bindings.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn is_function(&self, scope: ScopeId) -> bool {
        self.scopes[scope].kind == ScopeKind::Function
    }

    /// `scope` and the scopes around it, innermost first.
    pub fn chain(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |&inner| self.scopes[inner].parent)
    }

    /// What `name` can be when read at `offset`. `brings` says whether a star import provides the name.
    pub fn reaching(
        &self,
        name: &str,
        scope: ScopeId,
        mut offset: usize,
        brings: &dyn Fn(&ModuleName) -> bool,
    ) -> Reaching<'_> {
        let mut found = Reaching::default();
        let owner = self.scopes[scope].declared.get(name).copied();
        // Inside a function the name is read when the function is called, at any time after its definition.
        let mut deferred = false;
        for id in self.chain(scope) {
            let current = &self.scopes[id];
            let hidden = (current.kind == ScopeKind::Class && id != scope) || owner.is_some_and(|owner| owner != id);
            if !hidden {
                let stars = self.bindings_of(id, STAR).iter();
                let stars = stars.filter(|star| matches!(&star.kind, BindingKind::Star(module) if brings(module)));
                let all = self.bindings_of(id, name);
                let near = if deferred || current.tangled.contains(name) { all } else { self.latest(all, offset) };
                let mut candidates: Vec<&Binding> = near.iter().chain(stars).collect();
                candidates.sort_by_key(|binding| binding.effective);
                self.narrow(&candidates, offset, deferred, &mut found);
                if found.is_bound || (!(all.is_empty() && candidates.is_empty()) && current.kind != ScopeKind::Class) {
                    break;
                }
            }
            if current.kind == ScopeKind::Function {
                (deferred, offset) = (true, current.start);
            }
        }
        found
    }

    /// The bindings above a place, from the last one that has surely run by then.
    fn latest<'m>(&self, bindings: &'m [Binding], offset: usize) -> &'m [Binding] {
        let above = &bindings[..bindings.partition_point(|binding| binding.effective <= offset)];
        &above[above.iter().rposition(|binding| self.surrounds(binding, offset)).unwrap_or(0)..]
    }

    fn surrounds(&self, binding: &Binding, offset: usize) -> bool {
        binding.region.is_none_or(|region| self.regions[region].span.contains(Span::at(offset)))
    }

    fn narrow<'m>(&self, candidates: &[&'m Binding], offset: usize, deferred: bool, found: &mut Reaching<'m>) {
        let here = Span::at(offset);
        let is_sure =
            |binding: &&Binding| binding.effective <= offset && self.surrounds(binding, offset) && !binding.remote;
        let last_sure = candidates.iter().rposition(is_sure);
        found.is_bound = last_sure.is_some();
        for (position, &binding) in candidates.iter().enumerate() {
            let regions =
                || std::iter::successors(binding.region, |&id| self.regions[id].parent).map(|id| &self.regions[id]);
            let comes_round = regions().any(|region| {
                let rebound = last_sure.is_some_and(|sure| region.span.contains(candidates[sure].name));
                region.kind == RegionKind::Loop && region.span.contains(here) && !rebound
            });
            let in_other_arm = regions().any(|region| {
                matches!(region.kind, RegionKind::Arm(whole) if whole.contains(here)) && !region.span.contains(here)
            });
            let is_current = last_sure.is_none_or(|sure| position >= sure) && (deferred || binding.effective <= offset);
            if binding.remote || comes_round || (is_current && !in_other_arm) {
                found.bindings.push(binding);
            }
        }
    }

    /// Whether two bindings run under the same conditions.
    pub fn run_together(&self, one: &Binding, other: &Binding) -> bool {
        one.scope == other.scope && one.region == other.region && !one.remote && !other.remote
    }
}
