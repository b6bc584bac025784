//! The places that each keep several findings from being fixed.

use maud::{Markup, html};

use super::excerpt;
use super::markup::{cause_anchor, note, prose};
use crate::report::Report;
use crate::report::causes::{self, CommonCause};
use crate::report::words::visible;

/// The later ones start closed, so that what breaks stays in sight.
const MAX_OPEN: usize = 3;

pub fn render(causes: &[CommonCause], report: &Report) -> Markup {
    html! {
        @if !causes.is_empty() {
            section id="causes" {
                h2 { "Edit these first " span.faint { "each keeps several findings from being fixed" } }
                @for (number, cause) in causes.iter().enumerate() { (one(number, cause, report)) }
            }
        }
    }
}

fn one(number: usize, cause: &CommonCause, report: &Report) -> Markup {
    html! {
        details.(cause.impact().as_str()) id=(cause_anchor(number)) open[number < MAX_OPEN] {
            summary {
                span.count { (cause.sites.len()) }
                span.what { span.path { (causes::location(cause.place)) } " holds back " (cause.extent()) }
            }
            div.task {
                (excerpt::line(report.related.code(cause.place)))
                (note("reason", "Reason", cause.reason))
                (note("advice", "What to do", &format!("{} Then run msmigrate again.", cause.advice)))
            }
            table {
                tr { th.number { "Unblocks up to" } th { "Rule" } th { "What changed" } th { "Impact" } }
                @for share in cause.shares() {
                    @let finding = share.first.finding;
                    tr {
                        td.number { (share.count) }
                        td.id { (visible(&finding.rule)) }
                        td { (prose(&finding.message)) }
                        td.faint { (finding.impact.as_str()) }
                    }
                }
            }
        }
    }
}
