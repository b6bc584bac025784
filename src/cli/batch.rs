//! `msmigrate batch`: migrates many repositories, and changes none of them.

use std::ffi::{OsStr, OsString};
use std::num::{NonZeroU32, NonZeroUsize};
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, ValueEnum};
use rayon::prelude::*;

use super::config::{ConfigOptions, FailOn};
use super::exit::Exit;
use super::output::Stream;
use super::progress::Progress;
use crate::batch::job::Job;
use crate::batch::list::{self, Entry};
use crate::batch::outcome::Outcome;
use crate::batch::store::{SUMMARY_HTML, SUMMARY_JSON, Store};
use crate::batch::worker;
use crate::project::error::Error;
use crate::project::paths;
use crate::report::batch::{Summary, json, page, table};

const EACH_RUN: &str = "For each repository, as in an ordinary run";

#[derive(Args)]
pub struct Arguments {
    /// A folder or git URL on each line, optionally followed by from=V
    #[arg(value_name = "REPOS_FILE")]
    list: PathBuf,
    /// The release that the repositories run on now, unless their line says otherwise
    #[arg(long, value_name = "V")]
    from: Option<String>,
    /// The release to move to
    #[arg(long, value_name = "V")]
    to: String,
    /// The folder for patches, results and the summary; a batch resumes from what is there
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Also commit the fixes to this new branch; no checkout changes, and nothing is pushed
    #[arg(long, value_name = "NAME")]
    branch: Option<String>,
    /// Give up on a repository after this long
    #[arg(long, value_name = "SECONDS", default_value = "600")]
    timeout: NonZeroU32,
    /// How many repositories to work on at once
    #[arg(long, value_name = "N", default_value = "4")]
    jobs: NonZeroUsize,
    #[arg(long, hide = true)]
    worker: bool,
    /// Make only the fixes that compute the same on this older release too
    #[arg(long, value_name = "V", help_heading = EACH_RUN)]
    compatible_with: Option<String>,
    /// Also make the fixes that could change what the program does
    #[arg(long, help_heading = EACH_RUN)]
    unsafe_fixes: bool,
    /// Write the old values into the calls that rely on a changed default [default]
    #[arg(long, help_heading = EACH_RUN)]
    keep_defaults: bool,
    /// Also migrate the examples in docstrings, Markdown and reStructuredText
    #[arg(long, help_heading = EACH_RUN)]
    include_docs: bool,
    /// Leave alone the files that match, as in .gitignore; repeatable
    #[arg(long, value_name = "GLOB", help_heading = EACH_RUN)]
    exclude: Vec<String>,
    /// The mildest impact that gives exit 1
    #[arg(long, value_name = "IMPACT", help_heading = EACH_RUN)]
    fail_on: Option<FailOn>,
    /// Use only these rules; comma-separated, repeatable
    #[arg(long, value_name = "IDS", help_heading = EACH_RUN)]
    select: Vec<String>,
    /// Do not use these rules; comma-separated, repeatable
    #[arg(long, value_name = "IDS", help_heading = EACH_RUN)]
    ignore: Vec<String>,
    /// Use the pack in DIR in place of the built-in one
    #[arg(long, value_name = "DIR", help_heading = EACH_RUN)]
    rules: Option<PathBuf>,
    /// Add the rules in DIR; repeatable
    #[arg(long, value_name = "DIR", help_heading = EACH_RUN)]
    extend_rules: Vec<PathBuf>,
    #[command(flatten)]
    config: ConfigOptions,
}

impl Arguments {
    /// Passes on only what was given, so that a repository's own configuration decides the rest.
    fn job(&self, own_from: Option<&String>) -> Result<Job, Error> {
        let flags = [
            ("--unsafe-fixes", self.unsafe_fixes),
            ("--keep-defaults", self.keep_defaults),
            ("--include-docs", self.include_docs),
        ];
        let flags = flags.into_iter().chain(self.config.flags());
        let mut options: Vec<OsString> = flags
            .filter(|(_, is_set)| *is_set)
            .map(|it| it.0.into())
            .collect();
        let mut pass =
            |name: &str, value: &OsStr| options.push([name.as_ref(), value].join(OsStr::new("=")));
        let from = own_from.or(self.from.as_ref()).cloned();
        let fail_on = self
            .fail_on
            .and_then(|impact| Some(impact.to_possible_value()?.get_name().to_owned()));
        for (name, values) in [
            ("--from", from.as_slice()),
            ("--to", std::slice::from_ref(&self.to)),
            ("--compatible-with", self.compatible_with.as_slice()),
            ("--exclude", &self.exclude),
            ("--fail-on", fail_on.as_slice()),
            ("--select", &self.select),
            ("--ignore", &self.ignore),
        ] {
            values.iter().for_each(|value| pass(name, value.as_ref()));
        }
        let mut rule_folders = Vec::new();
        for (name, folders) in [
            ("--rules", self.rules.as_slice()),
            ("--extend-rules", &self.extend_rules),
        ] {
            for folder in folders {
                let folder = paths::real(folder)?;
                pass(name, folder.as_ref());
                rule_folders.push(folder);
            }
        }
        Ok(Job {
            options,
            rule_folders,
            branch: self.branch.clone(),
        })
    }
}

pub fn run(arguments: &Arguments) -> Result<Exit, Error> {
    if arguments.worker {
        worker::serve(|entry| {
            arguments
                .job(entry.from.as_ref())?
                .run(entry, &Store::open(&arguments.out)?)
        })?;
        return Ok(Exit::Done);
    }
    let entries = list::read(&arguments.list)?;
    let release = arguments.job(None)?.check()?;
    let store = Store::open(&arguments.out)?;
    let _lock = store.begin(&entries)?;
    let results = work_through(&entries, arguments, &store)?;

    let summary = Summary::new(&release, &results);
    store.save(SUMMARY_JSON, json::render(&summary).as_bytes())?;
    store.save(SUMMARY_HTML, page::render(&summary).as_bytes())?;
    Stream::Stdout.print(&table::render(
        &summary,
        &arguments.out.join(SUMMARY_HTML).display().to_string(),
    ))?;
    Stream::Stderr.print(&table::render_failures(&summary))?;
    Ok(if results.iter().any(|(_, outcome)| outcome.is_err()) {
        Exit::Error
    } else if results
        .iter()
        .flat_map(|(_, outcome)| outcome)
        .any(|tally| tally.fails)
    {
        Exit::Left
    } else {
        Exit::Done
    })
}

fn work_through<'e>(
    entries: &'e [Entry],
    arguments: &Arguments,
    store: &Store,
) -> Result<Vec<(&'e Entry, Outcome)>, Error> {
    let threads = rayon::ThreadPoolBuilder::new()
        .num_threads(arguments.jobs.get().min(entries.len()))
        .build();
    let threads = threads.map_err(|error| {
        Error::new(
            format!("cannot start threads: {error}"),
            "give fewer --jobs",
        )
    })?;
    let progress = Progress::new("Migrating", entries.len());
    let work = |entry: &'e Entry| {
        let outcome = worker::delegate(entry, Duration::from_secs(arguments.timeout.get().into()));
        store.remove_scratch(&entry.name);
        progress.advance(1);
        // An earlier batch's results must not pass for this one's.
        (
            entry,
            outcome.or_else(|error| store.forget(&entry.name).and(Err(error))),
        )
    };
    // One at a time, so that none waits behind a repository that hangs.
    Ok(threads.install(|| entries.iter().par_bridge().map(work).collect()))
}
