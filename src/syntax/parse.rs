//! Parses Python with tree-sitter, and corrects the places where its grammar misreads valid code.
//!
//! A correction never moves a byte: the parser is shown a copy in which single bytes differ,
//! so every offset in the tree is an offset in the real text.

use std::cell::RefCell;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use tree_sitter::{InputEdit, Language, Node, Parser, Point, Tree};

use super::lexical::{self, Mark};
use super::limits::{self, MAX_INDENTS};
use crate::base::text::{Edit, Span, starts_its_line};

/// Deeper trees are refused, so that code which walks a tree may recurse.
pub const MAX_DEPTH: usize = 2_000;
/// CPython's own limit.
const MAX_BRACKETS: usize = 200;

pub static LANGUAGE: LazyLock<Language> = LazyLock::new(|| tree_sitter_python::LANGUAGE.into());

static KINDS: LazyLock<Vec<&str>> = LazyLock::new(|| {
    (0..LANGUAGE.node_kind_count() as u16)
        .map(|id| LANGUAGE.node_kind_for_id(id).unwrap_or_default())
        .collect()
});
static FIELDS: LazyLock<FxHashMap<&str, u16>> = LazyLock::new(|| {
    (1..=LANGUAGE.field_count() as u16)
        .filter_map(|id| Some((LANGUAGE.field_name_for_id(id)?, id)))
        .collect()
});

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    pub span: Span,
    pub cause: String,
}

/// A text that parsed without error, with its tree.
pub struct Syntax<'s> {
    pub text: &'s str,
    pub parsed: Parsed,
}

/// What it takes to parse a text again after an edit.
pub struct Parsed {
    pub tree: Tree,
    view: Vec<u8>,
}

impl Parsed {
    /// The tree with sorted edits marked in it. None if the new view also differs elsewhere.
    fn edited(&self, edits: &[Edit], new_view: &[u8]) -> Option<Tree> {
        let mut tree = self.tree.clone();
        let (mut old, mut new) = (0, 0);
        let mut position = Point::default();
        for edit in edits {
            let kept = self.view.get(old..edit.span.start())?;
            if new_view.get(new..new + kept.len())? != kept {
                return None;
            }
            new += kept.len();
            let start_position = advanced(position, kept);
            position = advanced(start_position, new_view.get(new..new + edit.text.len())?);
            tree.edit(&InputEdit {
                start_byte: new,
                old_end_byte: new + edit.span.range().len(),
                new_end_byte: new + edit.text.len(),
                start_position,
                old_end_position: advanced(start_position, self.view.get(edit.span.range())?),
                new_end_position: position,
            });
            (old, new) = (edit.span.end(), new + edit.text.len());
        }
        (self.view.get(old..) == new_view.get(new..)).then_some(tree)
    }
}

fn advanced(from: Point, bytes: &[u8]) -> Point {
    match memchr::memrchr(b'\n', bytes) {
        Some(last) => Point::new(
            from.row + memchr::memchr_iter(b'\n', bytes).count(),
            bytes.len() - last - 1,
        ),
        None => Point::new(from.row, from.column + bytes.len()),
    }
}

impl<'s> Syntax<'s> {
    pub fn parse(text: &'s str) -> Result<Self, SyntaxError> {
        Self::parse_view(text, view_of(text)?, None)
    }

    /// Parses the text that sorted edits have made of an earlier one, and reuses what they did not touch.
    pub fn parse_edited(
        text: &'s str,
        before: &Parsed,
        edits: &[Edit],
    ) -> Result<Self, SyntaxError> {
        let view = view_of(text)?;
        let old_tree = before.edited(edits, &view);
        Self::parse_view(text, view, old_tree.as_ref())
    }

    fn parse_view(
        text: &'s str,
        mut view: Vec<u8>,
        old_tree: Option<&Tree>,
    ) -> Result<Self, SyntaxError> {
        let mut tree = run_parser(&view, old_tree)?;
        if tree.root_node().has_error() {
            let uncorrected = first_error(tree.root_node());
            join_bracketed_lines(text, &mut view);
            hide_type_parameter_defaults(text, &mut view);
            tree = run_parser(&view, None)?;
            if tree.root_node().has_error() {
                // An unclosed bracket joins all later lines. Otherwise the first error may have been a misreading.
                let error = if lexical::brackets_pair_up(text) {
                    first_error(tree.root_node())
                } else {
                    uncorrected
                };
                let cause =
                    format!("blocks are nested {MAX_INDENTS} deep, which is Python's own limit");
                return Err(limits::too_deeply_indented(text)
                    .map_or(error, |span| SyntaxError { span, cause }));
            }
        }
        check_depth(&tree)?;
        if hide_misbound_stars(&tree, &mut view) {
            tree = run_parser(&view, None)?;
        }
        Ok(Self {
            text,
            parsed: Parsed { tree, view },
        })
    }

