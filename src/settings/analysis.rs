//! What the summaries of one program share.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::effects::Effects;
use super::summary::Summary;
use super::term::{TermId, Terms};
use super::watch::Watch;
use crate::base::sources::{At, FileId};
use crate::infer::context::Infer;
use crate::semantic::scopes::BindingKind;

pub struct Analysis<'a, 'p> {
    pub infer: &'a Infer<'p>,
    pub watch: &'p Watch<'p>,
    pub terms: Terms<'p>,
    /// By the span of a function, or the empty span of a module. None while it is being made.
    pub summaries: FxHashMap<At, Option<Rc<Summary<'p>>>>,
    /// How many summaries are being made, one inside the other.
    pub depth: usize,
    /// The module-level variables whose last assignment has been seen.
    pub globals: FxHashMap<(FileId, &'p str), TermId>,
    /// What decorators have made of a function, by its name.
    pub decorated: FxHashMap<At, TermId>,
    pub effects: Effects,
    /// The names of all methods of the project.
    pub method_names: FxHashSet<&'p str>,
}

impl<'a, 'p> Analysis<'a, 'p> {
    pub fn new(infer: &'a Infer<'p>, watch: &'p Watch<'p>) -> Self {
        let mut method_names = FxHashSet::default();
        for (_, module) in infer.program.modules() {
            for binding in module.bindings() {
                if matches!(binding.kind, BindingKind::Function)
                    && !binding.scope.is_module()
                    && !binding.scope.is_function()
                {
                    method_names.insert(module.source(binding.name));
                }
            }
        }
        let (summaries, depth, globals, decorated, effects) = Default::default();
        Self {
            infer,
            watch,
            terms: Terms::new(),
            summaries,
            depth,
            globals,
            decorated,
            effects,
            method_names,
        }
    }
}
