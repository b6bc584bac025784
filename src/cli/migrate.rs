//! `msmigrate --to V`: migrates a project.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};

use super::analysis::Analysis;
use super::config::{self, ConfigOptions, FailOn};
use super::exit::Exit;
use super::interactive;
use super::opening;
use super::output::{self, Stream};
use super::packs::PackOptions;
use super::rewrite::{Rewritten, rewrite};
use crate::base::sources::Sources;
use crate::batch;
use crate::engine::pins::Migrated;
use crate::execute::sites;
use crate::manifests::target::Target;
use crate::pack::Pack;
use crate::pack::plan::{Plan, PlanError, Selection};
use crate::pack::rule::Impact;
use crate::pack::start::Start;
use crate::project::Project;
use crate::project::change::Change;
use crate::project::config::Config;
use crate::project::config::search::Search;
use crate::project::error::Error;
use crate::project::report_file::ReportFile;
use crate::report::related::RelatedLines;
use crate::report::{
    FileReport, Mode, Report, concise, github, html, json, message, patch, recording, sarif,
    summary, text,
};

#[derive(Args)]
pub struct Arguments {
    /// Python files, or folders to search for them
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// The release that the project runs on now; 2.4 means 2.4.0 [default: from its pins]
    #[arg(long, value_name = "V")]
    from: Option<String>,
    /// The release to move to; 2.5 means the newest known 2.5.x, and `latest` the newest of all
    #[arg(long, value_name = "V")]
    to: Option<String>,
    /// Make only the fixes that compute the same on this older release too, and keep it within the pins
    #[arg(long, value_name = "V")]
    compatible_with: Option<String>,
    /// Write nothing; print the patch on stdout, and all else on stderr
    #[arg(long)]
    dry_run: bool,
    /// Write nothing and print no patch; exit 1 if anything would change or is left
    #[arg(long, conflicts_with = "dry_run")]
    check: bool,
    /// Show each fix, and ask whether to make it
    #[arg(long, conflicts_with = "check")]
    interactive: bool,
    /// Also make the fixes that could change what the program does
    #[arg(long)]
    unsafe_fixes: bool,
    /// Write the old values into the calls that rely on a changed default [default]
    #[arg(long)]
    keep_defaults: bool,
    /// Also migrate the examples in docstrings, Markdown and reStructuredText
    #[arg(long)]
    include_docs: bool,
    /// Use the classes and dtypes that `msmigrate record` saw
    #[arg(long, value_name = "FILE")]
    recording: Option<PathBuf>,
    /// Leave alone the files that match, as in .gitignore; repeatable
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
    /// The mildest impact that gives exit 1 [default: deprecated]
    #[arg(long, value_name = "IMPACT")]
    fail_on: Option<FailOn>,
    /// How to show the findings
    #[arg(long, default_value = "text")]
    format: Format,
    /// Also write one page for a reviewer: totals, what is left, and each file's diff
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// For `batch`, which needs the patch and the JSON result of one analysis
    #[arg(long, hide = true, requires = "dry_run")]
    save_patch: Option<PathBuf>,
    /// Use only these rules; comma-separated, repeatable
    #[arg(
        long,
        value_name = "IDS",
        value_delimiter = ',',
        help_heading = "Rules"
    )]
    select: Vec<String>,
    /// Do not use these rules; comma-separated, repeatable
    #[arg(
        long,
        value_name = "IDS",
        value_delimiter = ',',
        help_heading = "Rules"
    )]
    ignore: Vec<String>,
    #[command(flatten)]
    packs: PackOptions,
    #[command(flatten)]
    config: ConfigOptions,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    Text,
    Concise,
    Json,
    Sarif,
    Github,
}

impl Arguments {
    fn mode(&self) -> Mode {
        match (self.dry_run, self.check) {
            (true, _) => Mode::DryRun,
            (_, true) => Mode::Check,
            _ => Mode::Write,
        }
    }

