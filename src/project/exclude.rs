//! What `--exclude` leaves out.

use std::path::{Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::error::Error;
use super::paths::{self, WorkingDirectory};

pub struct Exclusions {
    globs: Gitignore,
    /// The patterns that are plain paths, such as `../app/vendor`, which no glob of a relative path could match.
    named: Vec<PathBuf>,
    working: WorkingDirectory,
}

impl Exclusions {
    pub fn new(patterns: &[String], working: &WorkingDirectory) -> Result<Self, Error> {
        let invalid = |error: ignore::Error| {
            Error::new(
                format!("--exclude: {error}"),
                "write it as a line of .gitignore, such as `vendor` or `*_pb2.py`",
            )
        };
        let mut globs = GitignoreBuilder::new(".");
        globs.allow_unclosed_class(false);
        for pattern in patterns {
            let anchored = pattern.strip_prefix("./").map(|rest| format!("/{rest}"));
            globs.add_line(None, anchored.as_deref().unwrap_or(pattern)).map_err(invalid)?;
        }
        let named = patterns.iter().filter_map(|pattern| paths::real(Path::new(pattern)).ok()).collect();
        Ok(Self { globs: globs.build().map_err(invalid)?, named, working: working.clone() })
    }

    /// Whether a path found below the folder `target` is left out. Globs start there or in the working directory.
    pub fn cover(&self, path: &Path, target: &Path) -> bool {
        let matches_from = |start: &Path| {
            path.strip_prefix(start)
                .is_ok_and(|relative| self.globs.matched_path_or_any_parents(relative, path.is_dir()).is_ignore())
        };
        !self.globs.is_empty()
            && (self.named.iter().any(|named| path.starts_with(named))
                || matches_from(target)
                || matches_from(self.working.path()))
    }
}
