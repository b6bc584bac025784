//! One finding in full: its source, its reason and what to type.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use super::causes::CommonCause;
use super::paragraph::{Width, with_code_painted};
use super::words::{one_line, visible, visible_lines};
use super::{Site, style};
use crate::base::text::{Span, line_end, line_start};
use crate::pack::rule::Impact;
use crate::rules::finding::Left;

pub fn render(site: Site, left: &Left, width: Width) -> String {
    let finding = site.finding;
    let level = Level::ERROR.with_name(finding.impact.as_str());
    let message = width.wrap(
        &one_line(&finding.message),
        format!("{}[{}]: ", finding.impact.as_str(), finding.rule).len(),
    );
    let title = level.primary_title(message).id(visible(&finding.rule));
    let name = name(&site.file.name, site.cell());
    let (line, marked) = first_line(site);
    let group = if line.trim().is_empty() {
        title.element(
            Origin::path(name)
                .line(site.line())
                .char_column(site.column()),
        )
    } else {
        let mark = AnnotationKind::Primary.span(marked);
        title.element(
            Snippet::source(line)
                .path(name)
                .line_start(site.line())
                .annotation(mark),
        )
    };
    let unsafe_fix = if site.has_unsafe_fix() {
        "`--unsafe-fixes` makes this change"
    } else {
        ""
    };
    let notes = [
        (Level::NOTE.with_name("reason"), left.reason.as_str()),
        (Level::HELP, left.advice.as_str()),
        (Level::NOTE, unsafe_fix),
    ];
    with_notes(group, &notes, site.line(), finding.impact, width)
}

/// `code` is the line at the place of the cause.
pub fn render_cause(cause: &CommonCause, code: &str, width: Width) -> String {
    let place = cause.place;
    let title = Level::ERROR
        .with_name("cause")
        .primary_title(format!("this holds back {}", cause.extent()));
    let (name, code) = (name(&place.path, place.cell), visible(code));
    let marked = code.len() - code.trim_start().len()..code.trim_end().len();
    let group = if marked.is_empty() {
        title.element(Origin::path(name).line(place.line))
    } else {
        let mark = AnnotationKind::Primary.span(marked);
        title.element(
            Snippet::source(code)
                .path(name)
                .line_start(place.line)
                .annotation(mark),
        )
    };
    let advice = format!("{} Then run msmigrate again.", cause.advice);
    let notes = [
        (Level::NOTE.with_name("reason"), cause.reason),
        (Level::HELP, &advice),
    ];
    with_notes(group, &notes, place.line, cause.impact(), width)
}

fn name(path: &str, cell: Option<usize>) -> String {
    visible(path) + &cell.map(|cell| format!(":cell {cell}")).unwrap_or_default()
}

fn with_notes<'a>(
    mut group: Group<'a>,
    notes: &[(Level<'a>, &str)],
    line: usize,
    impact: Impact,
    width: Width,
) -> String {
    let indent = format!("{line} = reason: ").len();
    for (level, text) in notes.iter().filter(|(_, text)| !text.is_empty()) {
        let text = with_code_painted(&width.wrap(&visible_lines(text), indent));
        group = group.element(level.clone().message(text));
    }
    Renderer::styled()
        .term_width(width.for_code())
        .error(style::of(impact))
        .render(&[group])
        + "\n"
}

/// The line on which a site starts: what comes before it, its part of that line, and the rest.
pub fn line_parts(site: Site<'_>) -> [&str; 3] {
    let (text, span) = (&site.file.text, site.span);
    let end = line_end(text, span.start());
    let marked_end = span.end().clamp(span.start().min(end), end);
    [
        (line_start(text, span.start()), span.start()),
        (span.start(), marked_end),
        (marked_end, end),
    ]
    .map(|(start, end)| Span::new(start, end).of(text))
}

/// That line fit to print, and the part of it to mark.
fn first_line(site: Site) -> (String, Range<usize>) {
    let [before, marked, after] = line_parts(site).map(visible);
    let range = before.len()..before.len() + marked.len();
    (before + &marked + &after, range)
}
