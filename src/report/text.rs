//! The findings that are left, for a person. The gravest come last, where a terminal stops scrolling.

use std::collections::BTreeMap;

use super::paragraph::Width;
use super::style::{self, paint};
use super::words::{counted, one_line, visible};
use super::{Report, Site, snippet, summary};
use crate::pack::rule::Impact;
use crate::rules::finding::Left;

/// Up to this many findings are each shown in full.
const MAX_UNGROUPED: usize = 10;
/// How many more places of a group are named, unless they keep the project from running.
const MAX_REPEATS: usize = 3;

type Group<'a> = Vec<(Site<'a>, &'a Left)>;

pub fn render(report: &Report, width: Width) -> String {
    let totals = summary::Totals::of(report);
    let mut out = String::new();
    for (impact, groups) in grouped(report) {
        let count = counted(groups.values().map(Vec::len).sum(), "finding");
        let heading = format!("== {}: {count} ({})", impact.as_str(), summary::meaning(impact, report));
        out += &format!("{}\n\n", paint(style::of(impact), &heading));
        for group in groups.values() {
            if totals.left() <= MAX_UNGROUPED {
                out.extend(group.iter().map(|&(site, left)| snippet::render(site, left, width) + "\n"));
            } else {
                out += &first_and_repeats(group, width);
            }
        }
    }
    out + &summary::render(report, &totals)
}

/// Within an impact, findings are alike if they share rule, API, cause and whether there is a fix.
/// APIs of which a rule says the same count as one.
fn grouped<'a>(report: &'a Report) -> BTreeMap<Impact, BTreeMap<impl Ord, Group<'a>>> {
    let mut sections: BTreeMap<Impact, BTreeMap<_, Group>> = BTreeMap::new();
    let mut first_apis = BTreeMap::new();
    for (site, left) in report.left() {
        let finding = site.finding;
        let api = *first_apis.entry((&finding.rule, &finding.message, &left.advice)).or_insert(&finding.api);
        let likeness = (&finding.rule, api, left.cause, site.has_unsafe_fix());
        sections.entry(site.finding.impact).or_default().entry(likeness).or_default().push((site, left));
    }
    sections
}

fn first_and_repeats(group: &Group, width: Width) -> String {
    let Some((&(first, first_left), repeats)) = group.split_first() else { return String::new() };
    let mut out = snippet::render(first, first_left, width);
    if !repeats.is_empty() {
        out += &format!("  {}\n", paint(style::BOLD, &format!("{} more like this:", repeats.len())));
    }
    let is_grave = first.finding.impact >= Impact::Unchecked;
    let listed = if is_grave { repeats.len() } else { MAX_REPEATS };
    for (site, left) in repeats.iter().take(listed) {
        let differs = is_grave && left.reason != first_left.reason;
        let reason = if differs { format!(": {}", one_line(&left.reason)) } else { String::new() };
        let is_other_api = site.finding.api != first.finding.api;
        let api = if is_other_api {
            format!(" ({})", paint(style::CODE, &visible(&site.finding.api)))
        } else {
            String::new()
        };
        out += &format!("    {}{api}{reason}\n", site.location());
    }
    if repeats.len() > listed {
        let (count, rule) = (repeats.len() - listed, visible(&first.finding.rule));
        out += &format!("    and {count} more; `--check --format concise --select {rule}` lists them all\n");
    }
    out + "\n"
}
