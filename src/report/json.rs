//! The result as one JSON object.

use std::collections::BTreeMap;

use serde::Serialize;

use super::summary::Totals;
use super::words::is_command;
use super::{Mode, Report, Site};
use crate::base::release::Release;
use crate::rules::finding::Status;

/// Goes up when a key goes or changes its meaning, not when one is added.
const FORMAT_VERSION: u32 = 1;

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    library: &'a str,
    from: Option<Release>,
    to: Release,
    mode: &'static str,
    summary: Summary<'a>,
    changed_files: Vec<&'a str>,
    findings: Vec<Finding<'a>>,
    notes: &'a [String],
    errors: Vec<&'a str>,
}

#[derive(Serialize)]
struct Summary<'a> {
    files_checked: usize,
    files_changed: usize,
    fixed: usize,
    left: usize,
    unsafe_fixes: usize,
    skipped_meanings: usize,
    fixed_by_rule: BTreeMap<&'a str, usize>,
    left_by_impact: BTreeMap<&'static str, usize>,
}

#[derive(Serialize)]
struct Finding<'a> {
    rule: &'a str,
    api: &'a str,
    path: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    cell: Option<usize>,
    line: usize,
    column: usize,
    message: &'a str,
    impact: &'static str,
    status: &'static str,
    #[serde(flatten)]
    left: Option<Left<'a>>,
}

#[derive(Serialize)]
struct Left<'a> {
    cause: &'a str,
    reason: &'a str,
    advice: &'a str,
}

pub fn render(report: &Report) -> serde_json::Result<String> {
    let totals = Totals::of(report);
    let document = Document {
        version: FORMAT_VERSION,
        library: &report.plan.pack.library,
        from: report.plan.from,
        to: report.plan.to,
        mode: match report.mode {
            Mode::Write => "write",
            Mode::DryRun => "dry-run",
            Mode::Check => "check",
        },
        summary: Summary {
            files_checked: report.checked,
            files_changed: totals.changed,
            fixed: totals.fixed(),
            left: totals.left(),
            unsafe_fixes: totals.unsafe_fixes,
            skipped_meanings: report.plan.skipped_meanings,
            left_by_impact: totals
                .left_by_impact
                .iter()
                .map(|(impact, count)| (impact.as_str(), *count))
                .collect(),
            fixed_by_rule: totals.fixed_by_rule,
        },
        changed_files: report.changed().map(|file| file.name.as_str()).collect(),
        findings: report.sites().map(finding).collect(),
        notes: &report.notes,
        errors: report
            .errors
            .iter()
            .map(|error| error.message.as_str())
            .collect(),
    };
    Ok(escape_commands(&serde_json::to_string_pretty(&document)?) + "\n")
}

fn finding(site: Site) -> Finding {
    let finding = site.finding;
    Finding {
        rule: &finding.rule,
        api: &finding.api,
        path: &site.file.name,
        cell: site.cell(),
        line: site.line(),
        column: site.column(),
        message: &finding.message,
        impact: finding.impact.as_str(),
        status: match finding.status {
            Status::Fixed => "fixed",
            Status::UnsafeFix(_) => "unsafe-fix",
            Status::Manual(_) => "manual",
        },
        left: site.left().map(|left| Left {
            cause: left.cause,
            reason: &left.reason,
            advice: &left.advice,
        }),
    }
}

/// JSON itself escapes only the control characters below a space.
pub(super) fn escape_commands(json: &str) -> String {
    let mut escaped = String::with_capacity(json.len());
    for character in json.chars() {
        if character > ' ' && is_command(character) {
            escaped += &format!("\\u{:04x}", u32::from(character));
        } else {
            escaped.push(character);
        }
    }
    escaped
}
