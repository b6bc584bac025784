//! Inserts and removes whole statements, on their own lines or between semicolons.

use std::collections::BTreeSet;

use super::Rewrite;
use super::list::{appended, ends_its_line, removals, starts_fresh_line};
use super::pending::StatementChange;
use crate::base::text::{
    Edit, Lines, Span, indentation, line_end, line_ending, line_start, next_line_start,
    rest_of_line, starts_its_line,
};
use crate::semantic::module::Place;
use crate::syntax::ast::{Arm, Stmt, StmtKind, excludes_rest};

impl StatementChange<'_> {
    fn drops_statement(&self) -> bool {
        let names = self
            .place
            .statement()
            .as_import()
            .map_or(0, |import| import.names.len());
        self.removed
            || (names > 0 && self.removed_names.len() == names && self.added_names.is_empty())
    }

    fn adds_statements(&self) -> bool {
        !(self.imports.is_empty() && self.before.is_empty() && self.after.is_empty())
    }
}

impl<'m> Rewrite<'m> {
    pub(super) fn change(&mut self, place: Place<'m>) -> &mut StatementChange<'m> {
        self.touch(place.statement().span);
        self.statements
            .entry(place.statement().span)
            .or_insert_with(|| StatementChange {
                place,
                comments: Vec::new(),
                imports: Vec::new(),
                before: Vec::new(),
                after: Vec::new(),
                removed: false,
                removed_names: BTreeSet::new(),
                added_names: Vec::new(),
            })
    }

    pub fn insert_before(&mut self, place: Place<'m>, statement: String) {
        self.change(place).before.push(statement);
    }

    pub fn insert_after(&mut self, place: Place<'m>, statement: String) {
        self.change(place).after.push(statement);
    }

    /// What is inserted around the statement takes its place. An `if` that is left with nothing to do goes too.
    pub fn remove(&mut self, place: Place<'m>) {
        self.change(place).removed = true;
    }

    /// Gives an `if` whose last arm has lines of its own an `else` with one statement.
    pub fn add_else(&mut self, last: &Arm, statement: &str) {
        let text = &self.module.text;
        let inner = last
            .body
            .first()
            .map_or("", |first| indentation(text, first.span.start()));
        let (ending, outer) = (
            line_ending(text, last.span.end()),
            indentation(text, last.span.start()),
        );
        let mut end = line_end(text, last.span.end());
        // Indented comments still belong to the arm above.
        while let next = next_line_start(text, end)
            && next > end
            && rest_of_line(text, next).starts_with('#')
            && indentation(text, next).len() > outer.len()
        {
            end = line_end(text, next);
        }
        self.edits.push(Edit::insert(
            end,
            format!("{ending}{outer}else:{ending}{inner}{statement}"),
        ));
    }

    /// The text of an `if` with one statement, to stand beside another statement.
    pub fn conditional(&self, beside: Span, test: &str, statement: &str) -> String {
        let text = &self.module.text;
        let (ending, outer) = (
            line_ending(text, beside.end()),
            indentation(text, beside.start()),
        );
        let step = if outer.contains('\t') { "\t" } else { "    " };
        format!("if {test}:{ending}{outer}{step}{statement}")
    }

    /// Whether a statement shares its lines with no other code.
    pub fn has_own_lines(&self, statement: Span) -> bool {
        starts_fresh_line(&self.module.text, statement.start())
            && ends_its_line(&self.module.text, statement.end())
    }

    /// The nearest statement at or before `span` that starts a line.
    pub(super) fn first_on_line(&self, span: Span) -> Option<Place<'m>> {
        let text = &self.module.text;
        let start =
            Span::at(text.len() - text[line_start(text, span.start())..].trim_start().len());
        // A continued line can start between two statements.
        let places = [start, span]
            .into_iter()
            .flat_map(|at| self.module.enclosing(at).into_iter().rev());
        let mut earlier = places.flat_map(|place| {
            (0..=place.index)
                .rev()
                .map(move |index| Place { index, ..place })
        });
        earlier.find(|place| starts_fresh_line(&self.module.text, place.statement().span.start()))
    }

    pub(super) fn statement_edits(&self) -> Vec<Edit> {
        let mut edits = Vec::new();
        let mut gone = Vec::new();
        self.find_gone(&self.module.body, false, &mut gone, &mut edits);
        gone.sort();
        edits.extend(self.line_removals(&gone));
        let mut removals: Vec<Span> = edits.iter().map(|edit| edit.span).collect();
        removals.sort();
        for change in self.statements.values() {
            if self.leaves_nothing(change.place.statement()) {
                edits.extend(
                    change
                        .comments
                        .iter()
                        .map(|line| self.orphaned_comment(line, change.place, &removals)),
                );
            } else {
                self.additions(change, &mut edits);
            }
        }
        edits
    }

