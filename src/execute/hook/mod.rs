//! Runs a user's command with the hook in each Python process that it starts.

mod folder;
mod process;

use std::collections::BTreeMap;
use std::ffi::OsString;

use serde::Serialize;

use self::folder::Folder;
use super::recording::format::{End, Limits, Recording};
use super::recording::journal::Journals;
use crate::pack::Pack;
use crate::project::error::Error;
use crate::project::paths::WorkingDirectory;

pub enum Task<'r> {
    Record {
        limits: Limits,
        stop_after: Option<u64>,
    },
    Verify(&'r Recording),
}

pub struct Run {
    pub recording: Recording,
    /// What went wrong in the hook itself.
    pub faults: Vec<String>,
    /// Whether any Python has loaded the hook.
    pub is_hooked: bool,
    /// By the user, or by whatever has started msmigrate.
    pub is_interrupted: bool,
}

/// What the hook reads as `settings.json`.
#[derive(Serialize)]
struct Settings<'a> {
    library: &'a str,
    root: String,
    verifying: bool,
    #[serde(flatten)]
    limits: Limits,
    stop_after: Option<u64>,
    stop_points: BTreeMap<&'a str, u64>,
}

pub fn run(command: &[OsString], pack: &Pack, task: &Task) -> Result<Run, Error> {
    let Some(hook) = &pack.hook else {
        let message = format!("the pack for {} has no hook.py", pack.name);
        return Err(Error::new(
            message,
            "add one to the pack's folder; docs/verify.md tells what it defines",
        ));
    };
    let settings = settings(pack, task)?;
    let folder = Folder::create(hook, &settings)?;
    if let Task::Verify(recording) = task {
        folder.add_recording(recording)?;
    }
    // The standard output of `verify` is for its result.
    let ending = process::run(command, &folder, settings.verifying)?;
    let end = match ending.code {
        _ if folder.is_marked(folder::STOP) => End::Stopped,
        Some(code) => End::Exited(code),
        None => End::Killed,
    };
    let mut journals = Journals::new(&pack.library, settings.limits, end);
    folder.read_into(&mut journals)?;
    Ok(Run {
        recording: journals.recording,
        faults: journals.faults,
        is_hooked: folder.is_marked(folder::STARTED),
        is_interrupted: ending.is_interrupted,
    })
}

fn settings<'a>(pack: &'a Pack, task: &Task<'a>) -> Result<Settings<'a>, Error> {
    let root = WorkingDirectory::current()?
        .path()
        .to_string_lossy()
        .into_owned();
    let library = &pack.library;
    let mut stop_points = BTreeMap::new();
    match *task {
        Task::Record { limits, stop_after } => Ok(Settings {
            library,
            root,
            verifying: false,
            limits,
            stop_after,
            stop_points,
        }),
        Task::Verify(recording) => {
            // Tests end by themselves.
            if recording.tests.is_empty() {
                for (program, &calls) in &recording.stop_points {
                    // Another release may make more outermost calls for the same work.
                    stop_points
                        .insert(program.as_str(), calls.saturating_mul(2).saturating_add(10));
                }
            }
            Ok(Settings {
                library,
                root,
                verifying: true,
                limits: recording.limits,
                stop_after: None,
                stop_points,
            })
        }
    }
}

impl Run {
    /// Why the run shows nothing of the library, if it does not.
    pub fn blindness(&self, pack: &Pack) -> Option<Error> {
        if !self.is_hooked {
            return Some(Error::new(
                "the command started no Python that loaded the hook",
                "the hook comes through PYTHONPATH: add to that variable and do not replace it, as in \
                 `PYTHONPATH=$PYTHONPATH:src`, and run Python without -E, -I and -S",
            ));
        }
        if self.recording.release.is_some() {
            return None;
        }
        let cause =
            self.faults
                .first()
                .or(self.recording.failure.as_ref().map(|failure| &failure.text));
        let cause = cause.map(|cause| format!(": {cause}")).unwrap_or_default();
        Some(Error::new(
            format!("no process of the command has loaded {}{cause}", pack.name),
            "check that the command runs by itself, in the environment that has the library",
        ))
    }
}
