//! Which of a name's bindings can be in force at a place.

use super::module::Module;
use super::scopes::{Binding, BindingKind, Reference, RegionKind, STAR, Scope, ScopeKind};
use crate::base::text::Span;
use crate::syntax::ast::{Expr, Few, ModuleName};

/// The bindings that a name can have at one place.
#[derive(Debug, Default)]
pub struct Reaching<'m> {
    pub bindings: Few<&'m Binding>,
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
        let named = self.names.named.get(name);
        let bindings = named.map_or(&[][..], |named| {
            &self.names.bindings[named.positions.clone()]
        });
        let is_tangled = named.is_some_and(|named| named.is_tangled);
        let owner = named.and_then(|named| named.owner(scope));
        // Inside a function the name is read when the function is called, at any time after its definition.
        let mut deferred = false;
        for current in scope.chain() {
            let is_class = current.kind() == ScopeKind::Class;
            let is_hidden =
                (is_class && current != scope) || owner.is_some_and(|owner| owner != current);
            if !is_hidden {
                let own = current.select(bindings);
                let near = if deferred || is_tangled {
                    own
                } else {
                    latest(own, offset)
                };
                let mut candidates: Few<&Binding> = near.iter().collect();
                if self.names.has_star {
                    let stars = self.bindings_of(current, STAR).iter();
                    candidates.extend(stars.filter(
                        |star| matches!(&star.kind, BindingKind::Star(from) if brings(from)),
                    ));
                }
                candidates.sort_by_key(|binding| binding.effective);
                narrow(&candidates, offset, deferred, &mut found);
                let has_binding = !own.is_empty() || !candidates.is_empty();
                let is_local = has_binding && !is_class;
                if found.is_bound || is_local {
                    break;
                }
            }
            if let Some(function) = current.span().filter(|_| current.is_function()) {
                (deferred, offset) = (true, function.start());
            }
        }
        found
    }

    /// The bindings that a reference can read, star imports aside.
    pub fn bindings_read(&self, read: &Reference) -> Few<&Binding> {
        self.reaching(
            self.source(read.root()),
            &read.scope,
            read.root().start(),
            &|_| false,
        )
        .bindings
    }

    /// What a variable can hold where it is read, if each of its bindings there is a plain assignment.
    pub fn assigned_values(&self, name: &Expr) -> Option<Vec<&Expr>> {
        let read = self
            .reference_of(name.span)
            .filter(|read| read.span() == name.span && read.parts.len() == 1)?;
        let mut values = Vec::new();
        for binding in self
            .reaching(
                self.source(name.span),
                &read.scope,
                name.span.start(),
                &|_| true,
            )
            .bindings
        {
            let (BindingKind::Value(value) | BindingKind::Alias(value)) = binding.kind else {
                return None;
            };
            values.push(self.expression(value)?);
        }
        (!values.is_empty()).then_some(values)
    }

    /// The references that the binding at this name can reach.
    pub fn reads_of(&self, target: Span) -> impl Iterator<Item = &Reference> {
        let scope = self
            .binding_at(target)
            .and_then(|binding| binding.scope.span())
            .unwrap_or(self.span());
        let near = self
            .occurrences_in(self.source(target), scope)
            .flat_map(|root| self.references_in(root));
        near.filter(move |read| {
            self.bindings_read(read)
                .iter()
                .any(|binding| binding.name == target)
        })
    }
}

impl Binding {
    fn surrounds(&self, offset: usize) -> bool {
        self.region
            .as_ref()
            .is_none_or(|region| region.span.contains(Span::at(offset)))
    }
}

/// The bindings above a place, from the last one that has surely run by then.
fn latest(bindings: &[Binding], offset: usize) -> &[Binding] {
    let above = &bindings[..bindings.partition_point(|binding| binding.effective <= offset)];
    &above[above
        .iter()
        .rposition(|binding| binding.surrounds(offset))
        .unwrap_or(0)..]
}

fn narrow<'m>(candidates: &[&'m Binding], offset: usize, deferred: bool, found: &mut Reaching<'m>) {
    let here = Span::at(offset);
    let is_sure = |binding: &&Binding| {
        binding.effective <= offset && binding.surrounds(offset) && !binding.is_remote
    };
    let last_sure = candidates.iter().rposition(is_sure);
    found.is_bound = last_sure.is_some();
    for (position, &binding) in candidates.iter().enumerate() {
        let comes_round = binding.regions().any(|region| {
            let rebound = last_sure.is_some_and(|sure| region.span.contains(candidates[sure].name));
            region.kind == RegionKind::Loop && region.span.contains(here) && !rebound
        });
        let in_other_arm = binding.regions().any(|region| {
            matches!(region.kind, RegionKind::Arm(whole) if whole.contains(here))
                && !region.span.contains(here)
        });
        let is_current = last_sure.is_none_or(|sure| position >= sure)
            && (deferred || binding.effective <= offset);
        if binding.is_remote || comes_round || (is_current && !in_other_arm) {
            found.bindings.push(binding);
        }
    }
}
