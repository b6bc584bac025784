//! No copy of a file's text is more readable than the file.

use std::path::PathBuf;

use crate::support::{FIXABLE, Project, RANGE};

const UMASK: &str = "umask 022";

fn secret() -> String {
    format!("TOKEN = 'dummy'\n{FIXABLE}")
}

/// The files that hold the secret, and which others can read.
fn leaks(project: &Project) -> Vec<PathBuf> {
    let root = project.path("");
    let mut leaks = Vec::new();
    for entry in ignore::WalkBuilder::new(&root)
        .standard_filters(false)
        .build()
    {
        let path = entry.unwrap().into_path();
        let is_open = path
            .ancestors()
            .take_while(|part| *part != root)
            .all(|part| project.mode(part) & 0o044 != 0);
        if path.is_file()
            && is_open
            && String::from_utf8_lossy(&project.bytes(&path)).contains("dummy")
        {
            leaks.push(path);
        }
    }
    leaks
}

#[test]
fn records_reports_and_saved_patches_are_as_private_as_the_file_or_its_folder() {
    for (private, mode) in [("app/a.py", 0o600), ("app", 0o700)] {
        let project = Project::new(&[("app/a.py", secret())]);
        project.set_mode(private, mode);
        project
            .migrate_after("umask 022 && exec >up.patch", &["--dry-run"])
            .exits(0);
        project
            .migrate_after(UMASK, &["--report", "page.html"])
            .exits(0);
        project.write("app/a.py", "# edited\n");
        project.run(&["undo"]).exits(2);
        assert!(
            project.read("up.patch").contains("dummy")
                && project.read("page.html").contains("dummy")
        );
        assert_eq!(leaks(&project), [] as [PathBuf; 0]);
    }
}

#[test]
fn copies_of_files_that_all_can_read_are_for_all() {
    let project = Project::new(&[("a.py", FIXABLE)]);
    project.set_mode("a.py", 0o644);
    project
        .migrate_after(
            "umask 022 && exec >up.patch",
            &["--dry-run", "--report", "page.html"],
        )
        .exits(0);
    assert_eq!(
        [project.mode("up.patch"), project.mode("page.html")],
        [0o644, 0o644]
    );
}

#[test]
fn a_batch_keeps_private_files_and_clones_private() {
    let project = Project::new(&[
        ("own/a.py", secret()),
        ("hosted/a.py", secret()),
        ("open/a.py", FIXABLE.into()),
    ]);
    for folder in ["own", "hosted"] {
        project.commit(folder);
    }
    project.set_mode("own/a.py", 0o600);
    project.set_mode("hosted", 0o700);
    project.write(
        "list",
        format!("own\nfile://{}\n", project.path("hosted").display()),
    );
    project
        .run(
            &[
                &["batch", "--out", "out", "--branch", "up", "list"][..],
                &RANGE,
            ]
            .concat(),
        )
        .exits(0);
    assert!(
        project.read("out/own.patch").contains("dummy")
            && project.read("out/clones/hosted/a.py").contains("dummy")
    );
    assert_eq!(leaks(&project), [] as [PathBuf; 0]);

    project.write("list", "open");
    project
        .run(&[&["batch", "--out", "out", "list"][..], &RANGE].concat())
        .exits(0);
    assert_eq!(project.mode("out/open.patch"), project.mode("open/a.py"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_file_keeps_its_access_list_and_gains_none_from_its_folder() {
    const LIST: &str = "system.posix_acl_access";
    // The owner may write, user 1234 and the mask may read, and neither the group nor others may.
    let mut list = 2_u32.to_le_bytes().to_vec();
    for (tag, rights, id) in [
        (1_u16, 6_u16, u32::MAX),
        (2, 4, 1234),
        (4, 0, u32::MAX),
        (16, 4, u32::MAX),
        (32, 0, u32::MAX),
    ] {
        list.extend(
            [
                &tag.to_le_bytes()[..],
                &rights.to_le_bytes(),
                &id.to_le_bytes(),
            ]
            .concat(),
        );
    }
    let project = Project::new(&[("listed.py", FIXABLE), ("app/plain.py", FIXABLE)]);
    xattr::set(project.path("listed.py"), LIST, &list).unwrap();
    xattr::set(project.path("app"), "system.posix_acl_default", &list).unwrap();
    project.migrate(&[]).exits(0).stdout_has("in 2 files");
    assert_eq!(
        xattr::get(project.path("listed.py"), LIST).unwrap(),
        Some(list)
    );
    assert_eq!(
        xattr::get(project.path("app/plain.py"), LIST).unwrap(),
        None
    );
}
