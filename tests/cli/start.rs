//! The start: when it is known, and what a run leaves behind once it has moved the pins.

use serde_json::Value;

use crate::support::Project;

/// From 2.5 on, this call gives a pair.
const OLD: &str = "import mindspore as ms\nms.Tensor([[1.0]]).max(1)\n";
const KEPT: &str = "import mindspore as ms\nms.Tensor([[1.0]]).max(axis=1)\n";
/// Its meaning changes after 2.0, and no fix keeps it.
const UNFIXABLE: &str = "from mindspore import nn\nnn.SGD(weights, weight_decay=0.1)\n";
const TO: [&str; 2] = ["--to", "2.10"];

fn left(project: &Project, options: &[&str]) -> Vec<Value> {
    let result = project
        .run(&[&TO[..], &["--format", "json"], options].concat())
        .json();
    let findings = result["findings"].as_array().unwrap().iter();
    findings
        .filter(|finding| finding["status"] != "fixed")
        .cloned()
        .collect()
}

fn rules(findings: &[Value]) -> Vec<&str> {
    findings
        .iter()
        .map(|finding| finding["rule"].as_str().unwrap())
        .collect()
}

#[test]
fn a_known_start_keeps_the_old_meaning() {
    let lock = "[[package]]\nname = \"mindspore\"\nversion = \"2.4.0\"\n";
    let evidence = [
        ("requirements.txt", "mindspore==2.4.0\n"),
        ("requirements.txt", "mindspore>=2.3,<2.5\n"),
        ("uv.lock", lock),
        (
            "Pipfile.lock",
            r#"{"_meta": {"pipfile-spec": 6}, "default": {"mindspore": {"version": "==2.4.0"}}}"#,
        ),
        ("msmigrate.toml", "from = \"2.4\"\n"),
    ];
    for (name, text) in evidence {
        let project = Project::new(&[
            ("a.py", OLD),
            (
                "setup.cfg",
                "[options]\ninstall_requires = mindspore>=1.8\n",
            ),
        ]);
        project.write(name, text);
        project.run(&TO);
        assert_eq!(project.read("a.py"), KEPT, "{text}");
    }
}

#[test]
fn from_a_lower_bound_the_old_meaning_is_only_reported() {
    let project = Project::new(&[("a.py", OLD), ("requirements.txt", "mindspore>=1.8\n")]);
    project
        .run(&TO)
        .exits(1)
        .stdout_has("Which release does the project run on?")
        .stdout_has("a lower bound");
    project.run(&["--to", "2.10", "--unsafe-fixes"]).exits(1);
    assert_eq!(project.read("a.py"), OLD);
    project.run(&["--from", "2.4", "--to", "2.10"]).exits(0);
    assert_eq!(project.read("a.py"), KEPT);
}

#[test]
fn a_pin_contradicts_a_stale_start() {
    let files = [
        ("a.py", OLD),
        ("requirements.txt", "mindspore==2.10.0\n"),
        ("msmigrate.toml", "from = \"2.4\"\n"),
    ];
    let project = Project::new(&files);
    project
        .run(&TO)
        .exits(1)
        .stdout_has("requirements.txt:1 has 2.10.0");
    assert_eq!(project.read("a.py"), OLD);
}

#[test]
fn a_new_pin_hides_nothing_until_the_entry_is_removed() {
    let project = Project::new(&[
        ("a.py", UNFIXABLE),
        ("requirements.txt", "mindspore==2.0.0\n"),
    ]);
    let first = left(&project, &[]);
    assert_eq!(first.len(), 1);
    assert_eq!(project.read("requirements.txt"), "mindspore==2.10.0\n");
    let entry = format!("{{ rule = {}, from = \"2.0\" }}", first[0]["rule"]);
    assert!(project.read("msmigrate.toml").contains(&entry));

    let migrated = project.snapshot();
    assert_eq!(rules(&left(&project, &[])), rules(&first));
    assert_eq!(rules(&left(&project, &["a.py"])), rules(&first));
    assert_eq!(project.snapshot(), migrated);

    project.write("msmigrate.toml", "left = []\n");
    project.run(&TO).exits(0);
}

#[test]
fn a_rule_that_was_left_rewrites_no_newer_code() {
    let entry = "left = [{ rule = \"tensor-max-axis\", from = \"2.4\" }]\n";
    let project = Project::new(&[
        ("a.py", OLD),
        ("requirements.txt", "mindspore==2.10.0\n"),
        ("msmigrate.toml", entry),
    ]);
    project
        .run(&TO)
        .exits(1)
        .stdout_has("the run from 2.4 left this rule");
    assert_eq!(project.read("a.py"), OLD);
}

#[test]
fn the_entries_share_the_patch_and_the_undo() {
    let project = Project::new(&[
        ("a.py", UNFIXABLE),
        ("requirements.txt", "mindspore==2.0.0\n"),
    ]);
    let before = project.snapshot();
    project.write(
        "../upgrade.patch",
        project
            .run(&["--to", "2.10", "--dry-run"])
            .exits(1)
            .stdout_bytes,
    );
    assert_eq!(project.snapshot(), before);
    project
        .run(&TO)
        .exits(1)
        .stdout_has("msmigrate.toml lists what is left");
    let after = project.snapshot();
    project.run(&["undo"]).exits(0);
    assert_eq!(project.snapshot(), before);
    project.git(".", &["apply", "../upgrade.patch"]);
    assert_eq!(project.snapshot(), after);
}

