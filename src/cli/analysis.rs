//! One analysis of a project, with its progress bar and its questions.

use super::interactive;
use super::progress::Progress;
use crate::base::sources::Sources;
use crate::engine::overview::{Overview, overview};
use crate::engine::pins::{Migrated, Pins};
use crate::engine::review::{Ask, Question};
use crate::engine::{Migrate, docstrings, migrate_attended};
use crate::manifests::PinFile;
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
        let progress = progress(project);
        let mut ask = |question: &Question| {
            progress.clear();
            interactive::ask(question, project.all_files(), self.plan.pack)
        };
        let files = project.pin_files(self.plan.pack);
        let ask = self.is_interactive.then_some::<Ask>(&mut ask);
        self.pins(&files, abandoned).migrate(
            self.engine(),
            project,
            &|files| progress.advance(files),
            ask,
        )
    }

    pub fn overview(&self, project: &Project) -> Overview {
        let progress = progress(project);
        let files = project.pin_files(self.plan.pack);
        overview(&self.pins(&files, &[]), self.engine(), project, &|files| {
            progress.advance(files)
        })
    }

    fn pins<'p>(&'p self, files: &'p [PinFile], abandoned: &'p [&'p FileOutcome]) -> Pins<'p> {
        Pins {
            plan: self.plan,
            target: self.target,
            stated: self.stated,
            files,
            left: self.left,
            abandoned,
        }
    }

    fn engine(&self) -> Migrate {
        if self.include_docs {
            docstrings::migrate
        } else {
            migrate_attended
        }
    }
}

fn progress(project: &Project) -> Progress {
    Progress::new(
        "Checking",
        project.files().iter().filter(|file| file.selected).count(),
    )
}
