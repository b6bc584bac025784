//! Follows every entry point that can lead to a setting.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::analysis::Analysis;
use super::entry::{self, Entry, OutsideCallers};
use super::expansion::expand;
use super::site::{Site, SiteKey};
use super::summary::{Event, Kind};
use crate::base::sources::{At, FileId};
use crate::infer::value::InFile;

#[derive(Default)]
pub struct Processes<'p> {
    /// Each with all that it can do.
    pub followed: Vec<(Entry<'p>, Vec<Event<'p>>)>,
    /// Those that do too much to be followed.
    pub lost: Vec<Entry<'p>>,
    /// All that these can load. No setting there is shown to be safe.
    pub lost_files: FxHashSet<FileId>,
}

impl<'p> Processes<'p> {
    /// The project's own entry points, and one from outside for each place that they do not reach.
    pub fn reaching<'a>(
        analysis: &mut Analysis<'a, 'p>,
        places: &[At],
        sites: &BTreeMap<SiteKey, Site>,
    ) -> (Self, OutsideCallers<'a, 'p>) {
        let infer = analysis.infer;
        let mut processes = Self::default();
        for entry in entry::entries(infer, places.iter().map(|place| place.file)) {
            processes.follow(analysis, entry, places);
        }
        let outside = OutsideCallers {
            infer,
            entered: analysis.summaries.keys().copied().collect(),
        };
        let events = processes.followed.iter().flat_map(|(_, events)| events);
        let writes = events.filter(|event| matches!(event.kind, Kind::Setting(..)));
        let mut reached: FxHashSet<At> = writes.map(|event| event.at).collect();
        // A place that is no site leaves no event, so it is enough that the code around it is run.
        let calls: FxHashSet<At> = sites.keys().map(|key| key.call).collect();
        reached.extend(
            places
                .iter()
                .filter(|&place| !calls.contains(place) && outside.is_entered(*place)),
        );
        let mut tried = FxHashSet::default();
        for &At { file, span } in places.iter().filter(|place| !reached.contains(place)) {
            let function = infer
                .program
                .module(file)
                .and_then(|module| module.function_at(span));
            let function = function.map(|node| InFile { file, node });
            if tried.insert((file, function)) {
                processes.follow(analysis, Entry::Outside(file, function), places);
            }
        }
        (processes, outside)
    }

    fn follow(&mut self, analysis: &mut Analysis<'_, 'p>, entry: Entry<'p>, places: &[At]) {
        let program = analysis.infer.program;
        if !self.lost.is_empty() {
            let files = program.with_imports(entry.files());
            let mut open = places
                .iter()
                .filter(|place| !self.lost_files.contains(&place.file));
            if !open.any(|place| files.binary_search(&place.file).is_ok()) {
                return;
            }
        }
        match expand(analysis, &entry) {
            Some(events) => self.followed.push((entry, events)),
            None => {
                self.lost_files.extend(program.with_imports(entry.files()));
                self.lost.push(entry);
            }
        }
    }
}
