//! Python that stands in another file, where each line may have a margin or a prompt before it.

use crate::base::diff;
use crate::base::text::{Edit, Span, line_ending, line_start, next_line_start};
use crate::engine::docstrings::{narrowed, statement_starts};

pub struct Block {
    /// The code on each line of the host. Never empty.
    pub lines: Vec<Span>,
    pub prefixes: Prefixes,
}

/// What goes before the code of a new line.
pub struct Prefixes {
    pub statement: String,
    pub continuation: String,
    /// None in a session, which has no blank lines.
    pub blank: Option<String>,
}

/// One line of a block's code, before or after its fixes.
struct Line<'c> {
    code: &'c str,
    starts_statement: bool,
}

impl Prefixes {
    pub fn margin(margin: &str) -> Self {
        Self {
            statement: margin.into(),
            continuation: margin.into(),
            blank: Some(margin.trim_end().into()),
        }
    }

    fn of(&self, line: &Line) -> &str {
        match &self.blank {
            Some(blank) if line.code.is_empty() => blank,
            _ if line.starts_statement => &self.statement,
            _ => &self.continuation,
        }
    }
}

impl Block {
    /// Each line ends in `\n`.
    pub fn code(&self, host: &str) -> String {
        self.lines
            .iter()
            .flat_map(|line| [line.of(host), "\n"])
            .collect()
    }

    pub fn shows(&self, host: &str, code: &str) -> bool {
        let shown = self
            .lines
            .iter()
            .map(|line| line.of(host))
            .filter(|line| !line.trim().is_empty());
        shown.eq(code.lines().filter(|line| !line.trim().is_empty()))
    }

    /// Where an offset in `code` stands in the host. Other lines may have come or gone.
    pub fn place(&self, host: &str, code: &str, offset: usize) -> usize {
        let start = line_start(code, offset);
        let wanted = code
            .get(start..)
            .and_then(|rest| rest.lines().next())
            .unwrap_or_default();
        let earlier = Span::new(0, start)
            .of(code)
            .lines()
            .filter(|line| *line == wanted)
            .count();
        match self
            .lines
            .iter()
            .filter(|line| line.of(host) == wanted)
            .nth(earlier)
        {
            Some(line) => line.end().min(line.start() + offset - start),
            None => self.lines[0].start(),
        }
    }

    /// The edits of the host after which the block holds `code`.
    pub fn edits(&self, host: &str, code: &str) -> Vec<Edit> {
        let old_code = self.code(host);
        let (old, new) = (self.split(&old_code), self.split(code));
        let [old_texts, new_texts] =
            [&old, &new].map(|lines| lines.iter().map(|line| line.code).collect::<Vec<_>>());
        let mut edits = Vec::new();
        for run in diff::runs(&old_texts, &new_texts) {
            if run.is_equal {
                continue;
            }
            let (gone, mut come) = (run.old, &new[run.new]);
            if gone.is_empty() {
                edits.push(self.insertion(host, gone.start, come));
            }
            for index in gone.clone() {
                let count = if index + 1 == gone.end {
                    come.len()
                } else {
                    come.len().min(1)
                };
                let own;
                (own, come) = come.split_at(count);
                edits.push(self.replacement(host, self.lines[index], &old[index], own));
            }
        }
        edits
    }

    fn split<'c>(&self, code: &'c str) -> Vec<Line<'c>> {
        let starts = statement_starts(code);
        let mut lines = Vec::new();
        for line in code
            .lines()
            .filter(|line| self.prefixes.blank.is_some() || !line.trim().is_empty())
        {
            let starts_statement = starts
                .binary_search(&Span::of_part(code, line).start())
                .is_ok();
            lines.push(Line {
                code: line,
                starts_statement,
            });
        }
        lines
    }

    /// A new statement goes below the output of the one before it.
    fn insertion(&self, host: &str, index: usize, new: &[Line]) -> Edit {
        let ending = line_ending(host, self.lines[0].start());
        let continues = index > 0 && new.first().is_some_and(|line| !line.starts_statement);
        match self.lines.get(index) {
            Some(next) if !continues => Edit::insert(
                line_start(host, next.start()),
                self.shown(new, ending) + ending,
            ),
            _ => Edit::insert(
                self.lines[index - 1].end(),
                format!("{ending}{}", self.shown(new, ending)),
            ),
        }
    }

    fn replacement(&self, host: &str, place: Span, old: &Line, new: &[Line]) -> Edit {
        let start = line_start(host, place.start());
        let Some(first) = new.first() else {
            return Edit::delete(Span::new(start, next_line_start(host, start)));
        };
        let mut shown = self.shown(new, line_ending(host, start));
        if first.starts_statement == old.starts_statement
            && !first.code.is_empty()
            && !old.code.is_empty()
        {
            shown.replace_range(
                ..self.prefixes.of(first).len(),
                Span::new(start, place.start()).of(host),
            );
        }
        narrowed(host, Span::new(start, place.end()), &shown)
    }

    fn shown(&self, lines: &[Line], ending: &str) -> String {
        let shown: Vec<String> = lines
            .iter()
            .map(|line| format!("{}{}", self.prefixes.of(line), line.code))
            .collect();
        shown.join(ending)
    }
}
