//! What the signals need of one release. The trees of several releases would not fit in memory.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::aliases::FileAliases;
use super::code::Definitions;
use super::distribution::Distribution;
use super::notices::Marker;
use super::surface::Rows;

pub struct Reading {
    pub source: Distribution,
    pub rows: Rows,
    pub definitions: Definitions,
    pub markers: Vec<Marker>,
    /// What the imports of each file bind.
    pub aliases: FxHashMap<String, Arc<FileAliases>>,
    /// The modules of other libraries that this one cannot do without, so that its users have them too.
    pub dependencies: BTreeSet<String>,
}
