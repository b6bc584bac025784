//! A `.msmigrate/` that came with a clone or an archive.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::json;
use sha2::{Digest, Sha256};

use crate::support::{FIXABLE, FIXED, Project};

const PLANTED: &str = "text from the record\n";
const MINE: &str = "mine\n";

fn sha256(text: &str) -> String {
    Sha256::digest(text)
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}

/// A project with an unfinished record in `folder`, which says that `path` held other text before it held `now`.
fn shipped_in(folder: &str, path: &str, now: &str) -> Project {
    let project = Project::new(&[
        ("a.py", FIXABLE),
        ("../notes.txt", MINE),
        (".git/description", MINE),
    ]);
    let entry = json!({
        "path": path,
        "original": { "start": 0, "end": PLANTED.len() },
        "before_sha256": sha256(PLANTED),
        "after_sha256": sha256(now),
    });
    project.write(
        format!("{folder}/1/manifest.json"),
        json!({ "version": 1, "files": [entry] }).to_string(),
    );
    project.write(format!("{folder}/1/originals"), PLANTED);
    project.write(format!("{folder}/1/unfinished"), "");
    project
}

fn shipped(path: &str, now: &str) -> Project {
    shipped_in(".msmigrate", path, now)
}

#[track_caller]
fn assert_harmless(project: &Project) {
    project.migrate(&[]);
    project.run(&["undo"]);
    project.run(&["undo"]);
    assert_eq!(
        [
            project.read("../notes.txt"),
            project.read(".git/description")
        ],
        [MINE, MINE]
    );
}

#[test]
fn a_plain_run_does_not_apply_it() {
    let project = shipped("a.py", FIXABLE);
    project.migrate(&[]).exits(0);
    assert_eq!(project.read("a.py"), FIXED);
}

#[test]
fn a_copy_of_a_killed_run_stops_a_plain_run_and_is_taken_back_on_request() {
    let project = Project::new(&[("a.py", FIXABLE), ("b.py", FIXABLE)]);
    project.migrate(&[]).exits(0);
    project.write("b.py", FIXABLE);
    project.write(project.record().join("unfinished"), "");
    project.python(&["-c", "import shutil; shutil.copytree('.', '../copy')"]);

    project
        .migrate_in("../copy", &[])
        .exits(2)
        .stderr_has("only some of its files")
        .stderr_has("is not yours");
    assert_eq!(project.read("../copy/a.py"), FIXED);
    project.run_in("../copy", &["undo"]).exits(0);
    assert_eq!(project.read("../copy/a.py"), FIXABLE);
}

#[test]
fn it_names_no_file_outside_the_project_or_in_git() {
    for path in [
        "../notes.txt",
        ".git/description",
        ".GIT./description",
        "out/notes.txt",
        "inner/description",
    ] {
        let project = shipped(path, MINE);
        symlink("..", project.path("out")).unwrap();
        symlink(".git", project.path("inner")).unwrap();
        project.write("../.msmigrate-theirs.tmp", MINE);
        assert_harmless(&project);
        assert_eq!(project.read("../.msmigrate-theirs.tmp"), MINE);
    }
}

#[test]
fn no_link_in_it_is_written_through() {
    for (link, target) in [
        ("before", "../../.."),
        ("before/notes.txt", "../../../../notes.txt"),
        ("unfinished", "../../../notes.txt"),
        ("unfinished", "../../../absent.txt"),
    ] {
        let project = shipped("notes.txt", "unused");
        let link = project.path(".msmigrate/1").join(link);
        fs::create_dir_all(link.parent().unwrap()).unwrap();
        fs::remove_file(project.path(".msmigrate/1/unfinished")).unwrap();
        symlink(target, link).unwrap();
        assert_harmless(&project);
        assert!(!project.path("../absent.txt").exists());
    }
}

#[test]
fn a_link_in_the_place_of_a_folder_is_not_followed() {
    let project = shipped_in("../elsewhere", "a.py", FIXABLE);
    symlink("../elsewhere", project.path(".msmigrate")).unwrap();
    project
        .migrate(&[])
        .exits(2)
        .stderr_has("cannot record the run in `.msmigrate`")
        .stderr_has("it is a link");
    project
        .run(&["undo"])
        .exits(2)
        .stderr_has("nothing to undo");

    fs::remove_file(project.path(".msmigrate")).unwrap();
    fs::create_dir(project.path(".msmigrate")).unwrap();
    symlink("../../elsewhere/1", project.path(".msmigrate/1")).unwrap();
    project
        .run(&["undo"])
        .exits(2)
        .stderr_has("nothing to undo");
    assert_eq!(
        [
            project.read("a.py"),
            project.read("../elsewhere/1/originals")
        ],
        [FIXABLE, PLANTED]
    );
    assert_eq!(
        fs::read_dir(project.path("../elsewhere")).unwrap().count(),
        1
    );
}

#[test]
fn it_does_not_lead_undo_to_another_project() {
    let project = Project::new(&[("a.py", FIXABLE), ("../clone/b.py", "")]);
    project.migrate(&[]).exits(0);
    let number = project.record().file_name().unwrap().to_owned();
    project.write(
        format!("../clone/.msmigrate/{}.link", number.display()),
        "\"../work\"",
    );
    project
        .run_in("../clone", &["undo"])
        .exits(2)
        .stderr_has("nothing to undo");
    assert_eq!(project.read("a.py"), FIXED);
}

#[test]
fn it_does_not_show_new_records_to_git() {
    let project = Project::new(&[("a.py", FIXABLE), (".msmigrate/.gitignore", "")]);
    project.git(".", &["init"]);
    project.migrate(&[]).exits(0);
    assert_eq!(
        project.git(".", &["status", "--porcelain"]).stdout,
        "?? a.py\n"
    );
}

#[test]
fn a_run_writes_neither_in_git_nor_through_a_link_to_it() {
    let project = Project::new(&[("a.py", FIXABLE), (".git/hooks/check.py", FIXABLE)]);
    symlink(".git/hooks/check.py", project.path("link.py")).unwrap();
    project.migrate(&[]).exits(0);
    project
        .migrate(&["link.py"])
        .exits(2)
        .stderr_has("a folder of version control");
    symlink(".git/hooks/check.py", project.path("page.html")).unwrap();
    project
        .migrate(&["--report", "page.html"])
        .exits(2)
        .stderr_has("which is no page");
    assert_eq!(project.read(".git/hooks/check.py"), FIXABLE);
}

#[test]
fn the_state_of_a_batch_leads_nowhere_else_either() {
    for (link, target) in [
        ("lock", "../../../kept/notes.txt"),
        ("done", "../../../kept"),
    ] {
        let project = Project::new(&[
            ("a/x.py", FIXABLE),
            ("list", "a"),
            ("../kept/notes.txt", MINE),
        ]);
        fs::create_dir_all(project.path("out/.msmigrate-batch")).unwrap();
        symlink(target, project.path("out/.msmigrate-batch").join(link)).unwrap();
        project
            .run(&["batch", "--to", "2.5", "--out", "out", "list"])
            .exits(2)
            .stderr_has("is a link");
        assert_eq!(project.read("../kept/notes.txt"), MINE);
    }
}
