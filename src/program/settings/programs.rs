//! Chooses the programs that have to be followed, and follows them.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::carry::Traces;
use super::site::{Site, SiteKey};
use super::watch::Watch;
use super::{WriterCall, relevance, uncalled};
use crate::base::sources::FileId;
use crate::base::text::Span;
use crate::program::modules::{At, Modules};
use crate::program::names::Use;
use crate::program::run::{Runner, Trace};
use crate::syntax::ast::{Call, ExprKind, Passed};
use crate::syntax::lexical::occurrences;

/// How a program is entered.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Start {
    pub script: FileId,
    /// The functions that are called once the script has ended.
    pub uncalled: Vec<At>,
}

pub struct Programs<'m> {
    /// One for each script, in their order.
    pub chosen: Vec<(Start, Trace<'m>)>,
    /// These have only shown which functions nothing calls.
    pub superseded: Vec<(Start, Trace<'m>)>,
}

/// Every file that can lead to a site is run as a script, since any of them may be one.
pub fn run<'m>(
    modules: &'m Modules<'m>,
    watch: &'m Watch<'m>,
    calls: &[WriterCall],
    sites: &BTreeMap<SiteKey, Site>,
    mut carried: Traces<'m>,
) -> Programs<'m> {
    let unpacks = |at: &At| {
        let call = modules.get(at.file).and_then(|module| module.call(at.span));
        call.is_some_and(|call| call.arguments.iter().any(|argument| argument.passed == Passed::DoubleStar))
    };
    let watched: Vec<At> =
        sites.keys().map(|key| key.call).chain(calls.iter().map(|call| call.at).filter(unpacks)).collect();
    let suspects: Vec<FileId> = modules
        .files
        .iter()
        .copied()
        .filter(|&file| modules.graph.reaches_library(file) && is_suspect(modules, watch, file))
        .collect();
    let scripts = modules.graph.with_importers(watched.iter().map(|at| at.file).chain(suspects.iter().copied()));
    carried.retain(|_, _| suspects.is_empty());
    // Making it is costly, and runs nothing in parallel.
    let runner = LazyLock::new(|| runner(modules, watch, calls, sites, &scripts, suspects));
    let mut follow = |starts: Vec<Start>| -> Vec<(Start, Trace<'m>)> {
        let known: Vec<_> = starts.into_iter().map(|start| (carried.remove(&start), start)).collect();
        let trace = |(known, start): (Option<Trace<'m>>, Start)| {
            let known = known.filter(|trace| !trace.has_late_site() || runner.times_alike(trace));
            let trace = known.unwrap_or_else(|| runner.run(start.script, &start.uncalled));
            (start, trace)
        };
        known.into_par_iter().with_min_len(modules.grain()).map(trace).collect()
    };
    let mut chosen = follow(scripts.iter().map(|&script| Start { script, uncalled: Vec::new() }).collect());
    let traces = || chosen.iter().map(|(_, trace)| trace);
    let reached: FxHashSet<At> = traces().flat_map(|trace| &trace.events).map(|event| event.at).collect();
    let unreached: Vec<At> = watched.into_iter().filter(|at| !reached.contains(at)).collect();
    if unreached.is_empty() {
        return Programs { chosen, superseded: Vec::new() };
    }
    let entered: FxHashSet<At> = traces().flat_map(|trace| &trace.entered).copied().collect();
    let start =
        |&script: &FileId| Start { script, uncalled: uncalled::functions(modules, script, &unreached, &entered) };
    let starts = scripts.par_iter().with_min_len(modules.grain()).map(start);
    let mut superseded = follow(starts.filter(|start| !start.uncalled.is_empty()).collect());
    for longer in &mut superseded {
        let position = chosen.partition_point(|(start, _)| start.script < longer.0.script);
        std::mem::swap(&mut chosen[position], longer);
    }
    Programs { chosen, superseded }
}

fn runner<'m>(
    modules: &'m Modules<'m>,
    watch: &'m Watch<'m>,
    calls: &[WriterCall],
    sites: &BTreeMap<SiteKey, Site>,
    scripts: &[FileId],
    suspects: Vec<FileId>,
) -> Runner<'m> {
    let changes =
        |site: &&Site| !watch.settings[site.key.setting].is_default(site.slot.and_then(|slot| slot.value.as_literal()));
    let at_stake: FxHashSet<_> = sites.values().filter(changes).map(|site| site.key.setting).collect();
    let settings = watched_settings(modules, watch, calls, !suspects.is_empty());
    let relevant = relevance::find(modules, watch, scripts, settings, |id| at_stake.contains(&id));
    let blocks = |used: &Use| watch.roles(&used.path).blocks.iter().any(|&(id, _)| relevant.settings[id]);
    let imported = modules.graph.with_imports(scripts.iter().copied());
    let blocking = imported.into_iter().filter(|&file| modules.uses(file).iter().any(blocks));
    let seeds = relevant.functions.iter().map(|function| function.file).chain(scripts.iter().copied());
    let eventful = modules.graph.with_importers(seeds.chain(blocking));
    Runner { modules, watch, relevant, eventful, follows_all: modules.graph.with_importers(suspects) }
}

/// For each setting, whether its events can bear on a verdict.
fn watched_settings(modules: &Modules, watch: &Watch, calls: &[WriterCall], has_suspects: bool) -> Vec<bool> {
    let keywords =
        calls.iter().filter_map(|found| modules.get(found.at.file).and_then(|it| Some((it, it.call(found.at.span)?))));
    let keywords: FxHashSet<_> =
        keywords.flat_map(|(module, call)| call.arguments.iter().map(|it| it.keyword(&module.text))).collect();
    let all = || 0..watch.settings.len();
    let judged: Vec<_> = all().filter(|&id| keywords.iter().any(|&keyword| watch.may_set(id, keyword))).collect();
    all().map(|other| has_suspects || judged.iter().any(|&id| watch.bears_on(other, id))).collect()
}

/// Whether a file may use a writer other than by a plain call, or reads a setting that a new call would not update.
fn is_suspect(modules: &Modules, watch: &Watch, file: FileId) -> bool {
    let Some(module) = modules.is_of_interest(file).then(|| modules.get(file)).flatten() else { return false };
    let resolved: FxHashSet<Span> = modules.uses(file).iter().map(|used| used.reference.span()).collect();
    let is_indirect = |name: Span| {
        let is_code = module.expressions_at(name).last().is_some_and(|inner| match inner.kind {
            ExprKind::Name | ExprKind::Attribute(..) => true,
            _ => inner.as_str() == Some(module.source(name)),
        });
        let is_known = |call: &Call| resolved.contains(&call.callee.span) || modules.callee(file, call).is_some();
        is_code && !module.call_of(name).is_some_and(is_known)
    };
    let names_writer =
        |name: &str| occurrences(&module.text, name).map(|at| Span::new(at, at + name.len())).any(is_indirect);
    let is_unusual = |used: &Use, span: Span| {
        let roles = watch.roles(&used.path);
        let key = || module.call_of(span)?.arguments.first()?.value.as_str();
        let is_stale =
            |&id: &usize| watch.settings[id].hides_value() && key() == Some(&watch.settings[id].setting.keyword);
        (!roles.writes.is_empty() && (used.is_reexported || module.call_of(span).is_none()))
            || roles.reads.iter().any(is_stale)
    };
    watch.writer_names().iter().copied().any(names_writer)
        || modules.uses(file).iter().any(|used| is_unusual(used, used.reference.span()))
}
