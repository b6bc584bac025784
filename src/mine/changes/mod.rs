//! The first signal: what differs between the surfaces of two consecutive releases.

mod bodies;
mod moves;
pub mod parameters;

use super::candidate::Candidate;
use super::public_surface::Surface;

pub fn between(old: &Surface, new: &Surface) -> Vec<Candidate> {
    let (mut candidates, parameters) = rayon::join(|| moves::between(old, new), || parameters::between(old, new));
    candidates.extend(parameters);
    candidates
}
