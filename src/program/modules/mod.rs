//! The files of one cluster, each parsed when it is first needed.

mod edits;
mod uses;

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock, RwLock};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::blame;
use super::declined::{self, Declined, FixId};
use super::graph::Graph;
use super::interest::{Rescan, Spots, Subjects};
use super::lexicon::Lexicon;
use super::names::{self, Use};
use super::settings::obstacle::{Cause, Obstacle};
use crate::base::revision::Revision;
use crate::base::sources::{FileId, Sources, Unreadable};
use crate::base::text::{Lines, Span};
use crate::pack::plan::Plan;
use crate::semantic::module::{Module, Place};
use crate::semantic::scopes::Reference;
use crate::syntax::ast::{block_span, statements_at};
use crate::syntax::cells;
use crate::syntax::ignores::Ignores;
use crate::syntax::import_scan::ImportStatement;
use crate::syntax::lexical::{logical_lines, mentions, top_level};
use crate::syntax::parse::SyntaxError;

#[derive(Debug)]
pub enum Fault {
    Unreadable(Unreadable),
    Invalid { text: String, error: SyntaxError },
}

/// A place in the project.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct At {
    pub file: FileId,
    pub span: Span,
}

/// They never change: an edit gives new modules, which share the other files with these.
#[derive(Clone)]
pub struct Modules<'a> {
    pub plan: &'a Plan<'a>,
    pub graph: &'a Graph,
    pub sources: &'a dyn Sources,
    pub files: &'a [FileId],
    subjects: &'a dyn Subjects,
    declined: &'a Declined,
    /// The files whose outlines have failed in an earlier try.
    misread: &'a BTreeSet<FileId>,
    lexicon: Lexicon<'a>,
    /// The files that may derive a class from a subject, and those that import them; sorted.
    near_heirs: Vec<FileId>,
    /// The same for checks of the library's release.
    near_release_checks: Vec<FileId>,
    slots: FxHashMap<FileId, Arc<Slot>>,
    /// The edits that led here from the modules before.
    steps: FxHashMap<FileId, Revision>,
}

#[derive(Default)]
struct Slot {
    edited: Option<Edited>,
    text: OnceLock<Result<Arc<str>, Unreadable>>,
    spots: OnceLock<Spots>,
    /// None if the text visibly is no Python.
    logical_lines: OnceLock<Option<Vec<Span>>>,
    only_defines: OnceLock<bool>,
    module: OnceLock<Result<Module, Fault>>,
    uses: OnceLock<Vec<Use>>,
    /// Of the text as it will be on disk.
    lines: OnceLock<Lines>,
    ignores: OnceLock<Ignores>,
    /// For each block that was looked at, the code that its statements guard.
    guarded: RwLock<FxHashMap<Span, Vec<Span>>>,
}

struct Edited {
    original: Arc<str>,
    revision: Revision,
    imports: Vec<Arc<ImportStatement>>,
    /// Those of them that the original lacks.
    new_imports: Vec<Arc<ImportStatement>>,
    /// Around each of the last edits; sorted.
    touched: Vec<Span>,
    rescan: Rescan,
}

impl<'a> Modules<'a> {
    pub fn new(
        plan: &'a Plan<'a>,
        graph: &'a Graph,
        sources: &'a dyn Sources,
        files: &'a [FileId],
        subjects: &'a dyn Subjects,
        declined: &'a Declined,
        misread: &'a BTreeSet<FileId>,
    ) -> Self {
        let slots = files.iter().map(|&file| (file, Arc::default())).collect();
        let (lexicon, (near_heirs, near_release_checks)) =
            (Lexicon::new(graph, subjects.modules()), Default::default());
        let mut modules = Self {
            plan,
            graph,
            sources,
            files,
            subjects,
            declined,
            misread,
            lexicon,
            near_heirs,
            near_release_checks,
            slots,
            steps: FxHashMap::default(),
        };
        files.par_iter().with_min_len(modules.grain()).for_each(|&file| {
            modules.read(file);
        });
        modules.learn(files);
        let near = |holds: fn(&Spots) -> bool| {
            let found = files
                .par_iter()
                .with_min_len(modules.grain())
                .filter(|&&file| modules.is_exhaustive(file) || modules.spots(file).is_some_and(holds));
            graph.with_importers(found.copied().collect::<Vec<_>>())
        };
        (modules.near_heirs, modules.near_release_checks) = (near(|it| it.has_heir), near(|it| it.may_check_release));
        modules
    }

