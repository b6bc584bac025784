//! Finds the pins in the text of each kind of file.

mod lines;
mod setup_py;
mod tables;

use super::kind::Kind;
use super::pin::Pin;
use crate::pack::Pack;
use crate::syntax::parse::SyntaxError;

/// In the order of the text.
pub fn pins(kind: Kind, text: &str, pack: &Pack) -> Result<Vec<Pin>, SyntaxError> {
    if !pack.distribution.is_named_in(text) {
        return Ok(Vec::new());
    }
    let mut pins = match kind {
        Kind::Requirements => lines::requirements(text, pack),
        Kind::SetupCfg => lines::setup_cfg(text, pack),
        Kind::Conda => lines::conda(text, pack),
        Kind::PipfileLock => lines::pipfile_lock(text, pack),
        Kind::SetupPy => setup_py::pins(text, pack),
        Kind::Toml => tables::project(text, pack)?,
        Kind::TomlLock => tables::lock(text, pack)?,
    };
    pins.sort_by_key(|pin| pin.span.start());
    pins.dedup_by_key(|pin| pin.span.start());
    Ok(pins)
}
