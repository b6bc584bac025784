//! One place that keeps many findings from being fixed.

use insta::assert_snapshot;
use serde_json::json;

use crate::snapshots::body;
use crate::support::{Output, Project};

const GARDEN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases/garden");
const SCRIPT: &str = "import garden\nimport util\ngarden.set_option(watering='ON')\nutil.show()\n";
const READS_BACK: &str = "import garden\n\ndef show():\n    print(garden.get_option('watering'))\n";

/// Five scripts whose setting `util.py` reads back, and a finding that has nothing to do with it.
fn project() -> Project {
    let project = Project::new(&[
        ("util.py", READS_BACK),
        ("other.py", "import garden\ngarden.prune(1, hard=True)\n"),
    ]);
    for number in 1..=5 {
        project.write(format!("run{number}.py"), SCRIPT);
    }
    project
}

fn migrate(project: &Project, arguments: &[&str]) -> Output {
    project.run(
        &[
            &["--rules", GARDEN, "--from", "1.0", "--to", "2.0"],
            arguments,
        ]
        .concat(),
    )
}

#[test]
fn text_leads_with_the_place_and_the_edit_there_unblocks_the_rest() {
    let project = project();
    assert_snapshot!("text", migrate(&project, &["--check"]).exits(1).stdout);
    project.write("util.py", "def show():\n    print('ON')\n");
    migrate(&project, &[]).stdout_has("Fixed 5 findings in 5 files");
}

#[test]
fn the_page_gives_the_reason_once_and_links_each_site_to_it() {
    let project = project();
    migrate(&project, &["--check", "--report", "r.html"]).exits(1);
    let page = body(&project.read("r.html"));
    let causes = &page[page.find("<section").unwrap()..page.find("</section>").unwrap()];
    assert_snapshot!("html", causes);
    assert_eq!(page.matches("reads it back").count(), 1, "{page}");
    assert!(
        page.contains("href=\"#cause-0\">util.py:4</a> holds it back"),
        "{page}"
    );
    assert!(
        (1..=5).all(|number| page.contains(&format!("run{number}.py:3:"))),
        "{page}"
    );
}

#[test]
fn the_other_formats_list_each_site_and_sarif_relates_it_to_the_place() {
    let project = project();
    let concise = migrate(&project, &["--check", "--format", "concise"]).stdout;
    assert_eq!(
        concise.matches("util.py:4 reads it back").count(),
        5,
        "{concise}"
    );
    let log = migrate(&project, &["--check", "--format", "sarif"]).json();
    let place = json!({
        "artifactLocation": { "uri": "util.py", "uriBaseId": "%SRCROOT%" },
        "region": { "startLine": 4 },
    });
    let results = log["runs"][0]["results"].as_array().unwrap();
    assert_eq!(
        results
            .iter()
            .filter(|result| result["relatedLocations"][0]["physicalLocation"] == place)
            .count(),
        5
    );
}

#[test]
fn sites_that_wait_for_another_site_have_its_cause() {
    let shared = "import garden\ngarden.set_option(bed=1); garden.sow(1)\n";
    let project = Project::new(&[(
        "setup_bed.py",
        "import garden\nrun(garden.set_option(bed=1))\n",
    )]);
    for number in 1..=3 {
        project.write(
            format!("run{number}.py"),
            format!("import setup_bed\n{shared}"),
        );
    }
    assert_snapshot!(
        "chain",
        migrate(&project, &["--check", "--select", "bed"])
            .exits(1)
            .stdout
    );
}

#[test]
fn the_place_is_quoted_from_the_file_as_a_real_run_leaves_it() {
    let project = project();
    project.write(
        "util.py",
        READS_BACK.replace(
            "garden\n",
            "garden\nfrom garden import sow, prune\nsow, prune\n",
        ),
    );
    let text = migrate(&project, &[]).exits(1).stdout;
    let line = project
        .read("util.py")
        .lines()
        .position(|line| line.contains("get_option"))
        .unwrap()
        + 1;
    assert!(project.read("util.py").contains("plant"));
    assert!(
        text.contains(&format!(
            "{line} |     print(garden.get_option('watering'))"
        )),
        "{text}"
    );
}

#[test]
fn a_place_in_a_document_or_in_a_written_cell_is_named_in_the_file_that_holds_it() {
    let (setting, read) = (
        "import garden\ngarden.set_option(watering='ON')",
        "garden.get_option('watering')",
    );
    let cell =
        json!({ "cell_type": "code", "source": format!("%%writefile run.py\n{setting}\n{read}") });
    let project = Project::new(&[
        (
            "README.md",
            format!("```python\n{setting}\n```\n\nThen:\n\n```python\n{read}\n```\n"),
        ),
        (
            "a.ipynb",
            serde_json::to_string_pretty(&json!({ "nbformat": 4, "cells": [cell] })).unwrap(),
        ),
    ]);
    migrate(
        &project,
        &["--check", "--include-docs", "--format", "concise"],
    )
    .stdout_has("README.md:9 reads it back")
    .stdout_has("a.ipynb:cell 1:4 reads it back");
    let log = migrate(
        &project,
        &["--check", "--include-docs", "--format", "sarif"],
    )
    .json();
    let results = log["runs"][0]["results"].as_array().unwrap().iter();
    let lines = results.filter_map(|result| {
        result.pointer("/relatedLocations/0/physicalLocation/region/startLine")
    });
    let in_json = project
        .read("a.ipynb")
        .lines()
        .position(|line| line.contains("get_option"))
        .unwrap()
        + 1;
    assert_eq!(lines.collect::<Vec<_>>(), [&json!(9), &json!(in_json)]);
}
