//! Jupyter notebooks.

use serde_json::{Value, json};

use crate::support::Project;

const IMPORT: &str = "import mindspore as ms";
const OLD: &str = "ms.set_context(device_target='CPU')";
const NEW: &str = "ms.set_device('CPU')";
const LEFT: &str = "ms.set_context(check_bprop=True)";

/// A Markdown cell, and then these code cells.
fn stored(cells: &[&str]) -> Value {
    let code = |source: &&str| {
        let lines: Vec<&str> = source.split_inclusive('\n').collect();
        json!({ "cell_type": "code", "execution_count": null, "metadata": {}, "outputs": [], "source": lines })
    };
    let title = json!({ "cell_type": "markdown", "metadata": {}, "source": [OLD] });
    let cells = Value::from_iter([title].into_iter().chain(cells.iter().map(code)));
    json!({ "cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4 })
}

fn notebook(cells: &[&str]) -> String {
    format!("{:#}\n", stored(cells))
}

/// Requires the result, and returns each finding that is left as `cell:line:column cause`.
#[track_caller]
fn migrates(before: &[&str], after: &[&str]) -> Vec<String> {
    let project = Project::new(&[("a.ipynb", notebook(before))]);
    let result = project.migrate(&["--format", "json"]).json();
    assert_eq!(project.read("a.ipynb"), notebook(after), "{result:#}");
    let left = result["findings"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|it| it["status"] != "fixed");
    left.map(|it| {
        format!(
            "{}:{}:{} {}",
            it["cell"],
            it["line"],
            it["column"],
            it["cause"].as_str().unwrap()
        )
    })
    .collect()
}

#[test]
fn only_the_changed_lines_differ_however_it_was_saved() {
    let saved = |code: &str| {
        let source = format!("# 设备 😀 <\n{code}  # 设备 😀 <");
        let plain = notebook(&[IMPORT, &source]);
        let mut one_string = stored(&[IMPORT, ""]);
        one_string["cells"][2]["source"] = source.as_str().into();
        [
            plain
                .replace('设', "\\u8BBE")
                .replace('😀', "\\ud83d\\ude00")
                .replace('<', "\\u003c"),
            format!("\u{FEFF}{}", plain.replace('\n', "\r\n")),
            plain.replace("  \"", "\t\""),
            notebook(&[IMPORT, &source.replace('\n', "\r\n")]),
            stored(&[IMPORT, &source]).to_string(),
            one_string.to_string(),
            plain,
        ]
    };
    for (before, after) in saved(OLD).iter().zip(saved(NEW)) {
        let project = Project::new(&[("a.ipynb", before)]);
        project.write(
            "../fix.patch",
            project.migrate(&["--dry-run"]).exits(0).stdout_bytes,
        );
        project.migrate(&[]).exits(0);
        assert_eq!(project.read("a.ipynb"), after);
        project.run(&["undo"]).exits(0);
        assert_eq!(&project.read("a.ipynb"), before);
        project.git(".", &["apply", "../fix.patch"]);
        assert_eq!(project.read("a.ipynb"), after);
    }
}

#[test]
fn lines_come_and_go_within_their_cells() {
    let before = [
        "from mindspore import context",
        "context.set_context(mode=0, device_target='CPU')",
    ];
    let after = [
        "import mindspore as ms\nfrom mindspore import context",
        "ms.set_device('CPU')\ncontext.set_context(mode=0)",
    ];
    assert!(migrates(&before, &after).is_empty());
    let idle = "ms.set_context(save_graphs=False)";
    let before = [
        IMPORT,
        idle,
        &format!("x = 1\n{idle}"),
        &format!("%%time\n{idle}"),
        "ms.Tensor(1)",
    ];
    assert!(
        migrates(
            &before,
            &[IMPORT, "", "x = 1", "%%time\npass", "ms.Tensor(1)"]
        )
        .is_empty()
    );
    let id = "ms.set_context(device_id=3)";
    assert_eq!(
        migrates(&[IMPORT, OLD, id], &[IMPORT, NEW, id]),
        ["4:1:16 no-call-to-join"]
    );
}

#[test]
fn magics_are_kept_and_the_python_in_them_is_migrated() {
    let magics = "%matplotlib inline\n!echo it's \\\n  (\nfiles = !ls\nms.nn?\nif files:\n    !ls\nawait f()\ny = (1\n% 2)";
    let foreign = format!("%%writefile b.py\n{OLD}");
    for shape in [
        "@",
        "%%time\n@",
        "\n%%capture out\n@",
        "%time @",
        "%timeit -n 1 -r 2 @",
        "  x = 1\n  @",
    ] {
        let [old, new] = [OLD, NEW].map(|code| shape.replace('@', code));
        let left = migrates(
            &[IMPORT, magics, "pip list", &foreign, &old],
            &[IMPORT, magics, "pip list", &foreign, &new],
        );
        assert!(left.is_empty(), "{shape}: {left:?}");
    }
    let timed = [IMPORT, &format!("x = %time {LEFT}")];
    assert!(migrates(&timed, &timed)[0].starts_with("3:1:26 "));
}

#[test]
fn an_import_that_a_magic_uses_stays() {
    let [import, shell] = ["from mindspore import set_context", "!echo {set_context}"];
    let after = [
        "from mindspore import set_context, set_device",
        "set_device('CPU')",
        shell,
    ];
    migrates(&[import, "set_context(device_target='CPU')", shell], &after);
}

#[test]
fn a_broken_cell_is_reported_and_holds_up_only_what_it_may_set() {
    let broken = "x = 1\nms.Tensor(1 2)";
    assert_eq!(
        migrates(&[IMPORT, broken, OLD], &[IMPORT, broken, NEW]),
        ["3:2:1 syntax-error"]
    );
    let cells = [IMPORT, OLD, "ms.set_context(device_target=<yours>)"];
    assert_eq!(
        migrates(&cells, &cells),
        ["3:1:16 unknown-write", "4:1:1 syntax-error"]
    );
}

#[test]
fn a_setting_that_cannot_be_repeated_stays() {
    let cells = [IMPORT, "ms.set_context(deterministic='ON')"];
    assert_eq!(migrates(&cells, &cells), ["3:1:16 set-twice"]);
}

#[test]
fn run_and_env_bear_on_settings() {
    let script = format!("{IMPORT}\nif __name__ == '__main__':\n    {OLD}\n");
    let project = Project::new(&[
        ("train.py", script),
        ("a.ipynb", notebook(&["%run train.py --fast"])),
    ]);
    let before = project.snapshot();
    project
        .migrate(&["--format", "concise"])
        .exits(1)
        .stdout_has("same process, at a.ipynb:cell 2:1");
    assert_eq!(project.snapshot(), before);

    let [imports, id] = [
        "import os\nimport mindspore as ms",
        "ms.set_context(device_id=int(os.getenv('DEVICE_ID', '0')))",
    ];
    assert!(migrates(&[imports, id], &["", ""]).is_empty());
    let cells = [imports, "%env DEVICE_ID=3", id];
    assert_eq!(migrates(&cells, &cells).len(), 1);
}

#[test]
fn it_imports_modules_and_is_not_one() {
    let cells = |code| notebook(&["from setup_device import ms", code]);
    let project = Project::new(&[
        ("setup_device.ipynb", cells(OLD)),
        ("setup_device.py", IMPORT.into()),
    ]);
    project.write("main.py", format!("from setup_device import ms\n{LEFT}\n"));
    project
        .migrate(&["--format", "concise"])
        .exits(1)
        .stdout_has("main.py:2:16");
    assert!(
        project
            .read("setup_device.ipynb")
            .contains(".set_device('CPU')")
    );
}

#[test]
fn checkpoints_and_other_kernels_are_skipped() {
    let mut julia = stored(&[IMPORT, OLD]);
    julia["metadata"] = json!({ "kernelspec": { "language": "julia" } });
    let project = Project::new(&[
        (".ipynb_checkpoints/a.ipynb", notebook(&[IMPORT, OLD])),
        ("b.ipynb", julia.to_string()),
    ]);
    project.migrate(&["--check"]).exits(0);
}

#[test]
fn what_is_no_notebook_of_today_is_reported() {
    let whole = notebook(&[IMPORT, OLD]);
    let old = json!({ "nbformat": 3, "worksheets": [{ "cells": [{ "input": IMPORT }] }] });
    let project = Project::new(&[
        ("cut.ipynb", &whole[..whole.len() - 9]),
        ("OLD.IPYNB", &old.to_string()),
        ("typo.ipynb", &whole.replace("\"code\"", "\"Code\"")),
    ]);
    project
        .migrate(&[])
        .exits(1)
        .stdout_has("not valid JSON")
        .stdout_has("nbformat 3")
        .stdout_has("has the unknown type `Code`");
}

#[test]
fn every_format_names_the_cell() {
    let text = notebook(&[IMPORT, &format!("!ls\n{OLD}\n%time {LEFT}")]);
    let line = text.lines().position(|line| line.contains(LEFT)).unwrap() + 1;
    let project = Project::new(&[("a.ipynb", text)]);
    let check = |format| {
        project
            .migrate(&["--check", "--format", format, "--report", "page.html"])
            .exits(1)
    };
    check("text")
        .stdout_has("a.ipynb:cell 3:3:22")
        .stdout_has(&format!("3 | %time {LEFT}"));
    check("concise").stdout_has("a.ipynb:cell 3:3:22: check-bprop");
    check("github")
        .stdout_has(&format!("file=a.ipynb,line={line},"))
        .stdout_has("::a.ipynb:cell 3:3:22");
    let results = &check("sarif").json()["runs"][0]["results"];
    assert_eq!(
        results[1]["locations"][0]["physicalLocation"]["region"],
        json!({ "startLine": line })
    );
    assert_eq!(
        (&results[1]["properties"]["cell"], &results[0]["fixes"]),
        (&json!(3), &Value::Null)
    );
    let page = project.read("page.html");
    assert!(
        page.contains(r#">cell 3</div><div data-o="1" data-n="1">!ls</div>"#)
            && !page.contains("__msmigrate")
    );
}

#[cfg(unix)]
#[test]
fn a_question_shows_the_cell() {
    let project = Project::new(&[("a.ipynb", notebook(&[IMPORT, &format!("%time {OLD}")]))]);
    let driver = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/terminal.py");
    project
        .python(&[
            driver,
            "y",
            env!("CARGO_BIN_EXE_msmigrate"),
            "--interactive",
            "--from",
            "2.4",
            "--to",
            "2.5",
        ])
        .stdout_has("a.ipynb:cell 3")
        .stdout_has(&format!("+%time {NEW}"));
    assert_eq!(
        project.read("a.ipynb"),
        notebook(&[IMPORT, &format!("%time {NEW}")])
    );
}
