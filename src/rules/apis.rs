//! Which rules are about a dotted path.

use rustc_hash::FxHashMap;

use crate::base::memo::Memo;
use crate::base::release::Release;
use crate::pack::index::Lookup;
use crate::pack::plan::{Plan, Planned};
use crate::pack::rule::Action;

/// A rule whose API is the start of a path, and the length of that start.
pub type Hit<'p> = (&'p Planned<'p>, usize);

pub struct Apis<'p> {
    pub plan: &'p Plan<'p>,
    /// Positions in the plan, by the release that the rule starts from and the canonical path of its API there.
    rules: FxHashMap<Release, FxHashMap<String, Vec<usize>>>,
    /// Each with the position of its rule in the plan.
    hits: Memo<Vec<(usize, usize)>>,
}

impl<'p> Apis<'p> {
    pub fn new(plan: &'p Plan<'p>) -> Self {
        let mut rules: FxHashMap<Release, FxHashMap<String, Vec<usize>>> = FxHashMap::default();
        for (position, planned) in plan.rules.iter().enumerate() {
            if planned.rule.setting().is_none() {
                let canonical = identity(plan, planned.api, planned.old);
                rules
                    .entry(planned.old)
                    .or_default()
                    .entry(canonical)
                    .or_default()
                    .push(position);
            }
        }
        Self {
            plan,
            rules,
            hits: Memo::default(),
        }
    }

    pub fn hits(&self, path: &str) -> impl Iterator<Item = Hit<'p>> + use<'_, 'p> {
        self.known_hits(path)
            .iter()
            .map(|&(position, length)| (&self.plan.rules[position], length))
    }

    fn known_hits(&self, path: &str) -> &Vec<(usize, usize)> {
        self.hits.get(path, || self.find_hits(path))
    }

    fn find_hits(&self, path: &str) -> Vec<(usize, usize)> {
        let mut positions: Vec<usize> = Vec::new();
        for (&old, by_path) in &self.rules {
            positions.extend(
                by_path
                    .get(&identity(self.plan, path, old))
                    .into_iter()
                    .flatten(),
            );
        }
        positions.sort_unstable();
        let mut hits = match path.rsplit_once('.') {
            Some((owner, _)) => self.known_hits(owner).clone(),
            None => Vec::new(),
        };
        for position in positions {
            if !self.survives(&self.plan.rules[position], path) {
                hits.push((position, path.len()));
            }
        }
        hits
    }

    /// Whether the rule is about another path of the same object, and this one stays good.
    fn survives(&self, planned: &Planned, path: &str) -> bool {
        let (index, to) = (&self.plan.pack.index, self.plan.to);
        let Lookup::Present(entry) = index.lookup(path, to) else {
            return false;
        };
        match &planned.rule.action {
            _ if path == planned.api => false,
            Action::Rename { to: new } if index.canonical(new, to) == entry.canonical => true,
            _ => {
                planned.rule.replaces_name()
                    && matches!(index.lookup(planned.api, to), Lookup::Absent { .. })
            }
        }
    }
}

/// The path at which an API is defined. Two names for one object from outside the library have fates of their own.
fn identity(plan: &Plan, path: &str, release: Release) -> String {
    let canonical = plan.pack.index.canonical(path, release);
    if plan.pack.is_library(&canonical) {
        canonical
    } else {
        path.into()
    }
}
