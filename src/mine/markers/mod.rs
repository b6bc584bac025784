//! The second signal: what the library itself marks as deprecated, followed from release to release.

mod history;
mod substitute;

use std::collections::BTreeMap;

use self::history::{History, Sighting};
use super::dotted::is_public;
use super::draft::Draft;
use super::notices::{Marker, Subject};
use super::public_surface::{Object, Surface};
use crate::pack::index::Kind;

/// `surfaces` are consecutive releases, oldest first.
pub fn drafts(surfaces: &[Surface]) -> Vec<Draft> {
    let mut histories: BTreeMap<(String, Option<&str>), Vec<Sighting>> = BTreeMap::new();
    for (position, surface) in surfaces.iter().enumerate() {
        for marker in surface.reading.iter().flat_map(|reading| &reading.markers) {
            let Some((api, object)) = marked(marker, surface, &surfaces[..position]) else {
                continue;
            };
            histories
                .entry((api, marker.argument()))
                .or_default()
                .push(Sighting {
                    marker,
                    surface,
                    object,
                });
        }
    }
    let mut drafts = Vec::new();
    for ((api, argument), sightings) in &histories {
        drafts.extend(
            History {
                api,
                argument: *argument,
                sightings,
                surfaces,
            }
            .draft(),
        );
    }
    drafts
}

/// The object that a marker is about, and the path by which users know it.
fn marked(marker: &Marker, surface: &Surface, earlier: &[Surface]) -> Option<(String, Object)> {
    let path = &marker.path;
    let holder = match marker.subject {
        Subject::Object | Subject::Argument(_) => {
            let object = surface.objects.get(path)?;
            let is_own_path = object.entry.kind == Kind::Module && is_public(path);
            let api = if is_own_path {
                path
            } else {
                object.paths.first()?
            };
            return Some((api.clone(), object.clone()));
        }
        Subject::DeprecatedPath => surface,
        Subject::ExpiredPath => earlier.last()?,
    };
    if !is_public(path) || holder.lacks(path) {
        return None;
    }
    let object = holder
        .object(path)
        .cloned()
        .unwrap_or_else(|| Object::unknown(path));
    Some((path.clone(), object))
}
