//! What `undo` did.

use super::style::{self, paint};
use super::words::{counted, listed};
use crate::project::restore::Undone;

pub fn render(undone: &Undone) -> String {
    let mut out = paint(
        style::BOLD,
        &format!("Restored {}", counted(undone.restored.len(), "file")),
    ) + "\n";
    out += &listed(undone.restored.iter().map(String::as_str));
    if undone.untouched > 0 {
        out += &format!(
            "{} had the old content already.\n",
            counted(undone.untouched, "file")
        );
    }
    if undone.held_back > 0 {
        let files = counted(undone.held_back, "file");
        out += &format!(
            "Kept {files} migrated until the pin is restored: old code under a new pin would pass for new.\n"
        );
    }
    out
}
