//! Which files a run may change, and which others it reads to judge them.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use rustc_hash::FxHashMap;

use super::error::Error;
use super::exclude::Exclusions;
use super::paths::WorkingDirectory;
use super::root::{self, Target};
use super::walk::{self, Entry};
use crate::base::sources::SourceFile;
use crate::engine::pins::kind::is_only_pins;

/// How many files and folders are looked at around a PATH. PATH itself has no limit.
const MAX_SURROUNDINGS: usize = 200_000;

#[derive(Default)]
pub struct Listing {
    /// Whether each file is selected.
    files: FxHashMap<OsString, bool>,
    /// Folders in PATH that could not be listed.
    pub errors: BTreeSet<Error>,
    pub warnings: BTreeSet<Error>,
}

impl Listing {
    pub fn new(targets: &[Target], exclusions: &Exclusions, working: &WorkingDirectory) -> Self {
        let mut listing = Self::default();
        // Whether a walk of each folder was complete, so that many files of one project cost one walk.
        let mut walked = BTreeMap::new();
        for target in targets {
            match target {
                Target::File(file) => listing.add(file.clone(), !exclusions.always_cover(file)),
                Target::Folder(folder) => {
                    listing.select_folder(folder, exclusions, working);
                    walked.insert(folder.as_path(), true);
                }
            }
        }
        // A hook may well name only files that the configuration excludes.
        let has_searched = !walked.is_empty();
        if has_searched && !listing.files.iter().any(|(file, &selected)| selected && !is_only_pins(file.as_ref())) {
            listing.warnings.insert(Error::new(
                "found no Python file to migrate",
                "check PATH; a search skips virtual environments and what .gitignore or --exclude match",
            ));
        }
        for folder in targets.iter().map(Target::folder).collect::<BTreeSet<_>>() {
            let project = root::above_packages(root::project_root(folder, working));
            let mut try_walk = |top| *walked.entry(top).or_insert_with(|| listing.add_surroundings(top, working));
            if !try_walk(project) && !try_walk(root::above_packages(folder)) {
                walk::entries(folder, Some(1)).for_each(|entry| listing.add_unselected(entry, folder));
            }
        }
        listing
    }

    pub fn sources(&self, working: &WorkingDirectory) -> Vec<SourceFile> {
        let source = |(path, &selected): (&OsString, _)| SourceFile {
            path: path.into(),
            display: working.name(path.as_ref()),
            selected,
        };
        let mut sources: Vec<SourceFile> = self.files.iter().map(source).collect();
        // The order of paths, without splitting each into its parts again and again.
        let rank = |&byte: &u8| if char::from(byte) == MAIN_SEPARATOR { 0 } else { byte };
        sources
            .sort_by_cached_key(|file| file.path.as_os_str().as_encoded_bytes().iter().map(rank).collect::<Vec<_>>());
        sources
    }

    fn add(&mut self, file: PathBuf, selected: bool) {
        *self.files.entry(file.into()).or_default() |= selected;
    }

    fn add_alias(&mut self, link: PathBuf) {
        if !is_only_pins(&link) {
            self.add(link, false);
        }
    }

    fn select_folder(&mut self, top: &Path, exclusions: &Exclusions, working: &WorkingDirectory) {
        for entry in walk::entries(top, None) {
            match entry {
                Entry::File(file) if !exclusions.cover(&file, top) => self.add(file, true),
                Entry::Link { link, file } if file.starts_with(top) => {
                    let selected = !exclusions.cover(&link, top) && !exclusions.cover(&file, top);
                    self.add(file, selected);
                    // Imports may reach the file under this name, but it is edited under its own.
                    self.add_alias(link);
                }
                Entry::Unlistable { folder, cause } if !exclusions.cover(&folder, top) => {
                    self.errors.insert(Error::new(
                        format!("cannot list `{}`, so its files were not checked: {cause}", working.name(&folder)),
                        "make the folder readable, or leave it out with --exclude",
                    ));
                }
                other => self.add_unselected(other, top),
            }
        }
    }

    /// Adds all of `top` or nothing, so that the result does not depend on the order of the walk.
    fn add_surroundings(&mut self, top: &Path, working: &WorkingDirectory) -> bool {
        if root::is_shared(top) {
            return false;
        }
        let entries: Vec<Entry> = walk::entries(top, None).take(MAX_SURROUNDINGS + 1).collect();
        if entries.len() > MAX_SURROUNDINGS {
            self.warnings.insert(Error::new(
                format!(
                    "`{}` holds more than {MAX_SURROUNDINGS} files, so imports were followed only next to PATH",
                    working.name(top)
                ),
                "add its data folders to .gitignore, or name the whole project as PATH",
            ));
            return false;
        }
        entries.into_iter().for_each(|entry| self.add_unselected(entry, top));
        true
    }

    fn add_unselected(&mut self, entry: Entry, top: &Path) {
        match entry {
            Entry::File(file) => self.add(file, false),
            Entry::Link { link, file } if file.starts_with(top) => self.add_alias(link),
            Entry::Link { .. } | Entry::Unlistable { .. } | Entry::Other => {}
        }
    }
}
