//! Where each statement of a file starts and ends, as its indentation tells. A statement is parsed when it is looked into.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::ast::{Block, Stmt, StmtKind};
use super::byte_search::offsets;
use super::lexical::{bare_bytes, is_name, is_plain_string, is_word_byte};
use super::limits::MAX_INDENTS;
use super::literal::Literal;
use super::pattern::Pattern;
use crate::base::text::{Span, line_start};

#[derive(Debug)]
pub struct Outline {
    text: Arc<str>,
    lines: Vec<Line>,
    is_misread: AtomicBool,
}

#[derive(Debug)]
struct Line {
    code: Span,
    /// The position of the first line after the block that this one opens, or else of the next.
    next: usize,
}

/// A statement that has not been parsed, by the positions of its first line and of the one after its last.
#[derive(Clone)]
pub struct Folded {
    outline: Arc<Outline>,
    first: usize,
    end: usize,
}

fn first_word(code: &str) -> &str {
    &code[..code.bytes().position(|byte| !byte.is_ascii_alphanumeric() && byte != b'_').unwrap_or(code.len())]
}

impl Outline {
    /// None where the layout is wrong or unusual, so that only a parse of the whole file can tell.
    pub fn new(text: &Arc<str>, found: &[Span]) -> Option<Arc<Self>> {
        let mut lines: Vec<Line> = Vec::with_capacity(found.len());
        // The lines whose blocks are open, each with the indentation of its block.
        let mut open: Vec<(usize, &[u8])> = Vec::new();
        let [has_semicolon, has_form_feed] =
            [b';', b'\x0c'].map(|byte| memchr::memchr(byte, text.as_bytes()).is_some());
        let mut opens_block = false;
        for (position, &code) in found.iter().enumerate() {
            let (before, source) = (&text.as_bytes()[..code.start()], &text.as_bytes()[code.range()]);
            let indent = &before[line_start(text, code.start())..];
            let outer = |open: &[(usize, &[u8])]| open.last().map_or(0, |(_, indent)| indent.len());
            if opens_block {
                (indent.len() > outer(&open) && open.len() + 1 < MAX_INDENTS).then_some(())?;
                open.push((position - 1, indent));
            }
            while indent.len() < outer(&open) {
                lines[open.pop()?.0].next = position;
            }
            opens_block = source.ends_with(b":");
            if indent != open.last().map_or(&[][..], |(_, indent)| indent)
                || has_form_feed && indent.contains(&b'\x0c')
                || is_unusual(source)
                || has_semicolon && source.contains(&b';') && bare_bytes(code.of(text)).any(|(_, byte)| byte == b';')
            {
                return None;
            }
            lines.push(Line { code, next: position + 1 });
        }
        open.into_iter().for_each(|(header, _)| lines[header].next = found.len());
        (!opens_block).then(|| Arc::new(Self { text: text.clone(), lines, is_misread: AtomicBool::new(false) }))
    }

    /// Whether a statement has failed to parse. It has then been given as one that does nothing.
    pub fn is_misread(&self) -> bool {
        self.is_misread.load(Ordering::Relaxed)
    }

    pub fn body(self: &Arc<Self>) -> Block {
        self.block(0, self.lines.len())
    }

    fn code(&self, line: usize) -> &str {
        self.lines[line].code.of(&self.text)
    }

    fn span(&self, first: usize, end: usize) -> Span {
        Span::new(self.lines[first].code.start(), self.lines[end - 1].code.end())
    }

    fn block(self: &Arc<Self>, mut first: usize, last: usize) -> Block {
        let is_clause = |code: &str| {
            code.starts_with(['e', 'f']) && matches!(first_word(code), "elif" | "else" | "except" | "finally")
        };
        let heads = std::iter::successors(Some(first), |&line| Some(self.lines.get(line)?.next));
        let mut block = Block::with_capacity(heads.take_while(|&line| line < last).count());
        while first < last {
            let mut end = self.lines[first].next;
            while end < last && (self.code(end - 1).starts_with('@') || is_clause(self.code(end))) {
                end = self.lines[end].next;
            }
            block.push(Stmt::folded(self.span(first, end), Folded { outline: self.clone(), first, end }));
            first = end;
        }
        block
    }

