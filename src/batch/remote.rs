//! A repository that is reached by its URL.

use std::env;
use std::path::Path;

use super::location;
use crate::project::error::Error;
use crate::project::git::Git;

pub struct Remote<'a> {
    url: &'a str,
    git: Git,
}

impl<'a> Remote<'a> {
    pub fn new(url: &'a str, scratch: &Path) -> Self {
        // A repository around the results must not lend its settings.
        let mut git = Git::at(scratch).with(
            "GIT_CEILING_DIRECTORIES",
            scratch.parent().unwrap_or(scratch),
        );
        let has_own_ssh = env::var_os("GIT_SSH").is_some()
            || env::var_os("GIT_SSH_COMMAND").is_some()
            || git.run(&["config", "core.sshCommand"]).is_ok();
        if !has_own_ssh {
            git = git.with("GIT_SSH_COMMAND", "ssh -o BatchMode=yes");
        }
        Self { url, git }
    }

    /// Changes when the default branch does.
    pub fn head(&self) -> Result<String, Error> {
        let listed = self
            .git
            .run_on(&["ls-remote"], &[self.url.as_ref(), "HEAD".as_ref()]);
        let listed = listed.map_err(|error| self.explain(&error))?;
        // The pattern also matches such names as `refs/remotes/origin/HEAD`.
        match listed.lines().find(|line| line.ends_with("\tHEAD")) {
            Some(head) => Ok(head.into()),
            None => Err(Error::new(
                "its HEAD names no commit, so a clone of it has no files",
                "set the repository's default branch, or list a folder that has the right branch checked out",
            )),
        }
    }

    /// The clone does not remember the URL's credentials.
    pub fn clone_to(&self, folder: &Path, with_history: bool) -> Result<(), Error> {
        let extent = if with_history {
            "--no-tags"
        } else {
            "--depth=1"
        };
        let cloned = self.git.run_on(
            &["clone", "-q", "--origin=origin", extent],
            &[self.url.as_ref(), folder.as_ref()],
        );
        cloned.map_err(|error| self.explain(&error))?;
        let public = location::without_credentials(self.url);
        Git::at(folder).run_on(
            &["config"],
            &["remote.origin.url".as_ref(), public.as_ref()],
        )?;
        Ok(())
    }

    fn explain(&self, error: &Error) -> Error {
        Error::new(
            location::censored(&error.message, self.url),
            "check that `git clone` of this URL works and asks nothing; a password needs a credential helper or ssh-agent",
        )
    }
}
