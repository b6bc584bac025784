//! Gives each object one path, and describes every name as that object or as an alias of it.

use std::collections::{BTreeMap, VecDeque};

use rustc_hash::FxHashMap;

use super::library::Library;
use super::objects::{Id, Nature, Receiver};
use super::parameters;
use crate::mine::dotted::is_name;
use crate::pack::index::Kind;
use crate::pack::index::row::{Columns, Meaning};
use crate::syntax::signature::Signature;

/// A name in a module or class.
struct Binding {
    path: String,
    object: Id,
    is_in_class: bool,
    is_starred: bool,
}

struct Layout<'l, 'd> {
    library: &'l Library<'d>,
    bindings: Vec<Binding>,
    /// The position in `bindings` at which each object is described.
    homes: FxHashMap<Id, usize>,
}

pub fn describe(library: &Library) -> BTreeMap<String, String> {
    let mut layout = Layout {
        library,
        bindings: Vec::new(),
        homes: FxHashMap::default(),
    };
    layout.settle();
    let bindings = layout.bindings.iter().enumerate().rev();
    bindings
        .map(|(position, binding)| (binding.path.clone(), layout.columns(position, binding)))
        .collect()
}

impl Layout<'_, '_> {
    /// An object lives where it was defined. If that name is gone or rebound, it lives at the first that it has left.
    fn settle(&mut self) {
        let Library {
            heap,
            modules,
            name: root,
            ..
        } = self.library;
        for (path, file) in modules {
            let package = path
                .rsplit_once('.')
                .and_then(|(package, name)| Some((modules.get(package)?.object, name)));
            if path == root
                || package.is_some_and(|(package, name)| heap.member(package, name).is_none())
            {
                let binding = Binding {
                    path: path.clone(),
                    object: file.object,
                    is_in_class: false,
                    is_starred: false,
                };
                self.bindings.push(binding);
            }
            if !matches!(heap[file.object].nature, Nature::Missing) {
                self.add_members(path, file.object);
            }
        }
        let (mut next, mut strays) = (0, VecDeque::new());
        loop {
            let position = if let Some(binding) = self.bindings.get(next) {
                next += 1;
                if binding.path != heap[binding.object].path {
                    strays.push_back(next - 1);
                    continue;
                }
                next - 1
            } else if let Some(stray) = strays.pop_front() {
                if heap[self.bindings[stray].object].is_module() {
                    continue;
                }
                stray
            } else {
                return;
            };
            let Binding { path, object, .. } = &self.bindings[position];
            let (path, object) = (path.clone(), *object);
            if *self.homes.entry(object).or_insert(position) == position
                && heap[object].as_class().is_some()
            {
                self.add_members(&path, object);
            }
        }
    }

    fn add_members(&mut self, path: &str, owner: Id) {
        let library = self.library;
        let is_in_class = library.heap[owner].as_class().is_some();
        let exports = if is_in_class {
            Default::default()
        } else {
            library.exports(owner)
        };
        for (name, &object) in &library.heap[owner].members {
            // The reader never calls a special name absent, so those that tell nothing are left out.
            let is_special = name.starts_with("__") && name.ends_with("__");
            let is_telling = if is_in_class {
                name == "__call__"
            } else {
                name != "__all__"
            };
            if is_name(name) && (!is_special || is_telling) {
                let is_starred = exports.known.contains(name);
                self.bindings.push(Binding {
                    path: format!("{path}.{name}"),
                    object,
                    is_in_class,
                    is_starred,
                });
            }
        }
    }

    fn columns(&self, position: usize, binding: &Binding) -> String {
        let object = &self.library.heap[binding.object];
        let hidden = self
            .library
            .modules
            .get(&binding.path)
            .filter(|file| file.object != binding.object);
        let (mut signature, mut bases, mut partial) = (None, Vec::new(), false);
        let home = self
            .homes
            .get(&binding.object)
            .filter(|&&home| home != position)
            .map(|&home| &self.bindings[home]);
        let meaning = match (&object.nature, home) {
            (Nature::Unknown | Nature::Missing, _) => Meaning::Unknown,
            (Nature::Outside, _) => Meaning::Alias(&object.path),
            // As a method, a function has other parameters, so the two are not aliases.
            (Nature::Function(function), home)
                if home.is_none_or(|home| home.is_in_class != binding.is_in_class) =>
            {
                let is_bound = function.receiver == Receiver::Class
                    || (function.receiver == Receiver::Instance && binding.is_in_class);
                let declared = function.signature.as_ref();
                signature = if is_bound {
                    declared.map(parameters::without_receiver)
                } else {
                    declared.cloned()
                };
                Meaning::Object(Kind::Function)
            }
            (_, Some(home)) => Meaning::Alias(&home.path),
            // A module that a name of its package hides has no path for an alias to give.
            (Nature::Module | Nature::Compiled, None) if object.path != binding.path => {
                Meaning::Object(Kind::Value)
            }
            (Nature::Module | Nature::Compiled, None) => {
                partial = object.is_open;
                Meaning::Object(Kind::Module)
            }
            (Nature::Class(class), None) => {
                signature = self.library.constructor(binding.object);
                bases = class
                    .bases
                    .iter()
                    .filter_map(|&base| self.path_of(base))
                    .collect();
                partial = object.is_open || class.makes_others || bases.len() < class.bases.len();
                Meaning::Object(Kind::Class)
            }
            (Nature::Builtin, None) => Meaning::Object(Kind::Function),
            (Nature::Value(_) | Nature::Text(_) | Nature::Function(_), None) => {
                Meaning::Object(Kind::Value)
            }
        };
        let signature = signature
            .filter(parameters::is_valid)
            .as_ref()
            .map(Signature::to_string)
            .unwrap_or_default();
        Columns {
            meaning,
            starred: binding.is_starred,
            partial: partial || hidden.is_some_and(|file| self.library.heap[file.object].is_open),
            hides: hidden.is_some(),
            signature: &signature,
            bases: &bases.join(" "),
        }
        .to_string()
    }

    fn path_of(&self, object: Id) -> Option<&str> {
        let home = || {
            self.homes
                .get(&object)
                .map(|&home| self.bindings[home].path.as_str())
        };
        self.library.heap.outside_path(object).or_else(home)
    }
}
