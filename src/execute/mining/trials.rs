//! Tries the drafts of the miner on the releases that can be run, and adds those that only running shows.

use std::collections::{BTreeMap, BTreeSet};

use super::changes::Step;
use super::fixes::Verdict;
use super::installed::Installed;
use crate::base::release::Release;
use crate::mine::draft::Draft;
use crate::mine::experiment::{self, Experiment};
use crate::mine::public_surface::Surface;
use crate::mine::reading::Reading;
use crate::mine::render;
use crate::pack::Pack;
use crate::pack::index::Index;
use crate::project::error::Error;

/// How many things are done between two lines of progress.
const BATCH: usize = 100;

#[derive(Default)]
pub struct Tally {
    /// The examples that ran on their own release.
    pub examples: usize,
    pub changes: usize,
    pub proven: usize,
    /// The ids of the rules whose fix failed, and that now only report.
    pub failed: Vec<String>,
}

pub enum Stage {
    Examples { old: Release, new: Release },
    Fixes,
}

/// Is told how many things of a stage are done, and of how many.
type Progress<'t> = &'t dyn Fn(Stage, usize, usize) -> Result<(), Error>;

pub struct Trials<'t> {
    pub installed: Installed,
    pub readings: &'t [Reading],
    pub index: &'t Index,
    /// Another with the same index, in which rules are tried out.
    pub pack: &'t mut Pack,
    pub progress: Progress<'t>,
}

/// What lasts from one step to the next.
struct Course<'t> {
    first: Release,
    newest: Release,
    /// What works on the newest release as it did on an older one is not run on those between.
    steady: BTreeSet<String>,
    drafts: &'t mut Vec<Draft>,
    tally: Tally,
    progress: Progress<'t>,
}

/// The examples of a release, by the path at which their API is defined.
type ByObject<'e> = BTreeMap<String, Vec<&'e Experiment>>;

impl Trials<'_> {
    pub fn run(mut self, drafts: &mut Vec<Draft>) -> Result<Tally, Error> {
        let mut surfaces = Vec::new();
        for reading in self.readings {
            if self.installed.has(reading.source.release) {
                surfaces.push(Surface::new(
                    self.index,
                    reading.source.release,
                    Some(reading),
                ));
            }
        }
        let (Some(first), Some(last)) = (surfaces.first(), surfaces.last()) else {
            return Ok(Tally::default());
        };
        let mut course = Course {
            first: first.release,
            newest: last.release,
            steady: BTreeSet::new(),
            drafts,
            tally: Tally::default(),
            progress: self.progress,
        };
        for pair in surfaces.windows(2) {
            let (old, new) = (&pair[0], &pair[1]);
            let examples = self
                .installed
                .experiments(old.release, experiment::documented(old))?;
            let has_signature = |api, release| self.index.signature(api, release).is_some();
            let mut apis: Vec<&str> = examples.iter().map(|it| it.api.as_str()).collect();
            apis.retain(|api| has_signature(api, old.release) && !has_signature(api, new.release));
            let mut step = Step {
                stated: self.installed.signatures(new.release, apis)?,
                installed: &mut self.installed,
                old,
                new,
                pack: self.pack,
            };
            course.step(&mut step, &examples)?;
        }
        Ok(course.tally)
    }
}

