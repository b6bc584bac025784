//! What version 0.1.0 wrote or read still opens. The README beside the fixtures says how each was made.

use std::fs;

use serde_json::{Value, json};

use crate::support::{FIXABLE, FIXED, Project};

fn fixture(name: &str) -> Project {
    Project::copy_of(&format!("tests/cli/released/{name}"))
}

fn read_json(project: &Project, path: &str) -> Value {
    serde_json::from_slice(&project.bytes(path)).unwrap()
}

#[test]
fn an_undo_record_is_taken_back() {
    let project = fixture("undo");
    assert_eq!(project.read("app/train.py"), FIXED);
    project
        .run_in("app", &["undo"])
        .exits(0)
        .stdout_has("Restored 3 files");
    assert_eq!(project.read("app/train.py"), FIXABLE);
    assert_eq!(project.read("app/requirements.txt"), "mindspore==2.4.0\n");
    let chinese = format!("# coding: gbk\n# 训练\n{FIXABLE}").replace('\n', "\r\n");
    assert_eq!(
        project.bytes("app/模型.py"),
        *encoding_rs::GBK.encode(&chinese).0
    );
    assert!(!project.path("app/.msmigrate").exists());
}

#[test]
fn a_link_leads_to_its_undo_record() {
    let project = fixture("undo");
    project
        .run(&["undo"])
        .exits(0)
        .stdout_has("Restored 3 files");
    assert!(!project.path(".msmigrate").exists());
}

const BATCH: [&str; 8] = [
    "batch", "--from", "2.4", "--to", "2.5", "--out", "out", "list",
];

#[test]
fn a_batch_goes_on_in_its_folder_and_clears_what_left_the_list() {
    let project = fixture("batch");
    assert!(project.path("out/dropped.patch").exists());
    project.write("list", "kept\n");
    project.run(&BATCH).exits(1).stdout_has("1 needs a person");
    assert!(!project.path("out/dropped.patch").exists());
    assert!(!project.path("out/.msmigrate-batch/done/dropped").exists());
}

#[test]
fn a_stored_result_of_a_batch_is_recalled() {
    const STATE: &str = "out/.msmigrate-batch/done/kept";
    let (old, project) = (fixture("batch"), fixture("batch"));
    project.write("kept/a.py", "import mindspore\n");
    project.run(&BATCH).exits(0).stdout_has("1 clean");

    // The digest of the inputs covers the program itself, so the old state needs today's to be believed.
    let mut state = read_json(&old, STATE);
    state["inputs"] = read_json(&project, STATE)["inputs"].take();
    project.write(STATE, state.to_string());
    for result in ["out/kept.patch", "out/kept.json"] {
        fs::copy(old.path(result), project.path(result)).unwrap();
    }
    project.run(&BATCH).exits(1);
    let (summary, expected) = (
        read_json(&project, "out/summary.json"),
        read_json(&old, "out/summary.json"),
    );
    assert_eq!(
        [&summary["totals"], &summary["causes"]],
        [&expected["totals"], &expected["causes"]]
    );
}

#[test]
fn a_configuration_with_every_key_and_its_packs_give_the_same_run() {
    let project = fixture("configured");
    let result = project
        .run(&["--check", "--format", "json"])
        .exits(1)
        .json();
    let essence = |result: &Value| {
        let findings = result["findings"].as_array().unwrap().iter();
        let findings = findings.map(|it| {
            json!([
                it["path"],
                it["line"],
                it["rule"],
                it["impact"],
                it["status"]
            ])
        });
        json!([
            result["from"],
            result["to"],
            result["changed_files"],
            findings.collect::<Value>()
        ])
    };
    assert_eq!(
        essence(&result),
        essence(&read_json(&project, "result.json"))
    );
    assert_eq!(
        project.run(&["--dry-run"]).stdout,
        project.read("result.patch")
    );
}

#[test]
fn the_examples_of_a_written_and_a_mined_pack_hold() {
    fixture("configured")
        .run(&["rules", "test", "garden"])
        .exits(0);
    let mined = fixture("mined");
    mined.run(&["rules", "test", "pack"]).exits(0);
    mined.write(
        "a.py",
        "import pond\npond.fill(1, litres=2)\npond.drain(1)\n",
    );
    let options = [
        "--rules",
        "pack",
        "--from",
        "1.0",
        "--to",
        "1.1",
        "--unsafe-fixes",
    ];
    mined.run(&options).exits(0);
    assert_eq!(
        mined.read("a.py"),
        "import pond\npond.fill(1, volume=2)\npond.empty(1)\n"
    );
}
