//! Runs every signal over some releases.

use rayon::prelude::*;

use super::draft::{self, Draft};
use super::public_surface::Surface;
use super::reading::Reading;
use super::{changes, diff, markers};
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
    let changes = surfaces
        .par_windows(2)
        .flat_map(|pair| changes::between(&pair[0], &pair[1]));
    let edits = readings
        .par_windows(2)
        .flat_map(|pair| diff::edits(&pair[0].source, &pair[1].source, index));
    let mut drafts = markers::drafts(&surfaces);
    drafts.par_extend(changes.chain(edits).map(Draft::from));
    draft::merge(drafts, index)
}
