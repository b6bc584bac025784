//! The sample projects in `corpus/` give the patches that lie beside them.

use std::fs;
use std::path::Path;

use crate::support::Project;

const CORPUS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/corpus");

fn copy_of(name: &str) -> Project {
    let root = Path::new(CORPUS).join(name);
    let paths = ignore::WalkBuilder::new(&root).standard_filters(false).build().map(|entry| entry.unwrap().into_path());
    let paths: Vec<_> = paths.filter(|path| path.is_file()).collect();
    let files = paths.iter().map(|path| (path.strip_prefix(&root).unwrap().to_str().unwrap(), fs::read(path).unwrap()));
    Project::new(&files.collect::<Vec<_>>())
}

#[track_caller]
fn check(name: &str, exit_code: i32) {
    let patch = format!("{CORPUS}/{name}.patch");
    let expected = fs::read(&patch).unwrap();
    let project = copy_of(name);
    let dry_run = project.migrate(&["--dry-run"]).exits(exit_code);
    assert_eq!(dry_run.stdout, String::from_utf8_lossy(&expected));
    assert_eq!(dry_run.stdout_bytes, expected);

    project.migrate(&[]).exits(exit_code);
    let patched = copy_of(name);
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
