//! Checks the names of arguments against the index.

use super::fields::{Context, Text, name};
use crate::base::release::Release;
use crate::pack::error::Fault;
use crate::pack::index::Lookup;
use crate::pack::rule::Change;
use crate::syntax::signature::Signature;

/// The API that a rule is about, for checking argument names against the index.
pub(super) struct Subject<'p> {
    pub context: Context<'p>,
    pub api: &'p str,
    pub old: Release,
    pub new: Release,
}

impl<'p> Subject<'p> {
    pub fn new(
        api: &'p str,
        change: Change,
        last_seen: Option<Release>,
        context: Context<'p>,
    ) -> Self {
        let releases = context.pack.index.releases();
        Self {
            context,
            api,
            old: last_seen.unwrap_or(change.old_release(releases)),
            new: change.new_release(releases),
        }
    }

    pub fn old_argument(&self, text: &Text) -> Result<String, Fault> {
        self.argument(text, self.api, self.old)
    }

    pub fn argument(&self, text: &Text, api: &str, release: Release) -> Result<String, Fault> {
        let name = name(text)?;
        match self.signature(api, release) {
            Some(signature) if !signature.accepts(&name) => Err(Fault::at(
                text,
                format!("in {release}, `{api}{signature}` has no parameter `{name}`"),
            )),
            _ => Ok(name),
        }
    }

    pub fn signature(&self, api: &str, release: Release) -> Option<Signature> {
        if self.context.pack.is_trusted {
            return None;
        }
        match self.context.pack.index.lookup(api, release) {
            Lookup::Present(entry) => entry.signature,
            Lookup::Absent { .. } | Lookup::Unknown => None,
        }
    }
}
