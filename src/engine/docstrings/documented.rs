//! Finds the examples of a file.

use super::example::Example;
use super::prelude::Host;
use super::session;
use crate::base::sources::{FileId, Sources};
use crate::pack::Pack;
use crate::semantic::module::Module;

/// A file with examples.
pub struct Documented {
    pub file: FileId,
    pub module: Module,
    pub examples: Vec<Example>,
}

impl Documented {
    /// None also for a file that cannot be read or parsed, which the run on the code has reported.
    pub fn read(sources: &dyn Sources, pack: &Pack, file: FileId) -> Option<Self> {
        let source = Some(&sources.files()[file]).filter(|source| source.selected)?;
        let text = sources
            .read(file)
            .ok()
            .filter(|text| text.contains(session::PROMPT))?;
        let sessions = Some(session::find(&text)).filter(|sessions| !sessions.is_empty())?;
        let module = Module::parse(&text).ok()?;
        let host = Host::new(&module, &source.path, pack);
        let example = |session: session::Session| {
            let prelude =
                Module::parse(&session.program(&text)).map(|example| host.prelude(&example));
            Example::new(&text, session, prelude.unwrap_or_default())
        };
        let examples = sessions.into_iter().map(example).collect();
        Some(Self {
            file,
            module,
            examples,
        })
    }
}
