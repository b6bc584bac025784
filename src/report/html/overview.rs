//! The top of a report: the verdict, the totals and the filter.

use maud::{Markup, html};

use super::markup::prose;
use crate::pack::rule::Impact;
use crate::report::summary::{self, Totals};
use crate::report::words::counted;
use crate::report::{Mode, Report};

const IMPACTS: [Impact; 4] = [
    Impact::Breaks,
    Impact::Unchecked,
    Impact::Behaviour,
    Impact::Deprecated,
];

pub fn render(title: &str, report: &Report, totals: &Totals) -> Markup {
    let state = match report.mode {
        Mode::Write if totals.changed > 0 => {
            "The fixes are written, and `msmigrate undo` takes them back."
        }
        Mode::Write => "No file was changed.",
        Mode::DryRun | Mode::Check => "This is a preview: no file was changed.",
    };
    html! {
        header {
            h1 { (title) }
            p.faint { "msmigrate checked " (counted(report.checked, "file")) ". " (prose(state)) }
        }
        @for error in &report.errors {
            (banner("breaks", "Error:", &format!("{}; {}.", error.message, error.help)))
        }
        (verdict(report, totals))
        @for note in &report.notes {
            (banner("deprecated", "Note:", note))
        }
        @if report.plan.skipped_meanings > 0 {
            (banner("behaviour", "Not all rules ran.", &summary::skipped(report)))
        }
        (tiles(report, totals))
        @if totals.left() + totals.changed > 0 {
            (toolbar(totals))
        }
    }
}

fn banner(tone: &str, lead: &str, rest: &str) -> Markup {
    html! { p.banner.(tone) { strong { (prose(lead)) } " " (prose(rest)) } }
}

fn verdict(report: &Report, totals: &Totals) -> Markup {
    let to = report.plan.to;
    let is_pending = report.mode != Mode::Write && totals.changed > 0;
    let Some((&gravest, &count)) = totals.left_by_impact.last_key_value() else {
        return match (report.errors.is_empty(), totals.changed) {
            (false, _) => Markup::default(),
            (true, 0) => banner("good", "Nothing to change, and nothing is left.", ""),
            (true, _) => banner(
                "good",
                "The fixes leave nothing for you to edit.",
                "Review them, and run your tests.",
            ),
        };
    };
    let places = counted(count, "place");
    let after = if is_pending { " after the fixes" } else { "" };
    let (lead, step) = match gravest {
        Impact::Breaks => (
            format!("{places} will still fail on {to}{after}."),
            "Edit what breaks first.",
        ),
        Impact::Unchecked => (
            format!("{places} could not be checked."),
            "What is not checked may fail.",
        ),
        Impact::Behaviour => (
            format!("No failure is known on {to}{after}, but results may differ."),
            "",
        ),
        Impact::Deprecated => (
            format!("No failure is known on {to}{after}."),
            "What is left only warns.",
        ),
    };
    let unsafe_fixes = match totals.unsafe_fixes {
        0 => String::new(),
        count => format!(
            "`--unsafe-fixes` would fix {count} of the {} left.",
            counted(totals.left(), "finding")
        ),
    };
    banner(gravest.as_str(), &lead, &format!("{step} {unsafe_fixes}"))
}

fn tiles(report: &Report, totals: &Totals) -> Markup {
    let fixed = if report.mode == Mode::Write {
        "fixed"
    } else {
        "would be fixed"
    };
    let files = format!("in {}", counted(totals.changed, "file"));
    html! {
        div.tiles {
            @for impact in IMPACTS {
                @let name = impact.as_str();
                @let count = totals.left_by_impact.get(&impact).copied().unwrap_or(0);
                (tile(name, name, count, name, &summary::meaning(impact, report)))
            }
            (tile("good", "changes", totals.fixed(), fixed, &files))
        }
    }
}

fn tile(tone: &str, anchor: &str, count: usize, name: &str, meaning: &str) -> Markup {
    let content = html! { b { (count) } (name) small { (meaning) } };
    match count {
        0 => html! { div.tile { (content) } },
        _ => html! { a.tile.(tone) href={ "#" (anchor) } { (content) } },
    }
}

/// Hidden until the script, which it needs, has run.
fn toolbar(totals: &Totals) -> Markup {
    html! {
        nav hidden {
            input id="filter" type="search" autocomplete="off"
                placeholder="Filter by path" aria-label="Filter by path";
            output.faint id="matches" {}
            @for impact in totals.left_by_impact.keys().rev() {
                a href={ "#" (impact.as_str()) } { (impact.as_str()) }
            }
            @if totals.changed > 0 {
                a href="#changes" { "changes" }
            }
        }
    }
}
