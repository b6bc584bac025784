//! Splits a project into clusters: the files that imports connect. Only a few are in memory at a time.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::base::parallel;
use crate::base::sources::FileId;
use crate::infer::program::Program;
use crate::infer::project::Project;
use crate::infer::source::Source;

pub struct Discovery<'a> {
    project: &'a Project<'a>,
    /// The files that are parsed, and in no cluster yet.
    parsed: FxHashMap<FileId, Arc<Source>>,
    /// Of the files that were parsed so far.
    importers: FxHashMap<FileId, Vec<FileId>>,
    is_clustered: Vec<bool>,
}

impl<'a> Discovery<'a> {
    pub fn new(project: &'a Project<'a>) -> Self {
        let is_clustered = vec![false; project.sources.files().len()];
        let mut discovery = Self {
            project,
            parsed: FxHashMap::default(),
            importers: FxHashMap::default(),
            is_clustered,
        };
        discovery.parse(project.wildcards().to_vec());
        discovery
    }

    /// The clusters of these files that no earlier call has given.
    pub fn clusters(&mut self, seeds: &[FileId]) -> Vec<Program<'a>> {
        self.parse(
            seeds
                .iter()
                .flat_map(|&seed| self.with_possible_importers(seed))
                .collect(),
        );
        let mut clusters = Vec::new();
        for &seed in seeds {
            if !self.is_clustered[seed] {
                clusters.push(self.cluster(seed));
            }
        }
        clusters
    }

    fn with_possible_importers(&self, file: FileId) -> impl Iterator<Item = FileId> + use<'a> {
        self.project
            .possible_importers(file)
            .iter()
            .copied()
            .chain([file])
    }

    fn cluster(&mut self, seed: FileId) -> Program<'a> {
        let mut members = FxHashMap::default();
        let mut frontier = vec![seed];
        while !frontier.is_empty() {
            self.parse(
                frontier
                    .iter()
                    .flat_map(|&file| self.with_possible_importers(file))
                    .collect(),
            );
            let mut next = Vec::new();
            for file in frontier {
                let Some(source) = self.parsed.remove(&file) else {
                    continue;
                };
                self.is_clustered[file] = true;
                next.extend(source.loads());
                next.extend(self.importers.remove(&file).unwrap_or_default());
                members.insert(file, source);
            }
            next.retain(|&file| !self.is_clustered[file]);
            frontier = next;
        }
        Program::new(self.project, members)
    }

    fn parse(&mut self, mut files: Vec<FileId>) {
        files.retain(|file| !self.is_clustered[*file] && !self.parsed.contains_key(file));
        files.sort_unstable();
        files.dedup();
        for (file, source) in load(self.project, &files) {
            for loaded in source.loads() {
                self.importers.entry(loaded).or_default().push(file);
            }
            self.parsed.insert(file, source);
        }
    }
}

pub fn load(project: &Project, files: &[FileId]) -> FxHashMap<FileId, Arc<Source>> {
    let load = |&file: &FileId| (file, Arc::new(Source::load(project, file)));
    parallel::map(files, load).into_iter().collect()
}
