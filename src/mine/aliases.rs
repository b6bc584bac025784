//! What the imports of a file bind, in its code and in its examples.

use rustc_hash::FxHashMap;

/// The dotted path of each name. A name with two meanings has none.
#[derive(Default)]
pub struct Aliases(pub(super) FxHashMap<String, Option<String>>);

#[derive(Default)]
pub struct FileAliases {
    pub(super) code: Aliases,
    pub(super) examples: Aliases,
}
