//! The files that tell a run which release the code is written for.
//!
//! Old code under a new pin passes for migrated. So these files are written last and restored first.

use std::path::Path;

use super::root;
use crate::manifests::kind::Kind;

const CONFIGURATION: &str = "msmigrate.toml";

/// The folder whose code `file` speaks for. None if it can give no start.
pub fn scope(file: &Path) -> Option<&Path> {
    if file.ends_with(CONFIGURATION) {
        return file.parent();
    }
    Some(Kind::of(file)?.scope(file, root::is_marked))
}
