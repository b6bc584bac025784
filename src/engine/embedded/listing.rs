//! A listing in a document: plain Python, or a session with the prompts of Python or IPython.

use super::block::{Block, Prefixes};
use crate::base::text::{Span, line_start};

const PYTHON: [&str; 9] = [
    "python", "python3", "py", "py3", "pycon", "ipython", "ipython3", "testcode", "doctest",
];

pub fn is_python(language: &str) -> bool {
    PYTHON
        .iter()
        .any(|name| language.eq_ignore_ascii_case(name))
}

/// A listing that is not said to be Python counts only if it starts with a prompt.
pub fn block(text: &str, lines: Vec<Span>, is_said_python: bool) -> Option<Block> {
    let first = *lines.iter().find(|line| !line.of(text).trim().is_empty())?;
    let mut code = lines.iter().map(|line| line.of(text).trim_start());
    let opening = code.find(|line| !line.is_empty() && !line.starts_with('#'))?;
    if prompt(opening).is_some() {
        return session(text, &lines);
    }
    let margin = Span::new(line_start(text, first.start()), first.start()).of(text);
    is_said_python.then(|| Block {
        lines,
        prefixes: Prefixes::margin(margin),
    })
}

/// `>>> ` or `In [1]: `, at the start of a line.
pub fn prompt(line: &str) -> Option<&str> {
    if line.starts_with(">>> ") {
        return line.get(..4);
    }
    let (number, _) = line.strip_prefix("In [")?.split_once("]: ")?;
    number
        .bytes()
        .all(|byte| byte.is_ascii_digit() || byte == b' ')
        .then(|| &line[.."In []: ".len() + number.len()])
}

fn session(text: &str, lines: &[Span]) -> Option<Block> {
    let mut code_lines = Vec::new();
    let mut prefixes = None;
    let mut follows_code = false;
    for line in lines {
        let shown = line.of(text).trim_start();
        let continued = shown.strip_prefix("...:").or(shown.strip_prefix("..."));
        let code = match prompt(shown) {
            Some(prompt) => {
                prefixes.get_or_insert_with(|| prefixes_like(text, prompt));
                Some(&shown[prompt.len()..])
            }
            // An output may start with an ellipsis too.
            None if follows_code => continued
                .and_then(|rest| rest.strip_prefix(' ').or(rest.is_empty().then_some(rest))),
            None => None,
        };
        follows_code = code.is_some();
        code_lines.extend(
            code.filter(|code| !code.trim().is_empty())
                .map(|code| Span::of_part(text, code)),
        );
    }
    (!code_lines.is_empty()).then_some(Block {
        lines: code_lines,
        prefixes: prefixes?,
    })
}

fn prefixes_like(text: &str, prompt: &str) -> Prefixes {
    let start = Span::of_part(text, prompt).start();
    let margin = Span::new(line_start(text, start), start).of(text);
    let dots = if prompt.starts_with('>') {
        "... "
    } else {
        "...: "
    };
    let continuation = format!("{margin}{dots:>width$}", width = prompt.len());
    Prefixes {
        statement: format!("{margin}{prompt}"),
        continuation,
        blank: None,
    }
}
