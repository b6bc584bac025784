//! A rule's tree-sitter query, compiled when it is first needed, since that takes milliseconds.

use std::sync::OnceLock;

use tree_sitter::Query;

use crate::syntax::lexical::is_name_char;
use crate::syntax::parse::LANGUAGE;

#[derive(Debug)]
pub struct RuleQuery {
    source: String,
    compiled: OnceLock<Result<Query, String>>,
}

impl RuleQuery {
    pub fn new(source: &str) -> Self {
        Self { source: source.into(), compiled: OnceLock::new() }
    }

    pub fn compiled(&self) -> Result<&Query, &String> {
        let first_line = |error: tree_sitter::QueryError| error.to_string().lines().next().unwrap_or_default().into();
        self.compiled.get_or_init(|| Query::new(&LANGUAGE, &self.source).map_err(first_line)).as_ref()
    }

    /// Whether each of its patterns is about one expression or assignment, and so can be tried on a statement alone.
    pub fn is_local(&self) -> bool {
        let is_local = |start: usize| {
            let root =
                self.source[start..].trim_start_matches(['(', ' ', '\n']).split(|next| !is_name_char(next)).next();
            matches!(root, Some("call" | "attribute" | "subscript" | "assignment"))
        };
        self.compiled()
            .is_ok_and(|query| (0..query.pattern_count()).all(|it| is_local(query.start_byte_for_pattern(it))))
    }

    pub fn capture_names(&self) -> Vec<&str> {
        let after_marks = self.source.split('@').skip(1);
        let mut names: Vec<&str> = Vec::new();
        for name in after_marks.filter_map(|rest| rest.split(|next| !is_name_char(next)).next()) {
            names.extend((!names.contains(&name)).then_some(name));
        }
        names
    }
}
