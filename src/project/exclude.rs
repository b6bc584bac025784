//! What `--exclude` and the configuration leave out.

use std::path::{Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::config::{Config, Given};
use super::error::Error;
use super::globs::{add_glob, invalid};
use super::paths::{self, WorkingDirectory};

pub struct Exclusions {
    globs: Gitignore,
    /// The patterns that are plain paths, such as `../app/vendor`, which no glob of a relative path could match.
    named: Vec<PathBuf>,
    configured: Option<Gitignore>,
    working: WorkingDirectory,
}

impl Exclusions {
    pub fn new(
        patterns: &[String],
        config: &Config,
        working: &WorkingDirectory,
    ) -> Result<Self, Error> {
        let invalid = |error| {
            Given {
                value: (),
                origin: "--exclude".into(),
            }
            .blame(invalid(&error))
        };
        let mut globs = GitignoreBuilder::new(".");
        patterns
            .iter()
            .try_for_each(|pattern| add_glob(&mut globs, pattern))
            .map_err(invalid)?;
        let named = patterns
            .iter()
            .filter_map(|pattern| paths::real(Path::new(pattern)).ok())
            .collect();
        Ok(Self {
            globs: globs.build().map_err(invalid)?,
            named,
            configured: config.exclude.clone(),
            working: working.clone(),
        })
    }

    /// Whether a path is left out even if the command line names it.
    pub fn always_cover(&self, path: &Path) -> bool {
        self.configured.as_ref().is_some_and(|globs| {
            let relative = path.strip_prefix(globs.path());
            relative.is_ok_and(|relative| {
                globs
                    .matched_path_or_any_parents(relative, path.is_dir())
                    .is_ignore()
            })
        })
    }

    /// Whether a path found below the folder `target` is left out. Globs start there or in the working directory.
    pub fn cover(&self, path: &Path, target: &Path) -> bool {
        let matches_from = |start: &Path| {
            path.strip_prefix(start).is_ok_and(|relative| {
                self.globs
                    .matched_path_or_any_parents(relative, path.is_dir())
                    .is_ignore()
            })
        };
        self.always_cover(path)
            || !self.globs.is_empty()
                && (self.named.iter().any(|named| path.starts_with(named))
                    || matches_from(target)
                    || matches_from(self.working.path()))
    }
}
