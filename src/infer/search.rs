//! A search of the texts for words, which proves that some files need no parse.
//!
//! A file can only import a module if it has that module's name as a word. So the words give too many imports and
//! never too few, and the parser then tells which are real.

use rustc_hash::FxHashSet;

use super::layout::Layout;
use super::loads::LOADERS_BY_NAME;
use crate::base::blame;
use crate::base::parallel;
use crate::base::sources::{FileId, Sources};
use crate::syntax::lexical::words;

pub struct Search {
    /// For each file, those that may import it.
    pub importers: Vec<Vec<FileId>>,
    /// Those whose words do not tell what they import.
    pub wildcards: Vec<FileId>,
    /// The file names a library, or may import one that does.
    pub may_reach_library: Vec<bool>,
    pub names_test_case: Vec<bool>,
}

#[derive(Default)]
struct Hits {
    names_library: bool,
    imports: Vec<FileId>,
    is_wildcard: bool,
    names_test_case: bool,
}

impl Search {
    pub fn new(sources: &dyn Sources, layout: &Layout, libraries: &[&str]) -> Self {
        let count = sources.files().len();
        let all_hits = parallel::times(count, |file| search_file(sources, layout, libraries, file));
        let mut importers = vec![Vec::new(); count];
        for (file, hits) in all_hits.iter().enumerate() {
            for &imported in &hits.imports {
                importers[imported].push(file);
            }
        }
        let mut may_reach_library = vec![false; count];
        let mut pending: Vec<FileId> = (0..count)
            .filter(|&file| all_hits[file].names_library)
            .collect();
        let wildcards: Vec<FileId> = (0..count)
            .filter(|&file| all_hits[file].is_wildcard)
            .collect();
        if !pending.is_empty() {
            pending.extend(&wildcards);
        }
        while let Some(file) = pending.pop() {
            if !std::mem::replace(&mut may_reach_library[file], true) {
                pending.extend(&importers[file]);
            }
        }
        let names_test_case = all_hits.iter().map(|hits| hits.names_test_case).collect();
        Self {
            importers,
            wildcards,
            may_reach_library,
            names_test_case,
        }
    }
}

fn search_file(sources: &dyn Sources, layout: &Layout, libraries: &[&str], file: FileId) -> Hits {
    let read = blame::catch(|| sources.read(file).map_or_else(|fault| fault.lossy, Some));
    let Ok(Some(text)) = read else {
        // A file that cannot be opened may use anything.
        return Hits {
            names_library: true,
            ..Hits::default()
        };
    };
    let mut hits = Hits::default();
    let mut module_names = FxHashSet::default();
    if let Some(observations) = sources.observations(file) {
        hits.names_library = libraries
            .iter()
            .any(|library| observations.has_class_of(library));
    }
    for (_, word) in words(&text) {
        hits.names_library |= libraries.contains(&word);
        hits.is_wildcard |= LOADERS_BY_NAME.contains(&word);
        hits.names_test_case |= word == "TestCase";
        if layout.has_name(word) {
            module_names.insert(word);
        }
    }
    hits.imports = layout.spelled_by(file, &module_names);
    // A folder on `sys.path` need not have a name that is a word.
    hits.is_wildcard |=
        text.contains("sys.path") && layout.odd_names().any(|name| text.contains(name));
    hits
}
