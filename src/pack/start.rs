//! What is known of the release that a project's code was written for.

use std::collections::BTreeMap;

use crate::base::release::Release;

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Start {
    /// None if nothing tells.
    pub range: Option<StartRange>,
    /// The ids of the rules that an earlier run left, each with the start of that run.
    pub left: BTreeMap<String, Release>,
}

/// The code was written for one of the releases from `earliest` to `latest`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct StartRange {
    pub earliest: Release,
    pub latest: Release,
}

impl Start {
    pub fn exactly(release: Option<Release>) -> Self {
        let range = release.map(|release| StartRange {
            earliest: release,
            latest: release,
        });
        Self {
            range,
            left: BTreeMap::new(),
        }
    }

    pub fn earliest(&self) -> Option<Release> {
        self.range.map(|range| range.earliest)
    }

    /// The oldest release whose meanings the uses of this rule may still have.
    pub fn earliest_for(&self, id: &str) -> Option<Release> {
        self.earliest()
            .into_iter()
            .chain(self.left.get(id).copied())
            .min()
    }

    /// Why the code may already be written for `change`, the release that brought this rule's change.
    pub fn doubt(&self, id: &str, change: Release) -> Option<String> {
        if self.range.is_some_and(|range| range.latest < change) {
            return None;
        }
        if let Some(from) = self.left.get(id).filter(|from| **from < change) {
            return Some(format!(
                "the run from {0} left this rule, but code written since has the new meaning; give `--from {0}` if \
                 there is none, and take the rule out of `left` in the configuration once its uses are settled",
                from.short()
            ));
        }
        Some(format!(
            "code written for {} or later already has the new meaning. Which release does the project run on? \
             Give it as `--from`",
            change.short()
        ))
    }
}
