//! Tells which file was being analysed when the engine panicked.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use super::sources::FileId;

struct Culprit(FileId);

/// Does work on one file. A panic in it goes on, and names that file unless it names another already.
pub fn on<T>(file: FileId, work: impl FnOnce() -> T) -> T {
    catch(work).unwrap_or_else(|culprit| resume_unwind(Box::new(Culprit(culprit.unwrap_or(file)))))
}

/// Ends a panic, and gives the file that it names.
pub fn catch<T>(work: impl FnOnce() -> T) -> Result<T, Option<FileId>> {
    catch_unwind(AssertUnwindSafe(work))
        .map_err(|panic| panic.downcast_ref().map(|&Culprit(file)| file))
}
