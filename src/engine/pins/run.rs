//! A run that heeds pins: each file starts from the nearest ones above it, and they follow its fixes.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use super::start::{self, Start};
use super::update::Update;
use super::{PinFile, floor, kind, outcome};
use crate::base::release::Release;
use crate::base::sources::{FileId, SourceFile, Sources, Unreadable};
use crate::engine::Migrate;
use crate::engine::finding::{FileOutcome, Finding, Left, Status};
use crate::engine::review::{Answer, Ask, Question};
use crate::pack::plan::Plan;
use crate::pack::rule::{Impact, PINNED_RELEASE, RENAMED_DISTRIBUTION, UNREADABLE_FILE};
use crate::syntax::parse::SyntaxError;

/// A tree of many projects gets this many notes of each kind, and a count.
const MAX_NOTES: usize = 5;

pub struct Pins<'a> {
    plan: &'a Plan<'a>,
    files: &'a [PinFile],
    /// Each folder that has pins, with the start that they give. With `--from` they give none.
    scopes: FxHashMap<&'a OsStr, Option<Start>>,
    tops: FxHashSet<&'a OsStr>,
}

pub struct Migrated {
    pub outcomes: Vec<FileOutcome>,
    /// The oldest start that pins gave, if they gave every file one.
    pub start: Option<Release>,
    /// Sentences for the summary.
    pub notes: Vec<String>,
}

impl<'a> Pins<'a> {
    pub fn new(files: &'a [PinFile], plan: &'a Plan<'a>) -> Self {
        let mut scopes: BTreeMap<&Path, Vec<&PinFile>> = BTreeMap::new();
        for file in files.iter().filter(|file| !file.pins().is_empty()) {
            scopes.entry(kind::scope(&file.source.path)).or_default().push(file);
        }
        let start = |files: Vec<_>| Start::of(files.into_iter(), plan).filter(|_| plan.from.is_none());
        let scopes = scopes.into_iter().map(|(folder, files)| (folder.as_os_str(), start(files))).collect();
        let tops = files
            .iter()
            .filter(|file| file.is_at_top)
            .filter_map(|file| file.source.path.parent())
            .map(Path::as_os_str)
            .collect();
        Self { plan, files, scopes, tops }
    }

    /// The engine runs once for each starting release, and so only once with `--from`.
    pub fn migrate(
        &self,
        engine: Migrate,
        sources: &dyn Sources,
        advance: &(dyn Fn(usize) + Sync),
        mut ask: Option<Ask>,
    ) -> Migrated {
        let (mut groups, mut used) = (BTreeMap::<_, BTreeSet<FileId>>::new(), BTreeMap::new());
        let mut starts_by_folder = FxHashMap::default();
        for (id, file) in sources.files().iter().enumerate().filter(|(_, file)| file.selected) {
            let folder = file.path.parent().unwrap_or(&file.path);
            let start = *starts_by_folder
                .entry(folder.as_os_str())
                .or_insert_with(|| self.start_of(folder).inspect(|&start| used.extend([start])));
            groups.entry(start.map(|(_, start)| start.release)).or_default().insert(id);
        }
        // `all` and `quit` hold for the whole run, not for one group.
        let (is_attended, mut has_quit, mut accepted) = (ask.is_some(), false, BTreeSet::new());
        let mut ask = |question: &Question| {
            let rules = || question.fixes.iter().map(|(_, fix)| fix.rule.clone());
            let answer = match &mut ask {
                _ if has_quit => Answer::Quit,
                Some(ask) if rules().next().is_none() || !rules().all(|rule| accepted.contains(&rule)) => ask(question),
                _ => Answer::Yes,
            };
            has_quit = answer == Answer::Quit;
            accepted.extend(rules().filter(|_| answer == Answer::All));
            answer
        };
        let mut outcomes = Vec::new();
        for (start, group) in &groups {
            let pinned = start.map(|start| self.plan.starting(crate::pack::start::Start::exactly(Some(start))));
            let part = (groups.len() > 1).then(|| Part::new(sources, group));
            let sources = part.as_ref().map_or(sources, |part| part);
            let plan = pinned.as_ref().unwrap_or(self.plan);
            outcomes.extend(engine(sources, plan, advance, is_attended.then_some(&mut ask)));
        }
        let mut starts: Vec<&Start> = used.into_values().collect();
        starts.sort_by_key(|start| !start.is_disputed);
        let mut notes = capped(starts.iter().map(|start| start.note.clone()).collect(), "starting releases from pins");
        let outside = self.update(&self.floors(sources, &outcomes), &mut outcomes, &mut ask);
        notes.extend(capped(outside, "such pins"));
        notes.extend(starts.iter().map(|start| start.release).min().and_then(|start| reminder(start, &outcomes)));
        Migrated { outcomes, start: groups.into_keys().next().flatten(), notes }
    }

    /// The folders with pins that a file lies in, nearest first, up to the top of its project.
    fn scopes_of(&self, path: &Path) -> impl Iterator<Item = (&'a Path, Option<&Start>)> {
        let folders = || path.ancestors().map(Path::as_os_str);
        let count = folders().position(|folder| self.tops.contains(folder)).map_or(usize::MAX, |top| top + 1);
        let scopes = folders().take(count).filter_map(|folder| self.scopes.get_key_value(folder));
        scopes.map(|(folder, start)| (Path::new(*folder), start.as_ref()))
    }

