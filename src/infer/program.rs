//! A cluster: the files that imports connect, as one pass of the engine sees them.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::layout::NodeId;
use super::loads::{self, Load};
use super::project::Project;
use super::source::Source;
use crate::base::blame;
use crate::base::parallel;
use crate::base::sources::{At, FileId};
use crate::base::text::{Edit, Lines, Span};
use crate::semantic::module::Module;
use crate::syntax::ast::{Call, Few, Import};
use crate::syntax::cells;
use crate::syntax::ignores::Ignores;

/// It never changes: an edit gives a new one, which shares the other files with this one.
#[derive(Clone)]
pub struct Program<'a> {
    pub project: &'a Project<'a>,
    /// Sorted.
    pub files: Arc<[FileId]>,
    sources: FxHashMap<FileId, Arc<Source>>,
    importers: Arc<FxHashMap<FileId, Vec<FileId>>>,
    reaches_library: Arc<FxHashSet<FileId>>,
}

impl<'a> Program<'a> {
    /// `sources` hold all that any of them loads.
    pub fn new(project: &'a Project<'a>, sources: FxHashMap<FileId, Arc<Source>>) -> Self {
        let mut files: Vec<FileId> = sources.keys().copied().collect();
        files.sort_unstable();
        let mut importers: FxHashMap<FileId, Vec<FileId>> = FxHashMap::default();
        for &file in &files {
            for loaded in sources[&file].loads() {
                importers.entry(loaded).or_default().push(file);
            }
        }
        importers.values_mut().for_each(Vec::dedup);
        let naming: Vec<FileId> = files
            .iter()
            .copied()
            .filter(|file| sources[file].names_library)
            .collect();
        let mut program = Self {
            project,
            files: files.into(),
            sources,
            importers: importers.into(),
            reaches_library: Arc::default(),
        };
        program.reaches_library = Arc::new(program.with_importers(naming).into_iter().collect());
        program
    }

    /// Each file's edits are sorted.
    pub fn edited(&self, edits: &[(FileId, Vec<Edit>)]) -> Self {
        let edit = |(file, edits): &(FileId, Vec<Edit>)| {
            let source = self.source(*file)?;
            Some((
                *file,
                Arc::new(blame::on(*file, || source.edited(self.project, edits))),
            ))
        };
        let mut next = self.clone();
        next.sources
            .extend(parallel::map(edits, edit).into_iter().flatten());
        next
    }

    pub fn with_source(&self, file: FileId, source: Source) -> Self {
        let mut next = self.clone();
        next.sources.insert(file, source.into());
        next
    }

    pub fn source(&self, file: FileId) -> Option<&Source> {
        self.sources.get(&file).map(Arc::as_ref)
    }

    /// None for a file with a fault.
    pub fn module(&self, file: FileId) -> Option<&Module> {
        self.source(file)?.module.as_ref().ok()
    }

    pub fn modules(&self) -> impl Iterator<Item = (FileId, &Module)> {
        self.files
            .iter()
            .filter_map(|&file| Some((file, self.module(file)?)))
    }

    pub fn text(&self, file: FileId) -> &str {
        self.source(file).map_or("", Source::text)
    }

    pub fn ignores(&self, file: FileId) -> &Ignores {
        self.source(file).map_or(Ignores::NONE, Source::ignores)
    }

    pub fn is_selected(&self, file: FileId) -> bool {
        self.project.sources.files()[file].selected
    }

    /// The selected files that the library's values can reach: by an import, or as an argument from another file.
    pub fn checked_files(&self) -> impl Iterator<Item = FileId> {
        let is_checked = |&file: &FileId| self.reaches_library(file) || self.module(file).is_some();
        self.files
            .iter()
            .copied()
            .filter(|&file| self.is_selected(file))
            .filter(is_checked)
    }

    /// Whether a file names the library, or imports one that does.
    pub fn reaches_library(&self, file: FileId) -> bool {
        self.reaches_library.contains(&file)
    }

    /// Whether the file is a package's `__init__.py`.
    pub fn is_package(&self, file: FileId) -> bool {
        self.project.layout.is_package(file)
    }

    pub fn is_in_package(&self, file: FileId) -> bool {
        self.project.layout.is_in_package(file)
    }

