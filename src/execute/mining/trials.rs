//! Tries the drafts of the miner on the releases that can be run, and adds those that only running shows.

use std::collections::{BTreeMap, BTreeSet};

use super::changes::Step;
use super::fixes::{self, Verdict};
use super::installed::Installed;
use crate::base::release::Release;
use crate::mine::draft::Draft;
use crate::mine::experiment::{self, Experiment};
use crate::mine::public_surface::Surface;
use crate::mine::reading::Reading;
use crate::mine::{proposals, render};
use crate::pack::Pack;
use crate::pack::index::{Index, Lookup};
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

pub struct Trials<'t> {
    pub installed: Installed,
    pub readings: &'t [Reading],
    pub index: &'t Index,
    /// Another with the same index, in which rules are tried out.
    pub pack: &'t mut Pack,
    /// Is told how many things of a stage are done, and of how many.
    pub progress: &'t dyn Fn(Stage, usize, usize) -> Result<(), Error>,
}

impl Trials<'_> {
    pub fn run(mut self, drafts: &mut Vec<Draft>) -> Result<Tally, Error> {
        let mut tally = Tally::default();
        let mut runnable: Vec<&Reading> = self.readings.iter().collect();
        runnable.retain(|reading| self.installed.has(reading.source.release));
        let mut experiments = BTreeMap::new();
        let mut found = Vec::new();
        let Some(newest) = runnable.last().map(|reading| reading.source.release) else {
            return Ok(tally);
        };
        // What works on the newest release as it did on an older one is not run on those between.
        let mut steady = BTreeSet::new();
        for pair in runnable.windows(2) {
            let (old, new) = (pair[0], pair[1].source.release);
            let own = self
                .installed
                .experiments(old.source.release, experiment::documented(self.index, old))?;
            let mut open = self.unexplained(&own, drafts, old.source.release, new);
            open.retain(|experiment| !steady.contains(&experiment.api));
            let surface = &Surface::new(self.index, old.source.release, Some(old));
            let mut step = Step {
                installed: &mut self.installed,
                old: surface,
                new,
                pack: self.pack,
            };
            for (number, batch) in open.chunks(BATCH).enumerate() {
                (self.progress)(
                    Stage::Examples {
                        old: surface.release,
                        new,
                    },
                    number * BATCH,
                    open.len(),
                )?;
                let working = step.working(batch)?;
                tally.examples += working.len();
                let unsteady = step.differing(&working, newest)?;
                let is_steady = |api: &String| unsteady.iter().all(|other| other.api != *api);
                steady.extend(working.iter().map(|it| it.api.clone()).filter(is_steady));
                for experiment in step.differing(&unsteady, new)? {
                    if !found
                        .last()
                        .is_some_and(|last| is_about(last, experiment, new))
                    {
                        found.extend(step.examine(experiment)?);
                    }
                }
            }
            experiments.insert((old.source.release, new), own);
        }
        let total = drafts.len();
        for (done, draft) in drafts.iter_mut().enumerate() {
            if done % BATCH == 0 && !experiments.is_empty() {
                (self.progress)(Stage::Fixes, done, total)?;
            }
            self.try_fix(draft, &experiments, &mut tally)?;
        }
        tally.changes = found.len();
        drafts.extend(found);
        Ok(tally)
    }

    /// Leaves out the APIs of which reading has shown that they do not work as before.
    fn unexplained<'e>(
        &self,
        all: &'e [Experiment],
        drafts: &[Draft],
        old: Release,
        new: Release,
    ) -> Vec<&'e Experiment> {
        let mut explained = BTreeSet::new();
        for draft in drafts {
            if draft
                .candidate
                .change
                .end()
                .is_some_and(|end| old < end && end <= new)
            {
                explained.insert(self.index.canonical(&draft.candidate.api, old));
            }
        }
        let mut experiments: Vec<&Experiment> = all.iter().collect();
        experiments.retain(|it| !explained.contains(&self.index.canonical(&it.api, old)));
        experiments.retain(|it| !matches!(self.index.lookup(&it.api, new), Lookup::Absent { .. }));
        experiments
    }

    /// Over the step in which the old form ends, or else in which it is deprecated.
    fn try_fix(
        &mut self,
        draft: &mut Draft,
        experiments: &BTreeMap<(Release, Release), Vec<Experiment>>,
        tally: &mut Tally,
    ) -> Result<(), Error> {
        let change = draft.candidate.change;
        let due = change.end().unwrap_or(change.release());
        let Some((&(old, new), all)) = experiments.iter().find(|((_, new), _)| due <= *new) else {
            return Ok(());
        };
        if !draft.candidate.has_fix() || change.end().is_some_and(|end| end <= old) {
            return Ok(());
        }
        let object = self.index.canonical(&draft.candidate.api, old);
        let name = object.rsplit('.').next().unwrap_or_default();
        let mut proof = None;
        for experiment in all {
            let may_be_it = experiment.api == draft.candidate.api || experiment.api.ends_with(name);
            if !may_be_it || self.index.canonical(&experiment.api, old) != object {
                continue;
            }
            let Some(fixed) = proposals::fixed(self.pack, draft, &experiment.program()) else {
                continue;
            };
            match fixes::judge(&mut self.installed, (old, new), experiment, fixed)? {
                Verdict::Holds => proof = proof.or(Some(experiment)),
                Verdict::Unknown => {}
                Verdict::Fails => {
                    draft.withdraw_fix(new);
                    tally
                        .failed
                        .push(render::id::of(&draft.candidate, self.index));
                    return Ok(());
                }
            }
        }
        if let Some(experiment) = proof {
            draft.prove(experiment, new);
            tally.proven += 1;
        }
        Ok(())
    }
}

fn is_about(draft: &Draft, experiment: &Experiment, release: Release) -> bool {
    draft.candidate.api == experiment.api && draft.candidate.change.release() == release
}
