//! What is left for a person: by impact, gravest first, then by rule, then by what to do.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::markup::{file_anchor, prose, site_anchor};
use super::{escape, excerpt};
use crate::engine::finding::Left;
use crate::pack::rule::Impact;
use crate::report::{Report, Site, summary};

/// A section of up to this many findings starts with its rules open.
const MAX_OPEN_GRAVE: usize = 100;
const MAX_OPEN_MILD: usize = 10;

struct Entry<'a> {
    site: Site<'a>,
    left: &'a Left,
    file_number: usize,
    site_number: usize,
}

pub fn render(report: &Report) -> String {
    let mut impacts: BTreeMap<Impact, Vec<Entry>> = BTreeMap::new();
    for (file_number, file) in report.files.iter().enumerate() {
        for (site_number, site) in file.sites().enumerate() {
            if let Some(left) = site.left() {
                impacts.entry(site.finding.impact).or_default().push(Entry { site, left, file_number, site_number });
            }
        }
    }
    impacts.iter().rev().map(|(&impact, entries)| section(impact, entries, report)).collect()
}

fn section(impact: Impact, entries: &[Entry], report: &Report) -> String {
    let is_open = entries.len() <= if impact >= Impact::Unchecked { MAX_OPEN_GRAVE } else { MAX_OPEN_MILD };
    let rules = commonest_first(entries.iter(), |entry| (&entry.site.finding.rule, &entry.site.finding.message));
    let rules: String = rules.iter().map(|entries| rule(entries, is_open)).collect();
    format!(
        r#"<section id="{name}" class="impact {name}" data-group>
<h2><span class="count">{count}</span> {name} <span class="faint">{meaning}</span></h2>
{rules}</section>
"#,
        name = impact.as_str(),
        count = entries.len(),
        meaning = escape(&summary::meaning(impact, report)),
    )
}

fn rule(entries: &[&Entry], is_open: bool) -> String {
    let Some(first) = entries.first() else { return String::new() };
    let tasks = commonest_first(entries.iter().copied(), |entry| &entry.left.advice);
    format!(
        r#"<details data-group{open}><summary><span class="count">{count}</span><span class="what">{message}</span><span class="id">{id}</span></summary>
{tasks}</details>
"#,
        open = if is_open { " open" } else { "" },
        count = entries.len(),
        message = prose(&first.site.finding.message),
        id = escape(&first.site.finding.rule),
        tasks = tasks.iter().map(|entries| task(entries)).collect::<String>(),
    )
}

/// Sites with one piece of advice. A reason that they all share is given once.
fn task(entries: &[&Entry]) -> String {
    let Some(first) = entries.first() else { return String::new() };
    let shares_reason = entries.iter().all(|entry| entry.left.reason == first.left.reason);
    let advice = note("advice", "What to do", &first.left.advice);
    let reason = if shares_reason { reason(first.left) } else { String::new() };
    let sites: String = entries.iter().map(|entry| site(entry, !shares_reason)).collect();
    format!("<div data-group><div class=\"task\">{advice}{reason}</div>\n{sites}</div>\n")
}

fn site(entry: &Entry, with_reason: bool) -> String {
    let site = entry.site;
    let mut head = format!("<span class=\"path\">{}</span>", escape(&site.location()));
    if site.has_unsafe_fix() {
        head += "<span class=\"badge\">--unsafe-fixes makes this change</span>";
    }
    if site.file.changed {
        head += &format!("<a href=\"#{}\">diff</a>", file_anchor(entry.file_number));
    }
    format!(
        "<div class=\"site\" id=\"{}\" data-path=\"{}\"><p>{head}</p>{}{}</div>\n",
        site_anchor(entry.file_number, entry.site_number),
        escape(&site.file.name),
        excerpt::render(site),
        if with_reason { reason(entry.left) } else { String::new() },
    )
}

fn reason(left: &Left) -> String {
    note("reason", "Reason", &left.reason)
}

fn note(class: &str, label: &str, text: &str) -> String {
    if text.is_empty() {
        return String::new();
    }
    format!("<p class=\"{class}\"><b>{label}</b> <span>{}</span></p>", prose(text))
}

fn commonest_first<T: Copy, K: Ord>(items: impl Iterator<Item = T>, key: impl Fn(T) -> K) -> Vec<Vec<T>> {
    let mut groups: BTreeMap<K, Vec<T>> = BTreeMap::new();
    for item in items {
        groups.entry(key(item)).or_default().push(item);
    }
    let mut groups: Vec<_> = groups.into_values().collect();
    groups.sort_by_key(|group| Reverse(group.len()));
    groups
}
