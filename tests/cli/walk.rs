//! Which files a run changes, and which it only reads.

use serde_json::{Value, json};

use crate::support::{FIXABLE, Output, Project, RANGE};

fn fixable(paths: &[&str]) -> Project {
    Project::new(
        &paths
            .iter()
            .map(|&path| (path, FIXABLE))
            .collect::<Vec<_>>(),
    )
}

fn changed(project: &Project, arguments: &[&str]) -> Value {
    project
        .migrate(&[&["--check", "--format", "json"], arguments].concat())
        .json()["changed_files"]
        .take()
}

#[test]
fn gitignore_counts_outside_a_repository_too() {
    let project = fixable(&["app/a.py", "app/build/b.py", "app/gen_c.py"]);
    project.write(".gitignore", "build/\n");
    project.write("app/.gitignore", "gen_*\n");
    assert_eq!(changed(&project, &["app"]), json!(["app/a.py"]));
}

#[test]
fn an_ignored_module_of_a_package_is_migrated_and_any_other_is_named() {
    let project = fixable(&["kit/net_hf.py", "kit/data/loader.py", "runs/copy_hf.py"]);
    project.write(".gitignore", "*hf*.py\ndata/\n");
    project.write("kit/__init__.py", "");
    project.write("kit/data/__init__.py", "");
    let report = project.migrate(&["--check", "--format", "json"]).json();
    let paths: Vec<&Value> = report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| &it["path"])
        .collect();
    assert_eq!(paths, ["kit/data/loader.py", "kit/net_hf.py"]);
    project
        .migrate(&["--check"])
        .stderr_has("`runs/copy_hf.py` uses");
    assert!(
        !project
            .migrate(&["--check", "--exclude", "runs"])
            .stderr
            .contains("copy_hf")
    );
}

#[test]
fn a_gitignore_above_the_repository_does_not_count() {
    let project = fixable(&["app/a.py"]);
    project.write(".gitignore", "*\n");
    project.git("app", &["init"]);
    assert_eq!(changed(&project, &["app"]), json!(["app/a.py"]));
}

#[test]
fn what_git_tracks_is_migrated_whatever_gitignore_says() {
    let project = fixable(&["kit/data/模型.py", "gen_a.py", "data/gone.py"]);
    project.git(".", &["init"]);
    project.git(".", &["add", "."]);
    project.write(".gitignore", "data/\ngen_*\n");
    project.write("kit/data/untracked.py", FIXABLE);
    std::fs::remove_file(project.path("data/gone.py")).unwrap();
    assert_eq!(
        changed(&project, &[]),
        json!(["gen_a.py", "kit/data/模型.py"])
    );
    assert_eq!(changed(&project, &["kit"]), json!(["kit/data/模型.py"]));
    assert_eq!(
        changed(&project, &["--exclude", "data"]),
        json!(["gen_a.py"])
    );

    let mut without_git = project.command(".");
    Output::of(without_git.env("PATH", "").args(RANGE).arg("--check"))
        .stderr_has("even if git tracks them");
}

#[test]
fn an_ignored_file_that_the_project_imports_is_read() {
    for (file, module) in [
        ("helper.py", "helper"),
        ("data/loaders/helper.py", "data.loaders.helper"),
    ] {
        let main = MAIN.replace("helper", module);
        let project = Project::new(&[
            ("main.py", &*main),
            (file, HELPER),
            (".gitignore", "/helper.py\ndata/\n"),
        ]);
        for number in 0..1100 {
            project.write(format!("data/images/{number}.jpg"), "");
        }
        let result = project.migrate(&["--format", "json"]).exits(1).json();
        assert_eq!(
            [
                &result["summary"]["files_checked"],
                &result["summary"]["left"]
            ],
            [1, 1]
        );
        assert_eq!(
            [project.read("main.py"), project.read(file)],
            [&main, HELPER]
        );
    }
}

#[test]
fn a_copy_of_the_library_is_left_alone_but_not_a_folder_that_only_has_its_name() {
    let project = fixable(&[
        "vendor/mindspore/common/api.py",
        "ports/mindspore/train.py",
        "ports/mindspore/dataset.py",
    ]);
    for package in [
        "vendor/mindspore",
        "vendor/mindspore/common",
        "ports/mindspore",
    ] {
        project.write(format!("{package}/__init__.py"), "");
    }
    let checked = project
        .migrate(&["--check", "--format", "json"])
        .stderr_has("`vendor/mindspore` is a copy of");
    assert_eq!(checked.json()["summary"]["files_checked"], 3);
    assert_eq!(
        changed(&project, &["vendor/mindspore/common/api.py"]),
        json!([])
    );
}

