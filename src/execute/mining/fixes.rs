//! Runs a proposed fix on an example of the library's own.

use super::expected::Expected;
use super::installed::Installed;
use crate::base::release::Release;
use crate::mine::experiment::Experiment;
use crate::project::error::Error;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Holds,
    Fails,
    /// The example does not run, or its result is random.
    Unknown,
}

/// `fixed` is the program of the experiment after the fix.
pub fn judge(
    installed: &mut Installed,
    (old, new): (Release, Release),
    experiment: &Experiment,
    fixed: String,
) -> Result<Verdict, Error> {
    let Some(expected) = Expected::of(installed, old, experiment)? else {
        return Ok(Verdict::Unknown);
    };
    let outcome = installed.outcome(new, fixed)?;
    if expected.is_met_by(&outcome) {
        return Ok(if expected.is_random {
            Verdict::Unknown
        } else {
            Verdict::Holds
        });
    }
    let is_to_blame = installed
        .outcome(new, experiment.program_without_api())?
        .is_ok();
    Ok(if is_to_blame {
        Verdict::Fails
    } else {
        Verdict::Unknown
    })
}
