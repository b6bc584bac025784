//! `mined.toml`: the new drafts that work as rules, with those of earlier runs.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use rustc_hash::FxHashMap;

use super::accepted::Accepted;
use super::curation::Curation;
use super::draft::{self, Draft};
use super::render::{self, RULE_HEADER, example};
use crate::base::parallel;
use crate::base::release::Release;
use crate::engine::examples;
use crate::pack::rule::{Example, Rule};
use crate::pack::{PROPOSED, Pack, PackFile};

const PREAMBLE: &str = "\
# Proposed by `msmigrate mine`, which rewrites this file.
# To accept or change a rule, name it with `mined` in another file of this folder. To reject it,
# add its id to rejected.txt.
format = 1
";

#[derive(Default)]
pub struct Proposals {
    pub text: String,
    pub accepted: Accepted,
    /// The rules that the file did not have.
    pub new: Vec<Rule>,
    /// How many rules it had, and still has.
    pub kept: usize,
    /// How many candidates are rejected, or covered by a curated rule.
    pub curated: usize,
    /// The ids of those that do not load, or do not work on their example.
    pub dropped: Vec<String>,
}

/// The files of the folder that mining reads besides the curated rules.
pub struct Earlier<'t> {
    /// The proposed rules, and the accepted.
    pub mined: &'t str,
    pub rejected: &'t str,
    /// The ids that reviews name.
    pub reviewed: &'t [String],
}

/// `pack` holds the new index and the curated rules. Earlier proposals about the steps within `remined` are replaced.
pub fn write(
    mut pack: Pack,
    drafts: Vec<Draft>,
    earlier: &Earlier,
    remined: Option<RangeInclusive<Release>>,
) -> Proposals {
    let curation = Curation::new(&pack, earlier.rejected);
    let mut result = Proposals::default();
    let mut old = earlier_rules(&mut pack, earlier.mined);
    let known: BTreeSet<String> = old.keys().cloned().collect();
    for id in earlier.reviewed {
        result
            .accepted
            .earlier
            .extend(old.get(id).map(|(_, text)| (id.clone(), text.clone())));
    }

    let mut sources = Vec::new();
    let mut rules = Vec::new();
    for (id, mut draft) in identified(drafts, &pack) {
        if let Some((rule, _)) = old.remove(&id)
            && !is_within(&rule, remined.as_ref())
        {
            draft.candidate.change = draft::combined(draft.candidate.change, rule.change);
            draft.candidate.add_evidence(rule.evidence);
        }
        if earlier.reviewed.contains(&id) {
            // The review has examples of its own, and the library's are not ours to ship.
            draft.example = None;
            let text = render::rule(&id, &draft, &example::of(&draft, &pack.index));
            if load(&mut pack, &text).is_some() {
                result.accepted.renewed.insert(id, text);
            }
            continue;
        }
        let example = example::of(&draft, &pack.index);
        match load(&mut pack, &render::rule(&id, &draft, &example)) {
            _ if curation.has_id(&id) => result.curated += 1,
            Some(rule) if curation.covers(&rule, &pack) => result.curated += 1,
            Some(rule) => {
                rules.push(rule);
                sources.push(Source::Draft(Box::new(draft)));
            }
            None => result.dropped.push(id),
        }
    }
    for (id, (rule, text)) in old {
        if earlier.reviewed.contains(&id) {
            result
                .accepted
                .doubtful
                .extend(is_within(&rule, remined.as_ref()).then_some(id));
        } else if !is_within(&rule, remined.as_ref())
            && !curation.has_id(&id)
            && !curation.covers(&rule, &pack)
        {
            rules.push(rule);
            sources.push(Source::Text(text));
        }
    }

    result.text = PREAMBLE.into();
    for (rule, text) in tried(pack, rules, sources) {
        let Some(text) = text else {
            result.dropped.push(rule.id);
            continue;
        };
        result.text += &text;
        if known.contains(&rule.id) {
            result.kept += 1;
        } else {
            result.new.push(rule);
        }
    }
    result
}

enum Source {
    Draft(Box<Draft>),
    Text(String),
}

impl Source {
    /// None if the rule fails its example.
    fn text(&self, pack: &Pack, rule: &Rule) -> Option<String> {
        match self {
            Self::Draft(draft) => {
                let example = example::completed(pack, rule, example::of(draft, &pack.index))?;
                Some(render::rule(&rule.id, draft, &example))
            }
            Self::Text(text) => examples::check(pack, rule).is_empty().then(|| text.clone()),
        }
    }
}

/// The rules of an earlier `mined.toml` that still load, with their texts, by id.
fn earlier_rules(pack: &mut Pack, file: &str) -> FxHashMap<String, (Rule, String)> {
    let mut rules = FxHashMap::default();
    for block in file.replace("\r\n", "\n").split(RULE_HEADER).skip(1) {
        let text = format!("{RULE_HEADER}{}\n", block.trim_end());
        if let Some(rule) = load(pack, &text) {
            rules.insert(rule.id.clone(), (rule, text));
        }
    }
    rules
}

/// Each rule with its final text, sorted by id. Settings bear on one another, so all are in the pack meanwhile.
fn tried(mut pack: Pack, rules: Vec<Rule>, sources: Vec<Source>) -> Vec<(Rule, Option<String>)> {
    let first = pack.rules.len();
    pack.rules.extend(rules);
    let texts = parallel::times(sources.len(), |at| {
        sources[at].text(&pack, &pack.rules[first + at])
    });
    let mut tried: Vec<_> = pack.rules.drain(first..).zip(texts).collect();
    tried.sort_by(|(one, _), (other, _)| one.id.cmp(&other.id));
    tried
}

fn is_within(rule: &Rule, releases: Option<&RangeInclusive<Release>>) -> bool {
    let release = rule.change.release();
    releases.is_some_and(|releases| *releases.start() < release && release <= *releases.end())
}

fn identified(drafts: Vec<Draft>, pack: &Pack) -> BTreeMap<String, Draft> {
    let mut by_id = BTreeMap::new();
    for draft in drafts {
        let plain = render::id::of(&draft.candidate, &pack.index);
        let mut id = plain.clone();
        let mut number = 1;
        while by_id.contains_key(&id) {
            number += 1;
            id = format!("{plain}-{number}");
        }
        by_id.insert(id, draft);
    }
    by_id
}

/// A program after the fix of a draft. None if that changes nothing in it.
pub fn fixed(pack: &mut Pack, draft: &Draft, program: &str) -> Option<String> {
    let example = Example {
        before: program.into(),
        after: None,
        run: None,
    };
    let rule = load(pack, &render::rule("draft-on-trial", draft, &example))?;
    pack.rules.push(rule);
    let completed = example::completed(pack, pack.rules.last()?, example);
    pack.rules.pop();
    completed?.after
}

/// Reads one rule as the pack would, and leaves the pack as it was.
fn load(pack: &mut Pack, rule: &str) -> Option<Rule> {
    let first = pack.rules.len();
    pack.extend(vec![PackFile {
        path: PROPOSED.into(),
        text: format!("{PREAMBLE}{rule}").into(),
    }])
    .ok()?;
    pack.rules.drain(first..).next()
}
