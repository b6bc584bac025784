//! Cuts one side of a hunk into statements, and repairs each so that it parses alone.
//!
//! A hunk starts and ends anywhere: in a docstring, in brackets, in a block.

use std::cell::OnceCell;

use super::hunk::{Hunk, Tag};
use super::marks::{Mark, marks};
use crate::mine::dotted::{is_name, is_name_char};
use crate::semantic::module::Module;
use crate::syntax::ast::Stmt;

const QUOTES: [&str; 2] = ["\"\"\"", "'''"];

#[derive(Default)]
pub struct Fragment {
    pub statements: Vec<Statement>,
}

pub struct Statement {
    /// Without indentation and comments, and with its brackets closed.
    pub code: String,
    pub indent: usize,
    /// It stands after `>>>`.
    pub is_example: bool,
    /// The first change that touches it. A change is a run of removed and added lines, and has one number on both sides.
    pub change: Option<usize>,
    /// The hunk ends before the statement does.
    pub is_cut: bool,
    parsed: OnceCell<Option<Module>>,
}

impl Statement {
    /// A compound statement gets `pass` for a body, and a decorator is read as an expression.
    pub fn parsed(&self) -> Option<(&Module, &Stmt)> {
        let parse = || {
            let code = self.code.trim_start_matches('@');
            let code = code
                .strip_prefix("el")
                .filter(|rest| rest.starts_with("if "))
                .unwrap_or(code);
            let body = match code.ends_with(':') {
                true => " pass",
                false if self.is_cut && self.is_definition() => ": pass",
                false => "",
            };
            Module::parse(&format!("{code}{body}\n")).ok()
        };
        let module = self.parsed.get_or_init(parse).as_ref()?;
        Some((module, module.body.first()?))
    }

    pub fn is_definition(&self) -> bool {
        ["def ", "async def ", "class "]
            .iter()
            .any(|keyword| self.code.starts_with(keyword))
    }

    pub fn is_import(&self) -> bool {
        self.code.starts_with("import ") || self.code.starts_with("from ")
    }
}

impl Fragment {
    /// `side` is `Removed` for the old text and `Added` for the new.
    pub fn of(hunk: &Hunk, side: Tag) -> Self {
        let shown: Vec<&str> = side_lines(hunk, side).collect();
        let mut reader = Reader::default();
        let mut quote = if hunk.starts_file {
            None
        } else {
            open_docstring(&shown)
        };
        if quote.is_none()
            && shown
                .iter()
                .find(|line| !line.trim().is_empty())
                .is_some_and(|line| continues(line))
        {
            opening_of_list(hunk.heading)
                .into_iter()
                .for_each(|opening| reader.push(&opening, false, None));
        }
        let (mut changes, mut previous) = (0, Tag::Kept);
        for &(tag, line) in &hunk.lines {
            changes += usize::from(tag != Tag::Kept && previous == Tag::Kept);
            previous = tag;
            let change = (tag != Tag::Kept).then_some(changes);
            if let Some(open) = &mut reader.open {
                open.change = open.change.or(change);
            }
            if tag != Tag::Kept && tag != side {
                continue;
            }
            let is_prose = quote.is_some() || triple_quotes(line).next().is_some();
            for (_, found) in triple_quotes(line) {
                quote = if quote == Some(found) {
                    None
                } else {
                    quote.or(Some(found))
                };
            }
            let text = line.trim_start();
            if let Some(code) = text.strip_prefix(">>> ") {
                reader.close();
                reader.push(code, true, change);
            } else if let Some(code) = text.strip_prefix("... ") {
                reader.push(code, true, change);
            } else if is_prose {
                reader.close();
            } else {
                reader.push(line, false, change);
            }
        }
        reader.close();
        reader.fragment
    }

    /// The examples of a docstring.
    pub fn of_examples(docstring: &str) -> Self {
        let mut reader = Reader::default();
        for line in docstring.lines().map(str::trim_start) {
            if let Some(code) = line.strip_prefix(">>> ") {
                reader.close();
                reader.push(code, true, None);
            } else if let Some(code) = line.strip_prefix("... ") {
                reader.push(code, true, None);
            }
        }
        reader.close();
        reader.fragment
    }
}

/// The name in a line that starts a definition, and whether it is of a class.
pub fn defined_name(line: &str) -> Option<(&str, bool)> {
    let (keyword, rest) = line
        .strip_prefix("async ")
        .unwrap_or(line)
        .split_once(' ')?;
    let name = rest
        .trim_start()
        .split(|next| !is_name_char(next))
        .next()
        .filter(|name| is_name(name))?;
    ["def", "class"]
        .contains(&keyword)
        .then_some((name, keyword == "class"))
}