    fn plan<'p>(&self, pack: &'p Pack, config: &Config) -> Result<(Plan<'p>, Target), Error> {
        let start = config::release("--from", self.from.as_ref(), config.from.as_ref());
        let from = config::start(start.as_ref(), pack)?;
        let target = config::release("--to", self.to.as_ref(), config.to.as_ref())
            .ok_or_else(config::no_target)?;
        let to = pack
            .index
            .releases()
            .target(&target.value)
            .map_err(|error| config::unknown_release(&target, &error))?;
        let ids = |given: &[String]| given.iter().map(|id| id.trim().to_owned()).collect();
        let selection = Selection {
            select: ids(&self.select),
            ignore: ids(&self.ignore),
            unsafe_fixes: self.unsafe_fixes,
            keep_defaults: self.keep_defaults,
            compatible: config::compatible(self.compatible_with.as_ref(), config, pack, to)?,
        };
        let selection = self.config.complete(selection, config, pack)?;
        let plan = Plan::new(pack, from, to, &selection).map_err(|error| {
            let help = match error {
                PlanError::Backwards { .. } => {
                    "--from is the release that the project runs on now, --to the new one"
                }
                PlanError::UnknownRule { .. } => {
                    "--select and --ignore take the ids of rules, with commas between them"
                }
            };
            let configured = start
                .iter()
                .chain([&target])
                .find(|given| !given.origin.starts_with("--"));
            match (configured, &error) {
                (Some(given), PlanError::Backwards { .. }) => {
                    given.blame(Error::new(error.to_string(), help))
                }
                _ => Error::new(error.to_string(), help),
            }
        })?;
        Ok((plan, Target::asked(&target.value, to)))
    }
}

pub fn run(arguments: Arguments) -> Result<Exit, Error> {
    if arguments.interactive {
        interactive::require_terminal()?;
    }
    let (mut search, config) = arguments.config.load(&arguments.paths)?;
    let fail_on = config::fail_on(arguments.fail_on, &config)?;
    let pack = arguments.packs.with(&config).load()?;
    let (plan, target) = arguments.plan(&pack, &config)?;
    let report_file = arguments
        .report
        .as_deref()
        .map(ReportFile::check)
        .transpose()?;
    let mode = arguments.mode();
    let mut project = Project::open(
        &arguments.paths,
        &arguments.exclude,
        &config,
        mode == Mode::Write,
    )?;
    let include_docs = arguments.include_docs || arguments.config.includes_docs(&config);
    opening::select(&mut project, &pack, include_docs, search.as_mut(), &config)?;
    let left = search.map(Search::into_left);
    let lock = (mode == Mode::Write)
        .then(|| project.claim(&output::tell_waiting))
        .transpose()?;
    opening::require_whole(&mut project)?;

    let recording_notes = use_recording(arguments.recording.as_deref(), &mut project, &plan)?;
    let checked = project.files().iter().filter(|file| file.selected).count();
    let analysis = Analysis {
        plan: &plan,
        target: &target,
        stated: config::stated(arguments.from.as_ref(), &config),
        left: left.as_deref(),
        is_interactive: arguments.interactive,
        include_docs,
    };
    let Rewritten {
        migrated,
        fates,
        changes,
        errors,
        receipt,
    } = rewrite(&mut project, |project, abandoned| {
        analysis.run(project, abandoned)
    })?;
    let Migrated {
        outcomes,
        start,
        mut notes,
        ..
    } = migrated;
    notes.extend(recording_notes);
    // A pager may keep the output waiting for long.
    drop(lock);
    let plan = start
        .map(|start| plan.starting(Start::exactly(Some(start))))
        .unwrap_or(plan);
    notes.extend(plan.notes(&project));
    let changes: Vec<&Change> = changes.iter().collect();
    if mode == Mode::DryRun {
        notes.extend(changes.iter().filter_map(|change| change.patch_caveat()));
    }
    let related = RelatedLines::read(&outcomes, &project);
    output::restrict_to(
        project.audience(
            outcomes
                .iter()
                .map(|outcome| outcome.file)
                .chain(related.files()),
        ),
    );
    if let Some(file) = &arguments.save_patch {
        batch::save_patch(file, &patch::render(&changes))?;
    }
    if mode == Mode::DryRun && matches!(arguments.format, Format::Text | Format::Concise) {
        print_patch(&changes)?;
    }

    let files = outcomes.into_iter().zip(fates).map(|(outcome, fate)| {
        let file_lines = project.file_lines(outcome.file);
        FileReport::new(
            project.all_files()[outcome.file].display.clone(),
            outcome,
            fate,
        )
        .with_file_lines(file_lines)
    });
    let mut report = Report {
        plan: &plan,
        mode,
        checked,
        files: files.collect(),
        related,
        notes,
        patch_base: project.patch_base(),
        errors: project.errors.iter().cloned().chain(errors).collect(),
        receipt,
    };
    let notice = report_file
        .map(|file| write_page(&file, &mut report, &project))
        .unwrap_or_default();
    if let Err(error) = print_report(&report, arguments.format) {
        // Files may be written by now, and the other stream may still be able to say which.
        report.errors.push(error);
        Stream::Stderr.print(&summary::render_brief(&report))?;
        Stream::Stderr.print(&report.errors.iter().map(message::error).collect::<String>())?;
    }
    Stream::Stderr.print(&notice)?;
    Ok(exit(&report, fail_on))
}

