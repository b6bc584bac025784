//! Makes the pins follow a run's fixes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::formats;
use super::left::NewEntries;
use super::outcome::{self, Approve};
use super::pin::{Pin, Subject};
use super::pin_file::PinFile;
use super::scopes::{Scopes, is_own_scope};
use super::target::Target;
use super::update::{Fault, Update};
use super::{companion, compatible};
use crate::base::release::Release;
use crate::base::sources::{FileId, Sources, is_prose};
use crate::base::text::apply;
use crate::pack::plan::Plan;
use crate::pack::rule::{Impact, UNREADABLE_FILE};
use crate::rules::finding::{FileOutcome, Finding, Left, Status};
use crate::syntax::parse::SyntaxError;

pub struct Upgrade<'a> {
    pub plan: &'a Plan<'a>,
    pub target: &'a Target,
    pub files: &'a [PinFile],
    pub scopes: &'a Scopes<'a>,
    pub sources: &'a dyn Sources,
}

#[derive(Default)]
pub struct Upgraded<'a> {
    /// A sentence for each pin outside PATH that the fixes leave behind.
    pub outside: Vec<String>,
    /// The scopes in which a pin of the library has moved.
    pub moved: BTreeMap<&'a Path, Moved>,
    /// A pin of the library is left for a person to move.
    pub leaves_pins: bool,
}

#[derive(Default)]
pub struct Moved {
    files: BTreeSet<FileId>,
    /// The highest lower bound that the pins now have.
    bound: Option<Release>,
}

