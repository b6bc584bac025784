//! All file I/O: walking, decoding, writing and undo.

pub mod access;
pub mod atomic;
mod attributes;
pub mod change;
pub mod codec;
pub mod config;
pub mod digest;
pub mod distribution;
pub mod document;
pub mod error;
mod exclude;
mod foreign;
pub mod git;
mod globs;
mod ignored;
mod library_copy;
mod listing;
pub mod lock;
pub mod notebook;
pub mod pack_folder;
pub mod paths;
mod plain_text;
mod record;
pub mod report_file;
pub mod restore;
pub mod root;
mod start_file;
pub mod undo;
mod unfinished;
pub mod walk;
pub mod write;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use self::access::Audience;
use self::attributes::Conversions;
use self::change::Change;
use self::config::Config;
use self::document::Document;
use self::error::Error;
use self::exclude::Exclusions;
use self::listing::Listing;
use self::lock::Lock;
use self::paths::WorkingDirectory;
use self::plain_text::PlainText;
use self::root::Target;
use self::write::Attempt;
use crate::base::memo::Memo;
use crate::base::observations::Observations;
use crate::base::release::Release;
use crate::base::sources::{
    FileId, Packaging, SourceFile, Sources, Unreadable, is_notebook, is_prose,
};
use crate::manifests::kind::{self, Kind, SCRIPT_HEADER};
use crate::manifests::{PinFile, Scope, outcome, packaging};
use crate::pack::Pack;
use crate::rules::finding::{FileOutcome, Left};
use crate::syntax::lexical::mentions;

/// The files of one run.
pub struct Project {
    is_rewritten: bool,
    /// The Python files, then those that only hold pins.
    files: Vec<SourceFile>,
    python_count: usize,
    packaging: OnceLock<Vec<Packaging>>,
    /// The Markdown and reStructuredText in PATH, until it is included.
    documents: BTreeSet<PathBuf>,
    working: WorkingDirectory,
    /// The folder that a patch applies in.
    patch_base: PathBuf,
    /// The folder that keeps the record of a run.
    root: PathBuf,
    /// The folders in PATH that keep records too.
    recorded: Vec<PathBuf>,
    /// The Python files in PATH that only `.gitignore` keeps from being selected.
    ignored: Vec<PathBuf>,
    conversions: OnceLock<Conversions>,
    /// The code of notebooks, by their names. Many steps read it, and each reading parses every cell.
    notebooks: Memo<Result<String, Unreadable>>,
    /// From `--recording`. It is set once the files have their final ids.
    pub observations: BTreeMap<FileId, Observations>,
    /// Parts of PATH that could not be listed.
    pub errors: Vec<Error>,
    pub warnings: Vec<Error>,
}

impl Project {
    pub fn open(
        paths: &[PathBuf],
        exclude: &[String],
        config: &Config,
        is_rewritten: bool,
    ) -> Result<Self, Error> {
        let working = WorkingDirectory::current()?;
        let targets = paths
            .iter()
            .map(|path| Target::of(path))
            .collect::<Result<Vec<_>, _>>()?;
        let folders = || targets.iter().map(Target::folder);
        let apart = || {
            Error::new(
                "the paths lie on different drives",
                "run msmigrate once for each drive",
            )
        };
        let common = paths::common_folder(folders()).ok_or_else(apart)?;
        let patch_base = if common.starts_with(working.path()) {
            working.path()
        } else {
            common
        };
        let root =
            paths::common_folder(folders().map(|folder| root::project_root(folder, &working)))
                .ok_or_else(apart)?;
        let listing = Listing::new(
            &targets,
            &Exclusions::new(exclude, config, &working)?,
            &working,
        );
        let (pins, python): (Vec<_>, Vec<_>) = listing
            .sources(&working)
            .into_iter()
            .partition(|file| kind::is_only_pins(&file.path));
        Ok(Self {
            python_count: python.len(),
            packaging: OnceLock::new(),
            files: python.into_iter().chain(pins).collect(),
            patch_base: patch_base.into(),
            root: root.into(),
            documents: listing.documents,
            recorded: listing.recorded,
            ignored: listing.ignored,
            conversions: OnceLock::new(),
            notebooks: Memo::default(),
            observations: BTreeMap::new(),
            errors: listing.errors.into_iter().collect(),
            warnings: listing.warnings.into_iter().collect(),
            working,
            is_rewritten,
        })
    }

