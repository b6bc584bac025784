//! What the fuzz targets do with their input. Each function tells whether its reader accepted it, and none may panic.
//!
//! This file is a module of the main crate, in tests and under `cargo fuzz`, so that it reaches the private readers.

use std::path::Path;
use std::sync::LazyLock;

use crate::base::release::Release;
use crate::base::sources::{OneFile, SourceFile};
use crate::base::text::{Edit, apply};
use crate::engine::pins::Pins;
use crate::engine::{docstrings, examples};
use crate::manifests::kind::Kind;
use crate::manifests::start::Stated;
use crate::manifests::target::Target;
use crate::manifests::{PinFile, Scope};
use crate::pack::plan::{Plan, Selection};
use crate::pack::rule::INTERNAL_ERROR;
use crate::pack::{Pack, PackFile};
use crate::project::document::Document;
use crate::project::notebook::Notebook;
use crate::rules::finding::FileOutcome;

const MANIFEST: (&str, &str) = ("pack.toml", include_str!("../tests/cases/garden/pack.toml"));
const INDEX: (&str, &str) = ("index.txt", include_str!("../tests/cases/garden/index.txt"));
const NAMES: (&str, &str) = (
    "names.toml",
    include_str!("../tests/cases/garden/names.toml"),
);
const OPTIONS: (&str, &str) = (
    "options.toml",
    include_str!("../tests/cases/garden/options.toml"),
);

/// It is small, so that a mutation soon hits one of its names.
static GARDEN: LazyLock<Pack> = LazyLock::new(|| load(&[MANIFEST, INDEX, NAMES, OPTIONS]).unwrap());
static BUILTIN: LazyLock<Pack> = LazyLock::new(|| Pack::builtin().unwrap());

/// A Python file in any encoding, with its ignore comments and docstrings.
pub fn source(input: &[u8]) -> bool {
    let Ok(document) = Document::decode(input.into()) else {
        return false;
    };
    let edits = migrate("a.py", &document.text);
    !edits.is_empty() && document.edited(&edits).is_some()
}

/// The code blocks of Markdown and of reStructuredText.
pub fn document(input: &[u8]) -> bool {
    let text = String::from_utf8_lossy(input);
    migrate("a.md", &text).len() + migrate("a.rst", &text).len() > 0
}

pub fn notebook(input: &[u8]) -> bool {
    let json = String::from_utf8_lossy(input);
    let Ok(notebook) = Notebook::parse(&json) else {
        return false;
    };
    notebook.file_lines();
    let python = notebook.python();
    let edited = apply(&python, &migrate("a.ipynb", &python));
    let Some(edited) = notebook.with_code(&python, &edited) else {
        return false;
    };
    Notebook::parse(&edited).expect("an edited notebook is valid");
    true
}

/// The first line is the file's path, which tells its format.
pub fn pins(input: &[u8]) -> bool {
    let input = String::from_utf8_lossy(input);
    let Some((name, text)) = input.split_once('\n') else {
        return false;
    };
    let Some(kind) = Kind::of(Path::new(name)) else {
        return false;
    };
    let scope = Scope {
        path: "/project".into(),
        is_top: true,
    };
    let pin_file = PinFile::new(1, file(name), kind, scope, Ok(text.into()), &BUILTIN);
    let plan = Plan::new(&BUILTIN, None, release("2.10"), &Selection::default()).unwrap();
    let Some(outcome) = run(
        &plan,
        &OneFile {
            file: [file("a.py")],
            text: "",
        },
        &[pin_file],
    ) else {
        return false;
    };
    apply(text, &outcome.edits);
    true
}

pub fn diff(input: &[u8]) -> bool {
    let files = [("a.diff".into(), String::from_utf8_lossy(input).into())];
    let Ok(mined) = crate::mine::diff::mine(&files, Some((release("1.0"), release("1.1"))), None)
    else {
        return false;
    };
    crate::pack::index::Index::parse(mined.index).expect("a mined index is valid");
    true
}

pub fn rules(input: &[u8]) -> bool {
    try_examples(&[
        MANIFEST,
        INDEX,
        ("rules.toml", &String::from_utf8_lossy(input)),
    ])
}

pub fn index(input: &[u8]) -> bool {
    try_examples(&[MANIFEST, (INDEX.0, &String::from_utf8_lossy(input)), NAMES])
}

pub fn batch_list(input: &[u8]) -> bool {
    let list = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(list.path(), input).unwrap();
    let Ok(entries) = crate::batch::list::read(list.path()) else {
        return false;
    };
    for entry in entries {
        assert!(!entry.name.is_empty() && !entry.name.contains(['/', '\\']));
    }
    true
}

fn release(text: &str) -> Release {
    text.parse().unwrap()
}

fn load(files: &[(&str, &str)]) -> Option<Pack> {
    let files = files.iter().map(|&(path, text)| PackFile {
        path: path.into(),
        text: text.to_owned().into(),
    });
    Pack::load(files.collect()).ok()
}

fn try_examples(files: &[(&str, &str)]) -> bool {
    let Some(pack) = load(files) else {
        return false;
    };
    for rule in &pack.rules {
        examples::check(&pack, rule);
    }
    true
}

fn migrate(name: &str, text: &str) -> Vec<Edit> {
    let selection = Selection {
        unsafe_fixes: true,
        keep_defaults: true,
        ..Selection::default()
    };
    let plan = Plan::new(&GARDEN, Some(release("1.0")), release("2.0"), &selection).unwrap();
    run(
        &plan,
        &OneFile {
            file: [file(name)],
            text,
        },
        &[],
    )
    .map_or(Vec::new(), |outcome| outcome.edits)
}

fn run(plan: &Plan, sources: &OneFile, files: &[PinFile]) -> Option<FileOutcome> {
    let target = &Target::nearest(plan.to);
    let pins = Pins {
        plan,
        target,
        stated: Stated::OnTheCommandLine,
        files,
        left: None,
        abandoned: &[],
    };
    let outcome = pins
        .migrate(docstrings::migrate, sources, &|_| {}, None)
        .outcomes
        .pop()?;
    // The engine turns a panic into this finding.
    assert!(
        outcome
            .findings
            .iter()
            .all(|finding| finding.rule != INTERNAL_ERROR)
    );
    Some(outcome)
}

fn file(name: &str) -> SourceFile {
    SourceFile {
        path: format!("/project/{name}").into(),
        display: name.into(),
        selected: true,
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    type Reader = fn(&[u8]) -> bool;

    /// A seed that a reader refused would let the fuzzer see little. Those named `crash-*` once made one panic.
    #[test]
    fn each_reader_accepts_its_seeds_and_survives_its_old_crashes() {
        let readers: [(&str, Reader); 8] = [
            ("batch_list", batch_list),
            ("diff", diff),
            ("document", document),
            ("index", index),
            ("notebook", notebook),
            ("pins", pins),
            ("rules", rules),
            ("source", source),
        ];
        let mut refused = Vec::new();
        for (target, read) in readers {
            let folder = Path::new(env!("CARGO_MANIFEST_DIR"))
                .join(".fuzz/seeds")
                .join(target);
            for entry in fs::read_dir(folder).unwrap() {
                let seed = entry.unwrap();
                let is_accepted = read(&fs::read(seed.path()).unwrap());
                if !is_accepted && !seed.file_name().to_string_lossy().starts_with("crash-") {
                    refused.push(seed.path());
                }
            }
        }
        assert!(refused.is_empty(), "{refused:#?}");
    }
}
