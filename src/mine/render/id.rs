//! Ids that a reader can guess, and that the same change gets whenever it is mined.

use crate::mine::candidate::Candidate;
use crate::mine::dotted::{last_part, parent};
use crate::mine::draft::Aspect;
use crate::mine::public_surface::entry;
use crate::pack::index::Index;

pub fn of(candidate: &Candidate, index: &Index) -> String {
    let api = &candidate.api;
    let name = last_part(api);
    // `Add` and `add` would have the same words.
    let twin = format!("{}.{}", parent(api), words(name).join("_"));
    let has_twin = twin != *api
        && index
            .releases()
            .iter()
            .any(|release| entry(index, &twin, release).is_some());
    let aspect = match candidate.aspect(index) {
        Aspect::Object if candidate.opt_in => "discouraged".into(),
        Aspect::Object => "retired".into(),
        Aspect::Path(_) => "path".into(),
        Aspect::Keyword(keyword) => keyword,
        Aspect::Signature(release) => format!("arguments {}", release.short()),
        Aspect::Behaviour(release) => format!("behaviour {}", release.short()),
        Aspect::Defaults(release) => format!("defaults {}", release.short()),
    };
    let path = api.split_once('.').map_or(name, |(_, below)| below);
    words(&format!(
        "{path} {} {aspect}",
        if has_twin { "class" } else { "" }
    ))
    .join("-")
}

fn words(text: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut previous = ' ';
    for character in text.chars() {
        if character.is_ascii_uppercase() && previous.is_ascii_lowercase() {
            spaced.push(' ');
        }
        spaced.push(if character.is_ascii_alphanumeric() {
            character.to_ascii_lowercase()
        } else {
            ' '
        });
        previous = character;
    }
    spaced.split_whitespace().map(String::from).collect()
}
