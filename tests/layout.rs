//! A folder of `src/` uses only those below it, and the files of a folder import each other in no circle.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// The table in docs/architecture.md, from the top.
const LAYERS: [&str; 16] = [
    "cli",
    "report",
    "batch",
    "execute",
    "project",
    "mine",
    "engine",
    "manifests",
    "rules",
    "edit",
    "settings",
    "infer",
    "pack",
    "semantic",
    "syntax",
    "base",
];

/// The path of a module below `crate`.
type Module = Vec<String>;

/// For each file, the files that it names.
type Imports = BTreeMap<Module, BTreeSet<Module>>;

#[test]
fn a_folder_uses_only_those_below_it() {
    assert_eq!(upward_imports(&imports(&own_sources())), [""; 0]);
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let circles = circles(&imports(&own_sources()));
    assert!(circles.is_empty(), "{}", circles.join("\n"));
}

#[test]
fn both_faults_are_seen_however_a_path_is_written() {
    let sources = [
        ("base/mod.rs", "mod a; mod b; mod c; fn f() { a::g() }"),
        ("base/a.rs", "use super::{b::{self, B}, f};"),
        (
            "base/b.rs",
            "mod unix { fn f() { dbg!(super::super::c::d::D); } }",
        ),
        (
            "base/c/mod.rs",
            "pub(in crate::cli) mod d; // crate::cli::run",
        ),
        (
            "base/c/d.rs",
            "use crate::{base::b, syntax::*}; mod tests { use crate::cli; }",
        ),
        ("syntax/mod.rs", "const S: &str = \"crate::cli\";"),
        ("cli/mod.rs", "use crate::syntax::S;"),
    ];
    let sources = sources.map(|(path, text)| (module(Path::new(path)), text.into()));
    let imports = imports(&sources.into());
    assert_eq!(upward_imports(&imports), ["base::c::d uses syntax"]);
    assert_eq!(
        circles(&imports),
        ["base -> base::a -> base", "base::b -> base::c -> base::b"]
    );
}

fn upward_imports(imports: &Imports) -> Vec<String> {
    let depth = |module: &Module| {
        let found = LAYERS.iter().position(|layer| *layer == module[0]);
        found.unwrap_or_else(|| panic!("`{}` is not in the table", module[0]))
    };
    let mut faults = Vec::new();
    for (file, used) in imports {
        let own = depth(file);
        for other in used.iter().filter(|other| depth(other) < own) {
            faults.push(format!("{} uses {}", file.join("::"), other.join("::")));
        }
    }
    faults
}

/// Within a folder, its `mod.rs` counts as one file, and so does each folder in it.
fn circles(imports: &Imports) -> Vec<String> {
    let mut folders: BTreeMap<Module, Imports> = BTreeMap::new();
    for (file, used) in imports {
        for other in used {
            let shared = file.iter().zip(other).take_while(|(a, b)| a == b).count();
            let member = |module: &Module| module[..module.len().min(shared + 1)].to_vec();
            let folder = folders.entry(file[..shared].to_vec()).or_default();
            folder
                .entry(member(file))
                .or_default()
                .insert(member(other));
        }
    }
    let mut circles = Vec::new();
    // The top folders are the other test's.
    for (_, graph) in folders.iter().filter(|(folder, _)| !folder.is_empty()) {
        let mut done = BTreeSet::new();
        for start in graph.keys() {
            visit(start, graph, &mut Vec::new(), &mut done, &mut circles);
        }
    }
    circles
}

fn visit(
    file: &Module,
    graph: &Imports,
    way: &mut Vec<String>,
    done: &mut BTreeSet<Module>,
    found: &mut Vec<String>,
) {
    let name = file.join("::");
    if let Some(start) = way.iter().position(|earlier| *earlier == name) {
        found.push(format!("{} -> {name}", way[start..].join(" -> ")));
        return;
    }
    if !done.insert(file.clone()) {
        return;
    }
    way.push(name);
    for next in graph.get(file).into_iter().flatten() {
        visit(next, graph, way, done, found);
    }
    way.pop();
}

/// Every file in a folder of `src/`, but for tests.
fn own_sources() -> BTreeMap<Module, String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut sources = BTreeMap::new();
    for entry in ignore::Walk::new(&root) {
        let entry = entry.unwrap();
        let module = module(entry.path().strip_prefix(&root).unwrap());
        let is_rust = entry.path().extension() == Some("rs".as_ref());
        if is_rust && entry.depth() > 1 && !module.contains(&"tests".into()) {
            sources.insert(module, fs::read_to_string(entry.path()).unwrap());
        }
    }
    assert!(sources.contains_key(&vec!["cli".to_owned()]));
    sources
}

fn module(file: &Path) -> Module {
    let path = file.with_extension("");
    let names = path.iter().map(|name| name.display().to_string());
    names.filter(|name| name != "mod").collect()
}

fn imports(sources: &BTreeMap<Module, String>) -> Imports {
    let mut imports = Imports::new();
    for (file, text) in sources {
        let mut paths = Vec::new();
        collect_paths(text.parse().unwrap(), file, None, &mut paths);
        let used = imports.entry(file.clone()).or_default();
        for mut path in paths {
            while !path.is_empty() && !sources.contains_key(&path) {
                path.pop();
            }
            if !path.is_empty() && path != *file {
                used.insert(path);
            }
        }
    }
    imports
}

/// Collects, from `crate` on, each path in the tokens of `module`. They stand in the braces after `prefix`, if any.
/// A path of another crate seems to lead into `module`, and so to no other file.
fn collect_paths(
    tokens: TokenStream,
    module: &Module,
    prefix: Option<&Module>,
    paths: &mut Vec<Module>,
) {
    let tokens: Vec<TokenTree> = tokens.into_iter().collect();
    let is = |at: usize, text: &str| tokens.get(at).is_some_and(|token| spelling(token) == text);
    let mut path: Option<Module> = None;
    for (at, token) in tokens.iter().enumerate() {
        match token {
            TokenTree::Ident(name) => {
                let goes_on = is(at + 1, ":") && is(at + 2, ":");
                let is_alias = at > 0 && is(at - 1, "as");
                if path.is_none() && !goes_on && (prefix.is_none() || is_alias) {
                    continue;
                }
                let start = path
                    .take()
                    .unwrap_or_else(|| prefix.unwrap_or(module).clone());
                let longer = step(start, name.to_string());
                if goes_on {
                    path = Some(longer)
                } else {
                    paths.push(longer)
                }
            }
            TokenTree::Group(_) if at > 0 && is(at - 1, "pub") => {}
            TokenTree::Group(group) if at > 1 && is(at - 2, "mod") => {
                if !is(at - 1, "tests") {
                    let inner = step(module.clone(), spelling(&tokens[at - 1]));
                    collect_paths(group.stream(), &inner, None, paths);
                }
            }
            TokenTree::Group(group) => {
                let prefix = path
                    .take()
                    .filter(|_| group.delimiter() == Delimiter::Brace);
                collect_paths(group.stream(), module, prefix.as_ref(), paths);
            }
            _ if is(at, ":") => {}
            _ => paths.extend(path.take()),
        }
    }
}

fn spelling(token: &TokenTree) -> String {
    match token {
        TokenTree::Group(_) => String::new(),
        _ => token.to_string(),
    }
}

fn step(mut path: Module, name: String) -> Module {
    match name.as_str() {
        "crate" => path.clear(),
        "super" => drop(path.pop()),
        "self" => {}
        _ => path.push(name),
    }
    path
}
