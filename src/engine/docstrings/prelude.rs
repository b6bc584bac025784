//! The names that an example uses without binding them. As in doctest, they are those of its module.

use std::collections::BTreeSet;
use std::path::Path;

use crate::pack::Pack;
use crate::semantic::module::Module;
use crate::semantic::scopes::{Binding, BindingKind, STAR, Scope};
use crate::syntax::lexical::is_name;

/// The file that holds an example.
pub struct Host<'a> {
    module: &'a Module,
    pack: &'a Pack,
    /// How an example beside it imports it, if the file's name allows that.
    name: Option<String>,
}

impl<'a> Host<'a> {
    pub fn new(module: &'a Module, path: &Path, pack: &'a Pack) -> Self {
        let stem = path
            .file_stem()
            .and_then(|stem| stem.to_str())
            .filter(|stem| is_name(stem));
        let name = stem.map(|stem| module_name(1, if stem == "__init__" { "" } else { stem }));
        Self { module, pack, name }
    }

    /// The statement that makes one binding of `module`, if that is an import.
    fn import(&self, module: &Module, binding: &Binding) -> Option<String> {
        let bound = module.source(binding.name);
        let renamed = |name: &str| {
            if name == bound {
                String::new()
            } else {
                format!(" as {bound}")
            }
        };
        Some(match &binding.kind {
            BindingKind::Module { dotted, loaded } => format!("import {loaded}{}", renamed(dotted)),
            BindingKind::Member { module, name } => {
                format!(
                    "from {} import {name}{}",
                    module_name(module.level, &module.dotted),
                    renamed(name)
                )
            }
            BindingKind::Star(module) => format!(
                "from {} import *",
                module_name(module.level, &module.dotted)
            ),
            _ => return None,
        })
    }

    /// One statement for each name that `module` imports at its top level.
    pub fn imports(&self, module: &Module) -> BTreeSet<String> {
        let global = module.imports().filter(|binding| binding.scope.is_module());
        global
            .filter_map(|binding| self.import(module, binding))
            .collect()
    }

    /// The imports to put before an example.
    pub fn prelude(&self, example: &Module) -> Vec<String> {
        let unbound = example.references().iter().filter_map(|read| {
            let name = example.source(read.root());
            example
                .reaching(name, &read.scope, read.root().start(), &|_| false)
                .bindings
                .is_empty()
                .then_some(name)
        });
        let names: BTreeSet<&str> = unbound.chain([STAR]).collect();
        // Whatever the module does when it is imported has happened by then.
        let loaded = self
            .name
            .iter()
            .map(|host| format!("from {host} import __doc__"));
        loaded
            .chain(names.into_iter().flat_map(|name| self.provide(name)))
            .collect()
    }

    fn provide(&self, name: &str) -> Vec<String> {
        let (library, bindings) = (
            &self.pack.library,
            self.module.bindings_of(&Scope::MODULE, name),
        );
        let is_one_thing = bindings.len() == 1
            || name == STAR
            || bindings
                .iter()
                .all(|it| matches!(&it.kind, BindingKind::Module { dotted, .. } if dotted == name));
        let imports: Option<Vec<String>> = bindings
            .iter()
            .map(|binding| self.import(self.module, binding))
            .collect();
        match imports {
            // Documentation takes these two for granted.
            _ if bindings.is_empty() && name == library => vec![format!("import {library}")],
            _ if bindings.is_empty() && self.pack.alias.as_deref() == Some(name) => {
                vec![format!("import {library} as {name}")]
            }
            Some(imports) if is_one_thing => imports,
            _ => self
                .name
                .iter()
                .map(|host| format!("from {host} import {name}"))
                .collect(),
        }
    }
}

fn module_name(level: usize, dotted: &str) -> String {
    ".".repeat(level) + dotted
}
