//! Python's rules for lines and indentation, which the grammar does not enforce.

use super::ast::Stmt;
use super::lexical::{is_blank, is_name_char, logical_lines};
use super::parse::SyntaxError;
use crate::base::text::{Span, indentation};

const CLAUSES: [&str; 8] = [
    "elif", "else", "except", "finally", "case", "def", "async", "class",
];
const TAB_STOP: usize = 8;

pub fn check(text: &str, body: &[Stmt]) -> Result<(), SyntaxError> {
    let fault = |offset, cause: &str| {
        Err(SyntaxError {
            span: Span::at(offset),
            cause: cause.into(),
        })
    };
    let (mut widths, mut previous) = (vec![0], Span::default());
    // The indentation of a line that starts with a backslash follows rules of its own.
    let lines = logical_lines(text).unwrap_or_default().into_iter();
    for line in lines.take_while(|&line| !line.of(text).starts_with('\\')) {
        if continues_statement(text, body, line) {
            return fault(
                previous.end(),
                "invalid syntax, the statement breaks off at the end of this line",
            );
        }
        let step = |width: usize, byte| {
            if byte == b'\t' {
                (width / TAB_STOP + 1) * TAB_STOP
            } else {
                width + 1
            }
        };
        let width = indentation(text, line.start()).bytes().fold(0, step);
        match (
            previous.of(text).trim_end_matches(is_blank).ends_with(':'),
            widths.last() < Some(&width),
        ) {
            (true, true) => widths.push(width),
            (true, false) => return fault(line.start(), "an indented block is missing"),
            (false, true) => {
                return fault(
                    line.start(),
                    "this line is indented, but no block starts before it",
                );
            }
            (false, false) => {}
        }
        widths.truncate(widths.partition_point(|&outer| outer <= width));
        if widths.last() != Some(&width) {
            return fault(
                line.start(),
                "the indentation of this line matches no block around it",
            );
        }
        previous = line;
    }
    Ok(())
}

/// The grammar reads on past the end of a line wherever the statement cannot end there.
fn continues_statement(text: &str, block: &[Stmt], line: Span) -> bool {
    let code = line.of(text);
    let first_word = code
        .split(|next| !is_name_char(next))
        .next()
        .unwrap_or_default();
    if code.starts_with('@') || CLAUSES.contains(&first_word) {
        return false;
    }
    innermost(block, line.start()).is_some_and(|statement| statement.span.start() < line.start())
}

fn innermost(block: &[Stmt], offset: usize) -> Option<&Stmt> {
    let before = block.partition_point(|statement| statement.span.start() <= offset);
    let statement = block[..before]
        .last()
        .filter(|statement| offset < statement.span.end())?;
    statement
        .blocks()
        .find_map(|inner| innermost(inner, offset))
        .or(Some(statement))
}