    fn start_of(&self, path: &Path) -> Option<(&'a Path, &Start)> {
        self.scopes_of(path).find_map(|(folder, start)| Some((folder, start?)))
    }

    /// For each folder with pins, the oldest release that has all that was written into its code.
    fn floors(&self, sources: &dyn Sources, outcomes: &[FileOutcome]) -> BTreeMap<&'a Path, Release> {
        let (mut floors, mut of_rules) = (BTreeMap::new(), BTreeMap::new());
        for outcome in outcomes {
            let path = &sources.files()[outcome.file].path;
            let Some((nearest, _)) = self.scopes_of(path).next() else { continue };
            let of_rule = |id| self.plan.pack.rule(id).map(|rule| floor::of_rule(rule, self.plan));
            let fixed = outcome.findings.iter().filter(|finding| finding.status == Status::Fixed);
            let needed = fixed.filter_map(|it| *of_rules.entry(&it.rule).or_insert_with(|| of_rule(&it.rule))).max();
            let Some(mut needed) = needed.filter(|it| *it > self.plan.pack.index.releases().oldest()) else { continue };
            let started = self.start_of(path).map(|(folder, _)| folder);
            if started.is_none() && self.plan.from.is_none() {
                needed = floor::past_meanings(self.plan).map_or(needed, |past| past.max(needed));
            }
            for folder in started.into_iter().chain([nearest]) {
                floors.entry(folder).and_modify(|floor| *floor = needed.max(*floor)).or_insert(needed);
            }
        }
        floors
    }

    /// Returns a note for each pin outside PATH that this run's fixes leave behind.
    fn update(&self, floors: &BTreeMap<&Path, Release>, outcomes: &mut Vec<FileOutcome>, ask: Ask) -> Vec<String> {
        let mut outside = Vec::new();
        for file in self.files {
            let floor = floors.get(kind::scope(&file.source.path)).copied();
            let update = Update { plan: self.plan, text: &file.text, pins: file.pins(), floor };
            if !file.source.selected {
                let stale = file.pins().iter().filter(|pin| floor.is_some() && update.of(pin).is_some());
                outside.extend(stale.map(|pin| {
                    format!(
                        "{} is outside PATH or excluded, and needs `{}`.",
                        start::place(file, pin),
                        update.wanted(pin)
                    )
                }));
                continue;
            }
            let unread = file.found.as_ref().err().filter(|_| self.plan.reports(UNREADABLE_FILE));
            let unread = unread.map(|error| (self.unread(error), Vec::new()));
            for (finding, edits) in file.pins().iter().filter_map(|pin| update.of(pin)).chain(unread) {
                let position = outcomes.iter().rposition(|outcome| outcome.file == file.id).unwrap_or_else(|| {
                    let (edits, findings) = Default::default();
                    outcomes.push(FileOutcome { file: file.id, text: file.text.clone(), edits, findings });
                    outcomes.len() - 1
                });
                // A `setup.py` that was saved between its two readings has other offsets.
                if outcomes[position].text == file.text {
                    outcome::add(&mut outcomes[position], finding, edits, ask);
                }
            }
        }
        outside
    }

    fn unread(&self, error: &SyntaxError) -> Finding {
        let advice = "Correct the file, or leave it out with --exclude.".into();
        Finding {
            rule: UNREADABLE_FILE.into(),
            api: self.plan.pack.library.clone(),
            message: "the pins in this file could not be checked".into(),
            impact: Impact::Unchecked,
            status: Status::Manual(Left { cause: "unreadable", reason: error.cause.clone(), advice }),
            before: error.span,
            after: error.span,
        }
    }
}

/// Updated pins give the next run a later start, from which it no longer sees the meanings that changed before.
fn reminder(start: Release, outcomes: &[FileOutcome]) -> Option<String> {
    let findings = || outcomes.iter().flat_map(|outcome| &outcome.findings);
    let is_pin = |finding: &Finding| [PINNED_RELEASE, RENAMED_DISTRIBUTION].contains(&finding.rule.as_str());
    let moves = findings().any(|it| it.status == Status::Fixed && is_pin(it));
    let leaves = findings().any(|it| it.status != Status::Fixed && it.impact == Impact::Behaviour);
    (moves && leaves).then(|| {
        format!("Once the pins are updated, give `--from {}` to see the changes of behaviour again.", start.short())
    })
}

fn capped(mut notes: Vec<String>, what: &str) -> Vec<String> {
    if notes.len() > MAX_NOTES + 1 {
        let rest = notes.split_off(MAX_NOTES);
        notes.push(format!("There are {} more {what}; a run on one folder names its own.", rest.len()));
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
        let file = |(id, file): (_, &SourceFile)| SourceFile { selected: selected.contains(&id), ..file.clone() };
        Self { whole, files: whole.files().iter().enumerate().map(file).collect() }
    }
}

impl Sources for Part<'_> {
    fn files(&self) -> &[SourceFile] {
        &self.files
    }

    fn read(&self, file: FileId) -> Result<String, Unreadable> {
        self.whole.read(file)
    }

    fn keeps_edits(&self) -> bool {
        self.whole.keeps_edits()
    }
}
