//! A run that heeds pins: each file starts from the nearest ones above it, and they follow its fixes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::review::{Answer, Ask, Question};
use super::{Migrate, embedded};
use crate::base::observations::Observations;
use crate::base::release::Release;
use crate::base::sources::{FileId, Packaging, SourceFile, Sources, Unreadable};
use crate::manifests::PinFile;
use crate::manifests::companion;
use crate::manifests::left::{self, LeftRule, NewEntries};
use crate::manifests::scopes::Scopes;
use crate::manifests::start::Stated;
use crate::manifests::target::Target;
use crate::manifests::upgrade::{Upgrade, Upgraded};
use crate::pack::plan::Plan;
use crate::pack::rule::{Change, Impact, MISREAD_VERSION};
use crate::pack::start::Start;
use crate::rules::finding::{FileOutcome, Finding, Status};

/// A tree of many projects gets this many notes of each kind, and a count.
const MAX_NOTES: usize = 5;

pub struct Pins<'a> {
    pub plan: &'a Plan<'a>,
    pub target: &'a Target,
    pub stated: Stated<'a>,
    pub files: &'a [PinFile],
    /// What earlier runs left. None if no configuration is read, and then none is written.
    pub left: Option<&'a [LeftRule]>,
    /// The outcomes of files that turned out not to take their fixes.
    pub abandoned: &'a [&'a FileOutcome],
}

pub struct Migrated {
    pub outcomes: Vec<FileOutcome>,
    /// The oldest start, if every file has one.
    pub start: Option<Release>,
    /// Sentences for the summary.
    pub notes: Vec<String>,
    /// What to add to the configuration of each folder.
    pub entries: BTreeMap<PathBuf, NewEntries>,
}

