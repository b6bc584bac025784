//! Self-contained pages for a browser.

mod changes;
mod diff;
mod excerpt;
mod left;
mod markup;
mod overview;
mod shell;

pub use shell::{escape, page};

use super::Report;
use super::summary::{self, Totals};

/// The page of one run, for a reviewer. The same run gives the same bytes.
pub fn render(report: &Report) -> String {
    let totals = Totals::of(report);
    let title = summary::title(report);
    let parts = [overview::render(&title, report, &totals), left::render(report), changes::render(report, &totals)];
    shell::page_with_script(&title, &parts.concat(), include_str!("report.js"))
}
