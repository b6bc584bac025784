//! `--include-docs`: each docstring with `>>>` is migrated as a script that lies beside its file.
//!
//! The real code is migrated first and alone, so no example can hold up one of its fixes.

mod documented;
mod example;
mod merge;
mod prelude;
mod session;

use std::collections::{BTreeMap, BTreeSet};

use super::review::{Answer, Ask, Question};
use super::run::analyse;
use crate::base::diff;
use crate::base::parallel;
use crate::base::sources::{FileId, SourceFile, Sources, Unreadable};
use crate::base::text::{Edit, Span, apply};
use crate::infer::project::Project;
use crate::pack::plan::Plan;
use crate::rules::finding::FileOutcome;
use documented::Documented;
use example::{Example, Refusal};

pub(super) use self::example::narrowed;
pub(super) use self::session::statement_starts;

/// The migrated project, which is now only read, followed by the examples.
struct WithExamples<'a> {
    project: &'a dyn Sources,
    code: &'a BTreeMap<FileId, FileOutcome>,
    files: Vec<SourceFile>,
    examples: Vec<(&'a Documented, &'a Example)>,
}

/// As [`super::migrate_attended`], with the examples in docstrings.
pub fn migrate(
    sources: &dyn Sources,
    plan: &Plan,
    advance: &(dyn Fn(usize) + Sync),
    ask: Option<Ask>,
) -> Vec<FileOutcome> {
    let is_attended = ask.is_some();
    let mut own = Project::new(sources, plan);
    own.migrates_examples = true;
    let mut ask = remembering(ask);
    let code = analyse(&own, plan, advance, is_attended.then_some(&mut ask));
    let mut code: BTreeMap<FileId, FileOutcome> = code
        .into_iter()
        .map(|outcome| (outcome.file, outcome))
        .collect();
    let read = |file| Documented::read(sources, plan.pack, file);
    let documented = parallel::times(sources.files().len(), read);
    let documented: Vec<Documented> = documented.into_iter().flatten().collect();
    if documented.is_empty() {
        return code.into_values().collect();
    }
    let all = WithExamples::new(sources, &code, &documented);
    let mut ask_in_place = |question: &Question| ask(&all.in_place(question));
    let found = analyse(
        &Project::new(&all, plan),
        plan,
        &|_| {},
        is_attended.then_some(&mut ask_in_place),
    );
    let mut found: BTreeMap<FileId, FileOutcome> = found
        .into_iter()
        .map(|outcome| (outcome.file, outcome))
        .collect();

    let mut ids = sources.files().len()..;
    let parts: Vec<_> = documented
        .iter()
        .map(|host| {
            let outcomes = ids
                .by_ref()
                .take(host.examples.len())
                .map(|id| found.remove(&id))
                .collect();
            merge::Part::new(
                sources,
                plan,
                host,
                code.get(&host.file),
                outcomes,
                own.may_reach_library(host.file),
            )
        })
        .collect();
    merge::merge(sources, &mut code, parts);
    code.into_values()
        .filter(|outcome| !outcome.findings.is_empty())
        .collect()
}

/// Carries "all" and "quit" over from the questions about code to those about examples.
fn remembering(mut ask: Option<Ask>) -> impl FnMut(&Question) -> Answer {
    let mut accepted = BTreeSet::new();
    move |question| {
        let rules = || question.fixes.iter().map(|(_, fix)| fix.rule.clone());
        let answer = match &mut ask {
            _ if rules().next().is_some() && rules().all(|rule| accepted.contains(&rule)) => {
                Answer::All
            }
            Some(ask) => ask(question),
            None => Answer::Quit,
        };
        match answer {
            Answer::All => accepted.extend(rules()),
            Answer::Quit => ask = None,
            Answer::Yes | Answer::No => {}
        }
        answer
    }
}

impl<'a> WithExamples<'a> {
    fn new(
        project: &'a dyn Sources,
        code: &'a BTreeMap<FileId, FileOutcome>,
        documented: &'a [Documented],
    ) -> Self {
        let examples: Vec<_> = documented
            .iter()
            .flat_map(|host| host.examples.iter().map(move |example| (host, example)))
            .collect();
        let read_only = project.files().iter().map(|file| SourceFile {
            selected: false,
            ..file.clone()
        });
        let scripts = examples
            .iter()
            .enumerate()
            .map(|(number, (host, _))| SourceFile {
                path: project.files()[host.file]
                    .path
                    .with_file_name(format!("example {number}.py")),
                display: project.files()[host.file].display.clone(),
                selected: true,
            });
        Self {
            project,
            code,
            files: read_only.chain(scripts).collect(),
            examples,
        }
    }

    fn example(&self, file: FileId) -> Option<(&'a Documented, &'a Example)> {
        self.examples
            .get(file.checked_sub(self.project.files().len())?)
            .copied()
    }

    /// A question about examples, shown as a change of their files.
    fn in_place<'q>(&self, question: &Question<'q>) -> Question<'q> {
        let texts = question.texts.iter().filter_map(|(file, without, with)| {
            let (host, example) = self.example(*file)?;
            let shown = |program: &str| -> Result<String, Refusal> {
                let (text, edits) = (&host.module.text, line_edits(&example.program, program));
                let prelude = example.edited_prelude(&edits);
                let added = prelude
                    .lines()
                    .map(String::from)
                    .filter(|line| !example.prelude.contains(line));
                Ok(apply(
                    text,
                    &example.write_back(text, &edits, &added.collect(), &[])?,
                ))
            };
            let (without, with) = shown(without)
                .ok()
                .zip(shown(with).ok())
                .unwrap_or((without.clone(), with.clone()));
            Some((host.file, without, with))
        });
        let fixes = question
            .fixes
            .iter()
            .filter_map(|&(file, fix)| Some((self.example(file)?.0.file, fix)));
        Question {
            fixes: fixes.collect(),
            originals: Vec::new(),
            texts: texts.collect(),
            progress: question.progress,
        }
    }
}

fn line_edits(old: &str, new: &str) -> Vec<Edit> {
    let (old_lines, new_lines): (Vec<_>, Vec<_>) = (
        old.split_inclusive('\n').collect(),
        new.split_inclusive('\n').collect(),
    );
    let offset = |line: usize| old_lines.iter().take(line).map(|line| line.len()).sum();
    let mut edits = Vec::new();
    for run in diff::runs(&old_lines, &new_lines) {
        if !run.is_equal {
            let span = Span::new(offset(run.old.start), offset(run.old.end));
            edits.push(Edit::replace(span, new_lines[run.new].concat()));
        }
    }
    edits
}

impl Sources for WithExamples<'_> {
    fn files(&self) -> &[SourceFile] {
        &self.files
    }

    fn read(&self, file: FileId) -> Result<String, Unreadable> {
        match (
            self.example(file),
            self.code
                .get(&file)
                .filter(|outcome| !outcome.edits.is_empty()),
        ) {
            (Some((_, example)), _) => Ok(example.program.clone()),
            (None, Some(outcome)) => Ok(apply(&outcome.text, &outcome.edits)),
            (None, None) => self.project.read(file),
        }
    }
}
