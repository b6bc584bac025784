//! Finds the code that names a definition: by searching for its name, and resolving each hit.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::context::Infer;
use super::names::Target;
use super::value::InFile;
use crate::base::sources::{At, FileId};
use crate::base::text::Span;
use crate::semantic::module::{Module, name_hash};
use crate::semantic::scopes::{Binding, Scope};
use crate::syntax::ast::{Expr, Few};

impl<'p> Infer<'p> {
    /// Where any file reads a name, takes it as an attribute, or imports it.
    fn occurrences(&self, name: &str) -> Vec<(FileId, &'p Module, Span)> {
        let index = self.files_with_name.get_or_init(|| {
            let mut index: FxHashMap<u64, Few<FileId>> = FxHashMap::default();
            for (file, module) in self.program.modules() {
                for same in module.hashed_names().chunk_by(|one, next| one.0 == next.0) {
                    index.entry(same[0].0).or_default().push(file);
                }
            }
            index
        });
        let mut found = Vec::new();
        for &file in index.get(&name_hash(name)).into_iter().flatten() {
            if let Some(module) = self.program.module(file) {
                found.extend(module.occurrences(name).map(|span| (file, module, span)));
            }
        }
        found
    }

    /// Every `owner.name` of the program.
    pub fn attributes_named(&self, name: &'p str) -> Rc<[InFile<'p, Expr>]> {
        self.attributes.get(name, || {
            let mut found = Vec::new();
            for (file, module, span) in self.occurrences(name) {
                let innermost = module.expressions_at(span).pop();
                let attribute = innermost.filter(|inner| inner.as_attribute().is_some());
                found.extend(attribute.map(|node| InFile { file, node }));
            }
            found.into()
        })
    }

    /// The expressions that mean a binding, in any file and under any name that an import gives it.
    pub fn mentions(&self, file: FileId, binding: &'p Binding) -> Rc<[InFile<'p, Expr>]> {
        self.mentions.get(
            At {
                file,
                span: binding.name,
            },
            || {
                let Some(module) = self.program.module(file) else {
                    return Rc::default();
                };
                if binding.scope.is_module() {
                    return self.global_mentions(file, binding).into();
                }
                let reads = module
                    .reads_of(binding.name)
                    .filter_map(|read| module.expression(read.root()));
                reads.map(|node| InFile { file, node }).collect()
            },
        )
    }

    fn global_mentions(&self, home: FileId, binding: &'p Binding) -> Vec<InFile<'p, Expr>> {
        let mut names = vec![self.code(home, binding.name)];
        let mut found = Vec::new();
        let mut next = 0;
        while let Some(&name) = names.get(next) {
            next += 1;
            for (file, module, span) in self.occurrences(name) {
                match module.expressions_at(span).pop() {
                    Some(node) if node.dotted().is_some() && self.means(file, node, binding) => {
                        found.push(InFile { file, node })
                    }
                    Some(_) => {}
                    None => {
                        names.extend(alias_at(module, span).filter(|alias| !names.contains(alias)))
                    }
                }
            }
        }
        found
    }

    fn means(&self, file: FileId, expression: &Expr, binding: &Binding) -> bool {
        let targets = self
            .guards
            .resolve(|resolver| resolver.dotted(file, expression.span));
        targets.iter().any(
            |target| matches!(target, Target::Local(_, other) if std::ptr::eq(*other, binding)),
        )
    }

    /// Whether code outside a file can get to one of its module-level names.
    pub fn is_exported(&self, file: FileId, name: &str) -> bool {
        // What a package imports is its interface, also to code outside the project.
        self.program.is_package(file)
            || self.patch_of_global(file, name).is_some()
            || self.is_taken(file, name)
    }

    /// Whether another file may get a module-level name from this one.
    fn is_taken(&self, home: FileId, name: &str) -> bool {
        let importers = self.program.with_importers([home]);
        let is_home = |target: &Target| matches!(target, Target::Module(node) if self.program.file_of(*node) == Some(home));
        for (file, module, span) in self.occurrences(name) {
            if file == home || importers.binary_search(&file).is_err() {
                continue;
            }
            let is_taken = match module.expressions_at(span).pop().map(Expr::as_attribute) {
                Some(Some((owner, _))) => {
                    owner.dotted().is_some()
                        && self
                            .guards
                            .resolve(|resolver| resolver.dotted(file, owner.span))
                            .iter()
                            .any(is_home)
                }
                // A name that the file does not bind itself comes from a star import.
                Some(None) => {
                    module.star_imports().next().is_some()
                        && module.bindings_of(&Scope::MODULE, name).is_empty()
                }
                None => self.imports_from(file, module, span, home, name),
            };
            if is_taken {
                return true;
            }
        }
        let is_unreadable = |&file: &FileId| self.program.module(file).is_none();
        self.program.importers(home).iter().any(is_unreadable)
    }

    /// Whether the `from` import at a place takes its name from `home`, or from a module that has it by a star import.
    fn imports_from(
        &self,
        file: FileId,
        module: &Module,
        place: Span,
        home: FileId,
        name: &str,
    ) -> bool {
        let from = module
            .place(place)
            .and_then(|place| place.statement().as_import()?.from.as_ref());
        let node = from.and_then(|from| {
            self.program
                .find_module(file, from.level, &from.dotted)?
                .pop()
        });
        let Some(source) = node.and_then(|node| self.program.file_of(node)) else {
            return false;
        };
        let passes_on = |other: &Module| {
            other.star_imports().next().is_some()
                && other.bindings_of(&Scope::MODULE, name).is_empty()
        };
        source == home || self.program.module(source).is_some_and(passes_on)
    }

    /// Whether a definition is offered to code outside the project: by `__all__`, or by a package's `__init__.py`.
    pub fn is_offered(&self, file: FileId, binding: &'p Binding) -> bool {
        let name = self.code(file, binding.name);
        if !binding.scope.is_module() || name.starts_with('_') {
            return false;
        }
        if self.program.is_package(file)
            || self
                .program
                .module(file)
                .and_then(Module::listed_in_all)
                .is_some_and(|all| all.contains(name))
        {
            return true;
        }
        self.program.importers(file).iter().any(|&importer| {
            let is_it = |target: &Target| matches!(target, Target::Local(_, other) if std::ptr::eq(*other, binding));
            self.program.is_package(importer)
                && self
                    .guards
                    .resolve(|resolver| resolver.name(importer, name, &Scope::MODULE, usize::MAX))
                    .iter()
                    .any(is_it)
        })
    }
}

/// The `other` of `from module import name as other`.
fn alias_at(module: &Module, name: Span) -> Option<&str> {
    let import = module.place(name)?.statement().as_import()?;
    let imported = import
        .names
        .iter()
        .find(|imported| imported.dotted_span == name)?;
    Some(module.source(imported.alias?))
}
