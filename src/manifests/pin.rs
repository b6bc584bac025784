//! One requirement, whatever file it is in.

use pep440_rs::{Version, VersionSpecifiers};

use super::range::{self, Clause, Operator};
use crate::base::release::Release;
use crate::base::text::Span;
use crate::pack::{Distribution, Pack};

pub const PYTHON: &str = "python";

#[derive(Debug)]
pub struct Pin {
    pub subject: Subject,
    pub span: Span,
    pub name: Span,
    pub clauses: Vec<Clause>,
    /// What a first clause would replace.
    pub vacancy: Span,
    /// Pins with the same list and marker are installed together.
    pub list: usize,
    pub marker: String,
    pub has_extras: bool,
    /// It is an argument of a command that installs the newest version allowed, and there a new `>` could redirect.
    pub is_argument: bool,
    /// What to delete to take it out of its list.
    pub removal: Option<Span>,
    pub obstacle: Option<Obstacle>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Subject {
    Library {
        /// The last release under this name, if it is a former one.
        ended: Option<Release>,
        /// Only previews are published under this name.
        is_nightly: bool,
    },
    /// Python, or a package that the library needs.
    Companion(String),
}

/// Why a pin is not a plain requirement.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    Hashes,
    Location,
    Image,
    Locked,
    Build,
    Computed,
    Unparsed,
    /// It stands in the way of a new name only.
    NamedElsewhere,
}

impl Subject {
    fn named(name: &str, distribution: &Distribution) -> Option<Self> {
        let name = Distribution::normal(name);
        let ended = distribution.former.get(&name).copied();
        let is_nightly = distribution.nightly.contains(&name);
        if name == distribution.name || ended.is_some() || is_nightly {
            return Some(Self::Library { ended, is_nightly });
        }
        distribution
            .requires
            .contains_key(&name)
            .then_some(Self::Companion(name))
    }
}

impl Pin {
    /// A pin that allows every version. `source` is a slice of `text`, as in all that follows.
    pub fn new(subject: Subject, text: &str, source: &str) -> Self {
        let span = Span::of_part(text, source);
        Self {
            subject,
            span,
            name: span,
            clauses: Vec::new(),
            vacancy: Span::at(span.end()),
            list: 0,
            marker: String::new(),
            has_extras: false,
            is_argument: false,
            removal: None,
            obstacle: None,
        }
    }

    /// A pin that allows every version, if `source` starts with a name that the pack knows.
    pub fn named(text: &str, source: &str, pack: &Pack) -> Option<Self> {
        let name = source.split(|it: char| !is_name_character(it)).next()?;
        let subject = Subject::named(name, &pack.distribution)?;
        Some(Self {
            name: Span::of_part(text, name),
            ..Self::new(subject, text, source)
        })
    }

    /// The versions of Python that a value such as `>=3.7,<3.9` allows.
    pub fn python(text: &str, range: &str) -> Self {
        Self::new(Subject::Companion(PYTHON.into()), text, range)
            .with_range(text, range)
            .with_any_patch()
    }

    /// Reads a bare version such as `3.9` as all of its patch releases.
    pub fn with_any_patch(self) -> Self {
        Self {
            clauses: self
                .clauses
                .into_iter()
                .map(Clause::with_any_patch)
                .collect(),
            ..self
        }
    }

    /// Reads a requirement of PEP 508, or one of pip's paths and URLs.
    pub fn requirement(text: &str, source: &str, pack: &Pack) -> Option<Self> {
        // The marker is kept as it is written, with the escapes of the string around it.
        let (head, marker) = source.split_once(';').unwrap_or((source, ""));
        let head = head.trim();
        let Some(mut pin) = Self::named(text, head, pack) else {
            return Self::location(text, head, pack);
        };
        pin.marker = marker.replace([' ', '\\'], "").replace('\'', "\"");
        pin.has_extras = head.contains('[');
        let rest = head[pin.name.of(text).len()..].trim_start();
        let extras = rest.strip_prefix('[').and_then(|rest| rest.split_once(']'));
        let versions = extras
            .map_or(rest, |(_, after)| after)
            .trim_matches([' ', '\t', '(', ')']);
        if versions.is_empty() {
            return Some(pin);
        }
        if versions.parse::<VersionSpecifiers>().is_ok() {
            return Some(pin.with_range(text, versions));
        }
        if versions.starts_with('@') {
            pin.clauses = Self::archive(text, head, pack)
                .map(|archive| archive.clauses)
                .unwrap_or_default();
            return Some(pin.held_by(Obstacle::Location));
        }
        if rest.starts_with(['/', '\\']) {
            return Self::location(text, head, pack);
        }
        Some(pin.held_by(Obstacle::Unparsed))
    }

