//! All files of a run, before any is parsed.

use std::sync::atomic::AtomicUsize;

use rustc_hash::FxHashSet;

use super::layout::{Layout, SOURCE_FOLDERS};
use super::search::Search;
use crate::base::sources::{FileId, Sources};
use crate::pack::pattern::Pattern;
use crate::pack::plan::Plan;
use crate::pack::rule::Action;
use crate::semantic::module::name_hash;
use crate::syntax::lexical::last_name;

pub struct Project<'a> {
    pub sources: &'a dyn Sources,
    /// The examples in docstrings are migrated too, and import for themselves what their module no longer does.
    pub migrates_examples: bool,
    pub(super) libraries: Vec<&'a str>,
    /// The last names of the APIs whose rules edit a file or query its tree, by their hashes.
    pub(super) tree_names: FxHashSet<u64>,
    pub(super) layout: Layout,
    /// The length of the texts whose syntax trees are in memory.
    pub(super) bytes_with_trees: std::sync::Arc<AtomicUsize>,
    search: Search,
    /// The files that a test runner collects, as far as they may use a library.
    pub(super) test_count: usize,
}

impl<'a> Project<'a> {
    pub fn new(sources: &'a dyn Sources, plan: &Plan<'a>) -> Self {
        let mut libraries = vec![plan.pack.library.as_str()];
        for companion in &plan.companions {
            libraries.push(companion.pack.library.as_str());
        }
        let layout = Layout::new(sources.files(), &plan.pack.library);
        let search = Search::new(sources, &layout, &libraries);
        let mut project = Self {
            sources,
            libraries,
            tree_names: tree_names(plan),
            layout,
            search,
            bytes_with_trees: Default::default(),
            test_count: 0,
            migrates_examples: false,
        };
        project.test_count = (0..sources.files().len())
            .filter(|&file| project.is_collected(file))
            .count();
        project
    }

    /// False only where no word of the file can lead to a library.
    pub fn may_reach_library(&self, file: FileId) -> bool {
        self.search.may_reach_library[file]
    }

    /// The files that may import any other.
    pub fn wildcards(&self) -> &[FileId] {
        &self.search.wildcards
    }

    /// With the wildcards, all files that import this one, and perhaps others.
    pub fn possible_importers(&self, file: FileId) -> &[FileId] {
        &self.search.importers[file]
    }

    pub fn file_name(&self, file: FileId) -> &str {
        self.sources.files()[file]
            .path
            .file_name()
            .and_then(|name| name.to_str())
            .unwrap_or_default()
    }

    /// Whether pytest or unittest imports the file by its name, and it may use a library.
    pub fn is_collected(&self, file: FileId) -> bool {
        let stem = self.file_name(file).strip_suffix(".py").unwrap_or_default();
        let by_pytest = stem.starts_with("test_") || stem.ends_with("_test") || stem == "conftest";
        let by_unittest = stem.starts_with("test") && self.search.names_test_case[file];
        self.may_reach_library(file) && (by_pytest || by_unittest)
    }

    /// Whether a file, or its top package, lies where a project that is built to be installed has its modules.
    pub fn is_distributed(&self, file: FileId) -> bool {
        let path = &self.sources.files()[file].path;
        let Some(root) = path.ancestors().nth(self.layout.package_depth(file) + 1) else {
            return false;
        };
        self.sources.packaging().iter().any(|packaging| {
            root == packaging.folder
                || SOURCE_FOLDERS
                    .iter()
                    .any(|name| root == packaging.folder.join(name))
        })
    }
}

/// Members are left out: their names are in every file, and mostly mean something else.
fn tree_names(plan: &Plan) -> FxHashSet<u64> {
    let mut names = FxHashSet::default();
    for planned in plan.plans().flat_map(|plan| &plan.rules) {
        let edits = !matches!(planned.rule.action, Action::Report);
        let queries = matches!(planned.rule.pattern, Pattern::Query(_));
        if (edits || queries) && !planned.is_member && !planned.rule.pattern.is_free() {
            names.insert(name_hash(last_name(planned.api)));
        }
    }
    names
}
