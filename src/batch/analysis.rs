//! An ordinary dry run in a folder, as a process of its own.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use serde::Deserialize;

use super::outcome::{Cause, Tally};
use super::worker;
use crate::project::atomic;
use crate::project::error::Error;

pub struct Analysis {
    pub patch: Vec<u8>,
    pub json: Vec<u8>,
    pub tally: Tally,
    /// The release that `--to` means.
    pub release: String,
    /// The files that the patch and the JSON quote.
    pub quoted: BTreeSet<PathBuf>,
}

/// The part of `--format json` that a summary needs.
#[derive(Deserialize)]
struct Document {
    from: Option<String>,
    to: String,
    summary: Summary,
    findings: Vec<Finding>,
}

#[derive(Deserialize)]
struct Summary {
    files_checked: usize,
    files_changed: usize,
    fixed: usize,
}

#[derive(Deserialize)]
struct Finding {
    rule: String,
    api: String,
    path: String,
    impact: String,
    /// Only if it is left.
    cause: Option<String>,
}

impl Analysis {
    /// `scratch` is a folder for the patch to pass through.
    pub fn of(folder: &Path, options: &[OsString], scratch: &Path) -> Result<Self, Error> {
        let patch_file = scratch.join("patch");
        let output = dry_run(folder, options, &patch_file)?;
        let has_ended_well = matches!(output.status.code(), Some(0 | 1));
        let document = match serde_json::from_slice::<Document>(&output.stdout) {
            Ok(document) if has_ended_well => document,
            _ => return Err(fault(&output)),
        };
        let mut causes = BTreeMap::new();
        let mut quoted = BTreeSet::new();
        for Finding {
            rule,
            api,
            path,
            impact,
            cause,
        } in document.findings
        {
            quoted.insert(folder.join(path));
            if let Some(cause) = cause {
                *causes
                    .entry(Cause {
                        rule,
                        api,
                        impact,
                        cause,
                    })
                    .or_default() += 1;
            }
        }
        let tally = Tally {
            from: document.from,
            files_checked: document.summary.files_checked,
            files_changed: document.summary.files_changed,
            fixed: document.summary.fixed,
            causes: causes.into_iter().collect(),
            fails: !output.status.success(),
            branch: None,
        };
        let patch =
            fs::read(&patch_file).map_err(|error| Error::io("read", &patch_file, &error))?;
        Ok(Self {
            patch,
            json: output.stdout,
            tally,
            release: document.to,
            quoted,
        })
    }
}

fn dry_run(folder: &Path, options: &[OsString], patch_file: &Path) -> Result<Output, Error> {
    let mut run = Command::new(worker::executable()?);
    run.args(options)
        .args([
            "--confine-config",
            "--dry-run",
            "--format=json",
            "--save-patch",
        ])
        .arg(patch_file);
    run.current_dir(folder)
        .env_remove("CLICOLOR_FORCE")
        .stdin(Stdio::null());
    run.output()
        .map_err(|error| Error::io("run msmigrate in", folder, &error))
}

/// The first error that the run printed.
fn fault(output: &Output) -> Error {
    let printed = format!("\n{}", String::from_utf8_lossy(&output.stderr));
    let fallback = "run msmigrate with --dry-run in that repository to see more";
    let Some((_, error)) = printed.split_once("\nerror: ") else {
        return Error::new(
            format!("the analysis stopped ({})", output.status),
            fallback,
        );
    };
    match error.split_once("\n  help: ") {
        Some((message, rest)) => Error::new(message, rest.lines().next().unwrap_or(fallback)),
        None => Error::new(error.lines().next().unwrap_or_default(), fallback),
    }
}

/// The run's side of `--save-patch`.
pub fn save_patch(file: &Path, patch: &[u8]) -> Result<(), Error> {
    atomic::save(file, patch).map_err(|error| Error::io("write", file, &error))
}
