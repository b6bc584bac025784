//! Finds the one configuration of a run.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::Config;
use super::file::ConfigFile;
use crate::base::sources::SourceFile;
use crate::manifests::left::LeftRule;
use crate::project::error::Error;
use crate::project::paths::WorkingDirectory;
use crate::project::root::{self, Target};

/// What a configuration may make a run read.
#[derive(Clone, Copy)]
pub enum Reach {
    Anywhere,
    /// Only the repository that the run starts in or, outside one, the working directory.
    Repository,
}

pub struct Search {
    working: WorkingDirectory,
    limit: Option<PathBuf>,
    /// The file that governs each folder seen so far.
    known: FxHashMap<OsString, Option<PathBuf>>,
    /// What earlier runs left in those folders.
    left: BTreeSet<LeftRule>,
}

impl Search {
    pub fn new(working: WorkingDirectory, reach: Reach) -> Self {
        let mut around = working
            .path()
            .ancestors()
            .take_while(|folder| !root::is_shared(folder));
        let limit = match reach {
            Reach::Anywhere => None,
            Reach::Repository => Some(
                around
                    .find(|it| root::is_repository(it))
                    .unwrap_or(working.path())
                    .into(),
            ),
        };
        Self {
            working,
            limit,
            known: FxHashMap::default(),
            left: BTreeSet::new(),
        }
    }

    /// The configuration that the paths share.
    pub fn load(&mut self, paths: &[PathBuf]) -> Result<Config, Error> {
        let mut first: Option<(&Path, Option<PathBuf>)> = None;
        for path in paths {
            let own = self.governing(Target::of(path)?.folder())?;
            let (first_path, shared) = first.get_or_insert((path, own.clone()));
            if *shared != own {
                let (one, other) = (
                    self.describe(shared.as_deref()),
                    self.describe(own.as_deref()),
                );
                return Err(Error::new(
                    format!(
                        "`{}` has {one}, but `{}` has {other}",
                        first_path.display(),
                        path.display()
                    ),
                    "run msmigrate once for each configuration, or use none with --no-config",
                ));
            }
        }
        let folder = first
            .as_ref()
            .and_then(|(_, file)| file.as_deref()?.parent());
        let file = folder
            .map(|folder| self.file_in(folder))
            .transpose()?
            .flatten();
        file.map_or(Ok(Config::default()), |file| {
            file.parse(self.limit.as_deref())
        })
    }

    /// Refuses a run over a file that would get another configuration if it were named by itself.
    pub fn require_same(&mut self, config: &Config, files: &[SourceFile]) -> Result<(), Error> {
        for folder in files
            .iter()
            .filter(|file| file.selected)
            .filter_map(|file| file.path.parent())
        {
            let own = self.governing(folder)?;
            if let Some(own) = own.filter(|own| Some(own) != config.file.as_ref()) {
                let inner = self.working.name(own.parent().unwrap_or(&own));
                return Err(Error::new(
                    format!(
                        "`{inner}` has a configuration of its own, `{}`",
                        self.working.name(&own)
                    ),
                    "exclude that folder and run msmigrate on it by itself, or use no configuration with --no-config",
                ));
            }
        }
        Ok(())
    }

    pub fn into_left(self) -> Vec<LeftRule> {
        self.left.into_iter().collect()
    }

    fn governing(&mut self, folder: &Path) -> Result<Option<PathBuf>, Error> {
        if let Some(known) = self.known.get(folder.as_os_str()) {
            return Ok(known.clone());
        }
        let is_beyond = root::is_shared(folder)
            || self
                .limit
                .as_ref()
                .is_some_and(|top| !folder.starts_with(top));
        let found = if is_beyond {
            None
        } else if let Some(file) = self.file_in(folder)? {
            Some(file.path)
        } else {
            let parent = folder.parent().filter(|_| !root::is_repository(folder));
            parent
                .map(|parent| self.governing(parent))
                .transpose()?
                .flatten()
        };
        self.known.insert(folder.into(), found.clone());
        Ok(found)
    }

    fn file_in(&mut self, folder: &Path) -> Result<Option<ConfigFile>, Error> {
        let files = ConfigFile::all_in(folder, &self.working, self.limit.as_deref())?;
        for file in &files {
            self.left.extend(file.left()?);
        }
        ConfigFile::governing(files)
    }

    fn describe(&self, file: Option<&Path>) -> String {
        file.map_or("no configuration".into(), |file| {
            format!("the configuration `{}`", self.working.name(file))
        })
    }
}
