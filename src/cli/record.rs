//! `msmigrate record`.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::Args;

use super::exit::Exit;
use super::output::Stream;
use super::packs::PackOptions;
use crate::execute::hook::{self, Task};
use crate::execute::recording::file::Destination;
use crate::execute::recording::format::Limits;
use crate::project::error::Error;
use crate::report;

const AFTER_HELP: &str = "\
Run it in the old environment, before the upgrade. Ctrl-C stops the command, and keeps what was seen.
The file holds weights, inputs and source code, and only you may read it.

Exit codes:
  0  It has recorded, however the command ended
  2  Error";

#[derive(Args)]
#[command(after_help = AFTER_HELP)]
pub struct Arguments {
    /// The recording to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// How many calls of each outermost cell to keep
    #[arg(long, value_name = "N", default_value = "3", value_parser = clap::value_parser!(u32).range(1..=100))]
    calls: u32,
    /// Stop the command after this many calls of outermost cells
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    stop_after: Option<u64>,
    /// The limit on the file's size, in kB, MB or GB; larger arrays are sampled
    #[arg(long, value_name = "SIZE", default_value = "256MB", value_parser = size)]
    max_size: u64,
    /// What to run, such as `python train.py`
    #[arg(value_name = "COMMAND", last = true, required = true)]
    command: Vec<OsString>,
    #[command(flatten)]
    packs: PackOptions,
}

pub fn run(arguments: &Arguments) -> Result<Exit, Error> {
    let pack = arguments.packs.load()?;
    let destination = Destination::check(&arguments.out)?;
    let limits = Limits {
        calls: arguments.calls,
        max_bytes: arguments.max_size,
    };
    let mut run = hook::run(
        &arguments.command,
        &pack,
        &Task::Record {
            limits,
            stop_after: arguments.stop_after,
        },
    )?;
    if let Some(error) = run
        .blindness(&pack)
        .filter(|_| run.recording.test_count() == 0)
    {
        return Err(Error::new(
            format!("nothing was recorded: {}", error.message),
            error.help,
        ));
    }
    let size = destination.save(&mut run.recording)?;
    // The standard output is the command's.
    Stream::Stderr.print(&report::recording::render(
        &run.recording,
        &run.faults,
        &arguments.out,
        size,
        &pack.name,
    ))?;
    Ok(Exit::Done)
}

fn size(text: &str) -> Result<u64, String> {
    const LEAST: f64 = 1e4;
    let digits = text.trim_end_matches(char::is_alphabetic);
    let unit = match text[digits.len()..].to_ascii_lowercase().as_str() {
        "kb" | "k" => 1e3,
        "mb" | "m" => 1e6,
        "gb" | "g" => 1e9,
        _ => f64::NAN,
    };
    match digits.trim().parse::<f64>().map(|number| number * unit) {
        Ok(bytes) if bytes >= LEAST => Ok(bytes as u64),
        _ => Err("write a size of at least 10kB with its unit, as in `500MB` or `2GB`".into()),
    }
}
