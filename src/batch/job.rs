//! All that is done for one repository.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use super::analysis::Analysis;
use super::branch::{self, Branch};
use super::list::Entry;
use super::location::{self, Location};
use super::outcome::{Outcome, Tally};
use super::remote::Remote;
use super::store::Store;
use super::{stamp, unread, worker};
use crate::project::access::Audience;
use crate::project::error::Error;
use crate::project::git::Git;
use crate::project::{digest, paths};

pub struct Job {
    /// Those of an ordinary run, with absolute paths.
    pub options: Vec<OsString>,
    pub rule_folders: Vec<PathBuf>,
    pub branch: Option<String>,
}

impl Job {
    /// Tries the options on an empty project, so that a wrong one is told once. Returns the release that `--to` means.
    pub fn check(&self) -> Result<String, Error> {
        let failed = |error| Error::io("create a folder in", &std::env::temp_dir(), &error);
        let empty = tempfile::tempdir().map_err(failed)?;
        fs::write(empty.path().join("setup.py"), "").map_err(failed)?;
        if let Some(name) = &self.branch {
            branch::check_name(name, empty.path())?;
        }
        Ok(Analysis::of(empty.path(), &self.options, empty.path())?.release)
    }

    pub fn run(&self, entry: &Entry, store: &Store) -> Outcome {
        match &entry.location {
            Location::Folder(folder) => self.on_folder(&entry.name, &paths::real(folder)?, store),
            Location::Url(url) => self.on_url(&entry.name, url, store),
            Location::Refused(_) => Err(location::refusal()),
        }
    }

    fn on_folder(&self, name: &str, folder: &Path, store: &Store) -> Outcome {
        if !folder.is_dir() {
            return Err(Error::new(
                "this is not a folder",
                "list the folder of the project, or its git URL",
            ));
        }
        let git = Git::at(folder);
        let branch = self
            .branch
            .as_deref()
            .map(|branch| Branch::new(branch, folder));
        let is_committed = branch.is_some() && git.resolve("HEAD:./").is_some();
        let head = if is_committed {
            git.resolve("HEAD")
        } else {
            None
        };
        let files = stamp::of_project(folder, store.folder());
        let inputs = self.inputs(store, [&files, head.as_deref().unwrap_or_default()])?;
        if let Some(tally) = recall(store, name, &inputs, branch.as_ref()) {
            unread::require_read(folder, &tally)?;
            return Ok(tally);
        }
        let scratch = store.new_scratch(name)?;
        let mut analysis = Analysis::of(folder, &self.options, &scratch)?;
        unread::require_read(folder, &analysis.tally)?;
        match (branch, head) {
            (Some(branch), Some(head)) => {
                analysis.tally.branch = self.commit(&branch, &head, &scratch)?
            }
            (Some(_), None) if !analysis.patch.is_empty() => return Err(no_base(&git)),
            _ => {}
        }
        let audience = audience(&analysis, store);
        store.keep(name, inputs, analysis, audience)
    }

    fn on_url(&self, name: &str, url: &str, store: &Store) -> Outcome {
        let scratch = store.new_scratch(name)?;
        let remote = Remote::new(url, &scratch);
        let public = location::without_credentials(url);
        let inputs = self.inputs(store, [&public, &remote.head()?])?;
        let branch = match &self.branch {
            Some(branch) => Some(Branch::new(branch, &store.kept_clone(name)?)),
            None => None,
        };
        if let Some(tally) = recall(store, name, &inputs, branch.as_ref()) {
            return Ok(tally);
        }
        let clone = scratch.join("clone");
        remote.clone_to(&clone, branch.is_some())?;
        let mut analysis = Analysis::of(&clone, &self.options, &scratch)?;
        unread::require_read(&clone, &analysis.tally)?;
        if let Some(branch) = branch
            && !analysis.patch.is_empty()
        {
            let head = Git::at(&clone).run(&["rev-parse", "HEAD"])?;
            keep_clone(&clone, &store.kept_clone(name)?, &public)?;
            analysis.tally.branch = self.commit(&branch, &head, &scratch)?;
        }
        // Nothing here shows who else may read the remote.
        store.keep(name, inputs, analysis, Audience::Owner)
    }

    fn commit(&self, branch: &Branch, base: &str, scratch: &Path) -> Result<Option<String>, Error> {
        let has_fixes = branch.commit_fixes(base, &self.options, scratch)?;
        Ok(self.branch.clone().filter(|_| has_fixes))
    }

    fn inputs(&self, store: &Store, repository: [&str; 2]) -> Result<String, Error> {
        let mut parts = vec![
            stamp::of_file(&worker::executable()?),
            format!("{:?} {:?}", self.options, self.branch),
        ];
        for folder in &self.rule_folders {
            parts.push(stamp::of_rules(folder, store.folder()));
        }
        parts.extend(repository.map(String::from));
        Ok(digest::of_parts(parts))
    }
}

fn no_base(git: &Git) -> Error {
    let why = match git.run(&["rev-parse", "--git-dir"]) {
        Ok(_) => "this folder is in no commit".into(),
        Err(error) => error.message,
    };
    Error::new(
        format!("cannot make a branch: {why}"),
        "commit the project to git, or leave out --branch to get a patch",
    )
}

fn audience(analysis: &Analysis, store: &Store) -> Audience {
    // JSON cannot give a name that is not Unicode, and so such a file cannot be looked at.
    if analysis
        .quoted
        .iter()
        .any(|file| file.to_string_lossy().contains(char::REPLACEMENT_CHARACTER))
    {
        return Audience::Owner;
    }
    Audience::of_copy(analysis.quoted.iter().map(PathBuf::as_path), store.folder())
}

/// A result whose branch has been deleted no longer holds.
fn recall(store: &Store, name: &str, inputs: &str, branch: Option<&Branch>) -> Option<Tally> {
    let tally = store.recall(name, inputs)?;
    if tally.branch.is_some() {
        branch?.tip()?;
    }
    Some(tally)
}

/// A clone that an earlier batch kept may hold the user's work by now, so it only receives the new commits.
fn keep_clone(clone: &Path, kept: &Path, url: &str) -> Result<(), Error> {
    if !kept.join(".git").exists() {
        return fs::rename(clone, kept).map_err(|error| Error::io("create", kept, &error));
    }
    let git = Git::at(kept);
    if git.run(&["config", "remote.origin.url"]).ok().as_deref() != Some(url) {
        return Err(Error::new(
            format!("`{}` is a clone of another repository", kept.display()),
            "move it away, or give another folder to --out",
        ));
    }
    git.run_on(
        &["fetch", "-q", "--no-recurse-submodules"],
        &[clone.as_ref(), "HEAD".as_ref()],
    )
    .map(drop)
}
