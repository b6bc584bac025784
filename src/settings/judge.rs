//! Gives each site its verdict, from all the entry points that can reach it.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::analysis::Analysis;
use super::conflicts::{Examiner, Observed};
use super::effects::{Effect, Effects};
use super::entry::{Entry, OutsideCallers, is_test};
use super::processes::Processes;
use super::reads::{self, Read};
use super::route::{self, Route};
use super::site::{self, Site, SiteKey};
use super::summary::{Act, Event, Kind};
use super::trace::trace;
use super::truth::Truth;
use super::watch::{SettingId, Watch};
use super::writers::{self, Writers};
use crate::base::obstacle::{Cause, Obstacle, PLACE};
use crate::base::sources::{At, FileId};
use crate::base::text::Span;
use crate::infer::context::Infer;
use crate::infer::refusals::Refusals;

use crate::pack::rule::Impact;
use crate::pack::setting::Redundant;
use crate::syntax::ast::Passed;
use crate::syntax::template::Template;

const WITH_ALL_TESTS: &str = "it runs in one process with all other tests of the project";
const NO_CALL_TO_JOIN: &str =
    "it can only go into the new call, and there is none near enough to merge it with";

pub enum Verdict<'p> {
    /// Here and in a conversion, a doubt makes it an unsafe fix.
    Drop {
        doubt: Option<Obstacle>,
    },
    Convert {
        value: &'p Template,
        route: Option<Route<'p>>,
        doubt: Option<Obstacle>,
    },
    Leave(Obstacle),
}

#[derive(Default)]
pub struct Judgement<'p> {
    pub sites: Vec<(Site<'p>, Verdict<'p>)>,
    /// Calls of a writer with keywords that could not be followed, each with one of the writer's settings.
    pub unchecked: BTreeMap<At, SettingId>,
    /// Reads that a person must look at, with what they do at the target.
    pub reads: BTreeMap<Read, Impact>,
    pub effects: Effects,
}

struct Judge<'a, 'p> {
    infer: &'a Infer<'p>,
    watch: &'p Watch<'p>,
    refusals: &'a Refusals<'a>,
    sites: BTreeMap<SiteKey, Site<'p>>,
    observed: BTreeMap<SiteKey, Observed>,
    judgement: Judgement<'p>,
}

pub fn judge<'p>(infer: &Infer<'p>, watch: &'p Watch<'p>, refusals: &Refusals) -> Judgement<'p> {
    let writers = writers::find(infer, watch);
    let sites = site::spelled(infer.program, watch, &writers.calls);
    let mut judge = Judge {
        infer,
        watch,
        refusals,
        sites,
        observed: BTreeMap::new(),
        judgement: Judgement::default(),
    };
    let reads: FxHashMap<FileId, Vec<Read>> = infer
        .program
        .files
        .iter()
        .map(|&file| (file, reads::reads(infer, watch, file)))
        .collect();
    judge.report_dropped_keys(&reads);
    let places = judge.places_to_reach(&writers, &reads);
    if places.is_empty() {
        return judge.judgement;
    }
    let mut analysis = Analysis::new(infer, watch);
    let (processes, outside) = Processes::reaching(&mut analysis, &places, &judge.sites);
    for (_, events) in &processes.followed {
        judge.add_traced_sites(events);
    }
    for &place in places
        .iter()
        .filter(|place| processes.lost_files.contains(&place.file))
    {
        judge.add_traced_sites(
            analysis
                .summary_around(place)
                .as_ref()
                .map_or(&[], |summary| &summary.events),
        );
    }
    let effects = std::mem::take(&mut analysis.effects);
    let routes = route::find(infer, watch, &effects, &judge.sites);
    let mut file_obstacles = FxHashMap::default();
    for (entry, expanded) in &processes.followed {
        let mut truth = Truth::new(&analysis.terms);
        let events = trace(expanded, &mut truth, watch);
        let mut examiner = Examiner {
            program: infer.program,
            watch,
            sites: &judge.sites,
            routes: &routes,
            events: &events,
            truth: &mut truth,
        };
        let seen = examiner.examine();
        let new_calls = events
            .iter()
            .filter(|event| event.write().is_some_and(|write| write.is_new))
            .map(|event| event.setting)
            .collect();
        judge.observe(entry, seen, &new_calls, &reads, &mut file_obstacles);
    }
    for entry in &processes.lost {
        let (seen, new_calls) = judge.assume_the_worst(entry);
        judge.observe(entry, seen, &new_calls, &reads, &mut file_obstacles);
    }
    judge.open_to_outside(&outside, &processes.lost_files);
    judge.judgement.effects = effects;
    judge.finish(&routes)
}

