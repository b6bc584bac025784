//! The git program, which here never asks a question and runs no hook.

use std::env;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::location::{self, TRANSPORTS};
use crate::project::error::Error;

const MAX_QUOTED_LINES: usize = 3;

const SETTINGS: [&str; 5] = [
    "core.hooksPath=/dev/null",
    "core.fsmonitor=false",
    "credential.interactive=false",
    "gc.auto=0",
    "maintenance.auto=false",
];

const ENVIRONMENT: [(&str, &str); 6] = [
    ("GIT_TERMINAL_PROMPT", "0"),
    // Set and empty, it also overrides `core.askPass` and SSH_ASKPASS.
    ("GIT_ASKPASS", ""),
    ("SSH_ASKPASS_REQUIRE", "never"),
    ("GCM_INTERACTIVE", "never"),
    ("GIT_LFS_SKIP_SMUDGE", "1"),
    ("LC_ALL", "C"),
];

/// Those that would lead git to another repository, as in a hook, or ssh to a dialog.
const UNSET: [&str; 8] = [
    "GIT_DIR",
    "GIT_COMMON_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_NAMESPACE",
    "SSH_ASKPASS",
    "DISPLAY",
];

#[derive(Clone)]
pub struct Git {
    folder: PathBuf,
    environment: Vec<(&'static str, OsString)>,
}

impl Git {
    pub fn at(folder: &Path) -> Self {
        Self { folder: folder.into(), environment: Vec::new() }
    }

    pub fn with(mut self, variable: &'static str, value: impl Into<OsString>) -> Self {
        self.environment.push((variable, value.into()));
        self
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// What git prints, without the last line ending.
    pub fn run(&self, arguments: &[&str]) -> Result<String, Error> {
        self.run_on(arguments, &[])
    }

    /// The same, with operands that are never read as options.
    pub fn run_on(&self, arguments: &[&str], operands: &[&OsStr]) -> Result<String, Error> {
        let mut git = Command::new("git");
        git.args(SETTINGS.iter().flat_map(|setting| ["-c", setting])).args(arguments);
        if !operands.is_empty() {
            git.arg("--").args(operands);
        }
        for variable in UNSET {
            git.env_remove(variable);
        }
        git.envs(ENVIRONMENT).env("GIT_ALLOW_PROTOCOL", TRANSPORTS.join(":")).envs(self.environment.iter().cloned());
        let output = git.current_dir(&self.folder).stdin(Stdio::null()).output();
        let output = output
            .map_err(|error| Error::new(format!("cannot run git: {error}"), "install git, and put it on PATH"))?;
        if output.status.success() {
            return Ok(String::from_utf8_lossy(&output.stdout).trim_end_matches(['\r', '\n']).into());
        }
        let said = String::from_utf8_lossy(&output.stderr);
        let lines = said.lines().take_while(|line| !line.is_empty()).filter(|line| !line.starts_with("hint:"));
        let said = lines
            .take(MAX_QUOTED_LINES)
            .map(|line| line.trim_start_matches("fatal: ").trim())
            .collect::<Vec<_>>()
            .join(" ");
        Err(Error::new(
            format!("git {} failed: {said}", arguments.first().unwrap_or(&"")),
            "remove the cause, then run the command again",
        ))
    }

    /// The object that a name stands for, if there is one.
    pub fn resolve(&self, name: &str) -> Option<String> {
        self.run(&["rev-parse", "--quiet", "--verify", name]).ok()
    }
}

/// A repository that is reached by its URL.
pub struct Remote<'a> {
    url: &'a str,
    git: Git,
}

impl<'a> Remote<'a> {
    pub fn new(url: &'a str, scratch: &Path) -> Self {
        // A repository around the results must not lend its settings.
        let git = Git::at(scratch).with("GIT_CEILING_DIRECTORIES", scratch.parent().unwrap_or(scratch));
        let has_own_ssh = ["GIT_SSH", "GIT_SSH_COMMAND"].iter().any(|variable| env::var_os(variable).is_some())
            || git.run(&["config", "core.sshCommand"]).is_ok();
        Self { url, git: if has_own_ssh { git } else { git.with("GIT_SSH_COMMAND", "ssh -o BatchMode=yes") } }
    }

    /// Changes when the default branch does.
    pub fn head(&self) -> Result<String, Error> {
        self.git.run_on(&["ls-remote"], &[self.url.as_ref(), "HEAD".as_ref()]).map_err(|error| self.explain(&error))
    }

    /// The clone does not remember the URL's credentials.
    pub fn clone_to(&self, folder: &Path, with_history: bool) -> Result<(), Error> {
        let extent = if with_history { "--no-tags" } else { "--depth=1" };
        let cloned =
            self.git.run_on(&["clone", "-q", "--origin=origin", extent], &[self.url.as_ref(), folder.as_ref()]);
        cloned.map_err(|error| self.explain(&error))?;
        let public = location::without_credentials(self.url);
        Git::at(folder).run_on(&["config"], &["remote.origin.url".as_ref(), public.as_ref()]).map(drop)
    }

    fn explain(&self, error: &Error) -> Error {
        Error::new(
            location::censored(&error.message, self.url),
            "check that `git clone` of this URL works and asks nothing; a password needs a credential helper or ssh-agent",
        )
    }
}
