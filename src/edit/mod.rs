//! The one edit layer. It knows commas, comments, indentation, line endings and imports, so that no rule does.

mod importer;
mod imports;
mod list;
mod pending;
pub mod render;
mod statements;
mod unused;

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use crate::base::text::{Edit, Span, line_end, line_start};
use crate::semantic::module::{Module, Place};
use crate::semantic::scopes::Binding;
use crate::syntax::ast::{Expr, ModuleName};
use crate::syntax::ignores::Ignores;
use crate::syntax::lexical;
use pending::{AddedImport, StatementChange};

/// What an edit needs to know about the world outside its file.
pub trait Surroundings {
    /// Whether `from module import *` binds `name`.
    fn star_brings(&self, module: &ModuleName, name: &str) -> bool;
    /// Whether another file takes this module-level name from the edited one.
    fn is_exported(&self, name: &str) -> bool;
    /// Whether doctests stay as they are, and so need the names that they read.
    fn keeps_doctests(&self) -> bool;
    /// Whether a new module-level name would replace one of another file's own, through a star import.
    fn would_override(&self, name: &str) -> bool;
    /// Whether leaving out an import changes nothing but the name that it binds.
    fn can_skip_import(&self, import: &Binding) -> bool;
    /// Whether evaluating an expression has no effect.
    fn is_pure(&self, expression: &Expr) -> bool;
    /// Whether a top-level module is the one being migrated, whose time of loading matters.
    fn is_library(&self, module: &str) -> bool;
    /// Whether the library may compile the function around a place.
    fn may_be_compiled(&self, place: Span) -> bool;
    /// Whether two dotted paths will name the same object.
    fn is_same(&self, path: &str, other: &str) -> bool;
    /// The name under which a top-level module is usually imported.
    fn usual_alias(&self, module: &str) -> Option<&str>;
}

/// The changes to one file in one pass.
pub struct Rewrite<'m> {
    module: &'m Module,
    outside: &'m dyn Surroundings,
    edits: Vec<Edit>,
    statements: BTreeMap<Span, StatementChange<'m>>,
    claimed: BTreeSet<Span>,
    added_imports: Vec<AddedImport>,
    /// Variables whose assignment may go too, if the edits leave them unread.
    spent: BTreeSet<Span>,
    /// The text that the present fix edits.
    touched: Vec<Span>,
    /// How many single and double quotes the file has.
    quotes: OnceCell<(usize, usize)>,
}

impl<'m> Rewrite<'m> {
    pub fn new(module: &'m Module, outside: &'m dyn Surroundings) -> Self {
        let (edits, statements, claimed, added_imports, spent, touched, quotes) =
            Default::default();
        Self {
            module,
            outside,
            edits,
            statements,
            claimed,
            added_imports,
            spent,
            touched,
            quotes,
        }
    }

