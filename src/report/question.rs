//! A question of `--interactive`: why, and the diff.

use super::style::{self, paint};
use super::words::{one_line, visible};
use super::{notebook, patch};
use crate::base::sources::SourceFile;
use crate::engine::review::Question;
use crate::pack::Pack;
use crate::pack::rule::Safety;

pub const HELP: &str = "\
y  make this change
n  leave it, and report it
a  make this change, and all later ones of the same rules
q  leave this change and all later ones; those that you accepted are made
Nothing is written before the last answer, so Ctrl-C leaves every file as it is.
";

pub fn render(question: &Question, files: &[SourceFile], pack: &Pack) -> String {
    let (settled, total) = question.progress;
    let mut out = format!("\n{}\n", paint(style::BOLD, &format!("Fix {} of {total}", settled + 1)));
    let mut rules = Vec::new();
    for (_, fix) in &question.fixes {
        if !rules.contains(&&fix.rule) {
            rules.push(&fix.rule);
            let label = paint(style::of(fix.impact), &format!("{}[{}]", fix.impact.as_str(), fix.rule));
            out += &format!("{label}: {}\n", one_line(&fix.message));
            if let Some(Safety::Unsafe { risk }) = pack.rule(&fix.rule).map(|rule| &rule.safety) {
                out += &format!("  {} {}\n", paint(style::WARNING, "risk:"), one_line(risk));
            }
        }
    }
    for (file, without, with) in &question.texts {
        for (cell, without, with) in notebook::changed_parts(without, with) {
            let cell = cell.map(|cell| format!(":cell {cell}")).unwrap_or_default();
            out += &(paint(style::BOLD, &(visible(&files[*file].display) + &cell)) + "\n");
            out += &patch::coloured(&String::from_utf8_lossy(&patch::hunks(without.as_bytes(), with.as_bytes())));
        }
    }
    out
}

pub fn prompt(question: &Question) -> String {
    let subject = match question.fixes.len() {
        0 | 1 => "this fix".into(),
        count => format!("these {count} fixes, which belong together"),
    };
    paint(style::HELP, &format!("Make {subject}? [y]es, [n]o, [a]ll of this rule, [q]uit: "))
}
