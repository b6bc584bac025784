//! The files of one cluster, each parsed when it is first needed.

use std::sync::{Mutex, OnceLock, RwLock};

use rustc_hash::FxHashMap;

use super::blame;
use super::declined::{self, Declined, FixId};
use super::graph::Graph;
use super::interest::{Interest, Subjects};
use super::names::{self, Use};
use super::settings::obstacle::{Cause, Obstacle};
use super::sources::{FileId, Sources, Unreadable};
use crate::pack::plan::Plan;
use crate::python::ast::{Call, block_span};
use crate::python::cells;
use crate::python::ignores::Ignores;
use crate::python::lexical::brackets_pair_up;
use crate::python::module::{Module, Place};
use crate::python::outline;
use crate::python::reparse::Kept;
use crate::python::revision::Revision;
use crate::python::scopes::Reference;
use crate::python::syntax::SyntaxError;
use crate::python::text::{Edit, Lines, Span, apply};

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

pub struct Modules<'a> {
    pub plan: &'a Plan<'a>,
    pub graph: &'a Graph,
    pub sources: &'a dyn Sources,
    pub files: &'a [FileId],
    interest: Interest<'a>,
    declined: &'a Declined,
    slots: FxHashMap<FileId, Slot>,
}

#[derive(Default)]
struct Slot {
    edited: Option<Edited>,
    text: OnceLock<Result<String, Unreadable>>,
    is_of_interest: OnceLock<bool>,
    only_defines: OnceLock<bool>,
    module: OnceLock<Result<Module, Fault>>,
    /// What the last edit has left of the statements before it.
    kept: Mutex<Option<Kept>>,
    uses: OnceLock<Vec<Use>>,
    /// Of the text as it will be on disk.
    lines: OnceLock<Lines>,
    ignores: OnceLock<Ignores>,
    /// For each block that was looked at, the code that its statements guard.
    guarded: RwLock<FxHashMap<Span, Vec<Span>>>,
}

struct Edited {
    original: String,
    revision: Revision,
}

impl<'a> Modules<'a> {
    pub fn new(
        plan: &'a Plan<'a>,
        graph: &'a Graph,
        sources: &'a dyn Sources,
        files: &'a [FileId],
        subjects: &'a dyn Subjects,
        declined: &'a Declined,
    ) -> Self {
        let interest = Interest::new(graph, files, &plan.pack.library, subjects);
        Self {
            plan,
            graph,
            sources,
            files,
            interest,
            declined,
            slots: files.iter().map(|&file| (file, Slot::default())).collect(),
        }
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

    pub fn edit(&mut self, file: FileId, edits: &[Edit]) {
        let Some(current) = self.get(file).map(|module| &module.text) else { return };
        let (original, revision) = match self.history(file) {
            Some((original, revision)) => (original.into(), revision.then(edits)),
            None => (current.clone(), Revision::new(current.len(), edits)),
        };
        let (edited, text) = (Some(Edited { original, revision }), OnceLock::from(Ok(apply(current, edits))));
        let earlier = self.slots.remove(&file).and_then(|slot| slot.module.into_inner()?.ok());
        let earlier = earlier.filter(|module| !module.is_outline() && self.interest.takes_shortcuts());
        let kept = Mutex::new(earlier.map(|module| Kept::new(module.body, &module.text, edits)));
        self.slots.insert(file, Slot { edited, text, kept, ..Slot::default() });
    }

    /// The original of an edited file, and the way from it to the present text.
    pub fn history(&self, file: FileId) -> Option<(&str, &Revision)> {
        self.slots.get(&file)?.edited.as_ref().map(|edited| (edited.original.as_str(), &edited.revision))
    }

    /// Where a span of the present text was before any edit.
    pub fn original(&self, file: FileId, span: Span) -> Span {
        self.history(file).map_or(span, |(_, revision)| revision.backward(span))
    }

    fn read(&self, file: FileId) -> Option<&Result<String, Unreadable>> {
        Some(self.slots.get(&file)?.text.get_or_init(|| blame::on(file, || self.sources.read(file))))
    }

    /// The present text, which costs no parse. Empty if the file cannot be read.
    pub fn text(&self, file: FileId) -> &str {
        self.read(file).and_then(|text| text.as_deref().ok()).unwrap_or_default()
    }

    /// Whether the text shows anything that the plan is about, or visibly is no Python.
    pub fn is_of_interest(&self, file: FileId) -> bool {
        let decide = || match self.read(file) {
            Some(Ok(text)) => {
                self.interest.covers(text, self.graph.aliases(file))
                    || !brackets_pair_up(text)
                    || cells::is_joined(text)
            }
            _ => true,
        };
        self.slots.get(&file).is_some_and(|slot| slot.edited.is_some() || *slot.is_of_interest.get_or_init(decide))
    }

    /// Whether a file is parsed in full. The others have no uses and no findings, and are outlined if need be.
    pub fn is_whole(&self, file: FileId) -> bool {
        self.interest.insists_on(file) || self.is_of_interest(file)
    }

    pub fn whole(&self, file: FileId) -> Option<&Module> {
        self.is_whole(file).then(|| self.get(file))?
    }

    /// Whether a file's import can wait until one of its names is used.
    pub fn only_defines(&self, file: FileId) -> bool {
        let decide = || !self.interest.insists_on(file) && outline::only_defines(self.text(file));
        self.slots.get(&file).is_some_and(|slot| *slot.only_defines.get_or_init(decide))
    }

    pub fn load(&self, file: FileId) -> Option<&Result<Module, Fault>> {
        let (slot, read) = self.slots.get(&file).zip(self.read(file))?;
        let parse = || {
            let text = read.as_deref().map_err(|fault| Fault::Unreadable(fault.clone()))?;
            if !self.is_whole(file)
                && let Some(outline) = Module::outline(text)
            {
                return Ok(outline);
            }
            match slot.kept.lock().ok().and_then(|mut kept| kept.take()?.complete(text)) {
                Some(body) => Ok(Module::of(text, body)),
                None => Module::parse(text).map_err(|error| Fault::Invalid { text: text.into(), error }),
            }
        };
        Some(slot.module.get_or_init(|| blame::on(file, parse)))
    }

    pub fn get(&self, file: FileId) -> Option<&Module> {
        self.load(file)?.as_ref().ok()
    }

    pub fn fault(&self, file: FileId) -> Option<&Fault> {
        self.load(file)?.as_ref().err()
    }

    /// The references of a file that mean something outside the project.
    pub fn uses(&self, file: FileId) -> &[Use] {
        self.slots.get(&file).map_or(&[], |slot| slot.uses.get_or_init(|| names::uses(self, file)))
    }

    /// The outside name that a call calls.
    pub fn callee(&self, file: FileId, call: &Call) -> Option<&Use> {
        self.use_at(file, call.callee.span)
    }

    /// The outside name that an expression is.
    pub fn use_at(&self, file: FileId, span: Span) -> Option<&Use> {
        let (references, uses) = (&self.get(file)?.scopes.references, self.uses(file));
        let first = uses.partition_point(|used| references[used.reference].root().start < span.start);
        uses.get(first).filter(|used| references[used.reference].span() == span)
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