    pub fn module(&self) -> &'m Module {
        self.module
    }

    /// Reserves text for one fix. False if another fix has some of it; the later one then waits for the next pass.
    pub fn claim(&mut self, spans: &[Span]) -> bool {
        let is_taken = |span: &Span| {
            self.claimed
                .range(..Span::at(span.end()))
                .next_back()
                .is_some_and(|earlier| earlier.end() > span.start())
        };
        let is_free = !spans.iter().any(is_taken);
        if is_free {
            self.claimed.extend(spans);
            self.touched.extend(spans);
        }
        is_free
    }

    /// Says that the present fix edits the lines of a span.
    pub fn touch(&mut self, span: Span) {
        let text = &self.module.text;
        self.touched.push(Span::new(
            line_start(text, span.start()),
            line_end(text, span.end()),
        ));
    }

    /// Ends a fix, and gives the text that it edits.
    pub fn take_touched(&mut self) -> Vec<Span> {
        std::mem::take(&mut self.touched)
    }

    pub fn replace(&mut self, span: Span, text: impl Into<String>) {
        let edit = Edit::replace(span, text);
        if edit.text != self.module.source(span) {
            self.edits.push(edit);
        }
    }

    /// Says that an expression is dropped, not moved, so that a variable which served only it can go.
    pub fn discard(&mut self, value: &Expr) {
        self.spent.extend(
            self.module
                .references_in(value.span)
                .iter()
                .map(|reference| reference.root()),
        );
    }

    /// The edits, sorted. None if two of them overlap, which would be a fault in a fix.
    pub fn finish(mut self) -> Option<Vec<Edit>> {
        let mut edits = self.collect();
        while self.remove_unused(&edits) {
            edits = self.collect();
        }
        let ignores = Ignores::scan(&self.module.text);
        for (comment, place) in self.lost_comments(&edits) {
            let text = self.module.source(comment);
            // An ignore comment only works on a line of its statement.
            let end = ignores
                .on(comment)
                .find(|found| comment.contains(found.span))
                .map(|found| found.reach.end());
            match end.filter(|&end| {
                !is_edited(&edits, Span::at(end)) && !self.leaves_nothing(place.statement())
            }) {
                Some(end) => self.edits.push(Edit::insert(end, format!("  {text}"))),
                None => self.change(place).comments.push(text.into()),
            }
        }
        let mut edits = self.collect();
        keep_endings_apart(&self.module.text, &mut edits);
        edits
            .is_sorted_by(|one, next| one.span.end() <= next.span.start())
            .then_some(edits)
    }

    fn collect(&self) -> Vec<Edit> {
        let mut edits = self.edits.clone();
        edits.extend(self.statement_edits());
        edits.sort_by_key(|edit| edit.span);
        edits
    }

    /// Comments that the edits delete and do not write again, each with the statement that it should precede.
    fn lost_comments(&self, edits: &[Edit]) -> Vec<(Span, Place<'m>)> {
        let text = &self.module.text;
        if !edits.iter().any(|edit| edit.span.of(text).contains('#')) {
            return Vec::new();
        }
        let comments_of = |text: &str| lexical::comments(text, Span::new(0, text.len()));
        let mut written: Vec<&str> = edits
            .iter()
            .flat_map(|edit| {
                comments_of(&edit.text)
                    .into_iter()
                    .map(|found| found.of(&edit.text))
            })
            .collect();
        let mut lost = Vec::new();
        for comment in comments_of(text)
            .into_iter()
            .filter(|&comment| is_edited(edits, comment))
        {
            match written.iter().position(|&again| again == comment.of(text)) {
                Some(position) => drop(written.swap_remove(position)),
                None => lost.extend(self.first_on_line(comment).map(|place| (comment, place))),
            }
        }
        lost
    }
}

/// In a file of mixed line endings, an edit may bring a bare CR before an LF, and the two lines would read as one.
fn keep_endings_apart(text: &str, edits: &mut [Edit]) {
    let (mut follows_return, mut copied) = (false, 0);
    for position in 0..edits.len() {
        let (Edit { span, text: new }, next) = (&edits[position], edits.get(position + 1));
        let last = new
            .chars()
            .next_back()
            .or(Span::new(copied, span.start()).of(text).chars().next_back());
        (follows_return, copied) = (last.map_or(follows_return, |last| last == '\r'), span.end());
        let meets_feed = text.as_bytes().get(copied) == Some(&b'\n')
            && next.is_none_or(|next| next.span.start() > copied);
        if follows_return && meets_feed && !Span::new(0, copied).of(text).ends_with('\r') {
            edits[position].text.push('\r');
        }
    }
}

/// Whether sorted edits replace the first byte of `span`.
fn is_edited(edits: &[Edit], span: Span) -> bool {
    let next = edits.partition_point(|edit| edit.span.end() <= span.start());
    edits
        .get(next)
        .is_some_and(|edit| edit.span.start() <= span.start())
}
