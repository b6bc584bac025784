//! Verdicts on settings. A site is judged in every program that it is part of: a script and all that it imports.

pub mod carry;
mod conflicts;
mod effects;
mod notebooks;
pub mod obstacle;
mod programs;
mod reads;
pub mod relevance;
pub mod route;
pub mod site;
mod uncalled;
pub mod watch;
mod witnesses;

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

pub use effects::{Effect, Effects};
pub use reads::Read;

use super::modules::{At, Modules};
use super::run::{EventKind, Trace};
use crate::base::sources::FileId;
use crate::base::text::Span;
use crate::pack::rule::Impact;
use crate::pack::setting::Redundant;
use crate::syntax::template::Template;
use carry::Traces;
use conflicts::{Examiner, Observed};
use obstacle::{Cause, Obstacle};
use programs::{Programs, Start};
use reads::{FileFacts, Seen};
use route::Route;
use site::{Site, SiteKey};
use watch::{SettingId, Watch};

const NO_CALL_TO_JOIN: &str = "it can only go into the new call, and there is none near enough to merge it with";

/// A call whose name resolves to a writer of settings.
pub struct WriterCall {
    pub at: At,
    pub path: String,
    pub is_certain: bool,
}

pub enum Verdict<'m> {
    Drop,
    /// The doubt, if there is one, makes it an unsafe fix.
    Convert {
        value: &'m Template,
        route: Option<Route<'m>>,
        doubt: Option<Obstacle>,
    },
    Leave(Obstacle),
}

#[derive(Default)]
pub struct Judgement<'m> {
    pub sites: Vec<(Site<'m>, Verdict<'m>)>,
    /// Calls of a writer with keywords that could not be followed, each with one of the writer's settings.
    pub unchecked: BTreeMap<At, SettingId>,
    /// Reads that a person must look at, with what they do at the target.
    pub reads: BTreeMap<Read, Impact>,
    pub effects: Effects,
    traces: Traces<'m>,
}

/// `carried` are the traces that still hold from the pass before.
pub fn judge<'m>(
    modules: &'m Modules<'m>,
    watch: &'m Watch<'m>,
    calls: &[WriterCall],
    carried: Traces<'m>,
) -> Judgement<'m> {
    let mut sites = spelled_sites(modules, watch, calls);
    let Programs { chosen: mut programs, superseded } = programs::run(modules, watch, calls, &sites, carried);
    let effects = Effects::new(programs.iter().map(|(_, trace)| &trace.effects[..]));
    let mut judgement = Judgement { effects, ..Judgement::default() };
    for (_, trace) in &programs {
        add_traced_sites(modules, watch, trace, &mut sites, &mut judgement.unchecked);
    }
    let effects = &judgement.effects;
    let routes = route::find(modules, watch, effects, &sites);
    let examiner = Examiner { modules, watch, sites: &sites, routes: &routes };
    let mut observed: BTreeMap<SiteKey, Observed> = BTreeMap::new();
    let traces = programs.par_iter_mut().with_min_len(modules.grain());
    for (key, seen) in traces.flat_map_iter(|(_, trace)| examiner.examine(trace)).collect::<Vec<_>>() {
        let all = observed.entry(key).or_default();
        all.obstacles.extend(seen.obstacles);
        all.needs.extend(seen.needs);
        all.matters |= seen.matters;
        all.is_unguarded |= seen.is_unguarded;
    }
    // A dict that is not written at the call has been followed to its keys, which have sites of their own.
    let keyword = |key: &SiteKey| (key.call, &watch.settings[key.setting].setting.keyword);
    let followed: BTreeSet<_> = observed.keys().map(keyword).collect();
    sites.retain(|key, _| observed.contains_key(key) || !followed.contains(&keyword(key)));
    for site in sites.values_mut() {
        site.is_guarded |= observed.get(&site.key).is_some_and(|seen| !seen.is_unguarded);
    }
    judgement.reads = consult_files(modules, watch, &programs, &sites, &mut observed);
    let verdict = |site: &Site<'m>| {
        (site.key, verdict(modules, watch, effects, site, observed.get(&site.key), routes.get(&site.key)))
    };
    let mut verdicts: BTreeMap<SiteKey, Verdict> = sites.values().map(verdict).collect();
    share_hosts(&mut verdicts);
    spread_obstacles(modules, &sites, &observed, &mut verdicts);
    judgement.sites = sites.into_values().zip(verdicts.into_values()).collect();
    judgement.traces = programs.into_iter().chain(superseded).collect();
    judgement
}

