//! Errors and warnings of the command itself.

use std::path::Path;

use anstyle::Style;

use super::style::{self, paint};
use super::words::{visible, visible_lines};
use crate::project::error::Error;

pub fn error(error: &Error) -> String {
    message(style::ERROR, "error:", error)
}

pub fn warning(warning: &Error) -> String {
    message(style::WARNING, "warning:", warning)
}

fn message(style: Style, label: &str, error: &Error) -> String {
    let (label, help) = (paint(style, label), paint(style::HELP, "help:"));
    format!(
        "{label} {}\n  {help} {}\n",
        visible_lines(&error.message).replace('\n', "\n    "),
        visible(&error.help)
    )
}

pub fn report_written(path: &Path) -> String {
    format!("Wrote the report to {}\n", visible(&path.to_string_lossy()))
}
