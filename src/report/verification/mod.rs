//! What `msmigrate verify` has found, as text, as JSON and as a page.

mod chart;
pub mod json;
pub mod page;
mod sentences;
pub mod text;

pub(super) use sentences::sampling;
