//! Carries out the verdicts on settings.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::finding::Finding;
use super::pass::{Pass, Work};
use crate::base::obstacle::Cause;
use crate::base::sources::{At, FileId};
use crate::base::text::Span;
use crate::edit::render::Filler;
use crate::pack::rule::{Impact, UNCHECKED_ARGUMENTS};
use crate::pack::setting::Role;
use crate::semantic::module::Place;
use crate::settings::judge::Verdict;
use crate::settings::route::Route;
use crate::settings::site::{Site, Slot};
use crate::settings::watch::SettingId;
use crate::syntax::ast::{ExprKind, Passed, Stmt, StmtKind};
use crate::syntax::template::Template;

pub type Judged<'p> = (Site<'p>, Verdict<'p>);
pub type SitesByFile<'a, 'p> = FxHashMap<FileId, Vec<&'a Judged<'p>>>;

/// Has an entry for each file of which the judgement says something.
/// A joining setting waits until the calls that it could join are there.
pub fn ready_sites<'a, 'p>(pass: &'a Pass<'_, 'p>) -> SitesByFile<'a, 'p> {
    let settings = &pass.watch.settings;
    let is_host = |site: &Site| {
        settings
            .iter()
            .any(|other| other.host == Some(site.key.setting))
    };
    let judgement = pass.judgement();
    let all = &judgement.sites;
    let adds_hosts = all
        .iter()
        .any(|(site, verdict)| is_host(site) && pass.obstacle_to(verdict).is_none());
    let mut ready = SitesByFile::default();
    let reads = judgement.reads.keys().map(|read| &read.at);
    for at in reads.chain(judgement.unchecked.keys()) {
        ready.entry(at.file).or_default();
    }
    for judged @ (site, _) in all {
        if !adds_hosts || settings[site.key.setting].host.is_none() {
            ready.entry(site.key.call.file).or_default().push(judged);
        }
    }
    ready
}

/// A site that is fixed in this pass.
struct Change<'m> {
    site: &'m Site<'m>,
    slot: Slot<'m>,
    verdict: &'m Verdict<'m>,
}

/// A joining setting's statement, and the argument that it adds to its host.
struct Joiner<'m> {
    place: Place<'m>,
    argument: String,
}

