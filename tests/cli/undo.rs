//! `msmigrate undo`.

use std::fs;

use crate::encodings::HEADERS;
use crate::support::{FIXABLE, FIXED, Project};

#[test]
fn restores_the_exact_bytes_and_leaves_no_trace() {
    let project = Project::new(&[("crlf.py", FIXABLE.replace('\n', "\r\n"))]);
    for (number, header) in HEADERS.into_iter().enumerate() {
        project.write(
            format!("模型 {number}/a.py"),
            [header, FIXABLE.as_bytes()].concat(),
        );
    }
    #[cfg(target_os = "linux")]
    project.write(
        <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(b"\xC9\xE8.py"),
        FIXABLE,
    );
    let before = project.snapshot();
    let patch = project.migrate(&["--dry-run"]).stdout_bytes;
    project.migrate(&[]).exits(0);
    assert_ne!(project.snapshot(), before);
    assert_eq!(project.bytes(project.record().join("changes.patch")), patch);

    project.run(&["undo"]).exits(0);
    assert_eq!(project.snapshot(), before);
    assert!(!project.path(".msmigrate").exists());
    project
        .run(&["undo"])
        .exits(2)
        .stderr_has("nothing to undo");
}

#[test]
fn finds_the_record_from_wherever_a_user_would_ask() {
    let runs = [
        (".", "./app"),
        ("app", "."),
        ("other", "../app"),
        (".", "app/a.py"),
    ];
    for marker in ["app/pyproject.toml", "pyproject.toml", "no-marker"] {
        for (run_in, path) in runs {
            for (undo_in, undo) in [
                (run_in, &["undo"][..]),
                (run_in, &["undo", path]),
                ("app", &["undo"]),
            ] {
                let project =
                    Project::new(&[("app/a.py", FIXABLE), ("other/notes", ""), (marker, "")]);
                project.migrate_in(run_in, &[path]).exits(0);
                project
                    .run_in(undo_in, undo)
                    .exits(0)
                    .stdout_has("Restored 1 file");
                assert_eq!(project.read("app/a.py"), FIXABLE);
            }
        }
    }
}

#[test]
fn goes_back_one_run_at_a_time() {
    let project = Project::new(&[("a.py", FIXABLE), ("b.py", FIXABLE)]);
    for path in ["a.py", "b.py", "."] {
        project.migrate(&[path]).exits(0);
    }
    project.run(&["undo"]).exits(0);
    assert_eq!(
        [project.read("a.py"), project.read("b.py")],
        [FIXED, FIXABLE]
    );
    project.run(&["undo"]).exits(0);
    assert_eq!(project.read("a.py"), FIXABLE);
}

#[test]
fn a_path_limits_what_is_restored() {
    let project = Project::new(&[("one/a.py", FIXABLE), ("two/a.py", FIXABLE)]);
    project.migrate(&[]).exits(0);
    project.run(&["undo", "one"]).exits(0);
    assert_eq!(
        [project.read("one/a.py"), project.read("two/a.py")],
        [FIXABLE, FIXED]
    );
    project.run(&["undo"]).exits(0);
    assert_eq!(project.read("two/a.py"), FIXABLE);
}

#[test]
fn refuses_a_file_that_was_edited_since_and_restores_the_others() {
    let project = Project::new(&[
        ("edited.py", FIXABLE),
        ("deleted.py", FIXABLE),
        ("other.py", FIXABLE),
    ]);
    project.migrate(&[]).exits(0);
    project.write("edited.py", "# mine\n");
    fs::remove_file(project.path("deleted.py")).unwrap();

    project
        .run(&["undo"])
        .exits(2)
        .stderr_has("`edited.py` was edited")
        .stderr_has("`deleted.py` was moved or deleted");
    assert_eq!(
        [project.read("edited.py"), project.read("other.py")],
        ["# mine\n", FIXABLE]
    );

    // Each of the two ways that the help names.
    project.write("edited.py", FIXED);
    project.write(
        "deleted.py",
        project.read(project.record().join("before/deleted.py")),
    );
    project.run(&["undo"]).exits(0);
    assert_eq!(
        [project.read("edited.py"), project.read("deleted.py")],
        [FIXABLE, FIXABLE]
    );
}

