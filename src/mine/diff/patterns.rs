//! Turns the edits on which several hunks agree into candidates.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::call_sites::{Lift, SiteEdit};
use super::facts::Facts;
use crate::mine::candidate::{ArgumentProposal, Candidate, Confidence, Proposal, Setting, Signal};
use crate::mine::dotted;
use crate::pack::rule::Change;

const MIN_HUNKS: usize = 2;
/// For a name that is not shown to be gone.
const MIN_HUNKS_FOR_STYLE: usize = 3;

/// Hunks, each as its file and its position there.
type Support = BTreeSet<(String, usize)>;

#[derive(Default)]
pub struct Tally {
    names: FxHashMap<String, FxHashMap<String, Support>>,
    keywords: FxHashMap<(String, String), FxHashMap<String, Support>>,
    lifts: FxHashMap<(String, String), FxHashMap<Lift, Support>>,
    /// The lifts of which some hunk keeps the old call. The others may as well be renames.
    splits: FxHashSet<Lift>,
}

impl Tally {
    pub fn add(&mut self, edit: SiteEdit, file: &str, hunk: usize) {
        let support = match edit {
            SiteEdit::Name { old, new } => {
                self.names.entry(old).or_default().entry(new).or_default()
            }
            SiteEdit::Keyword { api, old, new } => self
                .keywords
                .entry((api, old))
                .or_default()
                .entry(new)
                .or_default(),
            SiteEdit::Lift { lift, keeps_call } => {
                self.splits.extend(keeps_call.then(|| lift.clone()));
                self.lifts
                    .entry((lift.api.clone(), lift.keyword.clone()))
                    .or_default()
                    .entry(lift)
                    .or_default()
            }
        };
        support.insert((file.into(), hunk));
    }

    pub fn candidates(&self, facts: Facts) -> Vec<Candidate> {
        let mut found = self.lifted_keywords(facts);
        found.extend(self.renamed_keywords(facts));
        found.extend(self.replaced_names(facts));
        found.retain(|one| {
            dotted::is_public(&one.api) && facts.exists(&one.api, facts.from) != Some(false)
        });
        found
    }

    fn lifted_keywords(&self, facts: Facts) -> Vec<Candidate> {
        let agreed = self
            .lifts
            .values()
            .filter_map(majority)
            .filter(|(lift, support)| {
                support.len() >= MIN_HUNKS
                    && self.splits.contains(*lift)
                    && facts.is_target(&lift.callee)
            });
        let lifted = agreed.map(
            |(
                Lift {
                    api,
                    keyword,
                    callee,
                    new_keyword,
                },
                support,
            )| {
                let passed = new_keyword
                    .as_ref()
                    .map(|keyword| format!("{keyword}="))
                    .unwrap_or_default();
                let replace = format!("{callee}({passed}$value)");
                let action = Proposal::Setting(Setting::call(keyword, replace));
                let is_gone = accepts(api, keyword, facts) == Some(false);
                let risk = "the new call may differ in when and how often it can be made";
                candidate(api, is_gone, action, risk, support, facts)
            },
        );
        lifted.collect()
    }

    fn renamed_keywords(&self, facts: Facts) -> Vec<Candidate> {
        let renamed = self.keywords.iter().filter_map(|((api, old), choices)| {
            let (new, support) =
                majority(choices).filter(|(_, support)| support.len() >= MIN_HUNKS)?;
            let earlier = facts
                .entry(api, facts.from)
                .and_then(|entry| entry.signature);
            // Two parameters that stand side by side are no spellings of each other.
            let were_both_there =
                earlier.is_some_and(|signature| signature.parameter(new).is_some());
            if were_both_there || accepts(api, new, facts) == Some(false) {
                return None;
            }
            let edits = vec![ArgumentProposal::Rename {
                from: old.clone(),
                to: new.clone(),
            }];
            let (is_gone, risk) = (
                accepts(api, old, facts) == Some(false),
                "the new keyword may take other values",
            );
            let found = candidate(
                api,
                is_gone,
                Proposal::Arguments {
                    rename: None,
                    edits,
                },
                risk,
                support,
                facts,
            );
            Some(Candidate {
                opt_in: !is_gone,
                ..found
            })
        });
        renamed.collect()
    }

    /// One rule for each name, never one for a whole module: a package seldom offers all that its modules do.
    fn replaced_names(&self, facts: Facts) -> Vec<Candidate> {
        let replaced = self.names.iter().filter_map(|(old, choices)| {
            let (new, support) = majority(choices).filter(|(new, _)| facts.is_target(new))?;
            let is_gone = facts.exists(old, facts.to) == Some(false);
            let is_lift = self
                .splits
                .iter()
                .any(|lift| lift.api == *old && lift.callee == *new);
            if is_lift
                || support.len()
                    < if is_gone {
                        MIN_HUNKS
                    } else {
                        MIN_HUNKS_FOR_STYLE
                    }
            {
                return None;
            }
            let risk = "the library's edits do not show that both names behave alike";
            let found = candidate(
                old,
                is_gone,
                Proposal::Rename { to: new.clone() },
                risk,
                support,
                facts,
            );
            let objects = facts.entry(old, facts.to).zip(facts.entry(new, facts.to));
            let is_same_object = objects.is_some_and(|(old, new)| old.canonical == new.canonical);
            let confidence = if is_same_object {
                Confidence::Shown
            } else {
                found.confidence
            };
            Some(Candidate {
                opt_in: !is_gone,
                confidence,
                ..found
            })
        });
        replaced.collect()
    }
}

/// The choice that more than half of the hunks make.
fn majority<T>(choices: &FxHashMap<T, Support>) -> Option<(&T, &Support)> {
    let total: usize = choices.values().map(Support::len).sum();
    choices
        .iter()
        .find(|(_, support)| 2 * support.len() > total)
}

/// Whether the new release takes the keyword, if its signature is known.
fn accepts(api: &str, keyword: &str, facts: Facts) -> Option<bool> {
    Some(facts.entry(api, facts.to)?.signature?.accepts(keyword))
}

fn candidate(
    api: &str,
    is_gone: bool,
    action: Proposal,
    risk: &str,
    support: &Support,
    facts: Facts,
) -> Candidate {
    let mut by_file: BTreeMap<&str, u32> = BTreeMap::new();
    support
        .iter()
        .for_each(|(file, _)| *by_file.entry(file).or_default() += 1);
    let symbol = dotted::last_part(api);
    let evidence = by_file
        .into_iter()
        .map(|(file, hunks)| Signal::OwnEdits.evidence(facts.to, file, symbol, Some(hunks)));
    Candidate {
        api: api.into(),
        change: if is_gone {
            Change::Removed(facts.to)
        } else {
            Change::Deprecated {
                since: facts.to,
                removed: None,
            }
        },
        action,
        old_signature: None,
        confidence: Confidence::Risk(risk.into()),
        opt_in: false,
        evidence: evidence.collect(),
    }
}
