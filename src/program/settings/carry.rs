//! Takes the traces of one pass into the next, where the fixes have changed them in a way that can be foreseen.
//!
//! A program whose trace is not carried is simply followed again.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::programs::Start;
use super::site::{Site, SiteKey};
use super::watch::{SettingId, Watch};
use super::{Judgement, Verdict};
use crate::base::sources::FileId;
use crate::base::text::{Span, line_start};
use crate::pack::setting::Role;
use crate::program::modules::{At, Modules};
use crate::program::run::{Event, EventKind, Trace, Write};
use crate::syntax::lexical::mentions;

pub type Traces<'m> = BTreeMap<Start, Trace<'m>>;

/// What one pass did.
#[derive(Default)]
pub struct Fixes {
    pub sites: BTreeSet<SiteKey>,
    /// The names that rules of other kinds have matched, in the files that they have changed.
    pub other_names: Vec<At>,
}

/// What has become of a fixed site.
#[derive(Clone, Copy)]
enum Fate {
    Dropped,
    /// This call, just before the old one, now sets the same value.
    Leads(At),
    /// A new call sets it, which changes nothing for the settings that it does not bear on.
    Called,
    Unforeseen,
}

struct Carrier<'a> {
    new: &'a Modules<'a>,
    watch: &'a Watch<'a>,
    fates: FxHashMap<SiteKey, Fate>,
    /// The fixed settings that go into an environment variable which the programs do not name.
    unread: BTreeSet<SettingId>,
}

impl<'m> Judgement<'m> {
    /// `new` are the modules after the fixes.
    pub fn carry(self, old: &Modules, new: &Modules, watch: &Watch, fixes: &Fixes) -> Traces<'m> {
        let mut unread: BTreeSet<_> = fixes.sites.iter().map(|site| site.setting).collect();
        let is_named = |variable| old.files.iter().any(|&file| mentions(old.text(file), variable));
        unread.retain(|&setting| watch.settings[setting].variable().is_some_and(|it| !is_named(it)));
        let mut carrier = Carrier { new, watch, fates: FxHashMap::default(), unread };
        let fixed: Vec<_> = self.sites.iter().filter(|(site, _)| fixes.sites.contains(&site.key)).collect();
        for in_file in fixed.chunk_by(|one, next| one.0.key.call.file == next.0.key.call.file) {
            let calls = carrier.new_calls(in_file[0].0.key.call.file);
            let fates: Vec<_> =
                in_file.iter().map(|(site, verdict)| (site.key, carrier.fate(site, verdict, &calls))).collect();
            carrier.fates.extend(fates);
        }
        let changed = Changed::new(old, &fixes.other_names);
        let disturbed =
            old.graph.with_importers(changed.files().filter(|&file| carrier.has_gained_role(file, &changed)));
        let traces = self.traces.into_iter().filter(|(start, trace)| {
            old.takes_shortcuts()
                && trace.is_plain()
                && !old.is_exhaustive(start.script)
                && disturbed.binary_search(&start.script).is_err()
                && !trace.effects.iter().any(|&(call, _)| changed.holds(call))
        });
        traces.filter_map(|(start, trace)| Some((carrier.start(start)?, carrier.trace(trace)?))).collect()
    }
}

/// The statements that rules of other kinds may have rewritten; sorted, and none inside another.
struct Changed(Vec<At>);

impl Changed {
    fn new(modules: &Modules, names: &[At]) -> Self {
        let statement =
            |&name: &At| Some(At { span: modules.get(name.file)?.place(name.span)?.statement().span, ..name });
        let mut statements: Vec<At> = names.iter().filter_map(statement).collect();
        statements.sort_unstable();
        statements.dedup_by(|next, kept| next.file == kept.file && kept.span.contains(next.span));
        Self(statements)
    }

    fn files(&self) -> impl Iterator<Item = FileId> {
        self.0.chunk_by(|one, next| one.file == next.file).map(|in_file| in_file[0].file)
    }

    fn holds(&self, At { file, span }: At) -> bool {
        let above = &self.0[..self.0.partition_point(|it| (it.file, it.span.start()) <= (file, span.start()))];
        above.last().is_some_and(|statement| statement.file == file && span.start() <= statement.span.end())
    }
}

