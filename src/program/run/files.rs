//! Running a script, the modules that it imports, and the cells of a notebook.

use super::logic::Cond;
use super::outlook::Reach;
use super::values::Term;
use super::{FrameId, Import, Machine};
use crate::base::sources::FileId;
use crate::base::text::Span;
use crate::semantic::module::Module;
use crate::syntax::cells;
use crate::syntax::lexical::mentions;

impl<'m> Machine<'_, 'm> {
    pub(super) fn import_file(&mut self, file: FileId) {
        const MAX_RUNS: usize = 4;
        let before = self.imported.get(&file).copied().unwrap_or(Import { done: Cond::NEVER, runs: 0 });
        let pending = self.values.logic.without(self.path, before.done);
        let is_done = pending == Cond::NEVER || before.runs >= MAX_RUNS || self.is_catching_up;
        if is_done || self.eventful.binary_search(&file).is_err() && self.can_skip() {
            return;
        }
        let done = self.values.logic.or(before.done, pending);
        self.imported.insert(file, Import { done, runs: before.runs + 1 });
        let events = self.events.len();
        if self.can_defer(file) {
            self.under(pending, |machine| machine.defer(file, before.runs == 0));
        } else {
            self.under(pending, |machine| machine.run_file(file, Reach::whole(machine.outlook)));
        }
        if self.events.len() > events {
            self.imported.entry(file).and_modify(|import| import.runs = 0);
        }
    }

    pub(super) fn run_script(&mut self, needs_definitions: bool) {
        self.imported.insert(self.script, Import { done: Cond::ALWAYS, runs: 1 });
        self.run_file(self.script, self.reach_of_script(needs_definitions));
    }

    pub(super) fn run_file(&mut self, file: FileId, reach: Reach) {
        let Some(module) = self.modules.get(file) else { return };
        if self.stack.len() > Self::MAX_DEPTH {
            self.give_up();
        }
        let owner = self.values.of(Term::Module(self.modules.graph.layout.node(file)));
        let frame = self.new_frame(file, module, owner, None);
        self.frames[frame].reach = reach;
        self.stack.push(self.at(frame, Span::default()));
        let outer_path = self.outer_path.take();
        if cells::is_joined(&module.text) {
            self.run_cells(frame, module);
        } else {
            self.block(frame, &module.body);
        }
        self.outer_path = outer_path;
        self.stack.pop();
    }

    /// A notebook's `%run` makes a script of another file.
    pub(super) fn is_main(&self, file: FileId) -> bool {
        let text = self.modules.text(self.script);
        let stem = self.modules.sources.files().get(file).and_then(|source| source.path.file_stem()?.to_str());
        let runs =
            |(kind, line): (_, Span)| kind == cells::Hidden::Run && stem.is_some_and(|it| mentions(line.of(text), it));
        file == self.script || cells::hidden_lines(text).any(runs)
    }

    /// A cell may be run again, which matters if it makes a setting. One that fails does not end the process.
    fn run_cells(&mut self, frame: FrameId, module: &'m Module) {
        for cell in
            module.body.chunk_by(|one, next| !cells::are_apart(&module.text, one.span.start(), next.span.start()))
        {
            let writes = self.writes;
            self.under(Cond::ALWAYS, |machine| machine.block(frame, cell));
            if self.writes > writes {
                let again = self.values.logic.unknown();
                self.under(again, |machine| machine.block(frame, cell));
            }
        }
    }
}