/// Returns sentences for the summary.
fn use_recording(
    file: Option<&Path>,
    project: &mut Project,
    plan: &Plan,
) -> Result<Vec<String>, Error> {
    let Some(file) = file else {
        return Ok(Vec::new());
    };
    let sites = sites::load(file, project, plan)?;
    let notes = recording::use_notes(&sites);
    project.observations = sites.observations;
    Ok(notes)
}

/// Returns what to tell the user. A failure joins the run's errors, since sources may be written by now.
fn write_page(file: &ReportFile, report: &mut Report, project: &Project) -> String {
    match file.write(&html::render(report), project.all_files()) {
        Ok(()) => message::report_written(&file.name),
        Err(error) => {
            report.errors.push(error);
            String::new()
        }
    }
}

fn print_patch(changes: &[&Change]) -> Result<(), Error> {
    if io::stdout().is_terminal() {
        Stream::Stdout.print(&patch::render_for_terminal(changes))
    } else {
        output::print_bytes(&patch::render(changes))
    }
}

fn print_report(report: &Report, format: Format) -> Result<(), Error> {
    let stream = if report.mode == Mode::DryRun {
        Stream::Stderr
    } else {
        Stream::Stdout
    };
    let unprintable = |error| {
        Error::new(
            format!("cannot write JSON: {error}"),
            "use another --format",
        )
    };
    match format {
        Format::Text => stream.print(&text::render(report, stream.width()))?,
        Format::Concise => stream.print(&concise::render(report))?,
        Format::Sarif => {
            output::print_bytes(sarif::render(report).map_err(unprintable)?.as_bytes())?
        }
        Format::Github => output::print_bytes(github::render(report).as_bytes())?,
        Format::Json => output::print_bytes(json::render(report).map_err(unprintable)?.as_bytes())?,
    }
    if format != Format::Text {
        Stream::Stderr.print(&summary::render_brief(report))?;
    }
    Stream::Stderr.print(&report.errors.iter().map(message::error).collect::<String>())
}

fn exit(report: &Report, fail_on: FailOn) -> Exit {
    let mildest = match fail_on {
        // What could not be checked may break.
        FailOn::Breaks => Impact::Unchecked,
        FailOn::Behaviour => Impact::Behaviour,
        FailOn::Deprecated => Impact::Deprecated,
    };
    let would_change = report.mode == Mode::Check && report.changed().next().is_some();
    if !report.errors.is_empty() {
        Exit::Error
    } else if would_change
        || report
            .left()
            .any(|(site, _)| site.finding.impact >= mildest)
    {
        Exit::Left
    } else {
        Exit::Done
    }
}
