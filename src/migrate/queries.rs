//! Runs the tree-sitter queries that rules bring. A syntax tree is large, so it is made only for a file that needs one.

use rustc_hash::FxHashMap;
use tree_sitter::{Query, QueryCursor, StreamingIterator};

use crate::pack::query::RuleQuery;
use crate::pack::rule::Rule;
use crate::python::call_shape::Mention;
use crate::python::module::Module;
use crate::python::syntax::{NodeExt, Syntax};
use crate::python::text::Span;

/// The `@site`, and the other captures.
type Captured = (Span, Vec<(String, Span)>);

pub struct Queries<'m> {
    text: &'m str,
    syntax: Option<Syntax<'m>>,
    /// For each rule, its matches by the span of their `@api`.
    matches: FxHashMap<&'m str, FxHashMap<Span, Captured>>,
}

impl<'m> Queries<'m> {
    pub fn new(module: &'m Module) -> Self {
        Self { text: &module.text, syntax: None, matches: FxHashMap::default() }
    }

    pub fn at(&mut self, rule: &'m Rule, query: &RuleQuery, api: Span) -> Option<Captured> {
        if !rule.followed_by.is_empty() && !Mention::ending_at(self.text, api.end).may_lead_to(&rule.followed_by) {
            return None;
        }
        if !self.matches.contains_key(rule.id.as_str()) && !rule.may_match_in(self.text) {
            self.matches.insert(&rule.id, FxHashMap::default());
        }
        if let Some(known) = self.matches.get(rule.id.as_str()) {
            return known.get(&api).cloned();
        }
        if self.syntax.is_none() {
            self.syntax = Syntax::parse(self.text).ok();
        }
        let (syntax, query) = (self.syntax.as_ref()?, query.compiled().ok()?);
        self.matches.entry(&rule.id).or_insert(run(query, syntax)).get(&api).cloned()
    }
}

fn run(query: &Query, syntax: &Syntax) -> FxHashMap<Span, Captured> {
    let mut by_api = FxHashMap::default();
    QueryCursor::new().matches(query, syntax.root(), syntax.text.as_bytes()).for_each(|found| {
        let named =
            || found.captures.iter().map(|capture| (query.capture_names()[capture.index as usize], capture.node));
        let node = |wanted| named().find(|(name, _)| *name == wanted).map(|(_, node)| node);
        if let Some((api, site)) = node("api").zip(node("site")) {
            let captures = named().filter(|(name, _)| *name != "site").map(|(name, node)| (name.into(), node.span()));
            by_api.entry(api.unparenthesized().span()).or_insert_with(|| (site.span(), captures.collect()));
        }
    });
    by_api
}
