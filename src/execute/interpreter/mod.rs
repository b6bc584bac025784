//! A Python interpreter that has one release of the library, and runs the examples of rules.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::str::FromStr;

use serde::de::DeserializeOwned;
use tempfile::TempDir;

use crate::base::release::Release;
use crate::execute::proof::{Outcome, Runner};
use crate::pack::Pack;
use crate::project::error::Error;

const DRIVER: &str = include_str!("driver.py");
const LOG: &str = "log.txt";
const CALL_OF_ANSWER: &str = "
import json
with open('../question.json', 'rb') as question, open('../answer.json', 'w') as reply:
    json.dump(answer(json.load(question)), reply)
__result__ = None
";

/// What the user says of an interpreter.
#[derive(Clone)]
pub struct Claim {
    /// As typed: `2.7` stands for any 2.7.x.
    pub release: String,
    pub program: PathBuf,
}

impl Claim {
    pub fn covers(&self, release: Release) -> bool {
        format!("{release}.").starts_with(&format!("{}.", self.release))
    }
}

impl FromStr for Claim {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (release, program) = text
            .split_once('=')
            .ok_or("write it as in 2.5=venv/bin/python")?;
        release
            .parse::<Release>()
            .map_err(|error| error.to_string())?;
        Ok(Self {
            release: release.into(),
            program: program.into(),
        })
    }
}

/// What an interpreter is to import.
#[derive(Clone, Copy)]
pub struct Library<'p> {
    pub module: &'p str,
    /// In messages.
    pub name: &'p str,
    /// Python that runs before each example.
    pub seed: &'p str,
}

impl<'p> From<&'p Pack> for Library<'p> {
    fn from(pack: &'p Pack) -> Self {
        Self {
            module: &pack.library,
            name: &pack.name,
            seed: &pack.seed,
        }
    }
}

pub struct Interpreter {
    release: Release,
    driver: Driver,
    examples_run: usize,
}

impl Interpreter {
    /// Imports the library, and checks that it is the release claimed.
    pub fn start(claim: &Claim, library: Library, timeout_seconds: u32) -> Result<Self, Error> {
        let mut driver = Driver::start(&claim.program, library, timeout_seconds)?;
        let version: String = driver.answer().map_err(|_| {
            driver.failure(
                &format!("cannot tell its version of `{}`", library.module),
                "install the library for it",
            )
        })?;
        let release = release_of(&version)
            .filter(|release| claim.covers(*release))
            .ok_or_else(|| {
                Error::new(
                    format!(
                        "`{}` has {} {version}, not {}",
                        claim.program.display(),
                        library.name,
                        claim.release
                    ),
                    "correct the release or the interpreter in --python",
                )
            })?;
        Ok(Self {
            release,
            driver,
            examples_run: 0,
        })
    }

    /// Runs a script of ours, and gives what its function `answer` returns for the argument.
    pub fn ask<T: DeserializeOwned>(
        &mut self,
        script: &str,
        argument: serde_json::Value,
    ) -> Result<T, Error> {
        let home = self.driver.home.path();
        let (question, answer) = (home.join("question.json"), home.join("answer.json"));
        fs::write(&question, argument.to_string())
            .map_err(|error| Error::io("write", &question, &error))?;
        if let Some(Err(cause)) = self.run(&[format!("{script}{CALL_OF_ANSWER}")])?.pop() {
            let message = format!(
                "`{}` could not examine its library: {cause}",
                self.driver.program.display()
            );
            return Err(Error::new(
                message,
                "it needs Python 3.9 or later; a slow one needs a longer --timeout",
            ));
        }
        let read = fs::read(&answer).and_then(|bytes| Ok(serde_json::from_slice(&bytes)?));
        read.map_err(|error| Error::io("read", &answer, &error))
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
            .map_err(|_| {
                self.driver
                    .failure("stopped while it ran the examples", "run the command again")
            })
    }
}

/// A nightly such as `2.5.0.dev20250202` or `2.6.0rc1` counts as the release that it leads to.
fn release_of(version: &str) -> Option<Release> {
    let numbers = version
        .split(|character: char| !character.is_ascii_digit() && character != '.')
        .next()?;
    numbers
        .split_terminator('.')
        .take(3)
        .collect::<Vec<_>>()
        .join(".")
        .parse()
        .ok()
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
    fn start(program: &Path, library: Library, timeout_seconds: u32) -> Result<Self, Error> {
        let prepare = || {
            let home = tempfile::Builder::new().prefix("msmigrate-").tempdir()?;
            fs::write(home.path().join("driver.py"), DRIVER)?;
            fs::write(home.path().join("seed.txt"), library.seed)?;
            Ok((File::create(home.path().join(LOG))?, home))
        };
        let (log, home) =
            prepare().map_err(|error| Error::io("write in", &std::env::temp_dir(), &error))?;
        let cannot_start = |error| Error::io("start", program, &error);
        let mut process = Command::new(program)
            .arg(home.path().join("driver.py"))
            .args([library.module, &timeout_seconds.to_string()])
            .env("PYTHONHASHSEED", "0")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(log)
            .spawn()
            .map_err(cannot_start)?;
        let pipes = process.stdin.take().zip(process.stdout.take());
        let (requests, answers) =
            pipes.ok_or_else(|| cannot_start(io::ErrorKind::BrokenPipe.into()))?;
        Ok(Self {
            program: program.into(),
            process,
            requests,
            answers: BufReader::new(answers),
            home,
        })
    }

    fn answer<T: DeserializeOwned>(&mut self) -> io::Result<T> {
        let mut line = String::new();
        self.answers.read_line(&mut line)?;
        Ok(serde_json::from_str(&line)?)
    }

    fn failure(&self, predicate: &str, help: &str) -> Error {
        let log = fs::read(self.home.path().join(LOG)).unwrap_or_default();
        let log = String::from_utf8_lossy(&log);
        let cause = log
            .trim_end()
            .lines()
            .last()
            .map(|line| format!(": {line}"))
            .unwrap_or_default();
        Error::new(
            format!("`{}` {predicate}{cause}", self.program.display()),
            help,
        )
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        // It is idle or already gone, and its folder can only be removed once it has ended.
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
