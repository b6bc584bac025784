//! Self-contained pages for a browser.

mod shell;

pub use shell::{escape, page};
