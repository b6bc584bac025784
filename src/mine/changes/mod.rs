//! The first signal: what differs between the surfaces of two consecutive releases.

pub mod defaults;
mod moves;
pub mod parameters;
mod signatures;

use super::candidate::Candidate;
use super::public_surface::Surface;

pub fn between(old: &Surface, new: &Surface) -> Vec<Candidate> {
    let mut candidates = moves::between(old, new);
    candidates.extend(signatures::between(old, new));
    candidates
}
