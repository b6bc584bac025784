//! Each incompatible change in MindSpore's release notes is fixed or reported.

use serde::Deserialize;

use crate::support::Project;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct List {
    prelude: String,
    item: Vec<Item>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Item {
    release: String,
    change: String,
    #[serde(default)]
    code: String,
    rule: Option<String>,
    harmless: Option<String>,
}

#[test]
fn each_item_is_found_by_its_rule() {
    let list: List = toml::from_str(include_str!("release_notes.toml")).unwrap();
    let project = Project::new(&[("pyproject.toml", "")]);
    for (number, item) in list.item.iter().enumerate() {
        project.write(
            format!("item_{number}.py"),
            format!("{}{}\n", list.prelude, item.code),
        );
    }
    let report = project
        .run(&[
            "--from",
            "1.10",
            "--to",
            "2.10",
            "--dry-run",
            "--format",
            "json",
        ])
        .exits(1)
        .json();
    let findings = report["findings"].as_array().unwrap();
    let mut missed = Vec::new();
    for (number, item) in list.item.iter().enumerate() {
        assert_ne!(
            item.rule.is_some(),
            item.harmless.is_some(),
            "{}",
            item.change
        );
        let Some(rule) = &item.rule else { continue };
        let path = format!("item_{number}.py");
        if !findings
            .iter()
            .any(|finding| finding["path"] == *path && finding["rule"] == **rule)
        {
            missed.push(format!("{}: {} ({rule})", item.release, item.change));
        }
    }
    assert!(missed.is_empty(), "{missed:#?}");
}

#[test]
fn other_random_numbers_are_one_note_and_no_finding() {
    let project = Project::new(&[("main.py", "import mindspore as ms\nms.set_seed(1)\n")]);
    let notes = |from: &str, to: &str| {
        let report = project
            .run(&["--from", from, "--to", to, "--format", "json"])
            .exits(0)
            .json();
        report["notes"]
            .to_string()
            .matches("other random numbers")
            .count()
    };
    assert_eq!(
        [
            notes("2.0", "2.1"),
            notes("2.1", "2.2"),
            notes("2.0", "2.10"),
            notes("2.2", "2.10")
        ],
        [0, 1, 1, 0]
    );
}
