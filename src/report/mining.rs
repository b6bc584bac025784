//! The progress and the outcome of mining.

use std::path::Path;

use super::rules;
use super::words::{argument, counted, listed, visible};
use crate::execute::mining::trials::{Stage, Tally};
use crate::mine::distribution::Distribution;
use crate::mine::proposals::Proposals;
use crate::pack::Pack;

pub fn step(text: &str) -> String {
    visible(text) + "\n"
}

pub fn indexing(source: &Distribution) -> String {
    format!(
        "Indexing {} ({})",
        source.release,
        counted(source.files.len(), "file")
    )
}

pub fn indexed(pack: &Pack, folder: &Path) -> String {
    let releases = counted(pack.index.releases().iter().count(), "release");
    format!(
        "The index in {} has {releases}.\n",
        argument(&folder.to_string_lossy())
    )
}

pub fn running(stage: &Stage, done: usize, total: usize) -> String {
    match stage {
        Stage::Examples { old, new } => {
            format!("Running the examples of {old} on {new}: {done} of {total}")
        }
        Stage::Fixes => format!("Running fixes: {done} of {}", counted(total, "candidate")),
    }
}

pub fn trials(
    Tally {
        examples,
        changes,
        proven,
        failed,
    }: &Tally,
) -> String {
    let mut out = String::new();
    if !failed.is_empty() {
        let ids = listed(failed.iter().map(String::as_str));
        out +=
            &format!("These only report, as their fix failed on the library's example:\n{ids}\n");
    }
    let (examples, failed) = (counted(*examples, "example"), failed.len());
    out + &format!(
        "Ran {examples}, with {changes} changed. Of the fixes from reading, {proven} held and {failed} failed.\n"
    )
}

pub fn trying(candidates: usize) -> String {
    format!("Trying {} on examples", counted(candidates, "candidate"))
}

pub fn outcome(
    Proposals {
        new,
        kept,
        curated,
        dropped,
        accepted,
        ..
    }: &Proposals,
    folder: &Path,
) -> String {
    let mut out = if new.is_empty() {
        String::new()
    } else {
        rules::table(new, &[]) + "\n"
    };
    if !dropped.is_empty() {
        out += &format!(
            "Dropped, as they do not load or fail their example:\n{}\n",
            listed(dropped.iter().map(String::as_str))
        );
    }
    if !accepted.doubtful.is_empty() {
        let ids = listed(accepted.doubtful.iter().map(String::as_str));
        out += &format!(
            "Review these again. They stay as they were accepted, but are no longer mined so:\n{ids}\n"
        );
    }
    let (new, dropped, folder) = (
        counted(new.len(), "new rule"),
        dropped.len(),
        argument(&folder.to_string_lossy()),
    );
    out + &format!("{new}, {kept} mined before, {curated} already curated, {dropped} dropped.\n")
        + &format!(
            "Use the pack with `msmigrate --rules {folder}`; the rules to review are in its mined.toml.\n"
        )
}
