//! Documents and a plan in, findings and edits out.

mod audit;
mod called;
mod calls;
mod cluster;
mod concerns;
mod defaults;
pub mod docstrings;
mod embedded;
pub mod examples;
pub mod finding;
mod fixes;
mod ignores;
mod matcher;
mod modules;
mod notebooks;
mod pass;
pub mod pins;
mod queries;
pub mod review;
mod settings;
mod subjects;
mod triggers;

use rayon::prelude::*;

use crate::base::sources::Sources;
use crate::pack::plan::Plan;
use crate::program::declined::Declined;
use crate::program::graph::Graph;
use crate::program::settings::watch::Watch;
use cluster::Engine;
use finding::FileOutcome;
use matcher::Matcher;
use review::{Ask, Review};

/// [`migrate_attended`], or a function that does more in the same way.
pub type Migrate = fn(&dyn Sources, &Plan, &(dyn Fn(usize) + Sync), Option<Ask>) -> Vec<FileOutcome>;

/// The outcome for each selected file that has a finding, in the order of the files.
pub fn migrate(sources: &dyn Sources, plan: &Plan) -> Vec<FileOutcome> {
    migrate_attended(sources, plan, &|_| {}, None)
}

/// The same, but it tells how many more selected files are done, and perhaps asks before each fix.
pub fn migrate_attended(
    sources: &dyn Sources,
    plan: &Plan,
    advance: &(dyn Fn(usize) + Sync),
    ask: Option<Ask>,
) -> Vec<FileOutcome> {
    let (graph, matcher) = rayon::join(|| Graph::new(sources, &plan.pack.library), || Matcher::new(plan));
    let watch = Watch::new(plan);
    let auditor = audit::Auditor::new(plan);
    let subjects =
        subjects::PlanSubjects::new(concerns::Concerns::new(&matcher, &watch, &auditor), &watch, sources.files());
    let engine = Engine {
        plan,
        sources,
        graph: &graph,
        matcher: &matcher,
        watch: &watch,
        auditor: &auditor,
        subjects: &subjects,
    };
    let mut clusters = graph.clusters();
    let selected = |files: &Vec<usize>| files.iter().filter(|&&file| sources.files()[file].selected).count();
    clusters.retain(|files| selected(files) > 0);
    advance(sources.files().iter().filter(|file| file.selected).count() - clusters.iter().map(selected).sum::<usize>());
    let migrate = |files: &Vec<_>| {
        let outcomes = engine.migrate(files, &Declined::new());
        advance(selected(files));
        outcomes
    };
    let mut proposed: Vec<Vec<FileOutcome>> = clusters.par_iter().with_max_len(1).map(migrate).collect();
    if let Some(ask) = ask {
        let mut review = Review::new(&engine, ask, &proposed);
        proposed = clusters.iter().zip(proposed).map(|(files, outcomes)| review.settle(files, outcomes)).collect();
    }
    let mut outcomes: Vec<FileOutcome> = proposed.into_iter().flatten().collect();
    outcomes.sort_by_key(|outcome| outcome.file);
    defaults::tell_once(plan, &mut outcomes);
    outcomes
}
