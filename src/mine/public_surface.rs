//! One release as its users see it: the objects in the index, and the paths by which each is meant to be reached.

use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::distribution::Distribution;
use crate::base::release::Release;
use crate::pack::index::{Entry, Index, Kind, Lookup};

pub struct Surface<'a> {
    pub index: &'a Index,
    pub release: Release,
    /// None for a release that only the index knows.
    pub source: Option<&'a Distribution>,
    /// By the path of the definition. Members of classes are left out, since no rule can match them on an instance.
    pub objects: BTreeMap<String, Object>,
    packages: FxHashSet<String>,
}

pub struct Object {
    pub entry: Entry,
    /// Without private paths and incidental imports. The shortest comes first.
    pub paths: Vec<String>,
}

impl<'a> Surface<'a> {
    pub fn new(index: &'a Index, release: Release, source: Option<&'a Distribution>) -> Self {
        let listed: Vec<&str> = index.paths(release).collect();
        let mut found: Vec<(&str, Entry)> =
            listed.into_par_iter().filter_map(|path| Some((path, entry(index, path, release)?))).collect();
        let is_module = |(path, entry): &&(&str, Entry)| entry.kind == Kind::Module && entry.canonical == *path;
        let modules: FxHashSet<&str> = found.iter().filter(is_module).map(|(path, _)| *path).collect();
        let mut packages: FxHashSet<String> = modules.iter().map(|module| parent(module).into()).collect();
        let initialisers = source.iter().flat_map(|source| source.files.keys());
        packages.extend(initialisers.filter_map(|file| Some(file.strip_suffix("/__init__.py")?.replace('/', "."))));
        let classes: FxHashSet<&str> =
            found.iter().filter(|(_, entry)| entry.kind == Kind::Class).map(|(path, _)| *path).collect();
        found.retain(|(path, _)| modules.contains(parent(path)) || !classes.contains(parent(path)));

        let mut objects: BTreeMap<String, Object> = BTreeMap::new();
        for (path, entry) in found {
            // A name from a file that the release lacks is listed as a value, in any one module that imports it.
            let is_defined = entry.canonical == path && (entry.kind != Kind::Value || entry.starred);
            let is_offered = is_public(path) && (is_defined || packages.contains(parent(path)));
            let object = objects.entry(entry.canonical.clone()).or_insert(Object { entry, paths: Vec::new() });
            object.paths.extend(is_offered.then(|| path.to_owned()));
        }
        for (canonical, object) in &mut objects {
            // Of two paths that are equally short, one in a package above the definition is the intended one.
            let is_foreign = |path: &str| !is_within(canonical, parent(path));
            object.paths.sort_by_cached_key(|path| (path.matches('.').count(), is_foreign(path), path.clone()));
        }
        Self { index, release, source, objects, packages }
    }

    pub fn object(&self, path: &str) -> Option<&Object> {
        self.objects.get(path).or_else(|| self.objects.get(&entry(self.index, path, self.release)?.canonical))
    }

    pub fn lacks(&self, path: &str) -> bool {
        matches!(self.index.lookup(path, self.release), Lookup::Absent { .. })
    }

    /// The file that defines an object.
    pub fn file(&self, entry: &Entry) -> String {
        let module = if entry.kind == Kind::Module { &entry.canonical } else { parent(&entry.canonical) };
        module.replace('.', "/") + if self.packages.contains(module) { "/__init__.py" } else { ".py" }
    }
}

impl Object {
    pub fn is_callable(&self) -> bool {
        matches!(self.entry.kind, Kind::Class | Kind::Function)
    }
}

pub fn entry(index: &Index, path: &str, release: Release) -> Option<Entry> {
    match index.lookup(path, release) {
        Lookup::Present(entry) => Some(entry),
        _ => None,
    }
}

pub fn parent(path: &str) -> &str {
    path.rsplit_once('.').map_or("", |(parent, _)| parent)
}

pub fn last_part(path: &str) -> &str {
    path.rsplit('.').next().unwrap_or(path)
}

pub fn is_public(path: &str) -> bool {
    !path.split('.').skip(1).any(|part| part.starts_with('_'))
}

/// Whether `path` is `owner` or stands below it.
pub fn is_within(path: &str, owner: &str) -> bool {
    path.strip_prefix(owner).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// The item, if there is exactly one.
pub fn only<T>(items: impl IntoIterator<Item = T>) -> Option<T> {
    let mut items = items.into_iter();
    items.next().filter(|_| items.next().is_none())
}
