//! Runs the cases in `tests/cases/*.txt`. The README there describes their format.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

use rayon::prelude::*;
use serde_json::{Value, json};
use similar::TextDiff;

use crate::support::{Output, Project, RANGE};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases");
/// Stand-ins for what an editor would not keep: a carriage return, and the lack of a last line break.
const RETURN: &str = "␍";
const NO_NEWLINE: &str = "∎\n";

/// Prints a line for each rewritten file that does not compile, and for each comment that it lost.
const CHECK_REWRITES: &str = r#"
import collections, io, json, tokenize

def comments(text):
    tokens = tokenize.generate_tokens(io.StringIO(text, newline=None).readline)
    found = (token.string for token in tokens if token.type == tokenize.COMMENT)
    # Two comments may come to share a line.
    return collections.Counter(part.strip() for comment in found for part in comment.split('#')[1:])

with open('rewrites.json', 'rb') as file:
    for name, before, after in json.load(file):
        try:
            compile(after, name, 'exec')
        except SyntaxError as error:
            print(f'{name}: does not compile: {error}')
            continue
        for comment in comments(before) - comments(after):
            print(f'{name}: lost the comment {comment!a}')
"#;

type Files = Vec<(String, String)>;

#[derive(Default)]
struct Case {
    name: String,
    /// The lines between the name and the first file: notes, and the flags.
    header: Vec<String>,
    inputs: Files,
    expected: Outcome,
}

#[derive(Default, PartialEq)]
struct Outcome {
    changed: Files,
    left: Vec<String>,
}

impl Case {
    fn parse(text: &str) -> Self {
        let mut lines = text.trim_end_matches('\n').lines();
        let mut case = Self { name: lines.next().unwrap().into(), ..Self::default() };
        for line in lines {
            if let Some(path) = line.strip_prefix("--- ") {
                assert!(case.expected.changed.is_empty(), "{}: the input {path} follows a result", case.name);
                case.inputs.push((path.into(), String::new()));
            } else if let Some(path) = line.strip_prefix("+++ ") {
                case.expected.changed.push((path.into(), String::new()));
            } else if let Some(finding) = line.strip_prefix("! ") {
                case.expected.left.push(finding.into());
            } else if let Some((_, text)) = case.expected.changed.last_mut().or(case.inputs.last_mut()) {
                *text += &format!("{line}\n").replace(RETURN, "\r").replace(NO_NEWLINE, "");
            } else {
                case.header.push(line.into());
            }
        }
        assert!(!case.inputs.is_empty(), "{}: no input file", case.name);
        case
    }

    fn render(&self, outcome: &Outcome) -> String {
        let header: String = self.header.iter().map(|line| format!("{line}\n")).collect();
        format!("=== {}\n{header}{}{}", self.name, render_files("---", &self.inputs), outcome.render())
    }

    /// The flags of the case, after the usual range unless they give their own.
    fn arguments(&self) -> Vec<String> {
        let flags = self.header.iter().filter_map(|line| line.strip_prefix("$ ")).flat_map(str::split_whitespace);
        let flags: Vec<&str> = flags.collect();
        let range: &[&str] = if flags.contains(&"--to") { &[] } else { &RANGE };
        [&["--format", "json"], range, &flags].concat().iter().map(|word| word.replace("$CASES", FOLDER)).collect()
    }

    /// Migrates the inputs twice, and gives the first outcome with what is wrong whatever the case expects.
    fn run(&self) -> (Outcome, Vec<String>) {
        let inputs: Vec<(&str, &str)> = self.inputs.iter().map(|(path, text)| (path.as_str(), text.as_str())).collect();
        let project = Project::new(&inputs);
        let arguments = self.arguments();
        let migrate = || {
            let output = project.run(&arguments.iter().map(String::as_str).collect::<Vec<_>>());
            assert!(matches!(output.code, Some(0 | 1)), "{}: {}", self.name, output.stderr);
            let changed = self.inputs.iter().map(|(path, _)| (path.clone(), project.read(path)));
            let changed = changed.filter(|file| !self.inputs.contains(file)).collect();
            Outcome { changed, left: findings_left(&output.json()) }
        };
        let dry_run = |fold: &str| {
            Output::of(project.command(".").args(&arguments).arg("--dry-run").env("MSMIGRATE_FOLD", fold)).stdout
        };
        let is_same_when_folded = dry_run("always") == dry_run("never");
        let (first, second) = (migrate(), migrate());
        let mut faults = Vec::new();
        if first != second {
            faults.push(format!("{}: a second run differs\n{}", self.name, first.diff(&second)));
        }
        if !is_same_when_folded {
            faults.push(format!("{}: the result depends on which files are parsed in full", self.name));
        }
        (first, faults)
    }
}

