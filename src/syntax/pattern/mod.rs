//! Parses a statement through its pattern: its tokens, with one stand-in for names and constants.
//!
//! A project has far fewer patterns than statements, and tree-sitter sees each of them once.

mod fill;
mod parts;
mod repeats;
mod tokens;

use std::sync::LazyLock;

use smallvec::SmallVec;

use super::ast::StmtKind;
use super::lower::lower_pattern;
use crate::base::memo::Memo;
use crate::base::text::Span;
use crate::syntax::parse::Syntax;
use fill::Blocks;
use repeats::Repeat;

/// These keep the memory for known patterns to some tens of megabytes. A long one seldom comes again.
const MAX_KNOWN: usize = 20_000;
const MAX_KNOWN_LENGTH: usize = 256;

static KNOWN: LazyLock<Memo<Option<StmtKind>>> = LazyLock::new(Memo::default);

pub struct Pattern<'t> {
    text: &'t str,
    code: SmallVec<[u8; 96]>,
    /// For each byte of the code, the text that it stands for.
    origins: SmallVec<[Span; 96]>,
    /// Of the logical line that is being added.
    line_end: usize,
    /// The rest of that line may hold an annotation, where the grammar reads a plain name in a way of its own.
    may_be_type: bool,
    /// A name has been added where that was so.
    has_type: bool,
    /// The names that stand for calls and subscripts; sorted.
    parts: Vec<Span>,
    /// In the order of the code.
    repeats: Vec<Repeat>,
    /// False where the text is a pattern itself.
    has_real_names: bool,
}

impl<'t> Pattern<'t> {
    pub fn new(text: &'t str) -> Self {
        Self {
            text,
            code: SmallVec::new(),
            origins: SmallVec::new(),
            line_end: 0,
            may_be_type: false,
            has_type: false,
            parts: Vec::new(),
            repeats: Vec::new(),
            has_real_names: true,
        }
    }

    fn of_pattern(code: &'t str) -> Self {
        Self { has_real_names: false, ..Self::new(code) }
    }

    /// Adds a logical line. The block that it opens becomes one `pass` with the block's span.
    pub fn add_line(&mut self, line: Span, block: Option<Span>) {
        self.add_tokens(line);
        block.into_iter().for_each(|block| self.stand_in(b"pass", block));
        self.stand_in(b"\n", Span::at(line.end()));
    }

    /// None unless the lines are one valid statement.
    pub fn parse(&self, blocks: Blocks) -> Option<StmtKind> {
        let known = match KNOWN.find(&self.code[..]) {
            Some(known) => known,
            None if KNOWN.count() >= MAX_KNOWN || self.code.len() > MAX_KNOWN_LENGTH => &self.learn(),
            None => KNOWN.get(&self.code[..], || self.learn()),
        };
        self.fill(known.as_ref()?, blocks)
    }

    fn learn(&self) -> Option<StmtKind> {
        let in_pieces = || self.learn_in_parts().or_else(|| self.learn_shortened());
        if let Some(statement) = (!self.has_type).then(in_pieces).flatten() {
            return Some(statement);
        }
        let [statement] = lower_pattern(&Syntax::parse(str::from_utf8(&self.code).ok()?).ok()?)?.try_into().ok()?;
        statement.into_kind()
    }

    #[inline]
    fn stand_in(&mut self, code: &[u8], origin: Span) {
        for &byte in code {
            self.code.push(byte);
            self.origins.push(origin);
        }
    }

    fn copy(&mut self, token: Span) {
        self.code.extend_from_slice(&self.text.as_bytes()[token.range()]);
        self.origins.extend((token.range()).map(|at| Span::new(at, at + 1)));
    }

    /// The text that a span of the code stands for.
    fn origin(&self, span: Span) -> Span {
        let start = self.origins.get(span.start()).map_or(0, |first| first.start());
        let last = self.origins.get(span.range()).and_then(<[Span]>::last);
        Span::new(start, last.map_or(start, |last| last.end()))
    }
}
