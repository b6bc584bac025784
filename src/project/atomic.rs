//! Writes after which a file is wholly old or wholly new, whenever the process dies.

use std::fs::{self, File, Metadata};
use std::io::{self, Write};
use std::path::Path;

use tempfile::{NamedTempFile, TempPath};

const DRAFT_PREFIX: &str = ".msmigrate-";
const DRAFT_SUFFIX: &str = ".tmp";

/// The new content of a source file, complete and beside it. Dropping it leaves the file as it is.
///
/// It does not wait for the disk, which would take seconds for a large project. The run's record does.
pub struct Replacement<'a> {
    draft: TempPath,
    path: &'a Path,
    expected: &'a [u8],
}

impl<'a> Replacement<'a> {
    /// Meets nearly every reason why a file cannot be written, and changes nothing. `path` must not be a link.
    pub fn stage(path: &'a Path, expected: &'a [u8], content: &[u8]) -> io::Result<Self> {
        let metadata = fs::metadata(path)?;
        // A rename would get round the file's permissions.
        if metadata.permissions().readonly() {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
        }
        File::options().write(true).open(path)?;
        let draft = draft_beside(path, content)?;
        keep_owner(draft.as_file(), &metadata);
        draft.as_file().set_permissions(metadata.permissions())?;
        let replacement = Self { draft: draft.into_temp_path(), path, expected };
        replacement.require_unchanged()?;
        Ok(replacement)
    }

    pub fn commit(self) -> io::Result<()> {
        self.require_unchanged()?;
        Ok(self.draft.persist(self.path)?)
    }

    fn require_unchanged(&self) -> io::Result<()> {
        if self.path.is_symlink() || fs::read(self.path)? != self.expected {
            return Err(io::Error::other("another program changed it meanwhile"));
        }
        Ok(())
    }
}

/// Creates or replaces one of our own files, and waits until the disk has it.
pub fn save(path: &Path, content: &[u8]) -> io::Result<()> {
    let draft = draft_beside(path, content)?;
    draft.as_file().sync_all()?;
    draft.persist(path)?;
    Ok(())
}

/// Creates or replaces a file for others to read, with the permissions that any new file gets.
pub fn publish(path: &Path, content: &[u8]) -> io::Result<()> {
    require_room(content)?;
    let mut draft = drafts().make_in(path.parent().unwrap_or(path), |name| File::create_new(name))?;
    draft.write_all(content)?;
    draft.as_file().sync_all()?;
    draft.persist(path)?;
    Ok(())
}

/// Fails if no file can be made beside `path`.
pub fn probe(path: &Path) -> io::Result<()> {
    drafts().make_in(path.parent().unwrap_or(path), |name| File::create_new(name)).map(drop)
}

/// Removes what a killed process left half written in `folder`.
pub fn remove_drafts(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_name().to_str().is_some_and(|name| name.starts_with(DRAFT_PREFIX) && name.ends_with(DRAFT_SUFFIX))
        {
            // A draft that stays does no harm.
            let _ = fs::remove_file(entry.path());
        }
    }
}

fn drafts() -> tempfile::Builder<'static, 'static> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(DRAFT_PREFIX).suffix(DRAFT_SUFFIX);
    builder
}

fn draft_beside(path: &Path, content: &[u8]) -> io::Result<NamedTempFile> {
    require_room(content)?;
    let folder = path.parent().unwrap_or(path);
    // The error would name the draft, which means nothing to a user.
    let mut draft = drafts().tempfile_in(folder).map_err(|error| {
        io::Error::new(error.kind(), format!("no file can be made in its folder: {}", error.kind()))
    })?;
    draft.as_file_mut().write_all(content)?;
    Ok(draft)
}

/// A write beyond `ulimit -f` would end the process with a signal, and with no message.
#[cfg(unix)]
fn require_room(content: &[u8]) -> io::Result<()> {
    match rustix::process::getrlimit(rustix::process::Resource::Fsize).current {
        Some(limit) if content.len() as u64 > limit => Err(io::ErrorKind::FileTooLarge.into()),
        _ => Ok(()),
    }
}

#[cfg(not(unix))]
fn require_room(_: &[u8]) -> io::Result<()> {
    Ok(())
}

/// For root in a container, working on a user's files. Others may not give a file away, and become its owner.
#[cfg(unix)]
fn keep_owner(draft: &File, original: &Metadata) {
    use std::os::unix::fs::{MetadataExt, fchown};
    let _ = fchown(draft, None, Some(original.gid()));
    let _ = fchown(draft, Some(original.uid()), None);
}

#[cfg(not(unix))]
fn keep_owner(_: &File, _: &Metadata) {}
