//! Lets one command at a time change a project. The system frees the lock however the process ends.

use std::fs::{File, TryLockError};
use std::io;
use std::path::Path;

use super::{paths, root};

/// Held until it is dropped.
pub struct Lock {
    _handles: Vec<File>,
}

impl Lock {
    /// Waits for the commands that work on `top`, on a project in it, or on one around it.
    pub fn wait_for(top: &Path, on_waiting: &dyn Fn()) -> Self {
        let top = &paths::real(top).unwrap_or_else(|_| top.into());
        let around = top
            .ancestors()
            .skip(1)
            .take_while(|folder| !root::is_shared(folder));
        let mut folders: Vec<&Path> = [top.as_path()].into_iter().chain(around).collect();
        // All take them from the outside in, so no two wait for each other.
        folders.reverse();
        let mut on_waiting = Some(on_waiting);
        let take = |folder: &Path| {
            let (handle, is_own) = (handle(folder).ok()?, folder == top);
            let attempt = if is_own {
                handle.try_lock()
            } else {
                handle.try_lock_shared()
            };
            // A file system that has no locks is no reason to refuse the work.
            if let Err(TryLockError::WouldBlock) = attempt {
                on_waiting.take().inspect(|tell| tell());
                if is_own {
                    handle.lock()
                } else {
                    handle.lock_shared()
                }
                .ok()?;
            }
            Some(handle)
        };
        Self {
            _handles: folders.into_iter().filter_map(take).collect(),
        }
    }
}

#[cfg(unix)]
fn handle(folder: &Path) -> io::Result<File> {
    File::open(folder)
}

/// Windows cannot lock a folder, so an empty file outside the project stands for it.
#[cfg(not(unix))]
fn handle(folder: &Path) -> io::Result<File> {
    let locks = std::env::temp_dir().join("msmigrate-locks");
    std::fs::create_dir_all(&locks)?;
    let name = super::digest::sha256(folder.as_os_str().as_encoded_bytes());
    File::options()
        .read(true)
        .write(true)
        .create(true)
        .truncate(false)
        .open(locks.join(name))
}
