//! The result as a SARIF 2.1.0 log.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::{Value, json};

use super::annotation::{describe, level, open_sites};
use super::json::escape_commands;
use super::{FileReport, Report, Site};
use crate::base::text::Edit;
use crate::pack::rule::{ENGINE_RULES, Impact};
use crate::project::codec::Codec;
use crate::project::document::codec_of;

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
/// How many bytes the copies of one file's fix may take. Without a bound, the log would grow quadratically.
const MAX_REPEATED_FIX: usize = 32 << 10;

pub fn render(report: &Report) -> String {
    let sites: Vec<Site> = open_sites(report).collect();
    let files: Vec<&[Site]> = sites.chunk_by(|a, b| std::ptr::eq(a.file, b.file)).collect();
    let mut gravest: BTreeMap<&str, Impact> = BTreeMap::new();
    for finding in sites.iter().map(|site| site.finding) {
        let impact = gravest.entry(&finding.rule).or_insert(finding.impact);
        *impact = finding.impact.max(*impact);
    }
    let notifications = report.errors.iter().map(
        |error| json!({ "level": "error", "message": message(&format!("{}\nhelp: {}", error.message, error.help)) }),
    );
    let log = json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": env!("CARGO_PKG_NAME"),
                "version": env!("CARGO_PKG_VERSION"),
                "rules": Value::from_iter(gravest.iter().map(|(id, impact)| rule(id, *impact, report))),
            } },
            "invocations": [{
                "executionSuccessful": report.errors.is_empty(),
                "toolExecutionNotifications": Value::from_iter(notifications),
            }],
            "columnKind": "unicodeCodePoints",
            "newlineSequences": ["\r\n", "\n", "\r"],
            "defaultEncoding": "UTF-8",
            "artifacts": Value::from_iter(files.iter().filter_map(|sites| artifact(sites.first()?.file))),
            "results": Value::from_iter(files.iter().flat_map(|sites| results(sites, report))),
            "properties": { "library": report.plan.pack.library, "from": report.plan.from, "to": report.plan.to },
        }],
    });
    // GitHub's runner obeys `##[` anywhere in a line, and the log may be printed in a job.
    escape_commands(&format!("{log:#}")).replace("##[", "##\\u005b") + "\n"
}

fn rule(id: &str, impact: Impact, report: &Report) -> Value {
    let (summary, advice) = match report.plan.pack.rule(id) {
        Some(rule) => (rule.summary.as_str(), rule.advice.as_str()),
        None => {
            let summary = ENGINE_RULES.iter().find(|(known, _)| *known == id).map_or(id, |(_, summary)| summary);
            (summary, "Each finding gives its reason and what to do.")
        }
    };
    json!({
        "id": id,
        "shortDescription": message(summary),
        "fullDescription": message(summary),
        "help": message(advice),
        "defaultConfiguration": { "level": level(impact, "note") },
    })
}

/// A file needs an entry only to name its encoding, without which a fix could not be applied.
fn artifact(file: &FileReport) -> Option<Value> {
    let registered_name = match codec_of(&file.text).filter(|codec| *codec != Codec::UTF_8)? {
        Codec::Ascii => "US-ASCII",
        Codec::Latin1 => "ISO-8859-1",
        Codec::Web(encoding) => encoding.name(),
    };
    Some(json!({ "location": artifact_location(&file.name), "encoding": registered_name }))
}

/// The results of one file. Its edits depend on each other, so they are one fix that its fixable results share.
fn results(sites: &[Site], report: &Report) -> Vec<Value> {
    let mut results: Vec<Value> = sites.iter().map(|&site| result(site, report)).collect();
    if let Some(fix) = sites.first().and_then(|site| fix(site.file)) {
        let mut carriers: Vec<usize> = (0..sites.len()).filter(|&at| sites[at].left().is_none()).collect();
        if carriers.len().saturating_mul(fix.to_string().len()) > MAX_REPEATED_FIX {
            carriers.truncate(1);
        }
        for at in carriers {
            results[at]["fixes"] = json!([fix]);
        }
    }
    results
}

