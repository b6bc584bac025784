//! What holds for every program, tried on generated ones. `PROPERTY_SEED` is the first program's seed, and
//! `PROPERTY_COUNT` their number.

mod layout;
mod program;
mod saving;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use fastrand::Rng;
use serde_json::Value;

use crate::support::{Output, Project};
use layout::Layout;
use program::Program;
use saving::Saving;

const OPTIONS: [&str; 5] = ["--from", "1.10", "--to", "2.10", "--keep-defaults"];

/// One program in three files: as it was generated, laid out anew, and that as an editor saved it.
struct Sample {
    seed: u64,
    program: Program,
    clean: String,
    saving: Saving,
    saved: Vec<u8>,
}

impl Sample {
    fn all() -> Vec<Self> {
        let number = |name, default| std::env::var(name).map_or(default, |value| value.parse().expect(name));
        let first: u64 = number("PROPERTY_SEED", 0);
        (first..first + number("PROPERTY_COUNT", 100)).map(Self::generate).collect()
    }

    fn generate(seed: u64) -> Self {
        let rng = &mut Rng::with_seed(seed);
        let saving = Saving::generate(rng);
        let program = Program::generate(rng, saving.word());
        let clean = saving.clean_header().to_owned() + &Layout::of(&program.code, saving.word(), rng);
        Self { seed, saved: saving.save(&clean, rng), program, clean, saving }
    }

    fn paths(&self) -> [String; 3] {
        ["plain/p", "clean/p", "saved 文件/训练 "].map(|start| format!("{start}{}.py", self.seed))
    }
}

type Files = BTreeMap<PathBuf, Vec<u8>>;

/// All the files at one moment.
struct State {
    files: Files,
    by_cpython: Value,
}

impl State {
    fn of(project: &Project) -> Self {
        Self { files: project.snapshot(), by_cpython: project.python(&["-c", include_str!("describe.py")]).json() }
    }

    fn text(&self, path: &str) -> String {
        String::from_utf8_lossy(&self.files[Path::new(path)]).into()
    }
}

fn migrate(project: &Project, arguments: &[&str]) -> Output {
    let output = Output::of(project.command(".").args(OPTIONS).args(arguments));
    assert!(matches!(output.code, Some(0 | 1)), "{}", output.stderr);
    output
}

fn findings<'r>(report: &'r Value, path: &str) -> Vec<&'r Value> {
    report["findings"].as_array().unwrap().iter().filter(|finding| finding["path"] == path).collect()
}

/// Each finding without its file.
fn places(report: &Value, path: &str) -> Vec<String> {
    let place = |found: &Value| format!("{}:{} {} {}", found["line"], found["column"], found["rule"], found["status"]);
    findings(report, path).into_iter().map(place).collect()
}

