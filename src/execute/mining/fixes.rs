//! Runs the proposed fixes on the library's own examples.

use super::changes::Step;
use super::expected::Expected;
use crate::mine::draft::Draft;
use crate::mine::experiment::Experiment;
use crate::mine::inline::Inliner;
use crate::mine::proposals;
use crate::project::error::Error;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Holds,
    /// The result is random, and has the old types and shapes.
    Fits,
    Fails,
    /// The example does not run, or the fix changes nothing in it.
    Unknown,
}

impl Step<'_> {
    /// Marks a fix as proven, or takes it out.
    pub fn try_fix(
        &mut self,
        draft: &mut Draft,
        examples: &[&Experiment],
    ) -> Result<Verdict, Error> {
        let mut proof = None;
        for &example in examples {
            match self.judge_fix(draft, example)? {
                Verdict::Holds => proof = proof.or(Some(example)),
                Verdict::Fits | Verdict::Unknown => {}
                Verdict::Fails => {
                    draft.withdraw_fix(self.new.release);
                    return Ok(Verdict::Fails);
                }
            }
        }
        let Some(example) = proof else {
            return Ok(Verdict::Unknown);
        };
        draft.prove(example, self.new.release);
        Ok(Verdict::Holds)
    }

    /// The last of the usual repairs: where the drafts about a function leave an example broken, its old body.
    pub fn try_body(
        &mut self,
        drafts: &[&Draft],
        examples: &[&Experiment],
    ) -> Result<Option<Draft>, Error> {
        let Some(mut inlined) = drafts.first().and_then(|first| self.inlined(first)) else {
            return Ok(None);
        };
        let mut is_needed = false;
        for &example in examples {
            let mut is_broken = self.judge(example, example.program())? == Verdict::Fails;
            for draft in drafts {
                is_broken = is_broken && !self.judge_fix(draft, example)?.is_good();
            }
            if is_broken && !self.judge_fix(&inlined, example)?.is_good() {
                return Ok(None);
            }
            is_needed |= is_broken;
        }
        let holds = is_needed && self.try_fix(&mut inlined, examples)? != Verdict::Fails;
        Ok(holds.then_some(inlined))
    }

    fn inlined(&self, draft: &Draft) -> Option<Draft> {
        let api = &draft.candidate.api;
        self.new.object(api)?;
        let inliner = Inliner {
            api,
            object: self.old.object(api)?,
            old: self.old,
            new: self.new,
            recommended: &[],
        };
        Some(draft.inlined(inliner.body()?, self.new.release))
    }

    fn judge_fix(&mut self, draft: &Draft, example: &Experiment) -> Result<Verdict, Error> {
        match proposals::fixed(self.pack, draft, &example.program()) {
            Some(fixed) => self.judge(example, fixed),
            None => Ok(Verdict::Unknown),
        }
    }

    /// Whether a program gives on the new release what the example gave on the old one.
    fn judge(&mut self, example: &Experiment, program: String) -> Result<Verdict, Error> {
        let Some(expected) = Expected::of(self.installed, self.old.release, example)? else {
            return Ok(Verdict::Unknown);
        };
        let new = self.new.release;
        if expected.is_met_by(&self.installed.outcome(new, program)?) {
            return Ok(if expected.is_random {
                Verdict::Fits
            } else {
                Verdict::Holds
            });
        }
        let rest = self.installed.outcome(new, example.program_without_api())?;
        Ok(if rest.is_ok() {
            Verdict::Fails
        } else {
            Verdict::Unknown
        })
    }
}

impl Verdict {
    fn is_good(self) -> bool {
        matches!(self, Self::Holds | Self::Fits)
    }
}
