//! What a batch keeps in memory of one repository.

use serde::{Deserialize, Serialize};

use crate::project::error::Error;

pub type Outcome = Result<Tally, Error>;

#[derive(Serialize, Deserialize)]
pub struct Tally {
    /// The release that the run started from.
    pub from: Option<String>,
    pub files_checked: usize,
    pub files_changed: usize,
    pub fixed: usize,
    pub causes: Vec<(Cause, usize)>,
    /// Something is left that `--fail-on` counts.
    pub fails: bool,
    /// The branch that has the fixes.
    pub branch: Option<String>,
}

/// Why findings are left.
#[derive(Clone, Serialize, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cause {
    pub rule: String,
    pub api: String,
    pub impact: String,
    pub cause: String,
}

impl Tally {
    pub fn left(&self) -> usize {
        self.causes.iter().map(|(_, count)| count).sum()
    }

    pub fn breaks(&self) -> usize {
        self.causes
            .iter()
            .filter(|(cause, _)| cause.impact == "breaks")
            .map(|(_, count)| count)
            .sum()
    }
}
