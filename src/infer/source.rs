//! One file as the engine holds it: parsed, with what it loads, and with the way back from its edits.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use super::layout::Importer;
use super::loads;
use super::project::Project;
use crate::base::blame;
use crate::base::observations::Observations;
use crate::base::revision::Revision;
use crate::base::sources::{FileId, Unreadable};
use crate::base::text::{Edit, Lines, apply};
use crate::semantic::module::Module;
use crate::syntax::cells;
use crate::syntax::ignores::Ignores;
use crate::syntax::lexical::{mentions, words};
use crate::syntax::parse::{Parsed, Syntax, SyntaxError};
use crate::syntax::query::Nodes;

/// A tree takes about 30 times the memory of its text. So it is kept only where an edit is likely, and for this much
/// text at most. Any other is made again when it is needed.
const MAX_BYTES_WITH_TREES: usize = 10 << 20;

#[derive(Debug)]
pub enum Fault {
    Unreadable(Unreadable),
    Invalid {
        text: String,
        error: SyntaxError,
    },
    /// msmigrate itself has failed on the file.
    Panic,
}

pub struct Source {
    pub module: Result<Module, Fault>,
    pub nodes: Nodes,
    /// The project files that it names to load.
    pub imports: Vec<FileId>,
    /// Those that it may load by a computed name.
    pub may_import: Vec<FileId>,
    /// It names a library, or a recorded run saw one's objects in it.
    pub names_library: bool,
    pub history: Option<History>,
    pub observations: Observations,
    pub(super) importer: Importer,
    tree: Option<KeptTree>,
    ignores: OnceLock<Ignores>,
    /// Of the text as it will be on disk.
    pub(super) lines: OnceLock<Lines>,
}

pub struct History {
    pub original: Arc<str>,
    pub revision: Revision,
}

struct KeptTree {
    parsed: Parsed,
    bytes: usize,
    total: Arc<AtomicUsize>,
}

impl KeptTree {
    fn new(project: &Project, syntax: Syntax) -> Option<Self> {
        let (bytes, total) = (syntax.text.len(), project.bytes_with_trees.clone());
        let before = total.fetch_add(bytes, Ordering::Relaxed);
        let kept = Self {
            parsed: syntax.parsed,
            bytes,
            total,
        };
        (before <= MAX_BYTES_WITH_TREES).then_some(kept)
    }
}

impl Drop for KeptTree {
    fn drop(&mut self) {
        self.total.fetch_sub(self.bytes, Ordering::Relaxed);
    }
}

impl Source {
    pub fn load(project: &Project, file: FileId) -> Self {
        let loaded = blame::catch(|| match project.sources.read(file) {
            Ok(text) => {
                let observations = project
                    .sources
                    .observations(file)
                    .cloned()
                    .unwrap_or_default();
                Self::new(project, file, &text, Syntax::parse(&text), observations)
            }
            Err(fault) => Self::faulty(project, file, Fault::Unreadable(fault)),
        });
        loaded.unwrap_or_else(|_| Self::faulty(project, file, Fault::Panic))
    }

    /// The file after sorted edits.
    pub fn edited(&self, project: &Project, edits: &[Edit]) -> Self {
        let text = apply(self.text(), edits);
        let syntax = match &self.tree {
            Some(tree) => Syntax::parse_edited(&text, &tree.parsed, edits),
            None => Syntax::parse(&text),
        };
        let history = match &self.history {
            Some(earlier) => History {
                original: earlier.original.clone(),
                revision: earlier.revision.then(edits),
            },
            None => History {
                original: self.text().into(),
                revision: Revision::new(self.text().len(), edits),
            },
        };
        let observations = self.observations.edited(self.text(), edits);
        Self {
            history: Some(history),
            ..Self::new(project, self.importer.file, &text, syntax, observations)
        }
    }

    fn new(
        project: &Project,
        file: FileId,
        text: &str,
        syntax: Result<Syntax, SyntaxError>,
        observations: Observations,
    ) -> Self {
        let (module, syntax) = match syntax.and_then(|syntax| Ok((Module::new(&syntax)?, syntax))) {
            Ok(parsed) => parsed,
            Err(error) => {
                return Self::faulty(
                    project,
                    file,
                    Fault::Invalid {
                        text: text.into(),
                        error,
                    },
                );
            }
        };
        let is_script = has_main_block(&module) || cells::is_joined(text);
        let importer = Importer::new(file, &module, is_script);
        let (mut imports, mut may_import) = (Vec::new(), Vec::new());
        for import in module.import_statements() {
            imports.extend(loads::by_import(&project.layout, &importer, import));
        }
        for load in loads::by_calls(&project.layout, &importer, &module) {
            let list = if load.is_computed {
                &mut may_import
            } else {
                &mut imports
            };
            list.extend(load.files);
        }
        imports.retain(|&other| other != file);
        let is_met = |library: &&str| mentions(text, library) || observations.has_class_of(library);
        let names_library = project.libraries.iter().any(is_met);
        let is_migrated = project.sources.files()[file].selected && project.may_reach_library(file);
        let mut names = module.hashed_names().iter();
        let may_need_tree = is_migrated && names.any(|(hash, _)| project.tree_names.contains(hash));
        Self {
            nodes: Nodes::find(&syntax.parsed.tree, text),
            tree: if may_need_tree {
                KeptTree::new(project, syntax)
            } else {
                None
            },
            module: Ok(module),
            imports,
            may_import,
            names_library,
            history: None,
            observations,
            importer,
            ignores: OnceLock::new(),
            lines: OnceLock::new(),
        }
    }

    /// With no tree to ask, it is taken to import every module that a line with `import` has the name of.
    pub fn faulty(project: &Project, file: FileId, fault: Fault) -> Self {
        let text = match &fault {
            Fault::Unreadable(unreadable) => unreadable.lossy.as_deref(),
            Fault::Invalid { text, .. } => Some(text.as_str()),
            Fault::Panic => None,
        };
        let import_lines = text
            .unwrap_or_default()
            .lines()
            .filter(|line| mentions(line, "import"));
        let names = import_lines.flat_map(words).map(|(_, word)| word).collect();
        Self {
            imports: project.layout.spelled_by(file, &names),
            names_library: text.is_none_or(|text| {
                project
                    .libraries
                    .iter()
                    .any(|library| mentions(text, library))
            }),
            module: Err(fault),
            nodes: Nodes::default(),
            may_import: Vec::new(),
            history: None,
            observations: Observations::default(),
            importer: Importer {
                file,
                ..Importer::default()
            },
            tree: None,
            ignores: OnceLock::new(),
            lines: OnceLock::new(),
        }
    }

    /// Empty if the file has a fault.
    pub fn text(&self) -> &str {
        self.module.as_ref().map_or("", |module| &module.text)
    }

    /// It has a `__main__` block, or is a notebook.
    pub fn is_script(&self) -> bool {
        self.importer.is_script
    }

    pub fn loads(&self) -> impl Iterator<Item = FileId> {
        self.imports.iter().chain(&self.may_import).copied()
    }

    pub fn ignores(&self) -> &Ignores {
        self.ignores.get_or_init(|| Ignores::scan(self.text()))
    }

    pub fn tree(&self) -> Option<tree_sitter::Tree> {
        match &self.tree {
            Some(kept) => Some(kept.parsed.tree.clone()),
            None => Some(Syntax::parse(self.text()).ok()?.parsed.tree),
        }
    }
}

fn has_main_block(module: &Module) -> bool {
    module
        .strings()
        .iter()
        .any(|&string| module.source(string).trim_matches(['"', '\'']) == "__main__")
}
