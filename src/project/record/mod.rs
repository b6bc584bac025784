//! What a run saves before it changes anything.
//!
//! ```text
//! .msmigrate/.gitignore
//! .msmigrate/<run>/changes.patch   what a dry run would have printed
//! .msmigrate/<run>/originals       the old content of the files, one after another
//! .msmigrate/<run>/origin.json     tells the record from one that was copied here
//! .msmigrate/<run>/manifest.json   written last: a run without it has changed nothing
//! .msmigrate/<run>/unfinished      stands while only some of the files may have their new content
//! .msmigrate/<run>/before/         the old content of each file that `undo` refused
//! .msmigrate/<run>.link            the way to a run that was started here and is recorded elsewhere
//! ```
//!
//! Such a folder can come with a clone or an archive, so nothing in it is trusted, and no link in it is followed.

pub mod entry;
pub mod link;
mod origin;
pub mod run;
pub mod store;
mod stored_path;
