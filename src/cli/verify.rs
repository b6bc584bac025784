//! `msmigrate verify`.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Args, ValueEnum};

use super::exit::Exit;
use super::output::{self, Stream};
use super::packs::PackOptions;
use crate::execute::compare::result::{Verdict, Verification};
use crate::execute::compare::tolerance::{self, Tolerances};
use crate::execute::hook::{self, Task};
use crate::execute::{compare, explain, recording};
use crate::pack::Pack;
use crate::project::access::Audience;
use crate::project::error::Error;
use crate::project::report_file::ReportFile;
use crate::report::message;
use crate::report::verification::{json, page, text};

const AFTER_HELP: &str = "\
Run it in the new environment, after the upgrade. What the command prints goes to stderr.

Exit codes:
  0  The same
  1  Something differs
  2  Error, or nothing could be compared";

#[derive(Args)]
#[command(after_help = AFTER_HELP)]
pub struct Arguments {
    /// What `msmigrate record` has written
    #[arg(value_name = "FILE")]
    recording: PathBuf,
    /// Another relative tolerance for a dtype, as in float32=1e-3; repeatable
    #[arg(long, value_name = "DTYPE=X", value_parser = tolerance::parse)]
    tolerance: Vec<(&'static str, f64)>,
    /// How to show the result
    #[arg(long, default_value = "text")]
    format: Format,
    /// Also write one page, with a picture of the error along each network's layers
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// The command that was recorded
    #[arg(value_name = "COMMAND", last = true, required = true)]
    command: Vec<OsString>,
    #[command(flatten)]
    packs: PackOptions,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
}

pub fn run(arguments: &Arguments) -> Result<Exit, Error> {
    let pack = arguments.packs.load()?;
    let recording = recording::file::read(&arguments.recording, &pack.library)?;
    let report_file = arguments
        .report
        .as_deref()
        .map(ReportFile::check)
        .transpose()?;
    let run = hook::run(&arguments.command, &pack, &Task::Verify(&recording))?;
    let mut verification = compare::compare(
        &recording,
        &run,
        &pack,
        Tolerances::new(&arguments.tolerance),
    );
    explain::add_rules(&mut verification, &recording, &pack);

    print(&verification, &pack, arguments.format)?;
    if let Some(error) = &verification.obstacle
        && verification.verdict() == Verdict::NotCompared
    {
        Stream::Stderr.print(&message::error(error))?;
    }
    if let Some(file) = report_file {
        // The page quotes numbers of the recording.
        file.write_for(Audience::Owner, &page::render(&verification, &pack.name))?;
        Stream::Stderr.print(&message::report_written(&file.name))?;
    }
    Ok(match verification.verdict() {
        Verdict::Same => Exit::Done,
        Verdict::Differs => Exit::Left,
        Verdict::NotCompared => Exit::Error,
    })
}

fn print(verification: &Verification, pack: &Pack, format: Format) -> Result<(), Error> {
    match format {
        Format::Text => Stream::Stdout.print(&text::render(
            verification,
            &pack.name,
            Stream::Stdout.width(),
        )),
        Format::Json => {
            let unprintable =
                |error| Error::new(format!("cannot write JSON: {error}"), "use --format text");
            output::print_bytes(
                json::render(verification, &pack.library)
                    .map_err(unprintable)?
                    .as_bytes(),
            )
        }
    }
}
