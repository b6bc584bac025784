//! Imports, as Python carries them out.

use super::objects::{Id, Nature};
use super::{Frame, Library};
use crate::syntax::ast::{Import, ModuleName};

/// Python's own limit on recursion ends a chain of imports before this.
const MAX_IMPORT_DEPTH: usize = 300;

impl<'d> Library<'d> {
    pub(super) fn import(&mut self, path: &str) -> Id {
        if path.split('.').next() != Some(self.name) {
            return self.heap.add(path.into(), Nature::Outside);
        }
        let mut module = self.load(self.name, None);
        let ends = path.match_indices('.').map(|(end, _)| end).chain([path.len()]);
        for end in ends.skip(1) {
            module = self.load(&path[..end], Some(module));
        }
        module
    }

    fn load(&mut self, path: &str, package: Option<Id>) -> Id {
        self.declare(path, Nature::Missing, None, false, true);
        let file = self.modules[path];
        if file.is_imported {
            return file.object;
        }
        if self.import_depth == MAX_IMPORT_DEPTH {
            self.heap[file.object].is_open = true;
            return file.object;
        }
        self.modules.insert(path.into(), super::ModuleFile { is_imported: true, ..file });
        if let Some(source) = file.source {
            self.import_depth += 1;
            let frame = Frame { source, module: file.object, scope: file.object, is_conditional: false };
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
                let module = self.import(&name.dotted);
                let bound = frame.source.source(name.bound());
                let object = if name.alias.is_some() { module } else { self.import(bound) };
                self.heap.bind(frame.scope, bound, object);
            }
            return;
        };
        let module = match self.absolute(from, frame) {
            Some(path) => self.import(&path),
            None => self.heap.unnamed(Nature::Unknown),
        };
        if import.names.is_empty() {
            self.import_all(module, frame);
        }
        for name in &import.names {
            let object = self.import_name(module, &name.dotted, frame);
            self.heap.bind(frame.scope, frame.source.source(name.bound()), object);
        }
    }

    fn absolute(&self, name: &ModuleName, frame: Frame) -> Option<String> {
        if name.level == 0 {
            return Some(name.dotted.clone());
        }
        let mut package = self.heap[frame.module].path.as_str();
        for _ in usize::from(self.modules.get(package)?.is_package)..name.level {
            package = package.rsplit_once('.')?.0;
        }
        Some(if name.dotted.is_empty() { package.into() } else { format!("{package}.{}", name.dotted) })
    }

    fn import_name(&mut self, module: Id, name: &str, frame: Frame) -> Id {
        let owner = &self.heap[module];
        if !matches!(owner.nature, Nature::Module) || owner.members.contains_key(name) {
            return self.attribute(module, name);
        }
        let path = format!("{}.{name}", owner.path);
        // An import that is known to work and finds nothing is after a file that this copy lacks.
        let must_work = !frame.is_conditional && (self.is_starting || module == frame.module);
        let is_generated = must_work && !owner.is_open && self.modules[&owner.path].is_package;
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
            for name in self.heap[module].members.keys().cloned().collect::<Vec<_>>() {
                if self.heap.member(frame.scope, &name).is_none() && !name.starts_with("__") {
                    let perhaps = self.heap.unnamed(Nature::Unknown);
                    self.heap.bind(frame.scope, &name, perhaps);
                }
            }
        }
    }
}
