//! The git program, which here never asks a question and runs no hook.

use std::ffi::{OsStr, OsString};
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::error::Error;

/// The others run commands or helper programs.
pub const TRANSPORTS: [&str; 5] = ["https", "http", "ssh", "git", "file"];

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
        Self {
            folder: folder.into(),
            environment: Vec::new(),
        }
    }

    /// One that reaches no remote, not even for what a partial clone lacks.
    pub fn offline(folder: &Path) -> Self {
        Self::at(folder).with("GIT_ALLOW_PROTOCOL", "none")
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
        let printed = self.output(arguments, operands, Stdio::null())?;
        Ok(String::from_utf8_lossy(&printed)
            .trim_end_matches(['\r', '\n'])
            .into())
    }

    /// The fields that a command with `-z` prints.
    pub fn fields(&self, arguments: &[&str]) -> Result<Vec<Vec<u8>>, Error> {
        Ok(split_fields(&self.output(arguments, &[], Stdio::null())?))
    }

    /// The same for a command that reads its standard input.
    pub fn fields_for(&self, arguments: &[&str], input: &[u8]) -> Result<Vec<Vec<u8>>, Error> {
        let input = as_file(input)
            .map_err(|error| Error::io("create a file in", &std::env::temp_dir(), &error))?;
        Ok(split_fields(&self.output(arguments, &[], input)?))
    }

    /// The object that a name stands for, if there is one.
    pub fn resolve(&self, name: &str) -> Option<String> {
        self.run(&["rev-parse", "--quiet", "--verify", name]).ok()
    }

    fn output(
        &self,
        arguments: &[&str],
        operands: &[&OsStr],
        input: Stdio,
    ) -> Result<Vec<u8>, Error> {
        let mut git = Command::new("git");
        for setting in SETTINGS {
            git.args(["-c", setting]);
        }
        git.args(arguments);
        if !operands.is_empty() {
            git.arg("--").args(operands);
        }
        for variable in UNSET {
            git.env_remove(variable);
        }
        git.envs(ENVIRONMENT)
            .env("GIT_ALLOW_PROTOCOL", TRANSPORTS.join(":"));
        git.envs(self.environment.iter().cloned());
        git.current_dir(&self.folder).stdin(input);
        let output = match git.output() {
            Ok(output) => output,
            Err(error) => {
                return Err(Error::new(
                    format!("cannot run git: {error}"),
                    "install git, and put it on PATH",
                ));
            }
        };
        if output.status.success() {
            return Ok(output.stdout);
        }
        let command = arguments.first().unwrap_or(&"");
        Err(Error::new(
            format!("git {command} failed: {}", complaint(&output.stderr)),
            "remove the cause, then run the command again",
        ))
    }
}

/// A pipe would need a thread to feed it while the answer is read.
fn as_file(input: &[u8]) -> io::Result<Stdio> {
    let mut file = tempfile::tempfile()?;
    super::atomic::require_room(input)?;
    file.write_all(input)?;
    file.rewind()?;
    Ok(file.into())
}

fn split_fields(printed: &[u8]) -> Vec<Vec<u8>> {
    match printed.strip_suffix(b"\0") {
        Some(fields) => fields.split(|&byte| byte == 0).map(Vec::from).collect(),
        None => Vec::new(),
    }
}

/// The first paragraph of what git said, on one line.
fn complaint(stderr: &[u8]) -> String {
    let said = String::from_utf8_lossy(stderr);
    let mut lines = Vec::new();
    for line in said.lines() {
        if line.is_empty() || lines.len() == MAX_QUOTED_LINES {
            break;
        }
        if !line.starts_with("hint:") {
            lines.push(line.trim_start_matches("fatal: ").trim());
        }
    }
    lines.join(" ")
}
