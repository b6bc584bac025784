//! Follows a dotted path through aliases and base classes.

use super::row::{Kind, Meaning, Row};
use super::table::Table;
use crate::base::release::Release;

/// How many aliases and base classes one lookup may visit, so that a cycle ends.
const MAX_HOPS: usize = 64;

/// The row that defines an object, and whether the name that led to it is starred.
pub struct Found<'i> {
    pub row: Row<'i>,
    pub starred: bool,
    /// The module that this name hides.
    hidden: Option<&'i str>,
}

/// Where a walk ended early.
pub struct Stop {
    pub gap: Gap,
    /// The canonical form of the path up to `end`.
    pub reached: String,
    /// The end of the part that was not found, in the path that was asked for.
    pub end: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Gap {
    Absent,
    Unknown,
}

pub struct Walk<'i> {
    table: &'i Table,
    release: Release,
    hops_left: usize,
    /// Whether a path may lead through a module that a name hides, as an import does.
    sees_hidden: bool,
}

impl<'i> Walk<'i> {
    pub fn new(table: &'i Table, release: Release) -> Self {
        Self {
            table,
            release,
            hops_left: MAX_HOPS,
            sees_hidden: false,
        }
    }

    pub fn through_hidden(self) -> Self {
        Self {
            sees_hidden: true,
            ..self
        }
    }

    pub fn path(&mut self, path: &str) -> Result<Found<'i>, Stop> {
        let (root, rest) = path.split_once('.').unwrap_or((path, ""));
        let found = self.root(root)?;
        self.attributes(found, root.len(), rest)
    }

    pub fn imported(&mut self, module: &str, rest: &str) -> Result<Found<'i>, Stop> {
        let root = module.split('.').next().unwrap_or(module);
        let mut found = self.root(root)?;
        let mut end = root.len();
        for part in module.split('.').skip(1) {
            end += 1 + part.len();
            let path = [found.row.path, ".", part].concat();
            found = self.submodule(found.row, &path).map_err(|gap| Stop {
                gap,
                reached: path.clone(),
                end,
            })?;
        }
        self.attributes(found, end, rest)
    }

    fn submodule(&mut self, package: Row<'i>, path: &str) -> Result<Found<'i>, Gap> {
        let row = self.row(path);
        match row.map(|row| (row, row.meaning)) {
            Some((_, Meaning::Unknown)) => Err(Gap::Unknown),
            Some((row, Meaning::Object(Kind::Module))) => Ok(Found {
                row,
                starred: row.starred,
                hidden: None,
            }),
            Some((row, _)) if row.hides => {
                let row = Row {
                    meaning: Meaning::Object(Kind::Module),
                    signature: "",
                    bases: "",
                    ..row
                };
                Ok(Found {
                    row,
                    starred: false,
                    hidden: None,
                })
            }
            // Compiled or computed code can register modules that have no file. One that has a file in another
            // release is not of that sort.
            _ if package.partial && !self.table.rows(path).any(|row| row.is_importable()) => {
                Err(Gap::Unknown)
            }
            _ => Err(Gap::Absent),
        }
    }

    fn root(&mut self, name: &str) -> Result<Found<'i>, Stop> {
        let end = name.len();
        let row = self.row(name).ok_or_else(|| Stop {
            gap: Gap::Unknown,
            reached: name.into(),
            end,
        })?;
        self.follow(row).map_err(|stop| Stop { end, ..stop })
    }

    /// `end` is where the path that led to `found` ends.
    fn attributes(
        &mut self,
        mut found: Found<'i>,
        mut end: usize,
        names: &str,
    ) -> Result<Found<'i>, Stop> {
        for part in names.split_terminator('.') {
            end += 1 + part.len();
            let owner = found.row;
            let hidden = found
                .hidden
                .and_then(|module| self.row(&format!("{module}.{part}")));
            let row = match (hidden, owner.meaning) {
                (Some(row), _) if self.sees_hidden => Ok(row),
                (Some(_), Meaning::Object(Kind::Function)) => Err(Gap::Absent),
                _ => self.member(owner, part),
            };
            let row = row.map_err(|gap| Stop {
                gap,
                reached: format!("{}.{part}", owner.path),
                end,
            })?;
            found = self.follow(row).map_err(|stop| Stop { end, ..stop })?;
        }
        Ok(found)
    }

    fn row(&self, path: &str) -> Option<Row<'i>> {
        self.table.row(path, self.release)
    }

    fn follow(&mut self, row: Row<'i>) -> Result<Found<'i>, Stop> {
        let defined = match row.meaning {
            Meaning::Object(_) => row,
            Meaning::Alias(target) => self.hop(target)?,
            Meaning::Unknown => {
                return Err(Stop {
                    gap: Gap::Unknown,
                    reached: row.path.into(),
                    end: 0,
                });
            }
        };
        Ok(Found {
            row: defined,
            starred: row.starred,
            hidden: row.hides.then_some(row.path),
        })
    }

    /// Goes to an alias's target or a base class. The name that points there exists, so a miss is never an absence.
    fn hop(&mut self, target: &str) -> Result<Row<'i>, Stop> {
        let unknown = |reached| Stop {
            gap: Gap::Unknown,
            reached,
            end: 0,
        };
        self.hops_left = self
            .hops_left
            .checked_sub(1)
            .ok_or_else(|| unknown(target.into()))?;
        // The target's own row comes first, since a function may hide the module that defines it: `a.f` is `a.f.f`.
        let found = match self.row(target) {
            Some(row) => self.follow(row).map_err(|stop| stop.reached),
            None => self
                .path(target)
                .map_err(|stop| stop.reached + &target[stop.end..]),
        };
        found.map(|found| found.row).map_err(unknown)
    }

    fn member(&mut self, owner: Row<'i>, name: &str) -> Result<Row<'i>, Gap> {
        let path = [owner.path, ".", name].concat();
        if !matches!(owner.meaning, Meaning::Object(Kind::Module | Kind::Class)) {
            return Err(Gap::Unknown);
        }
        if let Some(row) = self.row(&path) {
            return Ok(row);
        }
        // Python itself gives every module and class special names, and methods give their class private ones.
        let is_special = match owner.meaning {
            Meaning::Object(Kind::Class) => name.starts_with('_') || name == "mro",
            _ => name.starts_with("__") && name.ends_with("__"),
        };
        let mut is_absent =
            !owner.partial && !is_special || self.table.rows(&path).any(|row| row.tracked);
        for base in owner.bases.split_whitespace() {
            match self
                .hop(base)
                .map_err(|stop| stop.gap)
                .and_then(|base| self.member(base, name))
            {
                Ok(inherited) => return Ok(inherited),
                Err(gap) => is_absent &= gap == Gap::Absent,
            }
        }
        Err(if is_absent { Gap::Absent } else { Gap::Unknown })
    }
}
