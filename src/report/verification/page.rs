//! For a browser.

use maud::{Markup, html};

use super::{chart, sentences};
use crate::execute::compare::result::{Difference, Network, Verdict, Verification};
use crate::report::html::{self, markup::prose};
use crate::report::words::{counted, one_line, visible};

/// A suite of tests has hundreds. Those that differ come first.
const MAX_PICTURES: usize = 40;

pub fn render(verification: &Verification, library: &str) -> String {
    let title = format!("{library}: the recording and the new run");
    let tone = match verification.verdict() {
        Verdict::Same => "good",
        Verdict::Differs => "breaks",
        Verdict::NotCompared => "unchecked",
    };
    let body = html! {
        header {
            h1 { (visible(&title)) }
            p.faint { (sentences::coverage(&verification.coverage)) }
        }
        p.banner.(tone) { strong { (one_line(&sentences::verdict(verification, library))) } }
        @if let Some(error) = &verification.obstacle {
            p.banner.unchecked { (prose(&format!("{}; {}.", error.message, error.help))) }
        }
        @for note in sentences::notes(verification) {
            p.banner.deprecated { (prose(&note)) }
        }
        @if let Some(command) = &verification.command {
            h2 { "The command" }
            p {
                @if let Some(place) = command.failure.as_ref().and_then(|failure| failure.place.as_ref()) {
                    span.path { (visible(&place.to_string())) ": " }
                }
                (prose(&sentences::command(command)))
            }
        }
        @if !verification.differences.is_empty() {
            h2 { "Cells that differ" }
            table {
                tr { th { "where" } th { "cell" } th { "difference" } }
                @for difference in &verification.differences { (row(difference)) }
            }
        }
        @if !verification.tests.is_empty() {
            h2 { "Tests that passed before, and fail now" }
            table {
                tr { th { "test" } th { "failure" } }
                @for test in &verification.tests {
                    tr { td.path { (visible(&test.id)) } td { (one_line(&sentences::failure(&test.failure))) } }
                }
            }
        }
        (pictures(&verification.networks))
    };
    html::page(&title, body)
}

fn row(difference: &Difference) -> Markup {
    html! {
        tr {
            td.path style="min-width: 11em" { @if let Some(place) = &difference.place { (visible(&place.to_string())) } }
            td { (prose(&sentences::heading(difference))) }
            td {
                p { (prose(&sentences::what(difference))) }
                p.faint { (prose(&sentences::circumstances(difference).join("; "))) }
                @for explanation in &difference.rules {
                    p {
                        span.path { (visible(&explanation.place.to_string())) } " "
                        span.badge.behaviour { (visible(&explanation.rule)) } " "
                        (prose(&explanation.message)) ". " (prose(&explanation.advice))
                    }
                }
            }
        }
    }
}

fn pictures(networks: &[Network]) -> Markup {
    let differs = |network: &Network| network.layers.iter().any(|layer| layer.differs);
    let mut shown: Vec<&Network> = networks
        .iter()
        .filter(|network| network.layers.len() > 1)
        .collect();
    shown.sort_by_key(|network| !differs(network));
    let left_out = shown.len().saturating_sub(MAX_PICTURES);
    shown.truncate(MAX_PICTURES);
    html! {
        @if !shown.is_empty() {
            h2 { "Along the layers" }
            p.faint { "Each layer was given its recorded inputs, so a bar shows the layer's own error." }
        }
        @for network in shown {
            h3 {
                (visible(&network.class))
                span.faint { (visible(&network.test)) @if network.training { " while training" } }
            }
            (chart::render(&network.layers))
        }
        @if left_out > 0 {
            p.faint { "Not shown: " (counted(left_out, "more network")) "." }
        }
    }
}
