//! Asks a person about each fix.
//!
//! What belongs to one question is found by trial: the files are migrated again without the fix, and whatever else is
//! then missing went with it. So every result is one that the engine has judged as a whole.

use std::collections::BTreeSet;

use super::cluster::Engine;
use super::discovery;
use crate::base::sources::FileId;
use crate::base::text::apply;
use crate::infer::program::Program;
use crate::infer::refusals::{Declined, FixId};
use crate::pack::rule::Action;
use crate::rules::finding::{FileOutcome, Finding, Status};

/// Fixes that only work together.
pub struct Question<'a> {
    pub fixes: Vec<(FileId, &'a Finding)>,
    /// The texts that their edits apply to. A file is missing if they edit code that is embedded in it.
    pub originals: Vec<(FileId, &'a str)>,
    /// Each file that they change, without and with them. The fixes that are accepted or still open are in both.
    pub texts: Vec<(FileId, String, String)>,
    /// How many of the run's fixes are settled, and how many there are.
    pub progress: (usize, usize),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Answer {
    Yes,
    No,
    /// Yes, and to every later fix of these rules.
    All,
    /// No, and to every later fix.
    Quit,
}

pub type Ask<'a> = &'a mut dyn FnMut(&Question) -> Answer;

pub struct Review<'a, 'e> {
    engine: &'a Engine<'e>,
    ask: Ask<'a>,
    accepted: BTreeSet<FixId>,
    accepted_rules: BTreeSet<String>,
    declined: Declined,
    has_quit: bool,
    total: usize,
}

fn fixes(outcomes: &[FileOutcome]) -> impl Iterator<Item = (FixId, &Finding)> {
    outcomes.iter().flat_map(|outcome| {
        let fixed = outcome
            .findings
            .iter()
            .filter(|finding| finding.status == Status::Fixed);
        fixed.map(|fix| {
            (
                FixId {
                    file: outcome.file,
                    offset: fix.before.start(),
                    rule: fix.rule.clone(),
                },
                fix,
            )
        })
    })
}

impl<'a, 'e> Review<'a, 'e> {
    pub fn new<'o>(
        engine: &'a Engine<'e>,
        ask: Ask<'a>,
        proposed: impl Iterator<Item = &'o [FileOutcome]>,
    ) -> Self {
        let total = proposed.map(|outcomes| fixes(outcomes).count()).sum();
        let (accepted, accepted_rules, declined) = Default::default();
        Self {
            engine,
            ask,
            accepted,
            accepted_rules,
            declined,
            has_quit: false,
            total,
        }
    }

    /// The outcomes of one cluster, with only the fixes that are accepted.
    pub fn settle(&mut self, files: &[FileId], mut current: Vec<FileOutcome>) -> Vec<FileOutcome> {
        let project = self.engine.project;
        let program =
            std::cell::LazyCell::new(|| Program::new(project, discovery::load(project, files)));
        while let Some(open) = self.next_open(&current) {
            let mut declined = self.declined.clone();
            declined.extend(open.iter().cloned());
            let trial = self.engine.migrate(program.clone(), &declined);
            let kept: BTreeSet<FixId> = fixes(&trial).map(|(id, _)| id).collect();
            let lost: Vec<(FixId, &Finding)> = fixes(&current)
                .filter(|(id, _)| !kept.contains(id))
                .collect();
            let answer = if self.has_quit {
                Answer::Quit
            } else {
                self.put(&lost, &trial, &current)
            };
            let lost: Vec<FixId> = lost.into_iter().map(|(id, _)| id).chain(open).collect();
            match answer {
                Answer::Yes => self.accepted.extend(lost),
                Answer::All => {
                    self.accepted_rules
                        .extend(lost.iter().map(|id| id.rule.clone()));
                    self.accepted.extend(lost);
                }
                Answer::No | Answer::Quit => {
                    self.has_quit = answer == Answer::Quit;
                    self.declined.extend(lost);
                    current = self.engine.migrate(program.clone(), &self.declined);
                }
            }
        }
        current
    }

    /// The first fix that is not settled, with those that visibly belong to it. After a quit, all that are not.
    fn next_open(&mut self, current: &[FileOutcome]) -> Option<Vec<FixId>> {
        self.accepted.extend(
            fixes(current)
                .map(|(id, _)| id)
                .filter(|id| self.accepted_rules.contains(&id.rule)),
        );
        let is_open = |id: &FixId| !self.accepted.contains(id) && !self.declined.contains(id);
        let open: Vec<(FixId, &Finding)> = fixes(current).filter(|(id, _)| is_open(id)).collect();
        let (first, finding) = open.first()?;
        // A name's import and its uses move together, and so do a module and the repairs of its members.
        let is_inside = |api: &str, outer: &str| {
            api.strip_prefix(outer)
                .is_some_and(|it| it.is_empty() || it.starts_with('.'))
        };
        let is_rename = |id: &FixId| {
            self.engine
                .plan
                .rule(&id.rule)
                .is_some_and(|it| matches!(it.action, Action::Rename { .. }))
        };
        let renames = open.iter().filter(|(id, it)| {
            id.file == first.file && is_inside(&finding.api, &it.api) && is_rename(id)
        });
        let moved = renames
            .map(|(_, rename)| &rename.api)
            .min_by_key(|api| api.len());
        let belongs = |(id, other): &&(FixId, &Finding)| {
            self.has_quit
                || id == first
                || id.file == first.file && moved.is_some_and(|moved| is_inside(&other.api, moved))
        };
        Some(
            open.iter()
                .filter(belongs)
                .map(|(id, _)| id.clone())
                .collect(),
        )
    }

    fn put(
        &mut self,
        lost: &[(FixId, &Finding)],
        without: &[FileOutcome],
        with: &[FileOutcome],
    ) -> Answer {
        let texts = with.iter().map(|outcome| {
            let edits = without
                .iter()
                .find(|other| other.file == outcome.file)
                .map_or(&[][..], |other| &other.edits);
            (
                outcome.file,
                apply(&outcome.text, edits),
                apply(&outcome.text, &outcome.edits),
            )
        });
        let settled = self.accepted.union(&self.declined).count();
        (self.ask)(&Question {
            fixes: lost
                .iter()
                .map(|(id, finding)| (id.file, *finding))
                .collect(),
            originals: with
                .iter()
                .map(|outcome| (outcome.file, outcome.text.as_str()))
                .collect(),
            texts: texts.filter(|(_, without, with)| without != with).collect(),
            progress: (settled, self.total.max(settled + 1)),
        })
    }
}
