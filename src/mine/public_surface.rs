//! One release as its users see it: the objects in the index, and the paths by which each is meant to be reached.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::code::{Definition, Fingerprint};
use super::dotted::{is_public, is_within, last_part, mentions, parent};
use super::reading::Reading;
use crate::base::parallel;
use crate::base::release::Release;
use crate::pack::index::{Entry, Index, Kind, Lookup};

pub struct Surface<'a> {
    pub index: &'a Index,
    pub release: Release,
    /// None for a release that only the index knows.
    pub reading: Option<&'a Reading>,
    /// By the path of the definition.
    pub objects: BTreeMap<String, Object>,
    modules: FxHashSet<&'a str>,
    packages: FxHashSet<String>,
}

#[derive(Clone)]
pub struct Object {
    pub entry: Entry,
    /// Without private paths and incidental imports. The shortest comes first.
    pub paths: Vec<String>,
    /// It is a method or an attribute of a class.
    pub is_member: bool,
}

impl<'a> Surface<'a> {
    pub fn new(index: &'a Index, release: Release, reading: Option<&'a Reading>) -> Self {
        let listed: Vec<&str> = index.paths(release).collect();
        let found = parallel::map(&listed, |&path| Some((path, entry(index, path, release)?)));
        let found: Vec<(&str, Entry)> = found.into_iter().flatten().collect();
        let (modules, packages) = (FxHashSet::default(), FxHashSet::default());
        let mut surface = Self {
            index,
            release,
            reading,
            objects: BTreeMap::new(),
            modules,
            packages,
        };
        let mut classes = FxHashSet::default();
        for (path, entry) in &found {
            if entry.kind == Kind::Module && entry.canonical == *path {
                surface.modules.insert(path);
                surface.packages.insert(parent(path).into());
            } else if entry.kind == Kind::Class {
                classes.insert(*path);
            }
        }
        for file in reading
            .iter()
            .flat_map(|reading| reading.source.files.keys())
        {
            surface.packages.extend(
                file.strip_suffix("/__init__.py")
                    .map(|folder| folder.replace('/', ".")),
            );
        }

        let mut members = Vec::new();
        for (path, entry) in found {
            if classes.contains(parent(path)) && !surface.modules.contains(parent(path)) {
                members.push((path, entry));
            } else {
                surface.add_name(path, entry);
            }
        }
        for (canonical, object) in &mut surface.objects {
            // Of two paths that are equally short, one in a package above the definition is the intended one.
            let is_foreign = |path: &str| !is_within(canonical, parent(path));
            object.paths.sort_by_cached_key(|path| {
                (path.matches('.').count(), is_foreign(path), path.clone())
            });
        }
        for (path, entry) in members {
            surface.add_member(path, entry);
        }
        surface
    }

    fn add_name(&mut self, path: &str, entry: Entry) {
        // A name from a file that the release lacks is listed as a value, in any one module that imports it.
        let is_defined = entry.canonical == path && (entry.kind != Kind::Value || entry.starred);
        let is_offered = is_public(path)
            && (is_defined || self.packages.contains(parent(path)))
            && matches!(self.index.lookup(path, self.release), Lookup::Present(_));
        let object = Object {
            entry,
            paths: Vec::new(),
            is_member: false,
        };
        let object = self
            .objects
            .entry(object.entry.canonical.clone())
            .or_insert(object);
        if is_offered {
            object.paths.push(path.into());
        }
    }

    /// A member is reached through each path of its class.
    fn add_member(&mut self, path: &str, entry: Entry) {
        let name = last_part(path);
        let Some(class) = self.objects.get(parent(path)) else {
            return;
        };
        if name.starts_with('_') || parent(&entry.canonical) != parent(path) {
            return;
        }
        let paths: Vec<String> = class
            .paths
            .iter()
            .map(|class| format!("{class}.{name}"))
            .collect();
        let object = Object {
            entry,
            paths: Vec::new(),
            is_member: true,
        };
        self.objects
            .entry(object.entry.canonical.clone())
            .or_insert(object)
            .paths
            .extend(paths);
    }

    pub fn object(&self, path: &str) -> Option<&Object> {
        self.objects.get(path).or_else(|| {
            self.objects
                .get(&entry(self.index, path, self.release)?.canonical)
        })
    }

    pub fn lacks(&self, path: &str) -> bool {
        matches!(self.index.lookup(path, self.release), Lookup::Absent { .. })
    }

    /// Whether the path names a member of a module that comes from another library, and that this one needs.
    pub fn depends_on(&self, path: &str) -> bool {
        is_public(path)
            && self
                .reading
                .is_some_and(|reading| reading.dependencies.contains(parent(path)))
    }

    pub fn definition(&self, canonical: &str) -> Option<&'a Definition> {
        self.reading?.definitions.get(canonical)
    }

    /// The source of a definition, with its docstring.
    pub fn text(&self, definition: &Definition) -> &'a str {
        let file = self
            .reading
            .and_then(|reading| reading.source.files.get(&definition.file));
        file.map_or("", |text| definition.span.of(text))
    }

    /// False if the file that defines an object has no such word.
    pub fn may_mention(&self, path: &str, word: &str) -> bool {
        let definition = self
            .object(path)
            .and_then(|object| self.definition(&object.entry.canonical));
        let text = definition.and_then(|it| self.reading?.source.files.get(&it.file));
        text.is_none_or(|text| mentions(text, word))
    }

    pub fn fingerprint(&self, object: &Object) -> Option<Fingerprint> {
        Some(self.definition(&object.entry.canonical)?.fingerprint)
    }

    /// Whether the sources show that an object of this release is written as one of another release is.
    pub fn has_same_code(&self, object: &Object, other_release: &Surface, other: &Object) -> bool {
        let own = self.fingerprint(object);
        own.is_some() && own == other_release.fingerprint(other)
    }

    /// The file that defines an object.
    pub fn file(&self, entry: &Entry) -> String {
        if let Some(definition) = self.definition(&entry.canonical) {
            return definition.file.clone();
        }
        let mut module = entry.canonical.as_str();
        while module.contains('.') && !self.modules.contains(module) {
            module = parent(module);
        }
        let suffix = if self.packages.contains(module) {
            "/__init__.py"
        } else {
            ".py"
        };
        module.replace('.', "/") + suffix
    }
}

impl Object {
    /// Stands for a name of which the index cannot tell what it is.
    pub fn unknown(path: &str) -> Self {
        let entry = Entry {
            canonical: path.into(),
            kind: Kind::Value,
            signature: None,
            starred: false,
        };
        Self {
            entry,
            paths: vec![path.into()],
            is_member: false,
        }
    }

    pub fn is_callable(&self) -> bool {
        matches!(self.entry.kind, Kind::Class | Kind::Function)
    }
}

pub fn entry(index: &Index, path: &str, release: Release) -> Option<Entry> {
    match index.lookup_defined(path, release) {
        Lookup::Present(entry) => Some(entry),
        _ => None,
    }
}