    /// Makes the documents in PATH sources too. Changes the files' ids.
    pub fn include_documents(&mut self) {
        let pins = self.files.split_off(self.python_count);
        let mut documents = std::mem::take(&mut self.documents);
        for named in &self.files {
            documents.remove(&named.path);
        }
        for path in documents {
            self.files.push(SourceFile {
                display: self.working.name(&path),
                path,
                selected: true,
            });
        }
        self.files.sort_by(|one, other| one.path.cmp(&other.path));
        self.python_count = self.files.len();
        self.files.extend(pins);
    }

    /// Forgets the files of each copy of the library, which the pack describes better. Changes the files' ids.
    pub fn leave_out_library(&mut self, pack: &Pack) {
        for folder in library_copy::folders(self.files(), pack) {
            if self
                .files
                .iter()
                .any(|file| file.selected && file.path.starts_with(&folder))
            {
                self.warnings.push(Error::new(
                    format!(
                        "`{}` is a copy of {} itself, so it is left alone",
                        self.working.name(&folder),
                        pack.name
                    ),
                    "replace it with the new release; --exclude silences this",
                ));
            }
            self.python_count -= self
                .files()
                .iter()
                .filter(|file| file.path.starts_with(&folder))
                .count();
            self.files.retain(|file| !file.path.starts_with(&folder));
            self.ignored.retain(|file| !file.starts_with(&folder));
        }
    }

    /// Says so if a file that git ignores uses the library, since the project may run it.
    pub fn warn_of_ignored(&mut self, pack: &Pack) {
        let is_selected = |path: &Path| {
            self.files
                .iter()
                .any(|file| file.selected && file.path == path)
        };
        let uses_library = |path: &Path| {
            Document::read(path).is_ok_and(|document| mentions(&document.text, &pack.library))
        };
        if let Some(first) = self
            .ignored
            .iter()
            .find(|path| uses_library(path) && !is_selected(path))
        {
            self.warnings.push(Error::new(
                format!(
                    "files that .gitignore matches were not checked, and `{}` uses {}",
                    self.working.name(first),
                    pack.name
                ),
                "name such a file or its folder as a PATH to migrate it; --exclude silences this",
            ));
        }
    }

    /// Every file that an outcome can be about.
    pub fn all_files(&self) -> &[SourceFile] {
        &self.files
    }

    /// The pin files in PATH, and those that speak for a file in it.
    pub fn pin_files(&self, pack: &Pack) -> Vec<PinFile> {
        let mut folders = FxHashSet::default();
        for file in self.files.iter().filter(|file| file.selected) {
            for folder in file.path.ancestors().skip(1) {
                // The folders above a known one are known too.
                if !folders.insert(folder.as_os_str()) {
                    break;
                }
            }
        }
        let read = |(id, file): (FileId, &SourceFile)| {
            let kind = pin_kind(file)?;
            let path = kind.scope(&file.path, root::is_marked);
            if path != file.path && !folders.contains(path.as_os_str()) {
                return None;
            }
            let scope = Scope {
                path: path.into(),
                is_top: !kind.runs_commands() && root::is_marked(path),
            };
            Some(PinFile::new(
                id,
                file.clone(),
                kind,
                scope,
                self.read(id),
                pack,
            ))
        };
        self.files.par_iter().enumerate().filter_map(read).collect()
    }

    /// The file in `folder` that takes what a run leaves. It need not exist.
    pub fn configuration_in(&mut self, folder: &Path) -> FileId {
        let path = config::left::file_in(folder, &self.working);
        if let Some(id) = self.files.iter().position(|file| file.path == path) {
            return id;
        }
        let selected = folder.starts_with(&self.root)
            && folder.starts_with(&self.patch_base)
            && !path.is_symlink();
        self.files.push(SourceFile {
            display: self.working.name(&path),
            path,
            selected,
        });
        self.files.len() - 1
    }

    /// Adds the edit that lists these rules in a configuration. False if the file does not take it.
    pub fn list_left(
        &self,
        file: FileId,
        rules: &BTreeMap<String, Release>,
        outcomes: &mut Vec<FileOutcome>,
    ) -> bool {
        let SourceFile {
            path,
            selected: true,
            ..
        } = &self.files[file]
        else {
            return false;
        };
        let Ok(PlainText { text, .. }) = PlainText::read(path) else {
            return false;
        };
        let Some(edit) = config::left::edit(path, &text, rules) else {
            return false;
        };
        outcome::of_file(outcomes, file, &text).is_some_and(|outcome| outcome.add_edits(&[edit]))
    }

    /// The name of the folder that a patch applies in.
    pub fn patch_base(&self) -> String {
        self.working.name(&self.patch_base)
    }

