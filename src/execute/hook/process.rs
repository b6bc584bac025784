//! Starts the command, and waits for it through Ctrl-C.

use std::ffi::OsString;
use std::path::Path;
use std::process::{Child, Command};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};
use std::{env, io, thread};

use signal_hook::consts::TERM_SIGNALS;

use super::folder::{self, Folder};
use crate::project::error::Error;

const POLL: Duration = Duration::from_millis(20);
/// How long a command has to stop by itself, before it is sent a signal, since ours may not have reached it.
const GRACE: Duration = Duration::from_secs(3);

pub struct Ending {
    /// None if a signal has ended the command.
    pub code: Option<i32>,
    pub is_interrupted: bool,
}

pub fn run(words: &[OsString], folder: &Folder, prints_to_stderr: bool) -> Result<Ending, Error> {
    let Some((program, arguments)) = words.split_first() else {
        return Err(Error::new(
            "there is no command to run",
            "give it after `--`, as in `-- python train.py`",
        ));
    };
    let mut command = Command::new(program);
    command
        .args(arguments)
        .env("PYTHONPATH", search_path(folder.path())?);
    if prints_to_stderr {
        command.stdout(io::stderr());
    }
    let signalled = Arc::new(AtomicBool::new(false));
    let failed = |action, error| Error::io(action, Path::new(program), &error);
    for &signal in TERM_SIGNALS {
        signal_hook::flag::register(signal, signalled.clone())
            .map_err(|error| failed("watch", error))?;
    }
    let mut child = command.spawn().map_err(|error| failed("start", error))?;
    wait(&mut child, folder, &signalled).map_err(|error| failed("wait for", error))
}

fn search_path(hook: &Path) -> Result<OsString, Error> {
    let mut folders = vec![hook.to_path_buf()];
    if let Some(own) = env::var_os("PYTHONPATH").filter(|own| !own.is_empty()) {
        folders.extend(env::split_paths(&own));
    }
    env::join_paths(folders).map_err(|error| {
        Error::new(
            format!("cannot put `{}` into PYTHONPATH: {error}", hook.display()),
            "set TMPDIR to another folder",
        )
    })
}

/// The first signal asks the command to stop, and a later one ends it.
fn wait(child: &mut Child, folder: &Folder, signalled: &AtomicBool) -> io::Result<Ending> {
    let mut interrupted_at: Option<Instant> = None;
    let mut is_forwarded = false;
    loop {
        let status = child.try_wait()?;
        if signalled.swap(false, Ordering::Relaxed) {
            if interrupted_at.is_some_and(|at| at.elapsed() > GRACE) {
                child.kill()?;
                return Ok(Ending {
                    code: child.wait()?.code(),
                    is_interrupted: true,
                });
            }
            interrupted_at.get_or_insert_with(Instant::now);
            folder.mark(folder::STOP)?;
        }
        if let Some(status) = status
            && !folder.is_in_use()?
        {
            return Ok(Ending {
                code: status.code(),
                is_interrupted: interrupted_at.is_some(),
            });
        }
        let is_overdue = interrupted_at.is_some_and(|at| at.elapsed() > GRACE);
        if is_overdue && status.is_none() && !is_forwarded && !folder.is_marked(folder::REPLAYING) {
            is_forwarded = true;
            terminate(child)?;
        }
        thread::sleep(POLL);
    }
}

/// The hook replays its calls before it lets this signal take its course.
#[cfg(unix)]
fn terminate(child: &Child) -> io::Result<()> {
    use rustix::process::{Pid, Signal, kill_process};
    Ok(kill_process(Pid::from_child(child), Signal::TERM)?)
}

/// On Windows every process of the console gets Ctrl-C.
#[cfg(not(unix))]
fn terminate(_: &Child) -> io::Result<()> {
    Ok(())
}
