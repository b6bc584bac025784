//! The second signal: what the library itself marks as deprecated, followed from release to release.

mod history;
mod settings;
mod substitute;

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use self::history::{History, Sighting};
use super::candidate::Signal;
use super::dotted::{is_public, last_part, owners};
use super::draft::Draft;
use super::notices::{Marker, Subject};
use super::public_surface::{Object, Surface};
use crate::pack::index::Kind;

/// `surfaces` are consecutive releases, oldest first.
pub fn drafts(surfaces: &[Surface]) -> Vec<Draft> {
    let mut histories: BTreeMap<(String, Option<&str>), Vec<Sighting>> = BTreeMap::new();
    for (position, surface) in surfaces.iter().enumerate() {
        for marker in surface.reading.iter().flat_map(|reading| &reading.markers) {
            if let Some((api, object)) = marked(marker, surface, &surfaces[..position]) {
                let history = histories.entry((api, marker.argument())).or_default();
                history.push(Sighting {
                    marker,
                    surface,
                    object,
                });
            }
        }
    }
    let mut drafts = Vec::new();
    for ((api, argument), sightings) in &histories {
        let history = History {
            api,
            argument: *argument,
            sightings,
            surfaces,
        };
        drafts.extend(
            history
                .draft()
                .into_iter()
                .flat_map(|draft| settings::refine(draft, &history)),
        );
    }
    without_moved_along(drafts)
}

/// Where a package moves with all its modules, its own rule says it all.
fn without_moved_along(mut drafts: Vec<Draft>) -> Vec<Draft> {
    let mut moves = FxHashMap::default();
    for Draft { candidate, .. } in &drafts {
        if candidate
            .evidence
            .iter()
            .any(|it| it.signal == Signal::MovedModule.as_str())
        {
            moves.extend(
                candidate
                    .target()
                    .map(|to| (candidate.api.clone(), to.to_owned())),
            );
        }
    }
    drafts.retain(|Draft { candidate, .. }| {
        let api = &candidate.api;
        let along = |owner: &str| Some(format!("{}{}", moves.get(owner)?, &api[owner.len()..]));
        !owners(api)
            .filter_map(along)
            .any(|to| moves.get(api) == Some(&to))
    });
    drafts
}

/// The object that a marker is about, and the path by which users know it.
fn marked(marker: &Marker, surface: &Surface, earlier: &[Surface]) -> Option<(String, Object)> {
    let path = &marker.path;
    match marker.subject {
        Subject::Object | Subject::Argument(_) | Subject::IgnoredArgument(_) => {
            defined(path, surface)
        }
        Subject::DeprecatedPath if marker.signal == Signal::MovedModule => moved(path, surface),
        Subject::DeprecatedPath => reached(path, surface),
        Subject::ExpiredPath => earlier.last().and_then(|holder| reached(path, holder)),
    }
}

fn defined(path: &str, surface: &Surface) -> Option<(String, Object)> {
    let object = surface.objects.get(path)?;
    let is_own_path = object.entry.kind == Kind::Module && is_public(path);
    let api = if is_own_path {
        path
    } else {
        object.paths.first()?
    };
    Some((api.into(), object.clone()))
}

fn reached(path: &str, holder: &Surface) -> Option<(String, Object)> {
    if !is_public(path) || holder.lacks(path) {
        return None;
    }
    let object = holder.object(path).cloned();
    Some((path.into(), object.unwrap_or_else(|| Object::unknown(path))))
}

/// Even a private module counts, since the library has left it behind for its users.
/// Where a member has the module's own name and hides it, only imports reach the module, and so that member counts.
fn moved(path: &str, surface: &Surface) -> Option<(String, Object)> {
    let member = format!("{path}.{}", last_part(path));
    let api = match surface.object(path) {
        Some(object) if object.entry.kind == Kind::Module => path,
        _ => &member,
    };
    Some((api.into(), surface.object(api)?.clone()))
}