impl Pins<'_> {
    pub fn migrate(
        &self,
        engine: Migrate,
        sources: &dyn Sources,
        advance: &(dyn Fn(usize) + Sync),
        ask: Option<Ask>,
    ) -> Migrated {
        let scopes = self.scopes(self.plan);
        let groups = groups(&scopes, sources);
        let is_attended = ask.is_some();
        let mut ask = remembering(ask);
        let mut outcomes = self.code(
            engine,
            &groups,
            sources,
            advance,
            is_attended.then_some(&mut ask),
        );

        let upgrade = Upgrade {
            plan: self.plan,
            target: self.target,
            files: self.files,
            scopes: &scopes,
            sources,
        };
        let mut approve = |file: FileId, fix: &Finding, [without, with]: [String; 2]| {
            let question = Question {
                fixes: vec![(file, fix)],
                originals: Vec::new(),
                texts: vec![(file, without, with)],
                progress: (0, 1),
            };
            matches!(ask(&question), Answer::Yes | Answer::All)
        };
        let upgraded = upgrade.run(&mut outcomes, &mut approve);
        let changes = self.findings_left(&outcomes, Impact::Behaviour);
        let entries = if self.left.is_some() {
            upgrade.entries(&upgraded, &changes)
        } else {
            BTreeMap::new()
        };

        let mut notes = capped(start_notes(&scopes, sources), "starting releases from pins");
        notes.extend(capped(
            left::notes(self.left.unwrap_or_default()),
            "such lists",
        ));
        notes.extend(capped(upgraded.outside.clone(), "such pins"));
        notes.extend(self.plan.compatible.map(|release| {
            format!(
                "The fixes also hold on {0}. A deprecation that has no repair for {0} is not shown.",
                release.short()
            )
        }));
        let oldest = groups.keys().filter_map(Start::earliest).min();
        if let Some(oldest) =
            oldest.filter(|oldest| self.may_hide(&upgrade, &upgraded, &outcomes, *oldest))
        {
            let from = oldest.short();
            notes.push(format!(
                "Once the pins are updated, give `--from {from}` to see all changes of behaviour."
            ));
        }
        let start = groups.keys().next().and_then(Start::earliest);
        for package in &self.plan.pack.companions {
            notes.extend(companion::unchecked_major(
                self.plan, package, start, self.files,
            ));
        }
        Migrated {
            outcomes,
            start,
            notes,
            entries,
        }
    }

    pub(super) fn scopes<'s>(&'s self, plan: &'s Plan<'s>) -> Scopes<'s> {
        Scopes::new(self.files, self.left.unwrap_or_default(), plan, self.stated)
    }

    /// The outcomes of the code alone. The engine runs once for each start.
    pub(super) fn code(
        &self,
        engine: Migrate,
        groups: &Groups,
        sources: &dyn Sources,
        advance: &(dyn Fn(usize) + Sync),
        mut ask: Option<Ask>,
    ) -> Vec<FileOutcome> {
        let mut outcomes = Vec::new();
        for (start, group) in groups {
            let plan = (*start != self.plan.start).then(|| self.plan.starting(start.clone()));
            let part = (groups.len() > 1).then(|| Part::new(sources, group));
            let sources = part.as_ref().map_or(sources, |part| part);
            let plan = plan.as_ref().unwrap_or(self.plan);
            let ask = ask.as_mut().map(|ask| &mut **ask as Ask);
            outcomes.extend(embedded::migrate(engine, sources, plan, advance, ask));
        }
        outcomes
    }

    fn findings_left<'o>(
        &'o self,
        outcomes: &'o [FileOutcome],
        impact: Impact,
    ) -> Vec<(FileId, &'o Finding)> {
        let mut left = Vec::new();
        for outcome in outcomes {
            let findings = outcome
                .findings
                .iter()
                .filter(|finding| finding.status != Status::Fixed);
            left.extend(findings.map(|finding| (outcome.file, finding)));
        }
        for outcome in self.abandoned {
            left.extend(
                outcome
                    .findings
                    .iter()
                    .map(|finding| (outcome.file, finding)),
            );
        }
        // A new meaning needs the old start, whether the old code then raises or not, and so does the move of a
        // companion. A misread version needs none.
        let is_of_companion = |finding: &Finding| {
            self.plan
                .pack
                .companions
                .iter()
                .any(|it| it.is_library(&finding.api))
        };
        let kind = |finding: &Finding| match self.plan.rule(&finding.rule) {
            _ if is_of_companion(finding) && finding.impact == Impact::Breaks => {
                Some(Impact::Behaviour)
            }
            Some(rule) if rule.raises => Some(Impact::Behaviour),
            _ => (finding.rule != MISREAD_VERSION).then_some(finding.impact),
        };
        left.retain(|(_, finding)| kind(finding) == Some(impact));
        left
    }

    /// Whether new pins would hide something that no entry in the configuration can stand for.
    fn may_hide(
        &self,
        upgrade: &Upgrade,
        upgraded: &Upgraded,
        outcomes: &[FileOutcome],
        oldest: Release,
    ) -> bool {
        let is_unrecorded =
            upgraded.leaves_pins || self.left.is_none() && !upgraded.moved.is_empty();
        if is_unrecorded && !self.findings_left(outcomes, Impact::Behaviour).is_empty() {
            return true;
        }
        if upgraded.moved.is_empty() {
            return false;
        }
        let whole_range = self.plan.starting(Start::exactly(Some(oldest)));
        if whole_range
            .rules
            .iter()
            .any(|planned| matches!(planned.rule.change, Change::Meaning(_)) && !planned.selected)
        {
            return true;
        }
        let unchecked: BTreeSet<FileId> = self
            .findings_left(outcomes, Impact::Unchecked)
            .into_iter()
            .map(|(file, _)| file)
            .collect();
        upgrade
            .sources
            .files()
            .iter()
            .enumerate()
            .any(|(id, file)| {
                let is_unseen = !file.selected || unchecked.contains(&id);
                is_unseen && upgrade.next_start(upgraded, &file.path).is_some()
            })
    }
}

/// The selected files of each start.
pub(super) type Groups = BTreeMap<Start, BTreeSet<FileId>>;

