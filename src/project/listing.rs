//! Which files a run may change, and which others it reads to judge them.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use rustc_hash::FxHashMap;

use super::error::Error;
use super::exclude::Exclusions;
use super::paths::WorkingDirectory;
use super::root::{self, Target};
use super::walk::{self, Found};
use crate::base::sources::{SourceFile, is_prose};
use crate::manifests::kind::is_only_pins;

/// How many files and folders are looked at around a PATH. PATH itself has no limit.
const MAX_SURROUNDINGS: usize = 200_000;
const PACKAGE_FILE: &str = "__init__.py";

#[derive(Default)]
pub struct Listing {
    /// Whether each file is selected.
    files: FxHashMap<OsString, bool>,
    /// The Markdown and reStructuredText in PATH that is not named by itself.
    pub documents: BTreeSet<PathBuf>,
    /// Whether the walk of each folder was complete, so that many files of one project cost one walk.
    walked: BTreeMap<PathBuf, bool>,
    /// The folders in PATH that hold records of runs.
    pub recorded: Vec<PathBuf>,
    /// The Python files in PATH that only `.gitignore` keeps from being selected.
    pub ignored: Vec<PathBuf>,
    /// Folders in PATH that could not be listed.
    pub errors: BTreeSet<Error>,
    pub warnings: BTreeSet<Error>,
}

impl Listing {
    pub fn new(targets: &[Target], exclusions: &Exclusions, working: &WorkingDirectory) -> Self {
        let mut listing = Self::default();
        for target in targets {
            match target {
                Target::File(file) => {
                    listing.add_named(file.clone(), !exclusions.always_cover(file))
                }
                Target::Folder(folder) => listing.select_folder(folder, exclusions, working),
            }
        }
        // A hook may well name only files that the configuration excludes.
        let has_searched = !listing.walked.is_empty();
        if has_searched && !listing.selects_python() {
            listing.warnings.insert(Error::new(
                "found no Python file to migrate",
                "check PATH; a search skips virtual environments and what .gitignore or --exclude match",
            ));
        }
        let folders: BTreeSet<&Path> = targets.iter().map(Target::folder).collect();
        for folder in folders {
            let project = root::above_packages(root::project_root(folder, working));
            let packages = root::above_packages(folder);
            if !listing.add_surroundings(project, working)
                && !listing.add_surroundings(packages, working)
            {
                listing.add_unselected(walk::shallow(folder));
            }
        }
        listing
    }

    pub fn sources(&self, working: &WorkingDirectory) -> Vec<SourceFile> {
        let mut sources = Vec::new();
        for (path, &selected) in &self.files {
            sources.push(SourceFile {
                path: path.into(),
                display: working.name(path.as_ref()),
                selected,
            });
        }
        sources.sort_by_cached_key(|file| sort_key(&file.path));
        sources
    }

    fn selects_python(&self) -> bool {
        self.files
            .iter()
            .any(|(file, &selected)| selected && !is_only_pins(file.as_ref()))
    }

    fn add(&mut self, file: PathBuf, selected: bool) {
        if !is_prose(&file) {
            self.add_named(file, selected);
        } else if selected {
            self.documents.insert(file);
        }
    }

    fn add_named(&mut self, file: PathBuf, selected: bool) {
        *self.files.entry(file.into()).or_default() |= selected;
    }

    fn select_folder(&mut self, top: &Path, exclusions: &Exclusions, working: &WorkingDirectory) {
        let mut found = walk::all(top);
        for file in found.files.drain(..) {
            let selected = !exclusions.cover(&file, top);
            self.add(file, selected);
        }
        for (link, file) in &found.links {
            self.add(
                file.clone(),
                !exclusions.cover(link, top) && !exclusions.cover(file, top),
            );
        }
        for (folder, cause) in &found.unlistable {
            if !exclusions.cover(folder, top) {
                self.errors.insert(Error::new(
                    format!(
                        "cannot list `{}`, so its files were not checked: {cause}",
                        working.name(folder)
                    ),
                    "make the folder readable, or leave it out with --exclude",
                ));
            }
        }
        if let Some(Error { message, help }) = &found.git_failure {
            let consequence =
                "files that .gitignore matches are not migrated, even if git tracks them";
            self.warnings
                .insert(Error::new(format!("{consequence}: {message}"), help));
        }
        self.select_ignored_modules(&found.ignored, top, exclusions);
        self.recorded.append(&mut found.recorded);
        self.add_unselected(found);
        self.walked.insert(top.into(), true);
    }

    /// A module of one of the project's packages is its code, whatever pattern happens to match it.
    fn select_ignored_modules(&mut self, ignored: &[PathBuf], top: &Path, exclusions: &Exclusions) {
        let is_package = |file: &Path| file.ends_with(PACKAGE_FILE);
        let mut modules: Vec<&PathBuf> = ignored
            .iter()
            .filter(|file| !exclusions.cover(file, top))
            .collect();
        // A package comes before all that is in it.
        modules.sort_by_key(|file| (file.components().count(), !is_package(file)));
        for file in modules {
            let owner = file.ancestors().nth(1 + usize::from(is_package(file)));
            let marker = owner.map(|owner| owner.join(PACKAGE_FILE));
            if marker.is_some_and(|marker| self.files.get(marker.as_os_str()) == Some(&true)) {
                self.add(file.clone(), true);
            } else {
                self.ignored.push(file.clone());
            }
        }
    }

    /// Adds all of `top` or nothing, so that the result does not depend on the order of the walk.
    fn add_surroundings(&mut self, top: &Path, working: &WorkingDirectory) -> bool {
        if let Some(&is_complete) = self.walked.get(top) {
            return is_complete;
        }
        if root::is_shared(top) {
            return false;
        }
        let found = walk::at_most(MAX_SURROUNDINGS, top);
        self.walked.insert(top.into(), found.is_some());
        let Some(found) = found else {
            let name = working.name(top);
            self.warnings.insert(Error::new(
                format!(
                    "`{name}` holds more than {MAX_SURROUNDINGS} files, so imports were followed only next to PATH"
                ),
                "add its data folders to .gitignore, or name the whole project as PATH",
            ));
            return false;
        };
        self.add_unselected(found);
        true
    }

    fn add_unselected(&mut self, found: Found) {
        for file in found.files.into_iter().chain(found.ignored) {
            self.add(file, false);
        }
        // Imports may reach a file under a link's name, but it is edited under its own.
        for (link, _) in found.links {
            if !is_only_pins(&link) {
                self.add(link, false);
            }
        }
    }
}

/// Gives the order of paths, without splitting each into its parts again and again.
fn sort_key(path: &Path) -> Vec<u8> {
    let bytes = path.as_os_str().as_encoded_bytes();
    bytes
        .iter()
        .map(|&byte| {
            if char::from(byte) == MAIN_SEPARATOR {
                0
            } else {
                byte
            }
        })
        .collect()
}
