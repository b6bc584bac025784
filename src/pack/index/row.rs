//! One line of the index: what a dotted path is during a range of releases.

use std::fmt;

use crate::base::release::Release;
use crate::base::text::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Module,
    Class,
    Function,
    Value,
}

#[derive(Clone, Copy, Debug)]
pub struct Row<'i> {
    pub path: &'i str,
    pub since: Release,
    /// The first release for which the row no longer holds.
    pub until: Option<Release>,
    pub meaning: Meaning<'i>,
    pub starred: bool,
    /// The module or class may have members that the index does not list.
    pub partial: bool,
    /// A module has this path too, and only an import reaches it. `partial` is then about that module as well.
    pub hides: bool,
    /// The name is absent where it has no row, even from a partial owner.
    pub tracked: bool,
    /// A signature, or empty.
    pub signature: &'i str,
    /// Dotted paths separated by spaces.
    pub bases: &'i str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning<'i> {
    Object(Kind),
    Alias(&'i str),
    Unknown,
}

impl<'i> Row<'i> {
    pub fn parse(line: &'i str) -> Result<Self, String> {
        let mut columns = line.split('\t');
        let [path, range, kind, flags, detail, bases] =
            std::array::from_fn(|_| columns.next().unwrap_or_default());
        if kind.is_empty() || columns.next().is_some() {
            return Err(
                "a line has three to six columns, with tabs between: path, releases, kind, flags, detail, bases".into(),
            );
        }
        let (since, until) = parse_range(range).ok_or_else(|| {
            format!("`{range}` is not a range of releases such as `2.4.0..` or `2.4.0..2.5.0`")
        })?;
        let (meaning, signature) = match kind {
            "module" => (Meaning::Object(Kind::Module), detail),
            "class" => (Meaning::Object(Kind::Class), detail),
            "function" => (Meaning::Object(Kind::Function), detail),
            "value" => (Meaning::Object(Kind::Value), detail),
            "alias" => (Meaning::Alias(detail), ""),
            "unknown" => (Meaning::Unknown, detail),
            _ => {
                return Err(format!(
                    "unknown kind `{kind}`; write module, class, function, value, alias or unknown"
                ));
            }
        };
        let mut row = Self {
            path,
            since,
            until,
            meaning,
            starred: false,
            partial: false,
            hides: false,
            tracked: false,
            signature,
            bases,
        };
        for flag in flags.split(',') {
            match flag {
                "star" => row.starred = true,
                "partial" => row.partial = true,
                "hides" => row.hides = true,
                "tracked" => row.tracked = true,
                "-" | "" => {}
                _ => {
                    return Err(format!(
                        "unknown flag `{flag}`; write star, partial, hides, tracked or -"
                    ));
                }
            }
        }
        Ok(row)
    }

    pub fn columns(&self) -> Columns<'i> {
        let Self {
            meaning,
            starred,
            partial,
            hides,
            signature,
            bases,
            ..
        } = *self;
        Columns {
            meaning,
            starred,
            partial,
            hides,
            signature,
            bases,
        }
    }

    pub fn is_importable(&self) -> bool {
        self.hides || self.meaning == Meaning::Object(Kind::Module)
    }

    pub fn covers(&self, release: Release) -> bool {
        self.since <= release && self.until.is_none_or(|until| release < until)
    }
}

/// A row that borrows nothing, since it knows where its texts lie in the index.
#[derive(Debug)]
pub struct Located {
    bare: Row<'static>,
    /// The path, the target of an alias, the signature and the bases.
    texts: [Span; 4],
}

impl Located {
    pub fn new(row: Row, index: &str) -> Self {
        let (meaning, target) = match row.meaning {
            Meaning::Object(kind) => (Meaning::Object(kind), ""),
            Meaning::Alias(target) => (Meaning::Alias(""), target),
            Meaning::Unknown => (Meaning::Unknown, ""),
        };
        let Row {
            since,
            until,
            starred,
            partial,
            hides,
            tracked,
            ..
        } = row;
        let bare = Row {
            path: "",
            since,
            until,
            meaning,
            starred,
            partial,
            hides,
            tracked,
            signature: "",
            bases: "",
        };
        Self {
            bare,
            texts: [row.path, target, row.signature, row.bases]
                .map(|part| Span::of_part(index, part)),
        }
    }

    pub fn covers(&self, release: Release) -> bool {
        self.bare.covers(release)
    }

    pub fn in_text<'i>(&self, index: &'i str) -> Row<'i> {
        let [path, target, signature, bases] = self.texts.map(|span| span.of(index));
        let meaning = if let Meaning::Alias(_) = self.bare.meaning {
            Meaning::Alias(target)
        } else {
            self.bare.meaning
        };
        Row {
            path,
            meaning,
            signature,
            bases,
            ..self.bare
        }
    }
}

/// What follows the range in a row, to be written.
pub struct Columns<'i> {
    pub meaning: Meaning<'i>,
    pub starred: bool,
    pub partial: bool,
    pub hides: bool,
    pub signature: &'i str,
    pub bases: &'i str,
}

impl fmt::Display for Columns<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (kind, detail) = match self.meaning {
            Meaning::Object(Kind::Module) => ("module", ""),
            Meaning::Object(Kind::Class) => ("class", self.signature),
            Meaning::Object(Kind::Function) => ("function", self.signature),
            Meaning::Object(Kind::Value) => ("value", ""),
            Meaning::Alias(target) => ("alias", target),
            Meaning::Unknown => ("unknown", ""),
        };
        let flags = [
            ("star", self.starred),
            ("partial", self.partial),
            ("hides", self.hides),
        ];
        let flags: Vec<&str> = flags
            .into_iter()
            .filter(|(_, is_set)| *is_set)
            .map(|(flag, _)| flag)
            .collect();
        let flags = if flags.is_empty() {
            "-".into()
        } else {
            flags.join(",")
        };
        out.write_str(
            [kind, &flags, detail, self.bases]
                .join("\t")
                .trim_end_matches(['\t', '-']),
        )
    }
}

fn parse_range(range: &str) -> Option<(Release, Option<Release>)> {
    let (since, until) = range.split_once("..")?;
    let until = if until.is_empty() {
        None
    } else {
        Some(until.parse().ok()?)
    };
    Some((since.parse().ok()?, until))
}

pub fn path_of(line: &str) -> &str {
    &line[..line
        .bytes()
        .position(|byte| byte == b'\t')
        .unwrap_or(line.len())]
}
