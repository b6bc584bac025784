//! A project in which some files have other texts, and some are added.

use rustc_hash::FxHashMap;

use super::program::Program;
use crate::base::observations::Observations;
use crate::base::sources::{FileId, Packaging, SourceFile, Sources, Unreadable};

pub struct Overlay<'a> {
    project: &'a dyn Sources,
    files: Vec<SourceFile>,
    texts: FxHashMap<FileId, String>,
}

impl<'a> Overlay<'a> {
    pub fn new(project: &'a dyn Sources) -> Self {
        Self {
            project,
            files: project.files().to_vec(),
            texts: FxHashMap::default(),
        }
    }

    /// Selects a program, in place of the file that has its path.
    pub fn add(&mut self, program: &Program) -> FileId {
        let id = self
            .files
            .iter()
            .position(|file| file.path == program.file.path)
            .unwrap_or(self.files.len());
        self.files
            .splice(id..self.files.len().min(id + 1), [program.file.clone()]);
        self.texts.insert(id, program.text.clone());
        id
    }

    /// From now on the file has this text, and is only read.
    pub fn settle(&mut self, file: FileId, text: String) {
        self.files[file].selected = false;
        self.texts.insert(file, text);
    }

    pub fn select_none(&mut self) {
        for file in &mut self.files {
            file.selected = false;
        }
    }
}

impl Sources for Overlay<'_> {
    fn files(&self) -> &[SourceFile] {
        &self.files
    }

    fn read(&self, file: FileId) -> Result<String, Unreadable> {
        self.texts
            .get(&file)
            .map_or_else(|| self.project.read(file), |text| Ok(text.clone()))
    }

    fn packaging(&self) -> &[Packaging] {
        self.project.packaging()
    }

    fn observations(&self, file: FileId) -> Option<&Observations> {
        if self.texts.contains_key(&file) {
            return None;
        }
        self.project.observations(file)
    }

    fn keeps_edits(&self) -> bool {
        self.project.keeps_edits()
    }
}
