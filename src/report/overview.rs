//! The work for each later release, as a table or as JSON.

use std::collections::BTreeMap;

use serde::Serialize;

use super::style::{self, paint};
use super::words::visible;
use crate::base::release::Release;
use crate::engine::overview::{Overview, Row};
use crate::pack::Pack;
use crate::pack::rule::Impact;

const FORMAT_VERSION: u32 = 1;
const IMPACTS: [Impact; 4] = [
    Impact::Breaks,
    Impact::Unchecked,
    Impact::Behaviour,
    Impact::Deprecated,
];

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    library: &'a str,
    from: Option<Release>,
    releases: Vec<Entry>,
}

#[derive(Serialize)]
struct Entry {
    release: Release,
    fixed: usize,
    left_by_impact: BTreeMap<&'static str, usize>,
    python: Option<String>,
}

pub fn table(overview: &Overview, pack: &Pack) -> String {
    let name = visible(&pack.name);
    if overview.rows.is_empty() {
        return format!("No known release of {name} is later than the project's.\n");
    }
    let start = overview
        .start
        .map(|start| format!(" from {start}"))
        .unwrap_or_default();
    let mut out =
        format!("{name}{start}: what a run would fix, and what it would leave to you\n\n");
    let impacts = IMPACTS
        .map(|impact| format!("{:>12}", impact.as_str()))
        .concat();
    out += &(paint(
        style::BOLD,
        &format!("{:8}{:>8}{impacts}  Python", "release", "fixes"),
    ) + "\n");
    for row in &overview.rows {
        let left = IMPACTS
            .map(|impact| format!("{:>12}", left(row, impact)))
            .concat();
        let python = python(row, pack).unwrap_or("-".into());
        out += &format!(
            "{:8}{:>8}{left}  {python}\n",
            row.release.to_string(),
            row.fixes
        );
    }
    if overview.start.is_none() {
        out += "\nChanges of meaning are not all counted: give `--from`, the release that the project runs on now.\n";
    }
    out + "\nThe rows above the last are estimates. `msmigrate --to V --dry-run` shows one release in full.\n"
}

pub fn json(overview: &Overview, pack: &Pack) -> serde_json::Result<String> {
    let mut releases = Vec::new();
    for row in &overview.rows {
        let left_by_impact = IMPACTS
            .map(|impact| (impact.as_str(), left(row, impact)))
            .into();
        releases.push(Entry {
            release: row.release,
            fixed: row.fixes,
            left_by_impact,
            python: python(row, pack),
        });
    }
    let document = Document {
        version: FORMAT_VERSION,
        library: &pack.library,
        from: overview.start,
        releases,
    };
    Ok(serde_json::to_string_pretty(&document)? + "\n")
}

fn left(row: &Row, impact: Impact) -> usize {
    row.left.get(&impact).copied().unwrap_or(0)
}

fn python(row: &Row, pack: &Pack) -> Option<String> {
    Some(
        pack.distribution
            .needs("python", row.release)?
            .to_string()
            .replace(' ', ""),
    )
}
