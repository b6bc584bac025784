//! `Pipfile.lock`.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::base::text::Span;
use crate::manifests::pin::{Obstacle, Pin};
use crate::pack::Pack;
use crate::syntax::parse::SyntaxError;

/// By category, then by name. The strings are parts of the text, which gives their places.
type Categories<'t> = BTreeMap<&'t str, BTreeMap<&'t str, &'t RawValue>>;

#[derive(Deserialize)]
struct Package<'t> {
    version: &'t str,
}

pub fn lock(text: &str, pack: &Pack) -> Result<Vec<Pin>, SyntaxError> {
    let categories: Categories = serde_json::from_str(text.trim_start_matches('\u{feff}'))
        .map_err(|error| SyntaxError {
            span: Span::at(0),
            cause: format!("it is not a lock file of pipenv: {error}"),
        })?;
    let mut pins = Vec::new();
    for (name, entry) in categories.values().flatten() {
        let Some(pin) = Pin::named(text, name, pack) else {
            continue;
        };
        pins.push(match serde_json::from_str::<Package>(entry.get()) {
            Ok(package) => pin
                .with_range(text, package.version)
                .held_by(Obstacle::Locked),
            Err(_) => pin.held_by(Obstacle::Location),
        });
    }
    Ok(pins)
}
