//! What a notebook can do to its settings out of the judge's sight.

use super::obstacle::{Cause, Obstacle};
use super::watch::Watch;
use crate::base::sources::FileId;
use crate::program::modules::{At, Modules};
use crate::syntax::cells::{Hidden, hidden_lines};
use crate::syntax::lexical::mentions;

/// A doubt about every site of the program that `script` starts.
pub fn doubt(modules: &Modules, watch: &Watch, script: FileId) -> Option<Obstacle> {
    let text = modules.text(script);
    hidden_lines(text).find_map(|(kind, span)| {
        let what = match kind {
            Hidden::Run => "`%run` runs another file in the same process",
            Hidden::Magic | Hidden::Foreign => return None,
            _ if !watch.writer_names().iter().any(|name| mentions(span.of(text), name)) => return None,
            Hidden::Fault | Hidden::Invalid => "a cell that could not be checked may set it too",
        };
        Some(Cause::UnknownWrite.doubts(format!("{what}, at {}", modules.describe(At { file: script, span }))))
    })
}
