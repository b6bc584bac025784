//! Who may read a file. No copy of a file's text is more readable than the file.

use std::fs::{self, DirBuilder, File};
use std::io;
use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Audience {
    Owner,
    /// Whoever the user's umask allows.
    Everyone,
}

impl Audience {
    /// Who may read a copy of `files` that lies at or in `place`. All are real paths.
    pub fn of_copy<'a>(files: impl IntoIterator<Item = &'a Path>, place: &Path) -> Self {
        for file in files {
            // The folders that also hold the copy guard both alike.
            let mut own_parts = file.ancestors().take_while(|part| !place.starts_with(part));
            if own_parts.any(is_restricted) {
                return Self::Owner;
            }
        }
        Self::Everyone
    }
}

/// Makes a folder of ours, or accepts the one that is there. A link is refused, since it could lead anywhere.
pub fn create_folder(folder: &Path, audience: Audience) -> io::Result<()> {
    let Err(error) = folder_builder(audience).create(folder) else {
        return Ok(());
    };
    match fs::symlink_metadata(folder) {
        Ok(found) if found.is_symlink() => {
            Err(io::Error::other("it is a link, where a folder has to be"))
        }
        Ok(found) if found.is_dir() && audience == Audience::Owner => restrict_folder(folder),
        Ok(found) if found.is_dir() => Ok(()),
        _ => Err(error),
    }
}

#[cfg(unix)]
pub use self::unix::*;
#[cfg(not(unix))]
pub use self::windows::*;

#[cfg(unix)]
mod unix {
    use std::fs::Permissions;
    use std::os::fd::AsFd;
    use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt, fchown};

    use xattr::FileExt;

    use super::{Audience, DirBuilder, File, Path, fs, io};

    const ACCESS_LIST: &str = "system.posix_acl_access";
    const GROUP: u32 = 0o070;
    const OTHERS: u32 = 0o007;

    /// Whether some user may not read the file, or enter the folder.
    pub fn is_restricted(path: &Path) -> bool {
        let Ok(found) = fs::metadata(path) else {
            return false;
        };
        let needed = if found.is_dir() { 0o011 } else { 0o044 };
        found.mode() & needed != needed || matches!(xattr::get(path, ACCESS_LIST), Ok(Some(_)))
    }

    /// Gives a draft the owner, the extended attributes and the permissions of the file that it will replace.
    pub fn copy(original: &File, draft: &File) -> io::Result<()> {
        let wanted = original.metadata()?;
        // Only root may give a file away. Others become its owner.
        let _ = fchown(draft, None, Some(wanted.gid()));
        let _ = fchown(draft, Some(wanted.uid()), None);
        // The draft may have inherited a list from its folder.
        let _ = draft.remove_xattr(ACCESS_LIST);
        // A file system without attributes gives an error here.
        for name in original.list_xattr().into_iter().flatten() {
            let Ok(Some(value)) = original.get_xattr(&name) else {
                continue;
            };
            let copied = draft.set_xattr(&name, &value);
            // The system may keep others, such as security labels, to itself.
            if name == ACCESS_LIST {
                copied?;
            }
        }
        let mut mode = wanted.mode();
        if draft.metadata()?.gid() != wanted.gid() {
            // The members of the new group were others to the old file.
            mode &= !GROUP | (mode & OTHERS) << 3;
        }
        draft.set_permissions(Permissions::from_mode(mode))
    }

    /// If the shell has sent standard output to a file, keeps others from reading that file.
    pub fn restrict_stdout() -> io::Result<()> {
        let output = File::from(io::stdout().as_fd().try_clone_to_owned()?);
        let found = output.metadata()?;
        if !found.is_file() {
            return Ok(());
        }
        output.set_permissions(Permissions::from_mode(found.mode() & !(GROUP | OTHERS)))
    }

    pub(super) fn restrict_folder(folder: &Path) -> io::Result<()> {
        // A file system without permissions refuses this, and has no private file either.
        let _ = File::open(folder)?.set_permissions(Permissions::from_mode(0o700));
        Ok(())
    }

    pub(super) fn folder_builder(audience: Audience) -> DirBuilder {
        let mut builder = DirBuilder::new();
        if audience == Audience::Owner {
            builder.mode(0o700);
        }
        builder
    }
}

/// There a new file gets the access list of its folder.
#[cfg(not(unix))]
mod windows {
    use super::{Audience, DirBuilder, File, Path, io};

    pub fn is_restricted(_: &Path) -> bool {
        false
    }

    pub fn copy(original: &File, draft: &File) -> io::Result<()> {
        draft.set_permissions(original.metadata()?.permissions())
    }

    pub fn restrict_stdout() -> io::Result<()> {
        Ok(())
    }

    pub(super) fn restrict_folder(_: &Path) -> io::Result<()> {
        Ok(())
    }

    pub(super) fn folder_builder(_: Audience) -> DirBuilder {
        DirBuilder::new()
    }
}
