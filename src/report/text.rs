//! The findings that are left, for a person. Common causes lead. The gravest come last, where a terminal stops
//! scrolling.

use std::collections::BTreeMap;

use super::causes::{self, CommonCause, Held};
use super::paragraph::{Width, with_code_painted};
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
    let causes = causes::of(report);
    let mut out = causes_section(&causes, report, width);
    for (impact, groups) in grouped(report, &Held::by(&causes)) {
        let count = counted(groups.values().map(Vec::len).sum(), "finding");
        let heading = format!(
            "== {}: {count} ({})",
            impact.as_str(),
            summary::meaning(impact, report)
        );
        out += &format!("{}\n\n", paint(style::of(impact), &heading));
        for group in groups.values() {
            if totals.left() <= MAX_UNGROUPED
                && !group.iter().any(|(site, _)| site.has_unknown_receiver())
            {
                out.extend(
                    group
                        .iter()
                        .map(|&(site, left)| snippet::render(site, left, width) + "\n"),
                );
            } else {
                out += &first_and_repeats(group, width);
            }
        }
    }
    out + &summary::render(report, &totals, &causes)
}

fn causes_section(causes: &[CommonCause], report: &Report, width: Width) -> String {
    if causes.is_empty() {
        return String::new();
    }
    let held = counted(
        causes.iter().map(|cause| cause.sites.len()).sum(),
        "finding",
    );
    let heading = format!(
        "== edit first: {} in the way of {held}",
        counted(causes.len(), "place")
    );
    let mut out = format!("{}\n\n", paint(style::HELP, &heading));
    for cause in causes {
        out += &snippet::render_cause(cause, report.related.code(cause.place), width);
        out += &format!("  {}\n", paint(style::BOLD, "That would unblock up to:"));
        out += &held_back(cause, width);
    }
    out
}

fn held_back(cause: &CommonCause, width: Width) -> String {
    const INDENT: &str = "      ";
    let mut out = String::new();
    for share in cause.shares() {
        let finding = share.first.finding;
        let rule = visible(&finding.rule);
        let label = paint(
            style::of(finding.impact),
            &format!("{}[{rule}]", finding.impact.as_str()),
        );
        out += &format!(
            "    {} × {label}: {}\n",
            share.count,
            one_line(&finding.message)
        );
        let advice = width.wrap(
            &format!("by hand: {}", one_line(share.advice)),
            INDENT.len(),
        );
        for line in with_code_painted(&advice).lines() {
            out += &format!("{INDENT}{line}\n");
        }
        let listed = if finding.impact >= Impact::Unchecked {
            share.count
        } else {
            MAX_REPEATS
        };
        let sites = cause
            .sites
            .iter()
            .filter(|site| site.finding.rule == finding.rule);
        for site in sites.take(listed) {
            out += &format!("{INDENT}{}\n", site.location());
        }
        if share.count > listed {
            out += &format!("{INDENT}{}\n", more(share.count - listed, &rule));
        }
    }
    out + "\n"
}

fn more(count: usize, rule: &str) -> String {
    format!("and {count} more; `--check --format concise --select {rule}` lists them all")
}

/// Within an impact, findings are alike if they share rule, API, cause and whether there is a fix.
/// APIs of which a rule says the same count as one.
fn grouped<'a>(
    report: &'a Report,
    held: &Held<'a>,
) -> BTreeMap<Impact, BTreeMap<impl Ord + use<'a>, Group<'a>>> {
    let mut sections: BTreeMap<Impact, BTreeMap<_, Group>> = BTreeMap::new();
    let mut first_apis = BTreeMap::new();
    for (site, left) in report
        .left()
        .filter(|&(site, _)| held.cause_of(site).is_none())
    {
        let finding = site.finding;
        let api = *first_apis
            .entry((&finding.rule, &finding.message, &left.advice))
            .or_insert(&finding.api);
        let likeness = (&finding.rule, api, left.cause, site.has_unsafe_fix());
        sections
            .entry(site.finding.impact)
            .or_default()
            .entry(likeness)
            .or_default()
            .push((site, left));
    }
    sections
}

fn first_and_repeats(group: &Group, width: Width) -> String {
    let Some((&(first, first_left), repeats)) = group.split_first() else {
        return String::new();
    };
    let mut out = snippet::render(first, first_left, width);
    if !repeats.is_empty() {
        out += &format!(
            "  {}\n",
            paint(style::BOLD, &format!("{} more like this:", repeats.len()))
        );
    }
    let is_grave = first.finding.impact >= Impact::Unchecked && !first.has_unknown_receiver();
    let listed = if is_grave { repeats.len() } else { MAX_REPEATS };
    for (site, left) in repeats.iter().take(listed) {
        let differs = is_grave && left.reason != first_left.reason;
        let reason = if differs {
            format!(": {}", one_line(&left.reason))
        } else {
            String::new()
        };
        let is_other_api = site.finding.api != first.finding.api;
        let api = if is_other_api {
            format!(" ({})", paint(style::CODE, &visible(&site.finding.api)))
        } else {
            String::new()
        };
        out += &format!("    {}{api}{reason}\n", site.location());
    }
    if repeats.len() > listed {
        out += &format!(
            "    {}\n",
            more(repeats.len() - listed, &visible(&first.finding.rule))
        );
    }
    out + "\n"
}
