//! Which project file an import means.
//!
//! A project does not say where its scripts start, so each folder above the importing file is tried, nearest first.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::sources::{FileId, SourceFile, module_name};
use crate::syntax::ast::{Few, ModuleName};
use crate::syntax::lexical::top_level;

/// A module, a package, or a folder of Python files.
pub type NodeId = usize;

/// Folders that by convention hold importable packages without being one.
const SOURCE_FOLDERS: [&str; 3] = ["src", "lib", "python"];

#[derive(Default)]
struct Node {
    parent: Option<NodeId>,
    children: FxHashMap<String, NodeId>,
    file: Option<FileId>,
    is_package: bool,
}

/// What a file's text says about where its imports are found.
#[derive(Clone, Default)]
pub struct SearchHints {
    pub is_script: bool,
    /// The words on the lines that touch `sys.path`.
    pub added_folders: Vec<String>,
}

pub struct Layout {
    nodes: Vec<Node>,
    /// For each file, its own node and that of its folder.
    homes: Vec<(NodeId, NodeId)>,
    hints: Vec<SearchHints>,
    library: String,
    /// The name of every node, to tell at once that an import is from outside.
    names: FxHashSet<String>,
}

impl Layout {
    pub fn new(files: &[SourceFile], hints: Vec<SearchHints>, library: &str) -> Self {
        let mut layout = Self {
            nodes: vec![Node::default()],
            homes: Vec::new(),
            hints,
            library: library.into(),
            names: FxHashSet::default(),
        };
        for (id, file) in files.iter().enumerate() {
            let folders = file.path.parent().into_iter().flatten();
            let folder = folders.fold(0, |parent, name| layout.insert(parent, &name.to_string_lossy()));
            let stem = module_name(&file.path);
            let own = if stem == "__init__" { folder } else { layout.insert(folder, &stem) };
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
            self.nodes.push(Node { parent: Some(parent), ..Node::default() });
            self.nodes[parent].children.insert(name.into(), id);
            id
        })
    }

    pub fn file(&self, node: NodeId) -> Option<FileId> {
        self.nodes[node].file
    }

    pub fn node(&self, file: FileId) -> NodeId {
        self.homes[file].0
    }

    pub fn is_package(&self, file: FileId) -> bool {
        self.homes[file].0 == self.homes[file].1
    }

    pub fn child(&self, node: NodeId, name: &str) -> Option<NodeId> {
        self.nodes[node].children.get(name).copied()
    }

    fn above(&self, node: NodeId) -> impl Iterator<Item = NodeId> + Clone {
        std::iter::successors(Some(node), |&inner| self.nodes[inner].parent)
    }

    pub fn find(&self, importer: FileId, module: &ModuleName) -> Option<Few<NodeId>> {
        self.find_dotted(importer, module.level, &module.dotted)
    }

    /// The packages that an import goes through, ending with the module itself. None if it is outside the project.
    pub fn find_dotted(&self, importer: FileId, level: usize, dotted: &str) -> Option<Few<NodeId>> {
        let (own, folder) = self.homes[importer];
        if level == 0 && (top_level(dotted) == self.library || !self.names.contains(top_level(dotted))) {
            return None;
        }
        let names: Few<&str> = dotted.split(['.']).filter(|name| !name.is_empty()).collect();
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
        let hints = &self.hints[importer];
        let is_root = |&node: &NodeId| hints.is_script || !self.nodes[node].is_package;
        let added = self.above(folder).flat_map(|node| {
            let conventional = SOURCE_FOLDERS.iter().filter_map(move |name| self.child(node, name));
            let named = hints.added_folders.iter().filter_map(move |name| self.child(node, name));
            named.chain(conventional.filter(|&source| !self.nodes[source].is_package))
        });
        let bases = self.above(folder).filter(is_root).chain(self.above(folder)).chain(added);
        let mut found = bases.filter_map(descend).filter(|chain| own == folder || chain[..] != [own]);
        // As in Python, a folder with no `__init__.py` is the last resort.
        let first = found.next()?;
        let has_file = |chain: &Few<NodeId>| chain.iter().any(|&node| self.file(node).is_some());
        let is_near =
            |chain: &Few<NodeId>| self.above(folder).take(3).any(|near| self.nodes[chain[0]].parent == Some(near));
        Some(if has_file(&first) || is_near(&first) { first } else { found.find(has_file).unwrap_or(first) })
    }
}
