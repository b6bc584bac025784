//! The releases that commands name outside an installer's arguments: in an image's tag, a URL, or a variable.

use super::requirements::lines;
use crate::base::release::Release;
use crate::base::text::Span;
use crate::manifests::pin::{Obstacle, PYTHON, Pin, Subject};
use crate::pack::Pack;

/// Adds those in `span` that none of `pins` covers. They are only ever reported.
pub fn add(pins: &mut Vec<Pin>, text: &str, span: Span, pack: &Pack) {
    let part = span.of(text);
    if !pack.distribution.is_named_in(part) && !part.contains("python:") {
        return;
    }
    for line in lines(part) {
        for word in line
            .split(|character: char| character.is_whitespace() || "\"'`;|&()".contains(character))
        {
            let place = Span::of_part(text, word);
            if pins
                .iter()
                .any(|pin| pin.span.start() < place.end() && place.start() < pin.span.end())
            {
                continue;
            }
            let pin = wheel(text, word, pack)
                .or_else(|| image(text, word, pack))
                .or_else(|| stray(text, word, pack));
            pins.extend(pin.map(|pin| pin.in_list(place.start())));
        }
    }
}

/// One with a pattern for its version takes whatever is there.
fn wheel(text: &str, word: &str, pack: &Pack) -> Option<Pin> {
    let location = word.rsplit('=').next()?;
    Pin::location(text, location, pack)
        .filter(|pin| !pin.clauses.is_empty() || location.contains("://"))
}

/// `registry/library-gpu:2.4.0`, `toolkit:library_2.4.0-py39`, or `python:3.9-slim`.
fn image(text: &str, word: &str, pack: &Pack) -> Option<Pin> {
    let image = word.rsplit('=').next()?;
    let (repository, tag) = image.rsplit('/').next()?.split_once(':')?;
    if repository == PYTHON {
        let version = leading_version(tag)?;
        return Some(Pin {
            span: Span::of_part(text, image),
            ..Pin::python(text, version)
        });
    }
    let name = &pack.distribution.name;
    let after_name = match tag.to_ascii_lowercase().find(name) {
        Some(at) => tag[at + name.len()..].trim_start_matches(['-', '_']),
        None if pack.distribution.is_named_in(repository) => tag,
        None => return None,
    };
    let version = leading_version(after_name.trim_start_matches(['v', 'r']))?;
    // Some images are numbered by another product's releases.
    let major = version.parse::<Release>().ok()?.major;
    pack.index
        .releases()
        .iter()
        .find(|known| known.major == major)?;
    let subject = Subject::Library {
        ended: None,
        is_nightly: false,
    };
    let pin = Pin::new(subject, text, image)
        .with_range(text, version)
        .with_any_patch();
    Some(pin.held_by(Obstacle::Image))
}

fn leading_version(tag: &str) -> Option<&str> {
    let version = tag
        .split(|character: char| !character.is_ascii_digit() && character != '.')
        .next()?;
    Some(version.trim_end_matches('.')).filter(|version| version.contains('.'))
}

/// A requirement on the library that no installer is seen to get, as in `PACKAGES="name==1.0"`.
fn stray(text: &str, word: &str, pack: &Pack) -> Option<Pin> {
    let value = word.split_once('=').map_or(word, |(_, value)| value);
    let pin = [word, value]
        .into_iter()
        .find_map(|source| Pin::requirement(text, source, pack))?;
    let is_pin = matches!(pin.subject, Subject::Library { .. }) && !pin.clauses.is_empty();
    is_pin.then(|| pin.held_by(Obstacle::Unparsed))
}