    /// Writes a comment of a statement that goes, before all that goes with the statement.
    fn orphaned_comment(&self, comment: &str, place: Place, removals: &[Span]) -> Edit {
        let (text, start) = (&self.module.text, place.statement().span.start());
        let own_line = line_start(text, start);
        let next = removals.get(removals.partition_point(|removal| removal.end() <= own_line));
        let at = next.map_or(own_line, |removal| removal.start().min(own_line));
        let (indent, ending) = (indentation(text, start), line_ending(text, start));
        let line = match at {
            _ if at == line_start(text, at) => format!("{indent}{comment}{ending}"),
            _ if starts_its_line(text, at) => format!("{comment}{ending}{}", indentation(text, at)),
            // The last lines of a file with no final newline go with the ending before them.
            _ => format!("{ending}{indent}{comment}"),
        };
        Edit::insert(at, line)
    }

    /// Whether a statement, or one inside it, has a change.
    fn is_changed(&self, statement: &Stmt) -> bool {
        self.statements
            .range(Span::at(statement.span.start())..Span::at(statement.span.end()))
            .next()
            .is_some()
    }

    fn is_dropped(&self, statement: &Stmt) -> bool {
        self.statements
            .get(&statement.span)
            .is_some_and(StatementChange::drops_statement)
            || self.is_changed(statement)
                && matches!(statement.kind(), StmtKind::If(arms) if arms.iter().all(|arm| self.is_emptied(arm)))
    }

    pub(super) fn leaves_nothing(&self, statement: &Stmt) -> bool {
        self.is_dropped(statement)
            && !self
                .statements
                .get(&statement.span)
                .is_some_and(StatementChange::adds_statements)
    }

    fn is_emptied(&self, arm: &Arm) -> bool {
        arm.body
            .iter()
            .all(|statement| self.leaves_nothing(statement))
            && arm.test.iter().all(|test| self.outside.is_pure(test))
    }

    /// Gathers the statements and arms whose lines go, and edits those that share a line.
    fn find_gone(
        &self,
        block: &[Stmt],
        needs_one: bool,
        gone: &mut Vec<Span>,
        edits: &mut Vec<Edit>,
    ) {
        let mut goes: Vec<bool> = block
            .iter()
            .map(|statement| self.leaves_nothing(statement))
            .collect();
        // A string that comes first in its block would be taken for documentation.
        let first_kept = goes.iter().position(|goes| !goes);
        let bares_string = first_kept.is_some_and(|kept| {
            kept > 0
                && matches!(block[kept].kind(), StmtKind::Expr(value) if value.as_str().is_some())
        });
        if bares_string || (needs_one && !block.is_empty() && first_kept.is_none()) {
            edits.push(Edit::replace(block[0].span, "pass"));
            goes[0] = false;
        }
        for statement in block.iter().filter(|statement| self.is_changed(statement)) {
            match statement.kind() {
                _ if self.is_dropped(statement) => {}
                StmtKind::If(arms) => {
                    let kept = arms
                        .iter()
                        .rposition(|arm| !self.is_emptied(arm))
                        .map_or(0, |last| last + 1);
                    gone.extend(arms[kept..].iter().map(|arm| arm.span));
                    let mut rest = &arms[..kept];
                    if let [first, second, ..] = rest
                        && self.is_emptied(first)
                        && excludes_rest(rest, &self.module.text)
                    {
                        edits.push(Edit::delete(Span::new(
                            first.span.start(),
                            second.span.start() + "el".len(),
                        )));
                        rest = &rest[1..];
                    }
                    rest.iter()
                        .for_each(|arm| self.find_gone(&arm.body, true, gone, edits));
                }
                _ => statement
                    .blocks()
                    .for_each(|inner| self.find_gone(inner, true, gone, edits)),
            }
        }
        let positions: Vec<usize> = if goes.contains(&true) {
            (0..block.len()).collect()
        } else {
            Vec::new()
        };
        for line in positions
            .chunk_by(|_, &next| !starts_fresh_line(&self.module.text, block[next].span.start()))
        {
            for run in line
                .chunk_by(|&one, &next| goes[one] == goes[next])
                .filter(|run| goes[run[0]])
            {
                let (first, last) = (run[0], run[run.len() - 1]);
                let span = Span::new(block[first].span.start(), block[last].span.end());
                if last < line[line.len() - 1] {
                    edits.push(Edit::delete(Span::new(
                        span.start(),
                        block[last + 1].span.start(),
                    )));
                } else if first > line[0] {
                    edits.push(Edit::delete(Span::new(
                        block[first - 1].span.end(),
                        span.end(),
                    )));
                } else {
                    gone.push(span);
                }
            }
        }
    }