    pub fn root(&self) -> Node<'_> {
        self.parsed.tree.root_node()
    }

    pub fn source(&self, node: Node) -> &'s str {
        node.span().of(self.text)
    }
}

/// The sign or keyword of an operation, by its number in the grammar.
#[derive(Clone, Copy, Debug, Default)]
pub struct Operator(u16);

impl Operator {
    pub fn of(node: Node) -> Self {
        Self(node.kind_id())
    }

    pub fn as_str(self) -> &'static str {
        KINDS.get(usize::from(self.0)).copied().unwrap_or_default()
    }

    pub fn suspends(self) -> bool {
        matches!(self.as_str(), "await" | "yield")
    }
}

pub trait NodeExt<'t>: Sized {
    fn span(self) -> Span;
    /// As `kind`, which measures and checks a C string each time.
    fn kind_name(self) -> &'static str;
    fn field(self, name: &str) -> Option<Node<'t>>;
    fn fields(self, name: &str) -> Vec<Node<'t>>;
    /// The named children, without comments and line continuations.
    fn parts(self) -> Vec<Node<'t>>;
    fn unparenthesized(self) -> Node<'t>;
}

impl<'t> NodeExt<'t> for Node<'t> {
    fn span(self) -> Span {
        Span::new(self.start_byte(), self.end_byte())
    }

    fn kind_name(self) -> &'static str {
        KINDS
            .get(usize::from(self.kind_id()))
            .copied()
            .unwrap_or_default()
    }

    fn field(self, name: &str) -> Option<Node<'t>> {
        self.child_by_field_id(*FIELDS.get(name)?)
    }

    fn fields(self, name: &str) -> Vec<Node<'t>> {
        let mut cursor = self.walk();
        self.children_by_field_name(name, &mut cursor)
            .filter(Node::is_named)
            .collect()
    }

    fn parts(self) -> Vec<Node<'t>> {
        // Setting up a cursor costs more than finding a few children one by one.
        if self.named_child_count() <= 4 {
            let positions = 0..self.named_child_count() as u32;
            let children = positions.filter_map(|position| self.named_child(position));
            return children.filter(|child| !child.is_extra()).collect();
        }
        self.named_children(&mut self.walk())
            .filter(|child| !child.is_extra())
            .collect()
    }

    fn unparenthesized(self) -> Node<'t> {
        let mut node = self;
        while node.kind_name() == "parenthesized_expression"
            && let [inner] = node.parts()[..]
        {
            node = inner;
        }
        node
    }
}

fn run_parser(view: &[u8], old_tree: Option<&Tree>) -> Result<Tree, SyntaxError> {
    thread_local!(static PARSER: RefCell<Parser> = RefCell::new(Parser::new()));
    PARSER
        .with_borrow_mut(|parser| {
            if parser.language().is_none() {
                parser.set_language(&LANGUAGE).ok()?;
            }
            parser.parse(view, old_tree)
        })
        .ok_or_else(|| SyntaxError {
            span: Span::at(0),
            cause: "the parser gave up".into(),
        })
}

/// The bytes that the parser is shown.
fn view_of(code: &str) -> Result<Vec<u8>, SyntaxError> {
    let mut view = code.as_bytes().to_vec();
    let mut depth = 0_usize;
    for (mark, span) in lexical::marks(code) {
        match mark {
            Mark::Open if depth == MAX_BRACKETS => {
                let cause = format!("brackets are nested more than {MAX_BRACKETS} deep");
                return Err(SyntaxError { span, cause });
            }
            Mark::Open => depth += 1,
            Mark::Close => depth = depth.saturating_sub(1),
            // The grammar scans a run of comment lines anew for each of them, and one in a list would come
            // between the items that a query anchors to each other.
            Mark::Comment if depth > 0 || starts_its_line(code, span.start()) => {
                view[span.range()].fill(b' ')
            }
            Mark::Comment | Mark::Newline | Mark::Fault => {}
        }
    }
    show_bare_cr_as_lf(&mut view);
    hide_type_calls(code, &mut view);
    Ok(view)
}

