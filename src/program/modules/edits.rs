//! The modules after a pass, and the way back from their texts to the originals.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::{Edited, Modules, Slot};
use crate::base::revision::{Revision, lines_after};
use crate::base::sources::FileId;
use crate::base::text::{Edit, Span, apply, line_end, line_start};
use crate::program::blame;
use crate::program::interest::{Rescan, Spots};
use crate::syntax::import_scan::{ImportStatement, scan_imports};
use crate::syntax::lexical::next_token;

/// To look for an import among more takes longer than to parse it.
const MANY_IMPORTS: usize = 100;

impl Modules<'_> {
    /// Each file's edits are sorted.
    pub fn edited(&self, edits: &[(FileId, Vec<Edit>)]) -> Self {
        let mut next = Self { steps: FxHashMap::default(), ..self.clone() };
        for &(file, ref edits) in edits {
            if let Some((slot, step)) = blame::on(file, || self.edited_slot(file, edits)) {
                next.slots.insert(file, slot.into());
                next.steps.insert(file, step);
            }
        }
        next.learn(&edits.iter().map(|(file, _)| *file).collect::<Vec<_>>());
        next
    }

    /// How the last pass has changed a file.
    pub fn last_step(&self, file: FileId) -> Option<&Revision> {
        self.steps.get(&file)
    }

    fn edited_slot(&self, file: FileId, edits: &[Edit]) -> Option<(Slot, Revision)> {
        let current = &self.get(file)?.text;
        let (step, text) = (Revision::new(current.len(), edits), apply(current, edits));
        let around = |edit: &Edit| {
            let Range { start, end } = step.forward(Span::new(edit.span.start(), edit.span.end() + 1)).range();
            Span::new(start.saturating_sub(edit.text.len() + 1), next_token(&text, text.floor_char_boundary(end)) + 1)
        };
        let mut touched: Vec<Span> = edits.iter().map(around).collect();
        touched.sort_unstable();
        let (original, revision) = match &self.slots.get(&file)?.edited {
            Some(earlier) => (earlier.original.clone(), earlier.revision.then(edits)),
            None => (current.clone(), step.clone()),
        };
        let known = self.graph.statements(file);
        let mut new_imports = Vec::new();
        let import = |source: &str| {
            known.iter().take(MANY_IMPORTS).find(|it| *it.source == *source).cloned().or_else(|| {
                new_imports.push(Arc::new(ImportStatement::parse(source)?));
                new_imports.last().cloned()
            })
        };
        let imports = scan_imports(&text).into_iter().filter_map(import).collect();
        let spots = self.spots(file).filter(|spots| spots.members.is_empty() && spots.own_members.is_empty());
        let moved = |spots: &Spots| {
            spots.references.iter().map(|&it| step.forward(it)).filter(|it| it.start() < it.end()).collect()
        };
        let rescan =
            Rescan { lines: whole_lines(&text, &touched), references: spots.filter(|_| !edits.is_empty()).map(moved) };
        let edited = Some(Edited { original, revision, imports, new_imports, touched, rescan });
        let old_lines = self.takes_shortcuts().then(|| self.logical_lines(file)).flatten();
        let lines = old_lines.and_then(|old| lines_after(old, edits, &text));
        let logical_lines = lines.map_or_else(OnceLock::new, |lines| Some(lines).into());
        Some((Slot { edited, logical_lines, text: Ok(text.into()).into(), ..Slot::default() }, step))
    }

    /// The original of an edited file, and the way from it to the present text.
    pub fn history(&self, file: FileId) -> Option<(&str, &Revision)> {
        self.slots.get(&file)?.edited.as_ref().map(|edited| (&*edited.original, &edited.revision))
    }

    /// Where a span of the present text was before any edit.
    pub fn original(&self, file: FileId, span: Span) -> Span {
        self.history(file).map_or(span, |(_, revision)| revision.backward(span))
    }
}

/// The lines that sorted spans reach into, each once.
fn whole_lines(text: &str, parts: &[Span]) -> Vec<Span> {
    let mut lines: Vec<Span> = Vec::new();
    for part in parts {
        let done = lines.last().map_or(0, |last| last.end());
        if part.end() > done {
            lines.push(Span::new(line_start(text, part.start()).max(done), line_end(text, part.end())));
        }
    }
    lines
}
