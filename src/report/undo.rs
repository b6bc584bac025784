//! What `undo` did.

use super::style::{self, paint};
use super::words::{counted, listed};
use crate::project::undo::Undone;

pub fn render(undone: &Undone) -> String {
    let mut out = paint(style::BOLD, &format!("Restored {}", counted(undone.restored.len(), "file"))) + "\n";
    out += &listed(undone.restored.iter().map(String::as_str));
    if undone.untouched > 0 {
        out += &format!("{} had the old content already.\n", counted(undone.untouched, "file"));
    }
    out
}
