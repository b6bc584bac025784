//! What every layer needs: spans and edits, files, releases.

pub mod memo;
pub mod release;
pub mod revision;
pub mod sources;
pub mod text;
