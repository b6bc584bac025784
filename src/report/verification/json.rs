//! For programs.

use serde::Serialize;

use super::sentences;
use crate::execute::compare::result::{
    Coverage, Difference, FailingCommand, FailingTest, Network, Verdict, Verification,
};
use crate::execute::compare::tolerance::Tolerances;
use crate::execute::recording::numbers::Sampling;

/// Goes up when a key goes or changes its meaning, not when one is added.
const FORMAT_VERSION: u32 = 1;

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    library: &'a str,
    from: Option<&'a str>,
    to: Option<&'a str>,
    verdict: Verdict,
    compared: &'a Coverage,
    sampled: Sampling,
    tolerances: &'a Tolerances,
    differences: Vec<Described<'a>>,
    failing_tests: &'a [FailingTest],
    failing_command: Option<&'a FailingCommand>,
    networks: &'a [Network],
    notes: Vec<String>,
    errors: Vec<&'a str>,
}

#[derive(Serialize)]
struct Described<'a> {
    #[serde(flatten)]
    difference: &'a Difference,
    message: String,
}

pub fn render(verification: &Verification, library: &str) -> serde_json::Result<String> {
    let described = |difference| Described {
        difference,
        message: sentences::what(difference),
    };
    let document = Document {
        version: FORMAT_VERSION,
        library,
        from: verification.old_release.as_deref(),
        to: verification.new_release.as_deref(),
        verdict: verification.verdict(),
        compared: &verification.coverage,
        sampled: verification.sampling,
        tolerances: &verification.tolerances,
        differences: verification.differences.iter().map(described).collect(),
        failing_tests: &verification.tests,
        failing_command: verification.command.as_ref(),
        networks: &verification.networks,
        notes: sentences::notes(verification),
        errors: verification
            .obstacle
            .iter()
            .map(|error| error.message.as_str())
            .collect(),
    };
    Ok(serde_json::to_string_pretty(&document)? + "\n")
}
