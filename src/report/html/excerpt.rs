//! The code at a site: its line, and the rest of a call that goes on below.

use maud::{Markup, html};

use super::markup::marked;
use crate::base::text::{Span, lines, next_line_start};
use crate::report::words::visible;
use crate::report::{Site, snippet};

/// How many characters of a line are shown on each side of a finding, and of the finding itself.
const MAX_CODE: usize = 160;
const MAX_FURTHER_LINES: usize = 6;

pub fn render(site: Site) -> Markup {
    let [before, found, after] = snippet::line_parts(site);
    if [before, found, after]
        .iter()
        .all(|part| part.trim().is_empty())
    {
        return Markup::default();
    }
    let mut open = open_brackets(before).max(0) + open_brackets(found) + open_brackets(after);
    let indentation = &before[..before.len() - before.trim_start().len()];
    let before = before.trim_start();
    let before = match before.char_indices().nth_back(MAX_CODE) {
        Some((at, _)) => format!("…{}", &before[at..]),
        None => before.into(),
    };
    let mut further = Vec::new();
    for (index, line) in lines_after(site).enumerate() {
        if open <= 0 {
            break;
        }
        if index == MAX_FURTHER_LINES {
            further.push("…".to_owned());
            break;
        }
        further.push(start(line.strip_prefix(indentation).unwrap_or(line)));
        open += open_brackets(line);
    }
    html! {
        pre {
            (visible(&before)) (marked(&start(found))) (visible(&start(after)))
            @for line in further { "\n" (visible(&line)) }
        }
    }
}

pub fn line(code: &str) -> Markup {
    html! { @if !code.trim().is_empty() { pre { (visible(&start(code.trim()))) } } }
}

fn start(code: &str) -> String {
    match code.char_indices().nth(MAX_CODE) {
        Some((at, _)) => format!("{}…", &code[..at]),
        None => code.into(),
    }
}

fn lines_after(site: Site<'_>) -> impl Iterator<Item = &str> {
    let text = &site.file.text;
    lines(Span::new(next_line_start(text, site.span.start()), text.len()).of(text))
}

/// Brackets in strings count too, which at worst shows a few lines more or less.
fn open_brackets(code: &str) -> isize {
    code.chars()
        .map(|character| {
            isize::from("([{".contains(character)) - isize::from(")]}".contains(character))
        })
        .sum()
}
