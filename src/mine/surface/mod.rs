//! Works out what each module and class of a release contains, without running any of it.
//!
//! The top-level statements are followed in the order in which `import library` would run them, on objects that
//! stand for the real ones. That gives star imports, cycles and rebound names the meaning that Python gives them.

mod classes;
mod effects;
mod expressions;
mod imports;
mod names;
mod objects;
mod parameters;
mod rows;
mod statements;

use std::collections::BTreeMap;

use rayon::prelude::*;

use self::objects::{Heap, Id, Nature};
use super::distribution::Distribution;
use crate::semantic::module::Module;
use crate::syntax::lexical::logical_lines;

/// Each dotted path of the release, with the columns of its row that follow the range.
pub fn describe(distribution: &Distribution) -> BTreeMap<String, String> {
    let parse = |text: &str| {
        logical_lines(text).and_then(|lines| Module::outline(&text.into(), &lines)).or_else(|| Module::parse(text).ok())
    };
    let parsed: Vec<_> = distribution.files.par_iter().map(|(file, text)| (file.as_str(), parse(text))).collect();
    let mut library = Library::new(distribution, &parsed);
    library.import(&distribution.library);
    library.is_starting = false;
    for path in library.modules.keys().cloned().collect::<Vec<_>>() {
        library.import(&path);
    }
    rows::describe(&library)
}

struct Library<'d> {
    name: &'d str,
    heap: Heap<'d>,
    modules: BTreeMap<String, ModuleFile<'d>>,
    /// Whether `import library` is still under way. What it reaches is known to work; other files may be stale.
    is_starting: bool,
    import_depth: usize,
}

#[derive(Clone, Copy)]
struct ModuleFile<'d> {
    object: Id,
    source: Option<&'d Module>,
    is_package: bool,
    is_imported: bool,
}

/// Where a statement runs.
#[derive(Clone, Copy)]
struct Frame<'d> {
    source: &'d Module,
    module: Id,
    /// The module, or the class whose body this is.
    scope: Id,
    /// The statement may be skipped, or may fail without harm.
    is_conditional: bool,
}

impl<'d> Library<'d> {
    fn new(distribution: &'d Distribution, parsed: &'d [(&'d str, Option<Module>)]) -> Self {
        let (heap, modules) = (Heap::default(), BTreeMap::new());
        let mut library = Self { name: &distribution.library, heap, modules, is_starting: true, import_depth: 0 };
        // The first to claim a path keeps it: a package, then a file, a compiled module, and a bare folder.
        for (suffix, is_package) in [("/__init__.py", true), (".py", false)] {
            for (file, source) in parsed.iter().filter(|(file, _)| file.ends_with("/__init__.py") == is_package) {
                let path = file.strip_suffix(suffix).unwrap_or(file).replace('/', ".");
                library.declare(&path, Nature::Module, source.as_ref(), is_package, source.is_none());
            }
        }
        for path in &distribution.compiled {
            library.declare(path, Nature::Compiled, None, false, true);
        }
        for path in library.modules.keys().cloned().collect::<Vec<_>>() {
            for (end, _) in path.match_indices('.') {
                library.declare(&path[..end], Nature::Module, None, true, false);
            }
        }
        library
    }

    fn declare(&mut self, path: &str, nature: Nature<'d>, source: Option<&'d Module>, is_package: bool, is_open: bool) {
        if !self.modules.contains_key(path) {
            let object = self.heap.add(path.into(), nature);
            self.heap[object].is_open = is_open;
            self.modules.insert(path.into(), ModuleFile { object, source, is_package, is_imported: false });
        }
    }
}
