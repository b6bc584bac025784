//! Tree-sitter queries: the one that finds every file's sites, and those that rules bring.

use std::sync::{LazyLock, OnceLock};

use tree_sitter::{Query, QueryCursor, StreamingIterator, Tree};

use super::lexical::is_name_char;
use super::parse::{LANGUAGE, NodeExt};
use crate::base::text::Span;

/// The order of the patterns is that of [`NodeKind`].
const SITES: &str = "
    (call) @call
    (attribute) @attribute
    [(binary_operator) (comparison_operator) (subscript)] @operation
    [(augmented_assignment) (assignment left: [(subscript) (attribute)])] @store
";

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum NodeKind {
    Call,
    Attribute,
    Operation,
    Store,
}

/// The nodes of a file at which a value of the library can be used, in the order of the text.
#[derive(Debug, Default)]
pub struct Nodes([Vec<Span>; 4]);

impl Nodes {
    pub fn of(&self, kind: NodeKind) -> &[Span] {
        &self.0[kind as usize]
    }

    pub fn find(tree: &Tree, text: &str) -> Self {
        static QUERY: LazyLock<Option<Query>> = LazyLock::new(|| Query::new(&LANGUAGE, SITES).ok());
        let mut nodes = Self::default();
        let Some(query) = &*QUERY else { return nodes };
        let mut cursor = QueryCursor::new();
        let mut matches = cursor.matches(query, tree.root_node(), text.as_bytes());
        while let Some(found) = matches.next() {
            let list = &mut nodes.0[found.pattern_index];
            for capture in found.captures() {
                list.push(capture.node.span());
            }
        }
        nodes
    }
}

/// A rule's own query, compiled when it is first needed, since that takes milliseconds.
#[derive(Debug)]
pub struct RuleQuery {
    source: String,
    compiled: OnceLock<Result<Query, String>>,
}

/// One match of a rule's query.
#[derive(Clone)]
pub struct QueryMatch {
    pub api: Span,
    pub site: Span,
    pub captures: Vec<(String, Span)>,
}

impl RuleQuery {
    pub fn new(source: &str) -> Self {
        Self {
            source: source.into(),
            compiled: OnceLock::new(),
        }
    }

    pub fn compiled(&self) -> Result<&Query, &String> {
        let first_line = |error: tree_sitter::QueryError| {
            error.to_string().lines().next().unwrap_or_default().into()
        };
        self.compiled
            .get_or_init(|| Query::new(&LANGUAGE, &self.source).map_err(first_line))
            .as_ref()
    }

    pub fn capture_names(&self) -> Vec<&str> {
        let mut names = Vec::new();
        for after_mark in self.source.split('@').skip(1) {
            let name = after_mark
                .split(|next| !is_name_char(next))
                .next()
                .unwrap_or_default();
            if !names.contains(&name) {
                names.push(name);
            }
        }
        names
    }

    /// The first match whose `@api` is this span.
    pub fn match_at(&self, tree: &Tree, text: &str, api: Span) -> Option<QueryMatch> {
        let query = self.compiled().ok()?;
        let mut cursor = QueryCursor::new();
        cursor.set_byte_range(api.range());
        let mut matches = cursor.matches(query, tree.root_node(), text.as_bytes());
        while let Some(found) = matches.next() {
            let mut result = QueryMatch {
                api: Span::default(),
                site: Span::default(),
                captures: Vec::new(),
            };
            for capture in found.captures() {
                match query.capture_names()[capture.index as usize] {
                    "api" => result.api = capture.node.unparenthesized().span(),
                    "site" => result.site = capture.node.span(),
                    name => result.captures.push((name.into(), capture.node.span())),
                }
            }
            if result.api == api {
                return Some(result);
            }
        }
        None
    }
}
