//! The modules of a release, and how far each has been followed.

use std::collections::BTreeMap;

use super::objects::{Heap, Id, Nature};
use crate::mine::distribution::Distribution;
use crate::mine::dotted::owners;
use crate::mine::tree::ParsedFile;

pub struct Library<'d> {
    pub name: &'d str,
    pub heap: Heap<'d>,
    pub modules: BTreeMap<String, ModuleFile<'d>>,
    /// Whether `import library` is still under way. What it reaches is known to work; other files may be stale.
    pub is_starting: bool,
    pub import_depth: usize,
}

#[derive(Clone, Copy)]
pub struct ModuleFile<'d> {
    pub object: Id,
    pub file: Option<&'d ParsedFile>,
    pub is_package: bool,
    pub is_imported: bool,
}

impl<'d> Library<'d> {
    pub fn new(distribution: &'d Distribution, files: &'d [ParsedFile]) -> Self {
        let (heap, modules) = (Heap::default(), BTreeMap::new());
        let mut library = Self {
            name: &distribution.library,
            heap,
            modules,
            is_starting: true,
            import_depth: 0,
        };
        // The first to claim a path keeps it: a package, then a file, a stub, a compiled module, and a bare folder.
        let mut in_order: Vec<&ParsedFile> = files.iter().collect();
        in_order.sort_by_key(|file| (file.place.is_stub, !file.place.is_package));
        for file in in_order {
            if let Some(module) = library.declare(&file.place.dotted, Nature::Module) {
                (module.file, module.is_package) = (Some(file), file.place.is_package);
                let object = module.object;
                library.heap[object].is_open = file.module.is_none();
            }
        }
        for path in &distribution.opaque {
            library.declare(path, Nature::Compiled);
        }
        let paths: Vec<String> = library.modules.keys().cloned().collect();
        for package in paths.iter().flat_map(|path| owners(path)) {
            if let Some(folder) = library.declare(package, Nature::Module) {
                folder.is_package = true;
            }
        }
        library
    }

    /// None if the path is taken.
    pub fn declare(&mut self, path: &str, nature: Nature<'d>) -> Option<&mut ModuleFile<'d>> {
        if self.modules.contains_key(path) {
            return None;
        }
        let is_open = !matches!(nature, Nature::Module);
        let object = self.heap.add(path.into(), nature);
        self.heap[object].is_open = is_open;
        let module = ModuleFile {
            object,
            file: None,
            is_package: false,
            is_imported: false,
        };
        Some(self.modules.entry(path.into()).or_insert(module))
    }
}
