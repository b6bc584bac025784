//! Applies one plan to one cluster, in passes, until a pass changes nothing.
//!
//! Each pass judges the text that the last one left. So rules chain, what is reported is what a second run
//! would report, and every edit has been parsed again before it leaves the engine.

use std::cell::OnceCell;
use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use crate::base::sources::FileId;
use crate::infer::context::Infer;
use crate::infer::program::Program;
use crate::infer::refusals::{Declined, Refusals};
use crate::pack::plan::Plan;
use crate::rules::apis::Apis;
use crate::rules::audit::Auditor;
use crate::rules::files::{Checker, FilePass};
use crate::rules::finding::Finding;
use crate::rules::pass::{Fixed, Pass};
use crate::rules::settings::ready_sites;
use crate::settings::watch::Watch;

const MAX_PASSES: usize = 24;

/// A plan, with the tables that all clusters share.
pub struct Prepared<'p> {
    pub plan: &'p Plan<'p>,
    apis: Apis<'p>,
    watch: Watch<'p>,
    auditor: Auditor<'p>,
}

/// A cluster on its way.
pub struct Progress<'a> {
    pub program: Program<'a>,
    pub fixed: FxHashMap<FileId, Vec<Fixed>>,
    pub left: FxHashMap<FileId, Vec<Finding>>,
}

impl<'p> Prepared<'p> {
    pub fn new(plan: &'p Plan<'p>) -> Self {
        Self {
            plan,
            apis: Apis::new(plan),
            watch: Watch::new(plan),
            auditor: Auditor::new(plan),
        }
    }

    /// None if an edit went wrong.
    pub fn apply(&self, progress: &mut Progress, declined: &Declined, may_fix: bool) -> Option<()> {
        let mut edited: Vec<FileId> = Vec::new();
        for _ in 0..MAX_PASSES {
            let mut edits = Vec::new();
            let mut left = Vec::new();
            for (file, result) in self.pass(progress, &edited, declined, may_fix)? {
                left.push((file, result.left));
                if !result.edits.is_empty() {
                    progress.fixed.entry(file).or_default().extend(result.fixed);
                    edits.push((file, result.edits));
                }
            }
            if edits.is_empty() {
                for (file, findings) in left {
                    progress.left.entry(file).or_default().extend(findings);
                }
                return Some(());
            }
            progress.program = progress.program.edited(&edits);
            edited = edits.into_iter().map(|(file, _)| file).collect();
            edited.sort_unstable();
            if edited
                .iter()
                .any(|&file| progress.program.module(file).is_none())
            {
                return None;
            }
        }
        None
    }

    /// Ends with the first of three steps that edits: the rules in the files that were just edited, the settings, and
    /// the rules in all other files. Judging settings costs most, so it waits until the code around them is settled.
    fn pass(
        &self,
        progress: &Progress,
        edited: &[FileId],
        declined: &Declined,
        may_fix: bool,
    ) -> Option<FxHashMap<FileId, FilePass>> {
        let program = &progress.program;
        let infer = Infer::new(program, self.plan);
        let refusals = Refusals { program, declined };
        let misreadings = infer.misreadings();
        let pass = Pass {
            infer: &infer,
            watch: &self.watch,
            judgement: OnceCell::new(),
            refusals: &refusals,
            misreadings,
            may_fix,
        };
        let checker = Checker::new(&pass, &self.apis, &self.auditor);

        let mut results: FxHashMap<FileId, FilePass> = FxHashMap::default();
        let earlier = |file| progress.fixed.get(&file).map_or(&[][..], Vec::as_slice);
        let has_edits = |results: &FxHashMap<FileId, FilePass>| {
            results.values().any(|result| !result.edits.is_empty())
        };

        for file in program.checked_files() {
            if edited.is_empty() || edited.binary_search(&file).is_ok() {
                results.insert(file, checker.file(file, earlier(file), None)?);
            }
        }
        if has_edits(&results) {
            return Some(results);
        }
        // A program's settings are converted all in one pass.
        let settings = ready_sites(&pass);
        for file in program.checked_files() {
            if let Some(sites) = settings.get(&file) {
                results.insert(file, checker.file(file, earlier(file), Some(sites))?);
            }
        }
        if has_edits(&results) {
            return Some(results);
        }
        for file in program.checked_files() {
            if let Entry::Vacant(entry) = results.entry(file) {
                entry.insert(checker.file(file, earlier(file), None)?);
            }
        }
        Some(results)
    }
}
