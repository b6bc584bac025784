//! The files of one release of a library.

use std::collections::{BTreeMap, BTreeSet};

use crate::base::release::Release;

#[derive(Clone, Debug)]
pub struct Distribution {
    /// The top-level package.
    pub library: String,
    pub release: Release,
    /// The text of each Python file, by a path such as `garden/tools/spade.py`.
    pub files: BTreeMap<String, String>,
    /// The dotted names of extension modules, and of folders without source, which can be imported too.
    pub compiled: BTreeSet<String>,
}