/// Some diff drivers put a method in the heading, without its indentation.
pub fn is_method(heading: &str) -> bool {
    heading.contains("(self") || heading.contains("(cls")
}

pub fn side_lines<'t>(hunk: &Hunk<'t>, side: Tag) -> impl Iterator<Item = &'t str> {
    hunk.lines
        .iter()
        .filter(move |(tag, _)| *tag == Tag::Kept || *tag == side)
        .map(|(_, line)| *line)
}

pub fn indent_of(line: &str) -> usize {
    line.len() - line.trim_ascii_start().len()
}

fn continues(line: &str) -> bool {
    line.starts_with([' ', '\t', ')', ']'])
}

fn triple_quotes(line: &str) -> impl Iterator<Item = (usize, &'static str)> {
    let first = QUOTES
        .into_iter()
        .filter_map(|quote| Some((line.find(quote)?, quote)))
        .min();
    let quote = first
        .filter(|_| !line.trim_start().starts_with('#'))
        .map(|(_, quote)| quote);
    quote
        .into_iter()
        .flat_map(move |quote| line.match_indices(quote).map(move |(at, _)| (at, quote)))
}

/// The quotes of the docstring in which the lines start, if they do.
fn open_docstring(lines: &[&str]) -> Option<&'static str> {
    let Some(position) = lines
        .iter()
        .position(|line| triple_quotes(line).next().is_some())
    else {
        let is_documentation = |line: &&str| {
            line.trim_start().starts_with(">>>")
                || ["Args:", "Returns:", "Raises:", "Examples:"].contains(&line.trim())
        };
        return lines.iter().any(is_documentation).then_some(QUOTES[0]);
    };
    let line = lines[position];
    let (at, quote) = triple_quotes(line).next()?;
    let (before, after) = (line[..at].trim(), line[at + quote.len()..].trim());
    let is_code_or_text =
        |line: &&&str| !line.trim().is_empty() && !line.trim_start().starts_with('#');
    let closes = if !after.is_empty() {
        after.starts_with([')', ','])
    } else if before.is_empty() {
        match lines[..position].iter().rfind(is_code_or_text) {
            Some(above) => !above.trim_end().ends_with([':', '(']),
            None => lines
                .get(position + 1)
                .is_some_and(|below| below.trim().is_empty()),
        }
    } else {
        !before
            .trim_end_matches(['r', 'f', 'u', 'b'])
            .trim_end()
            .chars()
            .next_back()
            .is_none_or(|c| "=(,".contains(c))
    };
    closes.then_some(quote)
}

/// The start of the import or `__all__` that a heading shows. Its items are left out, since git cuts a heading short.
fn opening_of_list(heading: &str) -> Option<String> {
    if heading.starts_with("from ") {
        let (module, names) = heading.split_once(" import")?;
        return Some(format!(
            "{module} import {}",
            if names.trim_start().starts_with('(') {
                "("
            } else {
                "\\"
            }
        ));
    }
    let items = heading.find(['"', '\'']).unwrap_or(heading.len());
    let opening = heading[..items].trim_end();
    (opening.starts_with("__all__") && opening.ends_with(['[', '('])).then(|| opening.into())
}

#[derive(Default)]
struct Reader {
    fragment: Fragment,
    open: Option<Statement>,
    closers: Vec<char>,
}

impl Reader {
    fn push(&mut self, line: &str, is_example: bool, change: Option<usize>) {
        let (mut end, mut is_tail) = (line.len(), false);
        for (at, mark) in marks(line) {
            match mark {
                Mark::Open { closer } => self.closers.push(closer),
                Mark::Close => is_tail |= self.closers.pop().is_none(),
                Mark::Comment => end = end.min(at),
            }
        }
        let code = line[..end].trim();
        if is_tail {
            // The statement began above the hunk.
            self.open = None;
            self.closers.clear();
        } else if !code.is_empty() {
            let (indent, parsed) = (indent_of(line), OnceCell::new());
            let statement = Statement {
                code: String::new(),
                indent,
                is_example,
                change,
                is_cut: false,
                parsed,
            };
            let open = self.open.get_or_insert(statement);
            open.code.extend([code.trim_end_matches('\\'), " "]);
            if self.closers.is_empty() && !code.ends_with('\\') {
                self.finish(false);
            }
        }
    }

    fn close(&mut self) {
        self.finish(true);
    }

    fn finish(&mut self, is_cut: bool) {
        let Some(mut statement) = self.open.take() else {
            return;
        };
        let kept = if is_cut {
            statement.code.trim_end_matches([' ', ','])
        } else {
            statement.code.trim_end()
        };
        statement.code.truncate(kept.len());
        statement.code.extend(self.closers.drain(..).rev());
        self.fragment.statements.push(Statement {
            is_cut,
            ..statement
        });
    }
}