fn check_depth(tree: &Tree) -> Result<(), SyntaxError> {
    let mut pending = vec![(tree.root_node(), 0)];
    while let Some((node, depth)) = pending.pop() {
        // The parts of an imported name stand side by side in the tree.
        if depth > MAX_DEPTH
            || (node.named_child_count() > MAX_DEPTH && node.kind_name() == "dotted_name")
        {
            let cause = format!("the code is nested more than {MAX_DEPTH} levels deep");
            return Err(SyntaxError {
                span: Span::at(node.start_byte()),
                cause,
            });
        }
        if depth + node.descendant_count() > MAX_DEPTH {
            pending.extend(node.parts().into_iter().map(|child| (child, depth + 1)));
        }
    }
    Ok(())
}

fn first_error(root: Node) -> SyntaxError {
    let mut node = root;
    while let Some(child) = node.children(&mut node.walk()).find(Node::has_error) {
        node = child;
    }
    let cause = if node.is_missing() {
        format!("invalid syntax, `{}` is missing", node.kind())
    } else {
        "invalid syntax".into()
    };
    SyntaxError {
        span: Span::at(node.start_byte()),
        cause,
    }
}

fn show_bare_cr_as_lf(view: &mut [u8]) {
    let bare: Vec<usize> = memchr::memchr_iter(b'\r', view)
        .filter(|at| view.get(at + 1) != Some(&b'\n'))
        .collect();
    for at in bare {
        view[at] = b'\n';
    }
}

/// The grammar reads `type(x).a = 1` as a type alias.
fn hide_type_calls(text: &str, view: &mut [u8]) {
    for at in lexical::occurrences(text, "type") {
        // A comment has been blanked by now, and must stay so.
        if view[at] == b't'
            && text[at + "type".len()..]
                .trim_start_matches(' ')
                .starts_with(['(', '['])
        {
            view[at] = b'T';
        }
    }
}

/// The grammar ends a block at a bracketed line that starts left of it.
fn join_bracketed_lines(text: &str, view: &mut [u8]) {
    let mut depth = 0_usize;
    for (mark, span) in lexical::marks(text) {
        match mark {
            Mark::Open => depth += 1,
            Mark::Close => depth = depth.saturating_sub(1),
            Mark::Comment | Mark::Newline if depth > 0 => view[span.range()].fill(b' '),
            Mark::Comment | Mark::Newline | Mark::Fault => {}
        }
    }
}

/// The grammar lacks `class A[T = int]`. Shown as `T | int`, the default is still an expression.
fn hide_type_parameter_defaults(text: &str, view: &mut [u8]) {
    let keywords = ["def", "class", "type"].into_iter();
    for after in
        keywords.flat_map(|word| lexical::occurrences(text, word).map(|at| at + word.len()))
    {
        let rest = text[after..]
            .trim_start_matches(' ')
            .trim_start_matches(lexical::is_name_char);
        if !rest.starts_with('[') || !text[after..].starts_with(' ') {
            continue;
        }
        let mut depth = 0;
        for byte in &mut view[text.len() - rest.len()..] {
            match *byte {
                b'[' | b'(' | b'{' => depth += 1,
                b']' | b')' | b'}' if depth == 1 => break,
                b']' | b')' | b'}' => depth -= 1,
                b'=' if depth == 1 => *byte = b'|',
                _ => {}
            }
        }
    }
}

/// In `[*a.f(x)]` the grammar binds the star to `a` alone. A unary plus binds as the star should.
fn hide_misbound_stars(tree: &Tree, view: &mut [u8]) -> bool {
    let is_misbound = |&at: &usize| {
        let before = view[..at].trim_ascii_end().last();
        let name = view[at + 1..].trim_ascii_start();
        let rest = name.iter().skip_while(|&&byte| lexical::is_word_byte(byte));
        let after = rest.copied().find(|&byte| !lexical::is_blank(byte.into()));
        let is_product = before.is_some_and(|byte| b")]*".contains(byte) || byte.is_ascii_digit());
        if is_product || !matches!(after, Some(b'.' | b'(' | b'[')) {
            return false;
        }
        let star = tree.root_node().descendant_for_byte_range(at, at + 1);
        let splat = star
            .and_then(|star| star.parent())
            .filter(|node| node.kind() == "list_splat");
        splat.and_then(|splat| splat.parent()).is_some_and(|outer| {
            outer.start_byte() == at && matches!(outer.kind(), "attribute" | "call" | "subscript")
        })
    };
    let stars: Vec<usize> = memchr::memchr_iter(b'*', view)
        .filter(is_misbound)
        .collect();
    for &at in &stars {
        view[at] = b'+';
    }
    !stars.is_empty()
}
