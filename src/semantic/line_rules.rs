//! Python's rules for lines and indentation, which the grammar does not enforce.

use super::module::Module;
use crate::base::text::{Span, indentation};
use crate::syntax::lexical::{is_blank, is_name_char, logical_lines};
use crate::syntax::parse::SyntaxError;

const CLAUSES: [&str; 8] = ["elif", "else", "except", "finally", "case", "def", "async", "class"];
const TAB_STOP: usize = 8;

pub fn check(module: &Module) -> Result<(), SyntaxError> {
    let fault = |offset, cause: &str| Err(SyntaxError { span: Span::at(offset), cause: cause.into() });
    let (mut widths, mut previous) = (vec![0], Span::default());
    // The indentation of a line that starts with a backslash follows rules of its own.
    let lines = logical_lines(&module.text).unwrap_or_default().into_iter();
    for line in lines.take_while(|&line| !module.source(line).starts_with('\\')) {
        if continues_statement(module, line) {
            return fault(previous.end(), "invalid syntax, the statement breaks off at the end of this line");
        }
        let step = |width: usize, byte| if byte == b'\t' { (width / TAB_STOP + 1) * TAB_STOP } else { width + 1 };
        let width = indentation(&module.text, line.start()).bytes().fold(0, step);
        match (module.source(previous).trim_end_matches(is_blank).ends_with(':'), widths.last() < Some(&width)) {
            (true, true) => widths.push(width),
            (true, false) => return fault(line.start(), "an indented block is missing"),
            (false, true) => return fault(line.start(), "this line is indented, but no block starts before it"),
            (false, false) => {}
        }
        widths.truncate(widths.partition_point(|&outer| outer <= width));
        if widths.last() != Some(&width) {
            return fault(line.start(), "the indentation of this line matches no block around it");
        }
        previous = line;
    }
    Ok(())
}

/// The grammar reads on past the end of a line wherever the statement cannot end there.
fn continues_statement(module: &Module, line: Span) -> bool {
    let code = module.source(line);
    module
        .place(Span::new(line.start(), line.start() + 1))
        .is_some_and(|place| place.statement().span.start() < line.start())
        && !code.starts_with('@')
        && !code.split(|next| !is_name_char(next)).next().is_some_and(|word| CLAUSES.contains(&word))
}
