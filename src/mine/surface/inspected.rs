//! Adds what an import of the release has shown: compiled modules with their classes, and members that are computed.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::library::Library;
use super::objects::{Class, Constructor, Id, Nature};
use crate::mine::dotted::{is_name, last_part, parent};
use crate::mine::inspection::{Inspection, LoadedClass, Member};

impl Library<'_> {
    /// Comes before any source is followed, since that derives classes from these.
    pub(super) fn add_compiled_modules(&mut self, inspection: &Inspection) {
        let mut compiled = Vec::new();
        for (path, loaded) in &inspection.modules {
            if loaded.is_compiled && path.split('.').all(is_name) {
                compiled.extend(self.compiled_module(path).map(|module| (module, loaded)));
            }
        }
        let mut homes: BTreeMap<usize, String> = BTreeMap::new();
        for &(module, loaded) in &compiled {
            for (name, member) in &loaded.members {
                if let Member::Class(number) = *member {
                    homes
                        .entry(number)
                        .or_insert(format!("{}.{name}", self.heap[module].path));
                }
            }
        }
        let mut classes = FxHashMap::default();
        for (number, path) in homes {
            if let Some(loaded) = inspection.classes.get(number) {
                classes.insert(number, self.compiled_class(path, loaded, &classes));
            }
        }
        for (module, loaded) in compiled {
            for (name, member) in &loaded.members {
                if let Member::Class(number) = member
                    && let Some(&class) = classes.get(number)
                {
                    self.heap.bind(module, name, class);
                }
            }
            self.add_missing(module, &loaded.members);
            self.heap[module].is_open = false;
        }
    }

    /// None if a stub or a source file describes the module.
    fn compiled_module(&mut self, path: &str) -> Option<Id> {
        let package = self.modules.get(parent(path))?.object;
        self.declare(path, Nature::Compiled);
        let module = self.modules.get(path)?.object;
        if !matches!(self.heap[module].nature, Nature::Compiled) {
            return None;
        }
        if matches!(self.heap[package].nature, Nature::Compiled) {
            self.heap.bind(package, last_part(path), module);
        }
        Some(module)
    }

    fn compiled_class(
        &mut self,
        path: String,
        loaded: &LoadedClass,
        earlier: &FxHashMap<usize, Id>,
    ) -> Id {
        let bases: Vec<Id> = loaded
            .bases
            .iter()
            .filter_map(|base| earlier.get(base).copied())
            .collect();
        let is_open = loaded.is_open || bases.len() < loaded.bases.len();
        let ancestors = self.linearize(&bases);
        let class = Class {
            bases,
            ancestors,
            constructor: Constructor::Unknown,
            makes_others: false,
        };
        let class = self.heap.add(path, Nature::Class(class));
        self.add_missing(class, &loaded.members);
        self.heap[class].is_open = is_open;
        class
    }

    /// Comes after all source has been followed, and leaves none of these modules and classes partial.
    pub(super) fn add_computed_members(&mut self, inspection: &Inspection) {
        for (path, loaded) in &inspection.modules {
            let Some(module) = self.modules.get(path).map(|file| file.object) else {
                continue;
            };
            if loaded.is_compiled || !matches!(self.heap[module].nature, Nature::Module) {
                continue;
            }
            for (name, member) in &loaded.members {
                if let Member::Class(number) = *member
                    && let Some(class) = inspection.classes.get(number)
                    && let Some(object) = self.heap.member(module, name)
                {
                    self.complete_class(object, class);
                }
            }
            if self.heap[module].is_open {
                self.add_missing(module, &loaded.members);
                self.heap[module].is_open = false;
            }
        }
    }

    fn complete_class(&mut self, object: Id, loaded: &LoadedClass) {
        if self.heap[object].as_class().is_some()
            && last_part(&self.heap[object].path) == loaded.name
        {
            self.add_missing(object, &loaded.members);
            self.heap[object].is_open = loaded.is_open;
        }
    }

    fn add_missing(&mut self, owner: Id, members: &BTreeMap<String, Member>) {
        for (name, member) in members {
            let is_submodule = self
                .modules
                .contains_key(&format!("{}.{name}", self.heap[owner].path));
            if is_submodule || self.inherited(owner, name).is_some() {
                continue;
            }
            let object = match member {
                Member::Function => self.heap.unnamed(Nature::Builtin),
                Member::Class(_) | Member::Module | Member::Value => self.heap.value(),
            };
            self.heap.bind(owner, name, object);
        }
    }
}
