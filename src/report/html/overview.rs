//! The top of a report: the verdict, the totals and the filter.

use super::escape;
use super::markup::prose;
use crate::pack::rule::Impact;
use crate::report::summary::{self, Totals};
use crate::report::words::counted;
use crate::report::{Mode, Report};

pub fn render(title: &str, report: &Report, totals: &Totals) -> String {
    let state = match report.mode {
        Mode::Write if totals.changed > 0 => "The fixes are written, and `msmigrate undo` takes them back.",
        Mode::Write => "No file was changed.",
        Mode::DryRun | Mode::Check => "This is a preview: no file was changed.",
    };
    let checked = counted(report.checked, "file");
    let mut out = format!(
        "<header><h1>{}</h1><p class=\"faint\">msmigrate checked {checked}. {}</p></header>\n",
        escape(title),
        prose(state)
    );
    for error in &report.errors {
        out += &banner("breaks", "Error:", &format!("{}; {}.", error.message, error.help));
    }
    out += &verdict(report, totals);
    for note in &report.notes {
        out += &banner("deprecated", "Note:", note);
    }
    if report.plan.skipped_meanings > 0 {
        out += &banner("behaviour", "Not all rules ran.", &summary::skipped(report));
    }
    out + &tiles(report, totals) + &toolbar(totals)
}

fn banner(tone: &str, lead: &str, rest: &str) -> String {
    format!("<p class=\"banner {tone}\"><strong>{}</strong> {}</p>\n", prose(lead), prose(rest))
}

fn verdict(report: &Report, totals: &Totals) -> String {
    let to = report.plan.to;
    let is_pending = report.mode != Mode::Write && totals.changed > 0;
    let Some((&gravest, &count)) = totals.left_by_impact.last_key_value() else {
        return match (report.errors.is_empty(), totals.changed) {
            (false, _) => String::new(),
            (true, 0) => banner("good", "Nothing to change, and nothing is left.", ""),
            (true, _) => banner("good", "The fixes leave nothing for you to edit.", "Review them, and run your tests."),
        };
    };
    let places = counted(count, "place");
    let after = if is_pending { " after the fixes" } else { "" };
    let (lead, step) = match gravest {
        Impact::Breaks => (format!("{places} will still fail on {to}{after}."), "Edit what breaks first."),
        Impact::Unchecked => (format!("{places} could not be checked."), "What is not checked may fail."),
        Impact::Behaviour => (format!("No failure is known on {to}{after}, but results may differ."), ""),
        Impact::Deprecated => (format!("No failure is known on {to}{after}."), "What is left only warns."),
    };
    let unsafe_fixes = match totals.unsafe_fixes {
        0 => String::new(),
        count => format!("`--unsafe-fixes` would fix {count} of the {} left.", counted(totals.left(), "finding")),
    };
    banner(gravest.as_str(), &lead, &format!("{step} {unsafe_fixes}"))
}

fn tiles(report: &Report, totals: &Totals) -> String {
    let tile = |tone: &str, anchor: &str, count: usize, name: &str, meaning: &str| {
        let content = format!("<b>{count}</b>{name}<small>{}</small>", escape(meaning));
        match count {
            0 => format!("<div class=\"tile\">{content}</div>\n"),
            _ => format!("<a class=\"tile {tone}\" href=\"#{anchor}\">{content}</a>\n"),
        }
    };
    let mut out = String::new();
    for impact in [Impact::Breaks, Impact::Unchecked, Impact::Behaviour, Impact::Deprecated] {
        let (name, count) = (impact.as_str(), totals.left_by_impact.get(&impact).copied().unwrap_or(0));
        out += &tile(name, name, count, name, &summary::meaning(impact, report));
    }
    let name = if report.mode == Mode::Write { "fixed" } else { "would be fixed" };
    out += &tile("good", "changes", totals.fixed(), name, &format!("in {}", counted(totals.changed, "file")));
    format!("<div class=\"tiles\">\n{out}</div>\n")
}

/// Hidden until the script, which it needs, has run.
fn toolbar(totals: &Totals) -> String {
    if totals.left() + totals.changed == 0 {
        return String::new();
    }
    let impacts = totals.left_by_impact.keys().rev().map(|impact| impact.as_str());
    let sections = impacts.chain((totals.changed > 0).then_some("changes"));
    let links: String = sections.map(|name| format!("<a href=\"#{name}\">{name}</a>")).collect();
    format!(
        r#"<nav hidden><input id="filter" type="search" placeholder="Filter by path" aria-label="Filter by path" autocomplete="off">
<output id="matches" class="faint"></output>{links}</nav>
"#
    )
}
