//! One requirement on the library, whatever file it is in.

use pep_508::Spec;

use super::range::{self, Clause, Operator, span_of};
use crate::base::release::Release;
use crate::base::text::Span;
use crate::pack::{Distribution, Pack};

#[derive(Debug)]
pub struct Pin {
    pub span: Span,
    pub name: Span,
    /// The last release under this name, if it is a former one.
    pub ended: Option<Release>,
    pub clauses: Vec<Clause>,
    /// What a first clause would replace.
    pub vacancy: Span,
    /// Pins with the same list and marker are installed together.
    pub list: usize,
    pub marker: String,
    pub has_extras: bool,
    /// What to delete to take it out of its list.
    pub removal: Option<Span>,
    pub obstacle: Option<Obstacle>,
}

/// Why a pin is not a plain requirement.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    Hashes,
    Location,
    Locked,
    Build,
    Computed,
    Unparsed,
    /// It stands in the way of a new name only.
    NamedElsewhere,
}

impl Pin {
    /// A pin that allows every version, if `source`, a slice of `text`, starts with a name of the library.
    pub fn named(text: &str, source: &str, pack: &Pack) -> Option<Self> {
        let name = source.split(|it: char| !it.is_ascii_alphanumeric() && !"-_.".contains(it)).next()?;
        let normal = Distribution::normal(name);
        let ended = pack.distribution.former.get(&normal).copied();
        (ended.is_some() || normal == pack.distribution.name).then(|| Self {
            span: span_of(text, source),
            name: span_of(text, name),
            ended,
            clauses: Vec::new(),
            vacancy: Span::at(span_of(text, source).end()),
            list: 0,
            marker: String::new(),
            has_extras: false,
            removal: None,
            obstacle: None,
        })
    }

    /// Reads a requirement of PEP 508, or one of pip's paths and URLs.
    pub fn requirement(text: &str, source: &str, pack: &Pack) -> Option<Self> {
        // The marker is kept as it is written, with the escapes of the string around it.
        let (head, marker) = source.split_once(';').unwrap_or((source, ""));
        let head = head.trim();
        let Some(mut pin) = Self::named(text, head, pack) else { return Self::location(text, head, pack) };
        pin.marker = marker.replace([' ', '\\'], "").replace('\'', "\"");
        pin.has_extras = head.contains('[');
        let rest = head[pin.name.of(text).len()..].trim_start();
        let versions = rest.split_once(']').map_or(rest, |(_, after)| after).trim_matches([' ', '\t', '(', ')']);
        Some(match pep_508::parse(head).map(|dependency| dependency.spec) {
            Ok(None) => pin,
            Ok(Some(Spec::Version(_))) => pin.with_range(text, versions),
            _ if versions.starts_with('@') => {
                Self { clauses: wheel(text, head, pack).map(|it| it.clauses).unwrap_or_default(), ..pin }
                    .held_by(Obstacle::Location)
            }
            _ if rest.starts_with(['/', '\\']) => return Self::location(text, head, pack),
            _ => pin.held_by(Obstacle::Unparsed),
        })
    }

    fn location(text: &str, source: &str, pack: &Pack) -> Option<Self> {
        let egg = || Self::named(text, source.split_once("#egg=")?.1, pack);
        let pin = wheel(text, source, pack).or_else(egg)?;
        Some(Self { span: span_of(text, source), ..pin }.held_by(Obstacle::Location))
    }

    pub fn with_range(self, text: &str, range: &str) -> Self {
        let vacancy = span_of(text, range);
        match range::clauses(text, vacancy) {
            Some(clauses) => Self { clauses, vacancy, ..self },
            None => self.held_by(Obstacle::Unparsed),
        }
    }

    pub fn held_by(self, obstacle: Obstacle) -> Self {
        Self { obstacle: Some(obstacle), ..self }
    }

    pub fn allows(&self, release: Release) -> bool {
        self.clauses.iter().all(|clause| clause.allows(release))
    }

    pub fn lower_bound(&self) -> Option<&Clause> {
        self.clauses.iter().filter(|clause| clause.is_lower_bound()).max_by_key(|clause| &clause.version)
    }

    pub fn is_exact(&self) -> bool {
        self.clauses.iter().any(|clause| clause.operator == Operator::Exact)
    }
}

/// A wheel's file name starts with its distribution and its version.
fn wheel(text: &str, location: &str, pack: &Pack) -> Option<Pin> {
    let file = location.split_once(".whl")?.0.rsplit(['/', '\\', ' ']).next()?;
    let mut parts = file.split('-');
    Some(Pin::named(text, parts.next()?, pack)?.with_range(text, parts.next()?))
}
