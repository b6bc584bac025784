//! Runs every signal over some releases.

use super::draft::{self, Draft};
use super::public_surface::Surface;
use super::reading::Reading;
use super::{changes, diff, markers};
use crate::base::parallel;
use crate::pack::index::Index;

/// `readings` are in order, and all in `index`.
pub fn drafts(index: &Index, readings: &[Reading]) -> Vec<Draft> {
    let (Some(first), Some(last)) = (readings.first(), readings.last()) else {
        return Vec::new();
    };
    // The index may know releases between those that are given, and then it tells which one made a change.
    let mut surfaces = Vec::new();
    for release in index.releases().iter() {
        if first.source.release <= release && release <= last.source.release {
            let reading = readings
                .iter()
                .find(|reading| reading.source.release == release);
            surfaces.push(Surface::new(index, release, reading));
        }
    }
    let mut found = parallel::times(surfaces.len().saturating_sub(1), |old| {
        changes::between(&surfaces[old], &surfaces[old + 1])
    });
    for pair in readings.windows(2) {
        found.push(diff::edits(side(&pair[0]), side(&pair[1]), index));
    }
    let mut drafts = markers::drafts(&surfaces);
    drafts.extend(found.into_iter().flatten().map(Draft::from));
    draft::merge(drafts, index)
}

fn side(reading: &Reading) -> diff::Side<'_> {
    diff::Side {
        source: &reading.source,
        aliases: &reading.aliases,
    }
}
