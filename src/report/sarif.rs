//! The result as a SARIF 2.1.0 log.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde_json::{Value, json};
use serde_sarif::sarif::{
    self, Artifact, ArtifactChange, ArtifactContent, ArtifactLocation, Fix, Invocation, Location,
    Message, MultiformatMessageString, Notification, NotificationLevel, PhysicalLocation,
    PropertyBag, Region, Replacement, ReportingConfiguration, ReportingDescriptor,
    ResultColumnKind, ResultLevel, Run, Sarif, Tool, ToolComponent, Version,
};

use super::annotation::{describe, open_sites};
use super::json::escape_commands;
use super::{FileReport, Report, Site, uri};
use crate::base::text::{Edit, Span};
use crate::pack::rule::{ENGINE_RULES, Impact};
use crate::project::codec::Codec;
use crate::project::document::codec_of;

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
/// How many bytes the copies of one file's fix may take. Without a bound, the log would grow quadratically.
const MAX_REPEATED_FIX: usize = 32 << 10;

pub fn render(report: &Report) -> serde_json::Result<String> {
    let sites: Vec<Site> = open_sites(report).collect();
    let (mut artifacts, mut results) = (Vec::new(), Vec::new());
    for sites in sites.chunk_by(|a, b| std::ptr::eq(a.file, b.file)) {
        artifacts.extend(artifact(sites[0].file));
        results.extend(results_of_file(sites, report)?);
    }
    let plan = report.plan;
    let range = [
        ("library", json!(plan.pack.library)),
        ("from", json!(plan.from)),
        ("to", json!(plan.to)),
    ];
    let run = Run::builder()
        .tool(tool(&sites, report))
        .invocations([invocation(report)])
        .column_kind(ResultColumnKind::UnicodeCodePoints.to_string())
        .newline_sequences(["\r\n", "\n", "\r"].map(String::from))
        .default_encoding("UTF-8")
        .artifacts(artifacts)
        .results(results)
        .properties(bag(range))
        .build();
    let log = Sarif::builder()
        .schema(SCHEMA)
        .version(Version::V2_1_0.to_string())
        .runs([run])
        .build();
    let json = escape_commands(&serde_json::to_string_pretty(&log)?);
    // GitHub's runner obeys `##[` anywhere in a line, and the log may be printed in a job.
    Ok(json.replace("##[", "##\\u005b") + "\n")
}

fn tool(sites: &[Site], report: &Report) -> Tool {
    let mut gravest: BTreeMap<&str, Impact> = BTreeMap::new();
    for finding in sites.iter().map(|site| site.finding) {
        let impact = gravest.entry(&finding.rule).or_insert(finding.impact);
        *impact = finding.impact.max(*impact);
    }
    let rules: Vec<_> = gravest
        .into_iter()
        .map(|(id, impact)| rule(id, impact, report))
        .collect();
    let driver = ToolComponent::builder()
        .name(env!("CARGO_PKG_NAME"))
        .version(env!("CARGO_PKG_VERSION"));
    Tool::from(driver.rules(rules).build())
}

fn invocation(report: &Report) -> Invocation {
    let mut notifications = Vec::new();
    for error in &report.errors {
        let text = message(&format!("{}\nhelp: {}", error.message, error.help));
        let level = NotificationLevel::Error.to_string();
        notifications.push(Notification::builder().level(level).message(text).build());
    }
    Invocation::builder()
        .execution_successful(report.errors.is_empty())
        .tool_execution_notifications(notifications)
        .build()
}

fn rule(id: &str, impact: Impact, report: &Report) -> ReportingDescriptor {
    let (summary, advice) = match report.plan.pack.any_rule(id) {
        Some(rule) => (rule.summary.as_str(), rule.advice.as_str()),
        None => {
            let summary = ENGINE_RULES
                .iter()
                .find(|(known, _)| *known == id)
                .map_or(id, |(_, summary)| summary);
            (summary, "Each finding gives its reason and what to do.")
        }
    };
    let summary = MultiformatMessageString::from(&escaped(summary));
    ReportingDescriptor::builder()
        .id(id)
        .short_description(summary.clone())
        .full_description(summary)
        .help(&escaped(advice))
        .default_configuration(
            ReportingConfiguration::builder()
                .level(level(impact).to_string())
                .build(),
        )
        .build()
}

fn level(impact: Impact) -> ResultLevel {
    match impact {
        Impact::Breaks | Impact::Unchecked => ResultLevel::Error,
        Impact::Behaviour => ResultLevel::Warning,
        Impact::Deprecated => ResultLevel::Note,
    }
}

/// A file needs an entry only to name its encoding, without which a fix could not be applied.
fn artifact(file: &FileReport) -> Option<Artifact> {
    let registered_name = match codec_of(&file.text).filter(|codec| *codec != Codec::UTF_8)? {
        Codec::Ascii => "US-ASCII",
        Codec::Latin1 => "ISO-8859-1",
        Codec::Web(encoding) => encoding.name(),
    };
    Some(
        Artifact::builder()
            .location(artifact_location(&file.name))
            .encoding(registered_name)
            .build(),
    )
}

