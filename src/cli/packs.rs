//! The options that choose the rules to load.

use std::path::{Path, PathBuf};

use clap::Args;

use crate::pack::{Pack, PackError};
use crate::project::config::Config;
use crate::project::error::Error;
use crate::project::{pack_folder, paths};

#[derive(Args)]
#[command(next_help_heading = "Rules")]
pub struct PackOptions {
    /// Use the pack in DIR in place of the built-in one
    #[arg(long, value_name = "DIR")]
    rules: Option<PathBuf>,
    /// Add the rules in DIR; repeatable
    #[arg(long, value_name = "DIR")]
    extend_rules: Vec<PathBuf>,
}

impl PackOptions {
    pub fn with(&self, config: &Config) -> Self {
        let is_new = |folder: &&PathBuf| {
            !paths::real(folder).is_ok_and(|real| config.extend_rules.contains(&real))
        };
        Self {
            rules: self.rules.clone().or(config.rules.clone()),
            extend_rules: config
                .extend_rules
                .iter()
                .chain(self.extend_rules.iter().filter(is_new))
                .cloned()
                .collect(),
        }
    }

    pub fn load(&self) -> Result<Pack, Error> {
        self.load_on(self.rules.as_deref())
    }

    /// Loads the extensions on the pack in `base`, or on the built-in one.
    pub fn load_on(&self, base: Option<&Path>) -> Result<Pack, Error> {
        let mut pack = match base {
            Some(folder) if !pack_folder::is_whole_pack(folder) => {
                Pack::load(pack_folder::read(folder)?).map_err(|error| {
                    Error::new(
                        error.to_string(),
                        "to add rules to the built-in pack, use --extend-rules",
                    )
                })
            }
            Some(folder) => Pack::load(pack_folder::read(folder)?).map_err(faulty),
            None => Pack::builtin().map_err(faulty),
        }?;
        for folder in &self.extend_rules {
            extend(&mut pack, folder)?;
        }
        Ok(pack)
    }
}

pub fn extend(pack: &mut Pack, folder: &Path) -> Result<(), Error> {
    pack.extend(pack_folder::read(folder)?).map_err(faulty)
}

fn faulty(error: PackError) -> Error {
    Error::new(
        error.to_string(),
        "correct the file, then check its folder with `msmigrate rules test DIR`",
    )
}
