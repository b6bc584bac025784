//! Finds the Python files and pin files below a folder.

use std::collections::BTreeSet;
use std::fs::{self, File, FileType};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use ignore::{IncrementalIgnore, WalkBuilder};

use super::error::Error;
use super::record::store;
use super::{foreign, ignored, paths, root};
use crate::base::sources::{is_notebook, is_prose};
use crate::manifests::kind::is_only_pins;

/// How much of a file is searched for its interpreter.
const SHEBANG_BYTES: u64 = 256;

/// What lies below a folder. Links to folders are not followed.
#[derive(Default)]
pub struct Found {
    /// Python, documents, and files that may hold pins.
    pub files: Vec<PathBuf>,
    /// Symbolic links with the names of such files, each with the real file below the folder that it leads to.
    pub links: Vec<(PathBuf, PathBuf)>,
    /// Python that git ignores and does not track. The project may import it.
    pub ignored: Vec<PathBuf>,
    /// The folders that hold records of runs.
    pub recorded: Vec<PathBuf>,
    pub unlistable: Vec<(PathBuf, io::ErrorKind)>,
    /// Why git could not tell which of the ignored files it tracks.
    pub git_failure: Option<Error>,
}

struct Walk<'a> {
    top: &'a Path,
    gitignore: Vec<IncrementalIgnore>,
    pending: Vec<PathBuf>,
    /// The files and folders that `.gitignore` matches.
    ignored: BTreeSet<PathBuf>,
    seen: usize,
    found: Found,
}

pub fn all(top: &Path) -> Found {
    at_most(usize::MAX, top).unwrap_or_default()
}

/// None if `top` has more than `limit` files and folders outside the ignored folders.
pub fn at_most(limit: usize, top: &Path) -> Option<Found> {
    let mut walk = Walk::new(top);
    while let Some(folder) = walk.pending.pop() {
        walk.read(&folder);
        if walk.seen > limit {
            return None;
        }
    }
    Some(walk.finish())
}

/// Only what lies directly in `folder`.
pub fn shallow(folder: &Path) -> Found {
    let mut walk = Walk::new(folder);
    walk.read(folder);
    walk.ignored.retain(|path| !path.is_dir());
    walk.finish()
}

pub fn is_python(file: &Path) -> bool {
    match file.extension() {
        Some(extension) => {
            ["py", "pyw", "pyi"].iter().any(|known| extension == *known) || is_notebook(file)
        }
        None => has_python_shebang(file),
    }
}

fn has_python_shebang(file: &Path) -> bool {
    let mut start = Vec::new();
    // Opening a pipe would wait for ever.
    if !file.is_file()
        || File::open(file)
            .and_then(|it| it.take(SHEBANG_BYTES).read_to_end(&mut start))
            .is_err()
    {
        return false;
    }
    let start = String::from_utf8_lossy(&start);
    let Some(command) = start.trim_start_matches('\u{feff}').strip_prefix("#!") else {
        return false;
    };
    let words = command
        .split(['\n', '\r'])
        .take(1)
        .flat_map(str::split_whitespace);
    let programs: Vec<&str> = words
        .filter_map(|word| word.rsplit(['/', '\\']).next())
        .collect();
    let is_interpreter =
        |program: &&str| program.starts_with("python") || program.starts_with("pypy");
    programs.iter().any(is_interpreter) || programs.contains(&"uv") && programs.contains(&"run")
}

fn is_wanted(file: &Path) -> bool {
    is_only_pins(file) || is_prose(file) || is_python(file)
}

impl<'a> Walk<'a> {
    fn new(top: &'a Path) -> Self {
        let gitignore = WalkBuilder::new(top)
            .hidden(false)
            .ignore(false)
            .git_global(false)
            // In a repository, this keeps out the ignore files above it, as git does. Outside, it lets them count.
            .require_git(top.ancestors().any(root::is_repository))
            .build_matchers();
        Self {
            top,
            gitignore,
            pending: vec![top.into()],
            ignored: BTreeSet::new(),
            seen: 0,
            found: Found::default(),
        }
    }

    fn read(&mut self, folder: &Path) {
        if let Err(error) = self.try_read(folder) {
            self.found.unlistable.push((folder.into(), error.kind()));
        }
    }

    fn try_read(&mut self, folder: &Path) -> io::Result<()> {
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            let (path, kind) = (entry.path(), entry.file_type()?);
            self.seen += 1;
            if kind.is_dir() && path.ends_with(store::FOLDER) {
                self.found.recorded.push(folder.into());
            }
            let matters = if kind.is_dir() {
                !foreign::is_foreign(&path)
            } else {
                is_wanted(&path)
            };
            if !matters {
                continue;
            }
            if self.is_ignored(&path, kind) {
                self.ignored.insert(path);
            } else if kind.is_dir() {
                self.pending.push(path);
            } else {
                self.add(path, kind);
            }
        }
        Ok(())
    }

    fn is_ignored(&mut self, path: &Path, kind: FileType) -> bool {
        let relative = paths::relative(path, self.top);
        self.gitignore
            .iter_mut()
            .any(|matcher| matcher.matched(relative, kind.is_dir()).is_ignore())
    }

    fn add(&mut self, path: PathBuf, kind: FileType) {
        if kind.is_file() {
            self.found.files.push(path);
            return;
        }
        let Ok(file) = paths::real(&path) else { return };
        let is_own =
            file.is_file() && file.starts_with(self.top) && !foreign::holds(&file, self.top);
        // Whatever a link to pins or prose leads to must not be taken for Python.
        if is_own
            && is_only_pins(&file) == is_only_pins(&path)
            && is_prose(&file) == is_prose(&path)
        {
            self.found.links.push((path, file));
        }
    }

    fn finish(mut self) -> Found {
        let mut untracked: BTreeSet<PathBuf> = self
            .ignored
            .iter()
            .flat_map(|path| ignored::python_files(path))
            .collect();
        let (tracked, failure) = ignored::tracked(&self.ignored);
        for file in tracked {
            if is_wanted(&file) && !foreign::holds(&file, self.top) {
                untracked.remove(&file);
                self.add_tracked(file);
            }
        }
        self.found.git_failure = failure.filter(|_| !untracked.is_empty());
        self.found.ignored = untracked.into_iter().collect();
        self.found
    }

    /// The index may name a file that is gone, or whose folder has become a link.
    fn add_tracked(&mut self, file: PathBuf) {
        let Ok(found) = fs::symlink_metadata(&file) else {
            return;
        };
        let folder = file.parent().unwrap_or(&file);
        if paths::real(folder).is_ok_and(|real| real == folder) {
            self.add(file, found.file_type());
        }
    }
}
