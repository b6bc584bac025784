//! Writes after which a file is wholly old or wholly new, whenever the process dies.

use std::fs::{self, File, Metadata};
use std::io::{self, Write};
use std::path::Path;

use tempfile::NamedTempFile;

const DRAFT_PREFIX: &str = ".msmigrate-";
const DRAFT_SUFFIX: &str = ".tmp";

/// Replaces the content of a source file, provided that it is still `expected`. `path` must not be a link.
///
/// It does not wait for the disk, which would take seconds for a large project. The run's record does.
pub fn replace(path: &Path, expected: &[u8], content: &[u8]) -> io::Result<()> {
    let metadata = fs::metadata(path)?;
    // A rename would get round the file's permissions.
    if metadata.permissions().readonly() {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
    }
    File::options().write(true).open(path)?;
    let draft = draft_beside(path, content)?;
    keep_owner(draft.as_file(), &metadata);
    draft.as_file().set_permissions(metadata.permissions())?;
    if fs::read(path)? != expected {
        return Err(io::Error::other("another program changed it meanwhile"));
    }
    draft.persist(path)?;
    Ok(())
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
    let folder = path.parent().unwrap_or(path);
    let mut draft = drafts().tempfile_in(folder)?;
    draft.as_file_mut().write_all(content)?;
    Ok(draft)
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
