//! The table `unsafe_beside`.

use serde::Deserialize;

use super::fields::{Text, each, name, pattern, prose};
use crate::pack::error::Fault;
use crate::pack::hazard::Hazard;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct HazardTable {
    calls: Vec<Text>,
    reason: Text,
    #[serde(default)]
    only: Vec<Text>,
    #[serde(default)]
    unless_after: Vec<Text>,
    #[serde(default)]
    unless_first: bool,
    #[serde(default)]
    unless_given: Vec<Text>,
    #[serde(default)]
    unless_passed_to: Vec<Text>,
    #[serde(default)]
    elsewhere_unless_passed_to: Vec<Text>,
}

impl HazardTable {
    pub fn read(&self) -> Result<Hazard, Fault> {
        Ok(Hazard {
            calls: each(&self.calls, pattern)?,
            reason: prose(&self.reason)?,
            only: each(&self.only, pattern)?,
            unless_after: each(&self.unless_after, pattern)?,
            unless_first: self.unless_first,
            elsewhere_unless_passed_to: each(&self.elsewhere_unless_passed_to, name)?,
            unless_given: each(&self.unless_given, pattern)?,
            unless_passed_to: each(&self.unless_passed_to, name)?,
        })
    }
}
