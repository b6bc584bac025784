//! Facts across files: who imports whom, what a module re-exports, and verdicts on settings.

pub mod sources;
