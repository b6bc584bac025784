//! Process-wide settings, judged for each entry point.
//!
//! Each function and module is walked once into a [`summary`]. An [`entry`] point expands summaries into a [`trace`]
//! of writes, [`conflicts`] compares those, and [`judge`] gives each site its verdict.

mod analysis;
mod calls;
mod conflicts;
pub mod effects;
mod entry;
mod expansion;
mod expressions;
pub mod judge;
mod logic;
mod names;
mod outside;
mod processes;
pub mod reads;
pub mod route;
pub mod site;
mod statements;
mod substitution;
mod summary;
mod term;
mod trace;
mod truth;
mod walker;
pub mod watch;
mod witnesses;
mod writers;
