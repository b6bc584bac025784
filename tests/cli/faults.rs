//! Kills, full disks, files that cannot be written, and commands that meet.

use std::fs::{self, File, Permissions};
use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Stdio};

use crate::support::{FIXABLE, FIXED, Output, Project, RANGE};

/// A program whose two fixes are sound only together: `set_context` may not name a target after `set_device`.
fn program() -> Project {
    let main = FIXABLE.replace("\nms.", "\nimport helper\nms.");
    let project = Project::new(&[
        ("main.py", main.as_str()),
        ("helper.py", FIXABLE),
        ("alone.py", FIXABLE),
    ]);
    project
        .migrate(&["--check"])
        .stdout_has("Would fix 3 findings");
    project
}

/// Leaves what a kill does just before `helper.py` is replaced.
fn kill_halfway(project: &Project) {
    project.migrate(&[]).exits(0);
    project.write("helper.py", FIXABLE);
    project.write(".msmigrate-Ab12Cd.tmp", FIXED);
    project.write(project.record().join("unfinished"), "");
}

#[test]
fn a_second_run_completes_a_killed_one_and_one_undo_takes_back_both() {
    let (project, unharmed) = (program(), program());
    let before = project.snapshot();
    unharmed.migrate(&[]).exits(0);
    kill_halfway(&project);
    project
        .migrate(&[])
        .exits(0)
        .stderr_has("an earlier run stopped halfway")
        .stdout_has("in 3 files");
    assert_eq!(project.snapshot(), unharmed.snapshot());
    project.run(&["undo"]).exits(0);
    assert_eq!(project.snapshot(), before);
    assert!(!project.path(".msmigrate").exists());
}

#[test]
fn a_check_does_not_judge_what_a_killed_run_left() {
    let project = program();
    kill_halfway(&project);
    project
        .migrate(&["--check"])
        .exits(2)
        .stderr_has("has written only some of its files");
    project.run(&["undo"]).exits(0);
    project.migrate(&["--check"]).exits(1);
}

#[test]
fn a_folder_that_cannot_be_listed_is_an_error() {
    let project = Project::new(&[("locked/a.py", FIXABLE), ("b.py", FIXABLE)]);
    project.set_mode("locked", 0o000);
    let output = project.migrate_without_privileges(&[]);
    project.set_mode("locked", 0o755);
    output.exits(2).stderr_has("cannot list `locked`");
    assert_eq!(
        [project.read("locked/a.py"), project.read("b.py")],
        [FIXABLE, FIXED]
    );
}

#[test]
fn what_was_edited_after_a_kill_is_kept() {
    let project = program();
    kill_halfway(&project);
    project.write("alone.py", "# mine\n");
    project
        .migrate(&[])
        .exits(0)
        .stderr_has("`alone.py` was edited");
    assert_eq!(
        [project.read("alone.py"), project.read("helper.py")],
        ["# mine\n", FIXED]
    );
    assert_eq!(project.migrate(&[]).exits(0).stderr, "");
}

#[test]
fn a_record_that_was_killed_in_the_making_is_removed() {
    let project = Project::new(&[
        ("a.py", FIXED),
        (".msmigrate/1/unfinished", ""),
        (".msmigrate/1/.msmigrate-a.tmp", ""),
    ]);
    project
        .run(&["undo"])
        .exits(2)
        .stderr_has("nothing to undo");
    assert!(!project.path(".msmigrate").exists());
}

#[test]
fn a_read_only_file_holds_back_the_fixes_that_count_on_it_and_no_others() {
    let (project, excluded) = (program(), program());
    excluded.migrate(&["--exclude", "helper.py"]);
    project.make_read_only("helper.py");
    project
        .migrate(&[])
        .exits(2)
        .stdout_has("checked 3 files")
        .stdout_has("and no others:\n  alone.py\nLeft");
    assert_eq!(project.snapshot(), excluded.snapshot());

    fs::set_permissions(project.path("helper.py"), Permissions::from_mode(0o644)).unwrap();
    project.migrate(&[]).exits(0).stdout_has("in 2 files");
}

