//! The progress and the outcome of mining.

use std::path::Path;

use super::rules;
use super::words::{argument, counted, listed, visible};
use crate::mine::distribution::Distribution;
use crate::mine::proposals::Proposals;
use crate::pack::Pack;

pub fn step(text: &str) -> String {
    visible(text) + "\n"
}

pub fn indexing(source: &Distribution) -> String {
    format!("Indexing {} ({})", source.release, counted(source.files.len(), "file"))
}

pub fn indexed(pack: &Pack, folder: &Path) -> String {
    let releases = counted(pack.index.releases().iter().count(), "release");
    format!("The index in {} has {releases}.\n", argument(&folder.to_string_lossy()))
}

pub fn trying(candidates: usize) -> String {
    format!("Trying {} on examples", counted(candidates, "candidate"))
}

pub fn outcome(Proposals { new, kept, curated, dropped, .. }: &Proposals, folder: &Path) -> String {
    let mut out = if new.is_empty() { String::new() } else { rules::table(new, &[]) + "\n" };
    if !dropped.is_empty() {
        out += &format!(
            "Dropped, as they do not load or fail their example:\n{}\n",
            listed(dropped.iter().map(String::as_str))
        );
    }
    let (new, dropped, folder) = (counted(new.len(), "new rule"), dropped.len(), argument(&folder.to_string_lossy()));
    out + &format!("{new}, {kept} mined before, {curated} already curated, {dropped} dropped.\n")
        + &format!("Use the pack with `msmigrate --rules {folder}`; the rules to review are in its mined.toml.\n")
}
