//! The TOML files of a pack, read into its types. Every fault keeps its place in the file.

mod action;
mod class;
mod condition;
mod fields;
mod hazard;
mod lower;
mod manifest;
pub(super) mod review;
mod rule;
mod setting;
mod subject;
mod tables;

pub(super) use self::fields::Context;
pub(super) use self::manifest::{Manifest, manifest};
pub(super) use self::rule::{check_links, rule_file, rules};
pub(super) use self::tables::RuleFile;
