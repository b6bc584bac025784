//! Works out what each module and class of a release contains, without running any of it.
//!
//! The top-level statements are followed in the order in which `import library` would run them, on objects that
//! stand for the real ones. That gives star imports, cycles and rebound names the meaning that Python gives them.

mod classes;
mod effects;
mod expressions;
mod imports;
mod inspected;
mod instances;
mod library;
mod module_getattr;
mod names;
mod objects;
mod parameters;
mod rows;
mod statements;
mod stubs;

use std::collections::BTreeMap;

use self::library::Library;
use super::distribution::Distribution;
use super::inspection::Inspection;
use super::notices::Marker;
use super::tree::ParsedFile;

/// Each dotted path of a release, with the columns of its row in the index that follow the range.
pub type Rows = BTreeMap<String, String>;

pub struct Description {
    pub rows: Rows,
    /// The names that a module's `__getattr__` warns of or refuses.
    pub markers: Vec<Marker>,
}

pub fn describe(
    distribution: &Distribution,
    files: &[ParsedFile],
    inspection: &Inspection,
) -> Description {
    let mut library = Library::new(distribution, files);
    library.add_compiled_modules(inspection);
    library.import(&distribution.library);
    library.is_starting = false;
    let paths: Vec<String> = library.modules.keys().cloned().collect();
    for path in &paths {
        library.import(path);
    }
    library.add_computed_members(inspection);
    let mut markers = Vec::new();
    for path in &paths {
        markers.extend(library.resolve_getattr(path));
    }
    for file in files.iter().filter(|file| file.place.is_stub) {
        library.complete_from_stub(file);
    }
    Description {
        rows: rows::describe(&library),
        markers,
    }
}
