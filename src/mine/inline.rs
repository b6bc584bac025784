//! Makes a fix of a body that only forwards.

use super::candidate::{ArgumentProposal, Confidence, Proposal};
use super::code::forward::{Callee, Forward, ForwardedArgument, Piece};
use super::dotted::{is_public, last_part, mentions, parent};
use super::parameter::is_named;
use super::public_surface::{Object, Surface};
use crate::syntax::signature::{Parameter, ParameterKind, Signature};

pub(super) const RISK: &str = "the old code only called the new name, but that may have changed, be overridden, or be wrapped";

pub struct Inliner<'s> {
    pub api: &'s str,
    pub object: &'s Object,
    /// The last release that has the forwarding body.
    pub old: &'s Surface<'s>,
    /// The release that removed it, or `old` again.
    pub new: &'s Surface<'s>,
    /// The names that a deprecation notice recommends.
    pub recommended: &'s [String],
}

/// A name that the body uses, as users of the new release reach it.
struct Target {
    path: String,
    signature: Option<Signature>,
    /// It has the same code in both releases.
    is_kept: bool,
}

impl Inliner<'_> {
    pub fn fix(&self) -> Option<(Proposal, Confidence)> {
        self.forwarded().or_else(|| {
            // A longer body is no fix unless the library points to it, or a run shows that it holds.
            let replace = self.body()?;
            let mut recommended = self.recommended.iter().map(|name| last_part(name));
            let is_recommended = recommended.any(|name| mentions(&replace, name));
            is_recommended.then(|| (Proposal::Call { replace }, Confidence::Risk(RISK.into())))
        })
    }

    /// The old body as a template, if all that it names is still public.
    pub fn body(&self) -> Option<String> {
        let definition = self.old.definition(&self.object.entry.canonical)?;
        let pieces = definition.body.as_ref()?;
        let mut parameters = self.object.entry.signature.as_ref()?.parameters.iter();
        let is_used =
            |it: &Parameter| is_named(it) && pieces.contains(&Piece::Parameter(it.name.clone()));
        parameters.all(is_used).then_some(())?;
        self.template("", pieces)
    }

    fn forwarded(&self) -> Option<(Proposal, Confidence)> {
        let forward = self
            .old
            .definition(&self.object.entry.canonical)?
            .forward
            .as_ref()?;
        let target = match &forward.callee {
            Callee::Name(path) => self.target(path)?,
            Callee::Member(name) => self.member(name)?,
        };
        let proposal = self.proposal(forward, &target)?;
        // A subclass may override a method, and the names among the arguments may have changed.
        let mut pieces = forward
            .arguments
            .iter()
            .flatten()
            .flat_map(|argument| &argument.value);
        let is_shown = forward.is_exact
            && target.is_kept
            && target.signature.is_some()
            && !self.object.is_member
            && pieces.all(|piece| self.keeps_meaning(piece));
        Some((
            proposal,
            if is_shown {
                Confidence::Shown
            } else {
                Confidence::Risk(RISK.into())
            },
        ))
    }

    fn proposal(&self, forward: &Forward, target: &Target) -> Option<Proposal> {
        let is_member = matches!(forward.callee, Callee::Member(_));
        let Some(arguments) = &forward.arguments else {
            return is_member.then(|| Proposal::Rename {
                to: target.path.clone(),
            });
        };
        let signature = self.object.entry.signature.as_ref()?;
        if is_member == self.object.is_member
            && let Some(edits) = self.renamed_parameters(signature, arguments, target)
        {
            let to = target.path.clone();
            return Some(if edits.is_empty() {
                Proposal::Rename { to }
            } else {
                Proposal::Arguments {
                    rename: Some(to),
                    edits,
                }
            });
        }
        for parameter in &signature.parameters {
            let own = Piece::Parameter(parameter.name.clone());
            let is_used = arguments
                .iter()
                .any(|argument| argument.value.contains(&own));
            if !is_named(parameter) || (parameter.default.is_none() && !is_used) {
                return None;
            }
        }
        let mut written = Vec::new();
        for argument in arguments {
            written.push(self.template(&argument.prefix, &argument.value)?);
        }
        let callee = if is_member {
            format!("$self.{}", last_part(&target.path))
        } else {
            target.path.clone()
        };
        Some(Proposal::Call {
            replace: format!("{callee}({})", written.join(", ")),
        })
    }

    /// The keywords that differ, if the body passes each parameter on as it is, and so every old call fits the target.
    fn renamed_parameters(
        &self,
        old: &Signature,
        arguments: &[ForwardedArgument],
        target: &Target,
    ) -> Option<Vec<ArgumentProposal>> {
        if arguments.len() != old.parameters.len() {
            return None;
        }
        let mut edits = Vec::new();
        for (position, parameter) in old.parameters.iter().enumerate() {
            let own = [Piece::Parameter(parameter.name.clone())];
            let place = arguments
                .iter()
                .position(|argument| argument.value == own)?;
            let prefix = arguments[place].prefix.as_str();
            let keyword = match (parameter.kind, prefix) {
                (ParameterKind::VarPositional, "*") if place == position => continue,
                (ParameterKind::VarKeyword, "**") => continue,
                (ParameterKind::VarPositional | ParameterKind::VarKeyword, _) => return None,
                (_, "") if place == position => None,
                _ => Some(prefix.strip_suffix('=')?),
            };
            let Some(new) = &target.signature else {
                // Without a signature, only the library's word shows that the defaults agree.
                let is_recommended = self
                    .recommended
                    .iter()
                    .any(|name| last_part(name) == last_part(&target.path));
                let is_plain = parameter.default.is_none() && keyword.is_none();
                if (is_plain || is_recommended)
                    && keyword.is_none_or(|keyword| keyword == parameter.name)
                {
                    continue;
                }
                return None;
            };
            let heir = heir(parameter, position, keyword, new)?;
            if heir.name != parameter.name && parameter.kind != ParameterKind::PositionalOnly {
                edits.push(ArgumentProposal::Rename {
                    from: parameter.name.clone(),
                    to: heir.name.clone(),
                });
            }
        }
        Some(edits)
    }

    fn template(&self, prefix: &str, pieces: &[Piece]) -> Option<String> {
        let mut text = prefix.to_owned();
        for piece in pieces {
            match piece {
                Piece::Code(code) => text += code,
                Piece::Parameter(name) => text.extend(["$", name]),
                Piece::Receiver => text += "$self",
                Piece::Name(path) => text += &self.target(path)?.path,
            }
        }
        Some(text)
    }

    fn keeps_meaning(&self, piece: &Piece) -> bool {
        match piece {
            Piece::Name(path) => self.target(path).is_some_and(|target| target.is_kept),
            _ => true,
        }
    }

    fn target(&self, written: &str) -> Option<Target> {
        let Some(object) = self.old.object(written) else {
            let path = self.old.index.canonical(written, self.old.release);
            return self.old.depends_on(&path).then_some(Target {
                path,
                signature: None,
                is_kept: false,
            });
        };
        if object.entry.canonical == self.object.entry.canonical {
            return None;
        }
        let mut surviving = object
            .paths
            .iter()
            .filter(|path| self.new.object(path).is_some());
        let namesake = surviving
            .clone()
            .find(|path| last_part(path) == last_part(written));
        self.surviving(namesake.or_else(|| surviving.next())?)
    }

    fn member(&self, name: &str) -> Option<Target> {
        let path = format!("{}.{name}", parent(self.api));
        if !is_public(&path) || path == self.api {
            return None;
        }
        self.surviving(&path)
    }

    /// The body was written for the old signature, so the new release must still have that.
    fn surviving(&self, path: &str) -> Option<Target> {
        let (before, after) = (self.old.object(path)?, self.new.object(path)?);
        let is_kept =
            self.old.release == self.new.release || self.new.has_same_code(after, self.old, before);
        let signature = before.entry.signature.clone();
        let still_fits = match (&signature, &after.entry.signature) {
            (Some(old), Some(new)) => old
                .parameters
                .iter()
                .all(|parameter| new.accepts(&parameter.name)),
            _ => true,
        };
        still_fits.then(|| Target {
            path: path.into(),
            signature,
            is_kept,
        })
    }
}

/// The parameter of the target that gets the value, if it can be passed in the same ways and has the same default.
fn heir<'s>(
    old: &Parameter,
    position: usize,
    keyword: Option<&str>,
    new: &'s Signature,
) -> Option<&'s Parameter> {
    let there = new.parameters.get(position);
    let heir = keyword
        .map_or(there, |keyword| new.parameter(keyword))
        .filter(|heir| is_named(heir))?;
    let keeps_position = old.kind == ParameterKind::KeywordOnly
        || (there == Some(heir) && heir.kind <= ParameterKind::Either);
    let keeps_keyword =
        old.kind == ParameterKind::PositionalOnly || heir.kind != ParameterKind::PositionalOnly;
    let keeps_default = old.default.is_none() || old.default == heir.default;
    (keeps_position && keeps_keyword && keeps_default).then_some(heir)
}
