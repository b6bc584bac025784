//! Which files and places a plan is about, and what the names there mean.

use super::Modules;
use crate::base::sources::FileId;
use crate::base::text::Span;
use crate::program::blame;
use crate::program::interest::{Spots, Text};
use crate::program::names::{self, Use};
use crate::semantic::module::Module;
use crate::syntax::ast::Call;
use crate::syntax::cells;
use crate::syntax::lexical::attributes;

impl Modules<'_> {
    /// None for a file that cannot be read.
    pub(super) fn spots(&self, file: FileId) -> Option<&Spots> {
        let slot = self.slots.get(&file)?;
        let code = self.read(file)?.as_ref().ok()?;
        let imports = slot.edited.as_ref().map_or(self.graph.statements(file), |edited| &edited.imports);
        let rescan = slot.edited.as_ref().map(|edited| &edited.rescan);
        let text = Text { file, code, imports, rescan, reaches_library: self.graph.reaches_library(file) };
        Some(slot.spots.get_or_init(|| blame::on(file, || self.subjects.spots(&self.lexicon, &text))))
    }

    /// Whether every name in a file is looked at, and not only its spots.
    pub fn is_exhaustive(&self, file: FileId) -> bool {
        self.subjects.insists_on(file) || self.lexicon.is_opaque()
    }

    /// Whether the text shows anything that the plan is about, or visibly is no Python.
    pub fn is_of_interest(&self, file: FileId) -> bool {
        self.graph.has_faulty_import(file)
            || self.history(file).is_some()
            || self.spots(file).is_none_or(|spots| !spots.is_empty())
            || cells::is_joined(self.text(file))
            || self.graph.reaches_library(file) && self.logical_lines(file).is_none()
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
            Some(spots) if self.may_have_heirs(file) => {
                let mut all = [&spots.members[..], &spots.own_members].concat();
                all.sort_unstable();
                all.dedup();
                all
            }
            Some(spots) => spots.members.clone(),
            None => Vec::new(),
        }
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
        self.lexicon.visit_chains(file, self.text(file), None, |chain| {
            roots.extend(is_wanted(chain.path).then(|| chain.root()))
        });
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
}
