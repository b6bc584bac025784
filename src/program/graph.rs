//! Who imports whom, found without parsing whole files.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::blame;
use super::layout::{Layout, SearchHints};
use crate::base::sources::{FileId, Sources};
use crate::base::text::{Span, line_end};
use crate::syntax::ast::Import;
use crate::syntax::cells;
use crate::syntax::import_scan::{ImportStatement, imports_by_name, scan_imports};
use crate::syntax::lexical;

/// So much text is kept from the scan, and need not be read again.
const KEPT_BYTES: usize = 48 << 20;

pub struct Graph {
    pub(super) layout: Layout,
    /// In the order of each file's text.
    imports: Vec<Vec<FileId>>,
    importers: Vec<Vec<FileId>>,
    reaches_library: Vec<bool>,
    statements: Vec<Vec<Arc<ImportStatement>>>,
    has_faulty_import: Vec<bool>,
    texts: Vec<Mutex<Option<Arc<str>>>>,
}

#[derive(Default)]
struct Scan {
    statements: Vec<String>,
    names_library: bool,
    hints: SearchHints,
    text: Option<Arc<str>>,
}

impl Scan {
    fn new(text: &str, library: &str) -> Self {
        let path_lines = lexical::occurrences(text, "sys.path").map(|at| Span::new(at, line_end(text, at)).of(text));
        let words = path_lines.flat_map(|line| line.split(|next| next != '-' && !lexical::is_name_char(next)));
        Self {
            statements: scan_imports(text).into_iter().map(String::from).chain(imports_by_name(text)).collect(),
            names_library: lexical::mentions(text, library),
            hints: SearchHints {
                is_script: lexical::mentions(text, "__main__") || cells::is_joined(text),
                added_folders: words.filter(|word| !word.is_empty()).map(String::from).collect(),
            },
            text: None,
        }
    }
}

impl Graph {
    pub fn new(sources: &dyn Sources, library: &str) -> Self {
        let files = sources.files();
        let read_bytes = AtomicUsize::new(0);
        let keep = |text: &str| (read_bytes.fetch_add(text.len(), Ordering::Relaxed) < KEPT_BYTES).then(|| text.into());
        let scan = |file| {
            let scan = blame::catch(|| match sources.read(file) {
                Ok(text) => Some(Scan { text: keep(&text), ..Scan::new(&text, library) }),
                Err(fault) => fault.lossy.map(|text| Scan::new(&text, library)),
            });
            // A file that cannot be opened or scanned may use anything.
            scan.ok().flatten().unwrap_or_else(|| Scan { names_library: true, ..Scan::default() })
        };
        let mut scans: Vec<Scan> = (0..files.len()).into_par_iter().map(scan).collect();
        let layout =
            Layout::new(files, scans.iter_mut().map(|scan| std::mem::take(&mut scan.hints)).collect(), library);
        let distinct: FxHashSet<&str> = scans.iter().flat_map(|scan| &scan.statements).map(String::as_str).collect();
        let parsed: FxHashMap<&str, Arc<ImportStatement>> = distinct
            .into_par_iter()
            .filter_map(|statement| Some((statement, blame::catch(|| ImportStatement::parse(statement)).ok()??.into())))
            .collect();
        let statements_of =
            |scan: &Scan| scan.statements.iter().filter_map(|it| parsed.get(it.as_str()).cloned()).collect();
        let statements: Vec<Vec<_>> = scans.par_iter().map(statements_of).collect();
        let imports_of = |(file, statements): (FileId, &Vec<Arc<ImportStatement>>)| {
            let mut loaded: Vec<FileId> =
                statements.iter().flat_map(|it| loaded_files(&layout, file, &it.import)).collect();
            let mut seen = FxHashSet::from_iter([file]);
            loaded.retain(|&other| seen.insert(other));
            loaded
        };
        let imports: Vec<Vec<FileId>> = statements.par_iter().enumerate().map(imports_of).collect();
        let mut importers = vec![Vec::new(); files.len()];
        for (file, loaded) in imports.iter().enumerate() {
            loaded.iter().for_each(|&other| importers[other].push(file));
        }
        let has_faulty_import =
            scans.iter().zip(&statements).map(|(scan, it)| it.len() < scan.statements.len()).collect();
        let mut graph = Self {
            layout,
            imports,
            importers,
            statements,
            has_faulty_import,
            texts: scans.iter_mut().map(|scan| scan.text.take().into()).collect(),
            reaches_library: vec![false; files.len()],
        };
        for file in graph.with_importers((0..files.len()).filter(|&file| scans[file].names_library)) {
            graph.reaches_library[file] = true;
        }
        graph
    }

    /// The text that was scanned, if it was kept and nobody has taken it yet.
    pub fn take_text(&self, file: FileId) -> Option<Arc<str>> {
        self.texts[file].lock().ok()?.take()
    }

    /// Whether a file names the library, or imports one that does.
    pub fn reaches_library(&self, file: FileId) -> bool {
        self.reaches_library[file]
    }

    /// The imports of a file's original text, at any depth.
    pub fn statements(&self, file: FileId) -> &[Arc<ImportStatement>] {
        &self.statements[file]
    }

    pub fn has_faulty_import(&self, file: FileId) -> bool {
        self.has_faulty_import[file]
    }

    pub fn has_star_import(&self, file: FileId) -> bool {
        self.statements[file].iter().any(|statement| statement.import.names.is_empty())
    }

    pub fn imports(&self, file: FileId) -> &[FileId] {
        &self.imports[file]
    }

    /// These files and all that import them, directly or not; sorted.
    pub fn with_importers(&self, files: impl IntoIterator<Item = FileId>) -> Vec<FileId> {
        closure(files, &[&self.importers])
    }

    /// These files and all that they import, directly or not; sorted.
    pub fn with_imports(&self, files: impl IntoIterator<Item = FileId>) -> Vec<FileId> {
        closure(files, &[&self.imports])
    }

    /// Sets of files that no import connects, so that each can be migrated alone and then forgotten.
    pub fn clusters(&self) -> Vec<Vec<FileId>> {
        let mut is_placed = vec![false; self.imports.len()];
        let mut clusters = Vec::new();
        for file in 0..self.imports.len() {
            if self.reaches_library(file) && !is_placed[file] {
                let cluster = closure([file], &[&self.imports, &self.importers]);
                cluster.iter().for_each(|&member| is_placed[member] = true);
                clusters.push(cluster);
            }
        }
        clusters
    }
}

fn closure(start: impl IntoIterator<Item = FileId>, edges: &[&Vec<Vec<FileId>>]) -> Vec<FileId> {
    let mut pending: Vec<FileId> = start.into_iter().collect();
    let mut seen: FxHashSet<FileId> = pending.iter().copied().collect();
    while let Some(file) = pending.pop() {
        pending.extend(edges.iter().flat_map(|edges| &edges[file]).filter(|&&next| seen.insert(next)));
    }
    let mut files: Vec<FileId> = seen.into_iter().collect();
    files.sort_unstable();
    files
}

fn loaded_files(layout: &Layout, importer: FileId, import: &Import) -> Vec<FileId> {
    let names = import.names.iter().map(|name| &name.dotted);
    let nodes = match &import.from {
        None => names.filter_map(|dotted| layout.find_dotted(importer, 0, dotted)).flatten().collect(),
        Some(module) => {
            let mut chain = layout.find(importer, module).unwrap_or_default();
            let package = chain.last().copied();
            chain.extend(names.filter_map(|name| layout.child(package?, name)));
            chain
        }
    };
    nodes.into_iter().filter_map(|node| layout.file(node)).collect()
}
