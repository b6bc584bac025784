//! `msmigrate undo`.

use std::path::PathBuf;

use clap::Args;

use super::exit::Exit;
use super::output::{self, Stream};
use crate::project::error::Error;
use crate::project::paths::WorkingDirectory;
use crate::{project, report};

#[derive(Args)]
#[command(
    after_help = "Run it again to take back the run before. A file that was edited since is left as it is."
)]
pub struct Arguments {
    /// Restore only this folder or file [default: all of the latest run that started here or changed a file here]
    path: Option<PathBuf>,
}

pub fn run(arguments: &Arguments) -> Result<Exit, Error> {
    let undone = project::undo::undo(
        arguments.path.as_deref(),
        &WorkingDirectory::current()?,
        &output::tell_waiting,
    )?;
    Stream::Stdout.print(&report::undo::render(&undone))?;
    Stream::Stderr.print(
        &undone
            .refused
            .iter()
            .map(report::message::error)
            .collect::<String>(),
    )?;
    Ok(if undone.refused.is_empty() {
        Exit::Done
    } else {
        Exit::Error
    })
}
