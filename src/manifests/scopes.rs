//! Which pins speak for which code, and so where each file starts.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use super::left::LeftRule;
use super::pin_file::PinFile;
use super::start::{PinnedStart, Stated};
use crate::pack::plan::Plan;
use crate::pack::start::Start;

pub struct Scopes<'a> {
    plan: &'a Plan<'a>,
    /// Each folder or file that has pins of the library, with the start that they give.
    pinned: FxHashMap<&'a OsStr, Option<PinnedStart>>,
    tops: FxHashSet<&'a OsStr>,
    left: FxHashMap<&'a OsStr, Vec<&'a LeftRule>>,
}

impl<'a> Scopes<'a> {
    pub fn new(
        files: &'a [PinFile],
        left: &'a [LeftRule],
        plan: &'a Plan<'a>,
        stated: Stated,
    ) -> Self {
        let mut by_scope: BTreeMap<&Path, Vec<&PinFile>> = BTreeMap::new();
        let mut scopes = Self {
            plan,
            pinned: Default::default(),
            tops: Default::default(),
            left: Default::default(),
        };
        for file in files {
            if file.library_pins().next().is_some() {
                by_scope.entry(&file.scope.path).or_default().push(file);
            }
            if file.scope.is_top {
                scopes.tops.insert(file.scope.path.as_os_str());
            }
        }
        for (scope, files) in by_scope {
            scopes
                .pinned
                .insert(scope.as_os_str(), PinnedStart::of(&files, plan, stated));
        }
        for entry in left {
            scopes
                .left
                .entry(entry.folder.as_os_str())
                .or_default()
                .push(entry);
        }
        scopes
    }

    /// Whether the library has pins in this very folder or file.
    pub fn has_pins(&self, path: &Path) -> bool {
        self.pinned.contains_key(path.as_os_str())
    }

    /// The scopes that a path lies in, nearest first, up to the top of its project.
    pub fn around(&self, path: &Path) -> Vec<(&'a Path, Option<&PinnedStart>)> {
        let mut found = Vec::new();
        for above in path.ancestors().map(Path::as_os_str) {
            if let Some((scope, start)) = self.pinned.get_key_value(above) {
                found.push((Path::new(*scope), start.as_ref()));
            }
            if self.tops.contains(above) {
                break;
            }
        }
        found
    }

    /// The nearest pins that give a start.
    pub fn pinned_start(&self, path: &Path) -> Option<(&'a Path, &PinnedStart)> {
        self.around(path)
            .into_iter()
            .find_map(|(scope, start)| Some((scope, start?)))
    }

    /// All that is known of the start of the code at `path`.
    pub fn start(&self, path: &Path) -> Start {
        let mut start = self.plan.start.clone();
        let pinned = self.pinned_start(path);
        if let Some((_, pinned)) = pinned {
            start.range = Some(pinned.range);
        }
        // What a run left above a subproject with a start of its own is not about that subproject.
        let last = pinned
            .map(|(scope, _)| scope)
            .filter(|scope| !is_own_scope(scope, path));
        for folder in path.ancestors() {
            for entry in self.left.get(folder.as_os_str()).into_iter().flatten() {
                let from = start.left.entry(entry.rule.clone()).or_insert(entry.from);
                *from = entry.from.min(*from);
            }
            if Some(folder) == last {
                break;
            }
        }
        start
    }
}

/// Whether a script or notebook has pins for itself.
pub(super) fn is_own_scope(scope: &Path, file: &Path) -> bool {
    scope == file
}
