//! Self-contained pages for a browser.
//!
//! maud escapes markup. A user's text also goes through `visible`, for its control and bidi characters.

mod causes;
mod changes;
mod diff;
mod excerpt;
mod left;
pub mod markup;
mod overview;
mod shell;

use maud::html;

pub use self::shell::page;
use super::Report;
use super::summary::{self, Totals};

/// The page of one run, for a reviewer. The same run gives the same bytes.
pub fn render(report: &Report) -> String {
    let totals = Totals::of(report);
    let title = summary::title(report);
    let causes = super::causes::of(report);
    let body = html! {
        (overview::render(&title, report, &totals))
        (causes::render(&causes, report))
        (left::render(report, &causes))
        (changes::render(report, &totals))
    };
    shell::page_with_script(&title, body, include_str!("report.js"))
}
