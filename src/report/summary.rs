//! The totals of a run, and the next step.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::causes::{self, CommonCause};
use super::paragraph::with_code_painted;
use super::style::{self, paint};
use super::words::{argument, counted, listed, one_line, visible};
use super::{Mode, Report};
use crate::pack::rule::Impact;

#[derive(Default)]
pub struct Totals<'a> {
    pub changed: usize,
    pub fixed_by_rule: BTreeMap<&'a str, usize>,
    pub left_by_impact: BTreeMap<Impact, usize>,
    /// How many of those left `--unsafe-fixes` would fix.
    pub unsafe_fixes: usize,
}

impl<'a> Totals<'a> {
    pub fn of(report: &'a Report) -> Self {
        let mut totals = Self {
            changed: report.changed().count(),
            ..Self::default()
        };
        for site in report.sites() {
            match site.left() {
                None => *totals.fixed_by_rule.entry(&site.finding.rule).or_default() += 1,
                Some(_) => {
                    *totals
                        .left_by_impact
                        .entry(site.finding.impact)
                        .or_default() += 1
                }
            }
            totals.unsafe_fixes += usize::from(site.has_unsafe_fix());
        }
        totals
    }

    pub fn fixed(&self) -> usize {
        self.fixed_by_rule.values().sum()
    }

    pub fn left(&self) -> usize {
        self.left_by_impact.values().sum()
    }
}

/// What an impact means for the code.
pub fn meaning(impact: Impact, report: &Report) -> String {
    let to = report.plan.to;
    match impact {
        Impact::Breaks => format!("the code fails on {to}"),
        Impact::Unchecked => "the code could not be analysed".into(),
        Impact::Behaviour => format!("the code runs on {to}, with other results"),
        Impact::Deprecated => format!("the code runs on {to}, and warns"),
    }
}

/// The whole summary on one line, to go with a format that is meant for programs.
pub fn render_brief(report: &Report) -> String {
    let totals = Totals::of(report);
    format!("{}; {} left.\n", fixed_line(report, &totals), totals.left())
        + &written_anyway(report)
        + &notes(report)
        + &skipped(report)
}

/// The library and the range of releases.
pub fn title(report: &Report) -> String {
    let plan = report.plan;
    let range = plan.from.map_or_else(
        || format!("up to {}", plan.to),
        |from| format!("{from} to {}", plan.to),
    );
    format!("{} {range}", visible(&plan.pack.name))
}

pub fn render(report: &Report, totals: &Totals, causes: &[CommonCause]) -> String {
    let title = format!(
        "{}: checked {}",
        title(report),
        counted(report.checked, "file")
    );
    let mut out = paint(style::BOLD, &title) + "\n";
    let width = totals.fixed().max(totals.left()).to_string().len();
    if totals.changed > 0 {
        out += &(paint(style::GOOD, &fixed_line(report, totals)) + "\n");
        let mut commonest_first: Vec<_> = totals.fixed_by_rule.iter().collect();
        commonest_first.sort_by_key(|&(_, count)| Reverse(count));
        for (rule, count) in commonest_first {
            out += &format!("  {count:>width$}  {}\n", visible(rule));
        }
    }
    if report.mode == Mode::Check && totals.changed > 0 {
        out += &format!(
            "{}\n{}",
            paint(style::BOLD, "Would change:"),
            changed_files(report)
        );
    }
    out += &written_anyway(report);
    if totals.left() > 0 {
        out += &(paint(
            style::BOLD,
            &format!("Left {} for you", counted(totals.left(), "finding")),
        ) + "\n");
        for (&impact, count) in totals.left_by_impact.iter().rev() {
            let name = paint(style::of(impact), impact.as_str());
            out += &format!("  {count:>width$}  {name}: {}\n", meaning(impact, report));
        }
    }
    out + &unsafe_hint(totals)
        + &notes(report)
        + &skipped(report)
        + &next_steps(report, totals, causes)
}

fn unsafe_hint(totals: &Totals) -> String {
    match totals.unsafe_fixes {
        0 => String::new(),
        count => format!("`--unsafe-fixes` would fix {count} of them; read each reason first.\n"),
    }
}

pub fn fixed_line(report: &Report, totals: &Totals) -> String {
    let verb = if report.mode == Mode::Write {
        "Fixed"
    } else {
        "Would fix"
    };
    format!(
        "{verb} {} in {}",
        counted(totals.fixed(), "finding"),
        counted(totals.changed, "file")
    )
}

fn changed_files(report: &Report) -> String {
    listed(report.changed().map(|file| file.name.as_str()))
}

/// After an error, a person has to know what state the project is in.
fn written_anyway(report: &Report) -> String {
    match (&report.receipt, report.mode) {
        _ if report.errors.is_empty() => String::new(),
        (Some(_), _) => format!(
            "These files were written, and no others:\n{}",
            changed_files(report)
        ),
        (None, Mode::Write) => "No file was written.\n".into(),
        (None, Mode::DryRun | Mode::Check) => String::new(),
    }
}

fn notes(report: &Report) -> String {
    report
        .notes
        .iter()
        .map(|note| format!("{}\n", one_line(note)))
        .collect()
}

pub fn skipped(report: &Report) -> String {
    match report.plan.skipped_meanings {
        0 => String::new(),
        count => format!(
            "Skipped {} for code whose meaning changed: give `--from`, the release that the project runs on now.\n",
            counted(count, "rule")
        ),
    }
}

fn next_steps(report: &Report, totals: &Totals, causes: &[CommonCause]) -> String {
    let mut steps = Vec::new();
    if !report.errors.is_empty() {
        steps.push("mend the errors below, then run the command again".to_owned());
    }
    match (report.mode, &report.receipt) {
        (Mode::Write, Some(receipt)) => {
            let path = receipt
                .undo_path
                .as_deref()
                .map(|path| format!(" {}", argument(path)))
                .unwrap_or_default();
            steps.push(format!(
                "review the changes, also saved as {}, and run your tests",
                visible(&receipt.patch)
            ));
            steps.push(format!("`msmigrate undo{path}` takes them back"));
        }
        (Mode::DryRun, _) if totals.changed > 0 => {
            let base = argument(&report.patch_base);
            let place = if base == "." {
                String::new()
            } else {
                format!(" in {base}")
            };
            steps.push(format!(
                "run again without `--dry-run`, or give the patch to `git apply -p1`{place}"
            ));
        }
        (Mode::Check, _) if totals.changed > 0 => {
            steps.push(
                "run again without `--check` to make the changes, or with `--dry-run` to see them"
                    .into(),
            );
        }
        _ => {}
    }
    if let Some(first) = causes.first() {
        let place = causes::location(first.place);
        steps.push(format!(
            "edit {place}, which holds back {}, and run again",
            first.extent()
        ));
    }
    match totals.left_by_impact.last_key_value() {
        Some((gravest, _)) if totals.left_by_impact.len() > 1 => {
            steps.push(format!(
                "edit what is left as each help says, starting with `{}`",
                gravest.as_str()
            ));
        }
        Some(_) => steps.push("edit what is left as each help says".into()),
        None => {}
    }
    if report.plan.pack.hook.is_some() && report.left().any(|(site, _)| site.has_unknown_receiver())
    {
        steps.push(
            "or settle the unknown objects with a run: `msmigrate record`, then `--recording`"
                .into(),
        );
    }
    if steps.is_empty() {
        return paint(style::GOOD, "Nothing to change, and nothing is left.") + "\n";
    }
    format!(
        "{} {}\n",
        paint(style::HELP, "Next:"),
        with_code_painted(&steps.join("\n      "))
    )
}