fn spelled_sites<'m>(modules: &'m Modules<'m>, watch: &Watch, calls: &[WriterCall]) -> BTreeMap<SiteKey, Site<'m>> {
    let mut sites = BTreeMap::new();
    for found in calls {
        let Some((module, call)) = modules.get(found.at.file).and_then(|it| Some((it, it.call(found.at.span)?))) else {
            continue;
        };
        for (setting, slot) in site::slots(module, call, watch, &watch.roles(&found.path).writes) {
            let (key, place) = (SiteKey { call: found.at, setting }, module.statement_of(call));
            sites.entry(key).or_insert(Site {
                key,
                module,
                call,
                slot: Some(slot),
                place,
                is_direct: found.is_certain,
                is_guarded: modules.is_guarded(found.at),
            });
        }
    }
    sites
}

/// Sites that only following the values reveals.
fn add_traced_sites<'m>(
    modules: &'m Modules<'m>,
    watch: &Watch,
    trace: &Trace,
    sites: &mut BTreeMap<SiteKey, Site<'m>>,
    unchecked: &mut BTreeMap<At, SettingId>,
) {
    for event in &trace.events {
        let key = SiteKey { call: event.at, setting: event.setting };
        match event.kind {
            EventKind::Write(write) if !write.is_new && !sites.contains_key(&key) => {
                let Some((module, call)) =
                    modules.get(key.call.file).and_then(|it| Some((it, it.call(key.call.span)?)))
                else {
                    continue;
                };
                let slot = site::slots(module, call, watch, &[event.setting]).first().map(|&(_, slot)| slot);
                sites.insert(
                    key,
                    Site {
                        key,
                        module,
                        call,
                        slot,
                        place: None,
                        is_direct: false,
                        is_guarded: modules.is_guarded(key.call),
                    },
                );
            }
            // An unknown dict for one keyword is reported by that keyword's own rule.
            EventKind::UnknownWrite if watch.settings[event.setting].setting.entry.is_none() => {
                unchecked.entry(event.at).or_insert(event.setting);
            }
            _ => {}
        }
    }
}

/// Adds the obstacles that each program's files raise, and returns the reads to report.
fn consult_files(
    modules: &Modules,
    watch: &Watch,
    programs: &[(Start, Trace)],
    sites: &BTreeMap<SiteKey, Site>,
    observed: &mut BTreeMap<SiteKey, Observed>,
) -> BTreeMap<Read, Impact> {
    let is_constant = |key: &SiteKey| sites.get(key).is_some_and(Site::is_constant);
    let shown = Seen {
        ran: programs.iter().flat_map(|(_, trace)| &trace.blockers).copied().collect(),
        scripts: programs.iter().map(|(start, _)| start.script).collect(),
        written: observed.keys().map(|key| key.setting).collect(),
        computed: observed.keys().filter(|key| !is_constant(key)).map(|key| key.setting).collect(),
    };
    let mut facts: FxHashMap<FileId, FileFacts> = FxHashMap::default();
    let mut reported = BTreeMap::new();
    for (Start { script, .. }, trace) in programs {
        let writes = trace.events.iter().filter_map(|event| match event.kind {
            EventKind::Write(write) => Some((SiteKey { call: event.at, setting: event.setting }, write.is_new)),
            _ => None,
        });
        let writes: BTreeSet<(SiteKey, bool)> = writes.collect();
        if writes.is_empty() {
            continue;
        }
        if let Some(doubt) = notebooks::doubt(modules, watch, *script) {
            for (key, _) in &writes {
                observed.entry(*key).and_modify(|seen| seen.obstacles.push(doubt.clone()));
            }
        }
        for file in modules.graph.with_imports([*script]) {
            let facts = facts.entry(file).or_insert_with(|| FileFacts::new(modules, watch, file, &shown));
            for &(key, is_new) in &writes {
                let raised = facts.obstacles.iter().filter(|(setting, if_computed, _)| {
                    *setting == key.setting && !(*if_computed && is_constant(&key))
                });
                let Some(seen) = observed.get_mut(&key).filter(|_| !is_new) else {
                    reported.extend(stale_reads(watch, facts, key.setting).map(|read| (read, Impact::Behaviour)));
                    continue;
                };
                seen.obstacles.extend(raised.map(|(.., obstacle)| obstacle.clone()));
                for read in
                    stale_reads(watch, facts, key.setting).filter(|_| seen.matters && !modules.is_guarded(key.call))
                {
                    reported.entry(read).or_insert(watch.settings[key.setting].planned.impact);
                }
            }
        }
    }
    // A key that the library has dropped cannot be read either, whatever the program sets.
    let is_dropped = |setting: SettingId| watch.settings[setting].planned.impact == Impact::Breaks;
    let has_read = |&&file: &&FileId| modules.uses(file).iter().any(|used| !watch.roles(&used.path).reads.is_empty());
    for &file in modules.files.iter().filter(has_read) {
        let reads = &facts.entry(file).or_insert_with(|| FileFacts::new(modules, watch, file, &shown)).reads;
        let failing = reads.iter().filter(|read| {
            read.is_certain && is_dropped(read.setting) && watch.settings[read.setting].setting.entry.is_none()
        });
        reported.extend(failing.map(|&read| (read, Impact::Breaks)));
    }
    reported
}

