//! `msmigrate rules`.

use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};
use rayon::prelude::*;

use super::Exit;
use super::output::Stream;
use super::packs::{self, PackOptions};
use crate::migrate::examples;
use crate::pack::Pack;
use crate::project::error::Error;
use crate::project::pack_folder;
use crate::report;

#[derive(Args)]
#[command(mut_arg("rules", |option| option.global(true)), mut_arg("extend_rules", |option| option.global(true)))]
pub struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    packs: PackOptions,
}

#[derive(Subcommand)]
enum Command {
    /// Show every rule on one line
    List,
    /// Show a rule's reason, fix, examples and evidence
    Explain {
        /// The rule, as a finding or `rules list` names it
        id: String,
    },
    /// Check that every rule does what its examples say
    Test {
        /// Test only the rules in this folder: a whole pack, or rules to add to one
        #[arg(value_name = "DIR")]
        folder: Option<PathBuf>,
    },
}

pub fn run(arguments: &Arguments) -> Result<Exit, Error> {
    let text = match &arguments.command {
        Command::List => report::rules::list(&arguments.packs.load()?),
        Command::Explain { id } => explain(&arguments.packs.load()?, id)?,
        Command::Test { folder } => return test(&arguments.packs, folder.as_deref()),
    };
    Stream::Stdout.print(&text)?;
    Ok(Exit::Done)
}

fn explain(pack: &Pack, id: &str) -> Result<String, Error> {
    report::rules::explain(pack, id).ok_or_else(|| {
        let help = match pack.nearest_ids(id).as_slice() {
            [] => "`msmigrate rules list` shows them all".into(),
            nearest => format!("did you mean `{}`?", nearest.join("` or `")),
        };
        Error::new(format!("unknown rule `{id}`"), help)
    })
}

fn test(options: &PackOptions, folder: Option<&Path>) -> Result<Exit, Error> {
    let (pack, first_tested) = match folder {
        None => (options.load()?, 0),
        Some(folder) if pack_folder::is_whole_pack(folder) => (options.load_on(Some(folder))?, 0),
        Some(folder) => {
            let mut pack = options.load()?;
            let first_added = pack.rules.len();
            packs::extend(&mut pack, folder)?;
            (pack, first_added)
        }
    };
    let tested = pack.rules.par_iter().skip(first_tested);
    let results: Vec<_> = tested.map(|rule| (rule, examples::check(&pack, rule))).collect();
    Stream::Stdout.print(&report::rules::test_results(&results))?;
    Ok(if results.iter().all(|(_, failures)| failures.is_empty()) { Exit::Done } else { Exit::Left })
}
