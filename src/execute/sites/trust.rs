//! Carries the sites of one file from its recorded text over to its present one.

use std::collections::{BTreeMap, BTreeSet};

use super::units::{Unit, Units, units};
use crate::base::observations::{Observations, Observed, new_spans};
use crate::base::revision::Revision;
use crate::base::text::{Edit, Lines, Span, apply};
use crate::execute::recording::format::{Position, Seen, Source};

pub struct Carrier<'r> {
    pub recorded_text: &'r str,
    pub recorded_sites: Observations,
    recorded: Units,
    present: Units,
    present_lines: Lines,
    /// For each unit that is not trusted yet, its sites in its recorded code.
    open: BTreeMap<String, Observations>,
    /// In the present text.
    pub trusted: Observations,
    pub trusted_count: usize,
}

/// What one migration of the recorded text would do.
pub struct Migration<'o> {
    pub edits: &'o [Edit],
    /// Those of the edits that give an expression another value, as `float(x)` does.
    pub conversions: Vec<&'o Edit>,
}

impl<'r> Carrier<'r> {
    /// It trusts the units that are unchanged. None if a text is not valid Python.
    pub fn new(source: &'r Source, present_text: &str) -> Option<Self> {
        let recorded = units(&source.text)?;
        let recorded_sites = sites(source);
        let mut carrier = Self {
            recorded_text: &source.text,
            open: by_unit(&recorded_sites, &recorded),
            recorded_sites,
            recorded,
            present: units(present_text)?,
            present_lines: Lines::new(present_text),
            trusted: Observations::default(),
            trusted_count: 0,
        };
        for name in carrier.open_names() {
            carrier.trust_if_explained(&name, &name, &[], &[]);
        }
        Some(carrier)
    }

    pub fn is_done(&self) -> bool {
        self.open.is_empty()
    }

    /// The units that are not trusted and still exist, each with its first line.
    pub fn edited(&self) -> Vec<(&str, usize)> {
        let mut edited = Vec::new();
        for name in self.open.keys() {
            let Some(unit) = self.present.get(name) else {
                continue;
            };
            edited.push((name.as_str(), self.present_lines.line(unit.start())));
        }
        edited.sort_by_key(|(_, line)| *line);
        edited
    }

    /// Trusts the units that differ only by edits of this migration.
    pub fn allow(&mut self, migration: &Migration) {
        let Some(migrated) = units(&apply(self.recorded_text, migration.edits)) else {
            return;
        };
        let revision = Revision::new(self.recorded_text.len(), migration.edits);
        for name in self.open_names() {
            let Some(old) = self.recorded.get(&name) else {
                continue;
            };
            // A fix may rename a method.
            let start = revision.forward(Span::at(old.start())).start();
            let renamed = || migrated.iter().find(|(_, unit)| unit.has(start));
            let Some((new_name, new)) = migrated.get_key_value(&name).or_else(renamed) else {
                continue;
            };
            let edits = edits_of_unit(migration.edits, old, new);
            let converted: Vec<Span> = migration
                .conversions
                .iter()
                .map(|edit| old.part(edit.span))
                .collect();
            self.trust_if_explained(&name, new_name, &edits, &converted);
        }
    }

    fn open_names(&self) -> Vec<String> {
        self.open.keys().cloned().collect()
    }

    fn trust_if_explained(
        &mut self,
        name: &str,
        new_name: &str,
        edits: &[Edit],
        converted: &[Span],
    ) -> Option<()> {
        let (old, present) = (self.recorded.get(name)?, self.present.get(new_name)?);
        let made = edits_made(&old.code, &present.code, edits)?;
        let mut sites = self.open.remove(name)?;
        self.trusted_count += sites.iter().count();
        for edit in made.iter().filter(|edit| converted.contains(&edit.span)) {
            sites.forget(edit.span);
        }
        for (part, seen) in sites.edited(&old.code, &made).iter() {
            if let Some(span) = present.in_file(part) {
                self.trusted.add(span, seen);
            }
        }
        Some(())
    }
}

/// Edits of a file, as edits of one unit's code.
fn edits_of_unit(edits: &[Edit], old: &Unit, new: &Unit) -> Vec<Edit> {
    let mut own = Vec::new();
    for (edit, new_span) in edits.iter().zip(new_spans(edits)) {
        let (span, text) = (old.part(edit.span), new.part(new_span).of(&new.code));
        if span.of(&old.code) != text {
            own.push(Edit::replace(span, text));
        }
    }
    own
}

/// Those of the edits that turn `old` into `present`, since a user may have taken only some. None if no choice does.
fn edits_made(old: &str, present: &str, edits: &[Edit]) -> Option<Vec<Edit>> {
    let next_start = |index: usize| edits.get(index).map_or(old.len(), |edit| edit.span.start());
    let mut rest = present.strip_prefix(old.get(..next_start(0))?)?;
    let mut made = Vec::new();
    for (index, edit) in edits.iter().enumerate() {
        let kept = old.get(edit.span.end()..next_start(index + 1))?;
        let after = |text: &str| rest.strip_prefix(text)?.strip_prefix(kept);
        // Where both texts fit, one is the start of the other, and the longer one explains more.
        rest = match (after(&edit.text), after(edit.span.of(old))) {
            (Some(with), without) if without.is_none_or(|without| with.len() < without.len()) => {
                made.push(edit.clone());
                with
            }
            (_, without) => without?,
        };
    }
    rest.is_empty().then_some(made)
}

fn sites(source: &Source) -> Observations {
    let mut starts = vec![0];
    starts.extend(source.text.match_indices('\n').map(|(at, _)| at + 1));
    let offset = |(line, column): Position| starts.get(line.checked_sub(1)?)?.checked_add(column);
    let mut sites = Observations::default();
    for site in &source.sites {
        let Some((start, end)) = offset(site.start).zip(offset(site.end)) else {
            continue;
        };
        let span = Span::new(start, end);
        let seen: BTreeSet<Observed> = site.seen.iter().map(observed).collect();
        if !span.of(&source.text).is_empty() && !seen.is_empty() {
            sites.add(span, &seen);
        }
    }
    sites
}

fn by_unit(sites: &Observations, units: &Units) -> BTreeMap<String, Observations> {
    let mut by_unit: BTreeMap<String, Observations> = BTreeMap::new();
    for (span, seen) in sites.iter() {
        if let Some((name, unit)) = units.iter().find(|(_, unit)| unit.has(span.start())) {
            by_unit
                .entry(name.clone())
                .or_default()
                .add(unit.part(span), seen);
        }
    }
    by_unit
}

fn observed(seen: &Seen) -> Observed {
    let dtype = Some(seen.dtype.clone()).filter(|dtype| !dtype.is_empty());
    Observed {
        class: seen.class.clone(),
        bases: seen.bases.clone(),
        dtype,
    }
}