#[test]
fn completes_after_a_run_that_was_killed() {
    let project = Project::new(&[("written.py", FIXABLE), ("unwritten.py", FIXABLE)]);
    let before = project.snapshot();
    project.migrate(&[]).exits(0);
    // What a kill leaves during the writes, and what a later one leaves during the recording.
    project.write("unwritten.py", FIXABLE);
    project.write(".msmigrate-Ab12Cd.tmp", "import minds");
    project.write(".msmigrate/99999999999999/changes.patch", "--- a/");

    project
        .run(&["undo"])
        .exits(0)
        .stdout_has("Restored 1 file")
        .stdout_has("1 file had the old content already");
    assert_eq!(project.snapshot(), before);
}

#[test]
fn works_after_the_project_has_moved() {
    let project = Project::new(&[("app/a.py", FIXABLE), ("app/setup.py", "")]);
    project.migrate(&["app"]).exits(0);
    fs::rename(project.path("app"), project.path("moved")).unwrap();
    project.run(&["undo", "moved"]).exits(0);
    assert_eq!(project.read("moved/a.py"), FIXABLE);
}

#[test]
fn a_record_that_is_damaged_or_newer_changes_nothing() {
    let cases = [
        ("manifest.json", "{", "is damaged"),
        (
            "manifest.json",
            r#"{"version": 2, "files": {}}"#,
            "has format 2",
        ),
        ("originals", &FIXABLE.to_uppercase(), "is damaged"),
    ];
    for (file, content, complaint) in cases {
        let project = Project::new(&[("a.py", FIXABLE)]);
        project.migrate(&[]).exits(0);
        project.write(project.record().join(file), content);
        project.run(&["undo"]).exits(2).stderr_has(complaint);
        assert_eq!(project.read("a.py"), FIXED);
    }
}

const OLD_PIN: &str = "mindspore==2.4.0\n";

#[test]
fn code_stays_migrated_while_its_pin_cannot_be_restored() {
    let project = Project::new(&[
        ("app/a.py", FIXABLE),
        ("app/requirements.txt", OLD_PIN),
        ("app/constraints.txt", OLD_PIN),
        ("tool/b.py", FIXABLE),
    ]);
    let before = project.snapshot();
    project.migrate(&[]).exits(0);
    let new_pin = project.read("app/requirements.txt");
    project.write("app/requirements.txt", format!("{new_pin}tqdm\n"));

    project
        .run(&["undo"])
        .exits(2)
        .stdout_has("Kept 2 files migrated")
        .stderr_has("`app/requirements.txt` was edited");
    let files = ["app/a.py", "app/constraints.txt", "tool/b.py"].map(|file| project.read(file));
    assert_eq!(files, [FIXED, &new_pin, FIXABLE]);

    project.write(
        "app/requirements.txt",
        project.read(project.record().join("before/app/requirements.txt")),
    );
    project.run(&["undo"]).exits(0);
    assert_eq!(project.snapshot(), before);
}

#[test]
fn code_that_a_path_restores_takes_its_pin_along() {
    let project = Project::new(&[
        ("one/a.py", FIXABLE),
        ("two/a.py", FIXABLE),
        ("requirements.txt", OLD_PIN),
    ]);
    project.migrate(&[]).exits(0);
    project
        .run(&["undo", "one"])
        .exits(0)
        .stdout_has("requirements.txt");
    assert_eq!(
        ["one/a.py", "two/a.py", "requirements.txt"].map(|file| project.read(file)),
        [FIXABLE, FIXED, OLD_PIN]
    );
}
