//! Which of a name's bindings can be in force at a place.

use super::scope::{RegionKind, ScopeKind};
use super::{Binding, BindingKind, STAR, Scope};
use crate::base::text::Span;
use crate::semantic::module::Module;
use crate::syntax::ast::ModuleName;

/// The bindings that a name can have at one place.
#[derive(Debug, Default)]
pub struct Reaching<'m> {
    pub bindings: Vec<&'m Binding>,
    /// One of them has surely run by then.
    pub is_bound: bool,
}

impl Module {
    /// What `name` can be when read at `offset`. `brings` says whether a star import provides the name.
    pub fn reaching(
        &self,
        name: &str,
        scope: &Scope,
        mut offset: usize,
        brings: &dyn Fn(&ModuleName) -> bool,
    ) -> Reaching<'_> {
        let mut found = Reaching::default();
        let declared = self.named_around(scope, name).into_iter().flat_map(|named| &named.declared);
        let owner = declared.filter(|(declaring, _)| declaring == scope).map(|(_, owner)| owner).next_back();
        // Inside a function the name is read when the function is called, at any time after its definition.
        let mut deferred = false;
        for current in scope.chain() {
            let is_class = current.kind() == ScopeKind::Class;
            let hidden = (is_class && current != scope) || owner.is_some_and(|owner| owner != current);
            if !hidden {
                let stars = if self.has_star() { self.bindings_of(current, STAR) } else { &[] };
                let stars =
                    stars.iter().filter(|star| matches!(&star.kind, BindingKind::Star(module) if brings(module)));
                let named = self.named_around(current, name);
                let all = named.map_or(&[][..], |named| named.of(current));
                let near = if deferred || named.is_some_and(|it| it.is_tangled) { all } else { latest(all, offset) };
                let mut candidates: Vec<&Binding> = near.iter().chain(stars).collect();
                candidates.sort_by_key(|binding| binding.effective);
                narrow(&candidates, offset, deferred, &mut found);
                if found.is_bound || !(is_class || all.is_empty() && candidates.is_empty()) {
                    break;
                }
            }
            if let Some(function) = current.span().filter(|_| current.is_function()) {
                (deferred, offset) = (true, function.start());
            }
        }
        found
    }

    pub fn has_star(&self) -> bool {
        *self.scopes.has_star.get_or_init(|| !self.bindings_named(STAR).is_empty())
    }
}

impl Binding {
    pub(super) fn can_reach_back(&self) -> bool {
        self.remote || self.regions().any(|region| region.kind == RegionKind::Loop)
    }

    fn surrounds(&self, offset: usize) -> bool {
        self.region.as_ref().is_none_or(|region| region.span.contains(Span::at(offset)))
    }
}

/// The bindings above a place, from the last one that has surely run by then.
fn latest(bindings: &[Binding], offset: usize) -> &[Binding] {
    let above = &bindings[..bindings.partition_point(|binding| binding.effective <= offset)];
    &above[above.iter().rposition(|binding| binding.surrounds(offset)).unwrap_or(0)..]
}

fn narrow<'m>(candidates: &[&'m Binding], offset: usize, deferred: bool, found: &mut Reaching<'m>) {
    let here = Span::at(offset);
    let is_sure = |binding: &&Binding| binding.effective <= offset && binding.surrounds(offset) && !binding.remote;
    let last_sure = candidates.iter().rposition(is_sure);
    found.is_bound = last_sure.is_some();
    for (position, &binding) in candidates.iter().enumerate() {
        let comes_round = binding.regions().any(|region| {
            let rebound = last_sure.is_some_and(|sure| region.span.contains(candidates[sure].name));
            region.kind == RegionKind::Loop && region.span.contains(here) && !rebound
        });
        let in_other_arm = binding.regions().any(|region| {
            matches!(region.kind, RegionKind::Arm(whole) if whole.contains(here)) && !region.span.contains(here)
        });
        let is_current = last_sure.is_none_or(|sure| position >= sure) && (deferred || binding.effective <= offset);
        if binding.remote || comes_round || (is_current && !in_other_arm) {
            found.bindings.push(binding);
        }
    }
}
