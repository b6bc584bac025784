//! One docstring's session as a program, and the way from that program's edits back into the docstring.

use std::collections::BTreeSet;
use std::ops::Range;

use super::session::{CONTINUED, Code, PROMPT, Session, statement_starts};
use crate::base::revision::Revision;
use crate::base::text::{Edit, Lines, Span, apply, indentation, line_ending, line_start};
use crate::syntax::lexical::{self, comments};

pub struct Example {
    pub session: Session,
    /// The prelude, and then one line for each line of the docstring.
    pub program: String,
    pub prelude: Vec<String>,
    lines: Lines,
}

/// A line of the migrated program.
struct NewLine {
    code: String,
    starts_statement: bool,
}

/// Why a docstring cannot hold its fixes.
pub type Refusal = &'static str;

fn directive(code: &str) -> Option<&str> {
    let found = comments(code, Span::new(0, code.len()))
        .into_iter()
        .map(|comment| comment.of(code));
    found.into_iter().find(|comment| {
        comment
            .trim_start_matches(['#', ' '])
            .starts_with("doctest:")
    })
}

impl Example {
    pub fn new(text: &str, session: Session, prelude: Vec<String>) -> Self {
        let program = prelude
            .iter()
            .flat_map(|line| [line, "\n"])
            .collect::<String>()
            + &session.program(text);
        Self {
            session,
            lines: Lines::new(&program),
            program,
            prelude,
        }
    }

    /// The docstring's line for an offset in the program. None in the prelude.
    pub fn line_of(&self, offset: usize) -> Option<usize> {
        self.lines.line(offset).checked_sub(self.prelude.len() + 1)
    }

    /// Where in the file a line of the program starts. The prelude is where the code starts.
    pub fn line_offset(&self, line: Option<usize>) -> usize {
        let code = self
            .session
            .lines
            .iter()
            .skip(line.unwrap_or(0))
            .find_map(|line| line.code);
        code.map_or(self.session.literal.start(), |code| code.span.start())
    }

    /// Where a span of the program is in the file.
    pub fn place(&self, span: Span) -> Span {
        let place = |offset: usize| {
            let line = self.line_of(offset);
            self.line_offset(line) + line.map_or(0, |_| offset - line_start(&self.program, offset))
        };
        let start = place(span.start());
        Span::new(start, place(span.end()).max(start))
    }

    /// What the edits make of the prelude.
    pub fn edited_prelude(&self, edits: &[Edit]) -> String {
        let result = apply(&self.program, edits);
        let lines = self
            .traced(&result, edits)
            .filter(|(_, _, home)| home.is_none());
        lines.flat_map(|(_, code, _)| [code, "\n"]).collect()
    }

