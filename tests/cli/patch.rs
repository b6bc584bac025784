//! `git apply` of a dry run gives the bytes of a real run.

use crate::encodings::HEADERS;
use crate::support::{FIXABLE, FIXED, Project};

fn awkward_files() -> Project {
    let project = Project::new(&[
        ("app/crlf.py", FIXABLE.replace('\n', "\r\n")),
        ("app/cr.py", FIXABLE.replace('\n', "\r")),
        (
            "app/mixed.py",
            format!("# one\r\n# two\r# three\n{FIXABLE}x = 1\r\ny = 2"),
        ),
        ("app/no final newline.py", FIXABLE.trim_end().into()),
        ("app/模型 一/训练.py", FIXABLE.into()),
        (
            "app/two_hunks.py",
            format!("{FIXABLE}{}{FIXABLE}", "pass\n".repeat(20)),
        ),
    ]);
    for (number, header) in HEADERS.into_iter().enumerate() {
        project.write(
            format!("app/encoded{number}.py"),
            [header, FIXABLE.as_bytes()].concat(),
        );
    }
    #[cfg(target_os = "linux")]
    for name in [&b"app/tab\t\"quote\\\n.py"[..], b"app/gbk \xC9\xE8.py"] {
        project.write(
            <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(name),
            FIXABLE,
        );
    }
    project
}

#[track_caller]
fn assert_patch_equals_run(project: &Project, run_in: &str, path: &str, apply_in: &str) {
    let real = awkward_files();
    real.migrate(&[]).exits(0);
    let before = project.snapshot();
    assert!(
        real.snapshot()
            .iter()
            .all(|(path, content)| before[path] != *content)
    );

    let patch = project
        .migrate_in(run_in, &["--dry-run", path])
        .exits(0)
        .stdout_bytes;
    assert_eq!(project.snapshot(), before);
    project.write("../up.patch", patch);
    project.git(
        apply_in,
        &["apply", project.path("../up.patch").to_str().unwrap()],
    );
    assert_eq!(project.snapshot(), real.snapshot());
}

#[test]
fn applies_in_the_working_directory() {
    assert_patch_equals_run(&awkward_files(), ".", "./app", ".");
}

#[test]
fn applies_in_a_subfolder_of_a_repository() {
    let project = awkward_files();
    project.git(".", &["init"]);
    assert_patch_equals_run(&project, "app", ".", "app");
}

#[test]
fn applies_in_a_path_outside_the_working_directory() {
    let project = awkward_files();
    std::fs::create_dir(project.path("elsewhere")).unwrap();
    assert_patch_equals_run(&project, "elsewhere", "../app", "app");
}

/// Without `-p1`, git takes `a/app/` for the way from the root of the repository.
#[test]
fn applies_with_p1_where_a_subfolder_holds_one_of_its_own_name() {
    let project = Project::new(&[("app/app/a.py", FIXABLE)]);
    project.git(".", &["init"]);
    project.write(
        "up.patch",
        project
            .migrate_in("app", &["--dry-run"])
            .stderr_has("git apply -p1")
            .stdout_bytes,
    );
    project.git("app", &["apply", "-p1", "../up.patch"]);
    assert_eq!(project.read("app/app/a.py"), FIXED);
}

#[test]
fn stdout_holds_only_the_patch() {
    let project = Project::new(&[("src/a.py", FIXABLE)]);
    let output = project
        .migrate(&["--dry-run"])
        .exits(0)
        .stderr_has("Would fix 1 finding in 1 file");
    let expected = "--- a/src/a.py\n+++ b/src/a.py\n@@ -1,2 +1,2 @@\n import mindspore as ms\n\
                    -ms.set_context(device_target=\"CPU\")\n+ms.set_device(\"CPU\")\n";
    assert_eq!(output.stdout, expected);
}

#[test]
fn applies_where_git_converts_the_files() {
    let utf16 = |text: &str| -> Vec<u8> {
        format!("\u{feff}{text}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect()
    };
    let gbk = |code: &str| [b"# coding: gbk\n# \xC9\xE8\n", code.as_bytes()].concat();
    let attributes =
        "gbk.py working-tree-encoding=GBK\nid.py ident\n*.txt working-tree-encoding=UTF-16LE-BOM\n";
    let project = Project::new(&[
        (".gitattributes", attributes.into()),
        ("app/gbk.py", gbk(FIXABLE)),
        (
            "app/id.py",
            format!("# $Id: 0123 $ $Id: open\n{FIXABLE}").into_bytes(),
        ),
        ("app/requirements.txt", utf16("mindspore==2.4.0\n")),
    ]);
    project.git(".", &["init"]);
    project.write(
        "up.patch",
        project
            .migrate_in("app", &["--dry-run"])
            .exits(0)
            .stdout_bytes,
    );
    project.git("app", &["apply", "-p1", "../up.patch"]);
    assert_eq!(project.bytes("app/gbk.py"), gbk(FIXED));
    assert_eq!(
        project.bytes("app/requirements.txt"),
        utf16("mindspore==2.5.0\n")
    );
    assert!(
        project
            .read("app/id.py")
            .ends_with(&format!(" $ $Id: open\n{FIXED}"))
    );
}

#[test]
fn a_conversion_that_cannot_be_foreseen_is_named() {
    let attributes = "a.py filter=strip\nb.py working-tree-encoding=IBM-1047\n";
    let project = Project::new(&[
        (".gitattributes", attributes),
        ("a.py", FIXABLE),
        ("b.py", FIXABLE),
    ]);
    project.git(".", &["init"]);
    project
        .migrate(&["--dry-run"])
        .stderr_has("`a.py`: git passes it through the filter `strip`")
        .stderr_has("IBM-1047");
}