impl Carrier<'_> {
    /// Whether a rewritten statement now names a writer, a new call or a blocker, which a program may have passed over.
    fn has_gained_role(&self, file: FileId, changed: &Changed) -> bool {
        self.new.uses(file).iter().any(|used| {
            let (roles, name) = (self.watch.roles(&used.path), used.reference.root());
            let span = self.new.last_step(file).map_or(name, |step| step.backward(name));
            (roles.makes_setting() || !roles.blocks.is_empty()) && changed.holds(At { file, span })
        })
    }

    /// Where a function is now, whatever has become of its last statement.
    fn function(&self, at: At) -> Option<At> {
        let Some(step) = self.new.last_step(at.file) else { return Some(at) };
        let keyword = step.forward(Span::new(at.span.start(), at.span.start() + 1));
        Some(At { span: self.new.get(at.file)?.place(keyword)?.statement().as_function()?.span, ..at })
    }

    fn start(&self, start: Start) -> Option<Start> {
        Some(Start { uncalled: start.uncalled.iter().map(|&it| self.function(it)).collect::<Option<_>>()?, ..start })
    }

    /// The calls that make a setting in the new way, each under the place in the old text where it now stands.
    fn new_calls(&self, file: FileId) -> BTreeSet<(SiteKey, Span)> {
        let Some((module, step)) = self.new.get(file).zip(self.new.last_step(file)) else { return BTreeSet::new() };
        let calls = self.new.uses(file).iter().flat_map(|used| {
            let call = move || module.call_of(used.reference.span()).map(|call| call.span);
            self.watch.roles(&used.path).sets.iter().filter_map(move |&setting| Some((setting, call()?)))
        });
        calls.map(|(setting, span)| (SiteKey { call: At { file, span: step.backward(span) }, setting }, span)).collect()
    }

    fn fate(&self, site: &Site, verdict: &Verdict, new_calls: &BTreeSet<(SiteKey, Span)>) -> Fate {
        let watched = &self.watch.settings[site.key.setting];
        let Verdict::Convert { value, route, .. } = verdict else { return Fate::Dropped };
        let is_plain = site.slot.is_some_and(|slot| slot.value.is_plain());
        let is_foreseen = watched.new_call.is_some() || self.unread.contains(&site.key.setting);
        if !is_foreseen || route.is_none() && !is_plain {
            return Fate::Unforeseen;
        }
        let leads = watched.conversion().is_some_and(|conversion| matches!(conversion.role, Role::Leads { .. }));
        let from = At { span: Span::at(line_start(&site.module.text, site.call.span.start())), ..site.key.call };
        let near = new_calls.range((SiteKey { call: from, setting: 0 }, Span::default())..);
        let mut near = near
            .take_while(|(key, _)| key.call.span.start() <= site.call.span.start())
            .filter(|(key, _)| key.setting == site.key.setting);
        match (near.next(), near.next()) {
            (Some(&(_, span)), None) if leads && value.source == "$value" => Fate::Leads(At { span, ..from }),
            _ => Fate::Called,
        }
    }

    fn fate_of(&self, event: &Event) -> Option<Fate> {
        let is_site = matches!(event.kind, EventKind::Write(Write { is_new: false, .. }));
        self.fates.get(&SiteKey { call: event.at, setting: event.setting }).copied().filter(|_| is_site)
    }

    /// Where a place is now, if an edit has left both its ends.
    fn forward(&self, at: At) -> Option<At> {
        let Some(step) = self.new.last_step(at.file) else { return Some(at) };
        let span = step.forward(at.span);
        (step.backward(span) == at.span).then_some(At { span, ..at })
    }

    fn trace<'m>(&self, mut trace: Trace<'m>) -> Option<Trace<'m>> {
        let stays = |event: &&Event| {
            self.fate_of(event).is_none()
                && !matches!(event.kind, EventKind::Blocker(_) | EventKind::Write(Write { is_new: true, .. }))
        };
        let judged: BTreeSet<_> = trace.events.iter().filter(stays).map(|event| event.setting).collect();
        let matters = |event: &Event| judged.iter().any(|&setting| self.watch.bears_on(event.setting, setting));
        let mut events = Vec::new();
        for call in trace.events.chunk_by(|one, next| one.at == next.at) {
            let first = events.len();
            for (position, event) in call.iter().enumerate() {
                let is_repeat = || call[..position].iter().any(|earlier| earlier.setting == event.setting);
                match (self.fate_of(event), event.kind) {
                    (Some(Fate::Unforeseen), _) => return None,
                    (Some(Fate::Dropped), _) => {}
                    _ if !matters(event) => {}
                    (Some(Fate::Leads(at)), EventKind::Write(write)) if !is_repeat() => {
                        let kind = EventKind::Write(Write { is_new: true, late: None, ..write });
                        events.insert(first, Event { at, kind, ..*event });
                    }
                    (Some(_), _) => return None,
                    (None, EventKind::Write(write @ Write { late: Some((when, place)), is_new: false, .. })) => {
                        let kind = EventKind::Write(Write { late: Some((when, self.forward(place)?)), ..write });
                        events.push(Event { at: self.forward(event.at)?, kind, ..*event });
                    }
                    (None, _) => events.push(Event { at: self.forward(event.at)?, ..*event }),
                }
            }
        }
        trace.events = events;
        trace.blockers = trace.blockers.iter().map(|&call| self.forward(call)).collect::<Option<_>>()?;
        trace.entered = trace.entered.iter().map(|&function| self.forward(function)).collect::<Option<_>>()?;
        trace.timing = trace.timing.iter().map(|&function| self.function(function)).collect::<Option<_>>()?;
        trace.effects.retain_mut(|(call, _)| self.forward(*call).map(|moved| *call = moved).is_some());
        Some(trace)
    }
}
