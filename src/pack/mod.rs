//! What is known of a library: its releases, its API index, its rules, and the plan for one range.

pub mod class;
pub mod condition;
mod error;
mod floor;
mod format;
pub mod hazard;
pub mod index;
mod load;
pub mod packages;
pub mod pattern;
pub mod plan;
pub mod rule;
pub mod setting;
mod spelling;
pub mod start;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::collections::BTreeMap;

use pep440_rs::VersionSpecifiers;

use crate::base::release::Release;
use class::KnownClass;
pub use error::PackError;
use index::Index;
use rule::Rule;
use setting::{Milestone, NamePattern};

/// The mined rules that wait for a review.
pub const PROPOSED: &str = "mined.toml";
/// The mined rules that a review names.
pub const ACCEPTED: &str = "mined-accepted.toml";

#[derive(Debug)]
pub struct Pack {
    /// The library's top-level module.
    pub library: String,
    /// The library's name in prose.
    pub name: String,
    /// The name under which the library is usually imported.
    pub alias: Option<String>,
    /// Python that makes the library's random numbers repeatable. It runs before each example.
    pub seed: String,
    /// Python that tells `record` and `verify` about the library.
    pub hook: Option<Cow<'static, str>>,
    pub distribution: Distribution,
    pub index: Index,
    pub rules: Vec<Rule>,
    /// The packs of packages that the library needs.
    pub companions: Vec<Pack>,
    pub milestones: Vec<Milestone>,
    pub classes: Vec<KnownClass>,
    pub notes: Vec<Note>,
    pub packages: packages::Packages,
    /// Functions that have moved parameters into `**kwargs`, and still heed them.
    pub reads_keywords: Vec<NamePattern>,
    /// While the built-in files load: a test has checked their queries and names, so no run has to.
    is_trusted: bool,
}

/// A change that no site shows and no edit repairs, so that a run tells it once.
#[derive(Debug)]
pub struct Note {
    pub changed: Release,
    pub text: String,
    /// If there are any, some file must have one of these texts.
    pub needs_text: Vec<String>,
}

/// The names under which the library is installed, each in its [normal form](Distribution::normal).
#[derive(Debug)]
pub struct Distribution {
    pub name: String,
    /// Names that have ended, each with its last release.
    pub former: BTreeMap<String, Release>,
    /// Names under which only previews are published.
    pub nightly: Vec<String>,
    /// For `python` and for packages, the versions that the library needs from each release on.
    pub requires: BTreeMap<String, BTreeMap<Release, VersionSpecifiers>>,
}

impl Distribution {
    /// Installers heed neither case nor the kind of separator.
    pub fn normal(name: &str) -> String {
        name.to_ascii_lowercase().replace(['_', '.'], "-")
    }

    pub fn needs(&self, name: &str, release: Release) -> Option<&VersionSpecifiers> {
        let (_, versions) = self.requires.get(name)?.range(..=release).next_back()?;
        Some(versions)
    }

    /// The oldest version of `name` that this release runs with.
    pub fn oldest_needed(&self, name: &str, release: Release) -> Option<Release> {
        let needed = self.needs(name, release)?;
        let bounds = needed.iter().map(|clause| clause.version());
        bounds
            .filter(|version| needed.contains(version))
            .min()
            .map(Release::of)
    }

    pub fn is_named_in(&self, text: &str) -> bool {
        let text = Self::normal(text);
        self.former
            .keys()
            .chain(&self.nightly)
            .chain([&self.name])
            .any(|name| text.contains(name))
    }
}

/// One file of a pack. Its name tells its role: `pack.toml`, `index.txt`, `hook.py`, or any other `*.toml` for rules.
#[derive(Clone, Debug)]
pub struct PackFile {
    /// As shown in errors.
    pub path: String,
    pub text: Cow<'static, str>,
}

impl Pack {
    pub fn rule(&self, id: &str) -> Option<&Rule> {
        self.rules.iter().find(|rule| rule.id == id)
    }

    /// This pack, and then its companions.
    pub fn packs(&self) -> impl Iterator<Item = &Self> {
        [self].into_iter().chain(&self.companions)
    }

    /// The rule with this id, here or in a companion.
    pub fn any_rule(&self, id: &str) -> Option<&Rule> {
        self.packs().find_map(|pack| pack.rule(id))
    }

    pub fn is_library(&self, path: &str) -> bool {
        crate::syntax::lexical::top_level(path) == self.library
    }

    /// Whether a member of the library's objects reaches no milestone.
    pub fn is_quiet_member(&self, name: &str) -> bool {
        self.milestones
            .iter()
            .all(|milestone| milestone.is_quiet_member(name))
    }

    pub fn milestone(&self, id: &str) -> Option<&Milestone> {
        self.milestones.iter().find(|milestone| milestone.id == id)
    }

    /// The ids of rules and of the engine's own findings that look most like `id`, nearest first.
    pub fn nearest_ids(&self, id: &str) -> Vec<&str> {
        let rules = self.packs().flat_map(|pack| &pack.rules);
        let ids = rules
            .map(|rule| rule.id.as_str())
            .chain(rule::ENGINE_RULES.iter().map(|(id, _)| *id));
        let mut scored: Vec<_> = ids
            .map(|known| (strsim::jaro_winkler(id, known), known))
            .collect();
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        scored
            .into_iter()
            .take_while(|(score, _)| *score > 0.8)
            .take(3)
            .map(|(_, known)| known)
            .collect()
    }
}
