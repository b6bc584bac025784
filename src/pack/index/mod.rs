//! The API index: every known dotted path of a library, per release.
//!
//! The index stays the sorted text that it is on disk, and a lookup is a binary search in it,
//! so its size costs nothing at start-up.

pub mod row;
mod table;
mod validate;
mod walk;

use std::borrow::Cow;
use std::cell::RefCell;

use rustc_hash::FxHashMap;

pub use self::row::Kind;
use self::row::{Meaning, Row};
use self::table::Table;
use self::walk::{Found, Gap, Stop, Walk};
use super::error::Fault;
use super::spelling::check_version;
use crate::base::memo::Memo;
use crate::base::release::{Release, Releases};
use crate::syntax::signature::Signature;

#[derive(Debug)]
pub struct Index {
    table: Table,
    releases: Releases,
    derivations: Memo<bool>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Lookup {
    Present(Entry),
    /// `missing` is the path as it was asked for, up to its first missing part.
    Absent {
        missing: String,
    },
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// The path at which the object is defined.
    pub canonical: String,
    pub kind: Kind,
    /// For a class, that of its constructor.
    pub signature: Option<Signature>,
    /// Whether a star import of the path's parent brings the name.
    pub starred: bool,
}

impl Index {
    /// Reads and checks the text of an `index.txt`.
    pub fn parse(text: String) -> Result<Self, super::error::PackError> {
        let text = if text.contains('\r') {
            text.replace("\r\n", "\n")
        } else {
            text
        };
        let locate = |fault: Fault| fault.locate("index.txt", &text);
        let index = Self::open(text.clone().into()).map_err(locate)?;
        index.validate().map_err(locate)?;
        Ok(index)
    }

    /// Reads the header only.
    pub(super) fn open(text: Cow<'static, str>) -> Result<Self, Fault> {
        let mut lines = text.split_inclusive('\n');
        let (first, second) = (
            lines.next().unwrap_or_default(),
            lines.next().unwrap_or_default(),
        );
        let version = first
            .strip_prefix("format")
            .and_then(|number| number.trim().parse().ok());
        let version =
            version.ok_or_else(|| Fault::new(0, "an index starts with the line `format 1`"))?;
        check_version(version).map_err(|cause| Fault::new(0, cause))?;
        let releases = second
            .strip_prefix("releases")
            .and_then(|list| {
                list.split_whitespace()
                    .map(|release| release.parse().ok())
                    .collect()
            })
            .and_then(Releases::new)
            .ok_or_else(|| {
                Fault::new(
                    first.len(),
                    "expected the releases, oldest first, as in `releases 1.0.0 1.1.0`",
                )
            })?;
        let body_start = first.len() + second.len();
        Ok(Self {
            table: Table::new(text, body_start),
            releases,
            derivations: Memo::default(),
        })
    }

    pub fn releases(&self) -> &Releases {
        &self.releases
    }

    /// `path` is read as a chain of attributes, in which a submodule counts as one.
    pub fn lookup(&self, path: &str, release: Release) -> Lookup {
        answer(path, self.walk(path, release))
    }

    /// `module` is found by its file, as `from module import name` finds it. `rest`, which may be empty, is then read
    /// as attributes.
    pub fn lookup_imported(&self, module: &str, rest: &str, release: Release) -> Lookup {
        if !self.releases.contains(release) {
            return Lookup::Unknown;
        }
        let path = if rest.is_empty() {
            module.into()
        } else {
            format!("{module}.{rest}")
        };
        answer(
            &path,
            Walk::new(&self.table, release).imported(module, rest),
        )
    }

    pub fn signature(&self, path: &str, release: Release) -> Option<Signature> {
        match self.lookup(path, release) {
            Lookup::Present(entry) => entry.signature,
            Lookup::Absent { .. } | Lookup::Unknown => None,
        }
    }

    /// As [`Self::lookup_imported`], but only the text of a signature.
    pub fn imported_signature(&self, module: &str, rest: &str, release: Release) -> Option<&str> {
        let Found { row, .. } = Walk::new(&self.table, release)
            .imported(module, rest)
            .ok()?;
        matches!(row.meaning, Meaning::Object(_)).then_some(row.signature)
    }

    /// `path` is read as a chain of attributes or, failing that, as an import of its last part.
    pub fn lookup_either_way(&self, path: &str, release: Release) -> Lookup {
        match (self.lookup(path, release), path.rsplit_once('.')) {
            (Lookup::Absent { .. }, Some((module, name))) => {
                self.lookup_imported(module, name, release)
            }
            (found, _) => found,
        }
    }

    /// `path` is read as the place of a definition, so a module counts even where a namesake hides it.
    pub fn lookup_defined(&self, path: &str, release: Release) -> Lookup {
        match self.lookup(path, release) {
            found @ Lookup::Present(_) => found,
            found if !self.releases.contains(release) => found,
            _ => answer(
                path,
                Walk::new(&self.table, release).through_hidden().path(path),
            ),
        }
    }

