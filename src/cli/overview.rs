//! `msmigrate overview`: how much work each later release would be.

use std::path::PathBuf;

use clap::{Args, ValueEnum};

use super::analysis::Analysis;
use super::config::{self, ConfigOptions};
use super::exit::Exit;
use super::opening;
use super::output::{self, Stream};
use super::packs::PackOptions;
use crate::manifests::target::Target;
use crate::pack::Pack;
use crate::pack::plan::{Plan, Selection};
use crate::project::Project;
use crate::project::config::Config;
use crate::project::config::search::Search;
use crate::project::error::Error;
use crate::report::{self, message};

#[derive(Args)]
pub struct Arguments {
    /// Python files, or folders to search for them
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// The release that the project runs on now [default: from its pins]
    #[arg(long, value_name = "V")]
    from: Option<String>,
    /// Count only the fixes that compute the same on this older release too
    #[arg(long, value_name = "V")]
    compatible_with: Option<String>,
    /// Leave out the files that match, as in .gitignore; repeatable
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
    /// How to show the figures
    #[arg(long, default_value = "text")]
    format: Format,
    /// Read no msmigrate.toml and no [tool.msmigrate]
    #[arg(long)]
    no_config: bool,
    #[command(flatten)]
    packs: PackOptions,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
}

impl Arguments {
    /// The plan for the newest release.
    fn plan<'p>(
        &self,
        pack: &'p Pack,
        options: &ConfigOptions,
        config: &Config,
    ) -> Result<Plan<'p>, Error> {
        let to = pack.index.releases().newest();
        let start = config::release("--from", self.from.as_ref(), config.from.as_ref());
        let compatible = config::compatible(self.compatible_with.as_ref(), config, pack, to)?;
        let selection = options.complete(
            Selection {
                compatible,
                ..Selection::default()
            },
            config,
            pack,
        )?;
        Plan::new(pack, config::start(start.as_ref(), pack)?, to, &selection).map_err(|error| {
            Error::new(
                error.to_string(),
                "correct the configuration, or give --no-config",
            )
        })
    }
}

pub fn run(arguments: &Arguments) -> Result<Exit, Error> {
    let options = ConfigOptions::unless(arguments.no_config);
    let (mut search, config) = options.load(&arguments.paths)?;
    let pack = arguments.packs.with(&config).load()?;
    let plan = arguments.plan(&pack, &options, &config)?;
    let mut project = Project::open(&arguments.paths, &arguments.exclude, &config, false)?;
    opening::select(
        &mut project,
        &pack,
        config.include_docs,
        search.as_mut(),
        &config,
    )?;
    opening::require_whole(&mut project)?;

    let left = search.map(Search::into_left);
    let analysis = Analysis {
        plan: &plan,
        target: &Target::nearest(plan.to),
        stated: config::stated(arguments.from.as_ref(), &config),
        left: left.as_deref(),
        is_interactive: false,
        include_docs: config.include_docs,
    };
    let overview = analysis.overview(&project);
    match arguments.format {
        Format::Text => Stream::Stdout.print(&report::overview::table(&overview, &pack))?,
        Format::Json => {
            let unprintable = |error| {
                Error::new(
                    format!("cannot write JSON: {error}"),
                    "use another --format",
                )
            };
            output::print_bytes(
                report::overview::json(&overview, &pack)
                    .map_err(unprintable)?
                    .as_bytes(),
            )?;
        }
    }
    Stream::Stderr.print(
        &project
            .errors
            .iter()
            .map(message::error)
            .collect::<String>(),
    )?;
    Ok(if project.errors.is_empty() {
        Exit::Done
    } else {
        Exit::Error
    })
}
