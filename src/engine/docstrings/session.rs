//! Finds the `>>>` sessions in a file's docstrings, and tells their code from their prose and output.

use std::ops::Range;

use crate::base::text::{Span, line_end, next_line_start};
use crate::semantic::module::Module;
use crate::syntax::lexical::{self, Mark};

pub const PROMPT: &str = ">>>";
pub const CONTINUED: &str = "...";

/// One line of a docstring. Spans are in the file.
pub struct Line {
    /// Without its line ending, and without the docstring's quotes.
    pub span: Span,
    /// None for prose, output, a bare prompt, and code that is not valid.
    pub code: Option<Code>,
}

#[derive(Clone, Copy)]
pub struct Code {
    pub prompt: usize,
    pub span: Span,
}

pub struct Session {
    /// The string, from its opening quotes to its closing ones.
    pub literal: Span,
    pub is_raw: bool,
    pub lines: Vec<Line>,
    /// The lines of each valid top-level statement.
    pub statements: Vec<Range<usize>>,
    /// The statements that are no Python.
    pub invalid: Vec<Span>,
}

/// A string that is a statement of its own counts as a docstring. Any other is data, which must not change.
pub fn find(text: &str) -> Vec<Session> {
    let session = |statement: Span| {
        let source = statement.of(text);
        let quoted = source.strip_prefix(['r', 'R', 'u', 'U']).unwrap_or(source);
        let literal = Span::new(statement.end() - quoted.len(), statement.end());
        let is_docstring = ["\"\"\"", "'''"]
            .iter()
            .any(|quotes| quoted.starts_with(quotes))
            && quoted.contains(PROMPT)
            && lexical::string_end(text.as_bytes(), literal.start()) == literal.end();
        is_docstring.then(|| Session::new(text, literal, source.starts_with(['r', 'R'])))
    };
    lexical::logical_lines(text)
        .unwrap_or_default()
        .into_iter()
        .filter_map(session)
        .collect()
}

/// Whether a line of code that stands outside brackets starts a top-level statement.
fn starts_statement(code: &str, previous: &str) -> bool {
    let first_word = code
        .split(|next| !lexical::is_name_char(next))
        .next()
        .unwrap_or_default();
    !code.starts_with([' ', '\t', ')', ']', '}'])
        && !["else", "elif", "except", "finally"].contains(&first_word)
        && !previous.starts_with('@')
        && !previous.ends_with('\\')
}

/// The offsets in valid code of the lines that take a `>>>`.
pub fn statement_starts(code: &str) -> Vec<usize> {
    let (mut starts, mut depth, mut start, mut previous) = (Vec::new(), 0_usize, 0, "");
    for (mark, span) in lexical::marks(code) {
        match mark {
            Mark::Open => depth += 1,
            Mark::Close => depth = depth.saturating_sub(1),
            Mark::Newline if depth == 0 => {
                let line = Span::new(start, span.start()).of(code);
                if !line.trim().is_empty() {
                    starts.extend(starts_statement(line, previous).then_some(start));
                    previous = line;
                }
                start = span.end();
            }
            Mark::Newline | Mark::Comment | Mark::Fault => {}
        }
    }
    starts
}

impl Session {
    pub fn new(text: &str, literal: Span, is_raw: bool) -> Self {
        let mut session = Self {
            literal,
            is_raw,
            lines: Vec::new(),
            statements: Vec::new(),
            invalid: Vec::new(),
        };
        let (mut start, last, mut follows_prompt) = (literal.start() + 3, literal.end() - 3, false);
        while start <= last {
            let span = Span::new(start, line_end(text, start).min(last));
            let shown = span.of(text).trim_start();
            let rest = shown
                .strip_prefix(PROMPT)
                .or(shown.strip_prefix(CONTINUED).filter(|_| follows_prompt));
            // An output may start with an ellipsis too.
            let rest = rest.filter(|rest| {
                shown.starts_with(PROMPT) || rest.is_empty() || rest.starts_with([' ', '\t'])
            });
            follows_prompt = rest.is_some();
            let code = rest.filter(|rest| !rest.trim().is_empty()).map(|rest| {
                let code = rest.strip_prefix([' ', '\t']).unwrap_or(rest);
                let escape = usize::from(!is_raw && code.ends_with("\\\\"));
                Code {
                    prompt: span.end() - shown.len(),
                    span: Span::new(span.end() - code.len(), span.end() - escape),
                }
            });
            session.lines.push(Line { span, code });
            start = next_line_start(text, start).max(start + 1);
        }
        session.sort_out_statements(text);
        session
    }

    /// The code of these lines, one line for each, so that all else is blank.
    pub fn code(&self, text: &str, lines: Range<usize>) -> String {
        self.lines[lines]
            .iter()
            .flat_map(|line| [line.code.map_or("", |code| code.span.of(text)), "\n"])
            .collect()
    }

    pub fn program(&self, text: &str) -> String {
        self.code(text, 0..self.lines.len())
    }

    /// Goes by indentation and not by prompts alone, since many authors write `>>>` on every line.
    fn sort_out_statements(&mut self, text: &str) {
        let (mut statements, mut previous): (Vec<Range<usize>>, _) = (Vec::new(), "");
        for (index, code) in self
            .lines
            .iter()
            .enumerate()
            .filter_map(|(index, line)| Some((index, line.code?)))
        {
            let is_prompted = text[code.prompt..].starts_with(PROMPT);
            match statements.last_mut() {
                Some(last) if !is_prompted || !starts_statement(code.span.of(text), previous) => {
                    last.end = index + 1
                }
                _ => statements.push(index..index + 1),
            }
            previous = code.span.of(text);
        }
        let is_valid = Module::parse(&self.program(text)).is_ok();
        for statement in statements {
            let parses = is_valid || Module::parse(&self.code(text, statement.clone())).is_ok();
            if parses && !self.lacks_prompt(text, &statement) {
                self.statements.push(statement);
            } else {
                let code: Vec<Code> = self.lines[statement]
                    .iter_mut()
                    .filter_map(|line| line.code.take())
                    .collect();
                let ends = code.first().zip(code.last());
                self.invalid.extend(
                    ends.map(|(first, last)| Span::new(first.span.start(), last.span.end())),
                );
            }
        }
    }

    /// Whether a line inside brackets has no prompt. The rest may parse without it, but means something else.
    fn lacks_prompt(&self, text: &str, statement: &Range<usize>) -> bool {
        statement.clone().any(|index| {
            let line = &self.lines[index];
            line.code.is_none()
                && !["", PROMPT, CONTINUED].contains(&line.span.of(text).trim())
                && !lexical::brackets_pair_up(&self.code(text, statement.start..index))
        })
    }

    /// The first line of what a statement is said to print.
    pub fn output<'t>(&self, text: &'t str, statement: &Range<usize>) -> Option<&'t str> {
        let mut after = self.lines[statement.end..]
            .iter()
            .map(|line| line.span.of(text).trim());
        after
            .find(|line| *line != CONTINUED)
            .filter(|line| !line.is_empty() && !line.starts_with(PROMPT))
    }
}
