//! Writes after which a file is wholly old or wholly new, whenever the process dies or the power fails.
//!
//! Each is a rename, so none writes through a link that stands in the file's place.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use tempfile::{NamedTempFile, TempPath};

use super::access::{self, Audience};

const DRAFT_PREFIX: &str = ".msmigrate-";
const DRAFT_SUFFIX: &str = ".tmp";

/// The new content of a source file, on the disk and beside it. Dropping it leaves the file as it is.
pub struct Replacement<'a> {
    draft: TempPath,
    path: &'a Path,
    /// None if the file does not exist yet.
    expected: Option<&'a [u8]>,
}

impl<'a> Replacement<'a> {
    /// Meets nearly every reason why a file cannot be written, and changes nothing. `path` must not be a link.
    pub fn stage(path: &'a Path, expected: &'a [u8], content: &[u8]) -> io::Result<Self> {
        // A rename would get round the file's permissions.
        if fs::metadata(path)?.permissions().readonly() {
            return Err(io::Error::new(
                io::ErrorKind::PermissionDenied,
                "the file is read-only",
            ));
        }
        let original = File::options().write(true).open(path)?;
        let draft = draft_beside(path, content, Audience::Owner)?;
        access::copy(&original, draft.as_file())?;
        Self::of(draft, path, Some(expected))
    }

    /// The same for a file that does not exist yet.
    pub fn stage_new(path: &'a Path, content: &[u8]) -> io::Result<Self> {
        Self::of(draft_beside(path, content, Audience::Everyone)?, path, None)
    }

    pub fn commit(self) -> io::Result<()> {
        self.require_unchanged()?;
        Ok(self.draft.persist(self.path)?)
    }

    fn of(draft: NamedTempFile, path: &'a Path, expected: Option<&'a [u8]>) -> io::Result<Self> {
        draft.as_file().sync_all()?;
        let replacement = Self {
            draft: draft.into_temp_path(),
            path,
            expected,
        };
        replacement.require_unchanged()?;
        Ok(replacement)
    }

    fn require_unchanged(&self) -> io::Result<()> {
        let is_unchanged = match self.expected {
            _ if self.path.is_symlink() => false,
            Some(expected) => fs::read(self.path)? == expected,
            None => !self.path.exists(),
        };
        if is_unchanged {
            Ok(())
        } else {
            Err(io::Error::other("another program changed it meanwhile"))
        }
    }
}

/// Creates or replaces a file that only its owner may read.
pub fn save(path: &Path, content: &[u8]) -> io::Result<()> {
    save_for(Audience::Owner, path, content)
}

/// Creates or replaces a file for others to read, with the permissions that any new file gets.
pub fn publish(path: &Path, content: &[u8]) -> io::Result<()> {
    save_for(Audience::Everyone, path, content)
}

/// Creates or replaces a file, and waits until the disk has its content.
pub fn save_for(audience: Audience, path: &Path, content: &[u8]) -> io::Result<()> {
    let draft = draft_beside(path, content, audience)?;
    draft.as_file().sync_all()?;
    draft.persist(path)?;
    Ok(())
}

/// Waits until the disk has the names of these files, as they were last made, replaced or removed.
pub fn sync_names<'a>(files: impl IntoIterator<Item = &'a Path>) {
    let folders: BTreeSet<&Path> = files.into_iter().filter_map(Path::parent).collect();
    for folder in folders {
        // Windows and some network file systems cannot be asked, and keep names in order by themselves.
        let _ = File::open(folder).and_then(|folder| folder.sync_all());
    }
}

/// Fails if no file can be made beside `path`.
pub fn probe(path: &Path) -> io::Result<()> {
    draft_beside(path, b"", Audience::Everyone).map(drop)
}

/// Removes what a killed process left half written in `folder`.
pub fn remove_drafts(folder: &Path) {
    let Ok(entries) = fs::read_dir(folder) else {
        return;
    };
    for entry in entries.flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        if name.starts_with(DRAFT_PREFIX) && name.ends_with(DRAFT_SUFFIX) {
            // A draft that stays does no harm.
            let _ = fs::remove_file(entry.path());
        }
    }
}

fn draft_beside(path: &Path, content: &[u8], audience: Audience) -> io::Result<NamedTempFile> {
    require_room(content)?;
    let folder = path.parent().unwrap_or(path);
    let mut drafts = tempfile::Builder::new();
    drafts.prefix(DRAFT_PREFIX).suffix(DRAFT_SUFFIX);
    let made = match audience {
        Audience::Owner => drafts.tempfile_in(folder),
        Audience::Everyone => drafts.make_in(folder, |name| File::create_new(name)),
    };
    // The error would name the draft, which means nothing to a user.
    let mut draft = made.map_err(|error| {
        io::Error::new(
            error.kind(),
            format!("no file can be made in its folder: {}", error.kind()),
        )
    })?;
    draft.as_file_mut().write_all(content)?;
    Ok(draft)
}

/// A write beyond `ulimit -f` would end the process with a signal, and with no message.
#[cfg(unix)]
pub(super) fn require_room(content: &[u8]) -> io::Result<()> {
    match rustix::process::getrlimit(rustix::process::Resource::Fsize).current {
        Some(limit) if content.len() as u64 > limit => Err(io::ErrorKind::FileTooLarge.into()),
        _ => Ok(()),
    }
}

#[cfg(not(unix))]
pub(super) fn require_room(_: &[u8]) -> io::Result<()> {
    Ok(())
}