    /// Each line of the result that is not blank, with its offset and the docstring's line that it comes from.
    fn traced<'r>(
        &self,
        result: &'r str,
        edits: &[Edit],
    ) -> impl Iterator<Item = (usize, &'r str, Option<usize>)> {
        let (revision, mut next) = (Revision::new(self.program.len(), edits), 0);
        result.split('\n').filter_map(move |code| {
            let start = next;
            next += code.len() + 1;
            let home = self.line_of(revision.backward(Span::at(start)).start());
            (!code.trim().is_empty()).then_some((start, code, home))
        })
    }

    /// The edits of the file. `imports` go before the first statement, and `fixes` are places in the program.
    pub fn write_back(
        &self,
        text: &str,
        edits: &[Edit],
        imports: &BTreeSet<String>,
        fixes: &[Span],
    ) -> Result<Vec<Edit>, Refusal> {
        let result = apply(&self.program, edits);
        let starts = statement_starts(&result);
        let mut slots: Vec<Vec<NewLine>> =
            (0..=self.session.lines.len()).map(|_| Vec::new()).collect();
        for (start, code, home) in self.traced(&result, edits) {
            let line = NewLine {
                code: code.into(),
                starts_statement: starts.binary_search(&start).is_ok(),
            };
            home.and_then(|home| slots.get_mut(home))
                .into_iter()
                .zip([line])
                .for_each(|(slot, line)| slot.push(line));
        }
        let fixed_lines: Vec<usize> = fixes
            .iter()
            .filter_map(|fix| self.line_of(fix.start()))
            .collect();
        for statement in &self.session.statements {
            if fixed_lines.iter().any(|line| statement.contains(line)) {
                self.keep_expectations(text, statement, &mut slots)?;
            }
        }
        if let Some(first) = self.session.statements.first() {
            let added = imports.iter().map(|import| NewLine {
                code: import.clone(),
                starts_statement: true,
            });
            slots[first.start].splice(..0, added);
        }
        let edits: Vec<Edit> = slots
            .iter()
            .enumerate()
            .filter_map(|(index, lines)| self.edit_of(text, index, lines))
            .collect();
        self.check(text, &edits, &slots)?;
        Ok(edits)
    }

    /// Sees that the output and the directive of a fixed statement still apply to what it has become.
    fn keep_expectations(
        &self,
        text: &str,
        statement: &Range<usize>,
        slots: &mut [Vec<NewLine>],
    ) -> Result<(), Refusal> {
        // What was added after the statement comes before the next line's own code.
        let next = self
            .session
            .lines
            .get(statement.end)
            .and_then(|line| line.code)
            .map(|code| code.span.of(text));
        let following = &slots[statement.end];
        let added = next.map_or(following.len(), |next| {
            following.iter().position(|it| it.code == next).unwrap_or(0)
        });
        let (own, rest) = slots.split_at_mut(statement.end);
        let mut lines: Vec<&mut NewLine> = own[statement.start..]
            .iter_mut()
            .flatten()
            .chain(&mut rest[0][..added])
            .collect();
        let is_action = |line: &NewLine| {
            line.starts_statement
                && !["import ", "from ", "#"]
                    .iter()
                    .any(|word| line.code.starts_with(word))
        };
        let actions = lines.iter().filter(|line| is_action(line)).count();
        match self.session.output(text, statement) {
            Some(output) if output.starts_with("Traceback") && actions > 1 => {
                return Err("the fix splits a statement that is expected to raise");
            }
            Some(_) if lines.iter().all(|line| line.code.starts_with('#')) => {
                return Err("the fix removes a statement that has an expected output");
            }
            _ => {}
        }
        let old = self.session.code(text, statement.clone());
        let Some(comment) = directive(&old) else {
            return Ok(());
        };
        for new in lines.chunk_by_mut(|_, next| !next.starts_statement) {
            if new[0].code.starts_with('#') && directive(&new[0].code).is_some() {
                return Err("the fix would leave a doctest directive without its statement");
            }
            if new[0].starts_statement && new.iter().all(|line| directive(&line.code).is_none()) {
                new.last_mut()
                    .into_iter()
                    .for_each(|last| last.code += &format!("  {comment}"));
            }
        }
        Ok(())
    }

    /// Puts `new` in place of a line of code, or before any other line.
    fn edit_of(&self, text: &str, index: usize, new: &[NewLine]) -> Option<Edit> {
        let lines = &self.session.lines;
        let own = lines.get(index).and_then(|line| line.code);
        let previous_end = index
            .checked_sub(1)
            .map(|previous| lines[previous].span.end());
        if new.is_empty() {
            return own.map(|code| {
                Edit::delete(Span::new(
                    previous_end.unwrap_or(code.prompt),
                    lines[index].span.end(),
                ))
            });
        }
        let model = own.or_else(|| {
            lines[..index]
                .iter()
                .rev()
                .chain(&lines[index..])
                .find_map(|line| line.code)
        })?;
        let line_break = format!(
            "{}{}",
            line_ending(text, model.prompt),
            indentation(text, model.prompt)
        );
        let shown: Vec<String> = new
            .iter()
            .map(|line| self.show(text, line, model))
            .collect();
        let shown = shown.join(&line_break);
        match own {
            Some(code) if matches!(new, [only] if only.code == code.span.of(text)) => None,
            Some(code) => Some(narrowed(
                text,
                Span::new(code.prompt, lines[index].span.end()),
                &shown,
            )),
            None => Some(Edit::insert(previous_end?, line_break + &shown)),
        }
    }

    fn show(&self, text: &str, line: &NewLine, model: Code) -> String {
        let prompts_every_line = text[model.prompt..].starts_with(PROMPT)
            && model.span.of(text).starts_with([' ', '\t']);
        let prompt = if line.starts_statement || prompts_every_line {
            PROMPT
        } else {
            CONTINUED
        };
        let escape = if !self.session.is_raw && line.code.ends_with('\\') {
            "\\"
        } else {
            ""
        };
        format!("{prompt} {}{escape}", line.code)
    }

    /// Reads the edited docstring again: it must end where it did, and show just the migrated code.
    fn check(&self, text: &str, edits: &[Edit], slots: &[Vec<NewLine>]) -> Result<(), Refusal> {
        if edits.is_empty() {
            return Ok(());
        }
        let (old, edited) = (self.session.literal, apply(text, edits));
        let literal = Span::new(old.start(), old.end() + edited.len() - text.len());
        if lexical::string_end(edited.as_bytes(), literal.start()) != literal.end() {
            return Err("the fix has quotes that would end the docstring");
        }
        let escapes = |code: &str| {
            code.lines()
                .map(|line| line.trim_end_matches('\\').matches('\\').count())
                .sum()
        };
        let escapes: &dyn Fn(&str) -> usize = &escapes;
        if !self.session.is_raw && escapes(literal.of(&edited)) > escapes(old.of(text)) {
            return Err("the fix has a backslash, and the docstring is not raw");
        }
        let program = Session::new(&edited, literal, self.session.is_raw).program(&edited);
        let is_same = program
            .lines()
            .filter(|line| !line.is_empty())
            .eq(slots.iter().flatten().map(|line| &line.code));
        is_same
            .then_some(())
            .ok_or("the fix does not fit the way that this example is laid out")
    }
}

/// The replacement without what it has in common with the old text, so that other places on the line stay true.
pub fn narrowed(text: &str, span: Span, new: &str) -> Edit {
    fn shared(old: impl Iterator<Item = char>, new: impl Iterator<Item = char>) -> usize {
        old.zip(new)
            .take_while(|(old, new)| old == new)
            .map(|(same, _)| same.len_utf8())
            .sum()
    }
    let old = span.of(text);
    let head = shared(old.chars(), new.chars());
    let tail = shared(old[head..].chars().rev(), new[head..].chars().rev());
    Edit::replace(
        Span::new(span.start() + head, span.end() - tail),
        &new[head..new.len() - tail],
    )
}
