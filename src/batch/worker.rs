//! A worker process reads one entry on standard input and prints its outcome.
//!
//! When its input closes, it ends itself and all that it started. That happens on a timeout, and also when the batch is
//! killed, so nothing is left running in either case.

use std::io::{self, BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{self, Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{env, thread};

use super::list::Entry;
use super::outcome::Outcome;
use crate::project::error::Error;

pub(super) fn executable() -> Result<PathBuf, Error> {
    env::current_exe().map_err(broken)
}

fn broken(error: impl Into<io::Error>) -> Error {
    Error::new(
        format!("cannot run a worker process: {}", error.into()),
        "run the command again, with fewer --jobs",
    )
}

/// Runs this command again with `--worker`, for one entry.
pub fn delegate(entry: &Entry, timeout: Duration) -> Outcome {
    let request = serde_json::to_string(entry).map_err(broken)? + "\n";
    let mut command = Command::new(executable()?);
    command
        .args(["batch", "--worker"])
        .args(env::args_os().skip(2));
    #[cfg(windows)]
    {
        // A console of its own, which Ctrl-C and prompts do not share with the user's.
        const CREATE_NO_WINDOW: u32 = 0x0800_0000;
        std::os::windows::process::CommandExt::creation_flags(&mut command, CREATE_NO_WINDOW);
    }
    let mut worker = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .map_err(broken)?;
    let (sender, receiver) = mpsc::channel();
    if let Some((input, output)) = worker.stdin.as_mut().zip(worker.stdout.take()) {
        // A worker that has died shows below, by giving no answer.
        let _ = input.write_all(request.as_bytes());
        thread::spawn(move || sender.send(BufReader::new(output).lines().next()));
    }
    let answer = receiver.recv_timeout(timeout);
    // This closes its input first.
    let status = worker.wait().map_err(broken)?;
    match answer {
        Ok(Some(Ok(line))) => serde_json::from_str(&line).map_err(broken)?,
        Err(RecvTimeoutError::Timeout) => Err(Error::new(
            format!("not finished after {} s", timeout.as_secs()),
            "check that the repository can be reached, or raise --timeout",
        )),
        _ => Err(Error::new(
            format!("the worker process stopped ({status})"),
            "run the command again",
        )),
    }
}

/// The worker's side of `delegate`.
pub fn serve(work: impl FnOnce(&Entry) -> Outcome) -> Result<(), Error> {
    // A new session has no terminal to prompt on, and is a process group that holds nothing of the user's.
    #[cfg(unix)]
    rustix::process::setsid().map_err(broken)?;
    let mut request = String::new();
    io::stdin().read_line(&mut request).map_err(broken)?;
    let entry = serde_json::from_str(&request).map_err(broken)?;
    thread::spawn(|| {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        end_process_tree();
        process::exit(2);
    });
    let answer = serde_json::to_string(&work(&entry)).map_err(broken)?;
    writeln!(io::stdout(), "{answer}").map_err(broken)
}

#[cfg(unix)]
fn end_process_tree() {
    let _ = rustix::process::kill_current_process_group(rustix::process::Signal::KILL);
}

#[cfg(windows)]
fn end_process_tree() {
    let _ = Command::new("taskkill")
        .args(["/T", "/F", "/PID", &process::id().to_string()])
        .output();
}
