//! Runs every signal over the sources of some releases.

use rayon::prelude::*;

use super::distribution::Distribution;
use super::draft::Draft;
use super::public_surface::Surface;
use super::{changes, diff, markers};
use crate::pack::index::Index;

/// `sources` are in order, and all in `index`.
pub fn drafts(index: &Index, sources: &[Distribution]) -> Vec<Draft> {
    let Some((first, last)) = sources.first().zip(sources.last()) else { return Vec::new() };
    // The index may know releases between those that are given, and then it tells which one made a change.
    let releases = index.releases().iter().filter(|release| (first.release..=last.release).contains(release));
    let surface = |release| Surface::new(index, release, sources.iter().find(|source| source.release == release));
    let surfaces: Vec<Surface> = releases.map(surface).collect();
    let changes = surfaces.par_windows(2).flat_map(|pair| changes::between(&pair[0], &pair[1]));
    let edits = sources.par_windows(2).flat_map(|pair| diff::edits(&pair[0], &pair[1], index));
    let mut drafts = markers::drafts(&surfaces);
    drafts.par_extend(changes.chain(edits).map(Draft::from));
    drafts
}
