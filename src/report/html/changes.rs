//! The fixes: how many of each rule, and each file with its diff.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use maud::{Markup, html};
use rayon::prelude::*;

use super::diff::Diff;
use super::markup::{file_anchor, prose, site_anchor};
use crate::base::text::Lines;
use crate::pack::rule::Impact;
use crate::report::summary::{self, Totals};
use crate::report::words::{counted, line_list, visible};
use crate::report::{FileReport, Report, Site};
use crate::syntax::cells;

/// Up to this many diffs start open. A browser does not lay out the closed ones.
const MAX_OPEN: usize = 10;

pub fn render(report: &Report, totals: &Totals) -> Markup {
    if totals.changed == 0 {
        return Markup::default();
    }
    let is_open = totals.changed <= MAX_OPEN;
    let numbered = report.files.par_iter().enumerate();
    let files: Vec<Markup> = numbered
        .filter_map(|(number, changed)| file(number, changed, is_open))
        .collect();
    html! {
        section.good id="changes" {
            h2 { "Changes " span.faint { (summary::fixed_line(report, totals)) } }
            (rules(report, totals, is_open))
            div data-group {
                h3 {
                    span { "Files: " span.count { (totals.changed) } }
                    (tools(totals))
                }
                @for file in files { (file) }
            }
        }
    }
}

/// Hidden until the script, which they need, has run.
fn tools(totals: &Totals) -> Markup {
    html! {
        span id="tools" hidden {
            select id="rule" aria-label="Only the files that one rule changes" {
                option value="" { "All rules" }
                @for id in totals.fixed_by_rule.keys() { option { (visible(id)) } }
            }
            " " button id="expand" { "Expand all" }
            " " button id="collapse" { "Collapse all" }
        }
    }
}

fn rules(report: &Report, totals: &Totals, is_open: bool) -> Markup {
    let mut counts: BTreeMap<_, usize> = BTreeMap::new();
    for site in report.sites().filter(|site| site.left().is_none()) {
        let finding = site.finding;
        *counts
            .entry((finding.impact, &finding.rule, &finding.message))
            .or_default() += 1;
    }
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_by_key(|&((impact, ..), count)| Reverse((impact, count)));
    html! {
        details open[is_open] {
            summary {
                span.what { "Fixes by rule" }
                span.faint { (counted(totals.fixed_by_rule.len(), "rule")) }
            }
            table {
                tr { th.number { "Fixes" } th { "Rule" } th { "Why" } th { "Without the fix" } }
                @for ((impact, rule, message), count) in counts {
                    tr {
                        td.number { (count) }
                        td.id { (visible(rule)) }
                        td { (prose(message)) }
                        td.faint { (impact.as_str()) }
                    }
                }
            }
        }
    }
}

fn file(number: usize, file: &FileReport, is_open: bool) -> Option<Markup> {
    let (before, after) = file.versions()?;
    let diff = Diff::new(before, &after);
    let mut fixes: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    let lines = Lines::new(before);
    let mut left_by_impact: BTreeMap<Impact, usize> = BTreeMap::new();
    let mut left = Vec::new();
    for site in file.sites() {
        let finding = site.finding;
        if site.left().is_none() {
            let edited = fixes
                .entry((finding.rule.as_str(), &finding.message))
                .or_default();
            edited.extend(
                finding
                    .fix
                    .iter()
                    .map(|edit| cells::locate(before, &lines, edit.span.start())),
            );
        } else {
            *left_by_impact.entry(finding.impact).or_default() += 1;
            left.push(left_site(site, &site_anchor(number, site.number)));
        }
    }
    let name = visible(&file.name);
    let rules: Vec<&str> = fixes.keys().map(|(rule, _)| *rule).collect();
    let rules = visible(&rules.join(" "));
    Some(html! {
        details.file id=(file_anchor(number)) data-path=(name) data-rules=(rules) open[is_open] {
            summary {
                span.what.path { (name) }
                @for (impact, count) in left_by_impact.iter().rev() {
                    span.badge.(impact.as_str()) { (count) " left: " (impact.as_str()) }
                }
                span.added { "+" (diff.added) }
                span.removed { "−" (diff.removed) }
            }
            ul {
                @for ((rule, message), edited) in fixes {
                    li { b { (visible(rule)) } " " (prose(message)) " " span.faint { (line_list(&edited)) } }
                }
                @for site in left { (site) }
            }
            div.diff { @for row in diff.rows { (row) } }
        }
    })
}

fn left_site(site: Site, anchor: &str) -> Markup {
    let impact = site.finding.impact.as_str();
    html! {
        li.(impact) {
            b { "left, " (impact) } " "
            a href={ "#" (anchor) } {
                @if let Some(cell) = site.cell() { "cell " (cell) ":" }
                (site.line()) ":" (site.column())
            }
            " " (prose(&site.finding.message))
        }
    }
}
