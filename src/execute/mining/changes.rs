//! Runs the examples of one release on the next, and proposes a rule where a result has changed.

use std::collections::BTreeMap;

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
use crate::syntax::signature::Signature;

/// From one release that can be run to the next.
pub struct Step<'s> {
    pub installed: &'s mut Installed,
    pub old: &'s Surface<'s>,
    pub new: &'s Surface<'s>,
    /// What the docstrings of the new release state, where the index has lost a function's signature.
    pub stated: BTreeMap<String, Signature>,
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
        let outcome = self
            .installed
            .outcome(self.new.release, reseeded(experiment))?;
        if expected.is_met_by(&outcome) {
            return Ok(None);
        }
        let (symptom, difference) = expected.symptom(&outcome);
        let changed = ChangedCall {
            experiment,
            old: self.old,
            new: self.new.release,
            stated: self.stated.get(&experiment.api),
            symptom,
            difference,
        };
        for repair in changed.repairs() {
            let Some(program) = proposals::fixed(self.pack, &repair, &experiment.program()) else {
                continue;
            };
            if expected.is_met_by(&self.installed.outcome(self.new.release, program)?) {
                return Ok(Some(repair.shown_by(experiment, !expected.is_random)));
            }
        }
        Ok(Some(changed.report().shown_by(experiment, true)))
    }

    /// A function that has become a compiled one may have other keywords, which most examples do not use.
    pub fn examine_keywords(&mut self, experiments: &[&Experiment]) -> Result<Vec<Draft>, Error> {
        let mut named = Vec::new();
        for experiment in experiments
            .iter()
            .filter(|it| self.stated.contains_key(&it.api))
        {
            let signature = self.old.index.signature(&experiment.api, self.old.release);
            named.extend(signature.and_then(|signature| experiment.by_keyword(&signature)));
        }
        let working = self.working(&named.iter().collect::<Vec<_>>())?;
        let mut drafts: Vec<Draft> = Vec::new();
        for experiment in self.differing(&working, self.new.release)? {
            if drafts
                .iter()
                .all(|draft| draft.candidate.api != experiment.api)
            {
                drafts.extend(
                    self.examine(experiment)?
                        .filter(|draft| draft.candidate.has_fix()),
                );
            }
        }
        Ok(drafts)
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
            .outcome(self.new.release, experiment.input_program())?;
        Ok(new.is_ok_and(|new| expected.agree(&old, &new)))
    }
}
