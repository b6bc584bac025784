//! All that is done for one repository.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use super::analysis::Analysis;
use super::branch::{self, Branch};
use super::git::{Git, Remote};
use super::list::Entry;
use super::location::{self, Location};
use super::outcome::{Outcome, Tally};
use super::store::Store;
use super::{stamp, worker};
use crate::project::error::Error;
use crate::project::paths;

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
        Analysis::of(empty.path(), &self.options, empty.path()).map(|(_, release)| release)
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
            return Err(Error::new("this is not a folder", "list the folder of the project, or its git URL"));
        }
        let branch = self.branch.as_deref().map(|branch| Branch::new(branch, folder));
        let git = Git::at(folder);
        let head = branch.as_ref().and_then(|_| git.resolve("HEAD:./").and(git.resolve("HEAD")));
        let inputs = self.inputs(store, [&stamp::of_project(folder, store.folder()), head.as_deref().unwrap_or("")])?;
        if let Some(tally) = recall(store, name, &inputs, branch.as_ref()) {
            return Ok(tally);
        }
        let scratch = store.new_scratch(name)?;
        let (mut analysis, _) = Analysis::of(folder, &self.options, &scratch)?;
        match (branch, head) {
            (Some(branch), Some(head)) => analysis.tally.branch = self.commit(&branch, &head, &scratch)?,
            (Some(_), None) if !analysis.patch.is_empty() => {
                let why = git
                    .run(&["rev-parse", "--git-dir"])
                    .map_or_else(|it| it.message, |_| "this folder is in no commit".into());
                return Err(Error::new(
                    format!("cannot make a branch: {why}"),
                    "commit the project to git, or leave out --branch to get a patch",
                ));
            }
            _ => {}
        }
        store.keep(name, inputs, analysis)
    }

    fn on_url(&self, name: &str, url: &str, store: &Store) -> Outcome {
        let scratch = store.new_scratch(name)?;
        let remote = Remote::new(url, &scratch);
        let public = location::without_credentials(url);
        let inputs = self.inputs(store, [&public, &remote.head()?])?;
        let kept = self.branch.as_ref().map(|_| store.kept_clone(name)).transpose()?;
        let branch = self.branch.as_deref().zip(kept.as_deref()).map(|(branch, kept)| Branch::new(branch, kept));
        if let Some(tally) = recall(store, name, &inputs, branch.as_ref()) {
            return Ok(tally);
        }
        let clone = scratch.join("clone");
        remote.clone_to(&clone, branch.is_some())?;
        let (mut analysis, _) = Analysis::of(&clone, &self.options, &scratch)?;
        if let Some((branch, kept)) = branch.zip(kept.as_deref()).filter(|_| !analysis.patch.is_empty()) {
            let head = Git::at(&clone).run(&["rev-parse", "HEAD"])?;
            keep_clone(&clone, kept, &public)?;
            analysis.tally.branch = self.commit(&branch, &head, &scratch)?;
        }
        store.keep(name, inputs, analysis)
    }

    fn commit(&self, branch: &Branch, base: &str, scratch: &Path) -> Result<Option<String>, Error> {
        let has_fixes = branch.commit_fixes(base, &self.options, scratch)?;
        Ok(self.branch.clone().filter(|_| has_fixes))
    }

    fn inputs(&self, store: &Store, repository: [&str; 2]) -> Result<String, Error> {
        let run = [stamp::of_file(&worker::executable()?), format!("{:?} {:?}", self.options, self.branch)];
        let rules = self.rule_folders.iter().map(|folder| stamp::of_folder(folder, store.folder()));
        Ok(stamp::digest(run.into_iter().chain(rules).chain(repository.map(String::from))))
    }
}

/// A result whose branch has been deleted no longer holds.
fn recall(store: &Store, name: &str, inputs: &str, branch: Option<&Branch>) -> Option<Tally> {
    store.recall(name, inputs).filter(|tally| tally.branch.is_none() || branch.and_then(Branch::tip).is_some())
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
    git.run_on(&["fetch", "-q", "--no-recurse-submodules"], &[clone.as_ref(), "HEAD".as_ref()]).map(drop)
}