impl Outcome {
    fn render(&self) -> String {
        let left: String = self.left.iter().map(|finding| format!("! {finding}\n")).collect();
        render_files("+++", &self.changed) + &left
    }

    fn diff(&self, other: &Self) -> String {
        TextDiff::from_lines(self.render(), other.render()).unified_diff().context_radius(20).to_string()
    }
}

fn render_files(mark: &str, files: &Files) -> String {
    let render = |(path, text): &(String, String)| {
        let end = if text.is_empty() || text.ends_with('\n') { "" } else { NO_NEWLINE };
        format!("{mark} {path}\n{}{end}", text.replace('\r', RETURN))
    };
    files.iter().map(render).collect()
}

fn findings_left(report: &Value) -> Vec<String> {
    let describe = |finding: &Value| {
        let [path, rule, status, cause] = ["path", "rule", "status", "cause"].map(|key| finding[key].as_str().unwrap());
        format!("{path}:{}:{} {rule} {status} {cause}", finding["line"], finding["column"])
    };
    report["findings"].as_array().unwrap().iter().filter(|finding| finding["status"] != "fixed").map(describe).collect()
}

/// Asks one CPython process about all rewritten files of a topic.
fn check_rewrites(cases: &[Case], outcomes: &[Outcome]) -> Vec<String> {
    let rewrites = cases.iter().zip(outcomes).flat_map(|(case, outcome)| {
        let inputs: BTreeMap<_, _> = case.inputs.iter().map(|(path, text)| (path, text)).collect();
        outcome.changed.iter().map(move |(path, after)| json!([format!("{}, {path}", case.name), inputs[path], after]))
    });
    let scratch = Project::new(&[("rewrites.json", rewrites.collect::<Value>().to_string())]);
    scratch.python(&["-c", CHECK_REWRITES]).stdout.lines().map(String::from).collect()
}

fn check_topic(path: &Path) -> Vec<String> {
    let text = format!("\n{}", fs::read_to_string(path).unwrap());
    let (preamble, cases) = text.split_once("\n=== ").unwrap_or_else(|| panic!("{}: no case", path.display()));
    let cases: Vec<Case> = cases.split("\n=== ").map(Case::parse).collect();
    let (outcomes, faults): (Vec<_>, Vec<_>) = cases.par_iter().map(Case::run).unzip();
    let mut faults = [faults.concat(), check_rewrites(&cases, &outcomes)].concat();
    let pairs = cases.iter().zip(&outcomes);
    if env::var_os("UPDATE_CASES").is_some() {
        let cases: String = pairs.map(|(case, outcome)| format!("\n{}", case.render(outcome))).collect();
        fs::write(path, format!("{preamble}{cases}").trim_start()).unwrap();
    } else {
        faults.extend(
            pairs
                .filter(|(case, outcome)| case.expected != **outcome)
                .map(|(case, outcome)| format!("{}: - expected, + actual\n{}", case.name, case.expected.diff(outcome))),
        );
    }
    faults.iter().map(|fault| format!("{}: {fault}", path.file_name().unwrap().display())).collect()
}

fn topics() -> Vec<PathBuf> {
    if let Some(path) = env::var_os("CASES") {
        return vec![Path::new(FOLDER).join(path)];
    }
    let paths = fs::read_dir(FOLDER).unwrap().map(|entry| entry.unwrap().path());
    let mut topics: Vec<_> = paths.filter(|path| path.extension().is_some_and(|end| end == "txt")).collect();
    topics.sort();
    assert!(!topics.is_empty(), "no case files in {FOLDER}");
    topics
}

#[test]
fn every_case_gives_its_expected_result() {
    let faults: Vec<String> = topics().par_iter().flat_map(|path| check_topic(path)).collect();
    assert!(faults.is_empty(), "{} faults\n\n{}", faults.len(), faults.join("\n"));
}

#[test]
fn the_examples_of_the_garden_pack_hold() {
    Project::new(&[("empty.py", "")]).run(&["rules", "test", &format!("{FOLDER}/garden")]).exits(0);
}
