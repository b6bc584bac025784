//! Migrates files that import each other, in passes, until a pass changes nothing.
//!
//! Each pass judges the text that the last one left. So rules chain, what is reported is what a second run
//! would report, and every edit has been parsed again before it leaves the engine.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::audit::{self, Auditor};
use super::finding::{FileOutcome, Finding, Left, Status};
use super::ignores;
use super::matcher::{Match, Matcher};
use super::pass::{FilePass, Pass};
use crate::base::sources::{FileId, SourceFile, Sources, Unreadable};
use crate::base::text::Span;
use crate::pack::plan::Plan;
use crate::pack::rule::{INTERNAL_ERROR, Impact, SYNTAX_ERROR, UNREADABLE_FILE};
use crate::program::blame;
use crate::program::declined::Declined;
use crate::program::graph::Graph;
use crate::program::interest::Subjects;
use crate::program::modules::{At, Fault, Modules};
use crate::program::settings::carry::{Fixes, Traces};
use crate::program::settings::judge;
use crate::program::settings::watch::Watch;
use crate::syntax::ignores::Ignores;

const MAX_PASSES: usize = 24;
/// Each costs another analysis of the cluster.
const MAX_FAILED_FILES: usize = 16;
const FAILURE_ADVICE: &str = "Migrate it by hand, and please report the fault; MSMIGRATE_DEBUG=1 shows where it lies.";

pub struct Engine<'a> {
    pub plan: &'a Plan<'a>,
    pub sources: &'a dyn Sources,
    pub graph: &'a Graph,
    pub matcher: &'a Matcher<'a>,
    pub watch: &'a Watch<'a>,
    pub auditor: &'a Auditor<'a>,
    pub subjects: &'a dyn Subjects,
}

/// Shows the files that the engine failed on as unreadable, so that the others are judged as beside any such file.
struct Sparing<'a> {
    sources: &'a dyn Sources,
    failed: BTreeSet<FileId>,
}

impl Sources for Sparing<'_> {
    fn files(&self) -> &[SourceFile] {
        self.sources.files()
    }

    fn read(&self, file: FileId) -> Result<String, Unreadable> {
        if self.failed.contains(&file) {
            return Err(Unreadable { cause: String::new(), advice: String::new(), lossy: None, offset: 0 });
        }
        self.sources.read(file)
    }

    fn keeps_edits(&self) -> bool {
        self.sources.keeps_edits()
    }
}