/// The reads that do not see what the setting's new statement sets.
fn stale_reads(watch: &Watch, facts: &FileFacts, setting: SettingId) -> impl Iterator<Item = Read> {
    let is_unseen = watch.settings[setting].hides_value();
    facts.reads.iter().copied().filter(move |read| is_unseen && read.is_certain && read.setting == setting)
}

fn verdict<'m>(
    modules: &Modules,
    watch: &'m Watch<'m>,
    effects: &Effects,
    site: &Site<'m>,
    observed: Option<&Observed>,
    route: Option<&Route<'m>>,
) -> Verdict<'m> {
    let watched = &watch.settings[site.key.setting];
    if let Some(obstacle) = site.edit_obstacle(modules, watched) {
        return Verdict::Leave(obstacle);
    }
    let is_idle = matches!(watched.setting.redundant, Redundant::Always) || observed.is_some_and(|seen| !seen.matters);
    let can_drop = is_idle && site.slot.is_some_and(|slot| effects.of(site.key.call.file, slot.value) == Effect::None);
    let mut obstacles = site.doubts(watched, effects);
    match observed {
        Some(seen) => obstacles.extend(seen.obstacles.iter().cloned()),
        None => obstacles.push(Cause::TooComplex.doubts("it cannot be told when this call runs")),
    }
    if watched.host.is_some() && route.is_none() {
        obstacles.push(Cause::NoCallToJoin.forbids(NO_CALL_TO_JOIN));
    }
    let value = site.new_value(watched).map_err(|obstacle| obstacles.push(obstacle));
    // An explicit value says more than none, so a default is kept where it merges simply.
    let merges_simply = route.is_some_and(|route| route::copies(route.meeting.statement(), &[site.call.span]) <= 2);
    let can_drop = can_drop && !(watched.host.is_some() && site.fills_its_arm());
    let is_final = obstacles.iter().any(|obstacle| obstacle.is_final);
    let gravest = obstacles.into_iter().max_by_key(|obstacle| obstacle.cause);
    match (value, gravest) {
        (_, gravest) if can_drop && !(merges_simply && gravest.is_none()) => Verdict::Drop,
        (_, Some(obstacle)) if is_final => Verdict::Leave(obstacle),
        (Ok(value), doubt) => Verdict::Convert { value, route: route.copied(), doubt },
        (Err(()), _) => Verdict::Leave(Cause::NoReplacement.forbids("nothing takes its place with the same effect")),
    }
}

/// A host takes at most one value on each path.
fn share_hosts(verdicts: &mut BTreeMap<SiteKey, Verdict>) {
    let mut taken: BTreeMap<At, (Route, Vec<Span>)> = BTreeMap::new();
    for (key, verdict) in verdicts {
        let Verdict::Convert { route: Some(route), .. } = *verdict else { continue };
        let (first, earlier) =
            taken.entry(At { span: route.host_call.span, ..key.call }).or_insert((route, Vec::new()));
        if route.fits(key.call.span, first, earlier) {
            earlier.push(key.call.span);
        } else {
            *verdict = Verdict::Leave(Cause::NoCallToJoin.forbids(NO_CALL_TO_JOIN));
        }
    }
}

/// A program's sites are converted all together or not at all.
fn spread_obstacles(
    modules: &Modules,
    sites: &BTreeMap<SiteKey, Site>,
    observed: &BTreeMap<SiteKey, Observed>,
    verdicts: &mut BTreeMap<SiteKey, Verdict>,
) {
    let severity = |verdict: Option<&Verdict>| match verdict {
        Some(Verdict::Convert { doubt, .. }) => usize::from(doubt.is_some()),
        _ => 2,
    };
    loop {
        let worse = observed.iter().filter_map(|(key, seen)| {
            let other = seen.needs.iter().max_by_key(|other| severity(verdicts.get(other)))?;
            let theirs = severity(verdicts.get(other));
            (theirs > severity(verdicts.get(key))).then_some((
                *key,
                sites.get(other).map_or(other.call, Site::at),
                theirs,
            ))
        });
        let worse: Vec<_> = worse.collect();
        if worse.is_empty() {
            return;
        }
        for (key, other, theirs) in worse {
            let reason = format!(
                "the same program also sets it at {}, where it stays; both must change together",
                modules.describe(other)
            );
            match verdicts.get_mut(&key) {
                Some(Verdict::Convert { doubt, .. }) if theirs == 1 => {
                    *doubt = Some(Cause::OtherSiteStays.doubts(reason))
                }
                Some(verdict) => *verdict = Verdict::Leave(Cause::OtherSiteStays.forbids(reason)),
                None => {}
            }
        }
    }
}
