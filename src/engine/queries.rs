//! Runs the tree-sitter queries that rules bring. A syntax tree is large, so it is made only for the code that needs one.

use rustc_hash::FxHashMap;
use tree_sitter::{Node, Query, QueryCursor, StreamingIterator};

use crate::base::text::Span;
use crate::pack::query::RuleQuery;
use crate::pack::rule::Rule;
use crate::semantic::module::{Module, Place};
use crate::syntax::call_shape::Mention;
use crate::syntax::parse::{NodeExt, Syntax};

/// The `@site`, and the other captures.
type Captured = (Span, Vec<(String, Span)>);

pub struct Queries<'m> {
    module: &'m Module,
    takes_shortcuts: bool,
    /// The part of the text that was last parsed.
    syntax: Option<(Span, Syntax<'m>)>,
    /// For each rule, whether the file has the text that it needs.
    may_match: FxHashMap<&'m str, bool>,
    /// For each rule and part of the text, the matches by the span of their `@api`.
    matches: FxHashMap<(&'m str, Span), FxHashMap<Span, Captured>>,
}

impl<'m> Queries<'m> {
    pub fn new(module: &'m Module, takes_shortcuts: bool) -> Self {
        Self { module, takes_shortcuts, syntax: None, may_match: FxHashMap::default(), matches: FxHashMap::default() }
    }

    pub fn at(&mut self, rule: &'m Rule, query: &RuleQuery, api: Span) -> Option<Captured> {
        let module = self.module;
        let may_be_followed = || Mention::ending_at(&module.text, api.end()).may_lead_to(&rule.followed_by);
        if !(rule.followed_by.is_empty() || may_be_followed())
            || !*self.may_match.entry(&rule.id).or_insert_with(|| rule.may_match_in(&module.text))
        {
            return None;
        }
        let simple = module.place(api).map(Place::statement).filter(|statement| statement.is_simple());
        let part = simple
            .filter(|_| self.takes_shortcuts && query.is_local())
            .map_or(module.span(), |statement| statement.span);
        if let Some(known) = self.matches.get(&(rule.id.as_str(), part)) {
            return known.get(&api).cloned();
        }
        if self.syntax.as_ref().is_none_or(|(parsed, _)| *parsed != part) {
            self.syntax = Syntax::parse(module.source(part)).ok().map(|syntax| (part, syntax));
        }
        let ((_, syntax), query) = (self.syntax.as_ref()?, query.compiled().ok()?);
        self.matches.entry((&rule.id, part)).or_insert(run(query, syntax, part.start())).get(&api).cloned()
    }
}

fn run(query: &Query, syntax: &Syntax, offset: usize) -> FxHashMap<Span, Captured> {
    let span = |node: Node| Span::new(offset + node.start_byte(), offset + node.end_byte());
    let mut by_api = FxHashMap::default();
    QueryCursor::new().matches(query, syntax.root(), syntax.text.as_bytes()).for_each(|found| {
        let named =
            || found.captures.iter().map(|capture| (query.capture_names()[capture.index as usize], capture.node));
        let node = |wanted| named().find(|(name, _)| *name == wanted).map(|(_, node)| node);
        if let Some((api, site)) = node("api").zip(node("site")) {
            let captures = named().filter(|(name, _)| *name != "site").map(|(name, node)| (name.into(), span(node)));
            by_api.entry(span(api.unparenthesized())).or_insert_with(|| (span(site), captures.collect()));
        }
    });
    by_api
}
