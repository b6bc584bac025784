//! The command line: arguments, one file for each command, and exit codes.

mod analysis;
mod batch;
mod completions;
mod config;
mod exit;
mod interactive;
mod migrate;
mod mine;
mod opening;
mod output;
mod overview;
mod packs;
mod progress;
mod record;
mod rewrite;
mod rules;
pub mod runtime;
mod undo;
mod verify;

use clap::{CommandFactory, Parser, Subcommand};

use self::exit::{Exit, fail};

const EXAMPLES: &str = "\
Examples:
  msmigrate --from 2.4 --to 2.5 ./project             Rewrite a project in place
  msmigrate --from 2.4 --to 2.5 --dry-run > up.patch  Write nothing; save the patch
  msmigrate --to 2.5 --check --fail-on breaks         In CI: fail on pending fixes and on what breaks
  msmigrate undo                                      Take back the latest run
  msmigrate rules list                                See what is fixed and reported

Exit codes:
  0  Nothing is left for a person
  1  Something is left; with --check, also if anything would change
  2  Error";

#[derive(Parser)]
#[command(version, about, after_help = EXAMPLES, disable_help_subcommand = true)]
#[command(args_conflicts_with_subcommands = true)]
#[command(override_usage = config::USAGE)]
struct CommandLine {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    migrate: migrate::Arguments,
}

#[derive(Subcommand)]
enum Command {
    /// Show how much work each later release would be
    Overview(overview::Arguments),
    /// Restore the files that the latest run changed
    Undo(undo::Arguments),
    /// Run a command before the upgrade, and keep what its networks compute
    Record(record::Arguments),
    /// Run the command after the upgrade, and compare it with the recording
    Verify(verify::Arguments),
    /// Upgrade many repositories: a patch and a result for each, and one summary
    Batch(batch::Arguments),
    /// List, explain or test the rules
    Rules(rules::Arguments),
    /// Derive an API index and rules from the differences between releases
    Mine(mine::Arguments),
    /// Print a script that completes commands and options in a shell
    Completions(completions::Arguments),
}

pub fn run() -> Exit {
    let arguments = CommandLine::parse();
    let result = match arguments.command {
        None => migrate::run(arguments.migrate),
        Some(Command::Overview(arguments)) => overview::run(&arguments),
        Some(Command::Undo(arguments)) => undo::run(&arguments),
        Some(Command::Record(arguments)) => record::run(&arguments),
        Some(Command::Verify(arguments)) => verify::run(&arguments),
        Some(Command::Batch(arguments)) => batch::run(&arguments),
        Some(Command::Rules(arguments)) => rules::run(&arguments),
        Some(Command::Mine(arguments)) => mine::run(&arguments),
        Some(Command::Completions(arguments)) => {
            completions::run(&arguments, CommandLine::command())
        }
    };
    result.unwrap_or_else(|error| fail(&error))
}
