//! Which project file an import means.
//!
//! A project does not say where its scripts start, so each folder above the importing file is tried, nearest first.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::sources::{FileId, SourceFile, module_name};
use crate::syntax::ast::{Few, ModuleName};
use crate::syntax::lexical::top_level;

/// A module, a package, or a folder of Python files.
pub type NodeId = usize;

/// Folders that by convention hold importable packages without being one.
pub const SOURCE_FOLDERS: [&str; 3] = ["src", "lib", "python"];

#[derive(Default)]
struct Node {
    parent: Option<NodeId>,
    children: FxHashMap<String, NodeId>,
    file: Option<FileId>,
    is_package: bool,
}

/// A file, with what its code says about where its imports are found.
#[derive(Clone, Default)]
pub struct Importer {
    pub file: FileId,
    pub is_script: bool,
    /// The words of the statements that touch `sys.path`.
    pub added_folders: Vec<String>,
}

pub struct Layout {
    nodes: Vec<Node>,
    /// For each file, its own node and that of its folder.
    homes: Vec<(NodeId, NodeId)>,
    library: String,
    /// The name of every node, to tell at once that an import is from outside.
    names: FxHashSet<String>,
    /// The names of folders that no import can spell.
    odd_names: BTreeSet<String>,
}

impl Layout {
    pub fn new(files: &[SourceFile], library: &str) -> Self {
        let mut layout = Self {
            nodes: vec![Node::default()],
            homes: Vec::new(),
            library: library.into(),
            names: FxHashSet::default(),
            odd_names: BTreeSet::new(),
        };
        for (id, file) in files.iter().enumerate() {
            let folders = file.path.parent().into_iter().flatten();
            let folder = folders.fold(0, |parent, name| {
                layout.insert(parent, &name.to_string_lossy())
            });
            let names = file
                .path
                .parent()
                .into_iter()
                .flatten()
                .filter_map(|name| name.to_str());
            layout
                .odd_names
                .extend(names.filter(|name| name.contains('-')).map(String::from));
            let stem = module_name(&file.path);
            let own = if stem == "__init__" {
                folder
            } else {
                layout.insert(folder, &stem)
            };
            let node = &mut layout.nodes[own];
            if own == folder || node.file.is_none() {
                (node.file, node.is_package) = (Some(id), own == folder);
            }
            layout.homes.push((own, folder));
        }
        layout
    }

    fn insert(&mut self, parent: NodeId, name: &str) -> NodeId {
        self.child(parent, name).unwrap_or_else(|| {
            let id = self.nodes.len();
            self.names.insert(name.into());
            self.nodes.push(Node {
                parent: Some(parent),
                ..Node::default()
            });
            self.nodes[parent].children.insert(name.into(), id);
            id
        })
    }

    pub fn file(&self, node: NodeId) -> Option<FileId> {
        self.nodes[node].file
    }

    pub fn is_package(&self, file: FileId) -> bool {
        self.homes[file].0 == self.homes[file].1
    }

    pub fn child(&self, node: NodeId, name: &str) -> Option<NodeId> {
        self.nodes[node].children.get(name).copied()
    }

    pub fn is_in_package(&self, file: FileId) -> bool {
        self.nodes[self.homes[file].1].is_package
    }

    pub fn is_beside(&self, node: NodeId, file: FileId) -> bool {
        self.nodes[node].parent == Some(self.homes[file].1)
    }

    pub fn odd_names(&self) -> impl Iterator<Item = &str> {
        self.odd_names.iter().map(String::as_str)
    }

    pub fn has_name(&self, name: &str) -> bool {
        self.names.contains(name)
    }

    /// The folder from which a file's absolute imports start: the nearest one that is no package.
    pub fn root_of(&self, file: FileId) -> NodeId {
        self.above(self.homes[file].1)
            .find(|&folder| !self.nodes[folder].is_package)
            .unwrap_or(0)
    }

    /// How many packages lie around a file.
    pub fn package_depth(&self, file: FileId) -> usize {
        self.above(self.homes[file].1)
            .take_while(|&folder| self.nodes[folder].is_package)
            .count()
    }

