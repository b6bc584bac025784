//! What is left for a person: by impact, gravest first, then by rule, then by what to do.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use maud::{Markup, html};

use super::excerpt;
use super::markup::{cause_anchor, file_anchor, note, prose, site_anchor};
use crate::pack::rule::Impact;
use crate::report::causes::{self, CommonCause, Held};
use crate::report::words::visible;
use crate::report::{Report, Site, summary};
use crate::rules::finding::Left;

/// A section of up to this many findings starts with its rules open.
const MAX_OPEN_GRAVE: usize = 100;
const MAX_OPEN_MILD: usize = 10;

struct Entry<'a> {
    site: Site<'a>,
    left: &'a Left,
    file_number: usize,
    /// The common cause that holds it back, with its number.
    cause: Option<(usize, &'a CommonCause<'a>)>,
}

pub fn render<'a>(report: &'a Report, causes: &'a [CommonCause<'a>]) -> Markup {
    let held = Held::by(causes);
    let mut impacts: BTreeMap<Impact, Vec<Entry>> = BTreeMap::new();
    for (file_number, file) in report.files.iter().enumerate() {
        for site in file.sites() {
            if let Some(left) = site.left() {
                let cause = held.cause_of(site).map(|number| (number, &causes[number]));
                impacts.entry(site.finding.impact).or_default().push(Entry {
                    site,
                    left,
                    file_number,
                    cause,
                });
            }
        }
    }
    html! {
        @for (&impact, entries) in impacts.iter().rev() {
            (section(impact, entries, report))
        }
    }
}

fn section(impact: Impact, entries: &[Entry], report: &Report) -> Markup {
    let is_open = entries.len()
        <= if impact >= Impact::Unchecked {
            MAX_OPEN_GRAVE
        } else {
            MAX_OPEN_MILD
        };
    let rules = commonest_first(entries.iter(), |entry| {
        (&entry.site.finding.rule, &entry.site.finding.message)
    });
    let name = impact.as_str();
    html! {
        section.impact.(name) id=(name) data-group {
            h2 {
                span.count { (entries.len()) } " " (name) " "
                span.faint { (summary::meaning(impact, report)) }
            }
            @for entries in &rules { (rule(entries, is_open)) }
        }
    }
}

fn rule(entries: &[&Entry], is_open: bool) -> Markup {
    let Some(first) = entries.first() else {
        return Markup::default();
    };
    let tasks = commonest_first(entries.iter().copied(), |entry| {
        (entry.cause.map(|it| it.0), &entry.left.advice)
    });
    let is_open = is_open
        && !entries
            .iter()
            .all(|entry| entry.cause.is_some() || entry.site.has_unknown_receiver());
    html! {
        details data-group open[is_open] {
            summary {
                span.count { (entries.len()) }
                span.what { (prose(&first.site.finding.message)) }
                span.id { (visible(&first.site.finding.rule)) }
            }
            @for entries in &tasks { (task(entries)) }
        }
    }
}

/// Sites with one piece of advice. A reason that they all share is given once.
fn task(entries: &[&Entry]) -> Markup {
    let Some(first) = entries.first() else {
        return Markup::default();
    };
    let shares_reason = first.cause.is_some()
        || entries
            .iter()
            .all(|entry| entry.left.reason == first.left.reason);
    html! {
        div data-group {
            div.task {
                (note("advice", "What to do", &first.left.advice))
                @if shares_reason { (reason(first)) }
            }
            @for entry in entries { (site(entry, !shares_reason)) }
        }
    }
}

fn site(entry: &Entry, with_reason: bool) -> Markup {
    let site = entry.site;
    let anchor = site_anchor(entry.file_number, site.number);
    html! {
        div.site id=(anchor) data-path=(visible(&site.file.name)) {
            p {
                span.path { (site.location()) }
                @if site.has_unsafe_fix() {
                    span.badge { "--unsafe-fixes makes this change" }
                }
                @if site.file.changed {
                    a href={ "#" (file_anchor(entry.file_number)) } { "diff" }
                }
            }
            (excerpt::render(site))
            @if with_reason { (reason(entry)) }
        }
    }
}

fn reason(entry: &Entry) -> Markup {
    let Some((number, cause)) = entry.cause else {
        return note("reason", "Reason", &entry.left.reason);
    };
    let place =
        html! { a.path href={ "#" (cause_anchor(number)) } { (causes::location(cause.place)) } };
    html! { p.reason { b { "Reason" } " " span { (place) " holds it back" } } }
}

fn commonest_first<T: Copy, K: Ord>(
    items: impl Iterator<Item = T>,
    key: impl Fn(T) -> K,
) -> Vec<Vec<T>> {
    let mut groups: BTreeMap<K, Vec<T>> = BTreeMap::new();
    for item in items {
        groups.entry(key(item)).or_default().push(item);
    }
    let mut groups: Vec<_> = groups.into_values().collect();
    groups.sort_by_key(|group| Reverse(group.len()));
    groups
}