#[test]
fn a_file_whose_content_is_not_checked_out_is_reported() {
    let pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n";
    let project = Project::new(&[("a.ipynb", pointer), ("b.py", "\0GITCRYPT\0abc")]);
    project
        .migrate(&[])
        .exits(1)
        .stdout_has("git lfs pull")
        .stdout_has("git-crypt unlock");
}

#[test]
fn environments_and_tool_folders_are_skipped() {
    let project = fixable(&[
        "env/a.py",
        "one/a.py",
        "two/a.py",
        "lib/site-packages/a.py",
        ".tox/a.py",
        ".github/a.py",
    ]);
    project.write("one/pyvenv.cfg", "");
    project.write("two/conda-meta/history", "");
    assert_eq!(changed(&project, &[]), json!([".github/a.py", "env/a.py"]));
}

#[test]
fn exclude_takes_globs_and_paths() {
    let project = fixable(&["app/a.py", "app/a_pb2.py", "app/lib/vendor/b.py"]);
    let absolute = project.path("app/lib");
    for glob in [
        "vendor",
        "lib/vendor/",
        "app/lib/*",
        "./app/lib",
        "**/vendor/*.py",
        absolute.to_str().unwrap(),
    ] {
        assert_eq!(
            changed(
                &project,
                &["app", "--exclude", glob, "--exclude", "*_pb2.py"]
            ),
            json!(["app/a.py"]),
            "{glob}"
        );
    }
}

#[test]
fn a_named_file_is_always_taken_and_only_once() {
    let project = fixable(&["ignored.py", "script", "app/a.py"]);
    project.write(".gitignore", "ignored.py\n");
    let arguments = [
        "ignored.py",
        "script",
        "app",
        "app/a.py",
        "./app/../app/a.py",
        "--exclude",
        "script",
    ];
    assert_eq!(
        changed(&project, &arguments),
        json!(["app/a.py", "ignored.py", "script"])
    );
}

#[test]
fn a_folder_with_no_python_gets_a_warning() {
    Project::new(&[("notes.txt", FIXABLE)])
        .migrate(&[])
        .exits(0)
        .stderr_has("found no Python file");
}

/// Once the target is converted, the helper's other one would raise.
const MAIN: &str = "import mindspore as ms\nimport helper\nms.set_context(device_target=\"CPU\")\n";
const HELPER: &str = "import mindspore as ms\nms.set_context(device_target=\"GPU\")\n";

#[test]
fn files_that_are_not_named_are_read_but_not_changed() {
    let project = Project::new(&[("main.py", MAIN), ("helper.py", HELPER)]);
    let before = project.snapshot();
    for arguments in [
        &["main.py"][..],
        &["helper.py"],
        &["--exclude", "helper.py"],
    ] {
        let result = project
            .migrate(&[arguments, &["--format", "json"]].concat())
            .exits(1)
            .json();
        assert_eq!(
            [
                &result["summary"]["files_checked"],
                &result["summary"]["left"]
            ],
            [1, 1]
        );
        assert_eq!(project.snapshot(), before);
    }
}

#[test]
fn importers_are_found_above_the_working_directory_but_not_all_over_a_home() {
    let main = MAIN.replace("import helper", "import lib.helper");
    let project = Project::new(&[
        ("pyproject.toml", ""),
        ("main.py", &main),
        ("lib/helper.py", HELPER),
    ]);
    project
        .migrate_in("lib", &["--dry-run", "helper.py"])
        .exits(1);

    let mut at_home = project.command("lib");
    at_home
        .env("HOME", project.path("."))
        .env("USERPROFILE", project.path("."));
    Output::of(at_home.args(RANGE).args(["--dry-run", "helper.py"])).exits(0);
}

#[cfg(unix)]
#[test]
fn links_stay_links_and_none_leads_out_of_the_project() {
    use crate::support::FIXED;

    let project = fixable(&["app/a.py", "outside/b.py"]);
    for (target, link) in [
        ("a.py", "alias.py"),
        ("../outside/b.py", "b.py"),
        ("../outside", "dir"),
        ("no", "dead.py"),
    ] {
        std::os::unix::fs::symlink(target, project.path("app").join(link)).unwrap();
    }
    project.migrate(&["app"]).exits(0).stdout_has("in 1 file");
    assert_eq!(
        [project.read("app/a.py"), project.read("outside/b.py")],
        [FIXED, FIXABLE]
    );

    project.migrate(&["app/b.py"]).exits(0);
    assert_eq!(project.read("outside/b.py"), FIXED);
    assert!(project.path("app/alias.py").is_symlink() && project.path("app/b.py").is_symlink());
}
