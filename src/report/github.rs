//! The result as workflow commands, which GitHub Actions shows as annotations.

use std::cmp::Reverse;

use super::annotation::{describe, open_sites};
use super::words::visible;
use super::{Report, Site};
use crate::pack::rule::Impact;

pub fn render(report: &Report) -> String {
    let errors = report.errors.iter().map(|error| {
        format!(
            "::error title=msmigrate::{}\n",
            data(&format!("{}\nhelp: {}", error.message, error.help))
        )
    });
    // GitHub shows only the first few, so the gravest lead, and among them those that need a person.
    let mut sites: Vec<Site> = open_sites(report).collect();
    sites.sort_by_key(|site| (Reverse(site.finding.impact), site.left().is_none()));
    errors
        .chain(sites.into_iter().map(|site| command(site, report)))
        .collect()
}

fn command(site: Site, report: &Report) -> String {
    let finding = site.finding;
    let (line, (end_line, end_column)) = (site.line(), site.end());
    // The runner takes columns only within one line.
    let (line, end_line, columns) = match site.json_line() {
        Some(line) => (line, line, String::new()),
        None if line == end_line => (
            line,
            line,
            format!(",col={},endColumn={end_column}", site.column()),
        ),
        None => (line, end_line, String::new()),
    };
    let title = format!("msmigrate {} ({})", finding.rule, finding.impact.as_str());
    // The job's log shows the message alone, so it repeats the place.
    let message = format!("{}: {}", site.location(), describe(site, report));
    format!(
        "::{} file={},line={line},endLine={end_line}{columns},title={}::{}\n",
        level(finding.impact),
        property(&site.file.name),
        property(&title),
        data(&message),
    )
}

fn level(impact: Impact) -> &'static str {
    match impact {
        Impact::Breaks | Impact::Unchecked => "error",
        Impact::Behaviour => "warning",
        Impact::Deprecated => "notice",
    }
}

fn data(text: &str) -> String {
    visible(
        &text
            .replace('%', "%25")
            .replace('\r', "%0D")
            .replace('\n', "%0A"),
    )
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}

/// Puts a backslash into whatever the runner would obey: `::` after a line's indentation, and `##[` anywhere.
pub fn without_commands(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    let (mut is_indentation, mut hashes) = (true, 0);
    for character in text.chars() {
        if (character == ':' && is_indentation) || (character == '[' && hashes >= 2) {
            plain.push('\\');
        }
        plain.push(character);
        // The runner's comparisons may pass over invisible characters, so only a plain one ends a match.
        if character.is_ascii() || character.is_alphanumeric() {
            is_indentation =
                matches!(character, '\n' | '\r') || (is_indentation && character.is_whitespace());
            hashes = if character == '#' { hashes + 1 } else { 0 };
        }
    }
    plain
}
