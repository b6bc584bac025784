//! The Python in the code blocks of Markdown.

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};

use super::block::Block;
use super::listing;
use crate::base::text::{Span, line_end, next_line_start};

pub fn blocks(text: &str) -> Vec<Block> {
    let mut blocks = Vec::new();
    let mut open: Option<(bool, Vec<Span>)> = None;
    // The parser takes a lone `\r` for no line ending. The copy keeps every offset.
    let with_feeds = text
        .split("\r\n")
        .map(|part| part.replace('\r', "\n"))
        .collect::<Vec<_>>()
        .join("\r\n");
    for (event, range) in Parser::new(&with_feeds).into_offset_iter() {
        match (event, &mut open) {
            (Event::Start(Tag::CodeBlock(kind)), _) => {
                open = Some((is_said_python(&kind), Vec::new()))
            }
            (Event::Text(_), Some((_, lines))) => {
                add_lines(lines, text, Span::new(range.start, range.end))
            }
            (Event::End(TagEnd::CodeBlock), _) => {
                blocks.extend(
                    open.take()
                        .and_then(|(is_python, lines)| listing::block(text, lines, is_python)),
                );
            }
            _ => {}
        }
    }
    blocks
}

/// Also `{python}`, `{.python}`, `python title="a.py"`, and MyST's `{code-cell} ipython3`.
fn is_said_python(kind: &CodeBlockKind) -> bool {
    let CodeBlockKind::Fenced(info) = kind else {
        return false;
    };
    let mut words =
        info.split(|character: char| !character.is_ascii_alphanumeric() && character != '-');
    words
        .find(|word| !word.is_empty() && !word.starts_with("code"))
        .is_some_and(listing::is_python)
}

/// The parser gives the text in pieces, which may end before the `\n` of a `\r\n`.
fn add_lines(lines: &mut Vec<Span>, text: &str, piece: Span) {
    let known = lines
        .last()
        .map_or(0, |last| next_line_start(text, last.end()));
    let mut start = piece.start().max(known);
    if start > 0 && text.get(start - 1..=start) == Some("\r\n") {
        start -= 1;
    }
    while start < piece.end() {
        lines.push(Span::new(start, line_end(text, start)));
        start = next_line_start(text, start);
    }
}
