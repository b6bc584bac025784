//! The colours of every view.

use anstyle::{AnsiColor, Style};

use crate::pack::rule::Impact;

pub const BOLD: Style = Style::new().bold();
pub const ERROR: Style = AnsiColor::BrightRed.on_default().bold();
pub const WARNING: Style = AnsiColor::Yellow.on_default().bold();
pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const HELP: Style = AnsiColor::Cyan.on_default().bold();
pub const ADDED: Style = AnsiColor::Green.on_default();
pub const REMOVED: Style = AnsiColor::Red.on_default();
pub const CODE: Style = AnsiColor::Cyan.on_default();
pub const HUNK: Style = AnsiColor::Cyan.on_default();

pub fn of(impact: Impact) -> Style {
    match impact {
        Impact::Breaks => ERROR,
        Impact::Unchecked => AnsiColor::Magenta.on_default().bold(),
        Impact::Behaviour => WARNING,
        Impact::Deprecated => AnsiColor::Blue.on_default().bold(),
    }
}

pub fn paint(style: Style, text: &str) -> String {
    format!("{style}{text}{style:#}")
}
