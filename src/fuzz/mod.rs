//! Gives damaged input to the readers that are written here. None may panic.
//!
//! `FUZZ_SECONDS=300 cargo test --bin msmigrate fuzz -- --ignored --nocapture`; `FUZZ_SEED` gives other input.

mod mutate;
mod samples;

use std::collections::BTreeMap;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use fastrand::Rng;

use crate::base::release::Release;
use crate::base::sources::{FileId, SourceFile, Sources, Unreadable};
use crate::base::text::apply;
use crate::batch::list;
use crate::engine::pins::{PinFile, run::Pins};
use crate::engine::{self, examples};
use crate::mine::diff;
use crate::pack::index::Index;
use crate::pack::plan::{Plan, Selection};
use crate::pack::{Pack, PackFile};
use crate::project::notebook::Notebook;

const GARDEN: [(&str, &str); 4] = [
    ("index.txt", include_str!("../../tests/cases/garden/index.txt")),
    ("pack.toml", include_str!("../../tests/cases/garden/pack.toml")),
    ("names.toml", include_str!("../../tests/cases/garden/names.toml")),
    ("options.toml", include_str!("../../tests/cases/garden/options.toml")),
];

/// The engine catches a panic in one file's analysis, so they are noted where they start.
static PANICS: Mutex<Vec<String>> = Mutex::new(Vec::new());

/// Reads a text, perhaps as the file of this name, and tells whether it was accepted.
type Reader<'r> = &'r dyn Fn(&str, &str) -> bool;

#[test]
#[ignore = "runs for as long as it is told to"]
fn no_reader_panics() {
    let number = |name, default| std::env::var(name).map_or(default, |value| value.parse().expect(name));
    let pack = Pack::builtin().unwrap();
    let plan = Plan::new(&pack, Some(release("1.10")), release("2.10"), &Selection::default()).unwrap();
    let pinned_plan = Plan::new(&pack, None, release("2.5"), &Selection::default()).unwrap();
    let examples = pack.rules.iter().flat_map(|rule| &rule.examples).map(|example| ("a.py", example.before.as_str()));
    let readers: [(&str, Vec<_>, Reader); 8] = [
        ("diffs", samples::DIFFS.map(|text| ("a.diff", text)).into(), &read_diff),
        ("rule files", GARDEN[1..].into(), &read_pack),
        ("the index", GARDEN[..1].into(), &read_pack),
        ("batch lists", vec![("list.txt", samples::LIST)], &read_list),
        ("notebooks", vec![("a.ipynb", samples::NOTEBOOK)], &|name, text| read_notebook(name, text, &plan)),
        ("pins", samples::PINS.into(), &|name, text| read_pins(name, text, &pinned_plan)),
        ("ignore comments", vec![("a.py", samples::IGNORES)], &|name, text| migrated(name, text, &plan) != text),
        ("sources", examples.collect(), &|name, text| migrated(name, text, &plan) != text),
    ];
    let share = Duration::from_secs(number("FUZZ_SECONDS", 8)) / readers.len() as u32;
    let (mut rng, mut found) = (Rng::with_seed(number("FUZZ_SEED", 0)), BTreeMap::new());
    let usual_hook = panic::take_hook();
    panic::set_hook(Box::new(|panic| PANICS.lock().unwrap().push(panic.to_string())));
    for (kind, samples, read) in readers {
        let (start, mut tried, mut accepted) = (Instant::now(), 0, 0);
        while start.elapsed() < share {
            let &(name, sample) = rng.choice(&samples).unwrap();
            let text = mutate::mutated(sample, &mut rng);
            accepted += usize::from(panic::catch_unwind(AssertUnwindSafe(|| read(name, &text))).unwrap_or(false));
            tried += 1;
            for message in PANICS.lock().unwrap().drain(..) {
                let place = message.lines().next().unwrap_or_default().to_owned();
                found.entry(place).or_insert_with(|| format!("{message}\nin {name}: {text:?}\n\n"));
            }
        }
        println!("{kind}: {tried} tried, {accepted} accepted");
    }
    panic::set_hook(usual_hook);
    assert!(found.is_empty(), "{}", found.into_values().collect::<String>());
}

fn release(text: &str) -> Release {
    text.parse().unwrap()
}

fn read_diff(name: &str, text: &str) -> bool {
    let mined = diff::mine(&[(name.into(), text.into())], Some((release("1.0"), release("1.1"))), None);
    mined.map(|mined| Index::parse(mined.index).expect("a mined index is valid")).is_ok()
}

fn read_pack(name: &str, text: &str) -> bool {
    let file = |(path, own): (&str, &str)| {
        let text = if path == name { text } else { own };
        PackFile { path: path.into(), text: text.to_owned().into() }
    };
    let Ok(pack) = Pack::load(GARDEN.map(file).into()) else { return false };
    pack.rules.iter().for_each(|rule| drop(examples::check(&pack, rule)));
    true
}

fn read_list(name: &str, text: &str) -> bool {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), text).unwrap();
    let Ok(entries) = list::read(&folder.path().join(name)) else { return false };
    assert!(entries.iter().all(|entry| !entry.name.is_empty() && !entry.name.contains(['/', '\\'])));
    true
}

fn read_notebook(name: &str, json: &str, plan: &Plan) -> bool {
    let Ok(notebook) = Notebook::parse(json) else { return false };
    let python = notebook.python();
    if let Some(edited) = notebook.with_code(&python, &migrated(name, &python, plan)) {
        Notebook::parse(&edited).expect("an edited notebook is valid");
    }
    true
}

fn read_pins(name: &str, text: &str, plan: &Plan) -> bool {
    let sources = OneFile::new(name, text);
    let files = [PinFile::new(0, sources.0[0].clone(), Ok(text.into()), true, plan.pack)];
    let done = Pins::new(&files, plan).migrate(|_, _, _, _| Vec::new(), &sources, &|_| {}, None);
    done.outcomes.iter().any(|outcome| apply(text, &outcome.edits) != text)
}

fn migrated(name: &str, text: &str, plan: &Plan) -> String {
    engine::migrate(&OneFile::new(name, text), plan).pop().map_or(text.into(), |outcome| apply(text, &outcome.edits))
}

struct OneFile<'t>([SourceFile; 1], &'t str);

impl<'t> OneFile<'t> {
    fn new(name: &str, text: &'t str) -> Self {
        Self([SourceFile { path: format!("/project/{name}").into(), display: name.into(), selected: true }], text)
    }
}

impl Sources for OneFile<'_> {
    fn files(&self) -> &[SourceFile] {
        &self.0
    }

    fn read(&self, _: FileId) -> Result<String, Unreadable> {
        Ok(self.1.into())
    }
}
