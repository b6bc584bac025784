//! Runs each case in `tests/cases/*.txt` as a test of its own. The README here describes their format.

mod case;
mod cpython;
#[allow(dead_code, reason = "the other target uses the rest")]
#[path = "../cli/support.rs"]
mod support;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::{Arc, OnceLock};
use std::{env, fs};

use libtest_mimic::{Arguments, Failed, Trial};

use self::case::{Case, FOLDER, Outcome};

/// One file of cases.
struct Topic {
    path: PathBuf,
    preamble: String,
    /// Each with its new outcome, once an update has run it.
    cases: Vec<(Case, OnceLock<Outcome>)>,
}

impl Topic {
    fn read(path: PathBuf) -> Self {
        let text = format!("\n{}", fs::read_to_string(&path).unwrap());
        let (preamble, rest) = text
            .split_once("\n=== ")
            .unwrap_or_else(|| panic!("{}: no case", path.display()));
        let mut names = BTreeSet::new();
        let mut cases = Vec::new();
        for text in rest.split("\n=== ") {
            let case = Case::parse(text);
            assert!(
                names.insert(case.name.clone()),
                "{}: two cases are named `{}`",
                path.display(),
                case.name
            );
            cases.push((case, OnceLock::new()));
        }
        Self {
            preamble: preamble.into(),
            cases,
            path,
        }
    }

    /// Writes the new outcomes. A case that did not run keeps its expectation.
    fn update(&self) {
        if self
            .cases
            .iter()
            .all(|(_, outcome)| outcome.get().is_none())
        {
            return;
        }
        let mut text = self.preamble.clone();
        for (case, outcome) in &self.cases {
            text += "\n";
            text += &case.render(outcome.get().unwrap_or(&case.expected));
        }
        fs::write(&self.path, text.trim_start()).unwrap();
    }
}

fn main() -> ExitCode {
    let topics: Vec<Arc<Topic>> = topic_files()
        .into_iter()
        .map(Topic::read)
        .map(Arc::new)
        .collect();
    let mut trials = Vec::new();
    for topic in &topics {
        for (number, (case, _)) in topic.cases.iter().enumerate() {
            let name = format!(
                "{}::{}",
                topic.path.file_stem().unwrap().display(),
                case.name
            );
            let topic = Arc::clone(topic);
            trials.push(Trial::test(name, move || check(&topic, number)));
        }
    }
    let conclusion = libtest_mimic::run(&Arguments::from_args(), trials);
    for topic in &topics {
        topic.update();
    }
    conclusion.exit_code()
}

fn topic_files() -> Vec<PathBuf> {
    if let Some(path) = env::var_os("CASES") {
        return vec![Path::new(FOLDER).join(path)];
    }
    let mut files = Vec::new();
    for entry in fs::read_dir(FOLDER).unwrap() {
        let path = entry.unwrap().path();
        if path.extension() == Some("txt".as_ref()) {
            files.push(path);
        }
    }
    assert!(!files.is_empty(), "no case files in {FOLDER}");
    files.sort();
    files
}

fn check(topic: &Topic, number: usize) -> Result<(), Failed> {
    let (case, updated) = &topic.cases[number];
    let project = case.project();
    let outcome = case.migrate(&project)?;
    let mut faults = Vec::new();
    // After a run that changed nothing, a second one would only repeat it.
    if !outcome.changed.is_empty() {
        let second = case.migrate(&project)?;
        if second != outcome {
            faults.push(format!("a second run differs\n{}", outcome.diff(&second)));
        }
    }
    for (path, after) in &outcome.changed {
        if path.ends_with(".py") {
            faults.extend(cpython::check_rewrite(
                path,
                case.input(path).unwrap(),
                after,
            ));
        }
    }
    if env::var_os("UPDATE_CASES").is_some() {
        updated.get_or_init(|| outcome);
    } else if outcome != case.expected {
        faults.push(format!(
            "- expected, + actual\n{}",
            case.expected.diff(&outcome)
        ));
    }
    if faults.is_empty() {
        Ok(())
    } else {
        Err(faults.join("\n").into())
    }
}
