//! The Python in reStructuredText: code directives, literal blocks and doctest blocks.

use super::block::Block;
use super::listing;
use crate::base::text::{Span, line_end, next_line_start};
use crate::semantic::module::Module;

const CODE_DIRECTIVES: [&str; 3] = ["code", "code-block", "sourcecode"];

pub fn blocks(text: &str) -> Vec<Block> {
    let all = lines(text);
    let mut rest = &all[..];
    let mut blocks = Vec::new();
    while let Some((line, below)) = rest.split_first() {
        let (length, block) = match directive(line) {
            Some((name, language))
                if CODE_DIRECTIVES.contains(&name) || listing::is_python(name) =>
            {
                let body = indented(line, below);
                let options = body
                    .iter()
                    .take_while(|line| line.trim_start().starts_with(':'))
                    .count();
                let is_python =
                    listing::is_python(name) || listing::is_python(language) || language.is_empty();
                (
                    body.len(),
                    listing::block(text, dedented(text, &body[options..]), is_python),
                )
            }
            Some(_) => (0, None),
            None if listing::prompt(line.trim_start()).is_some() => {
                let length = below.iter().take_while(|line| !is_blank(line)).count();
                (
                    length,
                    listing::block(text, dedented(text, &rest[..=length]), false),
                )
            }
            None if line.trim_end().ends_with("::")
                && below.first().is_some_and(|line| is_blank(line)) =>
            {
                let body = indented(line, below);
                (body.len(), literal_block(text, body))
            }
            None => (0, None),
        };
        blocks.extend(block);
        rest = &below[length..];
    }
    blocks
}

/// It names no language, and so counts only if it is a session or valid Python.
fn literal_block(text: &str, body: &[&str]) -> Option<Block> {
    let block = listing::block(text, dedented(text, body), true)?;
    (block.prefixes.blank.is_none() || Module::parse(&block.code(text)).is_ok()).then_some(block)
}

/// The name and the argument of `.. name:: argument`.
fn directive(line: &str) -> Option<(&str, &str)> {
    let (name, argument) = line.trim_start().strip_prefix(".. ")?.split_once("::")?;
    Some((name.trim(), argument.trim()))
}

/// The lines at the start of `below` that belong to `head`.
fn indented<'l, 't>(head: &str, below: &'l [&'t str]) -> &'l [&'t str] {
    // The text of a list item starts after its bullet.
    let bullet = ["- ", "* ", "+ "]
        .iter()
        .any(|bullet| head.trim_start().starts_with(bullet));
    let outer = depth(head) + if bullet { 2 } else { 0 };
    let inner = below
        .iter()
        .find(|line| !is_blank(line))
        .map_or(0, |line| depth(line));
    let least = if directive(head).is_some() {
        outer + 1
    } else {
        inner.max(outer + 1)
    };
    let length = below
        .iter()
        .take_while(|line| is_blank(line) || depth(line) >= least)
        .count();
    &below[..length]
}

/// Without their common indentation, and without the blank lines around them.
fn dedented(text: &str, lines: &[&str]) -> Vec<Span> {
    let Some(first) = lines.iter().position(|line| !is_blank(line)) else {
        return Vec::new();
    };
    let last = lines
        .iter()
        .rposition(|line| !is_blank(line))
        .unwrap_or(first);
    let margin = lines
        .iter()
        .filter(|line| !is_blank(line))
        .map(|line| depth(line))
        .min()
        .unwrap_or(0);
    let code = lines[first..=last]
        .iter()
        .map(|line| &line[margin.min(depth(line))..]);
    code.map(|line| Span::of_part(text, line)).collect()
}

fn lines(text: &str) -> Vec<&str> {
    let mut lines = Vec::new();
    let mut start = 0;
    while start < text.len() {
        lines.push(&text[start..line_end(text, start)]);
        start = next_line_start(text, start);
    }
    lines
}

fn depth(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t']).len()
}

fn is_blank(line: &str) -> bool {
    line.trim().is_empty()
}
