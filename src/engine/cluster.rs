//! Migrates one cluster, and turns what became of its files into outcomes.

use rustc_hash::FxHashMap;

use super::passes::{Prepared, Progress};
use crate::base::blame;
use crate::base::sources::FileId;
use crate::base::text::{Edit, Span};
use crate::infer::program::Program;
use crate::infer::project::Project;
use crate::infer::refusals::Declined;
use crate::infer::source::{Fault, Source};
use crate::pack::plan::Plan;
use crate::pack::rule::{INTERNAL_ERROR, Impact, SYNTAX_ERROR, UNREADABLE_FILE};
use crate::rules::finding::{FileOutcome, Finding, Left, Status};
use crate::rules::pass::Fixed;
use crate::syntax::ignores::Ignores;

/// Each costs another analysis of the cluster.
const MAX_FAILED_FILES: usize = 16;

const FAILURE_ADVICE: &str =
    "Migrate it by hand, and please report the fault; MSMIGRATE_DEBUG=1 shows where it lies.";

pub struct Engine<'a> {
    pub plan: &'a Plan<'a>,
    pub project: &'a Project<'a>,
    prepared: Vec<Prepared<'a>>,
}

impl<'a> Engine<'a> {
    pub fn new(plan: &'a Plan<'a>, project: &'a Project<'a>) -> Self {
        Self {
            plan,
            project,
            prepared: plan.plans().map(Prepared::new).collect(),
        }
    }

    pub fn migrate(&self, mut program: Program<'a>, declined: &Declined) -> Vec<FileOutcome> {
        for _ in 0..=MAX_FAILED_FILES {
            // A fix that does not parse is a fault of ours or of a rule. Half of a program's fixes could do harm.
            match blame::catch(|| {
                self.run(&program, declined, true)
                    .or_else(|| self.run(&program, declined, false))
            }) {
                Ok(Some(outcomes)) => return outcomes,
                // The other files are then judged as beside any file that cannot be read.
                Err(Some(file)) => {
                    program =
                        program.with_source(file, Source::faulty(self.project, file, Fault::Panic))
                }
                Ok(None) | Err(None) => break,
            }
        }
        let reason = "msmigrate failed on this file, or on one that imports connect it with";
        program
            .checked_files()
            .filter_map(|file| self.failure(file, reason))
            .collect()
    }

    /// None if an edit went wrong.
    fn run(
        &self,
        program: &Program<'a>,
        declined: &Declined,
        may_fix: bool,
    ) -> Option<Vec<FileOutcome>> {
        let mut progress = Progress {
            program: program.clone(),
            fixed: FxHashMap::default(),
            left: FxHashMap::default(),
        };
        for prepared in &self.prepared {
            prepared.apply(&mut progress, declined, may_fix)?;
        }
        let Progress {
            program,
            mut fixed,
            mut left,
        } = progress;
        let mut outcomes = Vec::new();
        for file in program.checked_files() {
            let source = program.source(file)?;
            let (fixed, left) = (
                fixed.remove(&file).unwrap_or_default(),
                left.remove(&file).unwrap_or_default(),
            );
            outcomes.extend(match &source.module {
                Ok(_) => outcome(file, source, fixed, left),
                Err(fault) => self.unchecked(file, fault),
            });
        }
        Some(outcomes)
    }

    fn unchecked(&self, file: FileId, fault: &Fault) -> Option<FileOutcome> {
        match fault {
            Fault::Unreadable(fault) => {
                let text = fault.lossy.as_deref().unwrap_or_default();
                self.whole_file(
                    file,
                    text,
                    UNREADABLE_FILE,
                    Span::at(fault.offset),
                    &fault.cause,
                    &fault.advice,
                )
            }
            Fault::Invalid { text, error } => {
                let advice = "Repair the file, and run msmigrate again.";
                self.whole_file(file, text, SYNTAX_ERROR, error.span, &error.cause, advice)
            }
            Fault::Panic => self.failure(file, "msmigrate failed on this file"),
        }
    }