    fn line_removals(&self, gone: &[Span]) -> Vec<Edit> {
        let text = &self.module.text;
        let mut lines: Vec<Span> = Vec::new();
        let mut edits = Vec::new();
        for span in gone {
            let span = Span::new(span.start(), past_continued_lines(text, span.end()));
            let whole = Span::new(
                line_start(text, span.start()),
                next_line_start(text, span.end()),
            );
            match (
                Span::new(span.end(), whole.end()).of(text).find('#'),
                lines.last_mut(),
            ) {
                (Some(comment), _) => {
                    edits.push(Edit::delete(Span::new(span.start(), span.end() + comment)))
                }
                (None, Some(last))
                    if Span::new(last.end(), whole.start())
                        .of(text)
                        .trim()
                        .is_empty() =>
                {
                    *last = Span::new(last.start(), whole.end())
                }
                (None, _) => lines.push(whole),
            }
        }
        edits.extend(
            lines
                .into_iter()
                .map(|span| Edit::delete(with_spare_blank_lines(text, span))),
        );
        edits
    }

    fn additions(&self, change: &StatementChange, edits: &mut Vec<Edit>) {
        let text = &self.module.text;
        let span = change.place.statement().span;
        let indent = indentation(text, span.start());
        let new_line = format!("{}{indent}", line_ending(text, span.start()));
        edits.extend(
            change
                .comments
                .iter()
                .map(|line| Edit::insert(span.start(), format!("{line}{new_line}"))),
        );
        let own_lines = self.has_own_lines(span);
        let separator = if own_lines { &new_line } else { "; " };
        let before = change.imports.iter().chain(&change.before);
        if self.is_dropped(change.place.statement()) {
            let all: Vec<&str> = before.chain(&change.after).map(String::as_str).collect();
            return edits.push(Edit::replace(span, all.join(separator)));
        }
        // A new import is as late in the file as its neighbour, and needs the same word to the linter.
        let excuse = Some(rest_of_line(text, span.end()))
            .filter(|comment| own_lines && comment.trim_end() == "# noqa: E402");
        let excuse = excuse
            .map(|comment| format!("  {comment}"))
            .unwrap_or_default();
        edits.extend(
            before.map(|new| Edit::insert(span.start(), format!("{new}{excuse}{separator}"))),
        );
        edits.extend(self.name_edits(change));
        let end = if own_lines {
            line_end(text, span.end())
        } else {
            span.end()
        };
        edits.extend(
            change
                .after
                .iter()
                .map(|new| Edit::insert(end, format!("{separator}{new}"))),
        );
    }

    fn name_edits(&self, change: &StatementChange) -> Vec<Edit> {
        let text = &self.module.text;
        let names = change
            .place
            .statement()
            .as_import()
            .map_or(&[][..], |import| &import.names);
        let items: Vec<Span> = names.iter().map(|name| name.span).collect();
        // New names take the place of the first one that goes.
        let reused = change
            .removed_names
            .first()
            .filter(|_| !change.added_names.is_empty());
        let mut edits = removals(text, &items, |position| {
            change.removed_names.contains(&position) && Some(&position) != reused
        });
        match (reused, items.last()) {
            (Some(&position), _) => edits.push(Edit::replace(
                items[position],
                change.added_names.join(", "),
            )),
            (None, Some(&last)) => edits.extend(appended(text, last, &change.added_names, true)),
            (None, None) => {}
        }
        edits
    }
}

/// The end of a statement, or the start of a later line that holds only its semicolon.
fn past_continued_lines(text: &str, mut end: usize) -> usize {
    while rest_of_line(text, end).trim_start_matches([';', ' ', '\t', '\x0c']) == "\\" {
        end = next_line_start(text, end);
    }
    end
}

/// Widens whole lines that go, so that the blank lines above and below them do not add up.
fn with_spare_blank_lines(text: &str, lines: Span) -> Span {
    let (before, after) = (
        Span::new(0, lines.start()).of(text),
        Span::new(lines.end(), text.len()).of(text),
    );
    let code_end = before.trim_end().len();
    if after.is_empty() && code_end > 0 {
        let has_final_newline = text.ends_with(['\n', '\r']);
        let start = if has_final_newline {
            next_line_start(text, code_end)
        } else {
            line_end(text, code_end)
        };
        return Span::new(start, lines.end());
    }
    let above = Span::new(
        if code_end == 0 {
            0
        } else {
            next_line_start(text, code_end)
        },
        lines.start(),
    );
    let below = Span::new(
        lines.end(),
        line_start(text, text.len() - after.trim_start().len()).max(lines.end()),
    );
    let opens_block = code_end == 0 || before.trim_end().ends_with(':');
    let height = |blank: Span| Lines::new(blank.of(text)).line(usize::MAX);
    if opens_block || height(below) <= height(above) {
        Span::new(lines.start(), below.end())
    } else {
        Span::new(above.start(), lines.end())
    }
}
