//! One pass over one file: its findings, and the edits of those that are fixed.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use super::finding::{Finding, Left, Status};
use super::fixes::Attempt;
use super::matcher::Match;
use crate::base::sources::FileId;
use crate::base::text::{Edit, Span};
use crate::edit::Rewrite;
use crate::pack::plan::Planned;
use crate::program::modules::Modules;
use crate::program::neighbours::Neighbours;
use crate::program::settings::obstacle::{Cause, Obstacle};
use crate::program::settings::site::{Site, SiteKey};
use crate::program::settings::watch::Watch;
use crate::program::settings::{Judgement, Verdict};

#[derive(Default)]
pub struct FilePass {
    pub findings: Vec<Finding>,
    pub edits: Vec<Edit>,
    pub fixed_sites: Vec<SiteKey>,
}

pub struct Pass<'m> {
    pub modules: &'m Modules<'m>,
    pub watch: &'m Watch<'m>,
    pub judgement: &'m Judgement<'m>,
    sites: BTreeMap<FileId, Vec<&'m (Site<'m>, Verdict<'m>)>>,
    may_fix: bool,
}

/// The state of one file during a pass.
pub struct Work<'m> {
    pub pass: &'m Pass<'m>,
    pub file: FileId,
    pub neighbours: &'m Neighbours<'m>,
    pub rewrite: Rewrite<'m>,
    /// The APIs whose fix is left, with the reason, or waits for the next pass.
    pub unsettled: Vec<(String, Option<Obstacle>)>,
    /// For each renamed API, what holds its rename up.
    pub holds: BTreeMap<String, Option<Attempt>>,
    /// For each rule, what in this file makes its fix unsafe.
    pub hazards: RefCell<BTreeMap<String, Option<Obstacle>>>,
    /// The constructor calls that were rewritten together with an earlier one.
    pub rebuilt: BTreeSet<Span>,
    pub findings: Vec<Finding>,
}

impl<'m> Pass<'m> {
    pub fn new(modules: &'m Modules<'m>, watch: &'m Watch<'m>, judgement: &'m Judgement<'m>, may_fix: bool) -> Self {
        let mut pass = Self { modules, watch, judgement, sites: BTreeMap::new(), may_fix };
        let is_host = |site: &Site| watch.settings.iter().any(|other| other.host == Some(site.key.setting));
        let adds_hosts =
            judgement.sites.iter().any(|(site, verdict)| is_host(site) && pass.obstacle_to(verdict).is_none());
        // A joining setting waits until the calls that it could join are there.
        let is_ready = |(site, _): &&(Site, Verdict)| !adds_hosts || watch.settings[site.key.setting].host.is_none();
        for judged in judgement.sites.iter().filter(is_ready) {
            pass.sites.entry(judged.0.key.call.file).or_default().push(judged);
        }
        pass
    }

    /// None if the edits overlap. `fixed` is what earlier passes did to the file.
    pub fn file(&self, file: FileId, matches: &[Match], fixed: Option<&Vec<Finding>>) -> Option<FilePass> {
        let Some(module) = self.modules.checked(file) else { return Some(FilePass::default()) };
        let neighbours = Neighbours { modules: self.modules, effects: &self.judgement.effects, file };
        let rewrite = Rewrite::new(module, &neighbours);
        let mut work = Work {
            pass: self,
            file,
            neighbours: &neighbours,
            rewrite,
            unsettled: Vec::new(),
            holds: BTreeMap::new(),
            hazards: RefCell::default(),
            rebuilt: BTreeSet::new(),
            findings: Vec::new(),
        };
        let fixed_sites = work.settings(self.sites.get(&file).map_or(&[], Vec::as_slice));
        work.reads_and_unpacking();
        work.rules(matches, fixed.map_or(&[], Vec::as_slice));
        let has_fixes = work.findings.iter().any(|finding| finding.status == Status::Fixed);
        let edits = if has_fixes { work.rewrite.finish()? } else { Vec::new() };
        Some(FilePass { edits, findings: work.findings, fixed_sites })
    }

    /// What keeps a fix with this doubt from being made in this run.
    pub fn withholds(&self, doubt: Option<&Obstacle>) -> Option<Obstacle> {
        let stop = || Cause::TooComplex.forbids("msmigrate could not work out a valid edit here; please report this");
        doubt.filter(|doubt| doubt.is_final || !self.modules.plan.unsafe_fixes).cloned().or((!self.may_fix).then(stop))
    }

    pub fn obstacle_to(&self, verdict: &Verdict) -> Option<Obstacle> {
        match verdict {
            Verdict::Drop => self.withholds(None),
            Verdict::Convert { doubt, .. } => self.withholds(doubt.as_ref()),
            Verdict::Leave(obstacle) => Some(Obstacle { is_final: true, ..obstacle.clone() }),
        }
    }
}

impl Work<'_> {
    /// Records a finding of a rule: fixed, unless something stands in the way.
    pub fn record(
        &mut self,
        planned: &Planned,
        span: Span,
        obstacle: Option<Obstacle>,
        value: Option<&str>,
    ) -> &mut Finding {
        let rule = planned.rule;
        let status = obstacle.map_or(Status::Fixed, |Obstacle { is_final, cause, reason }| {
            let short = value.filter(|value| value.len() <= 60 && !value.contains(['\n', '\r']));
            let left =
                Left { cause: cause.as_str(), reason, advice: rule.advice.replace("$value", short.unwrap_or("...")) };
            if is_final { Status::Manual(left) } else { Status::UnsafeFix(left) }
        });
        let before = self.pass.modules.original(self.file, span);
        let (message, impact) = (rule.summary.clone(), planned.impact);
        self.findings.push(Finding {
            rule: rule.id.clone(),
            api: planned.api.into(),
            message,
            impact,
            status,
            before,
            after: span,
        });
        let last = self.findings.len() - 1;
        &mut self.findings[last]
    }
}