    /// The bytes that an outcome's edits give, or the reason why they cannot be made. None if it has no edits.
    pub fn prepare(&self, outcome: &FileOutcome) -> Result<Option<Change>, Left> {
        if outcome.edits.is_empty() {
            return Ok(None);
        }
        let prepare = if self.is_python(outcome.file) {
            Change::prepare
        } else {
            plain_text::prepare
        };
        let mut change = prepare(&self.files[outcome.file].path, &self.patch_base, outcome)?;
        change.conversion = self
            .conversions()
            .get(&change.name)
            .cloned()
            .unwrap_or_default();
        Ok((change.before != change.after).then_some(change))
    }

    /// Python has rules of its own for its encoding.
    fn is_python(&self, file: FileId) -> bool {
        file < self.python_count && !is_prose(&self.files[file].path)
    }

    fn conversions(&self) -> &Conversions {
        self.conversions.get_or_init(|| {
            let mut names = Vec::new();
            for file in self.files.iter().filter(|file| file.selected) {
                names.extend(
                    file.path
                        .strip_prefix(&self.patch_base)
                        .map(paths::with_slashes),
                );
            }
            attributes::conversions(&self.patch_base, &names)
        })
    }

    /// Who may read output that quotes these files, and is kept like the project.
    pub fn audience(&self, files: impl Iterator<Item = FileId>) -> Audience {
        Audience::of_copy(
            files.map(|file| self.files[file].path.as_path()),
            &self.root,
        )
    }

    /// Where the lines of a notebook's cells stand in the file as it is now.
    pub fn file_lines(&self, file: FileId) -> notebook::FileLines {
        let path = &self.files[file].path;
        if !is_notebook(path) {
            return notebook::FileLines::new();
        }
        document::file_lines(path).unwrap_or_default()
    }

    /// Makes later reads see what the run has written.
    pub fn forget_texts(&mut self) {
        if self.is_rewritten {
            self.notebooks = Memo::default();
        }
    }

    /// Makes this the only command that changes the project, and clears up after one that was killed.
    pub fn claim(&mut self, on_waiting: &dyn Fn()) -> Result<Lock, Error> {
        let lock = Lock::wait_for(&self.root, on_waiting);
        self.warnings
            .extend(unfinished::take_back(&self.root, &self.working)?);
        Ok(lock)
    }

    /// Fails if a run has left the project half migrated.
    pub fn require_whole(&mut self) -> Result<(), Error> {
        let inside = self
            .recorded
            .iter()
            .map(PathBuf::as_path)
            .filter(|folder| *folder != self.root);
        self.warnings.extend(unfinished::require_none(
            self.root.ancestors().chain(inside),
            &self.root,
            &self.working,
        )?);
        Ok(())
    }

    /// From now on the file is only read, as an excluded one is.
    pub fn leave_alone(&mut self, file: FileId) {
        self.files[file].selected = false;
    }

    pub fn write(&self, changes: &[&Change], patch: &[u8]) -> Result<Attempt, Error> {
        write::write(&self.root, changes, patch, &self.working)
    }
}

impl Sources for Project {
    fn files(&self) -> &[SourceFile] {
        &self.files[..self.python_count]
    }

    fn read(&self, file: FileId) -> Result<String, Unreadable> {
        let path = &self.files[file].path;
        if !self.is_python(file) {
            return Ok(PlainText::read(path)?.text);
        }
        let read = || Ok(Document::read(path)?.text);
        match path.to_str().filter(|_| is_notebook(path)) {
            Some(name) => self.notebooks.get(name, read).clone(),
            None => read(),
        }
    }

    fn packaging(&self) -> &[Packaging] {
        self.packaging.get_or_init(|| {
            let manifests = self
                .files
                .iter()
                .filter(|file| packaging::may_declare(&file.path));
            manifests
                .filter_map(|file| {
                    packaging::declared_in(&file.path, &Document::read(&file.path).ok()?.text)
                })
                .collect()
        })
    }

    fn observations(&self, file: FileId) -> Option<&Observations> {
        self.observations.get(&file)
    }

    fn keeps_edits(&self) -> bool {
        self.is_rewritten
    }
}

/// The pins of a script or a notebook speak only for that file, so they matter only in PATH.
fn pin_kind(file: &SourceFile) -> Option<Kind> {
    let named = Kind::of(&file.path);
    if named.is_some() || !file.selected || is_prose(&file.path) {
        return named;
    }
    if is_notebook(&file.path) {
        return Some(Kind::Notebook);
    }
    let bytes = document::read_limited(&file.path, document::MAX_MEGABYTES).ok()??;
    memchr::memmem::find(&bytes, SCRIPT_HEADER.as_bytes()).map(|_| Kind::Script)
}
