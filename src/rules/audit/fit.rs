//! Whether a call still fits a signature, and still means the same by it.

use super::standing::History;
use crate::base::release::Release;
use crate::pack::rule::Impact;
use crate::syntax::ast::{Call, Passed};
use crate::syntax::signature::{Parameter, ParameterKind, Signature};

pub struct Misfit<'h> {
    pub impact: Impact,
    /// Completes a sentence that starts with the API's name.
    pub fault: String,
    /// A sentence on what to do, or nothing.
    pub hint: String,
    pub old: &'h Signature,
    pub release: Release,
}

/// How many arguments a call passes by position, and under which keywords the others.
pub struct CallShape<'t> {
    positional: usize,
    keywords: Vec<&'t str>,
    /// No `*` or `**` hides an argument.
    is_complete: bool,
}

enum Fault<'a> {
    TooMany(usize),
    Unknown(&'a str),
    Twice(&'a str),
    Missing(&'a str),
}

fn slots(signature: &Signature) -> &[Parameter] {
    &signature.parameters[..signature
        .parameters
        .partition_point(|parameter| parameter.kind <= ParameterKind::Either)]
}

fn has(signature: &Signature, kind: ParameterKind) -> bool {
    signature
        .parameters
        .iter()
        .any(|parameter| parameter.kind == kind)
}

fn keywords(signature: &Signature) -> impl Iterator<Item = &str> {
    let named = signature
        .parameters
        .iter()
        .filter(|it| matches!(it.kind, ParameterKind::Either | ParameterKind::KeywordOnly));
    named.map(|parameter| parameter.name.as_str())
}

fn required(signature: &Signature) -> impl Iterator<Item = &Parameter> {
    let is_variadic = |kind| {
        matches!(
            kind,
            ParameterKind::VarPositional | ParameterKind::VarKeyword
        )
    };
    signature
        .parameters
        .iter()
        .filter(move |parameter| parameter.default.is_none() && !is_variadic(parameter.kind))
}

/// The first position whose parameter has gone elsewhere or made way for another. A new name alone is no move.
fn first_moved(old: &Signature, new: &Signature) -> Option<usize> {
    if is_renumbered(old, new) {
        return None;
    }
    let is_moved = |(before, after): (&Parameter, &Parameter)| {
        before.name != after.name
            && (new.parameter(&before.name).is_some() || old.parameter(&after.name).is_some())
    };
    slots(old).iter().zip(slots(new)).position(is_moved)
}

/// As from `(axis1, axis2)` to `(axis0, axis1)`, and not to `(axis2, axis1)`.
fn is_renumbered(old: &Signature, new: &Signature) -> bool {
    let stem = |parameter: &Parameter| parameter.name.trim_end_matches(char::is_numeric).to_owned();
    let (before, after) = (slots(old), slots(new));
    before.iter().map(stem).eq(after.iter().map(stem))
        && after
            .iter()
            .any(|parameter| old.parameter(&parameter.name).is_none())
}

impl<'t> CallShape<'t> {
    pub fn of(call: &Call, text: &'t str) -> Self {
        Self {
            positional: call
                .arguments
                .iter()
                .filter(|argument| argument.passed == Passed::Position)
                .count(),
            keywords: call
                .arguments
                .iter()
                .filter_map(|argument| argument.keyword(text))
                .collect(),
            is_complete: !call.unpacks(),
        }
    }

    /// For a call of which other code supplies the rest.
    pub fn keywords_only(self) -> Self {
        Self {
            positional: 0,
            is_complete: false,
            ..self
        }
    }

    fn fault<'a>(&'a self, signature: &'a Signature) -> Option<Fault<'a>> {
        let slots = slots(signature);
        if self.positional > slots.len() && !has(signature, ParameterKind::VarPositional) {
            return Some(Fault::TooMany(slots.len()));
        }
        let is_filled = |name: &str| {
            slots
                .iter()
                .take(self.positional)
                .any(|slot| slot.name == name)
        };
        let by_keyword = self.keywords.iter().find_map(|&keyword| {
            match keywords(signature).any(|name| name == keyword) {
                true => is_filled(keyword).then_some(Fault::Twice(keyword)),
                false => {
                    (!has(signature, ParameterKind::VarKeyword)).then_some(Fault::Unknown(keyword))
                }
            }
        });
        let mut needed = required(signature)
            .map(|parameter| parameter.name.as_str())
            .filter(|_| self.is_complete);
        by_keyword.or_else(|| {
            needed
                .find(|name| !is_filled(name) && !self.keywords.contains(name))
                .map(Fault::Missing)
        })
    }
}

impl History {
    /// Whether every call that ever fitted still does, and means the same: the signature has only grown at its end.
    pub fn suits_all_calls(&self) -> bool {
        let is_same = |(one, other): (&Parameter, &Parameter)| {
            one.name == other.name && one.kind == other.kind
        };
        self.earlier.iter().all(|(old, _)| {
            let is_open =
                has(old, ParameterKind::VarPositional) || has(old, ParameterKind::VarKeyword);
            let (before, now) = (&old.parameters, &self.now.parameters);
            (before.len() == now.len() || before.len() < now.len() && !is_open)
                && before.iter().zip(now).all(is_same)
                && required(&self.now).all(|needed| required(old).any(|it| it.name == needed.name))
        })
    }

    /// The signature that the project was written for, with the release that ended it.
    fn at_start(&self, from: Option<Release>) -> Option<(&Signature, Release)> {
        let from = from?;
        self.earlier
            .iter()
            .rev()
            .find(|(_, ended)| from < *ended)
            .map(|(signature, ended)| (signature, *ended))
    }

    pub fn misfit(&self, shape: &CallShape, from: Option<Release>) -> Option<Misfit<'_>> {
        let Some(fault) = shape.fault(&self.now) else {
            return self.new_meaning(shape, from);
        };
        // A call that never fitted is a mistake of its own, and nothing that a release did.
        let (old, release) = self
            .earlier
            .iter()
            .find(|(old, _)| shape.fault(old).is_none())?;
        let (fault, hint) = match fault {
            Fault::TooMany(most) => (
                format!("takes at most {most} arguments by position"),
                String::new(),
            ),
            Fault::Twice(name) => (
                format!("gets `{name}` both by position and by keyword"),
                String::new(),
            ),
            Fault::Missing(name) => (format!("now needs `{name}`"), String::new()),
            Fault::Unknown(name) => {
                let successor = self
                    .successor(old, name)
                    .map(|new| format!("`{new}=` may have taken its place. "));
                (
                    format!("no longer takes `{name}=`"),
                    successor.unwrap_or_default(),
                )
            }
        };
        Some(Misfit {
            impact: Impact::Breaks,
            fault,
            hint,
            old,
            release: *release,
        })
    }

    /// The new parameter that stands where a lost one stood, or that is spelled most like it.
    fn successor(&self, old: &Signature, lost: &str) -> Option<&str> {
        let is_new = |name: &&str| old.parameter(name).is_none();
        let position = old
            .parameters
            .iter()
            .position(|parameter| parameter.name == lost);
        let in_place = position
            .and_then(|position| slots(&self.now).get(position))
            .map(|parameter| parameter.name.as_str());
        let is_same_shape = slots(old).len() == slots(&self.now).len();
        in_place
            .filter(|name| is_same_shape && is_new(name))
            .or_else(|| {
                keywords(&self.now)
                    .filter(is_new)
                    .find(|name| strsim::jaro_winkler(name, lost) > 0.8)
            })
    }

    fn new_meaning(&self, shape: &CallShape, from: Option<Release>) -> Option<Misfit<'_>> {
        let (old, release) = self
            .at_start(from)
            .filter(|(old, _)| shape.fault(old).is_none())?;
        let (fault, hint) = match first_moved(old, &self.now)
            .filter(|&position| position < shape.positional)
        {
            Some(position) => {
                let (before, after) = (
                    &old.parameters[position].name,
                    &self.now.parameters[position].name,
                );
                let fault = format!(
                    "now takes `{after}` as argument {}, where it took `{before}`",
                    position + 1
                );
                (
                    fault,
                    "Pass that argument and those after it by keyword. ".into(),
                )
            }
            None => {
                let lost = self
                    .swallowed(old)
                    .find(|name| shape.keywords.contains(name))?;
                (
                    format!("no longer has a parameter `{lost}`, and accepts it without a word"),
                    String::new(),
                )
            }
        };
        Some(Misfit {
            impact: Impact::Behaviour,
            fault,
            hint,
            old,
            release,
        })
    }

    /// Lost parameters that `**kwargs` now takes. A function that takes just anything passes them on.
    fn swallowed<'a>(&'a self, old: &'a Signature) -> impl Iterator<Item = &'a str> {
        let swallows = !self.reads_keywords
            && has(&self.now, ParameterKind::VarKeyword)
            && !has(&self.now, ParameterKind::VarPositional);
        keywords(old).filter(move |name| swallows && self.now.parameter(name).is_none())
    }
}