#[test]
fn a_read_only_folder_is_an_error_for_its_files() {
    let project = Project::new(&[("locked/a.py", FIXABLE), ("b.py", FIXABLE)]);
    fs::set_permissions(project.path("locked"), Permissions::from_mode(0o555)).unwrap();
    let output = project.migrate_without_privileges(&[]);
    fs::set_permissions(project.path("locked"), Permissions::from_mode(0o755)).unwrap();
    output
        .exits(2)
        .stderr_has("`locked/a.py`: no file can be made in its folder")
        .stdout_has("no others:\n  b.py\n");
    assert_eq!(project.read("locked/a.py"), FIXABLE);
}

#[test]
fn no_room_for_the_record_changes_nothing_and_leaves_nothing() {
    let project = Project::new(&[("a.py", FIXABLE.to_owned() + &"# padding\n".repeat(1000))]);
    let before = project.snapshot();
    for limit in ["ulimit -f 0", "ulimit -f 4"] {
        project
            .migrate_after(limit, &[])
            .exits(2)
            .stderr_has("nothing was changed")
            .stderr_has("ulimit -f");
        assert_eq!(project.snapshot(), before);
        assert!(!project.path(".msmigrate").exists());
    }
}

#[test]
fn output_that_cannot_be_printed_is_an_error_that_names_the_written_files() {
    let project = Project::new(&[("a.py", FIXABLE)]);
    project
        .migrate_after("exec >/dev/full", &["--dry-run"])
        .exits(2)
        .stderr_has("cannot print the output");
    project
        .migrate_after("exec >/dev/full", &[])
        .exits(2)
        .stderr_has("were written, and no others:\n  a.py\n");
    assert_eq!(project.read("a.py"), FIXED);
}

#[test]
fn a_closed_pipe_is_no_error() {
    let project = Project::new(&[("a.py", FIXABLE)]);
    for (arguments, content) in [(&RANGE[..], FIXED), (&["undo"], FIXABLE)] {
        let (_, closed) = std::io::pipe().unwrap();
        let output = Output::of(project.command(".").args(arguments).stdout(closed)).exits(0);
        assert_eq!([output.stderr, project.read("a.py")], ["", content]);
    }
}

/// Starts a command, and returns once it says that it waits.
fn waiting(project: &Project, folder: &str, arguments: &[&str]) -> Child {
    let mut child = project
        .command(folder)
        .args(arguments)
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let line = BufReader::new(child.stderr.take().unwrap())
        .lines()
        .next()
        .unwrap()
        .unwrap();
    assert!(line.starts_with("Waiting for another msmigrate"), "{line}");
    child
}

#[test]
fn commands_on_one_project_take_turns() {
    let project = Project::new(&[("app/a.py", FIXABLE), ("app/setup.py", "")]);
    for (commands, content) in [
        (&[(".", &RANGE[..]), ("app", &RANGE)][..], FIXED),
        (&[("app", &["undo"][..])], FIXABLE),
    ] {
        let (before, lock) = (project.snapshot(), File::open(project.path(".")).unwrap());
        lock.lock().unwrap();
        let children: Vec<_> = commands
            .iter()
            .map(|(folder, arguments)| waiting(&project, folder, arguments))
            .collect();
        project.migrate(&["--dry-run"]).exits(0);
        assert_eq!(project.snapshot(), before);
        lock.unlock().unwrap();
        assert!(
            children
                .into_iter()
                .all(|mut child| child.wait().unwrap().success())
        );
        assert_eq!(project.read("app/a.py"), content);
    }
    project
        .run_in("app", &["undo"])
        .exits(2)
        .stderr_has("nothing to undo");
}

#[test]
fn a_hard_link_outside_keeps_the_old_content_and_one_inside_is_migrated_too() {
    let project = Project::new(&[("app/a.py", FIXABLE)]);
    for link in ["app/b.py", "backup.py"] {
        fs::hard_link(project.path("app/a.py"), project.path(link)).unwrap();
    }
    project.migrate(&["app"]).exits(0);
    assert_eq!(
        ["app/a.py", "app/b.py", "backup.py"].map(|file| project.read(file)),
        [FIXED, FIXED, FIXABLE]
    );
}
