//! Which project files a file runs: by `import`, or by a call such as `import_module`.

use super::layout::{Importer, Layout, NodeId};
use crate::base::sources::FileId;
use crate::semantic::module::Module;
use crate::syntax::ast::{Call, Expr, Import};
use crate::syntax::lexical::{is_name_char, words};

/// Functions that can load any module, given a computed name.
pub const LOADERS_BY_NAME: [&str; 5] = [
    "import_module",
    "__import__",
    "run_module",
    "run_path",
    "spec_from_file_location",
];

/// What a call loads.
pub struct Load {
    pub files: Vec<FileId>,
    /// They run as scripts, each time anew.
    pub is_main: bool,
    /// The name is computed, so each of them is only a candidate.
    pub is_computed: bool,
}

impl Importer {
    pub(super) fn new(file: FileId, module: &Module, is_script: bool) -> Self {
        let mut added_folders = Vec::new();
        for read in module.references_named("sys") {
            let touches_path = read
                .parts
                .get(1)
                .is_some_and(|&name| module.source(name) == "path");
            if let Some(place) = module
                .place(read.root())
                .filter(|place| touches_path && place.statement().is_simple())
            {
                let code = module.source(place.statement().span);
                added_folders.extend(
                    code.split(|next| next != '-' && !is_name_char(next))
                        .map(String::from),
                );
            }
        }
        added_folders.retain(|word| !word.is_empty());
        Self {
            file,
            is_script,
            added_folders,
        }
    }
}

/// In the order in which Python runs them.
pub(super) fn by_import(layout: &Layout, importer: &Importer, import: &Import) -> Vec<FileId> {
    let mut nodes = Vec::new();
    match &import.from {
        None => {
            for name in &import.names {
                nodes.extend(
                    layout
                        .find_dotted(importer, 0, &name.dotted)
                        .unwrap_or_default(),
                );
            }
        }
        Some(from) => {
            nodes.extend(layout.find(importer, from).unwrap_or_default());
            if let Some(&package) = nodes.last() {
                nodes.extend(
                    import
                        .names
                        .iter()
                        .filter_map(|name| layout.child(package, &name.dotted)),
                );
            }
        }
    }
    files_of(layout, nodes)
}

/// `loader` is the last name of the callee.
pub(super) fn by_call(
    layout: &Layout,
    importer: &Importer,
    module: &Module,
    loader: &str,
    call: &Call,
) -> Option<Load> {
    let first = &call.arguments.first()?.value;
    let is_main = matches!(loader, "run_module" | "run_path" | "exec");
    match loader {
        "import_module" | "__import__" | "run_module" => {
            Some(by_module_name(layout, importer, module, first, is_main))
        }
        "run_path" | "spec_from_file_location" | "exec" => {
            let mut files = by_file_names(layout, importer, module);
            if files.is_empty() && loader != "exec" {
                files = layout.files_below(layout.root_of(importer.file));
                files.retain(|&file| file != importer.file);
            }
            Some(Load {
                files,
                is_main,
                is_computed: first.as_str().is_none(),
            })
        }
        _ => None,
    }
}

/// All that a file's calls can load, and the modules that it names to `mock.patch` and its kin.
pub(super) fn by_calls(layout: &Layout, importer: &Importer, module: &Module) -> Vec<Load> {
    let mut loads = Vec::new();
    for loader in LOADERS_BY_NAME.into_iter().chain(["exec"]) {
        for call in calls_named(module, loader) {
            loads.extend(by_call(layout, importer, module, loader, call));
        }
    }
    for call in calls_named(module, "patch").chain(calls_named(module, "setattr")) {
        if let Some(target) = call
            .arguments
            .first()
            .and_then(|first| first.value.as_str())
        {
            let files = files_of(layout, longest_module(layout, importer, target).0);
            loads.push(Load {
                files,
                is_main: false,
                is_computed: false,
            });
        }
    }
    loads
}

/// The calls whose callee ends with a name.
pub fn calls_named<'m>(module: &'m Module, name: &'m str) -> impl Iterator<Item = &'m Call> {
    module
        .occurrences(name)
        .filter_map(|span| module.call_of(module.expressions_at(span).pop()?.span))
}

/// The project's packages and module that a dotted name starts with, and the rest of the name.
pub(super) fn longest_module<'n>(
    layout: &Layout,
    importer: &Importer,
    dotted: &'n str,
) -> (Vec<NodeId>, &'n str) {
    let ends = dotted
        .match_indices('.')
        .map(|(at, _)| at)
        .chain([dotted.len()]);
    let mut found = (Vec::new(), dotted);
    for end in ends {
        if let Some(chain) = layout.find_dotted(importer, 0, &dotted[..end]) {
            found = (chain.to_vec(), dotted[end..].trim_start_matches('.'));
        }
    }
    found
}

fn by_module_name(
    layout: &Layout,
    importer: &Importer,
    module: &Module,
    name: &Expr,
    is_main: bool,
) -> Load {
    let is_computed = name.as_str().is_none();
    let written = name
        .as_str()
        .unwrap_or_else(|| constant_start(module.source(name.span)));
    let dotted = written.trim_start_matches('.');
    let level = written.len() - dotted.len();
    if !is_computed {
        let chain = layout
            .find_dotted(importer, level, dotted)
            .unwrap_or_default();
        return Load {
            files: files_of(layout, chain),
            is_main,
            is_computed,
        };
    }
    let package = dotted.rsplit_once('.').map_or("", |(package, _)| package);
    let chain = match (level, package) {
        (0, "") => [layout.root_of(importer.file)].into_iter().collect(),
        _ => layout
            .find_dotted(importer, level, package)
            .unwrap_or_default(),
    };
    let mut files = chain
        .last()
        .map(|&node| layout.files_below(node))
        .unwrap_or_default();
    files.extend(files_of(layout, chain));
    files.retain(|&file| file != importer.file);
    Load {
        files,
        is_main,
        is_computed,
    }
}

/// `nets.` of `"nets." + name` or of `f"nets.{name}"`.
fn constant_start(code: &str) -> &str {
    let Some(content) = code
        .trim_start_matches(['f', 'F'])
        .strip_prefix(['"', '\''])
    else {
        return "";
    };
    content
        .split(|next| next != '.' && !is_name_char(next))
        .next()
        .unwrap_or_default()
}

/// The files that strings such as `"tools/train.py"` name.
fn by_file_names(layout: &Layout, importer: &Importer, module: &Module) -> Vec<FileId> {
    let mut nodes = Vec::new();
    for &string in module.strings() {
        let Some(path) = module
            .source(string)
            .trim_end_matches(['"', '\''])
            .strip_suffix(".py")
        else {
            continue;
        };
        let names: Vec<&str> = words(path).map(|(_, word)| word).collect();
        let found = (0..names.len())
            .find_map(|first| layout.find_dotted(importer, 0, &names[first..].join(".")));
        nodes.extend(found.and_then(|mut chain| chain.pop()));
    }
    let mut files = files_of(layout, nodes);
    files.retain(|&file| file != importer.file);
    files
}

fn files_of(layout: &Layout, nodes: impl IntoIterator<Item = NodeId>) -> Vec<FileId> {
    nodes
        .into_iter()
        .filter_map(|node| layout.file(node))
        .collect()
}