    /// Whether a file imports a neighbour by its bare name, which works only where it is run as a script.
    pub fn needs_own_folder(&self, file: FileId) -> bool {
        let Some(module) = self.module(file) else {
            return false;
        };
        module.import_statements().any(|import| {
            let absolute = match &import.from {
                Some(from) => (from.level == 0).then_some(&from.dotted),
                None => import.names.first().map(|name| &name.dotted),
            };
            let first =
                absolute.and_then(|dotted| self.find_module(file, 0, dotted)?.first().copied());
            first.is_some_and(|node| self.project.layout.is_beside(node, file))
        })
    }

    /// Whether the project has tests that no import connects with these files.
    pub fn has_tests_elsewhere(&self) -> bool {
        self.files
            .iter()
            .filter(|&&file| self.project.is_collected(file))
            .count()
            < self.project.test_count
    }

    /// Those that load a file directly, or may.
    pub fn importers(&self, file: FileId) -> &[FileId] {
        self.importers.get(&file).map_or(&[], Vec::as_slice)
    }

    /// These files and all that import them, directly or not; sorted.
    pub fn with_importers(&self, files: impl IntoIterator<Item = FileId>) -> Vec<FileId> {
        closure(files, |file| self.importers(file).iter().copied())
    }

    /// These files and all that they import, directly or not; sorted.
    pub fn with_imports(&self, files: impl IntoIterator<Item = FileId>) -> Vec<FileId> {
        closure(files, |file| {
            self.source(file).into_iter().flat_map(Source::loads)
        })
    }

    /// The packages that an import goes through, ending with the module itself. None if it is outside the project.
    pub fn find_module(&self, file: FileId, level: usize, dotted: &str) -> Option<Few<NodeId>> {
        self.project
            .layout
            .find_dotted(&self.source(file)?.importer, level, dotted)
    }

    /// The files that a dotted name can mean from any folder.
    pub fn files_named(&self, dotted: &str) -> Vec<FileId> {
        self.project
            .layout
            .ending_in(dotted)
            .into_iter()
            .filter_map(|node| self.file_of(node))
            .collect()
    }

    pub fn file_of(&self, module: NodeId) -> Option<FileId> {
        self.project.layout.file(module)
    }

    pub fn loaded_by_import(&self, file: FileId, import: &Import) -> Vec<FileId> {
        match self.source(file) {
            Some(source) => loads::by_import(&self.project.layout, &source.importer, import),
            None => Vec::new(),
        }
    }

    /// `loader` is the last name of the callee.
    pub fn loaded_by_call(&self, file: FileId, loader: &str, call: &Call) -> Option<Load> {
        loads::by_call(
            &self.project.layout,
            &self.source(file)?.importer,
            self.module(file)?,
            loader,
            call,
        )
    }

    /// Where a place of the present text was before any edit.
    pub fn original(&self, at: At) -> Span {
        match self
            .source(at.file)
            .and_then(|source| source.history.as_ref())
        {
            Some(history) => history.revision.backward(at.span),
            None => at.span,
        }
    }

    /// The cell and the line of a place, in the file as it will be on disk.
    pub fn locate(&self, at: At) -> (Option<usize>, usize) {
        let Some(source) = self.source(at.file) else {
            return (None, 1);
        };
        let (text, offset) = match &source.history {
            Some(history) if !self.project.sources.keeps_edits() => {
                (&*history.original, self.original(at).start())
            }
            _ => (source.text(), at.span.start()),
        };
        cells::locate(text, source.lines.get_or_init(|| Lines::new(text)), offset)
    }
}

fn closure<I: Iterator<Item = FileId>>(
    start: impl IntoIterator<Item = FileId>,
    edges: impl Fn(FileId) -> I,
) -> Vec<FileId> {
    let mut pending: Vec<FileId> = start.into_iter().collect();
    let mut seen: FxHashSet<FileId> = pending.iter().copied().collect();
    while let Some(file) = pending.pop() {
        pending.extend(edges(file).filter(|&next| seen.insert(next)));
    }
    let mut files: Vec<FileId> = seen.into_iter().collect();
    files.sort_unstable();
    files
}
