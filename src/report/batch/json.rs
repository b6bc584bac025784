//! `summary.json`.

use serde_json::{Value, json};

use super::{Row, Status, Summary};
use crate::report::json::escape_commands;

/// Goes up when a key goes or changes its meaning, not when one is added.
const FORMAT_VERSION: u32 = 1;

pub fn render(summary: &Summary) -> String {
    let document = json!({
        "version": FORMAT_VERSION,
        "to": summary.to,
        "totals": {
            "repositories": summary.rows.len(),
            "clean": summary.count(Status::Clean),
            "fixed": summary.count(Status::Fixed),
            "needs_person": summary.count(Status::NeedsPerson),
            "failed": summary.count(Status::Failed),
        },
        "repositories": summary.rows.iter().map(repository).collect::<Value>(),
        "causes": summary.causes,
    });
    escape_commands(&format!("{document:#}\n"))
}

fn repository(row: &Row) -> Value {
    let (name, source) = (&row.entry.name, &row.entry.source);
    match row.outcome {
        Err(error) => {
            json!({ "name": name, "source": source, "status": row.status, "error": error.message, "help": error.help })
        }
        Ok(tally) => json!({
            "name": name,
            "source": source,
            "status": row.status,
            "from": tally.from,
            "patch": format!("{name}.patch"),
            "result": format!("{name}.json"),
            "branch": tally.branch,
            "checkout": tally.branch.as_ref().map(|_| row.entry.checkout()),
            "files_checked": tally.files_checked,
            "files_changed": tally.files_changed,
            "fixed": tally.fixed,
            "left": tally.left(),
            "breaks": tally.breaks(),
        }),
    }
}
