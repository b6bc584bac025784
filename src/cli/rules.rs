//! `msmigrate rules`.

use std::path::PathBuf;

use clap::{Args, Subcommand, ValueEnum};
use rayon::prelude::*;

use super::exit::Exit;
use super::output::Stream;
use super::packs::{self, PackOptions};
use crate::engine::examples;
use crate::execute::interpreter::{Claim, Interpreter};
use crate::execute::proof;
use crate::pack::Pack;
use crate::pack::rule::Rule;
use crate::project::error::Error;
use crate::project::pack_folder;
use crate::report;

const LIST_HINT: &str = "`msmigrate rules list` shows them all";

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
    /// Show every rule
    List {
        /// How to show them
        #[arg(long, value_enum, default_value_t = ListFormat::Text)]
        format: ListFormat,
    },
    /// Show a rule's reason, fix, proof, examples and evidence
    Explain {
        /// The rule, as a finding or `rules list` names it
        id: String,
    },
    /// Check that every rule does what its examples say
    Test(TestOptions),
}

#[derive(Clone, Copy, ValueEnum)]
enum ListFormat {
    /// One line for each rule
    Text,
    /// A reference page, with advice and examples
    Markdown,
}

#[derive(Args)]
struct TestOptions {
    /// Test only the rules in this folder: a whole pack, or rules to add to one
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
    /// Test only these rules; an id that ends in * stands for all that start so
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    select: Vec<String>,
    /// Also run the examples, with an interpreter that has this release; repeatable
    #[arg(long, value_name = "RELEASE=INTERPRETER")]
    python: Vec<Claim>,
    /// Also check, on this one of those releases, the fixes that are taken to hold there; repeatable
    #[arg(long, value_name = "RELEASE", requires = "python")]
    compatible_with: Vec<String>,
    /// How long one example may run
    #[arg(
        long,
        value_name = "SECONDS",
        default_value_t = 120,
        requires = "python"
    )]
    timeout: u32,
}

impl TestOptions {
    /// The positions in `--python` of the releases in `--compatible-with`.
    fn older_interpreters(&self) -> Result<Vec<usize>, Error> {
        let mut positions = Vec::new();
        for release in &self.compatible_with {
            let Some(position) = self
                .python
                .iter()
                .position(|claim| claim.release == *release)
            else {
                let help = format!("add `--python {release}=INTERPRETER`");
                return Err(Error::new(
                    format!("no interpreter is given for {release}"),
                    help,
                ));
            };
            positions.push(position);
        }
        Ok(positions)
    }
}

pub fn run(arguments: &Arguments) -> Result<Exit, Error> {
    let text = match &arguments.command {
        Command::List {
            format: ListFormat::Text,
        } => report::rules::list(&arguments.packs.load()?),
        Command::List {
            format: ListFormat::Markdown,
        } => report::rules_reference::page(&arguments.packs.load()?),
        Command::Explain { id } => explain(&arguments.packs.load()?, id)?,
        Command::Test(options) => return test(&arguments.packs, options),
    };
    Stream::Stdout.print(&text)?;
    Ok(Exit::Done)
}

fn explain(pack: &Pack, id: &str) -> Result<String, Error> {
    report::rules::explain(pack, id).ok_or_else(|| {
        let help = match pack.nearest_ids(id).as_slice() {
            [] => LIST_HINT.into(),
            nearest => format!("did you mean `{}`?", nearest.join("` or `")),
        };
        Error::new(format!("unknown rule `{id}`"), help)
    })
}

fn test(packs: &PackOptions, options: &TestOptions) -> Result<Exit, Error> {
    let (pack, first_tested) = match options.folder.as_deref() {
        None => (packs.load()?, 0),
        Some(folder) if pack_folder::is_whole_pack(folder) => (packs.load_on(Some(folder))?, 0),
        Some(folder) => {
            let mut pack = packs.load()?;
            let first_added = pack.rules.len();
            packs::extend(&mut pack, folder)?;
            (pack, first_added)
        }
    };
    let rules = selected(&pack.rules[first_tested..], &options.select)?;
    let mut results: Vec<_> = rules
        .par_iter()
        .map(|&rule| (rule, examples::check(&pack, rule)))
        .collect();
    let mut proof_summary = String::new();
    if !options.python.is_empty() {
        let older = options.older_interpreters()?;
        let start = |claim| Interpreter::start(claim, (&pack).into(), options.timeout);
        let mut interpreters = options
            .python
            .par_iter()
            .map(start)
            .collect::<Result<Vec<_>, _>>()?;
        let mut checks = vec![proof::check(&pack, &rules, &mut interpreters)?];
        for position in older {
            checks.push(proof::compatible::check(
                &pack,
                &rules,
                &mut interpreters[position],
            )?);
        }
        for check in checks {
            for ((_, failures), more) in results.iter_mut().zip(check) {
                failures.extend(more);
            }
        }
        proof_summary = report::rules::proof_summary(&results);
    }
    Stream::Stdout.print(&(report::rules::test_results(&results) + &proof_summary))?;
    Ok(if results.iter().all(|(_, failures)| failures.is_empty()) {
        Exit::Done
    } else {
        Exit::Left
    })
}

fn selected<'p>(rules: &'p [Rule], patterns: &[String]) -> Result<Vec<&'p Rule>, Error> {
    let fits = |rule: &Rule, pattern: &String| match pattern.strip_suffix('*') {
        Some(start) => rule.id.starts_with(start),
        None => rule.id == *pattern,
    };
    if let Some(idle) = patterns
        .iter()
        .find(|pattern| !rules.iter().any(|rule| fits(rule, pattern)))
    {
        return Err(Error::new(
            format!("`{idle}` selects none of the rules to test"),
            LIST_HINT,
        ));
    }
    Ok(rules
        .iter()
        .filter(|rule| patterns.is_empty() || patterns.iter().any(|pattern| fits(rule, pattern)))
        .collect())
}
