//! The fixes: how many of each rule, and each file with its diff.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::diff::Diff;
use super::escape;
use super::markup::{badge, file_anchor, position, prose, site_anchor};
use crate::pack::rule::Impact;
use crate::report::summary::{self, Totals};
use crate::report::words::counted;
use crate::report::{FileReport, Report};

/// Up to this many diffs start open. A browser does not lay out the closed ones.
const MAX_OPEN: usize = 10;

pub fn render(report: &Report, totals: &Totals) -> String {
    if totals.changed == 0 {
        return String::new();
    }
    let is_open = totals.changed <= MAX_OPEN;
    let files: String =
        report.files.par_iter().enumerate().filter_map(|(number, changed)| file(number, changed, is_open)).collect();
    format!(
        r#"<section id="changes" class="good">
<h2>Changes <span class="faint">{fixed}</span></h2>
{rules}<div data-group><h3><span>Files: <span class="count">{changed}</span></span>
<span id="tools" hidden><select id="rule" aria-label="Only the files that one rule changes"><option value="">All rules</option>{options}</select>
<button id="expand">Expand all</button> <button id="collapse">Collapse all</button></span></h3>
{files}</div></section>
"#,
        fixed = summary::fixed_line(report, totals),
        rules = rules(report, totals, is_open),
        changed = totals.changed,
        options = totals.fixed_by_rule.keys().map(|id| format!("<option>{}</option>", escape(id))).collect::<String>(),
    )
}

fn rules(report: &Report, totals: &Totals, is_open: bool) -> String {
    let mut counts: BTreeMap<_, usize> = BTreeMap::new();
    for finding in report.sites().filter(|site| site.left().is_none()).map(|site| site.finding) {
        *counts.entry((finding.impact, &finding.rule, &finding.message)).or_default() += 1;
    }
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_by_key(|&((impact, ..), count)| Reverse((impact, count)));
    let mut rows = String::new();
    for ((impact, rule, message), count) in counts {
        rows += &format!(
            "<tr><td class=\"number\">{count}<td class=\"id\">{}<td>{}<td class=\"faint\">{}\n",
            escape(rule),
            prose(message),
            impact.as_str()
        );
    }
    format!(
        r#"<details{}><summary><span class="what">Fixes by rule</span><span class="faint">{}</span></summary>
<table><tr><th class="number">Fixes<th>Rule<th>Why<th>Without the fix
{rows}</table></details>
"#,
        if is_open { " open" } else { "" },
        counted(totals.fixed_by_rule.len(), "rule"),
    )
}

fn file(number: usize, file: &FileReport, is_open: bool) -> Option<String> {
    let (before, after) = file.versions()?;
    let diff = Diff::new(before, &after);
    let mut fixes = BTreeSet::new();
    let mut left_by_impact: BTreeMap<Impact, usize> = BTreeMap::new();
    let mut left = String::new();
    for (site_number, site) in file.sites().enumerate() {
        let finding = site.finding;
        if site.left().is_none() {
            fixes.insert((finding.rule.as_str(), &finding.message));
            continue;
        }
        *left_by_impact.entry(finding.impact).or_default() += 1;
        left += &format!(
            "<li class=\"{impact}\"><b>left, {impact}</b> <a href=\"#{}\">{}</a> {}",
            site_anchor(number, site_number),
            position(site),
            prose(&finding.message),
            impact = finding.impact.as_str(),
        );
    }
    let why = |(rule, message): &(&str, &String)| format!("<li><b>{}</b> {}", escape(rule), prose(message));
    Some(format!(
        r#"<details class="file" id="{anchor}" data-path="{name}" data-rules="{rules}"{open}><summary><span class="what path">{name}</span>{badges}<span class="added">+{added}</span><span class="removed">−{removed}</span></summary>
<ul>{fixes}{left}</ul>
<div class="diff">{rows}</div></details>
"#,
        anchor = file_anchor(number),
        name = escape(&file.name),
        rules = escape(&fixes.iter().map(|(rule, _)| *rule).collect::<Vec<_>>().join(" ")),
        open = if is_open { " open" } else { "" },
        badges = left_by_impact.iter().rev().map(|(&impact, &count)| badge(impact, count)).collect::<String>(),
        added = diff.added,
        removed = diff.removed,
        fixes = fixes.iter().map(why).collect::<String>(),
        rows = diff.rows,
    ))
}
