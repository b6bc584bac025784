//! A Python interpreter that has one release of the library, and runs the examples of rules.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use serde::de::DeserializeOwned;
use tempfile::TempDir;

use crate::base::release::Release;
use crate::execute::proof::{Outcome, Runner};
use crate::pack::Pack;
use crate::project::error::Error;

const DRIVER: &str = include_str!("driver.py");
const LOG: &str = "log.txt";

/// What the user says of an interpreter.
#[derive(Clone)]
pub struct Claim {
    /// As typed: `2.7` stands for any 2.7.x.
    pub release: String,
    pub program: PathBuf,
}

pub struct Interpreter {
    release: Release,
    driver: Driver,
    examples_run: usize,
}

impl Interpreter {
    /// Imports the library, and checks that it is the release claimed.
    pub fn start(claim: &Claim, pack: &Pack, timeout_seconds: u32) -> Result<Self, Error> {
        let mut driver = Driver::start(&claim.program, pack, timeout_seconds)?;
        let version: String = driver.answer().map_err(|_| {
            driver.failure(&format!("cannot tell its version of `{}`", pack.library), "install the library for it")
        })?;
        let is_claimed = |release: &Release| format!("{release}.").starts_with(&format!("{}.", claim.release));
        let release = release_of(&version).filter(is_claimed).ok_or_else(|| {
            Error::new(
                format!("`{}` has {} {version}, not {}", claim.program.display(), pack.name, claim.release),
                "correct the release or the interpreter in --python",
            )
        })?;
        Ok(Self { release, driver, examples_run: 0 })
    }
}

impl Runner for Interpreter {
    type Error = Error;

    fn release(&self) -> Release {
        self.release
    }

    fn run(&mut self, programs: &[String]) -> Result<Vec<Outcome>, Error> {
        let mut names = Vec::new();
        for program in programs {
            self.examples_run += 1;
            let name = self.examples_run.to_string();
            let folder = self.driver.home.path().join(&name);
            fs::create_dir(&folder)
                .and_then(|()| fs::write(folder.join("example.py"), program))
                .map_err(|error| Error::io("write", &folder, &error))?;
            names.push(name);
        }
        writeln!(self.driver.requests, "{}", serde_json::Value::from(names))
            .and_then(|()| self.driver.answer())
            .map_err(|_| self.driver.failure("stopped while it ran the examples", "run the command again"))
    }
}

/// A nightly such as `2.5.0.dev20250202` or `2.6.0rc1` counts as the release that it leads to.
fn release_of(version: &str) -> Option<Release> {
    let numbers = version.split(|character: char| !character.is_ascii_digit() && character != '.').next()?;
    numbers.split_terminator('.').take(3).collect::<Vec<_>>().join(".").parse().ok()
}

/// The running `driver.py`.
struct Driver {
    program: PathBuf,
    process: Child,
    requests: ChildStdin,
    answers: BufReader<ChildStdout>,
    home: TempDir,
}

impl Driver {
    fn start(program: &Path, pack: &Pack, timeout_seconds: u32) -> Result<Self, Error> {
        let prepare = || {
            let home = tempfile::Builder::new().prefix("msmigrate-").tempdir()?;
            fs::write(home.path().join("driver.py"), DRIVER)?;
            fs::write(home.path().join("seed.txt"), &pack.seed)?;
            Ok((File::create(home.path().join(LOG))?, home))
        };
        let (log, home) = prepare().map_err(|error| Error::io("write in", &std::env::temp_dir(), &error))?;
        let cannot_start = |error| Error::io("start", program, &error);
        let mut process = Command::new(program)
            .arg(home.path().join("driver.py"))
            .args([&pack.library, &timeout_seconds.to_string()])
            .env("PYTHONHASHSEED", "0")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(log)
            .spawn()
            .map_err(cannot_start)?;
        let pipes = process.stdin.take().zip(process.stdout.take());
        let (requests, answers) = pipes.ok_or_else(|| cannot_start(io::ErrorKind::BrokenPipe.into()))?;
        Ok(Self { program: program.into(), process, requests, answers: BufReader::new(answers), home })
    }

    fn answer<T: DeserializeOwned>(&mut self) -> io::Result<T> {
        let mut line = String::new();
        self.answers.read_line(&mut line)?;
        Ok(serde_json::from_str(&line)?)
    }

    fn failure(&self, predicate: &str, help: &str) -> Error {
        let log = fs::read(self.home.path().join(LOG)).unwrap_or_default();
        let log = String::from_utf8_lossy(&log);
        let cause = log.trim_end().lines().last().map(|line| format!(": {line}")).unwrap_or_default();
        Error::new(format!("`{}` {predicate}{cause}", self.program.display()), help)
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        // It is idle or already gone, and its folder can only be removed once it has ended.
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
