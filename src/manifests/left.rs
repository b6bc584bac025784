//! The changes of behaviour that a run leaves, and that a start from its new pins would hide.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crate::base::release::Release;
use crate::base::sources::FileId;

/// An entry of `left` in a configuration.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct LeftRule {
    /// The folder of the configuration. The entry holds for the code below it.
    pub folder: PathBuf,
    pub rule: String,
    /// The start of the run that left it.
    pub from: Release,
    /// `path:line`.
    pub place: String,
}

/// What a run has to add to the configuration in one folder.
#[derive(Debug, Default)]
pub struct NewEntries {
    pub rules: BTreeMap<String, Release>,
    /// The files whose pins must stay if the entries cannot be written.
    pub pin_files: BTreeSet<FileId>,
}

/// One sentence for each configuration that has entries.
pub fn notes(entries: &[LeftRule]) -> Vec<String> {
    let mut by_folder: BTreeMap<&Path, Vec<&LeftRule>> = BTreeMap::new();
    for entry in entries {
        by_folder.entry(&entry.folder).or_default().push(entry);
    }
    let mut notes = Vec::new();
    for entries in by_folder.values() {
        let rules: Vec<&str> = entries.iter().map(|entry| entry.rule.as_str()).collect();
        notes.push(format!(
            "{} lists what an earlier run left: {}. Remove each rule there once its uses are settled.",
            entries[0].place,
            rules.join(", ")
        ));
    }
    notes
}