/// The edits of a file depend on each other, so they are one fix that its fixable results share.
fn results_of_file(sites: &[Site], report: &Report) -> serde_json::Result<Vec<sarif::Result>> {
    let mut results: Vec<_> = sites.iter().map(|&site| result(site, report)).collect();
    let Some(fix) = fix(sites) else {
        return Ok(results);
    };
    let mut carriers: Vec<usize> = (0..sites.len())
        .filter(|&at| sites[at].left().is_none())
        .collect();
    if carriers
        .len()
        .saturating_mul(serde_json::to_string(&fix)?.len())
        > MAX_REPEATED_FIX
    {
        carriers.truncate(1);
    }
    for at in carriers {
        results[at].fixes = Some(vec![fix.clone()]);
    }
    Ok(results)
}

fn result(site: Site, report: &Report) -> sarif::Result {
    let finding = site.finding;
    let status = match site.left() {
        None => "fixable",
        Some(_) if site.has_unsafe_fix() => "unsafe-fix",
        Some(_) => "manual",
    };
    let mut properties = vec![
        ("api", json!(finding.api)),
        ("impact", json!(finding.impact.as_str())),
        ("status", json!(status)),
    ];
    if let Some(left) = site.left() {
        properties.push(("cause", json!(left.cause)));
    }
    let mut text = describe(site, report);
    let mut region = region(site.file, site.span);
    if let Some((cell, line)) = site.cell().zip(site.json_line()) {
        text = format!("cell {cell}, line {}: {text}", site.line());
        region = Region::builder().start_line(line as i64).build();
        properties.extend([("cell", json!(cell)), ("cellLine", json!(site.line()))]);
    }
    let mut result = sarif::Result::builder()
        .rule_id(&finding.rule)
        .level(level(finding.impact))
        .message(message(&text))
        .locations([location(&site.file.name, region)])
        .properties(bag(properties))
        .build();
    if let Some(place) = &finding.related {
        let region = Region::builder()
            .start_line(report.related.line_in_file(place) as i64)
            .build();
        let mut related = location(&place.path, region);
        related.message = Some(message("this keeps it from being fixed"));
        result.related_locations = Some(vec![related]);
    }
    result
}

/// The fixes of one file's sites together.
fn fix(sites: &[Site]) -> Option<Fix> {
    let file = sites.first()?.file;
    let fixable = sites.iter().filter(|site| site.left().is_none());
    let edits: BTreeSet<&Edit> = fixable.flat_map(|site| &site.finding.fix).collect();
    // A notebook's edits are those of its cells, and not of its JSON.
    if edits.is_empty() || !file.file_lines.is_empty() {
        return None;
    }
    let mut replacements = Vec::new();
    for edit in edits {
        let inserted = ArtifactContent::builder().text(&edit.text).build();
        let deleted = region(file, edit.span);
        replacements.push(
            Replacement::builder()
                .deleted_region(deleted)
                .inserted_content(inserted)
                .build(),
        );
    }
    let change = ArtifactChange::builder()
        .artifact_location(artifact_location(&file.name))
        .replacements(replacements);
    let description = message(
        "Make all of msmigrate's changes to this file. \
         Apply this once, and with the fixes of the other files, on which it can depend.",
    );
    Some(
        Fix::builder()
            .description(description)
            .artifact_changes([change.build()])
            .build(),
    )
}

fn location(name: &str, region: Region) -> Location {
    let physical = PhysicalLocation::builder()
        .artifact_location(artifact_location(name))
        .region(region);
    Location::builder()
        .physical_location(physical.build())
        .build()
}

fn region(file: &FileReport, span: Span) -> Region {
    let (line, column) = file.position(span.start());
    let (end_line, end_column) = file.position(span.end().max(span.start()));
    Region::builder()
        .start_line(line as i64)
        .start_column(column as i64)
        .end_line(end_line as i64)
        .end_column(end_column as i64)
        .build()
}

fn artifact_location(name: &str) -> ArtifactLocation {
    if Path::new(name).is_absolute() {
        let uri = uri::file_uri(&name.replace(std::path::MAIN_SEPARATOR, "/"));
        return ArtifactLocation::builder().uri(uri).build();
    }
    ArtifactLocation::builder()
        .uri(uri::percent_encoded(name))
        .uri_base_id("%SRCROOT%")
        .build()
}

fn bag(properties: impl IntoIterator<Item = (&'static str, Value)>) -> PropertyBag {
    let properties: BTreeMap<String, Value> = properties
        .into_iter()
        .map(|(key, value)| (key.into(), value))
        .collect();
    PropertyBag::builder()
        .additional_properties(properties)
        .build()
}

fn message(text: &str) -> Message {
    Message::builder().text(escaped(text)).build()
}

/// In SARIF's text, braces make a placeholder and square brackets a link.
fn escaped(text: &str) -> String {
    let text = text
        .replace('\\', "\\\\")
        .replace('[', "\\[")
        .replace(']', "\\]");
    text.replace('{', "{{").replace('}', "}}")
}
