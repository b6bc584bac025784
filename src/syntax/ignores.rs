//! Comments of the form `# msmigrate: ignore[id, ...]`. Each holds for all lines of its statement.

use super::lexical::{Mark, marks};
use crate::base::text::Span;

const TOOL: &str = "msmigrate";

#[derive(Debug)]
pub struct Ignores(Vec<Directive>);

#[derive(Debug)]
pub struct Directive {
    /// From its `#` to the next one, or to the end of the line.
    pub span: Span,
    /// The logical line: a simple statement, or the head of a compound one.
    pub reach: Span,
    pub ids: Result<Vec<String>, Flaw>,
}

#[derive(Clone, Copy, Debug)]
pub enum Flaw {
    Malformed,
    WithoutCode,
}

impl Ignores {
    pub const NONE: &'static Self = &Self(Vec::new());

    pub fn scan(text: &str) -> Self {
        let (mut found, mut comments, mut depth, mut start) = (Vec::new(), Vec::new(), 0_usize, 0);
        if !may_hold_directive(text) {
            return Self(found);
        }
        for (mark, span) in marks(text).chain([(Mark::Newline, Span::at(text.len()))]) {
            match mark {
                Mark::Open => depth += 1,
                Mark::Close => depth = depth.saturating_sub(1),
                Mark::Comment => comments.push(span),
                Mark::Newline if depth == 0 || span.start() == text.len() => {
                    let reach = Span::new(start, span.start());
                    found.extend(
                        comments
                            .drain(..)
                            .flat_map(|comment| directives(text, comment, reach)),
                    );
                    start = span.end();
                }
                Mark::Newline | Mark::Fault => {}
            }
        }
        Self(found)
    }

    pub fn all(&self) -> &[Directive] {
        &self.0
    }

    /// Those on the statement in which `span` starts.
    pub fn on(&self, span: Span) -> impl Iterator<Item = &Directive> {
        let first = self
            .0
            .partition_point(|directive| directive.reach.end() < span.start());
        self.0[first..]
            .iter()
            .take_while(move |directive| directive.reach.start() <= span.start())
    }

    pub fn ids_on(&self, span: Span) -> impl Iterator<Item = &str> {
        self.on(span)
            .flat_map(|directive| &directive.ids)
            .flatten()
            .map(String::as_str)
    }

    pub fn cover(&self, span: Span, id: &str) -> bool {
        self.ids_on(span).any(|named| named == id)
    }
}

pub fn may_hold_directive(text: &str) -> bool {
    memchr::memchr_iter(b'#', text.as_bytes()).any(|at| addressed(&text[at + 1..]).is_some())
}

/// What follows the tool's name, if the text after a `#` is meant for it, however it is mistyped.
fn addressed(part: &str) -> Option<&str> {
    let (name, rest) = part.trim_start().split_at_checked(TOOL.len())?;
    let rest = name
        .eq_ignore_ascii_case(TOOL)
        .then_some(rest.trim_start())?;
    (rest.starts_with([':', '：']) || rest.trim_start_matches('-').starts_with("ignore["))
        .then_some(rest)
}

fn directives(text: &str, comment: Span, reach: Span) -> Vec<Directive> {
    let has_code = !reach.of(text).trim_start().starts_with('#');
    let mut at = comment.start();
    // On a line that is commented out, the directive is too.
    let parts = comment
        .of(text)
        .split('#')
        .skip(1)
        .take(if has_code { usize::MAX } else { 1 });
    let directive = |part: &str| {
        let span = Span::new(at, at + 1 + part.trim_end().len());
        at += 1 + part.len();
        let ids = ids(addressed(part)?).ok_or(Flaw::Malformed);
        Some(Directive {
            span,
            reach,
            ids: ids.and_then(|ids| has_code.then_some(ids).ok_or(Flaw::WithoutCode)),
        })
    };
    parts.filter_map(directive).collect()
}

fn ids(words: &str) -> Option<Vec<String>> {
    let list = words
        .strip_prefix(':')?
        .trim_start()
        .strip_prefix("ignore")?
        .trim_start()
        .strip_prefix('[')?;
    let ids = list
        .split_once(']')?
        .0
        .split(',')
        .map(str::trim)
        .filter(|id| !id.is_empty());
    Some(ids.map(String::from).collect()).filter(|ids: &Vec<String>| !ids.is_empty())
}
