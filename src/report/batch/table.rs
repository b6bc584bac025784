//! The summary for a terminal.

use super::{Row, Status, Summary};
use crate::project::error::Error;
use crate::report::message;
use crate::report::style::{self, paint};
use crate::report::words::visible;

const MAX_CAUSES: usize = 5;

/// Names come last on each line, where their width on a terminal does not matter.
pub fn render(summary: &Summary, page: &str) -> String {
    let columns = |cells: [String; 5]| cells.map(|cell| format!("{cell:>8}")).concat();
    let heading = format!(
        "{:14}{}  repository",
        "status",
        columns(Row::FIGURES.map(String::from))
    );
    let mut out = paint(style::BOLD, &heading) + "\n";
    for row in &summary.rows {
        let status = paint(colour(row.status), &format!("{:14}", row.status.label()));
        let mut name = visible(&row.entry.source);
        if let Some(branch) = row.branch() {
            name += &format!(" (branch {})", visible(branch));
        }
        out += &format!("{status}{}  {name}\n", columns(row.figures()));
    }
    if !summary.causes.is_empty() {
        out += &format!(
            "\n{}\n",
            paint(style::BOLD, "repositories  findings  commonest causes")
        );
    }
    for common in summary.causes.iter().take(MAX_CAUSES) {
        let cause = common.cause;
        let what = visible(&format!(
            "{} [{}] {}, {}",
            cause.api, cause.rule, cause.impact, cause.cause
        ));
        out += &format!(
            "{:>12}{:>10}  {}\n",
            common.repositories,
            common.findings,
            what.trim_start()
        );
    }
    let totals = Status::ALL
        .map(|status| {
            format!(
                "{} {}",
                summary.count(status),
                status.label_after(summary.count(status))
            )
        })
        .join(", ");
    out + &format!(
        "\n{}: {totals}.\nOpen {} for each patch and result.\n",
        summary.repositories(),
        visible(page)
    )
}

pub fn render_failures(summary: &Summary) -> String {
    let failure = |row: &Row| {
        let error = row.outcome.as_ref().err()?;
        Some(message::error(&Error::new(
            format!("{}: {}", row.entry.source, error.message),
            &error.help,
        )))
    };
    summary.rows.iter().filter_map(failure).collect()
}

fn colour(status: Status) -> anstyle::Style {
    match status {
        Status::Failed => style::ERROR,
        Status::NeedsPerson => style::WARNING,
        Status::Fixed => style::GOOD,
        Status::Clean => anstyle::Style::new(),
    }
}
