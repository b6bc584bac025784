//! What is too large or too deep is refused clearly, in 1 GB of address space.

use std::fs::File;

use crate::support::{FIXABLE, FIXED, Project};

const CAP: &str = "ulimit -v 1048576 && export RAYON_NUM_THREADS=64";

#[track_caller]
fn assert_refused(project: &Project, reason: &str) {
    project.write("ordinary.py", FIXABLE);
    project
        .migrate_after(CAP, &["--format", "concise"])
        .exits(1)
        .stdout_has("[unchecked]")
        .stdout_has(reason);
    assert_eq!(project.read("ordinary.py"), FIXED);
}

#[test]
fn a_huge_file_is_refused() {
    for (name, reason) in [
        ("huge.py", "limit of 64 MB"),
        ("huge.ipynb", "limit of 512 MB"),
    ] {
        let project = Project::new(&[(name, FIXABLE)]);
        File::options()
            .write(true)
            .open(project.path(name))
            .unwrap()
            .set_len(1 << 30)
            .unwrap();
        assert_refused(&project, reason);
    }
}

#[test]
fn too_many_tokens_are_refused_only_in_a_file_that_matters() {
    let table = format!("x = [{}]\n", "1,".repeat(500_000));
    assert_refused(
        &Project::new(&[("a.py", FIXABLE.to_owned() + &table)]),
        "limit of 1000000 tokens",
    );
    Project::new(&[("a.py", table)]).migrate(&[]).exits(0);
}

#[test]
fn deep_code_is_refused() {
    let many = |part: &str| part.repeat(100_000);
    let blocks: String = (0..1000)
        .map(|depth| " ".repeat(depth) + "if x:\n")
        .collect();
    for (code, reason) in [
        (
            many("(") + &many(")"),
            "brackets are nested more than 200 deep",
        ),
        (format!("ms{}", many(".b")), "more than 2000 levels deep"),
        (format!("1{}", many("+1")), "more than 2000 levels deep"),
        (many("a=") + "1", "more than 2000 levels deep"),
        (
            format!("import a{}", many(".b")),
            "more than 2000 levels deep",
        ),
        (
            blocks + &" ".repeat(1000) + "pass",
            "blocks are nested 100 deep",
        ),
    ] {
        assert_refused(
            &Project::new(&[("a.py", format!("{FIXABLE}{code}\n"))]),
            reason,
        );
    }
}

#[test]
fn deep_code_in_a_notebook_is_reported() {
    let source = format!("{FIXABLE}{}{}", "(".repeat(100_000), ")".repeat(100_000));
    let cell =
        serde_json::json!({"cell_type": "code", "metadata": {}, "outputs": [], "source": source});
    let notebook =
        serde_json::json!({"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": [cell]});
    assert_refused(
        &Project::new(&[("a.ipynb", notebook.to_string())]),
        "cell 1:3:1: syntax-error",
    );
}

#[test]
fn code_just_within_the_limits_is_migrated() {
    let code = format!(
        "x = {}1{}\ny = 1{}\n",
        "(".repeat(200),
        ")".repeat(200),
        "+1".repeat(1990)
    );
    let project = Project::new(&[("a.py", FIXABLE.to_owned() + &code)]);
    project.migrate_after(CAP, &[]).exits(0);
    assert_eq!(project.read("a.py"), FIXED.to_owned() + &code);
}

#[test]
fn an_entry_point_with_too_many_writes_keeps_its_settings() {
    let device = "import mindspore as ms\nms.set_context(device_target='CPU')\n";
    let calls = "    ms.set_device('CPU')\n".repeat(4000);
    let project = Project::new(&[
        ("a.py", format!("{device}if again:\n{calls}")),
        ("b.py", device.into()),
    ]);
    let arguments = ["--from", "2.4", "--to", "2.5", "--format", "concise"];
    project
        .run(&arguments)
        .exits(1)
        .stdout_has("a.py:2:16")
        .stdout_has("at too many places");
    assert!(
        project.read("a.py").starts_with(device) && project.read("b.py").contains("set_device")
    );
}
