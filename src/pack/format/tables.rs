//! The keys of a rule file.

use std::collections::BTreeMap;

use serde::Deserialize;
use toml::Spanned;

use super::condition::NearbyItem;
use super::fields::Text;
use super::hazard::HazardTable;
use super::setting::{BlockerTable, SettingTable};
use crate::base::release::Release;
use crate::pack::rule::Origin;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RuleFile {
    pub(super) format: Spanned<u32>,
    #[serde(default)]
    pub(super) shared: Shared,
    #[serde(default)]
    pub(super) rule: Vec<RuleTable>,
}

/// What the rules of a file have unless they say otherwise.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Shared {
    pub api: Option<Text>,
    pub deprecated: Option<Release>,
    pub removed: Option<Release>,
    pub changed: Option<Release>,
    pub evidence: Vec<EvidenceTable>,
    pub given: String,
    pub not_run: Option<Text>,
    pub reader: Option<Text>,
    pub blockers: Vec<BlockerTable>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct RuleTable {
    pub id: Text,
    /// The id of the mined rule that this one is the review of.
    pub mined: Option<Text>,
    #[serde(skip)]
    pub origin: Origin,
    pub summary: Option<Text>,
    pub advice: Option<Text>,
    pub api: Option<Text>,
    #[serde(default)]
    pub also: Vec<Text>,
    pub not_run: Option<Text>,
    pub deprecated: Option<Release>,
    pub removed: Option<Release>,
    pub changed: Option<Release>,
    pub safety: Option<SafetyWord>,
    pub risk: Option<Text>,
    #[serde(default)]
    pub opt_in: bool,
    #[serde(default)]
    pub any_receiver: bool,
    #[serde(default)]
    pub followed_by: Vec<Text>,
    #[serde(default)]
    pub needs_text: Vec<String>,
    pub unsafe_beside: Option<HazardTable>,
    pub evidence: Option<Vec<EvidenceTable>>,
    #[serde(default)]
    pub example: Vec<ExampleTable>,
    pub argument: Option<Text>,
    pub rename: Option<Text>,
    pub arguments: Option<Spanned<Vec<Spanned<ArgumentTable>>>>,
    pub replace: Option<Text>,
    pub query: Option<Text>,
    pub called: Option<CalledTable>,
    pub setting: Option<SettingTable>,
    pub last_seen: Option<Release>,
    pub fix_since: Option<Release>,
    #[serde(default)]
    pub name_reused: bool,
    pub restored: Option<Release>,
    pub impact: Option<ImpactWord>,
    #[serde(rename = "match")]
    pub code: Option<Spanned<OneOrMore>>,
    #[serde(default)]
    pub when: BTreeMap<String, Text>,
    pub unknown: Option<Spanned<OnUnknown>>,
    #[serde(default)]
    pub needs: Vec<Spanned<NearbyItem>>,
    #[serde(default)]
    pub unless: Vec<Spanned<NearbyItem>>,
    #[serde(default)]
    pub inside: Vec<Text>,
    pub convert: Option<Spanned<BTreeMap<String, Text>>>,
    pub delete: Option<Spanned<bool>>,
    pub append: Option<Text>,
    pub append_if: Option<Text>,
}

#[derive(Deserialize)]
#[serde(
    untagged,
    expecting = "\"skip\", \"report\", or a list of the holes to report"
)]
pub(super) enum OnUnknown {
    All(UnknownWord),
    Reported(Vec<String>),
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum UnknownWord {
    Skip,
    Report,
}

impl OnUnknown {
    pub fn reports(&self, hole: &str) -> bool {
        match self {
            Self::All(word) => matches!(word, UnknownWord::Report),
            Self::Reported(holes) => holes.iter().any(|listed| listed == hole),
        }
    }
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum SafetyWord {
    #[default]
    Safe,
    Unsafe,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct EvidenceTable {
    pub release: Release,
    pub file: String,
    pub signal: String,
    pub symbol: Option<String>,
    pub hunks: Option<u32>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ExampleTable {
    pub before: String,
    pub after: Option<String>,
    #[serde(default)]
    pub given: String,
    pub result: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ArgumentTable {
    pub rename: Option<Text>,
    pub keyword: Option<Text>,
    pub drop: Option<Text>,
    pub add: Option<Text>,
    pub convert: Option<Text>,
    pub to: Option<Text>,
    pub value: Option<Text>,
    pub when: Option<Vec<Text>>,
    pub with: Option<Text>,
    pub then: Option<Text>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct CalledTable {
    pub class: Text,
    pub signature: Text,
    #[serde(default)]
    pub keeps: Vec<Text>,
    pub passes: Vec<Text>,
    #[serde(default)]
    pub otherwise: BTreeMap<String, Text>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a pattern, or a list of them")]
pub(super) enum OneOrMore {
    One(String),
    More(Vec<String>),
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum ImpactWord {
    Breaks,
}
