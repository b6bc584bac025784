//! One line for each finding that is left.

use super::style::{self, paint};
use super::words::one_line;
use super::{Report, Site};
use crate::rules::finding::Left;

pub fn render(report: &Report) -> String {
    report.left().map(|(site, left)| line(site, left)).collect()
}

fn line(site: Site, left: &Left) -> String {
    let finding = site.finding;
    let impact = paint(
        style::of(finding.impact),
        &format!("[{}]", finding.impact.as_str()),
    );
    let message = one_line(&format!(
        "{}: {}",
        finding.message.trim_end_matches('.'),
        left.reason
    ));
    format!(
        "{}: {} {impact} {}\n",
        site.location(),
        one_line(&finding.rule),
        message.trim_end_matches([':', ' '])
    )
}