    /// Whether importing the file surely does nothing but import others and define functions, classes and constants.
    pub fn only_defines(&self) -> bool {
        let (mut position, mut class_end) = (0, 0);
        while let Some(line) = self.lines.get(position) {
            let code = self.code(position);
            let has_plain_header =
                || code.ends_with(':') && code.matches('(').count() <= 1 + code.matches("=(").count();
            let imports_nothing =
                || line.next == position + 1 || !self.span(position, line.next).of(&self.text).contains("import");
            let is_idle = match first_word(code) {
                "import" | "from" => position >= class_end,
                "def" | "async" => has_plain_header() && imports_nothing(),
                "class" => has_plain_header(),
                "if" => {
                    ["if __name__ == '__main__':", "if __name__ == \"__main__\":"].contains(&code) && imports_nothing()
                }
                _ if ["pass", "@staticmethod", "@classmethod", "@property"].contains(&code) => true,
                _ => is_constant(
                    code.split_once('=').filter(|(name, _)| is_name(name.trim_end())).map_or(code, |it| it.1),
                ),
            };
            if !is_idle {
                return false;
            }
            (position, class_end) = match first_word(code) {
                "class" => (position + 1, class_end.max(line.next)),
                _ => (line.next, class_end),
            };
        }
        true
    }
}

impl Folded {
    /// The first word after any decorators.
    pub fn keyword(&self) -> &str {
        let mut lines = (self.first..self.end).map(|line| self.outline.code(line));
        lines.find(|code| !code.starts_with('@')).map_or("", first_word)
    }

    /// Of a function: from its decorators to its body.
    pub fn header(&self) -> Span {
        let last = (self.first..self.end).find(|&line| !self.outline.code(line).starts_with('@'));
        self.outline.span(self.first, last.map_or(self.end, |last| last + 1))
    }

    /// The statements of its blocks stay folded.
    pub fn parse(&self) -> StmtKind {
        let outline = &self.outline;
        let headers = || {
            let lines = std::iter::successors(Some(self.first), |&line| Some(outline.lines.get(line)?.next));
            lines.take_while(|&line| line < self.end).map(|line| (line, outline.lines[line].next))
        };
        let mut pattern = Pattern::new(&outline.text);
        for (line, next) in headers() {
            pattern.add_line(outline.lines[line].code, (next > line + 1).then(|| outline.span(line + 1, next)));
        }
        let block_at = |span: Span| {
            let inner = &outline.lines[self.first + 1..self.end];
            let header = self.first + inner.binary_search_by_key(&span.start(), |line| line.code.start()).ok()?;
            let end = outline.lines[header].next;
            (end > header + 1).then(|| outline.block(header + 1, end))
        };
        pattern.parse(&block_at).unwrap_or_else(|| {
            outline.is_misread.store(true, Ordering::Relaxed);
            StmtKind::Other(Box::default())
        })
    }

    pub fn idle_definition(&self) -> Option<Span> {
        let header = self.outline.code(self.first).strip_prefix("def ")?.strip_suffix("):")?;
        let name = &header[..header.bytes().position(|byte| byte == b'(')?];
        let is_idle = |sign: usize| {
            let rest = &header[sign + 1..];
            let default = rest[..bare_bytes(rest).find(|&(_, byte)| byte == b',').map_or(rest.len(), |it| it.0)].trim();
            matches!(default, "None" | "True" | "False")
                || Literal::number(default).is_some()
                || is_plain_string(default)
        };
        // A sign in a string or a comment can only make it look less idle than it is.
        (is_name(name) && offsets(b'=', header.as_bytes()).all(is_idle))
            .then(|| Span::of_part(&self.outline.text, name))
    }
}

fn is_unusual(code: &[u8]) -> bool {
    match code {
        [b'\\' | b'<' | b'=' | b'>', ..] | [.., b'\\'] | [b'm', b'a', b't', b'c', b'h', .., b':'] => true,
        // Python 2.
        [b'p', b'r', b'i', b'n', b't', b' ', next, ..] => matches!(next, b'"' | b'\'') || is_word_byte(*next),
        _ => false,
    }
}

/// Whether code has no name outside its strings.
fn is_constant(code: &str) -> bool {
    let is_prefix = |at: usize| code[at..].starts_with("r\"") || code[at..].starts_with("r'");
    bare_bytes(code).all(|(at, byte)| byte.is_ascii_digit() || !is_word_byte(byte) || byte == b'r' && is_prefix(at))
}

#[cfg(test)]
mod tests {
    use crate::semantic::module::Module;
    use crate::syntax::lexical::logical_lines;