    /// The names directly below a module or class, sorted, without those that a class inherits.
    pub fn members(&self, path: &str, release: Release) -> Vec<String> {
        let Ok(owner) = self.walk(path, release) else {
            return Vec::new();
        };
        let prefix = format!("{}.", owner.row.path);
        let (mut members, mut lines) = (Vec::new(), self.table.lines_from(&prefix));
        while let Some(line) = lines.next().filter(|line| line.starts_with(&prefix)) {
            let name = row::path_of(&line[prefix.len()..]);
            match name.split_once('.') {
                // A slash sorts right after the dot.
                Some((member, _)) => lines = self.table.lines_from(&format!("{prefix}{member}/")),
                None => members.extend(
                    Row::parse(line)
                        .is_ok_and(|row| row.covers(release))
                        .then(|| name.into()),
                ),
            }
        }
        members
    }

    /// What a name is in the newest release up to `until` that has it, and that release.
    pub fn last_seen(&self, path: &str, until: Release) -> Option<(Kind, Release)> {
        self.releases
            .iter()
            .rev()
            .filter(|&release| release <= until)
            .find_map(|release| match self.walk(path, release).ok()?.row.meaning {
                Meaning::Object(kind) => Some((kind, release)),
                _ => None,
            })
    }

    /// The canonical paths of a class and of its bases at any depth.
    pub fn ancestors(&self, class: &str, release: Release) -> Vec<&str> {
        let (mut found, mut pending) = (Vec::new(), vec![class]);
        while let Some(next) = pending.pop() {
            if let Ok(Found { row, .. }) =
                Walk::new(&self.table, release).through_hidden().path(next)
                && !found.contains(&row.path)
            {
                found.push(row.path);
                pending.extend(row.bases.split_whitespace());
            }
        }
        found
    }

    /// Whether a class is `base`, or has it among its bases at any depth.
    pub fn derives(&self, class: &str, base: &str, release: Release) -> bool {
        let derives = || {
            let base = self.canonical(base, release);
            self.ancestors(class, release).contains(&base.as_str())
        };
        *self
            .derivations
            .get(&format!("{class} {base} {release}"), derives)
    }

    /// The members of a class, by its canonical path, that had a line before `release` which no longer holds there.
    pub fn changed_members(&self, class: &str, release: Release) -> Vec<&str> {
        let prefix = format!("{class}.");
        let rows = self
            .table
            .lines_from(&prefix)
            .take_while(|line| line.starts_with(&prefix))
            .flat_map(Row::parse);
        let ended = rows.filter(|row| {
            matches!(row.meaning, Meaning::Object(Kind::Function | Kind::Value))
                && row.until.is_some_and(|until| until <= release)
        });
        ended
            .map(|row| &row.path[prefix.len()..])
            .filter(|name| !name.starts_with('_'))
            .collect()
    }

    /// Whether a path is that of a member of a class.
    pub fn is_member(&self, path: &str, release: Release) -> bool {
        path.rsplit_once('.')
            .is_some_and(|(owner, _)| self.is_class(owner, release))
    }

    pub fn is_class(&self, path: &str, release: Release) -> bool {
        self.walk(path, release)
            .is_ok_and(|found| found.row.meaning == Meaning::Object(Kind::Class))
    }

    /// Every path that has a row for this release, sorted.
    pub fn paths(&self, release: Release) -> impl Iterator<Item = &str> {
        self.all_rows()
            .filter(move |row| row.covers(release))
            .map(|row| row.path)
    }

    pub fn all_rows(&self) -> impl Iterator<Item = Row<'_>> {
        self.table
            .body()
            .lines()
            .filter_map(|line| Row::parse(line).ok())
    }

    /// The path with its aliases followed as far as they are known, and the rest appended. It may be the path of an
    /// import or a chain of attributes.
    pub fn canonical(&self, path: &str, release: Release) -> String {
        if !self.releases.contains(release) {
            return path.into();
        }
        match Walk::new(&self.table, release).through_hidden().path(path) {
            Ok(found) => found.row.path.into(),
            Err(stop) => stop.reached + &path[stop.end..],
        }
    }

    fn walk(&self, path: &str, release: Release) -> Result<Found<'_>, Stop> {
        if !self.releases.contains(release) {
            return Err(Stop {
                gap: Gap::Unknown,
                reached: String::new(),
                end: 0,
            });
        }
        Walk::new(&self.table, release).path(path)
    }
}

fn answer(path: &str, outcome: Result<Found, Stop>) -> Lookup {
    match outcome {
        Ok(Found {
            row:
                row @ Row {
                    meaning: Meaning::Object(kind),
                    ..
                },
            starred,
            ..
        }) => Lookup::Present(Entry {
            canonical: row.path.into(),
            kind,
            signature: signature(row.signature),
            starred,
        }),
        Err(Stop {
            gap: Gap::Absent,
            end,
            ..
        }) => Lookup::Absent {
            missing: path[..end].into(),
        },
        _ => Lookup::Unknown,
    }
}

/// A project asks for the same few functions again and again, and each would cost a parse.
fn signature(source: &str) -> Option<Signature> {
    thread_local!(static PARSED: RefCell<FxHashMap<String, Option<Signature>>> = RefCell::default());
    if source.is_empty() {
        return None;
    }
    PARSED.with_borrow_mut(|parsed| {
        parsed
            .entry(source.into())
            .or_insert_with(|| Signature::parse(source).ok())
            .clone()
    })
}
