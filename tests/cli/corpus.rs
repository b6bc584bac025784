//! The sample projects in `corpus/` give the patches that lie beside them.

use std::fs;

use crate::support::Project;

const CORPUS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/corpus");

#[track_caller]
fn check(name: &str, exit_code: i32) {
    let patch = format!("{CORPUS}/{name}.patch");
    let folder = format!("corpus/{name}");
    let expected = fs::read(&patch).unwrap();
    let project = Project::copy_of(&folder);
    let dry_run = project.migrate(&["--dry-run"]).exits(exit_code);
    assert_eq!(dry_run.stdout, String::from_utf8_lossy(&expected));
    assert_eq!(dry_run.stdout_bytes, expected);

    project.migrate(&[]).exits(exit_code);
    let patched = Project::copy_of(&folder);
    patched.git(".", &["apply", &patch]);
    assert_eq!(project.snapshot(), patched.snapshot());
    assert_eq!(project.migrate(&["--dry-run"]).exits(exit_code).stdout, "");
    project.python(&["-m", "compileall", "-q", "."]);
}

#[test]
fn the_classifier_migrates_completely() {
    check("classifier", 0);
}

#[test]
fn the_distributed_trainer_leaves_findings() {
    check("distributed", 1);
}

#[test]
fn the_chinese_project_keeps_its_encodings_and_line_endings() {
    check("chinese", 0);
}
