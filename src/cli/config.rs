//! Joins a project's configuration to the command line, which wins.

use std::path::PathBuf;

use clap::{Args, ValueEnum};

use crate::base::release::{Release, ReleaseError};
use crate::manifests::start::Stated;
use crate::pack::Pack;
use crate::pack::plan::Selection;
use crate::project::config::search::{Reach, Search};
use crate::project::config::{Config, Given};
use crate::project::error::Error;
use crate::project::paths::WorkingDirectory;

#[derive(Args, Default)]
#[command(next_help_heading = "Configuration")]
pub struct ConfigOptions {
    /// Read no msmigrate.toml and no [tool.msmigrate]
    #[arg(long)]
    no_config: bool,
    /// Make no unsafe fixes, whatever the configuration says
    #[arg(long, conflicts_with = "unsafe_fixes")]
    no_unsafe_fixes: bool,
    /// Accept the new defaults: report each changed one once, and write in no old value
    #[arg(long, conflicts_with = "keep_defaults")]
    no_keep_defaults: bool,
    /// Leave docstrings and documents alone, whatever the configuration says
    #[arg(long, conflicts_with = "include_docs")]
    no_include_docs: bool,
    /// For `batch`: the configuration may name nothing outside the repository
    #[arg(long, hide = true)]
    confine_config: bool,
}

impl ConfigOptions {
    /// For a command that has no other switch.
    pub fn unless(no_config: bool) -> Self {
        Self {
            no_config,
            ..Self::default()
        }
    }

    pub fn search(&self) -> Result<Option<Search>, Error> {
        let reach = if self.confine_config {
            Reach::Repository
        } else {
            Reach::Anywhere
        };
        Ok((!self.no_config).then_some(Search::new(WorkingDirectory::current()?, reach)))
    }

    /// The configuration for these paths, with the search that found it.
    pub fn load(&self, paths: &[PathBuf]) -> Result<(Option<Search>, Config), Error> {
        let Some(mut search) = self.search()? else {
            return Ok((None, Config::default()));
        };
        let config = search.load(paths)?;
        Ok((Some(search), config))
    }

    /// The switches that were given, to pass on to another run.
    pub fn flags(&self) -> [(&'static str, bool); 4] {
        [
            ("--no-config", self.no_config),
            ("--no-unsafe-fixes", self.no_unsafe_fixes),
            ("--no-keep-defaults", self.no_keep_defaults),
            ("--no-include-docs", self.no_include_docs),
        ]
    }

    pub fn includes_docs(&self, config: &Config) -> bool {
        config.include_docs && !self.no_include_docs
    }

    /// Adds the configuration to what the command line has chosen.
    pub fn complete(
        &self,
        mut chosen: Selection,
        config: &Config,
        pack: &Pack,
    ) -> Result<Selection, Error> {
        let select = if chosen.select.is_empty() {
            &config.select[..]
        } else {
            &[]
        };
        for id in select.iter().chain(&config.ignore) {
            let help = "`msmigrate rules list` shows the ids";
            pack.require_id(&id.value)
                .map_err(|error| id.blame(Error::new(error.to_string(), help)))?;
        }
        chosen.ignore.extend(
            config
                .ignore
                .iter()
                .map(|id| id.value.clone())
                .filter(|id| !chosen.select.contains(id)),
        );
        chosen
            .select
            .extend(select.iter().map(|id| id.value.clone()));
        chosen.unsafe_fixes |= config.unsafe_fixes && !self.no_unsafe_fixes;
        chosen.keep_defaults |= config.keep_defaults.unwrap_or(true) && !self.no_keep_defaults;
        Ok(chosen)
    }
}

/// The release that `flag` gives, or else the configured one.
pub fn release(
    flag: &str,
    given: Option<&String>,
    configured: Option<&Given<String>>,
) -> Option<Given<String>> {
    given
        .map(|value| Given {
            value: value.clone(),
            origin: flag.into(),
        })
        .or(configured.cloned())
}

/// The oldest known release that `given` can mean.
pub fn start(given: Option<&Given<String>>, pack: &Pack) -> Result<Option<Release>, Error> {
    let Some(given) = given else { return Ok(None) };
    pack.index
        .releases()
        .start(&given.value)
        .map(Some)
        .map_err(|error| unknown_release(given, &error))
}

pub fn unknown_release(given: &Given<String>, error: &ReleaseError) -> Error {
    given.blame(Error::new(
        error.to_string(),
        "give one of them, or only its first two numbers",
    ))
}

pub fn compatible(
    flag: Option<&String>,
    config: &Config,
    pack: &Pack,
    to: Release,
) -> Result<Option<Release>, Error> {
    let given = release("--compatible-with", flag, config.compatible_with.as_ref());
    match (start(given.as_ref(), pack)?, given) {
        (Some(release), Some(given)) if release > to => Err(given.blame(Error::new(
            format!("{} is after the target, {}", release.short(), to.short()),
            "name the oldest release that the project has to go on supporting",
        ))),
        (release, _) => Ok(release),
    }
}

/// Where the start comes from, if `flag` or the configuration gives one.
pub fn stated<'c>(flag: Option<&String>, config: &'c Config) -> Stated<'c> {
    match &config.from {
        Some(from) if flag.is_none() => Stated::InTheConfiguration(&from.origin),
        _ => Stated::OnTheCommandLine,
    }
}

pub const USAGE: &str =
    "msmigrate [--from <V>] --to <V> [OPTIONS] [PATH]...\n       msmigrate <COMMAND>";

pub fn no_target() -> Error {
    Error::new(
        format!("no release to move to is given\n\nUsage: {USAGE}\n"),
        "give --to <V>, or write `to = \"V\"` in msmigrate.toml or in [tool.msmigrate]; --help tells more",
    )
}

#[derive(Clone, Copy, ValueEnum)]
pub enum FailOn {
    Breaks,
    #[value(alias = "behavior")]
    Behaviour,
    Deprecated,
}

pub fn fail_on(given: Option<FailOn>, config: &Config) -> Result<FailOn, Error> {
    let parse = |impact: &Given<String>| {
        let unknown = format!("unknown impact `{}`", impact.value);
        FailOn::from_str(&impact.value, false).map_err(|_| {
            impact.blame(Error::new(
                unknown,
                "write \"breaks\", \"behaviour\" or \"deprecated\"",
            ))
        })
    };
    Ok(given
        .or(config.fail_on.as_ref().map(parse).transpose()?)
        .unwrap_or(FailOn::Deprecated))
}