    /// Reads conda's `channel::name=version=build`, where spaces may stand for the equals signs.
    pub fn conda(text: &str, source: &str, pack: &Pack) -> Option<Self> {
        let source = source.rsplit("::").next()?;
        let pin = Self::named(text, source, pack)?;
        let range = source[pin.name.of(text).len()..].trim_start();
        for (at, _) in range.match_indices(['=', ' ']) {
            if range[..at].ends_with(|it: char| it.is_ascii_alphanumeric() || it == '*') {
                return Some(pin.with_range(text, &range[..at]).held_by(Obstacle::Build));
            }
        }
        Some(pin.with_range(text, range))
    }

    /// A path or a URL of a wheel, or one with `#egg=`.
    pub fn location(text: &str, source: &str, pack: &Pack) -> Option<Self> {
        let pin = match Self::archive(text, source, pack) {
            Some(pin) => pin,
            None => Self::named(text, source.split_once("#egg=")?.1, pack)?,
        };
        Some(
            Self {
                span: Span::of_part(text, source),
                ..pin
            }
            .held_by(Obstacle::Location),
        )
    }

    /// The file name of a wheel or a conda package starts with its distribution and its version.
    fn archive(text: &str, location: &str, pack: &Pack) -> Option<Self> {
        let (path, _) = [".whl", ".conda", ".tar.bz2"]
            .iter()
            .find_map(|suffix| location.rsplit_once(suffix))?;
        let file = path.rsplit(['/', '\\', ' ']).next()?;
        let starts_version =
            |&(at, _): &(usize, &str)| !file[at + 1..].starts_with(char::is_alphabetic);
        let (dash, _) = file.match_indices('-').find(starts_version)?;
        let version = file[dash + 1..].split('-').next()?;
        Some(Self::named(text, &file[..dash], pack)?.with_range(text, version))
    }

    pub fn with_range(self, text: &str, range: &str) -> Self {
        let vacancy = Span::of_part(text, range);
        match range::clauses(text, vacancy) {
            Some(clauses) => Self {
                clauses,
                vacancy,
                ..self
            },
            None => self.held_by(Obstacle::Unparsed),
        }
    }

    pub fn held_by(self, obstacle: Obstacle) -> Self {
        Self {
            obstacle: Some(obstacle),
            ..self
        }
    }

    pub fn in_list(self, list: usize) -> Self {
        Self { list, ..self }
    }

    pub fn allows(&self, version: &Version) -> bool {
        self.clauses.iter().all(|clause| clause.allows(version))
    }

    pub fn lower_bound(&self) -> Option<&Clause> {
        self.clauses
            .iter()
            .filter(|clause| clause.is_lower_bound())
            .max_by_key(|clause| &clause.version)
    }

    /// Whether it sets up one environment, as a command or a lock file does, and states no requirement.
    pub fn is_one_environment(&self) -> bool {
        use Obstacle::{Build, Hashes, Image, Location, Locked};
        self.is_argument
            || matches!(
                self.obstacle,
                Some(Build | Hashes | Image | Location | Locked)
            )
    }

    pub fn is_exact(&self) -> bool {
        self.clauses
            .iter()
            .any(|clause| clause.operator == Operator::Exact)
    }
}

pub fn is_name_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || "-_.".contains(character)
}

impl Obstacle {
    /// The cause, the reason and the advice, in which `$pin` is a requirement that would do.
    pub fn explain(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::Hashes => (
                "pin-hashes",
                "its hashes belong to one release",
                "Write $pin, and renew the hashes.",
            ),
            Self::Location => (
                "pin-location",
                "it names a URL or a file",
                "Point it at the new release, or write $pin.",
            ),
            Self::Image => (
                "pin-image",
                "it is the tag of an image",
                "Choose an image that has $pin.",
            ),
            Self::Locked => (
                "pin-locked",
                "a tool writes this file",
                "Lock again, with $pin among the requirements.",
            ),
            Self::Build => (
                "pin-build",
                "its build string belongs to one release",
                "Write $pin, with no build string.",
            ),
            Self::Computed => (
                "pin-computed",
                "the string is computed",
                "Make it come out as $pin.",
            ),
            Self::Unparsed => (
                "pin-unparsed",
                "it is not a plain requirement",
                "Write it as $pin.",
            ),
            Self::NamedElsewhere => (
                "pin-shared-name",
                "other entries depend on its name",
                "Rename it there too, and require $pin.",
            ),
        }
    }
}
