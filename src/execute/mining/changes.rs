//! Runs the examples of one release on the next, and proposes a rule where a result has changed.

use super::expected::{Expected, reseeded};
use super::installed::Installed;
use crate::base::release::Release;
use crate::mine::behaviour::ChangedCall;
use crate::mine::draft::Draft;
use crate::mine::experiment::Experiment;
use crate::mine::proposals;
use crate::mine::public_surface::Surface;
use crate::pack::Pack;
use crate::project::error::Error;

/// From one release that can be run to the next.
pub struct Step<'s> {
    pub installed: &'s mut Installed,
    pub old: &'s Surface<'s>,
    pub new: Release,
    /// Where rules are tried out.
    pub pack: &'s mut Pack,
}

impl Step<'_> {
    /// Those that run on the old release.
    pub fn working<'e>(
        &mut self,
        experiments: &[&'e Experiment],
    ) -> Result<Vec<&'e Experiment>, Error> {
        self.installed
            .prepare(self.old.release, experiments.iter().map(|it| it.program()))?;
        let mut working = Vec::new();
        for &experiment in experiments {
            if self
                .installed
                .outcome(self.old.release, experiment.program())?
                .is_ok()
            {
                working.push(experiment);
            }
        }
        Ok(working)
    }

    /// Those that give another result on a later release, other than by chance.
    pub fn differing<'e>(
        &mut self,
        working: &[&'e Experiment],
        later: Release,
    ) -> Result<Vec<&'e Experiment>, Error> {
        self.installed
            .prepare(later, working.iter().map(|it| it.program()))?;
        let mut differing = Vec::new();
        for &experiment in working {
            let old = self
                .installed
                .outcome(self.old.release, experiment.program())?;
            let new = self.installed.outcome(later, experiment.program())?;
            if matches!((&old, &new), (Ok(old), Ok(new)) if old.difference(new).is_none()) {
                continue;
            }
            let Some(expected) = Expected::of(self.installed, self.old.release, experiment)? else {
                continue;
            };
            if !expected.is_met_by(&new) {
                differing.push(experiment);
            }
        }
        Ok(differing)
    }

    /// None if chance, or another call in the example, made the difference.
    pub fn examine(&mut self, experiment: &Experiment) -> Result<Option<Draft>, Error> {
        let Some(expected) = Expected::of(self.installed, self.old.release, experiment)? else {
            return Ok(None);
        };
        if !self.has_same_inputs(experiment, &expected)? {
            return Ok(None);
        }
        let outcome = self.installed.outcome(self.new, reseeded(experiment))?;
        if expected.is_met_by(&outcome) {
            return Ok(None);
        }
        let (symptom, difference) = expected.symptom(&outcome);
        let changed = ChangedCall {
            experiment,
            old: self.old,
            new: self.new,
            symptom,
            difference,
        };
        for repair in changed.repairs() {
            let Some(program) = proposals::fixed(self.pack, &repair, &experiment.program()) else {
                continue;
            };
            if expected.is_met_by(&self.installed.outcome(self.new, program)?) {
                return Ok(Some(repair.shown_by(experiment, !expected.is_random)));
            }
        }
        Ok(Some(changed.report().shown_by(experiment, true)))
    }

    fn has_same_inputs(
        &mut self,
        experiment: &Experiment,
        expected: &Expected,
    ) -> Result<bool, Error> {
        let Ok(old) = self
            .installed
            .outcome(self.old.release, experiment.input_program())?
        else {
            return Ok(false);
        };
        let new = self
            .installed
            .outcome(self.new, experiment.input_program())?;
        Ok(new.is_ok_and(|new| expected.agree(&old, &new)))
    }
}