fn result(site: Site, report: &Report) -> Value {
    let finding = site.finding;
    let status = match site.left() {
        None => "fixable",
        Some(_) if site.has_unsafe_fix() => "unsafe-fix",
        Some(_) => "manual",
    };
    let mut properties = json!({ "api": finding.api, "impact": finding.impact.as_str(), "status": status });
    if let Some(left) = site.left() {
        properties["cause"] = left.cause.into();
    }
    let (mut text, mut region) = (describe(site, report), region((site.line(), site.column()), site.end()));
    if let Some((cell, line)) = site.cell().zip(site.json_line()) {
        (text, region) = (format!("cell {cell}, line {}: {text}", site.line()), json!({ "startLine": line }));
        properties["cell"] = cell.into();
        properties["cellLine"] = site.line().into();
    }
    json!({
        "ruleId": finding.rule,
        "level": level(finding.impact, "note"),
        "message": message(&text),
        "locations": [{ "physicalLocation": {
            "artifactLocation": artifact_location(&site.file.name),
            "region": region,
        } }],
        "properties": properties,
    })
}

fn fix(file: &FileReport) -> Option<Value> {
    let replacement = |edit: &Edit| {
        json!({
            "deletedRegion": region(file.position(edit.span.start()), file.position(edit.span.end())),
            "insertedContent": { "text": edit.text },
        })
    };
    // A notebook's edits are those of its cells, and not of its JSON.
    (!file.pending_edits.is_empty() && file.file_lines.is_empty()).then(|| {
        json!({
            "description": message(
                "Make all of msmigrate's changes to this file. \
                 Apply this once, and with the fixes of the other files, on which it can depend."
            ),
            "artifactChanges": [{
                "artifactLocation": artifact_location(&file.name),
                "replacements": Value::from_iter(file.pending_edits.iter().map(replacement)),
            }],
        })
    })
}

fn region((line, column): (usize, usize), (end_line, end_column): (usize, usize)) -> Value {
    json!({ "startLine": line, "startColumn": column, "endLine": end_line, "endColumn": end_column })
}

/// In SARIF's text, braces make a placeholder and square brackets a link.
fn message(text: &str) -> Value {
    let escaped = text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]");
    json!({ "text": escaped.replace('{', "{{").replace('}', "}}") })
}

fn artifact_location(name: &str) -> Value {
    if Path::new(name).is_absolute() {
        json!({ "uri": file_uri(&name.replace(std::path::MAIN_SEPARATOR, "/")) })
    } else {
        json!({ "uri": percent_encoded(name), "uriBaseId": "%SRCROOT%" })
    }
}

/// `path` is absolute and has forward slashes.
fn file_uri(path: &str) -> String {
    let path = path.strip_prefix("//?/UNC").map(|share| format!("/{share}")).unwrap_or(path.replacen("//?/", "", 1));
    match path.split_once(':') {
        _ if path.starts_with("//") => format!("file:{}", percent_encoded(&path)),
        Some((drive, rest)) if !path.starts_with('/') => format!("file:///{drive}:{}", percent_encoded(rest)),
        _ => format!("file://{}", percent_encoded(&path)),
    }
}

fn percent_encoded(path: &str) -> String {
    let encode = |byte: u8| match byte {
        _ if byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    path.bytes().map(encode).collect()
}

#[cfg(test)]
mod tests {
    use super::file_uri;

    #[test]
    fn windows_paths_become_file_uris() {
        assert_eq!(file_uri("C:/my code/a.py"), "file:///C:/my%20code/a.py");
        assert_eq!(file_uri("//?/C:/a.py"), "file:///C:/a.py");
        assert_eq!(file_uri("//?/UNC/server/share/a.py"), "file://server/share/a.py");
    }
}
