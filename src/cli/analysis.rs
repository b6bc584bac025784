//! One analysis of a project, with its progress bar and its questions.

use super::interactive;
use super::progress::Progress;
use crate::base::sources::Sources;
use crate::engine::pins::{Migrated, Pins};
use crate::engine::review::Question;
use crate::engine::{docstrings, migrate_attended};
use crate::manifests::left::LeftRule;
use crate::manifests::start::Stated;
use crate::manifests::target::Target;
use crate::pack::plan::Plan;
use crate::project::Project;
use crate::rules::finding::FileOutcome;

pub struct Analysis<'a> {
    pub plan: &'a Plan<'a>,
    pub target: &'a Target,
    pub stated: Stated<'a>,
    /// What earlier runs left. None if no configuration is read.
    pub left: Option<&'a [LeftRule]>,
    pub is_interactive: bool,
    pub include_docs: bool,
}

impl Analysis<'_> {
    pub fn run(&self, project: &Project, abandoned: &[&FileOutcome]) -> Migrated {
        let Self { plan, target, stated, left, .. } = *self;
        let progress = Progress::new("Checking", project.files().iter().filter(|file| file.selected).count());
        let mut ask = |question: &Question| {
            progress.clear();
            interactive::ask(question, project.all_files(), plan.pack)
        };
        let engine = if self.include_docs { docstrings::migrate } else { migrate_attended };
        let files = project.pin_files(plan.pack);
        let pins = Pins { plan, target, stated, files: &files, left, abandoned };
        pins.migrate(engine, project, &|files| progress.advance(files), self.is_interactive.then_some(&mut ask))
    }
}
