//! `summary.html`.

use super::{CommonCause, Row, Status, Summary};
use crate::report::html::{self, escape};

const MAX_CAUSES: usize = 15;

pub fn render(summary: &Summary) -> String {
    let title = format!("Upgrade of {} to {}", summary.repositories(), summary.to);
    let mut body = format!("<h1>{}</h1>\n<div class=\"tiles\">\n", escape(&title));
    for status in Status::ALL {
        let count = summary.count(status);
        let tone = if count == 0 { "" } else { tone(status) };
        body += &format!("<div class=\"tile {tone}\"><b>{count}</b>{}</div>\n", status.label_after(count));
    }
    body += "</div>\n";
    if !summary.causes.is_empty() {
        body +=
            "<h2>Commonest causes</h2>\n<table>\n<tr><th>impact</th><th>API</th><th>rule</th><th>why it is left</th>";
        body += &format!("{}</tr>\n", numbers("th", &["repositories", "findings"]));
        body.extend(summary.causes.iter().take(MAX_CAUSES).map(cause));
        body += "</table>\n";
    }
    body += "<h2>Repositories</h2>\n<table>\n<tr><th>status</th><th>repository</th>";
    body += &format!("{}<th>results</th></tr>\n", numbers("th", &Row::FIGURES));
    body.extend(summary.rows.iter().map(repository));
    html::page(&title, &(body + "</table>\n"))
}

fn cause(common: &CommonCause) -> String {
    let cause = common.cause;
    let [impact, api, rule, why] = [&cause.impact, &cause.api, &cause.rule, &cause.cause].map(|text| escape(text));
    format!(
        "<tr><td><span class=\"badge {impact}\">{impact}</span></td><td class=\"path\">{api}</td>\
         <td>{rule}</td><td>{why}</td>{}</tr>\n",
        numbers("td", &[common.repositories, common.findings])
    )
}

fn repository(row: &Row) -> String {
    let details = match row.outcome {
        Err(error) => {
            format!("<td colspan=\"6\">{}<p class=\"faint\">{}</p></td>", escape(&error.message), escape(&error.help))
        }
        Ok(tally) => {
            // A name holds nothing that has a meaning in a URL.
            let link = |kind: &str| format!("<a href=\"./{}.{kind}\">{kind}</a> ", escape(&row.entry.name));
            let patch = if tally.files_changed > 0 { link("patch") } else { String::new() };
            let branch = row.branch().map(|name| format!("<code>{}</code>", escape(name))).unwrap_or_default();
            format!("{}<td>{}{patch}{branch}</td>", numbers("td", &row.figures()), link("json"))
        }
    };
    format!(
        "<tr><td><span class=\"badge {}\">{}</span></td><td class=\"path\">{}</td>{details}</tr>\n",
        tone(row.status),
        row.status.label(),
        escape(&row.entry.source)
    )
}

fn numbers(tag: &str, cells: &[impl std::fmt::Display]) -> String {
    cells.iter().map(|cell| format!("<{tag} class=\"number\">{cell}</{tag}>")).collect()
}

fn tone(status: Status) -> &'static str {
    match status {
        Status::Failed => "breaks",
        Status::NeedsPerson => "behaviour",
        Status::Fixed => "good",
        Status::Clean => "deprecated",
    }
}