impl Engine<'_> {
    pub fn migrate(&self, files: &[FileId], declined: &Declined) -> Vec<FileOutcome> {
        let mut sparing = Sparing { sources: self.sources, failed: BTreeSet::new() };
        while sparing.failed.len() <= MAX_FAILED_FILES {
            let run = |passes| self.run(&sparing, files, declined, passes);
            // A fix that does not parse is a fault of ours or of a rule. Half of a program's fixes could do harm.
            match blame::catch(|| run(MAX_PASSES).or_else(|| run(0))) {
                Ok(Some(mut outcomes)) => {
                    outcomes.retain(|outcome| !sparing.failed.contains(&outcome.file));
                    let failure = |&file: &FileId| self.failure(file, "msmigrate failed on this file");
                    outcomes.extend(sparing.failed.iter().filter_map(failure));
                    outcomes.sort_by_key(|outcome| outcome.file);
                    return outcomes;
                }
                Err(Some(file)) if sparing.failed.insert(file) => {}
                _ => break,
            }
        }
        let reason = "msmigrate failed on this file, or on one that imports connect it with";
        let users = files.iter().filter(|&&file| self.graph.reaches_library(file));
        users.filter_map(|&file| self.failure(file, reason)).collect()
    }

    /// None if an edit went wrong.
    fn run(
        &self,
        sources: &dyn Sources,
        files: &[FileId],
        declined: &Declined,
        fixing_passes: usize,
    ) -> Option<Vec<FileOutcome>> {
        let mut misread = BTreeSet::new();
        loop {
            // A trace refers to the modules of the pass that made it, so all of them are kept.
            let generations =
                boxcar::vec![Modules::new(self.plan, self.graph, sources, files, self.subjects, declined, &misread)];
            let outcomes = self.passes(&generations, fixing_passes);
            let more: Vec<FileId> = generations.into_iter().flat_map(|modules| modules.newly_misread()).collect();
            if more.is_empty() {
                return outcomes;
            }
            misread.extend(more);
        }
    }

    fn passes(&self, generations: &boxcar::Vec<Modules>, fixing_passes: usize) -> Option<Vec<FileOutcome>> {
        let (mut modules, mut carried) = (generations.get(0)?, Traces::new());
        let is_checked = |&file: &FileId| self.graph.reaches_library(file) && modules.is_checked(file);
        let mut stale: Vec<FileId> = modules.files.iter().copied().filter(is_checked).collect();
        let mut matches: BTreeMap<FileId, Vec<Match>> = BTreeMap::new();
        let mut fixed: BTreeMap<FileId, Vec<Finding>> = BTreeMap::new();
        for number in 0.. {
            matches.par_extend(
                stale
                    .par_iter()
                    .with_min_len(modules.grain())
                    .map(|&file| (file, blame::on(file, || self.matcher.matches(modules, file)))),
            );
            if number > 0 && stale.iter().any(|&file| modules.fault(file).is_some()) {
                return None;
            }
            let calls: Vec<_> = matches
                .iter()
                .flat_map(|(&file, found)| found.iter().filter_map(move |it| it.writer_call(file)))
                .collect();
            let judgement = judge(modules, self.watch, &calls, carried);
            let pass = Pass::new(modules, self.watch, &judgement, number < fixing_passes);
            let selected: Vec<_> = matches.iter().filter(|(file, _)| modules.is_selected(**file)).collect();
            let each = |(&file, found): (&FileId, &Vec<Match>)| {
                Some((file, blame::on(file, || pass.file(file, found, fixed.get(&file)))?))
            };
            let results: Vec<(FileId, FilePass)> =
                selected.into_par_iter().with_min_len(modules.grain()).map(each).collect::<Option<_>>()?;
            if results.iter().all(|(_, result)| result.edits.is_empty()) {
                let outcome = |(file, mut result): (FileId, FilePass)| {
                    let found = matches.get(&file).map_or(&[][..], Vec::as_slice);
                    let unruled =
                        blame::on(file, || audit::findings(self.auditor, modules, file, found, &result.findings));
                    result.findings.extend(unruled);
                    result.findings.extend(super::notebooks::unchecked_cells(modules, file));
                    ignores::apply(modules, file, &mut result.findings);
                    self.outcome(modules, file, fixed.remove(&file).unwrap_or_default(), result.findings)
                };
                return Some(results.into_iter().filter_map(outcome).collect());
            }
            if !modules.newly_misread().is_empty() {
                return None;
            }
            let other_names = |file| {
                let others = matches.get(&file).into_iter().flatten().filter(|it| it.planned.rule.setting().is_none());
                others.map(move |found| At { file, span: found.name })
            };
            let (mut edits, mut fixes) = (Vec::new(), Fixes::default());
            for (file, result) in results.into_iter().filter(|(_, result)| !result.edits.is_empty()) {
                let made: Vec<_> =
                    result.findings.into_iter().filter(|finding| finding.status == Status::Fixed).collect();
                if made.len() > result.fixed_sites.len() {
                    fixes.other_names.extend(other_names(file));
                }
                fixes.sites.extend(result.fixed_sites);
                fixed.entry(file).or_default().extend(made);
                edits.push((file, result.edits));
            }
            // What a file takes through an edited one may mean something else now.
            let edited: Vec<FileId> = edits.iter().map(|(file, _)| *file).collect();
            let takes_through = |&file: &FileId| {
                edited.binary_search(&file).is_err()
                    && modules.uses(file).iter().any(|used| used.is_reexported && modules.is_library(&used.path))
            };
            for file in self.graph.with_importers(edited.clone()).into_iter().filter(takes_through) {
                edits.push((file, Vec::new()));
                fixes.other_names.extend(other_names(file));
            }
            let next = generations.get(generations.push(modules.edited(&edits)))?;
            (carried, modules) = (judgement.carry(modules, next, self.watch, &fixes), next);
            stale = edits.into_iter().map(|(file, _)| file).collect();
        }
        None
    }

    fn outcome(
        &self,
        modules: &Modules,
        file: FileId,
        mut findings: Vec<Finding>,
        left: Vec<Finding>,
    ) -> Option<FileOutcome> {
        let module = match modules.load(file)? {
            Ok(module) => module,
            Err(fault) => return self.unchecked(file, fault),
        };
        let (text, edits) = match modules.history(file) {
            Some((original, revision)) => {
                findings.iter_mut().for_each(|finding| finding.after = revision.forward(finding.before));
                (original, revision.edits(&module.text))
            }
            None => (&*module.text, Vec::new()),
        };
        findings.extend(left.into_iter().filter(|finding| finding.status != Status::Fixed));
        findings
            .sort_by(|one, other| (one.before, one.after, &one.rule).cmp(&(other.before, other.after, &other.rule)));
        (!findings.is_empty()).then(|| FileOutcome { file, text: text.into(), edits, findings })
    }

    fn unchecked(&self, file: FileId, fault: &Fault) -> Option<FileOutcome> {
        match fault {
            Fault::Unreadable(fault) => {
                let text = fault.lossy.as_deref().unwrap_or_default();
                self.whole_file(file, text, UNREADABLE_FILE, Span::at(fault.offset), &fault.cause, &fault.advice)
            }
            Fault::Invalid { text, error } => self.whole_file(
                file,
                text,
                SYNTAX_ERROR,
                error.span,
                &error.cause,
                "Repair the file, and run msmigrate again.",
            ),
        }
    }

    fn failure(&self, file: FileId, reason: &str) -> Option<FileOutcome> {
        self.sources.files()[file].selected.then_some(())?;
        let text = blame::catch(|| self.sources.read(file).ok()).ok().flatten().unwrap_or_default();
        self.whole_file(file, &text, INTERNAL_ERROR, Span::at(0), reason, FAILURE_ADVICE)
    }

    fn whole_file(
        &self,
        file: FileId,
        text: &str,
        id: &'static str,
        span: Span,
        reason: &str,
        advice: &str,
    ) -> Option<FileOutcome> {
        let finding = Finding {
            rule: id.into(),
            api: self.plan.pack.library.clone(),
            message: "this file could not be checked".into(),
            impact: Impact::Unchecked,
            status: Status::Manual(Left { cause: id, reason: reason.into(), advice: advice.into() }),
            before: span,
            after: span,
        };
        (self.plan.reports(id) && !Ignores::scan(text).cover(span, id)).then(|| FileOutcome {
            file,
            text: text.into(),
            edits: Vec::new(),
            findings: vec![finding],
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pack::Pack;
    use crate::pack::plan::Selection;

    /// A program whose second file makes the engine panic.
    struct Faulty([SourceFile; 2]);

    impl Sources for Faulty {
        fn files(&self) -> &[SourceFile] {
            &self.0
        }

        fn read(&self, file: FileId) -> Result<String, Unreadable> {
            assert_eq!(file, 0, "a fault in the engine");
            Ok("import b\nfrom mindspore import ms_function\n@ms_function\ndef f(): pass\n".into())
        }
    }

    #[test]
    fn a_panic_is_a_finding_for_its_file_and_an_importer_is_still_fixed() {
        let pack = Pack::builtin().unwrap();
        let to = pack.index.releases().target("2.10").unwrap();
        let plan = Plan::new(&pack, None, to, &Selection::default()).unwrap();
        let file = |name: &str| SourceFile { path: format!("/p/{name}").into(), display: name.into(), selected: true };
        let outcomes = crate::engine::migrate(&Faulty(["a.py", "b.py"].map(file)), &plan);
        let [importer, faulty] = &outcomes[..] else { panic!("not two outcomes") };
        assert!(!importer.edits.is_empty() && faulty.edits.is_empty());
        assert_eq!(faulty.findings.iter().map(|finding| &*finding.rule).collect::<Vec<_>>(), [INTERNAL_ERROR]);
    }
}
