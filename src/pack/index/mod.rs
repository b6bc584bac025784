//! The API index: every known dotted path of a library, per release.
//!
//! The index stays the sorted text that it is on disk, and a lookup is a binary search in it,
//! so its size costs nothing at start-up.

mod row;
mod validate;

use std::borrow::Cow;

use self::row::{Meaning, Row};
use super::error::Fault;
use super::format::check_version;
use super::release::{Release, Releases};
use crate::python::signature::Signature;

/// How many aliases and base classes one lookup may visit, so that a cycle ends.
const MAX_HOPS: usize = 64;

#[derive(Debug)]
pub struct Index {
    text: Cow<'static, str>,
    body_start: usize,
    releases: Releases,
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Module,
    Class,
    Function,
    Value,
}

impl Index {
    /// Reads the header only.
    pub(super) fn open(text: Cow<'static, str>) -> Result<Self, Fault> {
        let mut lines = text.split_inclusive('\n');
        let (first, second) = (lines.next().unwrap_or_default(), lines.next().unwrap_or_default());
        let version = first.strip_prefix("format").and_then(|number| number.trim().parse().ok());
        let version = version.ok_or_else(|| Fault::new(0, "an index starts with the line `format 1`"))?;
        check_version(version).map_err(|cause| Fault::new(0, cause))?;
        let releases = second
            .strip_prefix("releases")
            .and_then(|list| list.split_whitespace().map(|release| release.parse().ok()).collect())
            .and_then(Releases::new)
            .ok_or_else(|| {
                Fault::new(first.len(), "expected the releases, oldest first, as in `releases 1.0.0 1.1.0`")
            })?;
        let body_start = first.len() + second.len();
        Ok(Self { text, body_start, releases })
    }

    pub fn releases(&self) -> &Releases {
        &self.releases
    }

    pub fn lookup(&self, path: &str, release: Release) -> Lookup {
        match self.walk(path, release) {
            Ok(Found { row: row @ Row { meaning: Meaning::Object(kind), .. }, starred }) => {
                let signature = Some(row.signature).filter(|source| !source.is_empty());
                let signature = signature.and_then(|source| Signature::parse(source).ok());
                Lookup::Present(Entry { canonical: row.path.into(), kind, signature, starred })
            }
            Err(Stop { gap: Gap::Absent, end, .. }) => Lookup::Absent { missing: path[..end].into() },
            _ => Lookup::Unknown,
        }
    }

    /// The path with its aliases followed as far as they are known, and the rest appended.
    pub fn canonical(&self, path: &str, release: Release) -> String {
        match self.walk(path, release) {
            Ok(found) => found.row.path.into(),
            Err(stop) => stop.reached + &path[stop.end..],
        }
    }

    fn walk(&self, path: &str, release: Release) -> Result<Found<'_>, Stop> {
        if !self.releases.contains(release) {
            return Err(Stop { gap: Gap::Unknown, reached: String::new(), end: 0 });
        }
        Walk { index: self, release, hops_left: MAX_HOPS }.path(path)
    }

    fn body(&self) -> &str {
        &self.text[self.body_start..]
    }

    /// The rows of exactly this path, for all releases.
    fn rows<'i>(&'i self, path: &str) -> impl Iterator<Item = Row<'i>> {
        let body = self.body();
        // Both bounds are always the start of a line, or the end of the text.
        let (mut low, mut high) = (0, body.len());
        while low < high {
            let middle = low + (high - low) / 2;
            let start = memchr::memrchr(b'\n', &body.as_bytes()[..middle]).map_or(0, |at| at + 1);
            let line = body[start..].split_inclusive('\n').next().unwrap_or_default();
            if row::path_of(line) < path {
                low = start + line.len();
            } else {
                high = start;
            }
        }
        body[low..].lines().take_while(move |line| row::path_of(line) == path).filter_map(|line| Row::parse(line).ok())
    }
}

/// The row that defines an object, and whether the name that led to it is starred.
struct Found<'i> {
    row: Row<'i>,
    starred: bool,
}

/// Where a walk ended early.
struct Stop {
    gap: Gap,
    /// The canonical form of the path up to `end`.
    reached: String,
    /// The end of the part that was not found, in the path that was asked for.
    end: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Gap {
    Absent,
    Unknown,
}

struct Walk<'i> {
    index: &'i Index,
    release: Release,
    hops_left: usize,
}

impl<'i> Walk<'i> {
    fn path(&mut self, path: &str) -> Result<Found<'i>, Stop> {
        let (root, rest) = path.split_once('.').map_or((path, None), |(root, rest)| (root, Some(rest)));
        let mut end = root.len();
        let row = self.row(root).ok_or_else(|| Stop { gap: Gap::Unknown, reached: root.into(), end })?;
        let mut found = self.follow(row).map_err(|stop| Stop { end, ..stop })?;
        for part in rest.into_iter().flat_map(|rest| rest.split('.')) {
            end += 1 + part.len();
            let owner = found.row;
            let row =
                self.member(owner, part).map_err(|gap| Stop { gap, reached: format!("{}.{part}", owner.path), end })?;
            found = self.follow(row).map_err(|stop| Stop { end, ..stop })?;
        }
        Ok(found)
    }

    fn row(&self, path: &str) -> Option<Row<'i>> {
        self.index.rows(path).find(|row| row.covers(self.release))
    }

    fn follow(&mut self, row: Row<'i>) -> Result<Found<'i>, Stop> {
        let defined = match row.meaning {
            Meaning::Object(_) => row,
            Meaning::Alias(target) => self.hop(target)?,
            Meaning::Unknown => return Err(Stop { gap: Gap::Unknown, reached: row.path.into(), end: 0 }),
        };
        Ok(Found { row: defined, starred: row.starred })
    }

    /// Goes to an alias's target or a base class. The name that points there exists, so a miss is never an absence.
    fn hop(&mut self, target: &str) -> Result<Row<'i>, Stop> {
        let unknown = |reached| Stop { gap: Gap::Unknown, reached, end: 0 };
        self.hops_left = self.hops_left.checked_sub(1).ok_or_else(|| unknown(target.into()))?;
        // The target's own row comes first, since a function may hide the module that defines it: `a.f` is `a.f.f`.
        let found = match self.row(target) {
            Some(row) => self.follow(row).map_err(|stop| stop.reached),
            None => self.path(target).map_err(|stop| stop.reached + &target[stop.end..]),
        };
        found.map(|found| found.row).map_err(unknown)
    }

    fn member(&mut self, owner: Row<'i>, name: &str) -> Result<Row<'i>, Gap> {
        let path = format!("{}.{name}", owner.path);
        if let Some(row) = self.row(&path) {
            return Ok(row);
        }
        let lists_all = !owner.partial && matches!(owner.meaning, Meaning::Object(Kind::Module | Kind::Class));
        // A name that is listed for other releases is tracked, even where its owner's listing is partial.
        let mut is_absent = lists_all || self.index.rows(&path).next().is_some();
        for base in owner.bases.split_whitespace() {
            match self.hop(base).map_err(|stop| stop.gap).and_then(|base| self.member(base, name)) {
                Ok(inherited) => return Ok(inherited),
                Err(gap) => is_absent &= gap == Gap::Absent,
            }
        }
        Err(if is_absent { Gap::Absent } else { Gap::Unknown })
    }
}
