//! A module that only defines things runs when one of them is first used, so that most such files are never parsed.

use super::Machine;
use super::logic::Cond;
use super::outlook::Reach;
use super::values::{Term, Value};
use crate::base::sources::FileId;
use crate::base::text::Span;
use crate::program::modules::At;

impl Machine<'_, '_> {
    pub(super) fn can_defer(&self, file: FileId) -> bool {
        self.eventful.binary_search(&file).is_err()
            && self.stack.len() < Self::MAX_DEPTH
            && self.modules.only_defines(file)
    }

    /// What it imports runs at once.
    pub(super) fn defer(&mut self, file: FileId, is_first: bool) {
        self.deferred.extend(is_first.then_some(file));
        self.stack.push(At { file, span: Span::default() });
        self.modules.graph.imports(file).iter().for_each(|&other| self.import_file(other));
        self.stack.pop();
    }

    pub(super) fn is_deferred(&self, module: Value) -> bool {
        self.file_of(module).is_some_and(|file| self.deferred.contains(&file))
    }

    fn file_of(&self, module: Value) -> Option<FileId> {
        match *self.values.term(module) {
            Term::Module(node) => self.modules.graph.layout.file(node),
            _ => None,
        }
    }

    /// Makes the definitions of a deferred module, unless nothing can depend on them any more.
    pub(super) fn catch_up(&mut self, module: Value) {
        let Some(file) = self
            .file_of(module)
            .filter(|file| self.deferred.contains(file) && !self.can_skip() && self.deferred.remove(file))
        else {
            return;
        };
        let path = std::mem::replace(&mut self.path, Cond::ALWAYS);
        let (effect, was_catching_up) = (self.effect, std::mem::replace(&mut self.is_catching_up, true));
        self.run_file(file, Reach::whole(self.outlook));
        (self.path, self.effect, self.is_catching_up) = (path, effect, was_catching_up);
    }

    /// The value of a variable that may have been imported from a deferred module.
    pub(super) fn settled(&mut self, value: Value) -> Value {
        if !self.values.any(value, |term| matches!(term, Term::Pending(..))) {
            return value;
        }
        self.for_each(value, |machine, one| match *machine.values.term(one) {
            // Modules can import a name from each other in a circle.
            Term::Pending(node, name) if machine.stack.len() < Self::MAX_DEPTH => {
                let (at, module) =
                    (At { file: machine.script, span: Span::default() }, machine.values.of(Term::Module(node)));
                machine.stack.push(at);
                let value = machine.attribute(at, module, name);
                machine.stack.pop();
                value
            }
            Term::Pending(..) => machine.values.opaque(),
            _ => one,
        })
    }
}