#[test]
fn the_entries_join_a_configuration_of_any_layout() {
    let layouts = [
        ("msmigrate.toml", "exclude = [\"old\"]  # 旧"),
        (
            "msmigrate.toml",
            "\u{feff}exclude = [\r\n  \"old\",\r\n]\r\n",
        ),
        ("msmigrate.toml", "# nothing yet\n"),
        (
            "msmigrate.toml",
            "left = [{ rule = \"tensor-max-axis\", from = \"2.4\" }]\n",
        ),
        (
            "pyproject.toml",
            "[tool.msmigrate]\n\n[tool.other]\nkey = 1\n",
        ),
        (
            "pyproject.toml",
            "[tool.msmigrate]\nexclude = []\n[project]\ndependencies = [\"mindspore==2.0.0\"]\n",
        ),
        ("pyproject.toml", "[tool]\nmsmigrate.exclude = []\n"),
        ("pyproject.toml", "[tool]\nmsmigrate = { exclude = [] }\n"),
    ];
    for (name, text) in layouts {
        let project = Project::new(&[
            ("a.py", UNFIXABLE),
            ("requirements.txt", "mindspore==2.0.0\n"),
            (name, text),
        ]);
        let first = left(&project, &[]);
        assert_eq!(project.snapshot().len(), 3, "{text}");
        assert_eq!(
            project.read("requirements.txt"),
            "mindspore==2.10.0\n",
            "{text}"
        );
        assert_eq!(
            rules(&left(&project, &["--check"])),
            rules(&first),
            "{text}"
        );
        let edited = project.read(name);
        let mut rest = edited.chars();
        assert!(
            text.replace("2.0.0", "2.10.0")
                .chars()
                .all(|kept| rest.any(|next| next == kept)),
            "{edited}"
        );
    }
}

#[test]
fn each_subproject_lists_its_own() {
    let project = Project::new(&[
        ("old/a.py", UNFIXABLE),
        ("old/requirements.txt", "mindspore==2.0.0\n"),
        ("new/a.py", UNFIXABLE),
        ("new/requirements.txt", "mindspore==2.10.0\n"),
        ("msmigrate.toml", "to = \"2.10\"\n"),
    ]);
    for _ in 0..2 {
        let paths: Vec<Value> = left(&project, &[])
            .iter()
            .map(|finding| finding["path"].clone())
            .collect();
        assert_eq!(paths, ["old/a.py"]);
    }
    assert!(project.path("old/msmigrate.toml").exists());
}

#[test]
fn the_pin_stays_if_the_entries_cannot_be_written() {
    let files = [
        ("a.py", UNFIXABLE),
        ("requirements.txt", "mindspore==2.0.0\n"),
        ("pyproject.toml", "[tool.msmigrate]\n"),
    ];
    let project = Project::new(&files);
    let before = project.snapshot();
    let findings = left(&project, &["--exclude", "pyproject.toml"]);
    assert_eq!(findings[1]["cause"], "pin-hides-findings");
    assert_eq!(project.snapshot(), before);
}

#[test]
fn what_no_entry_can_hold_is_told() {
    for options in [
        &["--no-config"][..],
        &["--select", "pinned-release"],
        &["--exclude", "a.py"],
    ] {
        let project = Project::new(&[
            ("a.py", UNFIXABLE),
            ("b.py", ""),
            ("requirements.txt", "mindspore==2.0.0\n"),
        ]);
        project
            .run(&[&TO[..], options].concat())
            .stdout_has("give `--from 2.0` to see all changes of behaviour");
        assert!(!project.path("msmigrate.toml").exists());
    }
}

#[test]
fn a_faulty_entry_is_an_error() {
    for entry in [
        "left = 1",
        "left = [\"tensor-max-axis\"]",
        "left = [{ rule = \"tensor-max-axis\", from = \"old\" }]",
    ] {
        let project = Project::new(&[("a.py", OLD), ("msmigrate.toml", entry)]);
        project.run(&TO).exits(2).stderr_has("msmigrate.toml:1");
    }
}

#[test]
fn a_pin_gets_the_release_that_was_asked_for() {
    for (asked, written) in [
        ("2.3.1", "2.3.1"),
        ("2.7.1.post1", "2.7.1.post1"),
        ("2.7", "2.7.2"),
        ("latest", "2.10.0"),
    ] {
        let project = Project::new(&[
            ("a.py", "import mindspore\n"),
            ("requirements.txt", "mindspore==2.0.0\n"),
        ]);
        project.run(&["--to", asked]).exits(0);
        assert_eq!(
            project.read("requirements.txt"),
            format!("mindspore=={written}\n")
        );
        project.run(&["--to", asked, "--check"]).exits(0);
    }
}

#[test]
fn the_summary_says_when_pins_reach_only_some_files() {
    let project = Project::new(&[
        ("a.py", OLD),
        ("docs/conf.py", ""),
        ("docs/requirements.txt", "mindspore>=2.4\n"),
    ]);
    project
        .run(&TO)
        .stdout_has("from docs/requirements.txt:1")
        .stdout_has("a.py is among those with none");
}
