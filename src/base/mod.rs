//! What every layer needs: spans and edits, files, releases, and the reasons why a fix is left.

pub mod blame;
pub mod diff;
pub mod memo;
pub mod observations;
pub mod obstacle;
pub mod parallel;
pub mod release;
pub mod revision;
pub mod sources;
pub mod text;
