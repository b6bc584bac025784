//! The sites that the user wants left: by an ignore comment, or by an answer to `--interactive`.

use std::collections::BTreeSet;

use super::program::Program;
use crate::base::obstacle::{Cause, Obstacle, PLACE};
use crate::base::sources::{At, FileId};

/// Names a fix in a way that holds from one run to the next.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct FixId {
    pub file: FileId,
    /// In the text before any edit.
    pub offset: usize,
    pub rule: String,
}

pub type Declined = BTreeSet<FixId>;

pub struct Refusals<'a> {
    pub program: &'a Program<'a>,
    pub declined: &'a Declined,
}

impl Refusals<'_> {
    /// The reason to give elsewhere if a comment keeps this site as it is.
    pub fn by_comment(&self, at: At, rule: &str) -> Option<Obstacle> {
        let obstacle = || {
            Cause::OtherSiteStays
                .forbids(format!(
                    "it must change together with {PLACE}, which a comment ignores"
                ))
                .at(at)
        };
        self.program
            .ignores(at.file)
            .cover(at.span, rule)
            .then(obstacle)
    }

    pub fn of(&self, at: At, rule: &str) -> Option<Obstacle> {
        let id = || FixId {
            file: at.file,
            offset: self.program.original(at).start(),
            rule: rule.into(),
        };
        let is_declined = !self.declined.is_empty() && self.declined.contains(&id());
        self.by_comment(at, rule)
            .or_else(|| is_declined.then(|| Cause::Declined.forbids("you declined the fix")))
    }
}
