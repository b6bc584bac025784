//! A question of `--interactive`: why, and the diff.

use std::cell::LazyCell;
use std::collections::BTreeSet;

use super::style::{self, paint};
use super::words::{line_list, one_line, visible};
use super::{notebook, patch};
use crate::base::sources::SourceFile;
use crate::base::text::Lines;
use crate::engine::review::Question;
use crate::pack::Pack;
use crate::pack::rule::Safety;
use crate::syntax::cells;

pub const HELP: &str = "\
y  make this change
n  leave it, and report it
a  make this change, and all later ones of the same rules
q  leave this change and all later ones; those that you accepted are made
Nothing is written before the last answer, so Ctrl-C leaves every file as it is.
";

pub fn render(question: &Question, files: &[SourceFile], pack: &Pack) -> String {
    let (settled, total) = question.progress;
    let mut out = format!(
        "\n{}\n",
        paint(style::BOLD, &format!("Fix {} of {total}", settled + 1))
    );
    let mut rules = Vec::new();
    for (_, fix) in &question.fixes {
        if rules.contains(&&fix.rule) {
            continue;
        }
        rules.push(&fix.rule);
        let label = paint(
            style::of(fix.impact),
            &format!("{}[{}]", fix.impact.as_str(), fix.rule),
        );
        out += &format!("{label}: {}\n", one_line(&fix.message));
        out += &edited_lines(question, &fix.rule, files);
        if let Some(Safety::Unsafe { risk }) = pack.any_rule(&fix.rule).map(|rule| &rule.safety) {
            out += &format!("  {} {}\n", paint(style::WARNING, "risk:"), one_line(risk));
        }
    }
    for (file, without, with) in &question.texts {
        for (cell, without, with) in notebook::changed_parts(without, with) {
            let cell = cell.map(|cell| format!(":cell {cell}")).unwrap_or_default();
            out += &(paint(style::BOLD, &(visible(&files[*file].display) + &cell)) + "\n");
            out += &patch::coloured(&String::from_utf8_lossy(&patch::hunks(
                without.as_bytes(),
                with.as_bytes(),
            )));
        }
    }
    out
}

/// Where the fixes of one rule edit the files as they are on disk.
fn edited_lines(question: &Question, rule: &str, files: &[SourceFile]) -> String {
    let mut out = String::new();
    for (file, text) in &question.originals {
        let fixes = question
            .fixes
            .iter()
            .filter(|(own, fix)| own == file && fix.rule == rule);
        let edits = fixes.flat_map(|(_, fix)| &fix.fix);
        let lines = LazyCell::new(|| Lines::new(text));
        let edited: BTreeSet<_> = edits
            .map(|edit| cells::locate(text, &lines, edit.span.start()))
            .collect();
        if !edited.is_empty() {
            out += &format!(
                "  edits {}, {}\n",
                visible(&files[*file].display),
                line_list(&edited)
            );
        }
    }
    out
}

pub fn prompt(question: &Question) -> String {
    let subject = match question.fixes.len() {
        0 | 1 => "this fix".into(),
        count => format!("these {count} fixes, which belong together"),
    };
    paint(
        style::HELP,
        &format!("Make {subject}? [y]es, [n]o, [a]ll of this rule, [q]uit: "),
    )
}
