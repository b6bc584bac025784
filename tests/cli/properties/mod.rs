//! What holds for every program, tried on generated ones. `PROPTEST_RNG_SEED` and `PROPTEST_CASES` try others.

mod layout;
mod program;
mod sample;
mod saving;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use fastrand::Rng;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestCaseResult};
use serde_json::Value;

use self::sample::Sample;
use crate::support::{Output, Project};

const OPTIONS: [&str; 5] = ["--from", "1.10", "--to", "2.10", "--keep-defaults"];
/// The programs of a case share their runs, since most of a small run is its start.
const MAX_PROGRAMS: usize = 40;

fn config() -> ProptestConfig {
    ProptestConfig {
        cases: 5,
        rng_seed: RngSeed::Fixed(0),
        max_shrink_time: 120_000,
        // What fails becomes a case in tests/cases/layouts.txt.
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn generated_programs_are_fixed_and_not_damaged(samples in vec(Sample::any(), 1..=MAX_PROGRAMS)) {
        check_fixes(&samples)?;
    }

    #[test]
    fn unrelated_files_change_nothing(
        own in vec(Sample::any(), 1..=8),
        others in vec(Sample::any(), 0..=8),
        inert in 0..1500_usize,
    ) {
        check_independence(&own, &others, inert)?;
    }

    #[test]
    fn a_damaged_program_is_left_whole_and_its_fault_is_placed(
        samples in vec((Sample::any(), any::<bool>()), 1..=MAX_PROGRAMS),
    ) {
        check_faults(&samples)?;
    }
}

/// Where the three forms of a sample lie.
fn paths(number: usize) -> [String; 3] {
    ["plain/p", "clean/p", "saved 文件/训练 "].map(|start| format!("{start}{number}.py"))
}

type Files = BTreeMap<PathBuf, Vec<u8>>;

/// All the files at one moment.
struct State {
    files: Files,
    by_cpython: Value,
}

impl State {
    fn of(project: &Project) -> Self {
        Self {
            files: project.snapshot(),
            by_cpython: project.python(&["-c", include_str!("describe.py")]).json(),
        }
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
    report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|finding| finding["path"] == path)
        .collect()
}

/// Each finding without its file.
fn places(report: &Value, path: &str) -> Vec<String> {
    let place = |found: &Value| {
        format!(
            "{}:{} {} {}",
            found["line"], found["column"], found["rule"], found["status"]
        )
    };
    findings(report, path).into_iter().map(place).collect()
}

fn check_fixes(samples: &[Sample]) -> TestCaseResult {
    let project = Project::new(&[] as &[(&str, &str)]);
    for (number, sample) in samples.iter().enumerate() {
        let [plain, clean, saved] = paths(number);
        project.write(plain, &sample.plain);
        project.write(clean, &sample.clean);
        project.write(saved, &sample.saved);
    }
    let before = State::of(&project);
    let report = migrate(&project, &["--format", "json"]).json();
    let after = State::of(&project);
    let second_report = migrate(&project, &["--check", "--format", "json"]).json();
    project.run(&["undo"]).exits(0);
    let undone = project.snapshot();
    project.write(
        "../up.patch",
        migrate(&project, &["--dry-run"]).stdout_bytes,
    );
    project.git(".", &["apply", "../up.patch"]);
    let patched = project.snapshot();

    for (number, sample) in samples.iter().enumerate() {
        let paths = paths(number);
        let [plain, clean, saved] = &paths;
        let each = |holds: &dyn Fn(&str) -> bool| paths.iter().all(|path| holds(path));
        let is_same = |one: &Files, other: &Files| {
            each(&|path| one[Path::new(path)] == other[Path::new(path)])
        };
        let has_one_tree = |state: &State| {
            each(&|path| state.by_cpython[path]["code"] == state.by_cpython[plain]["code"])
        };
        let is_fixed = |path: &str| {
            let fixed = findings(&report, path)
                .into_iter()
                .filter(|finding| finding["status"] == "fixed");
            let fixed: Vec<&str> = fixed
                .filter_map(|finding| finding["rule"].as_str())
                .collect();
            sample
                .program
                .rules()
                .all(|rule| fixed.iter().any(|id| id.starts_with(rule)))
        };
        let keeps_comments =
            |path: &str| before.by_cpython[path]["comments"] == after.by_cpython[path]["comments"];
        let is_stable = |path: &str| {
            !second_report["changed_files"]
                .as_array()
                .unwrap()
                .contains(&path.into())
        };
        let properties = [
            (
                "the generator writes one valid program",
                has_one_tree(&before) && before.by_cpython[plain]["error"].is_null(),
            ),
            (
                "the result compiles",
                each(&|path| after.by_cpython[path]["error"].is_null()),
            ),
            ("the fixes are made", each(&is_fixed)),
            ("the comments stay", each(&keeps_comments)),
            ("the layout does not change the fix", has_one_tree(&after)),
            (
                "saving does not change the fix",
                sample
                    .saving
                    .holds(&after.files[Path::new(saved)], &after.text(clean)),
            ),
            (
                "saving does not move a finding",
                places(&report, saved) == places(&report, clean),
            ),
            ("a second run changes nothing", each(&is_stable)),
            ("undo restores every byte", is_same(&undone, &before.files)),
            ("the patch gives the same", is_same(&patched, &after.files)),
        ];
        let left = paths.iter().flat_map(|path| findings(&report, path));
        let left: BTreeSet<&str> = left.filter_map(|left| left["reason"].as_str()).collect();
        for (property, holds) in properties {
            prop_assert!(
                holds,
                "not true that {property}; left: {left:?}; it became\n{}",
                after.text(clean)
            );
        }
    }
    Ok(())
}

/// The project's scripts share a module. The files that are added are other programs, and modules that do nothing.
fn check_independence(own: &[Sample], others: &[Sample], inert: usize) -> TestCaseResult {
    let project = Project::new(&[(
        "own/shared.py",
        "def peak(scores):\n    return scores.max(1)\n",
    )]);
    for (number, sample) in own.iter().enumerate() {
        let call = "import mindspore, shared\nshared.peak(mindspore.Tensor(rows))\n";
        project.write(format!("own/run{number}.py"), sample.plain.clone() + call);
    }
    let result = || {
        let report = migrate(&project, &["--dry-run", "--format", "json"]).json();
        let all = report["findings"].as_array().unwrap().iter();
        let found: Vec<Value> = all
            .filter(|found| found["path"].as_str().unwrap().starts_with("own/"))
            .cloned()
            .collect();
        let patch = migrate(&project, &["--dry-run"]).stdout;
        let files = patch
            .split("--- a/")
            .filter(|part| part.starts_with("own/"));
        (found, files.collect::<String>())
    };
    let alone = result();
    prop_assert!(
        alone.1.contains("scores.max(axis=1)"),
        "the shared module is not fixed:\n{}",
        alone.1
    );
    for (number, sample) in others.iter().enumerate() {
        project.write(
            format!("{}other{number}.py", ["", "away/"][number % 2]),
            &sample.saved,
        );
    }
    for number in 0..inert {
        project.write(
            format!("away/inert{number}.py"),
            "def peak(shared):\n    return shared.max(1)\n",
        );
    }
    prop_assert_eq!(result(), alone);
    Ok(())
}

/// Each sample ends in a byte that cannot be decoded if its flag is set, and else in a syntax error.
fn check_faults(samples: &[(Sample, bool)]) -> TestCaseResult {
    let project = Project::new(&[] as &[(&str, &str)]);
    let mut expected = Vec::new();
    for (number, (sample, wants_undecodable)) in samples.iter().enumerate() {
        let [.., path] = paths(number);
        let start = format!("{} = 1 ", sample.saving.word());
        let text = format!("{}\n{start}?", sample.clean);
        let mut bytes = sample
            .saving
            .save(&text, &mut Rng::with_seed(number as u64));
        // Latin-1 has no undecodable byte.
        let is_undecodable = *wants_undecodable && sample.saving.word() != "café";
        if is_undecodable {
            *bytes.last_mut().unwrap() = 0xFF;
        }
        project.write(&path, bytes);
        let (line, column) = (
            sample.clean.split('\n').count() + 1,
            start.chars().count() + 1,
        );
        expected.push((path, line, is_undecodable.then_some(column)));
    }
    let before = project.snapshot();
    let report = migrate(&project, &["--format", "json"]).exits(1).json();
    prop_assert!(project.snapshot() == before);
    for (path, line, column) in expected {
        let is_placed = matches!(findings(&report, &path)[..], [only] if only["line"] == line && match column {
            Some(column) => only["rule"] == "unreadable-file" && only["column"] == column,
            None => only["rule"] == "syntax-error",
        });
        prop_assert!(
            is_placed,
            "{path}: not on line {line}: {:?}",
            places(&report, &path)
        );
    }
    Ok(())
}