#[test]
fn generated_programs_are_fixed_and_not_damaged() {
    let (samples, project) = (Sample::all(), Project::new(&[] as &[(&str, &str)]));
    for sample in &samples {
        let contents = [sample.program.code.as_bytes(), sample.clean.as_bytes(), &sample.saved];
        sample.paths().iter().zip(contents).for_each(|(path, content)| project.write(path, content));
    }
    let before = State::of(&project);
    let report = migrate(&project, &["--format", "json"]).json();
    let after = State::of(&project);
    let second_report = migrate(&project, &["--check", "--format", "json"]).json();
    project.run(&["undo"]).exits(0);
    let undone = project.snapshot();
    project.write("../up.patch", migrate(&project, &["--dry-run"]).stdout_bytes);
    project.git(".", &["apply", "../up.patch"]);
    let patched = project.snapshot();

    let mut faults = Vec::new();
    for sample in &samples {
        let paths = sample.paths();
        let [plain, clean, saved] = &paths;
        let each = |holds: &dyn Fn(&str) -> bool| paths.iter().all(|path| holds(path));
        let is_same = |one: &Files, other: &Files| each(&|path| one[Path::new(path)] == other[Path::new(path)]);
        let has_one_tree =
            |state: &State| each(&|path| state.by_cpython[path]["code"] == state.by_cpython[plain]["code"]);
        let is_fixed = |path: &str| {
            let fixed = findings(&report, path).into_iter().filter(|finding| finding["status"] == "fixed");
            let fixed: Vec<&str> = fixed.filter_map(|finding| finding["rule"].as_str()).collect();
            sample.program.rules.iter().all(|rule| fixed.iter().any(|id| id.starts_with(rule)))
        };
        let keeps_comments = |path: &str| before.by_cpython[path]["comments"] == after.by_cpython[path]["comments"];
        let is_stable = |path: &str| !second_report["changed_files"].as_array().unwrap().contains(&path.into());
        let properties = [
            (
                "the generator writes one valid program",
                has_one_tree(&before) && before.by_cpython[plain]["error"].is_null(),
            ),
            ("the result compiles", each(&|path| after.by_cpython[path]["error"].is_null())),
            ("the fixes are made", each(&is_fixed)),
            ("the comments stay", each(&keeps_comments)),
            ("the layout does not change the fix", has_one_tree(&after)),
            ("saving does not change the fix", sample.saving.holds(&after.files[Path::new(saved)], &after.text(clean))),
            ("saving does not move a finding", places(&report, saved) == places(&report, clean)),
            ("a second run changes nothing", each(&is_stable)),
            ("undo restores every byte", is_same(&undone, &before.files)),
            ("the patch gives the same", is_same(&patched, &after.files)),
        ];
        if let Some((broken, _)) = properties.iter().find(|(_, holds)| !holds) {
            let left = paths.iter().flat_map(|path| findings(&report, path)).filter_map(|left| left["reason"].as_str());
            faults.push(format!(
                "=== seed {}, {:?}: not true that {broken}\n{}\n--- became\n{}\n--- and as saved\n{:?}\n{:?}\n--- and in a plain layout\n{}--- left: {:?}\n",
                sample.seed,
                sample.saving,
                sample.clean,
                after.text(clean),
                before.text(saved), after.text(saved),
                after.text(plain),
                left.collect::<BTreeSet<_>>(),
            ));
        }
    }
    assert!(faults.is_empty(), "{}{} of {} programs failed", faults.concat(), faults.len(), samples.len());
}

#[test]
fn a_damaged_program_is_left_whole_and_its_fault_is_placed() {
    let (samples, project) = (Sample::all(), Project::new(&[] as &[(&str, &str)]));
    let mut expected = Vec::new();
    for sample in &samples {
        let (rng, [.., path]) = (&mut Rng::with_seed(sample.seed), sample.paths());
        let start = format!("{} = 1 ", sample.saving.word());
        let mut bytes = sample.saving.save(&format!("{}\n{start}?", sample.clean), rng);
        // Latin-1 has no undecodable byte.
        let is_undecodable = rng.bool() && sample.saving.word() != "café";
        if is_undecodable {
            *bytes.last_mut().unwrap() = 0xFF;
        }
        project.write(&path, bytes);
        let (line, column) = (sample.clean.split('\n').count() + 1, start.chars().count() + 1);
        expected.push((path, line, is_undecodable.then_some(column)));
    }
    let before = project.snapshot();
    let report = migrate(&project, &["--format", "json"]).exits(1).json();
    assert!(project.snapshot() == before);
    let mut faults = Vec::new();
    for (path, line, column) in expected {
        let is_placed = matches!(findings(&report, &path)[..], [only] if only["line"] == line && match column {
            Some(column) => only["rule"] == "unreadable-file" && only["column"] == column,
            None => only["rule"] == "syntax-error",
        });
        if !is_placed {
            let text = String::from_utf8_lossy(&project.bytes(&path)).replace("\r\n", "\n").replace('\r', "\n");
            faults.push(format!("=== {path}: not on line {line}: {:?}\n{text}\n", places(&report, &path)));
        }
    }
    assert!(faults.is_empty(), "{}", faults.concat());
}
