//! Where a record was made. A clone or an archive can bring any content, but cannot choose how the file system
//! identifies a file.

use std::fs::{self, Metadata};
use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::stored_path::StoredPath;

const FORMAT_VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct Origin {
    version: u32,
    /// That of a file of the record which is never written again.
    identity: String,
    started_in: StoredPath,
}

impl Origin {
    pub fn new(witness: &Path, started_in: &Path) -> io::Result<Self> {
        Ok(Self {
            version: FORMAT_VERSION,
            identity: identity(witness)?,
            started_in: StoredPath::new(started_in),
        })
    }

    /// Whether `witness` is still the very file that the run wrote, and no copy of it.
    pub fn is_proven_by(&self, witness: &Path) -> bool {
        self.version == FORMAT_VERSION
            && identity(witness).is_ok_and(|identity| identity == self.identity)
    }

    pub fn started_in(&self) -> &Path {
        self.started_in.as_path()
    }
}

fn identity(file: &Path) -> io::Result<String> {
    Ok(describe(file, &fs::symlink_metadata(file)?))
}

/// No program can set the time of an inode's last change.
#[cfg(unix)]
fn describe(_: &Path, found: &Metadata) -> String {
    use std::os::unix::fs::MetadataExt;
    format!(
        "{} {}.{:09}",
        found.ino(),
        found.ctime(),
        found.ctime_nsec()
    )
}

/// An archive can bring the time of creation, but not the place where it is unpacked.
#[cfg(windows)]
fn describe(file: &Path, found: &Metadata) -> String {
    use std::os::windows::fs::MetadataExt;
    format!("{} {}", file.display(), found.creation_time())
}