pub(super) fn groups(scopes: &Scopes, sources: &dyn Sources) -> Groups {
    let mut groups = Groups::new();
    for files in alike(scopes, sources).into_values() {
        groups
            .entry(scopes.start(&sources.files()[files[0]].path))
            .or_default()
            .extend(files);
    }
    groups
}

/// The selected files by folder, but for those with pins of their own.
fn alike<'s>(
    scopes: &Scopes,
    sources: &'s dyn Sources,
) -> BTreeMap<&'s std::ffi::OsStr, Vec<FileId>> {
    let mut alike: BTreeMap<_, Vec<FileId>> = BTreeMap::new();
    for (id, file) in sources
        .files()
        .iter()
        .enumerate()
        .filter(|(_, file)| file.selected)
    {
        let folder = file.path.parent().filter(|_| !scopes.has_pins(&file.path));
        alike
            .entry(folder.unwrap_or(&file.path).as_os_str())
            .or_default()
            .push(id);
    }
    alike
}

/// Where the starts come from, the disputed ones first.
fn start_notes(scopes: &Scopes, sources: &dyn Sources) -> Vec<String> {
    let mut used = BTreeMap::new();
    let mut unpinned = None;
    for (path, files) in alike(scopes, sources) {
        let path = Path::new(path);
        if let Some((scope, start)) = scopes.pinned_start(path) {
            used.insert((!start.is_disputed, scope), start.note.clone());
        } else if unpinned.is_none() && scopes.start(path).range.is_none() {
            unpinned = Some(&sources.files()[files[0]].display);
        }
    }
    let mut notes: Vec<String> = used.into_values().flatten().collect();
    if let Some(file) = unpinned.filter(|_| !notes.is_empty()) {
        notes.insert(
            0,
            format!(
                "Pins give only some files a starting release. {file} is among those with none."
            ),
        );
    }
    notes
}

/// Makes `all` and `quit` hold for the whole run, and not for one start.
fn remembering(mut ask: Option<Ask>) -> impl FnMut(&Question) -> Answer {
    let mut has_quit = false;
    let mut accepted = BTreeSet::new();
    move |question| {
        let rules: BTreeSet<String> = question
            .fixes
            .iter()
            .map(|(_, fix)| fix.rule.clone())
            .collect();
        let answer = match &mut ask {
            _ if has_quit => Answer::Quit,
            Some(ask) if rules.is_empty() || !rules.is_subset(&accepted) => ask(question),
            _ => Answer::Yes,
        };
        has_quit = answer == Answer::Quit;
        if answer == Answer::All {
            accepted.extend(rules);
        }
        answer
    }
}

fn capped(mut notes: Vec<String>, what: &str) -> Vec<String> {
    if notes.len() > MAX_NOTES + 1 {
        let rest = notes.split_off(MAX_NOTES);
        notes.push(format!(
            "There are {} more {what}; a run on one folder names its own.",
            rest.len()
        ));
    }
    notes
}

/// The project, with only some of its files selected.
struct Part<'s> {
    whole: &'s dyn Sources,
    files: Vec<SourceFile>,
}

impl<'s> Part<'s> {
    fn new(whole: &'s dyn Sources, selected: &BTreeSet<FileId>) -> Self {
        let file = |(id, file): (_, &SourceFile)| SourceFile {
            selected: selected.contains(&id),
            ..file.clone()
        };
        Self {
            whole,
            files: whole.files().iter().enumerate().map(file).collect(),
        }
    }
}

impl Sources for Part<'_> {
    fn files(&self) -> &[SourceFile] {
        &self.files
    }

    fn read(&self, file: FileId) -> Result<String, Unreadable> {
        self.whole.read(file)
    }

    fn packaging(&self) -> &[Packaging] {
        self.whole.packaging()
    }

    fn observations(&self, file: FileId) -> Option<&Observations> {
        self.whole.observations(file)
    }

    fn keeps_edits(&self) -> bool {
        self.whole.keeps_edits()
    }
}
