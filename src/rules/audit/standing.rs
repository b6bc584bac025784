//! What the index says has become of a name by the target release.

use std::sync::OnceLock;

use rustc_hash::FxHashSet;

use super::successors;
use crate::base::memo::Memo;
use crate::base::release::Release;
use crate::pack::index::Lookup;
use crate::pack::plan::Plan;
use crate::syntax::signature::Signature;

pub enum Standing {
    /// Also a name that the index cannot vouch for, or that never existed.
    Unchanged,
    Gone(Gone),
    Changed(History),
}

pub struct Gone {
    /// The path up to its first missing part, and the parts after that.
    pub missing: String,
    beyond: String,
    /// The last release known to have it, and whether `since` follows it directly.
    pub last_seen: (Release, bool),
    pub since: Release,
    successors: OnceLock<Vec<String>>,
}

pub struct History {
    pub now: Signature,
    /// Newest first: each earlier signature, with the release that ended it.
    pub earlier: Vec<(Signature, Release)>,
    /// It still heeds the lost parameters, through `**kwargs`.
    pub reads_keywords: bool,
}

pub struct Auditor<'p> {
    pub plan: &'p Plan<'p>,
    /// By module and attributes with a blank between them, and a method by its path.
    standings: Memo<Standing>,
    changed_members: Memo<FxHashSet<String>>,
    /// The same without what a class inherits.
    own_changes: Memo<Vec<String>>,
}

impl<'p> Auditor<'p> {
    pub fn new(plan: &'p Plan<'p>) -> Self {
        Self {
            plan,
            standings: Memo::default(),
            changed_members: Memo::default(),
            own_changes: Memo::default(),
        }
    }

    /// Of `module`, as an import loads it, followed by the attributes `rest`.
    pub fn standing(&self, module: &str, rest: &str) -> &Standing {
        self.standings.get(&[module, " ", rest].concat(), || {
            let path = if rest.is_empty() {
                module
            } else {
                &[module, ".", rest].concat()
            };
            match self.trace(module, rest, path) {
                // Called through its class, a method takes one argument more than its signature shows.
                Standing::Changed(_) if self.plan.pack.index.is_member(path, self.plan.to) => {
                    Standing::Unchanged
                }
                standing => standing,
            }
        })
    }

    pub fn has_changed(&self, module: &str, rest: &str) -> bool {
        matches!(self.standing(module, rest), Standing::Changed(_))
    }

    /// Of a method that is called on an object. That its whole class is gone is told where the class is named.
    pub fn method_standing(&self, path: &str) -> &Standing {
        let (module, rest) = path.split_once('.').unwrap_or((path, ""));
        self.standings
            .get(path, || match self.trace(module, rest, path) {
                Standing::Gone(gone) if gone.missing != path => Standing::Unchanged,
                standing => standing,
            })
    }

    /// The names of the members that a class has or inherits, and that have gone or changed. None for other names.
    pub fn changed_members(&self, class: &str) -> &FxHashSet<String> {
        self.changed_members.get(class, || {
            let (index, to) = (&self.plan.pack.index, self.plan.to);
            if !index.is_class(class, to) {
                return FxHashSet::default();
            }
            let earlier = index.releases().iter().filter(|&release| release < to);
            let owners: FxHashSet<&str> = earlier
                .flat_map(|release| index.ancestors(class, release))
                .collect();
            let own = |owner: &str| {
                index
                    .changed_members(owner, to)
                    .into_iter()
                    .map(String::from)
                    .collect()
            };
            owners
                .into_iter()
                .flat_map(|owner| self.own_changes.get(owner, || own(owner)))
                .cloned()
                .collect()
        })
    }

    fn trace(&self, module: &str, rest: &str, path: &str) -> Standing {
        let (index, to) = (&self.plan.pack.index, self.plan.to);
        let earlier = || {
            index
                .releases()
                .iter()
                .rev()
                .filter(|&release| release < to)
        };
        let text = |release| index.imported_signature(module, rest, release);
        if text(to).is_some_and(|now| earlier().filter_map(text).all(|then| then == now)) {
            return Standing::Unchanged;
        }
        match index.lookup_imported(module, rest, to) {
            Lookup::Absent { missing } => {
                let (module, rest) = (
                    &missing[..module.len().min(missing.len())],
                    missing.get(module.len() + 1..).unwrap_or_default(),
                );
                let (mut since, mut is_next) = (to, true);
                for release in earlier() {
                    match index.lookup_imported(module, rest, release) {
                        Lookup::Absent { .. } => (since, is_next) = (release, true),
                        Lookup::Unknown => is_next = false,
                        Lookup::Present(_) => {
                            let (beyond, last_seen) = (
                                path.get(missing.len()..).unwrap_or_default().into(),
                                (release, is_next),
                            );
                            return Standing::Gone(Gone {
                                missing,
                                beyond,
                                last_seen,
                                since,
                                successors: OnceLock::new(),
                            });
                        }
                    }
                }
                Standing::Unchanged
            }
            Lookup::Present(entry) => {
                let Some(now) = entry.signature else {
                    return Standing::Unchanged;
                };
                let reads_keywords = self
                    .plan
                    .pack
                    .reads_keywords
                    .iter()
                    .any(|it| it.matches(&entry.canonical));
                let mut history = History {
                    now,
                    earlier: Vec::new(),
                    reads_keywords,
                };
                let mut next = to;
                for release in earlier() {
                    let Lookup::Present(entry) = index.lookup_imported(module, rest, release)
                    else {
                        continue;
                    };
                    let Some(signature) = entry.signature else {
                        continue;
                    };
                    if signature
                        != *history
                            .earlier
                            .last()
                            .map_or(&history.now, |(known, _)| known)
                    {
                        history.earlier.push((signature, next));
                    }
                    next = release;
                }
                if history.suits_all_calls() {
                    Standing::Unchanged
                } else {
                    Standing::Changed(history)
                }
            }
            Lookup::Unknown => Standing::Unchanged,
        }
    }

    pub fn successors<'g>(&self, gone: &'g Gone) -> &'g [String] {
        let member = gone.beyond.split('.').nth(1);
        gone.successors
            .get_or_init(|| successors::of(self.plan, &gone.missing, member, gone.last_seen.0))
    }
}
