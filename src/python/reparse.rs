//! Parses an edited text again, but for the statements that the edits have left alone.
//!
//! The parser sees each run of such statements as an empty tuple, which the old statements then replace.

use std::collections::VecDeque;

use super::ast::{Block, StmtKind, block_span};
use super::lower::lower;
use super::shift::Shift;
use super::syntax::Syntax;
use super::text::{Edit, Span, line_end, line_start};

/// Runs of untouched statements, in order, at their places in the edited text.
pub struct Kept(VecDeque<Block>);

impl Kept {
    /// `edits` are those of `text`, sorted.
    pub fn new(body: Block, text: &str, edits: &[Edit]) -> Self {
        let mut runs = VecDeque::new();
        collect(body, text, edits, &mut runs);
        let (mut earlier, mut shift) = (edits.iter().peekable(), 0);
        for run in &mut runs {
            while let Some(edit) = earlier.next_if(|edit| edit.span.start < block_span(run).start) {
                shift += edit.text.len() as isize - edit.span.of(text).len() as isize;
            }
            Shift(shift).block(run);
        }
        Self(runs)
    }

    /// The statements of the edited text. None if it takes a full parse to tell.
    pub fn complete(mut self, text: &str) -> Option<Block> {
        let folded: Vec<Span> = self.0.iter().map(|run| block_span(run)).collect();
        let mut body = lower(&Syntax::parse_around(text, &folded)?).ok()?;
        self.graft(&mut body);
        self.0.is_empty().then_some(body)
    }

    fn graft(&mut self, block: &mut Block) {
        for mut statement in std::mem::take(block) {
            let is_next = self.0.front().is_some_and(|run| block_span(run) == statement.span);
            if is_next && matches!(statement.kind, StmtKind::Expr(_)) {
                block.extend(self.0.pop_front().into_iter().flatten());
            } else {
                statement.blocks_mut().into_iter().for_each(|inner| self.graft(inner));
                block.push(statement);
            }
        }
    }
}

fn collect(block: Block, text: &str, edits: &[Edit], runs: &mut VecDeque<Block>) {
    let mut run = Block::new();
    let end_run =
        |run: Block, runs: &mut VecDeque<Block>| runs.extend((block_span(&run).of(text).len() > 2).then_some(run));
    for mut statement in block {
        let lines = Span::new(line_start(text, statement.span.start), line_end(text, statement.span.end));
        let next = edits.get(edits.partition_point(|edit| edit.span.end < lines.start));
        if next.is_some_and(|edit| edit.span.start <= lines.end) {
            end_run(std::mem::take(&mut run), runs);
            statement.blocks_mut().into_iter().for_each(|inner| collect(std::mem::take(inner), text, edits, runs));
        } else {
            run.push(statement);
        }
    }
    end_run(run, runs);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::python::module::Module;
    use crate::python::text::apply;

    #[test]
    fn gives_the_statements_of_a_full_parse() {
        let text = "\
old = 1
from a import (b as c, d)
@wrap(k=[x for x, y in z if x])
def f(p: int = 1, *q):  # note
    global 全
    try:
        with a as b, c: old
    except E as e:
        raise e
    for i in {1: 2, **d}:
        i += lambda v=1: (w := not v[0])
    else:
        old(1)
    del 全
class C(B):
    match m:
        case [n]: return a if b == 1 else c and -d
old; x: T = 2
";
        for (count, new) in [(1, "newer"), (2, "n"), (3, "g(\n1)"), (4, "新")] {
            let found = text.match_indices("old").take(count);
            let edits: Vec<Edit> = found.map(|(at, _)| Edit::replace(Span::new(at, at + 3), new)).collect();
            let edited = apply(text, &edits);
            let kept = Kept::new(Module::parse(text).unwrap().body, text, &edits);
            assert!(!kept.0.is_empty());
            let (quick, full) = (kept.complete(&edited), Module::parse(&edited).ok().map(|module| module.body));
            assert_eq!(format!("{quick:#?}"), format!("{full:#?}"));
        }
    }
}
