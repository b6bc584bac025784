//! Documents and a plan in, findings and edits out.

mod audit;
mod called;
mod calls;
mod cluster;
mod defaults;
pub mod examples;
pub mod finding;
mod fixes;
mod matcher;
mod memo;
mod modules;
mod pass;
pub mod proof;
mod settings;
mod subjects;

use std::panic::{AssertUnwindSafe, catch_unwind};

use rayon::prelude::*;

use crate::pack::plan::Plan;
use crate::program::graph::Graph;
use crate::program::settings::watch::Watch;
use crate::program::sources::Sources;
use cluster::Engine;
use finding::FileOutcome;
use matcher::Matcher;

/// The outcome for each selected file that has a finding, in the order of the files.
pub fn migrate(sources: &dyn Sources, plan: &Plan) -> Vec<FileOutcome> {
    let (graph, matcher) = rayon::join(|| Graph::new(sources, &plan.pack.library), || Matcher::new(plan));
    let watch = Watch::new(plan);
    let auditor = audit::Auditor::new(plan);
    let subjects = subjects::PlanSubjects::new(&matcher, &watch, &auditor, sources.files());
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
    clusters.retain(|files| files.iter().any(|&file| sources.files()[file].selected));
    let migrate = |files: &Vec<_>| {
        catch_unwind(AssertUnwindSafe(|| engine.migrate(files))).unwrap_or_else(|_| engine.give_up(files))
    };
    let mut outcomes: Vec<FileOutcome> = clusters.par_iter().with_max_len(1).flat_map_iter(migrate).collect();
    outcomes.sort_by_key(|outcome| outcome.file);
    defaults::tell_once(plan, &mut outcomes);
    outcomes
}
