//! Makes one recording of the journals that the hook has kept in each process.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::format::{
    End, FORMAT, Failure, Limits, Outcome, Recording, Site, Source, Subject, Test,
};

/// One line of a journal.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Entry {
    Release(String),
    Test {
        id: String,
        outcome: Outcome,
        failure: Option<Failure>,
    },
    Failure(Failure),
    Stopped {
        program: String,
        calls: u64,
    },
    /// Whether the replays begin or have ended.
    Replaying(bool),
    Subject(Subject),
    Skipped(usize),
    Source(Source),
    /// An exception in the hook itself.
    Fault(String),
}

pub struct Journals {
    pub recording: Recording,
    pub faults: Vec<String>,
}

impl Journals {
    pub fn new(library: &str, limits: Limits, end: End) -> Self {
        let recording = Recording {
            format: FORMAT,
            library: library.into(),
            release: None,
            limits,
            end,
            failure: None,
            stop_points: BTreeMap::new(),
            subjects: Vec::new(),
            skipped_subjects: 0,
            tests: BTreeMap::new(),
            sources: Vec::new(),
            data: BTreeMap::new(),
        };
        Self {
            recording,
            faults: Vec::new(),
        }
    }

    pub fn add(&mut self, journal: &[u8]) {
        let mut is_replaying = false;
        // A process that was killed may have left half a line.
        for line in journal
            .split_inclusive(|&byte| byte == b'\n')
            .filter(|line| line.ends_with(b"\n"))
        {
            match serde_json::from_slice(line) {
                Ok(Entry::Replaying(has_begun)) => is_replaying = has_begun,
                Ok(entry) => self.add_entry(entry),
                Err(error) => self.add_entry(Entry::Fault(format!(
                    "an entry of its journal is malformed: {error}"
                ))),
            }
        }
        if is_replaying {
            self.add_entry(Entry::Fault(
                "a process ended before all of its calls were replayed".into(),
            ));
            if self.recording.end.is_failure() && self.recording.failure.is_none() {
                self.recording.end = End::Lost;
            }
        }
    }

    fn add_entry(&mut self, entry: Entry) {
        let recording = &mut self.recording;
        match entry {
            Entry::Release(release) => recording.release = Some(release),
            Entry::Test {
                id,
                outcome,
                failure,
            } => {
                let test = recording.tests.entry(id).or_insert(Test {
                    outcome: Outcome::Started,
                    failure: None,
                });
                if outcome > test.outcome {
                    *test = Test { outcome, failure };
                }
            }
            Entry::Failure(failure) => recording.failure = Some(failure),
            Entry::Stopped { program, calls } => {
                let point = recording.stop_points.entry(program).or_default();
                *point = calls.max(*point);
            }
            Entry::Subject(subject) => recording.subjects.push(subject),
            Entry::Skipped(count) => recording.skipped_subjects += count,
            Entry::Source(source) => add_source(&mut recording.sources, source),
            Entry::Fault(fault) if !self.faults.contains(&fault) => self.faults.push(fault),
            Entry::Fault(_) | Entry::Replaying(_) => {}
        }
    }
}

/// Several processes, or several imports, may have run one file.
fn add_source(sources: &mut Vec<Source>, mut source: Source) {
    if let Some(known) = sources
        .iter()
        .position(|known| known.path == source.path && known.text == source.text)
    {
        source.sites.append(&mut sources.remove(known).sites);
    }
    let mut merged = BTreeMap::new();
    for mut site in source.sites {
        let empty = Site {
            start: site.start,
            end: site.end,
            seen: Default::default(),
        };
        merged
            .entry((site.start, site.end))
            .or_insert(empty)
            .seen
            .append(&mut site.seen);
    }
    source.sites = merged.into_values().collect();
    sources.push(source);
}
