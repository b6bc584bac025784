//! Imports, as Python carries them out.

use super::library::{Library, ModuleFile};
use super::objects::{Frame, Id, Nature};
use crate::mine::tree::ParsedFile;
use crate::syntax::ast::Import;

/// Python's own limit on recursion ends a chain of imports before this.
const MAX_IMPORT_DEPTH: usize = 300;

impl<'d> Library<'d> {
    pub(super) fn import(&mut self, path: &str) -> Id {
        if path.split('.').next() != Some(self.name) {
            return self.heap.add(path.into(), Nature::Outside);
        }
        let mut module = self.load(self.name, None);
        let ends = path
            .match_indices('.')
            .map(|(end, _)| end)
            .chain([path.len()]);
        for end in ends.skip(1) {
            module = self.load(&path[..end], Some(module));
        }
        module
    }

    fn load(&mut self, path: &str, package: Option<Id>) -> Id {
        self.declare(path, Nature::Missing);
        let file = self.modules[path];
        if file.is_imported {
            return file.object;
        }
        if self.import_depth == MAX_IMPORT_DEPTH {
            self.heap[file.object].is_open = true;
            return file.object;
        }
        self.modules.insert(
            path.into(),
            ModuleFile {
                is_imported: true,
                ..file
            },
        );
        if let Some(ParsedFile {
            place,
            module: Some(source),
        }) = file.file
        {
            self.import_depth += 1;
            let frame = Frame {
                source,
                place,
                module: file.object,
                scope: file.object,
                is_conditional: false,
            };
            self.run(&source.body, frame);
            self.note_hidden_bindings(frame);
            self.import_depth -= 1;
        }
        // Python binds a module in its package once, after it has run. An import that only some programs make
        // is not allowed to replace a name.
        if let Some((package, (_, name))) = package.zip(path.rsplit_once('.'))
            && (self.is_starting || self.heap.member(package, name).is_none())
        {
            self.heap.bind(package, name, file.object);
        }
        file.object
    }

    pub(super) fn run_import(&mut self, import: &Import, frame: Frame<'d>) {
        let Some(from) = &import.from else {
            for name in &import.names {
                let module = self.import_from(&name.dotted, frame);
                let bound = frame.source.source(name.bound());
                let object = if name.alias.is_some() {
                    module
                } else {
                    self.import_from(bound, frame)
                };
                self.heap.bind(frame.scope, bound, object);
            }
            return;
        };
        let module = match frame.place.absolute(from.level, &from.dotted) {
            Some(path) => self.import_from(&path, frame),
            None => self.heap.unnamed(Nature::Unknown),
        };
        if import.names.is_empty() {
            self.import_all(module, frame);
        }
        for name in &import.names {
            let object = self.import_name(module, &name.dotted, frame);
            self.heap
                .bind(frame.scope, frame.source.source(name.bound()), object);
        }
    }

    /// Python never runs a stub, so its imports must not change the order in which the library's modules run.
    fn import_from(&mut self, path: &str, frame: Frame) -> Id {
        if frame.place.is_stub && path.split('.').next() == Some(self.name) {
            return self.heap.unnamed(Nature::Unknown);
        }
        self.import(path)
    }

    fn import_name(&mut self, module: Id, name: &str, frame: Frame) -> Id {
        let owner = &self.heap[module];
        if !matches!(owner.nature, Nature::Module) || owner.members.contains_key(name) {
            return self.attribute(module, name);
        }
        let path = format!("{}.{name}", owner.path);
        // An import that is known to work and finds nothing is after a file that this copy lacks.
        let must_work = !frame.is_conditional && (self.is_starting || module == frame.module);
        let is_generated =
            must_work && !owner.may_have_more() && self.modules[&owner.path].is_package;
        if is_generated || self.modules.contains_key(&path) {
            return self.import(&path);
        }
        self.attribute(module, name)
    }

    fn import_all(&mut self, module: Id, frame: Frame) {
        if !matches!(self.heap[module].nature, Nature::Module) {
            self.heap[frame.scope].is_open = true;
            return;
        }
        let exports = self.exports(module);
        for name in &exports.known {
            let object = self.import_name(module, name, frame);
            self.heap.bind(frame.scope, name, object);
        }
        if exports.is_complete {
            return;
        }
        self.heap[frame.scope].is_open |= self.heap[module].is_open;
        if self.heap.member(module, "__all__").is_some() {
            for name in self.heap[module]
                .members
                .keys()
                .cloned()
                .collect::<Vec<_>>()
            {
                if !name.starts_with("__") {
                    self.bind_perhaps(frame.scope, &name);
                }
            }
        }
    }
}
