//! `mined.toml`: the new drafts that work as rules, with those of earlier runs.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use rayon::prelude::*;

use super::curation::Curation;
use super::draft::{self, Draft};
use super::render::{self, RULE_HEADER, example};
use crate::base::release::Release;
use crate::engine::examples;
use crate::pack::rule::{Example, Rule};
use crate::pack::{Pack, PackFile};

pub const FILE: &str = "mined.toml";

const PREAMBLE: &str = "\
# Proposed by `msmigrate mine`, which rewrites this file.
# To accept or change a rule, move it to another file of this folder. To reject it, add its id to rejected.txt.
format = 1
";

#[derive(Default)]
pub struct Proposals {
    pub text: String,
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
    pub mined: &'t str,
    pub rejected: &'t str,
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
    let mut old: BTreeMap<String, (Rule, String)> = BTreeMap::new();
    for block in earlier.mined.replace("\r\n", "\n").split(RULE_HEADER).skip(1) {
        let text = format!("{RULE_HEADER}{}\n", block.trim_end());
        old.extend(load(&mut pack, &text).map(|rule| (rule.id.clone(), (rule, text))));
    }
    let known: BTreeSet<String> = old.keys().cloned().collect();

    let mut sources: Vec<Source> = Vec::new();
    let mut rules = Vec::new();
    for (id, mut draft) in identified(drafts, &pack) {
        if let Some((rule, _)) = old.remove(&id).filter(|(rule, _)| !is_within(rule, remined.as_ref())) {
            draft.candidate.change = draft::combined(draft.candidate.change, rule.change);
            draft.candidate.add_evidence(rule.evidence);
        }
        let example = Example { before: example::before(&draft.candidate, &pack.index), after: None, run: None };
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
        if !is_within(&rule, remined.as_ref()) && !curation.has_id(&id) && !curation.covers(&rule, &pack) {
            rules.push(rule);
            sources.push(Source::Text(text));
        }
    }

    let first = pack.rules.len();
    pack.rules.extend(rules);
    let tried = pack.rules[first..].par_iter().zip(sources).map(|(rule, source)| match source {
        Source::Draft(draft) => example::completed(&pack, rule).map(|example| render::rule(&rule.id, &draft, &example)),
        Source::Text(text) => examples::check(&pack, rule).is_empty().then_some(text),
    });
    let texts: Vec<Option<String>> = tried.collect();
    let mut tried: Vec<_> = pack.rules.drain(first..).zip(texts).collect();
    tried.sort_by(|(a, _), (b, _)| a.id.cmp(&b.id));
    result.text = PREAMBLE.into();
    for (rule, text) in tried {
        result.text += text.as_deref().unwrap_or_default();
        match text {
            None => result.dropped.push(rule.id),
            Some(_) if known.contains(&rule.id) => result.kept += 1,
            Some(_) => result.new.push(rule),
        }
    }
    result
}

enum Source {
    Draft(Box<Draft>),
    Text(String),
}

fn is_within(rule: &Rule, releases: Option<&RangeInclusive<Release>>) -> bool {
    let release = rule.change.release();
    releases.is_some_and(|releases| *releases.start() < release && release <= *releases.end())
}

fn identified(drafts: Vec<Draft>, pack: &Pack) -> BTreeMap<String, Draft> {
    let mut by_id = BTreeMap::new();
    for draft in draft::merge(drafts, &pack.index) {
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

/// Reads one rule as the pack would, and leaves the pack as it was.
fn load(pack: &mut Pack, rule: &str) -> Option<Rule> {
    let first = pack.rules.len();
    pack.extend(vec![PackFile { path: FILE.into(), text: format!("{PREAMBLE}{rule}").into() }]).ok()?;
    pack.rules.drain(first..).next()
}
