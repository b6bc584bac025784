//! The steps between finding a project's files and analysing them.

use super::output::Stream;
use crate::pack::Pack;
use crate::project::Project;
use crate::project::config::Config;
use crate::project::config::search::Search;
use crate::project::error::Error;
use crate::report::message;

/// Settles which files count, and that one configuration holds for them all.
pub fn select(
    project: &mut Project,
    pack: &Pack,
    include_docs: bool,
    search: Option<&mut Search>,
    config: &Config,
) -> Result<(), Error> {
    if include_docs {
        project.include_documents();
    }
    project.leave_out_library(pack);
    project.warn_of_ignored(pack);
    match search {
        Some(search) => search.require_same(config, project.all_files()),
        None => Ok(()),
    }
}

/// Fails if a run has left the project half migrated, and otherwise prints its warnings.
pub fn require_whole(project: &mut Project) -> Result<(), Error> {
    project.require_whole()?;
    let warnings: String = project.warnings.iter().map(message::warning).collect();
    Stream::Stderr.print(&warnings)
}
