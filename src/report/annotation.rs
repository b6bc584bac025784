//! What the formats for CI say of a finding.

use super::words::{one_line, visible_lines};
use super::{Mode, Report, Site};

/// The findings that are still in the code on disk: those left, and those that only a real run would fix.
pub fn open_sites<'a>(report: &'a Report) -> impl Iterator<Item = Site<'a>> {
    report
        .sites()
        .filter(|site| report.mode != Mode::Write || site.left().is_some())
}

/// What changed, on the first line, and then what to do.
pub fn describe(site: Site, report: &Report) -> String {
    let mut lines = vec![one_line(&site.finding.message)];
    match site.left() {
        None => {
            let option = if report.mode == Mode::Check {
                "--check"
            } else {
                "--dry-run"
            };
            lines.push(format!(
                "help: msmigrate fixes this; run it without `{option}`"
            ));
        }
        Some(left) => {
            let notes = [("reason", &left.reason), ("help", &left.advice)].into_iter();
            let notes = notes.filter(|(_, text)| !text.is_empty());
            lines.extend(notes.map(|(label, text)| format!("{label}: {}", visible_lines(text))));
        }
    }
    if site.has_unsafe_fix() {
        lines.push("note: `--unsafe-fixes` makes this change".into());
    }
    lines.join("\n")
}
