//! What the source of one release says is deprecated, gone or moved.

pub mod documented;
mod marker;
mod prose;
mod scan;
mod tables;
mod warnings;

pub use marker::{Marker, Subject};
pub use prose::{Wording, says_deprecated};
pub use scan::markers;
pub use warnings::is_warning;
