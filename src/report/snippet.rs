//! One finding in full: its source, its reason and what to type.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Level, Origin, Renderer, Snippet};

use super::paragraph::{Width, with_code_painted};
use super::words::{one_line, visible, visible_lines};
use super::{Site, style};
use crate::base::text::{Span, line_end, line_start};
use crate::rules::finding::Left;

pub fn render(site: Site, left: &Left, width: Width) -> String {
    let finding = site.finding;
    let level = Level::ERROR.with_name(finding.impact.as_str());
    let message =
        width.wrap(&one_line(&finding.message), format!("{}[{}]: ", finding.impact.as_str(), finding.rule).len());
    let title = level.primary_title(message).id(visible(&finding.rule));
    let name = visible(&site.file.name) + &site.cell().map(|cell| format!(":cell {cell}")).unwrap_or_default();
    let (line, marked) = first_line(site);
    let group = if line.trim().is_empty() {
        title.element(Origin::path(name).line(site.line()).char_column(site.column()))
    } else {
        let mark = AnnotationKind::Primary.span(marked);
        title.element(Snippet::source(line).path(name).line_start(site.line()).annotation(mark))
    };
    let unsafe_fix = if site.has_unsafe_fix() { "`--unsafe-fixes` makes this change" } else { "" };
    let notes = [
        (Level::NOTE.with_name("reason"), left.reason.as_str()),
        (Level::HELP, left.advice.as_str()),
        (Level::NOTE, unsafe_fix),
    ];
    let notes = notes.into_iter().filter(|(_, text)| !text.is_empty());
    let indent = format!("{} = reason: ", site.line()).len();
    let note = |text| with_code_painted(&width.wrap(&visible_lines(text), indent));
    let group = group.elements(notes.map(|(level, text)| level.message(note(text))));
    Renderer::styled().term_width(width.for_code()).error(style::of(finding.impact)).render(&[group]) + "\n"
}

/// The line on which a site starts: what comes before it, its part of that line, and the rest.
pub fn line_parts(site: Site<'_>) -> [&str; 3] {
    let (text, span) = (&site.file.text, site.span);
    let end = line_end(text, span.start());
    let marked_end = span.end().clamp(span.start().min(end), end);
    [(line_start(text, span.start()), span.start()), (span.start(), marked_end), (marked_end, end)]
        .map(|(start, end)| Span::new(start, end).of(text))
}

/// That line fit to print, and the part of it to mark.
fn first_line(site: Site) -> (String, Range<usize>) {
    let [before, marked, after] = line_parts(site).map(visible);
    let range = before.len()..before.len() + marked.len();
    (before + &marked + &after, range)
}