    fn failure(&self, file: FileId, reason: &str) -> Option<FileOutcome> {
        let text = blame::catch(|| self.project.sources.read(file).ok())
            .ok()
            .flatten()
            .unwrap_or_default();
        self.whole_file(
            file,
            &text,
            INTERNAL_ERROR,
            Span::at(0),
            reason,
            FAILURE_ADVICE,
        )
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
        if !self.plan.reports(id) || Ignores::scan(text).cover(span, id) {
            return None;
        }
        let status = Status::Manual(Left {
            cause: id,
            reason: reason.into(),
            advice: advice.into(),
        });
        let message = "this file could not be checked";
        let finding = Finding::new(
            id,
            &self.plan.pack.library,
            message,
            Impact::Unchecked,
            status,
            span,
        );
        Some(FileOutcome {
            file,
            text: text.into(),
            edits: Vec::new(),
            findings: vec![finding],
        })
    }
}

fn outcome(
    file: FileId,
    source: &Source,
    fixed: Vec<Fixed>,
    left: Vec<Finding>,
) -> Option<FileOutcome> {
    let (mut text, mut edits, mut findings) = (source.text(), Vec::new(), Vec::new());
    if let Some(history) = &source.history {
        (text, edits) = (&history.original, history.revision.edits(text));
        findings = with_edits(fixed, &edits);
        for finding in &mut findings {
            finding.after = history.revision.forward(finding.before);
        }
    }
    findings.extend(left);
    findings.sort_by(|one, other| {
        (one.before, one.after, &one.rule).cmp(&(other.before, other.after, &other.rule))
    });
    // Two libraries' plans each find the faults of the file itself.
    findings.dedup_by(|one, other| {
        (one.after, &one.rule, &one.message) == (other.after, &other.rule, &other.message)
            && one.status != Status::Fixed
            && one.status == other.status
    });
    (!findings.is_empty()).then(|| FileOutcome {
        file,
        text: text.into(),
        edits,
        findings,
    })
}

/// Gives each fix its edits. The last one also gets those that no fix made alone, such as the removal of an import.
pub fn with_edits(mut fixed: Vec<Fixed>, edits: &[Edit]) -> Vec<Finding> {
    let mut is_owned = vec![false; edits.len()];
    for Fixed { finding, touched } in &mut fixed {
        for span in touched {
            let first = edits.partition_point(|edit| edit.span.end() < span.start());
            let end = edits
                .partition_point(|edit| edit.span.start() <= span.end())
                .max(first);
            finding.fix.extend_from_slice(&edits[first..end]);
            is_owned[first..end].fill(true);
        }
    }
    let mut findings: Vec<Finding> = fixed.into_iter().map(|fixed| fixed.finding).collect();
    if let Some(last) = findings.iter_mut().max_by_key(|finding| finding.before) {
        last.fix.extend(
            edits
                .iter()
                .zip(is_owned)
                .filter(|(_, is_owned)| !is_owned)
                .map(|(edit, _)| edit.clone()),
        );
    }
    for finding in &mut findings {
        finding.fix.sort();
        finding.fix.dedup();
    }
    findings
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::sources::{SourceFile, Sources, Unreadable};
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
        let file = |name: &str| SourceFile {
            path: format!("/p/{name}").into(),
            display: name.into(),
            selected: true,
        };
        let outcomes = crate::engine::migrate(&Faulty(["a.py", "b.py"].map(file)), &plan);
        let [importer, faulty] = &outcomes[..] else {
            panic!("not two outcomes")
        };
        assert!(!importer.edits.is_empty() && faulty.edits.is_empty());
        assert_eq!(
            faulty
                .findings
                .iter()
                .map(|finding| &*finding.rule)
                .collect::<Vec<_>>(),
            [INTERNAL_ERROR]
        );
    }
}
