//! Writing in place.

use std::fs;

use crate::support::{FIXABLE, FIXED, Project};

#[test]
fn a_read_only_file_is_an_error_that_does_not_stop_the_others() {
    let project = Project::new(&[("locked.py", FIXABLE), ("open.py", FIXABLE)]);
    let mut permissions = fs::metadata(project.path("locked.py"))
        .unwrap()
        .permissions();
    permissions.set_readonly(true);
    fs::set_permissions(project.path("locked.py"), permissions).unwrap();

    project
        .migrate(&[])
        .exits(2)
        .stderr_has("cannot write `locked.py`: the file is read-only")
        .stdout_has("These files were written, and no others:\n  open.py\n");
    assert_eq!(
        [project.read("locked.py"), project.read("open.py")],
        [FIXABLE, FIXED]
    );
    assert_eq!(project.snapshot().len(), 2);

    let again = project
        .migrate(&["--format", "json"])
        .exits(2)
        .stderr_has("No file was written")
        .json();
    assert_eq!(
        [
            &again["findings"][0]["status"],
            &again["findings"][0]["cause"]
        ],
        ["manual", "not-written"]
    );
    assert_eq!(
        project.run(&["undo"]).exits(0).stdout,
        "Restored 1 file\n  open.py\n"
    );
}

#[test]
fn nothing_changes_unless_the_run_can_be_recorded() {
    let project = Project::new(&[("a.py", FIXABLE), (".msmigrate", "a file is in the way")]);
    project
        .migrate(&[])
        .exits(2)
        .stderr_has("cannot record the run in `.msmigrate`, so nothing was changed");
    assert_eq!(project.read("a.py"), FIXABLE);
}

#[test]
fn git_does_not_see_the_record() {
    let project = Project::new(&[("a.py", FIXABLE)]);
    project.git(".", &["init"]);
    project.migrate(&[]).exits(0);
    assert!(project.path(".msmigrate").is_dir());
    assert_eq!(
        project.git(".", &["status", "--porcelain"]).stdout,
        "?? a.py\n"
    );
}

#[cfg(unix)]
#[test]
fn permissions_stay() {
    use std::os::unix::fs::PermissionsExt;

    let project = Project::new(&[("a.py", FIXABLE)]);
    fs::set_permissions(project.path("a.py"), fs::Permissions::from_mode(0o751)).unwrap();
    project.migrate(&[]).exits(0);
    let mode = fs::metadata(project.path("a.py"))
        .unwrap()
        .permissions()
        .mode();
    assert_eq!(
        (project.read("a.py").as_str(), mode & 0o777),
        (FIXED, 0o751)
    );
}
