//! Tells from the text alone which files the plan can have anything to say about. Only those are parsed in full.
//!
//! It errs towards too many: a name that any file of the cluster imports or assigns as something is suspected of
//! meaning that in all of them, also in comments and strings.

use std::borrow::Cow;

use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::Graph;
use super::sources::FileId;
use crate::python::lexical::chains;

/// A suspected name with more meanings than this is simply taken to matter.
const MAX_MEANINGS: usize = 16;

/// What a plan is about.
pub trait Subjects: Sync {
    /// Whether a file is to be parsed in full whatever it holds.
    fn insists_on(&self, file: FileId) -> bool;
    /// False only to show that they change no result.
    fn takes_shortcuts(&self) -> bool;
    /// Whether a use of the path in this text can lead to a finding, or bear on one. An import has no `spelling`.
    fn concerns(&self, path: &str, spelling: Option<&str>, text: &str) -> bool;
    /// Whether the path, or one below it, can be of concern.
    fn leads_to_subject(&self, path: &str) -> bool;
    /// Whether a text has a name that matters whatever it is taken from.
    fn has_word(&self, text: &str, imported: &[(String, String)]) -> bool;
}

pub struct Interest<'a> {
    subjects: &'a dyn Subjects,
    meanings: FxHashMap<&'a str, Vec<String>>,
    /// A star import or a check of the release makes names mean things that their text does not show.
    is_opaque: bool,
}

impl<'a> Interest<'a> {
    pub fn new(graph: &'a Graph, files: &[FileId], library: &str, subjects: &'a dyn Subjects) -> Self {
        let bindings: FxHashSet<&(String, String)> = files.iter().flat_map(|&file| graph.aliases(file)).collect();
        let is_library = |path: &str| path.split('.').next() == Some(library);
        let is_opaque = files.iter().any(|&file| graph.may_check_release(file))
            || bindings.iter().any(|(name, path)| name == "*" && is_library(path));
        let mut interest = Self { subjects, meanings: FxHashMap::default(), is_opaque };
        // Each round follows one more step of a chain of aliases.
        for _ in 0..MAX_MEANINGS {
            let mut found = Vec::new();
            for (name, path) in bindings.iter().filter(|(name, _)| !name.is_empty()) {
                let known = interest.meanings.get(name.as_str()).map_or(&[][..], Vec::as_slice);
                let paths =
                    interest.expansions(path).chain([path.clone()]).filter(|path| subjects.leads_to_subject(path));
                found.extend(
                    paths.filter(|path| !known.contains(path) && known.len() <= MAX_MEANINGS).map(|path| (name, path)),
                );
            }
            if found.is_empty() {
                break;
            }
            found.sort_unstable();
            found.dedup();
            found.into_iter().for_each(|(name, path)| interest.meanings.entry(name).or_default().push(path));
        }
        interest
    }

    /// What a chain of names can mean, starting from any of its parts.
    fn expansions<'s>(&'s self, chain: &'s str) -> impl Iterator<Item = String> {
        let starts = [0].into_iter().chain(chain.match_indices('.').map(|(at, _)| at + 1));
        starts.flat_map(move |start| {
            let (name, rest) = chain[start..].split_at(chain[start..].find('.').unwrap_or(chain.len() - start));
            self.meanings.get(name).into_iter().flatten().map(move |path| format!("{path}{rest}"))
        })
    }

    pub fn insists_on(&self, file: FileId) -> bool {
        self.subjects.insists_on(file)
    }

    pub fn takes_shortcuts(&self) -> bool {
        self.subjects.takes_shortcuts()
    }

    pub fn covers(&self, text: &str, imported: &[(String, String)]) -> bool {
        if self.is_opaque || self.subjects.has_word(text, imported) {
            return true;
        }
        let is_suspected = |chain: &Cow<str>| chain.split('.').any(|name| self.meanings.contains_key(name));
        let chains: FxHashSet<Cow<str>> = chains(text).filter(is_suspected).collect();
        let is_crowded = |chain: &str| {
            chain.split('.').any(|name| self.meanings.get(name).is_some_and(|all| all.len() > MAX_MEANINGS))
        };
        imported.iter().any(|(_, path)| self.subjects.concerns(path, None, text))
            || chains.into_iter().any(|chain| {
                is_crowded(&chain)
                    || matches!(chain, Cow::Owned(_)) && text.contains(&*chain)
                    || self.expansions(&chain).any(|path| self.subjects.concerns(&path, Some(&chain), text))
            })
    }
}
