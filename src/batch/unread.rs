//! Tells a repository that is clean from one whose code was not there to read.

use std::fs;
use std::path::Path;

use super::outcome::Tally;
use crate::project::error::Error;
use crate::project::git::Git;
use crate::project::{paths, root, walk};

/// Fails if `tally` is clean only because the run in `folder` missed Python files.
pub fn require_read(folder: &Path, tally: &Tally) -> Result<(), Error> {
    if tally.files_changed > 0 || tally.left() > 0 {
        return Ok(());
    }
    let git = Git::offline(folder);
    require_full_checkout(&git)?;
    if tally.files_checked > 0 {
        return Ok(());
    }
    require_no_python_on_disk(folder)?;
    require_no_python_in_git(&git)
}

fn require_full_checkout(git: &Git) -> Result<(), Error> {
    // A folder outside git has no checkout.
    for field in git.fields(&["ls-files", "-z", "-t"]).unwrap_or_default() {
        let Some(name) = field.strip_prefix(b"S ") else {
            continue;
        };
        let file = paths::from_git(name);
        if walk::is_python(&file) && !git.folder().join(&file).exists() {
            return Err(Error::new(
                format!(
                    "its checkout is sparse, so `{}` was not read",
                    file.display()
                ),
                "run `git sparse-checkout disable` there, or list the repository's URL",
            ));
        }
    }
    Ok(())
}

fn require_no_python_on_disk(folder: &Path) -> Result<(), Error> {
    if fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_none()) {
        return Err(Error::new(
            "the folder is empty",
            "check the project out there, or take it off the list",
        ));
    }
    let found = walk::all(folder);
    let Some(file) = found
        .files
        .iter()
        .chain(&found.ignored)
        .filter(|file| walk::is_python(file))
        .min()
    else {
        return Ok(());
    };
    Err(Error::new(
        format!(
            "none of its Python files, such as `{}`, was checked",
            paths::relative(file, folder).display()
        ),
        "see what .gitignore, `exclude` and --exclude match there, or take it off the list",
    ))
}

fn require_no_python_in_git(git: &Git) -> Result<(), Error> {
    let is_top = root::is_repository(git.folder());
    if git.resolve("HEAD").is_none() {
        if is_top && !git.run(&["for-each-ref", "--count=1"])?.is_empty() {
            return Err(Error::new(
                "its HEAD names no commit, so no file was read",
                "check a branch out there",
            ));
        }
        return Ok(());
    }
    for field in git.fields(&["ls-tree", "-r", "-z", "HEAD"])? {
        let Some(tab) = memchr::memchr(b'\t', &field) else {
            continue;
        };
        let path = paths::from_git(&field[tab + 1..]);
        let on_disk = git.folder().join(&path);
        let name = path.display();
        if field.starts_with(b"160000 ") && !root::is_repository(&on_disk) {
            return Err(Error::new(
                format!(
                    "it has no Python file of its own, and its submodule `{name}` was not read"
                ),
                "list the submodule's own URL, or a folder where it is checked out",
            ));
        }
        if walk::is_python(&path) && !on_disk.exists() {
            return Err(Error::new(
                format!("no Python file is checked out, though HEAD has `{name}`"),
                "run `git checkout HEAD -- .` there, or list the repository's URL",
            ));
        }
    }
    Ok(())
}