impl<'p> Judge<'_, 'p> {
    /// A key that the library has dropped cannot be read either, whatever the program sets.
    fn report_dropped_keys(&mut self, reads: &FxHashMap<FileId, Vec<Read>>) {
        for &read in reads.values().flatten() {
            let watched = &self.watch.settings[read.setting];
            if read.is_certain
                && watched.planned.impact == Impact::Breaks
                && watched.setting.entry.is_none()
            {
                self.judgement.reads.insert(read, Impact::Breaks);
            }
        }
    }

    /// The places whose programs have to be followed: sites, calls that may hide one, and reads that may be stale.
    fn places_to_reach(
        &self,
        writers: &Writers<'p>,
        reads: &FxHashMap<FileId, Vec<Read>>,
    ) -> Vec<At> {
        let mut places: Vec<At> = self.sites.keys().map(|key| key.call).collect();
        for writer in &writers.calls {
            let text = self.infer.program.text(writer.call.file);
            let hides = |argument: &crate::syntax::ast::Argument| {
                argument.passed == Passed::DoubleStar
                    || argument.keyword(text).is_some_and(|keyword| {
                        self.watch.has_entries(&writer.roles.writes, keyword)
                    })
            };
            places.extend(
                writer
                    .call
                    .node
                    .arguments
                    .iter()
                    .any(hides)
                    .then_some(writer.call.at(writer.call.node.span)),
            );
        }
        places.extend(&writers.mentions);
        let may_be_stale =
            |read: &&Read| read.is_certain && self.watch.settings[read.setting].hides_value();
        places.extend(
            reads
                .values()
                .flatten()
                .filter(may_be_stale)
                .map(|read| read.at),
        );
        places.sort_unstable();
        places.dedup();
        places
    }

    /// Sites that only following the values reveals.
    fn add_traced_sites(&mut self, events: &[Event<'p>]) {
        for event in events {
            match event.kind {
                Kind::Setting(setting, Act::Write { is_new: false, .. }) => {
                    let key = SiteKey {
                        call: event.at,
                        setting,
                    };
                    if !self.sites.contains_key(&key) {
                        self.sites.extend(
                            site::indirect(self.infer.program, self.watch, key)
                                .map(|site| (key, site)),
                        );
                    }
                }
                // An unknown dict for one keyword is reported by that keyword's own rule.
                Kind::Setting(setting, Act::UnknownWrite)
                    if self.watch.settings[setting].setting.entry.is_none() =>
                {
                    self.judgement.unchecked.entry(event.at).or_insert(setting);
                }
                _ => {}
            }
        }
    }

    /// Adds what one entry point shows, and what the files that it loads raise.
    fn observe(
        &mut self,
        entry: &Entry,
        seen: Vec<(SiteKey, Observed)>,
        new_calls: &BTreeSet<SettingId>,
        reads: &FxHashMap<FileId, Vec<Read>>,
        file_obstacles: &mut FxHashMap<(FileId, SettingId, bool), Vec<Obstacle>>,
    ) {
        let files = self.infer.program.with_imports(entry.files());
        let all_reads: Vec<Read> = files
            .iter()
            .flat_map(|file| reads.get(file))
            .flatten()
            .copied()
            .collect();
        let stale = |setting| {
            all_reads
                .iter()
                .filter(move |read| read.is_certain && read.setting == setting)
        };
        for &setting in new_calls
            .iter()
            .filter(|&&setting| self.watch.settings[setting].hides_value())
        {
            for &read in stale(setting) {
                self.judgement
                    .reads
                    .entry(read)
                    .and_modify(|impact| *impact = Impact::Behaviour.max(*impact))
                    .or_insert(Impact::Behaviour);
            }
        }
        let mut of_program: FxHashMap<(SettingId, bool), Vec<Obstacle>> = FxHashMap::default();
        for (key, seen) in seen {
            let is_computed = !self.sites.get(&key).is_some_and(Site::is_constant);
            let raised = of_program
                .entry((key.setting, is_computed))
                .or_insert_with(|| {
                    let mut raised = Vec::new();
                    for &file in &files {
                        let own_reads = reads.get(&file).map_or(&[][..], Vec::as_slice);
                        let find = || {
                            reads::obstacles(
                                self.infer,
                                self.watch,
                                file,
                                own_reads,
                                key.setting,
                                is_computed,
                            )
                        };
                        raised.extend(
                            file_obstacles
                                .entry((file, key.setting, is_computed))
                                .or_insert_with(find)
                                .iter()
                                .cloned(),
                        );
                    }
                    raised
                });
            let watched = &self.watch.settings[key.setting];
            for &read in stale(key.setting).filter(|_| seen.matters && watched.hides_value()) {
                self.judgement
                    .reads
                    .entry(read)
                    .or_insert(watched.planned.impact);
            }
            let all = self.observed.entry(key).or_default();
            all.obstacles
                .extend(seen.obstacles.into_iter().chain(raised.iter().cloned()));
            all.needs.extend(seen.needs);
            all.matters |= seen.matters;
            match entry {
                Entry::Outside(..) => self.open(
                    key,
                    Cause::OutsideCaller
                        .doubts("no script or test of the project runs it, so it is not known what has run before"),
                ),
                Entry::Tests(_) if self.infer.program.has_tests_elsewhere() => {
                    self.open(key, Cause::OutsideCaller.doubts(WITH_ALL_TESTS));
                }
                _ => {}
            }
        }
    }

    /// What stands for the trace of an entry point that could not be followed: its sites, and the new calls in its files.
    fn assume_the_worst(&self, entry: &Entry) -> (Vec<(SiteKey, Observed)>, BTreeSet<SettingId>) {
        let files = self.infer.program.with_imports(entry.files());
        let mut seen = Vec::new();
        for &key in self
            .sites
            .keys()
            .filter(|key| files.binary_search(&key.call.file).is_ok())
        {
            let doubt = match is_test(self.infer, key.call.file) {
                true => Cause::OutsideCaller.doubts(WITH_ALL_TESTS),
                false => Cause::TooComplex.doubts(
                    "its program makes settings at too many places to tell what has run before",
                ),
            };
            seen.push((
                key,
                Observed {
                    obstacles: vec![doubt],
                    needs: Vec::new(),
                    matters: true,
                },
            ));
        }
        let mut new_calls = BTreeSet::new();
        for &file in &files {
            for used in self.infer.uses(file).iter() {
                new_calls.extend(&self.watch.roles(&used.path).sets);
            }
        }
        (seen, new_calls)
    }

    fn open_to_outside(&mut self, outside: &OutsideCallers, lost_files: &FxHashSet<FileId>) {
        let mut by_function = FxHashMap::default();
        let keys: Vec<SiteKey> = self
            .sites
            .keys()
            .copied()
            .filter(|key| !lost_files.contains(&key.call.file))
            .collect();
        for key in keys {
            let module = self.infer.program.module(key.call.file);
            let around = module.and_then(|module| {
                module
                    .function_at(key.call.span)
                    .map(|function| function.span)
                    .or(Some(
                        module.enclosing(key.call.span).first()?.statement().span,
                    ))
            });
            if let Some(place) = *by_function
                .entry((key.call.file, around))
                .or_insert_with(|| outside.of(key.call))
            {
                let reason = format!(
                    "code outside the project can reach it through {PLACE}, and it is not known what has run before"
                );
                self.open(key, Cause::OutsideCaller.doubts(reason).at(place));
            }
        }
    }

    /// Unseen code may have made the setting too, so even a default can matter. It cannot have set a key that is gone.
    fn open(&mut self, key: SiteKey, doubt: Obstacle) {
        let Some(seen) = self.observed.get_mut(&key) else {
            return;
        };
        seen.matters |= self.watch.settings[key.setting].planned.impact != Impact::Breaks;
        seen.obstacles.push(doubt);
    }

    fn finish(mut self, routes: &BTreeMap<SiteKey, Route<'p>>) -> Judgement<'p> {
        // A dict that is not written at the call has been followed to its keys, which have sites of their own.
        let keyword = |key: &SiteKey| (key.call, &self.watch.settings[key.setting].setting.keyword);
        let followed: FxHashSet<_> = self.observed.keys().map(keyword).collect();
        self.sites
            .retain(|key, _| self.observed.contains_key(key) || !followed.contains(&keyword(key)));
        let mut verdicts: BTreeMap<SiteKey, Verdict> = self
            .sites
            .values()
            .map(|site| (site.key, self.verdict(site, routes.get(&site.key))))
            .collect();
        share_hosts(&mut verdicts);
        self.spread_obstacles(&mut verdicts);
        self.judgement.sites = self
            .sites
            .into_values()
            .zip(verdicts.into_values())
            .collect();
        self.judgement
    }

    fn verdict(&self, site: &Site<'p>, route: Option<&Route<'p>>) -> Verdict<'p> {
        let (watched, effects) = (
            &self.watch.settings[site.key.setting],
            &self.judgement.effects,
        );
        if let Some(obstacle) = site.edit_obstacle(self.infer, self.refusals, watched) {
            return Verdict::Leave(obstacle);
        }
        let observed = self.observed.get(&site.key);
        let mut obstacles = site.doubts(watched, effects);
        match observed {
            Some(seen) => obstacles.extend(seen.obstacles.iter().cloned()),
            None => {
                obstacles.push(Cause::TooComplex.doubts("it cannot be told when this call runs"))
            }
        }
        if watched.host.is_some() && route.is_none() {
            obstacles.push(Cause::NoCallToJoin.forbids(NO_CALL_TO_JOIN));
        }
        let value = site
            .new_value(watched)
            .map_err(|obstacle| obstacles.push(obstacle));
        let is_idle = matches!(watched.setting.redundant, Redundant::Always)
            || observed.is_some_and(|seen| !seen.matters);
        let is_pure = site
            .slot
            .is_some_and(|slot| effects.of(site.key.call.file, slot.value) == Effect::None);
        // An explicit value says more than none, so a default is kept where it merges simply.
        let merges_simply = route
            .is_some_and(|route| route::copies(route.meeting.statement(), &[site.call.span]) <= 2);
        let is_better_kept = (merges_simply && obstacles.is_empty())
            || (watched.host.is_some() && site.fills_its_arm());
        if is_idle
            && is_pure
            && !is_better_kept
            && !(watched.conversion().is_some() && site.reads_a_knob())
        {
            let risk = watched.setting.default_risk.as_ref();
            return Verdict::Drop {
                doubt: risk.map(|risk| Cause::Risk.doubts(risk)),
            };
        }
        let is_final = obstacles.iter().any(|obstacle| obstacle.is_final);
        match (
            value,
            obstacles.into_iter().max_by_key(|obstacle| obstacle.cause),
        ) {
            (_, Some(obstacle)) if is_final => Verdict::Leave(obstacle),
            (Ok(value), doubt) => Verdict::Convert {
                value,
                route: route.copied(),
                doubt,
            },
            (Err(()), _) => Verdict::Leave(
                Cause::NoReplacement.forbids("nothing takes its place with the same effect"),
            ),
        }
    }

    /// A program's sites are converted all together or not at all.
    fn spread_obstacles(&self, verdicts: &mut BTreeMap<SiteKey, Verdict>) {
        let mut needed_by: BTreeMap<SiteKey, BTreeSet<SiteKey>> = BTreeMap::new();
        for (&key, seen) in &self.observed {
            for &other in &seen.needs {
                needed_by.entry(other).or_default().insert(key);
            }
        }
        let mut pending: Vec<SiteKey> = needed_by.keys().rev().copied().collect();
        while let Some(other) = pending.pop() {
            let theirs = Standing::of(verdicts.get(&other));
            let reason = format!(
                "the same program also sets it at {PLACE}, where it stays; both must change together"
            );
            let place = self.sites.get(&other).map_or(other.call, Site::at);
            for &key in needed_by.get(&other).into_iter().flatten() {
                match verdicts.get_mut(&key) {
                    Some(verdict) if Standing::of(Some(verdict)) >= theirs => continue,
                    Some(Verdict::Convert { doubt, .. }) if theirs == Standing::Doubted => {
                        *doubt = Some(Cause::OtherSiteStays.doubts(&reason).at(place))
                    }
                    Some(verdict) => {
                        *verdict = Verdict::Leave(Cause::OtherSiteStays.forbids(&reason).at(place))
                    }
                    None => continue,
                }
                pending.push(key);
            }
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Standing {
    Converted,
    Doubted,
    NotConverted,
}

impl Standing {
    fn of(verdict: Option<&Verdict>) -> Self {
        match verdict {
            Some(Verdict::Convert { doubt: None, .. }) => Self::Converted,
            Some(Verdict::Convert { .. }) => Self::Doubted,
            _ => Self::NotConverted,
        }
    }
}

/// A host takes at most one value on each path.
fn share_hosts(verdicts: &mut BTreeMap<SiteKey, Verdict>) {
    let mut taken: FxHashMap<At, (Route, Vec<Span>)> = FxHashMap::default();
    for (key, verdict) in verdicts {
        let Verdict::Convert {
            route: Some(route), ..
        } = *verdict
        else {
            continue;
        };
        let (first, earlier) = taken
            .entry(At {
                span: route.host_call.span,
                ..key.call
            })
            .or_insert((route, Vec::new()));
        if route.fits(key.call.span, first, earlier) {
            earlier.push(key.call.span);
        } else {
            *verdict = Verdict::Leave(Cause::NoCallToJoin.forbids(NO_CALL_TO_JOIN));
        }
    }
}
