//! `msmigrate.toml`, `[tool.msmigrate]` and shell completions.

use crate::support::{FIXABLE, FIXED, LEFT, Project};

const RANGE: &str = "from = \"2.4\"\nto = \"2.5\"\n";

fn configured(more: &str, files: &[(&str, &str)]) -> Project {
    let project = Project::new(files);
    project.write("msmigrate.toml", format!("{RANGE}{more}"));
    project
}

#[test]
fn a_configured_project_needs_no_argument() {
    let table = format!(
        "\u{feff}[project]\nname = \"模型\"\n[tool.msmigrate]\nformat-version = 1\n{RANGE}"
    );
    let project = Project::new(&[
        ("pyproject.toml", table.replace('\n', "\r\n").as_str()),
        ("src/a.py", FIXABLE),
    ]);
    project
        .run(&["--no-config"])
        .exits(2)
        .stderr_has("--to <V>");
    project.run_in("src", &[]).exits(0);
    assert_eq!(project.read("src/a.py"), FIXED);
}

#[test]
fn the_command_line_wins() {
    let project = configured(
        "fail-on = \"breaks\"\nignore = [\"device-target\"]\n",
        &[("a.py", FIXABLE), ("b.py", LEFT)],
    );
    project.run(&["--check"]).exits(0);
    project
        .run(&["--check", "--fail-on", "deprecated"])
        .exits(1);
    assert_eq!(
        project
            .run(&["--check", "--to", "2.4.0", "--format", "json"])
            .json()["to"],
        "2.4.0"
    );
    project.run(&["--select", "device-target"]).exits(0);
    assert_eq!(project.read("a.py"), FIXED);
}

#[test]
fn a_configured_switch_can_be_turned_off() {
    let example =
        "\"\"\"\n>>> import mindspore as ms\n>>> ms.set_context(device_target='CPU')\n\"\"\"\n";
    let project = configured("include-docs = true\n", &[("a.py", example)]);
    project
        .run(&["--dry-run"])
        .stdout_has("+>>> ms.set_device('CPU')");
    project.run(&["--check", "--no-include-docs"]).exits(0);
}

#[test]
fn excluded_files_stay_even_when_named() {
    let project = configured(
        "exclude = [\"src/vendor\"]\n",
        &[("src/vendor/v.py", FIXABLE), ("src/a.py", FIXABLE)],
    );
    assert!(
        !project
            .run_in("src", &["vendor/v.py"])
            .exits(0)
            .stderr
            .contains("warning")
    );
    project.run_in("src", &[]).exits(0);
    assert_eq!(
        [project.read("src/vendor/v.py"), project.read("src/a.py")],
        [FIXABLE, FIXED]
    );
}

#[test]
fn one_run_has_one_configuration() {
    let project = configured(
        "",
        &[
            ("a.py", FIXABLE),
            ("sub/b.py", FIXABLE),
            ("sub/msmigrate.toml", RANGE),
        ],
    );
    project
        .run(&["a.py", "sub/b.py"])
        .exits(2)
        .stderr_has("`sub/b.py` has the configuration `sub/msmigrate.toml`");
    project
        .run(&[])
        .exits(2)
        .stderr_has("`sub` has a configuration of its own");
    project.run(&["--exclude", "sub"]).exits(0);
    assert_eq!(
        [project.read("a.py"), project.read("sub/b.py")],
        [FIXED, FIXABLE]
    );
}

#[test]
fn a_fault_is_told_with_its_line() {
    for (line, message) in [
        ("unsafe_fixes = true", "did you mean `unsafe-fixes`?"),
        ("from = 2.10", "write `from = \"2.10\"`"),
        ("from = \"9.9\"", "unknown release `9.9`"),
        ("from = \"2.6\"", "can only move to a later release"),
        (
            "select = \"device-target\"",
            "expected an array of strings, found string",
        ),
        (
            "ignore = [\"device-targte\"]",
            "did you mean `device-target`",
        ),
        ("keep-defaults = \"yes\"", "expected true or false"),
        ("fail-on = \"never\"", "unknown impact `never`"),
        ("exclude = ['src\\vendor']", "with `/` between folders"),
        ("extend-rules = [\"nowhere\"]", "cannot list the rules"),
        ("format-version = 2", "upgrade msmigrate"),
        ("select = [,]", "not valid TOML"),
    ] {
        let text = format!("[tool.msmigrate]\nto = \"2.5\"\n{line}\n");
        let project = Project::new(&[("pyproject.toml", text.as_str()), ("a.py", FIXABLE)]);
        project
            .run(&[])
            .exits(2)
            .stderr_has("pyproject.toml:3: ")
            .stderr_has(message);
        assert_eq!(project.read("a.py"), FIXABLE);
    }
}

#[test]
fn a_broken_pyproject_without_the_table_stops_nothing() {
    let project = Project::new(&[(
        "pyproject.toml",
        &b"[project\n# [tool.msmigrate] \xd6\xd0\n"[..],
    )]);
    project.write("a.py", FIXABLE);
    project.migrate(&[]).exits(0);
    assert_eq!(project.read("a.py"), FIXED);
}

#[test]
fn a_batch_follows_each_repository_and_stays_inside_it() {
    let project = Project::new(&[
        ("repos.txt", "one\n"),
        ("msmigrate.toml", "not = \"read\"\n"),
        ("one/a.py", FIXABLE),
        ("one/b.py", ""),
        ("elsewhere/rules.toml", ""),
    ]);
    let batch = || {
        project.run(&[
            "batch",
            "repos.txt",
            "--from",
            "2.4",
            "--to",
            "2.5",
            "--out",
            "out",
        ])
    };
    let has_patch = || {
        project
            .snapshot()
            .values()
            .any(|bytes| String::from_utf8_lossy(bytes).contains("+ms.set_device"))
    };
    batch().exits(0);
    assert!(has_patch());
    project.write("one/.gitignore", "msmigrate.toml\n");
    batch().exits(0);
    project.write("one/msmigrate.toml", "exclude = [\"a.py\"]\n");
    batch().exits(0);
    assert!(!has_patch());
    project.write("one/msmigrate.toml", "extend-rules = [\"../elsewhere\"]\n");
    batch().exits(2).stderr_has("leads out of the repository");
}

#[test]
fn completions_know_the_options() {
    let project = Project::new(&[("a.py", "")]);
    for shell in ["bash", "zsh", "fish", "powershell"] {
        project
            .run(&["completions", shell])
            .exits(0)
            .stdout_has("unsafe-fixes")
            .stdout_has("undo");
    }
}
