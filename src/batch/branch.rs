//! Commits the fixes to a branch. Of the user's repository, only the objects and that one ref are written.

use std::ffi::OsString;
use std::fs;
use std::path::Path;

use super::analysis::Analysis;
use crate::project::error::Error;
use crate::project::git::Git;

const SUBJECT: &str = "Upgrade with msmigrate";
/// No filter runs and no line ending changes. A `working-tree-encoding` stays, since a coding line names that one.
const NO_CONVERSIONS: &str = "* -text -filter -ident\n";

pub struct Branch<'a> {
    name: &'a str,
    /// In the folder to migrate.
    git: Git,
}

pub fn check_name(name: &str, anywhere: &Path) -> Result<(), Error> {
    let git = Git::at(anywhere);
    git.run(&["version"])?;
    if name.starts_with('-')
        || name == "HEAD"
        || git.run(&["check-ref-format", &reference(name)]).is_err()
    {
        return Err(Error::new(
            format!("--branch: git allows no branch `{name}`"),
            "use a name like `upgrade-2.5`",
        ));
    }
    Ok(())
}

fn reference(name: &str) -> String {
    format!("refs/heads/{name}")
}

impl<'a> Branch<'a> {
    pub fn new(name: &'a str, folder: &Path) -> Self {
        Self {
            name,
            git: Git::at(folder),
        }
    }

    pub fn tip(&self) -> Option<String> {
        self.git.resolve(&reference(self.name))
    }

    /// Migrates the content of the commit `base`. False if nothing changes, and then no branch is made.
    pub fn commit_fixes(
        &self,
        base: &str,
        options: &[OsString],
        scratch: &Path,
    ) -> Result<bool, Error> {
        let prefix = self.git.run(&["rev-parse", "--show-prefix"])?;
        let content = |of: &str| self.git.resolve(&format!("{of}:{prefix}"));
        let copy = scratch.join("commit");
        let index = self.export(base, &copy)?;
        let Analysis { patch, release, .. } = Analysis::of(&copy.join(&prefix), options, scratch)?;
        if patch.is_empty() {
            return Ok(false);
        }
        let patch_file = scratch.join("commit.patch");
        fs::write(&patch_file, patch).map_err(|error| Error::io("write", &patch_file, &error))?;
        let fixed_tree = |parent: &str| {
            index.run(&["read-tree", parent])?;
            let directory = format!("--directory={prefix}");
            index.run_on(
                &["apply", "--cached", "--whitespace=nowarn", &directory],
                &[patch_file.as_ref()],
            )?;
            index.run(&["write-tree"])
        };
        let wanted = content(&fixed_tree(base)?);
        let message = format!(
            "{SUBJECT} to {release}{}{prefix}",
            if prefix.is_empty() { "" } else { " in " }
        );
        // Other folders of this repository may be committing to the branch at the same time.
        loop {
            let tip = self.tip();
            match &tip {
                Some(tip) if content(tip) == wanted => return Ok(true),
                Some(tip) if content(tip) != content(base) || !self.can_extend(base, tip) => {
                    return Err(Error::new(
                        format!("the branch `{}` exists, with other content", self.name),
                        "give another name to --branch, or delete that branch",
                    ));
                }
                _ => {}
            }
            let parent = tip.as_deref().unwrap_or(base);
            let tree = fixed_tree(parent)?;
            let commit = self.committer().run(&[
                "commit-tree",
                "--no-gpg-sign",
                "-p",
                parent,
                "-m",
                &message,
                &tree,
            ])?;
            match self.git.run(&[
                "update-ref",
                &reference(self.name),
                &commit,
                tip.as_deref().unwrap_or_default(),
            ]) {
                Err(_) if self.tip() != tip => {}
                updated => return updated.map(|_| true),
            }
        }
    }

    /// Checks `commit` out in a new repository, which has its own index and shares the user's objects.
    fn export(&self, commit: &str, copy: &Path) -> Result<Git, Error> {
        let objects = self.git.run(&["rev-parse", "--git-path", "objects"])?;
        let format = format!(
            "--object-format={}",
            self.git.run(&["rev-parse", "--show-object-format"])?
        );
        let info = copy.join(".git/info");
        let prepared = fs::create_dir_all(&info)
            .and_then(|()| fs::write(info.join("attributes"), NO_CONVERSIONS));
        prepared.map_err(|error| Error::io("create", &info, &error))?;
        Git::at(copy).run(&["init", "-q", "--template=", &format])?;
        let git = Git::at(copy).with("GIT_OBJECT_DIRECTORY", self.git.folder().join(objects));
        git.run(&[
            "read-tree",
            "--reset",
            "-u",
            "--no-recurse-submodules",
            commit,
        ])
        .map_err(|error| {
            Error::new(
                error.message,
                "--branch needs every file of HEAD; for a partial clone, list its URL instead",
            )
        })?;
        Ok(git)
    }

    /// Whether the branch is `base` and our commits for other folders, and is checked out nowhere.
    fn can_extend(&self, base: &str, tip: &str) -> bool {
        let subjects = self.git.run(&[
            "log",
            "--no-show-signature",
            "--format=%s",
            &format!("{base}..{tip}"),
        ]);
        let checkout = self.git.run(&[
            "for-each-ref",
            "--format=%(worktreepath)",
            &reference(self.name),
        ]);
        subjects.is_ok_and(|subjects| {
            !subjects.is_empty() && subjects.lines().all(|it| it.starts_with(SUBJECT))
        }) && checkout.is_ok_and(|checkout| checkout.is_empty())
            && self
                .git
                .run(&["merge-base", "--is-ancestor", base, tip])
                .is_ok()
    }

    /// As the user, if git knows who that is.
    fn committer(&self) -> Git {
        let roles = [
            ("GIT_AUTHOR_IDENT", "GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL"),
            (
                "GIT_COMMITTER_IDENT",
                "GIT_COMMITTER_NAME",
                "GIT_COMMITTER_EMAIL",
            ),
        ];
        let unknown = roles
            .into_iter()
            .filter(|(identity, ..)| self.git.run(&["var", identity]).is_err());
        unknown.fold(self.git.clone(), |git, (_, name, email)| {
            git.with(name, "msmigrate")
                .with(email, "msmigrate@localhost")
        })
    }
}
