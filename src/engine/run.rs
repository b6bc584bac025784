//! Migrates all clusters of a project.

use super::cluster::Engine;
use super::discovery::Discovery;
use super::review::{Ask, Review};
use super::{compatible, defaults};
use crate::base::parallel;
use crate::base::sources::{FileId, Sources};
use crate::infer::program::Program;
use crate::infer::project::Project;
use crate::infer::refusals::Declined;
use crate::pack::plan::Plan;
use crate::rules::finding::FileOutcome;

/// How many files' clusters are in memory together.
const WAVE: usize = 192;

/// [`migrate_attended`], or a function that does more in the same way.
pub type Migrate =
    fn(&dyn Sources, &Plan, &(dyn Fn(usize) + Sync), Option<Ask>) -> Vec<FileOutcome>;

/// The outcome for each selected file that has a finding, in the order of the files.
pub fn migrate(sources: &dyn Sources, plan: &Plan) -> Vec<FileOutcome> {
    let mut outcomes = migrate_attended(sources, plan, &|_| {}, None);
    name_related(&mut outcomes);
    outcomes
}

/// The same, but it tells how many more selected files are done, and perhaps asks before each fix.
/// The reasons do not name their related places yet.
pub fn migrate_attended(
    sources: &dyn Sources,
    plan: &Plan,
    advance: &(dyn Fn(usize) + Sync),
    ask: Option<Ask>,
) -> Vec<FileOutcome> {
    analyse(&Project::new(sources, plan), plan, advance, ask)
}

pub(super) fn name_related(outcomes: &mut [FileOutcome]) {
    for finding in outcomes
        .iter_mut()
        .flat_map(|outcome| &mut outcome.findings)
    {
        finding.name_related();
    }
}

pub(super) fn analyse(
    project: &Project,
    plan: &Plan,
    advance: &(dyn Fn(usize) + Sync),
    ask: Option<Ask>,
) -> Vec<FileOutcome> {
    let files = project.sources.files();
    let selected = (0..files.len()).filter(|&file| files[file].selected);
    let (seeds, others): (Vec<FileId>, Vec<FileId>) =
        selected.partition(|&file| project.may_reach_library(file));
    advance(others.len());

    let engine = Engine::new(plan, project);
    let migrate = |cluster: &Program| {
        let files = cluster.files.clone();
        let outcomes = engine.migrate(cluster.clone(), &Declined::new());
        advance(
            files
                .iter()
                .filter(|file| seeds.binary_search(file).is_ok())
                .count(),
        );
        (files, outcomes)
    };
    let mut discovery = Discovery::new(project);
    let mut proposed = Vec::new();
    for wave in seeds.chunks(WAVE) {
        proposed.extend(parallel::map(&discovery.clusters(wave), migrate));
    }

    let mut review = ask.map(|ask| {
        Review::new(
            &engine,
            ask,
            proposed.iter().map(|(_, outcomes)| &outcomes[..]),
        )
    });
    let mut all = Vec::new();
    for (files, outcomes) in proposed {
        all.extend(match &mut review {
            Some(review) => review.settle(&files, outcomes),
            None => outcomes,
        });
    }
    all.sort_by_key(|outcome| outcome.file);
    for plan in plan.plans() {
        defaults::tell_once(plan, &mut all);
        compatible::drop_lasting_deprecations(plan, &mut all);
    }
    all
}
