//! The fixes that a person has said no to. The engine treats their sites as ones that it cannot change.

use std::collections::BTreeSet;

use super::settings::obstacle::{Cause, Obstacle};
use crate::base::sources::FileId;

/// Names a fix in a way that holds from one run to the next.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct FixId {
    pub file: FileId,
    /// In the text before any edit.
    pub offset: usize,
    pub rule: String,
}

pub type Declined = BTreeSet<FixId>;

pub fn obstacle() -> Obstacle {
    Cause::Declined.forbids("you declined the fix")
}