    const SAMPLE: &str = r#"
from __future__ import annotations
from .. a . b import (b as c,  # note
    d)
import os.path, sys as 系统
@wrap(k=[x for x, y in z if x])
@other
async def f(p: int = - (1), *q, **r) -> T[0]:  # note
    """Says # nothing."""
    global 全
    try:
        with a as b, c: await x
    except E as e:
        raise e from None
    finally: pass
    for i in {1: 2.5e-3, **d, 0x1F: .5j}:
        i += lambda v=1_0: (w := not v[0:, ...])
    else:
        print >>f, b"\0" 'a\n', f"{x!r:>{w}} {-3} {'k'}", \
            [*a.f(x)]
    del 全
class C(B, metaclass=M):
    type(x).a = r'' if b == 1 else c and --d
    if a is not None:
        pass
    elif 1 < b < 99999999999999999999: yield
type X = int
f(a.b.c, 1, -1, - (2), "s" "t", "\n", b"u", k=.5)[0].d.e = "v".w, 1.0 .x, {1: a.b}, 3 if 1 else 2
x: T = y = 2 .real
g(None, k=True, j=-False)[None].a = f"a {b.c} {{d}} {e}", f'{a}{None}\n{b}', rf"{a}:{b:>3} c", f"{await}", f"", F'é {值}'
from a import b, c, d, e
def h(a, b, c, d=1, e=2, f=3, *, g: T, i: T, j: T): global a, b, c, d
a, b, c, d = e, f = g, h = i, j = k(l, m, n, o(), p(), q=-1, r=-1, s=-1)[1:2, 3:4, 5:6], {t: u, v: w, x: y}, *z, *z, *z
with a, b, c, d: lambda a, b, c, d: (f"{a},b,b,b", "c", "d", "e", (f), (g), (h), i[0], j[1])
a[b].c, *d[e] = f(*g(h), **i[j])[k:l()].m(n for n in o() if p(n)) ** -q(), [*r.s(), await t()], f"{a(a)}) a(a)"
def u(v: W[x] = y(z)) -> A[b(c)]: return d(e)
with a(b) as c[d], (e()): del f[g], h().i
a = b(c)in d(e)if f[g]else h()
def w(a, b: T = 1, c: T = 1, d: T = 1): pass
a = {*b.c
    .d}, [*e  # note
    (f)]
if a is None or True: x = True.real if False else None
"#;

    fn outlined(text: &str) -> Option<Module> {
        Module::outline(&text.into(), &logical_lines(text)?)
    }

    fn compare(text: &str) -> Option<(String, String)> {
        let (quick, full) = (outlined(text)?, Module::parse(text).ok()?);
        Some((format!("{:?}", quick.body), format!("{:?}", full.body))).filter(|_| !quick.is_misread())
    }

    #[test]
    fn gives_the_statements_of_a_full_parse() {
        for text in [SAMPLE.into(), SAMPLE.replace('\n', "\r\n"), SAMPLE.replace("    ", "\t").replace('\n', "\r")] {
            let (quick, full) = compare(&text).unwrap();
            assert_eq!(quick, full);
        }
    }

    #[test]
    fn takes_no_invalid_code_for_valid() {
        let layouts = [
            "if a:\nb\n",
            "a\n b\n",
            "if a:\n  b\n c\n",
            "if a:\n",
            "f(\n",
            "f(a，b)\n",
            "a = 'b\n",
            "a?\n",
            "=======\n",
            "print 'a'\n",
        ];
        assert!(layouts.iter().all(|&text| outlined(text).is_none()));
        for text in [
            "f(a=1, a=2)\n",
            "f(a) = 1\n",
            "f(g(a)=1)\n",
            "f(a, b=1, c=2, c=3)\n",
            "a b\n",
            "else:\n  a\n",
            "@a\nb\n",
            "a = 1 + * / 2\n",
        ] {
            let module = outlined(text).unwrap();
            assert!(module.statements().count() > 0 && module.is_misread(), "{text}");
        }
    }

    #[test]
    #[ignore = "needs a folder of Python files in OUTLINE_FOLDER"]
    fn agrees_with_a_full_parse_on_a_folder() {
        let files = ignore::Walk::new(std::env::var("OUTLINE_FOLDER").unwrap()).flatten();
        let mut compared = 0;
        for file in files.filter(|file| file.path().extension().is_some_and(|it| it == "py")) {
            if let Some((quick, full)) = std::fs::read_to_string(file.path()).ok().and_then(|text| compare(&text)) {
                let same = quick.bytes().zip(full.bytes()).take_while(|(one, other)| one == other).count();
                let near = |text: &str| {
                    text[text.floor_char_boundary(same.saturating_sub(200))..].chars().take(400).collect::<String>()
                };
                assert_eq!(near(&quick), near(&full), "{}", file.path().display());
                compared += 1;
            }
        }
        println!("{compared} files agree");
        assert!(compared > 0);
    }
}