    /// The file of a node, and those of all nodes below it; sorted.
    pub fn files_below(&self, node: NodeId) -> Vec<FileId> {
        let mut files = Vec::new();
        let mut pending = vec![node];
        while let Some(next) = pending.pop() {
            files.extend(self.file(next));
            pending.extend(self.nodes[next].children.values());
        }
        files.sort_unstable();
        files
    }

    /// Every file that an import in `file` could mean if it were made of these words.
    pub fn spelled_by(&self, file: FileId, words: &FxHashSet<&str>) -> Vec<FileId> {
        let mut pending: Vec<NodeId> = self.above(self.homes[file].1).collect();
        let mut seen: FxHashSet<NodeId> = pending.iter().copied().collect();
        let mut files = Vec::new();
        while let Some(node) = pending.pop() {
            files.extend(self.file(node).filter(|&other| other != file));
            if self.nodes[node].children.is_empty() {
                continue;
            }
            for word in words.iter().chain(&SOURCE_FOLDERS) {
                pending.extend(self.child(node, word).filter(|&child| seen.insert(child)));
            }
        }
        files
    }

    /// The modules that a dotted name can mean from any folder.
    pub fn ending_in(&self, dotted: &str) -> Vec<NodeId> {
        let descend = |base| {
            dotted
                .split('.')
                .try_fold(base, |node, name| self.child(node, name))
        };
        (0..self.nodes.len()).filter_map(descend).collect()
    }

    fn above(&self, node: NodeId) -> impl Iterator<Item = NodeId> + Clone {
        std::iter::successors(Some(node), |&inner| self.nodes[inner].parent)
    }

    pub fn find(&self, importer: &Importer, module: &ModuleName) -> Option<Few<NodeId>> {
        self.find_dotted(importer, module.level, &module.dotted)
    }

    /// The packages that an import goes through, ending with the module itself. None if it is outside the project.
    pub fn find_dotted(
        &self,
        importer: &Importer,
        level: usize,
        dotted: &str,
    ) -> Option<Few<NodeId>> {
        let (own, folder) = self.homes[importer.file];
        if level == 0
            && (top_level(dotted) == self.library || !self.names.contains(top_level(dotted)))
        {
            return None;
        }
        let names: Few<&str> = dotted
            .split(['.'])
            .filter(|name| !name.is_empty())
            .collect();
        let descend = |base: NodeId| -> Option<Few<NodeId>> {
            names.iter().try_fold(Few::new(), |mut chain, name| {
                chain.push(self.child(chain.last().copied().unwrap_or(base), name)?);
                Some(chain)
            })
        };
        if level > 0 {
            let base = self.above(folder).nth(level - 1)?;
            return Some([base].into_iter().chain(descend(base)?).collect());
        }

        let is_root = |&node: &NodeId| importer.is_script || !self.nodes[node].is_package;
        let added = self.above(folder).flat_map(|node| {
            let conventional = SOURCE_FOLDERS
                .iter()
                .filter_map(move |name| self.child(node, name));
            let named = importer
                .added_folders
                .iter()
                .filter_map(move |name| self.child(node, name));
            named.chain(conventional.filter(|&source| !self.nodes[source].is_package))
        });
        let bases = self
            .above(folder)
            .filter(is_root)
            .chain(self.above(folder))
            .chain(added);
        let mut found = bases
            .filter_map(descend)
            .filter(|chain| own == folder || chain[..] != [own]);
        // As in Python, a folder with no `__init__.py` is the last resort.
        let first = found.next()?;
        let has_file = |chain: &Few<NodeId>| chain.iter().any(|&node| self.file(node).is_some());
        let is_near = |chain: &Few<NodeId>| {
            self.above(folder)
                .take(3)
                .any(|near| self.nodes[chain[0]].parent == Some(near))
        };
        Some(if has_file(&first) || is_near(&first) {
            first
        } else {
            found.find(has_file).unwrap_or(first)
        })
    }
}
