//! The files that tell a run which release the code is written for.
//!
//! Old code under a new pin passes for migrated. So these files are written last and restored first.

use std::path::Path;

use crate::engine::pins::kind::{self, Kind};

const CONFIGURATION: &str = "msmigrate.toml";

/// The folder whose code `file` speaks for. None if it can give no start.
pub fn scope(file: &Path) -> Option<&Path> {
    let gives_start = Kind::of(file).is_some() || file.ends_with(CONFIGURATION);
    gives_start.then(|| kind::scope(file))
}
