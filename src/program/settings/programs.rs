//! Chooses the programs that have to be followed, and follows them.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::carry::Traces;
use super::site::{Site, SiteKey};
use super::watch::Watch;
use super::{WriterCall, relevance, uncalled};
use crate::program::modules::{At, Modules};
use crate::program::names::Use;
use crate::program::run::{Runner, Trace};
use crate::program::sources::FileId;
use crate::python::ast::{ExprKind, Passed};
use crate::python::lexical::occurrences;
use crate::python::text::Span;

/// Every file that can lead to a site is run as a script, since any of them may be one. Sorted by script.
pub fn run<'m>(
    modules: &'m Modules<'m>,
    watch: &'m Watch<'m>,
    calls: &[WriterCall],
    sites: &BTreeMap<SiteKey, Site>,
    mut carried: Traces<'m>,
) -> Vec<(FileId, Trace<'m>)> {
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
    let (mut programs, mut others) = (Vec::new(), Vec::new());
    for &script in &scripts {
        match carried.remove(&script) {
            Some(trace) => programs.push((script, trace)),
            None => others.push(script),
        }
    }
    // Making it is costly, and runs nothing in parallel.
    let runner = LazyLock::new(|| runner(modules, watch, calls, sites, &scripts, suspects));
    programs.par_extend(others.into_par_iter().map(|script| (script, runner.run(script, &[]))));
    programs.sort_unstable_by_key(|(script, _)| *script);
    let traces = || programs.iter().map(|(_, trace)| trace);
    let reached: FxHashSet<At> = traces().flat_map(|trace| &trace.events).map(|event| event.at).collect();

    let unreached: Vec<At> = watched.into_iter().filter(|at| !reached.contains(at)).collect();
    let entered: FxHashSet<At> =
        traces().filter(|_| !unreached.is_empty()).flat_map(|trace| &trace.entered).copied().collect();
    programs.par_iter_mut().filter(|_| !unreached.is_empty()).for_each(|(script, trace)| {
        let functions = uncalled::functions(modules, *script, &unreached, &entered);
        if !functions.is_empty() {
            *trace = runner.run(*script, &functions);
        }
    });
    programs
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
    let is_indirect = |name: Span| {
        let is_code = module.expressions_at(name).last().is_some_and(|inner| match inner.kind {
            ExprKind::Name | ExprKind::Attribute(..) => true,
            _ => inner.as_str() == Some(module.source(name)),
        });
        is_code && module.call_of(name).is_none_or(|call| modules.callee(file, call).is_none())
    };
    let names_writer =
        |name: &str| occurrences(&module.text, name).any(|at| is_indirect(Span::new(at, at + name.len())));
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