impl Course<'_> {
    fn step(&mut self, step: &mut Step, examples: &[Experiment]) -> Result<(), Error> {
        let mut by_object = ByObject::new();
        for example in examples {
            by_object
                .entry(object(step, &example.api))
                .or_default()
                .push(example);
        }
        let found = self.find_changes(step, examples)?;
        self.try_fixes(step, &by_object)?;
        self.tally.changes += found.len();
        self.drafts.extend(found);
        self.try_bodies(step, &by_object)
    }

    fn find_changes(
        &mut self,
        step: &mut Step,
        examples: &[Experiment],
    ) -> Result<Vec<Draft>, Error> {
        let (old, new) = (step.old.release, step.new.release);
        // Reading has shown that these do not work as before.
        let ending = self.drafts.iter().filter(|draft| ends_in(step, draft));
        let explained: BTreeSet<String> = ending
            .map(|draft| object(step, &draft.candidate.api))
            .collect();
        let mut open: Vec<&Experiment> = examples.iter().collect();
        open.retain(|it| !explained.contains(&object(step, &it.api)) && !step.new.lacks(&it.api));
        let mut found = step.examine_keywords(&open)?;
        open.retain(|it| !self.steady.contains(&it.api));
        for (number, batch) in open.chunks(BATCH).enumerate() {
            (self.progress)(Stage::Examples { old, new }, number * BATCH, open.len())?;
            let working = step.working(batch)?;
            self.tally.examples += working.len();
            let unsteady = step.differing(&working, self.newest)?;
            let is_steady = |api: &String| unsteady.iter().all(|other| other.api != *api);
            self.steady
                .extend(working.iter().map(|it| it.api.clone()).filter(is_steady));
            for example in step.differing(&unsteady, new)? {
                if found.iter().all(|draft| draft.candidate.api != example.api) {
                    found.extend(step.examine(example)?);
                }
            }
        }
        Ok(found)
    }

    /// Each over the step in which the old form ends, or else in which it is deprecated.
    fn try_fixes(&mut self, step: &mut Step, examples: &ByObject) -> Result<(), Error> {
        let (old, new) = (step.old.release, step.new.release);
        let is_due = |draft: &&mut Draft| {
            let change = draft.candidate.change;
            let since = change.release();
            let is_deprecated =
                change.end().is_none() && since <= new && (old < since || old == self.first);
            draft.candidate.has_fix() && (is_deprecated || ends_in(step, draft))
        };
        let due: Vec<&mut Draft> = self.drafts.iter_mut().filter(is_due).collect();
        let total = due.len();
        for (done, draft) in due.into_iter().enumerate() {
            if done % BATCH == 0 {
                (self.progress)(Stage::Fixes, done, total)?;
            }
            let Some(own) = examples.get(&object(step, &draft.candidate.api)) else {
                continue;
            };
            match step.try_fix(draft, own)? {
                Verdict::Holds => self.tally.proven += 1,
                Verdict::Fails => self
                    .tally
                    .failed
                    .push(render::id::of(&draft.candidate, step.old.index)),
                Verdict::Fits | Verdict::Unknown => {}
            }
        }
        Ok(())
    }

    /// A body that holds takes the place of all other drafts about its function.
    fn try_bodies(&mut self, step: &mut Step, examples: &ByObject) -> Result<(), Error> {
        let mut groups: BTreeMap<String, Vec<Draft>> = BTreeMap::new();
        for draft in std::mem::take(self.drafts) {
            let object = object(step, &draft.candidate.api);
            let is_kept = !step.new.lacks(&draft.candidate.api);
            if is_kept && ends_in(step, &draft) && examples.contains_key(&object) {
                groups.entry(object).or_default().push(draft);
            } else {
                self.drafts.push(draft);
            }
        }
        for (object, drafts) in groups {
            let Some(inlined) =
                step.try_body(&drafts.iter().collect::<Vec<_>>(), &examples[&object])?
            else {
                self.drafts.extend(drafts);
                continue;
            };
            for draft in &drafts {
                let id = render::id::of(&draft.candidate, step.old.index);
                self.tally.failed.retain(|failed| *failed != id);
            }
            self.drafts.push(inlined);
        }
        Ok(())
    }
}

fn object(step: &Step, api: &str) -> String {
    step.old.index.canonical(api, step.old.release)
}

fn ends_in(step: &Step, draft: &Draft) -> bool {
    let end = draft.candidate.change.end();
    end.is_some_and(|end| step.old.release < end && end <= step.new.release)
}
