//! Tells msmigrate's own edits from others, by migrating the recorded texts once more.
//!
//! That needs no record of earlier runs, so it also works in a clone, and after `git apply`.

use std::collections::{BTreeMap, BTreeSet};

use super::trust::{Carrier, Migration};
use crate::base::observations::Observations;
use crate::base::sources::{FileId, Packaging, SourceFile, Sources, Unreadable};
use crate::base::text::Edit;
use crate::engine;
use crate::pack::plan::{Plan, Selection};
use crate::pack::rule::Action;
use crate::rules::finding::FileOutcome;

/// Each costs an analysis of the recorded files.
const MAX_TRIALS: usize = 12;

/// The options of a run that may have been made.
#[derive(Clone, PartialEq)]
struct Trial {
    unsafe_fixes: bool,
    has_recording: bool,
    ignored: Option<String>,
}

/// Trusts what earlier runs may have made of the files.
pub fn allow(carriers: &mut BTreeMap<FileId, Carrier>, project: &dyn Sources, plan: &Plan) {
    let mut trials = Vec::new();
    for (unsafe_fixes, has_recording) in
        [(false, false), (false, true), (true, false), (true, true)]
    {
        trials.push(Trial {
            unsafe_fixes,
            has_recording,
            ignored: None,
        });
    }
    for number in 0..MAX_TRIALS {
        let Some(trial) = trials.get(number).cloned() else {
            return;
        };
        if carriers.values().all(Carrier::is_done) {
            return;
        }
        let ignore = trial.ignored.iter().cloned().collect();
        let selection = Selection {
            ignore,
            unsafe_fixes: trial.unsafe_fixes,
            keep_defaults: true,
            ..Default::default()
        };
        let plan = plan.selecting(&selection);
        for outcome in engine::migrate(
            &AsRecorded::new(project, carriers, trial.has_recording),
            &plan,
        ) {
            let Some(carrier) = carriers
                .get_mut(&outcome.file)
                .filter(|carrier| !carrier.is_done())
            else {
                continue;
            };
            carrier.allow(&migration(&outcome, &plan));
            if carrier.is_done() {
                continue;
            }
            for rule in entangled_rules(&outcome) {
                let without = Trial {
                    ignored: Some(rule.into()),
                    ..trial.clone()
                };
                if !trials.contains(&without) {
                    trials.push(without);
                }
            }
        }
    }
}

/// Fixes inside one another are one edit, so the text with only one of them needs a trial of its own.
fn entangled_rules(outcome: &FileOutcome) -> BTreeSet<&str> {
    let mut by_edit: BTreeMap<&Edit, BTreeSet<&str>> = BTreeMap::new();
    for finding in &outcome.findings {
        for edit in &finding.fix {
            by_edit.entry(edit).or_default().insert(&finding.rule);
        }
    }
    by_edit
        .into_values()
        .filter(|rules| rules.len() > 1)
        .flatten()
        .collect()
}

fn migration<'o>(outcome: &'o FileOutcome, plan: &Plan) -> Migration<'o> {
    let mut conversions = Vec::new();
    for finding in &outcome.findings {
        let action = plan.rule(&finding.rule).map(|rule| &rule.action);
        if matches!(action, Some(Action::Convert(_) | Action::Arguments { .. })) {
            conversions.extend(&finding.fix);
        }
    }
    Migration {
        edits: &outcome.edits,
        conversions,
    }
}

/// The project with the recorded texts, and only those selected.
struct AsRecorded<'a> {
    project: &'a dyn Sources,
    files: Vec<SourceFile>,
    carriers: &'a BTreeMap<FileId, Carrier<'a>>,
    has_recording: bool,
}

impl<'a> AsRecorded<'a> {
    fn new(
        project: &'a dyn Sources,
        carriers: &'a BTreeMap<FileId, Carrier<'a>>,
        has_recording: bool,
    ) -> Self {
        let mut files = project.files().to_vec();
        for (id, file) in files.iter_mut().enumerate() {
            file.selected = carriers.contains_key(&id);
        }
        Self {
            project,
            files,
            carriers,
            has_recording,
        }
    }
}

impl Sources for AsRecorded<'_> {
    fn files(&self) -> &[SourceFile] {
        &self.files
    }

    fn read(&self, file: FileId) -> Result<String, Unreadable> {
        match self.carriers.get(&file) {
            Some(carrier) => Ok(carrier.recorded_text.into()),
            None => self.project.read(file),
        }
    }

    fn packaging(&self) -> &[Packaging] {
        self.project.packaging()
    }

    fn observations(&self, file: FileId) -> Option<&Observations> {
        let carrier = self.carriers.get(&file).filter(|_| self.has_recording)?;
        Some(&carrier.recorded_sites)
    }
}
