//! Python inside other files: the code blocks of documents, and the files that a notebook writes.
//!
//! A written file is migrated with the project's code, which may import it. Documents come afterwards, so that none
//! holds up a fix of the code. So does each further text of a file that exists already.

mod block;
mod imports;
mod listing;
mod markdown;
mod outcome;
mod overlay;
mod program;
mod rst;
mod written;

use std::collections::BTreeMap;

use self::overlay::Overlay;
use self::program::Program;
use super::review::{Answer, Ask, Question};
use super::run::name_related;
use super::{Migrate, migrate_attended};
use crate::base::sources::{FileId, Sources, is_notebook, is_prose};
use crate::base::text::apply;
use crate::pack::plan::Plan;
use crate::rules::finding::{FileOutcome, Status};

/// As `engine`, with the Python inside the selected files.
pub fn migrate(
    engine: Migrate,
    sources: &dyn Sources,
    plan: &Plan,
    advance: &(dyn Fn(usize) + Sync),
    mut ask: Option<Ask>,
) -> Vec<FileOutcome> {
    let mut overlay = Overlay::new(sources);
    let mut outcomes = BTreeMap::new();
    let rounds = rounds(programs(&mut overlay, sources, plan), sources);
    let mut programs: BTreeMap<FileId, &Program> = BTreeMap::new();
    for (number, round) in rounds.iter().enumerate() {
        programs.extend(round.iter().map(|it| (overlay.add(it), it)));
        let is_attended = ask.is_some();
        let mut ask_in_host = |question: &Question| match &mut ask {
            Some(ask) => ask(&in_hosts(question, &programs)),
            None => Answer::Yes,
        };
        let ask = is_attended.then_some::<Ask>(&mut ask_in_host);
        let mut found = match number {
            0 => engine(&overlay, plan, advance, ask),
            _ => migrate_attended(&overlay, plan, advance, ask),
        };
        overlay.select_none();
        for (&file, program) in &programs {
            outcome::relate_to_host(program, file, &mut found, sources);
        }
        for outcome in found {
            if !outcome.edits.is_empty() {
                overlay.settle(outcome.file, apply(&outcome.text, &outcome.edits));
            }
            let outcome = match programs.get(&outcome.file) {
                Some(program) => outcome::in_host(program, outcome, plan),
                None => outcome,
            };
            add(&mut outcomes, outcome, plan);
        }
    }
    let mut outcomes: Vec<_> = outcomes
        .into_values()
        .filter(|outcome| !outcome.findings.is_empty())
        .collect();
    name_related(&mut outcomes);
    outcomes
}

/// Also hides the documents' prose from the engine, which reports those that cannot be read.
fn programs(overlay: &mut Overlay, sources: &dyn Sources, plan: &Plan) -> Vec<Program> {
    let mut programs = Vec::new();
    for (id, file) in sources.files().iter().enumerate() {
        if is_notebook(&file.path) && file.selected {
            programs.extend(Program::of_notebook(
                id,
                file,
                &sources.read(id).unwrap_or_default(),
            ));
        } else if is_prose(&file.path)
            && let Ok(text) = sources.read(id)
        {
            overlay.settle(id, String::new());
            programs.extend(
                file.selected
                    .then(|| Program::of_document(id, file, text, plan.pack))
                    .flatten(),
            );
        }
    }
    programs
}

/// The programs for each run of the engine, in which a path has one text. The first run is that of the project.
fn rounds(programs: Vec<Program>, sources: &dyn Sources) -> Vec<Vec<Program>> {
    let mut rounds: Vec<Vec<Program>> = vec![Vec::new()];
    for program in programs {
        let path = &program.file.path;
        let exists = sources.files().iter().any(|file| file.path == *path);
        let mut open = rounds.iter_mut().skip(usize::from(exists));
        match open.find(|round| round.iter().all(|other| other.file.path != *path)) {
            Some(round) => round.push(program),
            None => rounds.push(vec![program]),
        }
    }
    rounds
}

/// A question about programs, shown as a change of their hosts.
fn in_hosts<'q>(question: &Question<'q>, programs: &BTreeMap<FileId, &Program>) -> Question<'q> {
    let host = |file: FileId| programs.get(&file).map_or(file, |program| program.host);
    let mut texts = Vec::new();
    for (file, without, with) in &question.texts {
        let document = programs.get(file).filter(|program| program.is_document());
        let shown = document.and_then(|program| {
            Some((
                program.rewritten(without)?.text,
                program.rewritten(with)?.text,
            ))
        });
        let (without, with) = shown.unwrap_or((without.clone(), with.clone()));
        texts.push((host(*file), without, with));
    }
    let fixes = question
        .fixes
        .iter()
        .map(|&(file, fix)| (host(file), fix))
        .collect();
    let originals = question
        .originals
        .iter()
        .copied()
        .filter(|(file, _)| !programs.contains_key(file))
        .collect();
    Question {
        fixes,
        originals,
        texts,
        progress: question.progress,
    }
}

fn add(outcomes: &mut BTreeMap<FileId, FileOutcome>, mut new: FileOutcome, plan: &Plan) {
    let Some(known) = outcomes.get_mut(&new.file) else {
        outcomes.insert(new.file, new);
        return;
    };
    let own = new.edits.clone();
    if new.text == known.text && new.add_edits(&known.edits) {
        known.add_edits(&own);
    } else {
        for fix in new
            .findings
            .iter_mut()
            .filter(|finding| finding.status == Status::Fixed)
        {
            fix.status = outcome::refused(plan, &fix.rule);
        }
    }
    known.findings.append(&mut new.findings);
    known.findings.sort_by_key(|finding| finding.before.start());
}
