//! The index of what the hunks show. All its modules and classes are partial.

use std::collections::{BTreeMap, BTreeSet};

use super::file::Side;
use super::outline::Meaning;
use crate::base::release::Release;
use crate::mine::dotted;
use crate::pack::index::{Index, Kind, Lookup};
use crate::syntax::signature::Signature;

#[derive(Clone, PartialEq, Eq)]
pub enum Shown {
    Object(Kind, Option<Signature>),
    Alias(String),
    Gone,
}

#[derive(Default)]
pub struct Listing {
    releases: BTreeSet<Release>,
    paths: BTreeMap<String, BTreeMap<Release, Shown>>,
}

impl Listing {
    pub fn add_range(&mut self, library: &str, from: Release, to: Release) {
        self.releases.extend([from, to]);
        self.set(library, from, Shown::Object(Kind::Module, None));
    }

    pub fn add_side(&mut self, side: &Side, release: Release) {
        let module = &side.place.dotted;
        for path in dotted::owners(module).chain([module.as_str()]) {
            self.set_unless_shown(path, release, Shown::Object(Kind::Module, None));
        }
        for (name, binding) in &side.outline.bindings {
            let path = side.path(name);
            let shown = match &binding.meaning {
                Meaning::Class => Shown::Object(Kind::Class, None),
                Meaning::Function => Shown::Object(Kind::Function, None),
                Meaning::Synonym(other) if other != name && !name.contains('.') => {
                    Shown::Alias(side.path(other))
                }
                Meaning::Value | Meaning::Synonym(_) => Shown::Object(Kind::Value, None),
                // `from . import bed` and `from .dig import dig` would be aliases of themselves.
                Meaning::Import(target) if dotted::is_within(target, &path) => continue,
                Meaning::Import(target) => Shown::Alias(target.clone()),
            };
            self.set(&path, release, shown);
        }
        for class in side
            .outline
            .bindings
            .keys()
            .flat_map(|name| dotted::owners(name))
        {
            self.set_unless_shown(&side.path(class), release, Shown::Object(Kind::Class, None));
        }
        for (name, list) in &side.outline.parameters {
            let path = side.path(name);
            let kind = if list.is_constructor {
                Kind::Class
            } else {
                Kind::Function
            };
            self.set(
                &path,
                release,
                Shown::Object(kind, Some(list.binding_signature())),
            );
        }
    }

    /// Takes from an index of whole releases what hunks seldom show: the signatures and other names of some objects.
    pub fn adopt<'a>(
        &mut self,
        known: &Index,
        apis: impl Iterator<Item = &'a str>,
        release: Release,
    ) {
        let objects: BTreeSet<String> = apis.map(|api| known.canonical(api, release)).collect();
        let names: BTreeSet<&str> = objects
            .iter()
            .map(|object| dotted::last_part(object))
            .collect();
        for path in known
            .paths(release)
            .filter(|path| names.contains(dotted::last_part(path)))
        {
            let Lookup::Present(entry) = known.lookup(path, release) else {
                continue;
            };
            if !objects.contains(&entry.canonical) {
                continue;
            }
            for owner in dotted::owners(path) {
                let Lookup::Present(found) = known.lookup(owner, release) else {
                    continue;
                };
                self.set_unless_shown(owner, release, Shown::Object(found.kind, None));
            }
            let is_definition = entry.canonical == path;
            let shown = if is_definition {
                Shown::Object(entry.kind, entry.signature)
            } else {
                Shown::Alias(entry.canonical)
            };
            self.set(path, release, shown);
        }
    }

    pub fn set(&mut self, path: &str, release: Release, shown: Shown) {
        self.paths
            .entry(path.into())
            .or_default()
            .insert(release, shown);
    }

    fn set_unless_shown(&mut self, path: &str, release: Release, shown: Shown) {
        self.paths
            .entry(path.into())
            .or_default()
            .entry(release)
            .or_insert(shown);
    }

    pub fn get(&self, path: &str, release: Release) -> Option<&Shown> {
        self.paths.get(path)?.get(&release)
    }

    pub fn has(&self, path: &str, release: Release) -> bool {
        self.get(path, release)
            .is_some_and(|shown| *shown != Shown::Gone)
    }

    pub fn lacks(&self, path: &str, release: Release) -> bool {
        dotted::owners(path)
            .chain([path])
            .any(|path| self.get(path, release) == Some(&Shown::Gone))
    }

    /// The shortest public name that a package is shown to give to an object of a private module.
    pub fn public_alias(&self, path: &str, release: Release) -> Option<&str> {
        let is_export = |alias: &str| {
            dotted::is_within(path, dotted::parent(alias)) && dotted::is_public(alias)
        };
        let aliases = self.paths.iter().filter(|(alias, shown)| {
            matches!(shown.get(&release), Some(Shown::Alias(target)) if target == path)
                && is_export(alias)
        });
        aliases
            .map(|(alias, _)| alias.as_str())
            .min_by_key(|alias| alias.len())
    }

    pub fn to_index(&self) -> String {
        let releases: Vec<String> = self.releases.iter().map(Release::to_string).collect();
        let mut text = format!("format 1\nreleases {}\n", releases.join(" "));
        for (path, shown) in &self.paths {
            let rows: Vec<_> = self
                .releases
                .iter()
                .map(|release| (*release, columns(path, shown, *release)))
                .collect();
            let mut ranges = rows
                .chunk_by(|a, b| a.1 == b.1)
                .map(|range| &range[0])
                .peekable();
            while let Some((since, columns)) = ranges.next() {
                let until = ranges
                    .peek()
                    .map(|(next, _)| next.to_string())
                    .unwrap_or_default();
                text.extend(
                    columns
                        .iter()
                        .map(|columns| format!("{path}\t{since}..{until}\t{columns}\n")),
                );
            }
        }
        text
    }
}

/// A name stays as it was last shown, or is as it will first be. A signature holds only where it is shown.
fn columns(path: &str, shown: &BTreeMap<Release, Shown>, release: Release) -> Option<String> {
    let (seen_in, nearest) = shown
        .range(..=release)
        .next_back()
        .or_else(|| shown.first_key_value())?;
    let (kind, detail) = match nearest {
        Shown::Gone => return None,
        Shown::Alias(target) => ("alias", Some(target.clone())),
        Shown::Object(Kind::Module, _) => ("module", None),
        Shown::Object(Kind::Value, _) => ("value", None),
        Shown::Object(kind, signature) => {
            let signature = signature
                .as_ref()
                .filter(|_| *seen_in == release)
                .map(Signature::to_string);
            (
                if *kind == Kind::Class {
                    "class"
                } else {
                    "function"
                },
                signature,
            )
        }
    };
    let flags = [
        (
            "star",
            kind != "module" && !dotted::last_part(path).starts_with('_'),
        ),
        ("partial", kind == "module" || kind == "class"),
        ("tracked", shown.values().any(|shown| *shown == Shown::Gone)),
    ];
    let flags: Vec<&str> = flags
        .into_iter()
        .filter_map(|(flag, is_set)| is_set.then_some(flag))
        .collect();
    let flags = if flags.is_empty() {
        "-".into()
    } else {
        flags.join(",")
    };
    let detail = detail.filter(|detail| !detail.contains(['\t', '\n', '\r']));
    Some(
        [kind.into(), flags]
            .into_iter()
            .chain(detail)
            .collect::<Vec<_>>()
            .join("\t"),
    )
}
