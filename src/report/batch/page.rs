//! `summary.html`.

use maud::{Markup, html};

use super::{CommonCause, Row, Status, Summary};
use crate::report::html::page;
use crate::report::words::visible;

const MAX_CAUSES: usize = 15;

pub fn render(summary: &Summary) -> String {
    let title = format!("Upgrade of {} to {}", summary.repositories(), summary.to);
    let body = html! {
        h1 { (visible(&title)) }
        div.tiles {
            @for status in Status::ALL {
                @let count = summary.count(status);
                div.tile.(tone(status))[count > 0] { b { (count) } (status.label_after(count)) }
            }
        }
        @if !summary.causes.is_empty() {
            h2 { "Commonest causes" }
            table {
                tr {
                    th { "impact" } th { "API" } th { "rule" } th { "why it is left" }
                    th.number { "repositories" } th.number { "findings" }
                }
                @for common in summary.causes.iter().take(MAX_CAUSES) { (cause(common)) }
            }
        }
        h2 { "Repositories" }
        table {
            tr {
                th { "status" } th { "repository" }
                @for name in Row::FIGURES { th.number { (name) } }
                th { "results" }
            }
            @for row in &summary.rows { (repository(row)) }
        }
    };
    page(&title, body)
}

fn cause(common: &CommonCause) -> Markup {
    let cause = common.cause;
    let impact = visible(&cause.impact);
    html! {
        tr {
            td { span.badge.(impact) { (impact) } }
            td.path { (visible(&cause.api)) }
            td { (visible(&cause.rule)) }
            td { (visible(&cause.cause)) }
            td.number { (common.repositories) }
            td.number { (common.findings) }
        }
    }
}

fn repository(row: &Row) -> Markup {
    html! {
        tr {
            td { span.badge.(tone(row.status)) { (row.status.label()) } }
            td.path { (visible(&row.entry.source)) }
            @match row.outcome {
                Err(error) => {
                    td colspan="6" { (visible(&error.message)) p.faint { (visible(&error.help)) } }
                }
                Ok(tally) => {
                    @for figure in row.figures() { td.number { (figure) } }
                    td {
                        (link(row, "json"))
                        @if tally.files_changed > 0 { (link(row, "patch")) }
                        @if let Some(name) = row.branch() { code { (visible(name)) } }
                    }
                }
            }
        }
    }
}

/// A name holds nothing that has a meaning in a URL.
fn link(row: &Row, extension: &str) -> Markup {
    html! { a href={ "./" (row.entry.name) "." (extension) } { (extension) } " " }
}

fn tone(status: Status) -> &'static str {
    match status {
        Status::Failed => "breaks",
        Status::NeedsPerson => "behaviour",
        Status::Fixed => "good",
        Status::Clean => "deprecated",
    }
}
