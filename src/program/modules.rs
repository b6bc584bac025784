//! The files of one cluster, each parsed when it is first needed.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock, RwLock};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::blame;
use super::declined::{self, Declined, FixId};
use super::graph::Graph;
use super::interest::{Spots, Subjects};
use super::lexicon::Lexicon;
use super::names::{self, Use};
use super::settings::obstacle::{Cause, Obstacle};
use super::sources::{FileId, Sources, Unreadable};
use crate::pack::plan::Plan;
use crate::python::ast::{Call, block_span, statements_at};
use crate::python::cells;
use crate::python::ignores::Ignores;
use crate::python::import_scan::{ImportStatement, scan_imports};
use crate::python::lexical::{attributes, next_token};
use crate::python::module::{Module, Place};
use crate::python::revision::Revision;
use crate::python::scopes::Reference;
use crate::python::syntax::SyntaxError;
use crate::python::text::{Edit, Lines, Span, apply};

/// To look for an import among more takes longer than to parse it.
const MANY_IMPORTS: usize = 100;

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
    /// Around each of the last edits; sorted.
    touched: Vec<Span>,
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
        files.par_iter().for_each(|&file| {
            modules.read(file);
        });
        modules.learn(files);
        let near = |holds: fn(&Spots) -> bool| {
            let found =
                files.par_iter().filter(|&&file| modules.is_exhaustive(file) || modules.spots(file).is_some_and(holds));
            graph.with_importers(found.copied().collect::<Vec<_>>())
        };
        (modules.near_heirs, modules.near_release_checks) = (near(|it| it.has_heir), near(|it| it.may_check_release));
        modules
    }

    fn learn(&mut self, files: &[FileId]) {
        for (file, slot) in files.iter().filter_map(|&file| Some((file, self.slots.get(&file)?))) {
            let imports = slot.edited.as_ref().map_or(self.graph.statements(file), |edited| &edited.imports);
            let text = slot.text.get().and_then(|text| text.as_deref().ok()).unwrap_or_default();
            let whole = [Span::new(0, text.len())];
            let parts = slot.edited.as_ref().map_or(&whole[..], |edited| &edited.touched);
            blame::on(file, || self.lexicon.learn(file, text, parts, imports));
        }
        self.lexicon.settle();
    }

    pub fn library(&self) -> &'a str {
        &self.plan.pack.library
    }

    pub fn is_library(&self, path: &str) -> bool {
        path.split('.').next() == Some(self.library())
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
            && self.declined.contains(&FixId { file, offset: self.original(file, span).start, rule: rule.into() })
    }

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
            let Span { start, end } = step.forward(Span::new(edit.span.start, edit.span.end + 1));
            Span::new(start.saturating_sub(edit.text.len() + 1), next_token(&text, text.floor_char_boundary(end)) + 1)
        };
        let mut touched: Vec<Span> = edits.iter().map(around).collect();
        touched.sort_unstable();
        let (original, revision) = match &self.slots.get(&file)?.edited {
            Some(earlier) => (earlier.original.clone(), earlier.revision.then(edits)),
            None => (current.clone(), step.clone()),
        };
        let known = self.graph.statements(file);
        let import = |source: &str| {
            known
                .iter()
                .take(MANY_IMPORTS)
                .find(|it| *it.source == *source)
                .cloned()
                .or_else(|| ImportStatement::parse(source).map(Arc::new))
        };

        let imports = scan_imports(&text).statements.into_iter().filter_map(import).collect();
        let edited = Some(Edited { original, revision, imports, touched });
        Some((Slot { edited, text: Ok(text.into()).into(), ..Slot::default() }, step))
    }

    /// The original of an edited file, and the way from it to the present text.
    pub fn history(&self, file: FileId) -> Option<(&str, &Revision)> {
        self.slots.get(&file)?.edited.as_ref().map(|edited| (&*edited.original, &edited.revision))
    }

    /// Where a span of the present text was before any edit.
    pub fn original(&self, file: FileId, span: Span) -> Span {
        self.history(file).map_or(span, |(_, revision)| revision.backward(span))
    }

    fn read(&self, file: FileId) -> Option<&Result<Arc<str>, Unreadable>> {
        Some(self.slots.get(&file)?.text.get_or_init(|| blame::on(file, || self.sources.read(file).map(Arc::from))))
    }

    /// The present text, which costs no parse. Empty if the file cannot be read.
    pub fn text(&self, file: FileId) -> &str {
        self.read(file).and_then(|text| text.as_deref().ok()).unwrap_or_default()
    }

    /// None for a file that cannot be read.
    fn spots(&self, file: FileId) -> Option<&Spots> {
        let slot = self.slots.get(&file)?;
        let text = self.read(file)?.as_ref().ok()?;
        let imports = slot.edited.as_ref().map_or(self.graph.statements(file), |edited| &edited.imports);
        Some(slot.spots.get_or_init(|| blame::on(file, || self.subjects.spots(&self.lexicon, file, text, imports))))
    }

    pub fn takes_shortcuts(&self) -> bool {
        self.subjects.takes_shortcuts()
    }

    /// Whether every name in a file is looked at, and not only its spots.
    pub fn is_exhaustive(&self, file: FileId) -> bool {
        self.subjects.insists_on(file) || self.lexicon.is_opaque()
    }

    /// Whether the text shows anything that the plan is about, or visibly is no Python.
    pub fn is_of_interest(&self, file: FileId) -> bool {
        self.graph.is_malformed(file)
            || self.history(file).is_some()
            || self.spots(file).is_none_or(|spots| !spots.is_empty())
            || cells::is_joined(self.text(file))
    }

    /// The other files have no uses and no findings.
    pub fn is_checked(&self, file: FileId) -> bool {
        self.is_exhaustive(file) || self.is_of_interest(file) || self.may_have_heirs(file)
    }

    pub fn checked(&self, file: FileId) -> Option<&Module> {
        self.is_checked(file).then(|| self.get(file))?
    }

    pub fn may_have_heirs(&self, file: FileId) -> bool {
        self.near_heirs.binary_search(&file).is_ok()
    }

    pub fn may_check_release(&self, file: FileId) -> bool {
        self.near_release_checks.binary_search(&file).is_ok()
    }

    pub fn may_import_subject(&self, file: FileId) -> bool {
        self.is_exhaustive(file) || self.spots(file).is_some_and(|spots| spots.has_import)
    }

    /// The names of the attributes that can be members of a subject.
    pub fn members(&self, file: FileId) -> Vec<Span> {
        match self.spots(file) {
            _ if self.is_exhaustive(file) => attributes(self.text(file)).collect(),
            Some(spots) => spots
                .members
                .iter()
                .chain(spots.own_members.iter().filter(|_| self.may_have_heirs(file)))
                .copied()
                .collect(),
            None => Vec::new(),
        }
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
                || slot.edited.is_none() && self.subjects.insists_on(file);
            let Some(outline) = (!is_whole).then(|| Module::outline(text)).flatten() else {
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

    pub fn fault(&self, file: FileId) -> Option<&Fault> {
        self.load(file)?.as_ref().err()
    }

    /// The references of a file that mean something outside the project, as far as the plan can be about them.
    pub fn uses(&self, file: FileId) -> &[Use] {
        let find = || match self.spots(file) {
            _ if self.is_exhaustive(file) => names::uses(self, file, &[Span::new(0, usize::MAX)]),
            Some(spots) => names::uses(self, file, &spots.references),
            None => Vec::new(),
        };
        self.slots.get(&file).map_or(&[], |slot| slot.uses.get_or_init(find))
    }

    /// All the uses of some paths, whether or not the plan is about them.
    pub fn uses_of(&self, file: FileId, is_wanted: impl Fn(&str) -> bool) -> Vec<Use> {
        if self.is_exhaustive(file) {
            return self.uses(file).iter().filter(|used| is_wanted(&used.path)).cloned().collect();
        }
        let mut roots = Vec::new();
        self.lexicon
            .visit_chains(file, self.text(file), |chain| roots.extend(is_wanted(chain.path).then(|| chain.root())));
        roots.sort_unstable();
        names::uses(self, file, &roots).into_iter().filter(|used| is_wanted(&used.path)).collect()
    }

    pub fn uses_in(&self, file: FileId, span: Span) -> Vec<Use> {
        names::uses(self, file, &[span])
    }

    /// The outside name that a call calls.
    pub fn callee(&self, file: FileId, call: &Call) -> Option<Use> {
        self.use_at(file, call.callee.span)
    }

    /// The outside name that an expression is.
    pub fn use_at(&self, file: FileId, span: Span) -> Option<Use> {
        let reference = self.get(file)?.reference_of(span).filter(|reference| reference.span() == span)?;
        names::meanings(self, file, reference).into_iter().next()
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
            Some((original, revision)) => (original, revision.backward(at.span).start),
            None => (self.text(at.file), at.span.start),
        };
        let unknown = OnceLock::new();
        let lines = self.slots.get(&at.file).map_or(&unknown, |slot| &slot.lines).get_or_init(|| Lines::new(text));
        cells::describe(&self.sources.files()[at.file].display, cells::locate(text, lines, offset))
    }
}