impl<'a> Upgrade<'a> {
    /// Adds the findings and edits of the pins to those of the code.
    pub fn run(&self, outcomes: &mut Vec<FileOutcome>, approve: Approve) -> Upgraded<'a> {
        let floors = self.floors(outcomes);
        let mut upgraded = Upgraded::default();
        for file in self.files {
            let floor = floors.get(file.scope.path.as_path()).copied();
            if file.source.selected {
                self.update(file, floor, outcomes, approve, &mut upgraded);
            } else if floor.is_some() {
                for (pin, fault) in self.faults(file, floor) {
                    let place = file.place(pin);
                    upgraded.outside.push(format!(
                        "{place} is outside PATH or excluded, and needs `{}`.",
                        fault.wanted
                    ));
                }
            }
        }
        upgraded
    }

    /// What `run` would find, each with whether it would be fixed.
    pub fn survey(&self, outcomes: &[FileOutcome]) -> Vec<(Impact, bool)> {
        let floors = self.floors(outcomes);
        let mut found = Vec::new();
        for file in self.files.iter().filter(|file| file.source.selected) {
            let faults = self.faults(file, floors.get(file.scope.path.as_path()).copied());
            found.extend(
                faults
                    .iter()
                    .map(|(_, fault)| (fault.impact, fault.fix.is_ok())),
            );
            if file.found.is_err() && self.plan.reports(UNREADABLE_FILE) {
                found.push((Impact::Unchecked, false));
            }
        }
        found
    }

    fn update(
        &self,
        file: &'a PinFile,
        floor: Option<Release>,
        outcomes: &mut Vec<FileOutcome>,
        approve: Approve,
        upgraded: &mut Upgraded<'a>,
    ) {
        let faults = self.faults(file, floor);
        let unread = file
            .found
            .as_ref()
            .err()
            .filter(|_| self.plan.reports(UNREADABLE_FILE));
        if faults.is_empty() && unread.is_none() {
            return;
        }
        let Some(outcome) = outcome::of_file(outcomes, file.id, &file.text) else {
            return;
        };
        outcome
            .findings
            .extend(unread.map(|error| self.unread(error)));
        let mut has_moved = false;
        for (pin, fault) in faults {
            let (status, edits) = match fault.fix {
                Ok(edits) => (Status::Fixed, edits),
                Err(left) => (Status::Manual(left), Vec::new()),
            };
            let api = match &pin.subject {
                Subject::Library { .. } => self.plan.pack.library.clone(),
                Subject::Companion(name) => name.clone(),
            };

            let finding = Finding {
                fix: edits.clone(),
                ..Finding::new(
                    fault.rule,
                    &api,
                    fault.message,
                    fault.impact,
                    status,
                    pin.span,
                )
            };
            let is_fixed = outcome::add(outcome, finding, &edits, approve);
            if matches!(pin.subject, Subject::Library { .. }) {
                has_moved |= is_fixed;
                upgraded.leaves_pins |= !is_fixed;
            }
        }
        if has_moved {
            let moved = upgraded.moved.entry(&file.scope.path).or_default();
            moved.files.insert(file.id);
            moved.bound = moved
                .bound
                .max(self.highest_bound(file, &apply(&outcome.text, &outcome.edits)));
        }
    }

    fn faults(&self, file: &'a PinFile, floor: Option<Release>) -> Vec<(&'a Pin, Fault)> {
        let update = Update {
            plan: self.plan,
            target: self.target,
            text: &file.text,
            pins: file.pins(),
            floor,
        };
        let mut faults = Vec::new();
        for pin in file.pins() {
            let fault = match &pin.subject {
                Subject::Library { .. } => compatible::fault(&update, pin),
                Subject::Companion(name) => {
                    let is_beside_library = || {
                        *file
                            .installs_library
                            .get_or_init(|| self.installs_library(file))
                    };
                    companion::fault(pin, name, self.plan).filter(|_| is_beside_library())
                }
            };
            faults.extend(
                fault
                    .filter(|fault| self.plan.reports(fault.rule))
                    .map(|fault| (pin, fault)),
            );
        }
        faults
    }

    /// Whether the library goes into the environment that the file describes.
    fn installs_library(&self, file: &PinFile) -> bool {
        if file.library_pins().next().is_some() {
            return true;
        }
        if file.kind.runs_commands() && !file.text.contains("requirements") {
            return false;
        }
        if self.scopes.has_pins(&file.scope.path) {
            return true;
        }
        let uses_library = |id| {
            self.sources
                .read(id)
                .is_ok_and(|text| text.contains(&self.plan.pack.library))
        };
        let mut code = self.sources.files().iter().enumerate();
        code.any(|(id, source)| {
            source.path.starts_with(&file.scope.path) && !is_prose(&source.path) && uses_library(id)
        })
    }

    fn highest_bound(&self, file: &PinFile, edited: &str) -> Option<Release> {
        let pins = formats::pins(file.kind, edited, self.plan.pack).ok()?;
        let of_library = pins
            .iter()
            .filter(|pin| matches!(pin.subject, Subject::Library { .. }));
        let bound = of_library
            .filter_map(Pin::lower_bound)
            .map(|bound| bound.release())
            .max()?;
        Some(
            self.plan
                .pack
                .index
                .releases()
                .nearest(bound)
                .unwrap_or(bound),
        )
    }

    /// For each scope, the oldest release that has all that was written into its code.
    fn floors(&self, outcomes: &[FileOutcome]) -> BTreeMap<&'a Path, Release> {
        let mut floors = BTreeMap::new();
        let mut of_rules = FxHashMap::default();
        for outcome in outcomes {
            let mut needed = self.plan.pack.index.releases().oldest();
            for fix in outcome
                .findings
                .iter()
                .filter(|finding| finding.status == Status::Fixed)
            {
                let of_rule = || {
                    self.plan
                        .pack
                        .rule(&fix.rule)
                        .map(|rule| rule.floor(&self.plan.pack.index, self.plan.to))
                };
                needed = needed.max(
                    of_rules
                        .entry(&fix.rule)
                        .or_insert_with(of_rule)
                        .unwrap_or(needed),
                );
            }
            if needed == self.plan.pack.index.releases().oldest() {
                continue;
            }
            // An import with a fallback also runs on releases that lack the new name.
            let needed = needed.min(self.plan.compatible.unwrap_or(self.target.release()));
            let Some(file) = self.sources.files().get(outcome.file) else {
                continue;
            };
            for (scope, start) in self.scopes.around(&file.path) {
                let floor = floors.entry(scope).or_insert(needed);
                *floor = needed.max(*floor);
                if start.is_some() || self.plan.from.is_some() && !is_own_scope(scope, &file.path) {
                    break;
                }
            }
        }
        floors
    }

    /// For each folder, the rules to list there so that the moved pins hide none of these findings.
    pub fn entries(
        &self,
        upgraded: &Upgraded,
        left: &[(FileId, &Finding)],
    ) -> BTreeMap<PathBuf, NewEntries> {
        let mut entries: BTreeMap<PathBuf, NewEntries> = BTreeMap::new();
        for &(file, finding) in left {
            let Some(path) = self.sources.files().get(file).map(|file| &file.path) else {
                continue;
            };
            let Some((scope, moved)) = self.next_start(upgraded, path) else {
                continue;
            };
            let start = self.scopes.start(path);
            let Some(from) = start.earliest() else {
                continue;
            };
            let change = self
                .plan
                .pack
                .rule(&finding.rule)
                .map(|rule| rule.change.release());
            let is_hidden = moved.bound > Some(from) && moved.bound >= change;
            let is_listed = start
                .left
                .get(&finding.rule)
                .is_some_and(|listed| *listed <= from);
            if !is_hidden || is_listed {
                continue;
            }
            let folder = if is_own_scope(scope, path) {
                scope.parent().unwrap_or(scope)
            } else {
                scope
            };
            let new = entries.entry(folder.into()).or_default();
            let listed = new.rules.entry(finding.rule.clone()).or_insert(from);
            *listed = from.min(*listed);
            new.pin_files.extend(&moved.files);
        }
        entries
    }

    /// The scope that will give the code at `path` its start, if its pins have moved.
    pub fn next_start<'u>(
        &self,
        upgraded: &'u Upgraded,
        path: &Path,
    ) -> Option<(&'a Path, &'u Moved)> {
        for (scope, start) in self.scopes.around(path) {
            match upgraded.moved.get(scope) {
                Some(moved) if moved.bound.is_some() => return Some((scope, moved)),
                _ if start.is_some() => return None,
                _ => {}
            }
        }
        None
    }

    fn unread(&self, error: &SyntaxError) -> Finding {
        let advice = "Correct the file, or leave it out with --exclude.".into();
        let status = Status::Manual(Left {
            cause: "unreadable",
            reason: error.cause.clone(),
            advice,
        });
        let message = "the pins in this file could not be checked";
        Finding::new(
            UNREADABLE_FILE,
            &self.plan.pack.library,
            message,
            Impact::Unchecked,
            status,
            error.span,
        )
    }
}