    fn learn(&mut self, files: &[FileId]) {
        for (file, slot) in files.iter().filter_map(|&file| Some((file, self.slots.get(&file)?))) {
            let imports = slot.edited.as_ref().map_or(self.graph.statements(file), |edited| &edited.new_imports);
            let text = slot.text.get().and_then(|text| text.as_deref().ok()).unwrap_or_default();
            let whole = [Span::new(0, text.len())];
            let parts = slot.edited.as_ref().map_or(&whole[..], |edited| &edited.rescan.lines);
            blame::on(file, || self.lexicon.learn(file, text, parts, imports));
        }
        self.lexicon.settle();
    }

    pub fn library(&self) -> &'a str {
        &self.plan.pack.library
    }

    pub fn is_library(&self, path: &str) -> bool {
        top_level(path) == self.library()
    }

    pub fn is_selected(&self, file: FileId) -> bool {
        self.sources.files()[file].selected
    }

    /// The ignore comments of the present text.
    pub fn ignores(&self, file: FileId) -> &Ignores {
        self.slots.get(&file).map_or(Ignores::NONE, |slot| slot.ignores.get_or_init(|| Ignores::scan(self.text(file))))
    }

    /// The reason to give elsewhere if a comment keeps this site as it is.
    pub fn ignored(&self, at: At, rule: &str) -> Option<Obstacle> {
        let reason = || format!("it must change together with {}, which a comment ignores", self.describe(at));
        self.ignores(at.file).cover(at.span, rule).then(|| Cause::OtherSiteStays.forbids(reason()))
    }

    /// Why a site stays, if the user has said so in a comment or when asked.
    pub fn refusal(&self, at: At, rule: &str) -> Option<Obstacle> {
        self.ignored(at, rule).or_else(|| self.is_declined(at, rule).then(declined::obstacle))
    }

    fn is_declined(&self, At { file, span }: At, rule: &str) -> bool {
        !self.declined.is_empty()
            && self.declined.contains(&FixId { file, offset: self.original(file, span).start(), rule: rule.into() })
    }

    fn read(&self, file: FileId) -> Option<&Result<Arc<str>, Unreadable>> {
        let read = || self.graph.take_text(file).map_or_else(|| self.sources.read(file).map(Arc::from), Ok);
        Some(self.slots.get(&file)?.text.get_or_init(|| blame::on(file, read)))
    }

    /// The present text, which costs no parse. Empty if the file cannot be read.
    pub fn text(&self, file: FileId) -> &str {
        self.read(file).and_then(|text| text.as_deref().ok()).unwrap_or_default()
    }

    fn logical_lines(&self, file: FileId) -> Option<&[Span]> {
        self.slots.get(&file)?.logical_lines.get_or_init(|| logical_lines(self.text(file))).as_deref()
    }

    /// The fewest files that are worth a task of their own. Many small clusters keep the threads busy by themselves.
    pub fn grain(&self) -> usize {
        const SHARES_OF_A_THREAD: usize = 8;
        let is_small =
            self.files.len() * SHARES_OF_A_THREAD * rayon::current_num_threads() < self.sources.files().len();
        if is_small { self.files.len() } else { 1 }
    }

    pub fn takes_shortcuts(&self) -> bool {
        self.subjects.takes_shortcuts()
    }

    /// Whether a file's import can wait until one of its names is used.
    pub fn only_defines(&self, file: FileId) -> bool {
        let decide = || self.get(file).is_some_and(Module::only_defines);
        self.slots.get(&file).is_some_and(|slot| *slot.only_defines.get_or_init(decide))
    }

    pub fn load(&self, file: FileId) -> Option<&Result<Module, Fault>> {
        let (slot, read) = self.slots.get(&file).zip(self.read(file))?;
        let parse = || {
            let text = read.as_ref().map_err(|fault| Fault::Unreadable(fault.clone()))?;
            let is_whole = !self.subjects.takes_shortcuts()
                || self.misread.contains(&file)
                || self.graph.has_faulty_import(file)
                || slot.edited.is_none() && self.subjects.insists_on(file);
            let Some(outline) = (!is_whole).then(|| Module::outline(text, self.logical_lines(file)?)).flatten() else {
                return Module::parse(text).map_err(|error| Fault::Invalid { text: text.to_string(), error });
            };
            // No edit leaves the engine without having been parsed.
            slot.edited.iter().for_each(|edited| drop(statements_at(&outline.body, &edited.touched)));
            Ok(outline)
        };
        Some(slot.module.get_or_init(|| blame::on(file, parse)))
    }

    /// The files that have to be parsed as a whole before anything found here can be trusted.
    pub fn newly_misread(&self) -> Vec<FileId> {
        let is_misread = |slot: &Slot| match slot.module.get() {
            Some(Ok(module)) => module.is_misread(),
            // The fault may be older than the edit.
            Some(Err(_)) => slot.edited.is_some(),
            None => false,
        };
        self.slots
            .iter()
            .filter(|(file, slot)| is_misread(slot) && !self.misread.contains(file))
            .map(|(file, _)| *file)
            .collect()
    }

    pub fn get(&self, file: FileId) -> Option<&Module> {
        self.load(file)?.as_ref().ok()
    }

    /// Where a name stands in a file, which is not opened for it unless it has the name.
    pub fn occurrences(&self, file: FileId, name: &str) -> Vec<Span> {
        let is_open = self.slots.get(&file).is_some_and(|slot| slot.module.get().is_some());
        let module = (is_open || mentions(self.text(file), name)).then(|| self.get(file)).flatten();
        module.map(|module| module.occurrences(name, module.span())).unwrap_or_default()
    }

    pub fn fault(&self, file: FileId) -> Option<&Fault> {
        self.load(file)?.as_ref().err()
    }

    /// Whether code stands under a check of the library's release, or in a fallback for one.
    pub fn is_guarded(&self, at: At) -> bool {
        let Some((slot, module)) = self.slots.get(&at.file).zip(self.get(at.file)) else { return false };
        let guards = |spans: &[Span]| spans.iter().any(|span| span.contains(at.span));
        module.enclosing(at.span).into_iter().any(|Place { block, .. }| {
            let key = block_span(block);
            slot.guarded.read().ok().and_then(|known| known.get(&key).map(|spans| guards(spans))).unwrap_or_else(|| {
                let spans = super::guards::find(self, at.file, block);
                let is_guarded = guards(&spans);
                slot.guarded.write().into_iter().for_each(|mut known| drop(known.insert(key, spans.clone())));
                is_guarded
            })
        })
    }

    /// Whether a name may have been bound by guarded code, such as the fallback of an import.
    pub fn is_bound_under_guard(&self, file: FileId, reference: &Reference) -> bool {
        names::Resolver::new(self).is_bound_under_guard(file, reference)
    }

    /// `path:line`, in the file as it will be on disk.
    pub fn describe(&self, at: At) -> String {
        let (text, offset) = match self.history(at.file).filter(|_| !self.sources.keeps_edits()) {
            Some((original, revision)) => (original, revision.backward(at.span).start()),
            None => (self.text(at.file), at.span.start()),
        };
        let unknown = OnceLock::new();
        let lines = self.slots.get(&at.file).map_or(&unknown, |slot| &slot.lines).get_or_init(|| Lines::new(text));
        cells::describe(&self.sources.files()[at.file].display, cells::locate(text, lines, offset))
    }
}