impl<'m> Work<'m, '_> {
    pub fn settings(&mut self, sites: &[&'m Judged<'m>]) {
        let (pass, module) = (self.pass, self.rewrite.module());
        let mut changes = Vec::new();
        for (site, verdict) in sites.iter().copied() {
            let planned = &pass.watch.settings[site.key.setting].planned;
            match (pass.obstacle_to(verdict), site.slot) {
                _ if !planned.selected => {}
                (Some(obstacle), slot) => self.leave(
                    planned,
                    site.span(),
                    obstacle,
                    slot.map(|slot| module.source(slot.written)),
                ),
                (None, slot) => changes.extend(slot.map(|slot| Change {
                    site,
                    slot,
                    verdict,
                })),
            }
        }
        changes.sort_by_key(|change| change.slot.whole);
        let mut merges: BTreeMap<Span, (Route, Vec<Joiner>)> = BTreeMap::new();
        for in_call in changes.chunk_by(|one, next| one.site.key.call == next.site.key.call) {
            self.rewrite.claim(&[in_call[0].site.call.span]);
            self.take_out(in_call);
            self.lift(in_call);
            for change in in_call {
                if let (
                    Verdict::Convert {
                        value,
                        route: Some(route),
                        ..
                    },
                    Some(place),
                ) = (change.verdict, change.site.place)
                {
                    let argument = self.joined_argument(change, value, route);
                    merges
                        .entry(route.host_call.span)
                        .or_insert((*route, Vec::new()))
                        .1
                        .push(Joiner { place, argument });
                    self.rewrite.touch(route.host_call.span);
                }
            }
            let findings: Vec<Finding> = in_call
                .iter()
                .map(|change| {
                    self.finding(
                        &pass.watch.settings[change.site.key.setting].planned,
                        change.site.span(),
                    )
                })
                .collect();
            self.record_fixes(findings);
        }
        merges
            .values()
            .for_each(|(route, joiners)| self.merge(route, joiners));
        self.record_fixes([]);
    }

    fn fill(&mut self, site: &Site, template: &Template, value: Filler) -> Filler {
        match site.module.reference_of(site.call.callee.span) {
            Some(anchor) => self
                .rewrite
                .render(template, anchor, &|_| Some(value.clone())),
            None => value,
        }
    }

    fn new_value(&mut self, change: &Change, template: &Template) -> Filler {
        self.fill(
            change.site,
            template,
            Filler::of(change.site.module, change.slot.value, change.slot.written),
        )
    }

    /// Writes the statements that take the place of one call's keywords.
    fn lift(&mut self, changes: &[Change<'m>]) {
        let watch = self.pass.watch;
        let mut lifted: Vec<(SettingId, String, Span)> = Vec::new();
        for change in changes {
            let id = change.site.key.setting;
            let (
                Verdict::Convert {
                    value, route: None, ..
                },
                Some(conversion),
            ) = (change.verdict, watch.settings[id].conversion())
            else {
                continue;
            };
            let value = self.new_value(change, value);
            let statement = self.fill(change.site, &conversion.replace, value).code;
            match (
                lifted
                    .iter_mut()
                    .find(|(other, ..)| watch.share_call(*other, id)),
                statement.split_once('('),
            ) {
                (Some((_, shared, _)), Some((_, arguments))) => {
                    shared.pop();
                    shared.push_str(&format!(", {arguments}"));
                }
                _ => lifted.push((id, statement, change.slot.whole)),
            }
        }
        let Some(place) = changes[0].site.place else {
            return;
        };
        let can_comment =
            !empties_call(changes) && self.rewrite.has_own_lines(place.statement().span);
        for (id, mut statement, origin) in lifted {
            if let Some(comment) = self
                .rewrite
                .comment_after_item(origin)
                .filter(|_| can_comment)
            {
                statement = format!("{statement}  {comment}");
            }
            match watch.settings[id]
                .conversion()
                .map(|conversion| &conversion.role)
            {
                Some(Role::Leads { .. }) => self.rewrite.insert_before(place, statement),
                _ => self.rewrite.insert_after(place, statement),
            }
        }
    }

    /// Removes the keywords from their call, or the call if nothing else is in it.
    fn take_out(&mut self, changes: &[Change<'m>]) {
        let site = changes[0].site;
        for change in changes
            .iter()
            .filter(|change| matches!(change.verdict, Verdict::Drop { .. }))
        {
            self.rewrite.discard(change.slot.value);
        }
        if let Some(place) = site.place.filter(|_| empties_call(changes)) {
            return self.rewrite.remove(place);
        }
        self.rewrite.edit_arguments(
            site.call,
            |position| empties_argument(changes, position),
            &[],
        );
        for (position, argument) in site.call.arguments.iter().enumerate() {
            if let ExprKind::Dict(entries) = &argument.value.kind
                && !empties_argument(changes, position)
            {
                let items: Vec<Span> = entries.iter().map(|entry| entry.span).collect();
                self.rewrite
                    .remove_items(&items, |entry| takes(changes, position, Some(entry)));
            }
        }
    }

    fn joined_argument(&mut self, change: &Change, value: &Template, route: &Route) -> String {
        let value = self.new_value(change, value).code;
        let Some(call) = &self.pass.watch.settings[change.site.key.setting].new_call else {
            return value;
        };
        let present = &route.host_call.arguments;
        let is_next = call.position() == Some(present.len())
            && present.iter().all(|it| it.passed == Passed::Position);
        call.parameter
            .as_ref()
            .filter(|_| !is_next)
            .map_or_else(|| value.clone(), |name| format!("{name}={value}"))
    }

    fn merge(&mut self, route: &Route<'m>, joiners: &[Joiner<'m>]) {
        self.rewrite.claim(&[route.host_call.span]);
        if route.moves_host {
            self.rewrite.remove(route.host);
            self.place_host(route, route.meeting, joiners);
        } else {
            let added: Vec<String> = joiners
                .iter()
                .map(|joiner| joiner.argument.clone())
                .collect();
            self.rewrite
                .edit_arguments(route.host_call, |_| false, &added);
        }
    }

    /// Makes the host's call once on every path through a statement.
    fn place_host(&mut self, route: &Route<'m>, place: Place<'m>, joiners: &[Joiner<'m>]) {
        let (module, call) = (self.rewrite.module(), route.host_call);
        let bare = module.source(call.span);
        let StmtKind::If(arms) = place.statement().kind() else {
            let end = call
                .arguments
                .last()
                .map_or(call.span.end() - 1, |last| last.span.end())
                - call.span.start();
            let own = joiners
                .iter()
                .filter(|joiner| joiner.place.statement().span == place.statement().span);
            let added: String = own.map(|joiner| format!(", {}", joiner.argument)).collect();
            return self
                .rewrite
                .insert_before(place, format!("{}{added}{}", &bare[..end], &bare[end..]));
        };
        for arm in arms {
            let holds = |inner: &Stmt| {
                joiners
                    .iter()
                    .any(|it| inner.span.contains(it.place.statement().span))
            };
            match arm.body.iter().position(holds) {
                Some(index) => self.place_host(
                    route,
                    Place {
                        block: &arm.body,
                        index,
                    },
                    joiners,
                ),
                None => self.rewrite.insert_before(
                    Place {
                        block: &arm.body,
                        index: 0,
                    },
                    bare.into(),
                ),
            }
        }
        if let Some(last) = arms.last().filter(|last| last.test.is_some()) {
            self.rewrite.add_else(last, bare);
        }
    }

    /// Reports what has no fix of its own: reads of a setting, and keywords that could not be followed.
    pub fn reads_and_unpacking(&mut self) {
        let (pass, file) = (self.pass, self.file);
        let is_here = |at: At| at.file == file && !pass.infer.is_dead(at);
        for (read, &impact) in pass
            .judgement()
            .reads
            .iter()
            .filter(|(read, _)| is_here(read.at))
        {
            let watched = &pass.watch.settings[read.setting];
            if !watched.planned.selected || self.left.iter().any(|told| told.after == read.at.span)
            {
                continue;
            }
            let reason = match impact {
                Impact::Breaks => "the setting is gone, and cannot be read either",
                _ => "this reads the old setting, and does not see what its replacement sets",
            };
            let api = watched.setting.reader.clone().unwrap_or_default();
            let finding = Finding {
                api,
                impact,
                ..self.finding(&watched.planned, read.at.span)
            };
            let advice = "Keep the value in a variable of your own, and read that here.";
            self.record_left(finding, Cause::ReadBack.forbids(reason), advice.into());
        }
        if !pass.infer.plan.reports(UNCHECKED_ARGUMENTS) {
            return;
        }
        for (at, &setting) in pass
            .judgement()
            .unchecked
            .iter()
            .filter(|(at, _)| is_here(**at))
        {
            let mut finding = self.finding(&pass.watch.settings[setting].planned, at.span);
            finding.message = format!(
                "the keywords that `{}` is given here could not be checked",
                finding.api
            );
            (finding.rule, finding.impact) = (UNCHECKED_ARGUMENTS.into(), Impact::Unchecked);
            let obstacle =
                Cause::Indirect.forbids("they do not come from a dict whose keys can all be seen");
            let advice = "Write the keywords out at a direct call, or compare them with `msmigrate rules list`.";
            self.record_left(finding, obstacle, advice.into());
        }
    }
}

fn takes(changes: &[Change], argument: usize, entry: Option<usize>) -> bool {
    changes
        .iter()
        .any(|change| change.slot.argument == argument && change.slot.entry == entry)
}

fn empties_argument(changes: &[Change], position: usize) -> bool {
    match &changes[0].site.call.arguments[position].value.kind {
        _ if takes(changes, position, None) => true,
        ExprKind::Dict(entries) => {
            !entries.is_empty()
                && (0..entries.len()).all(|entry| takes(changes, position, Some(entry)))
        }
        _ => false,
    }
}

fn empties_call(changes: &[Change]) -> bool {
    (0..changes[0].site.call.arguments.len()).all(|position| empties_argument(changes, position))
}
