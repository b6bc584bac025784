//! Python outside `*.py`: scripts, stubs, the files that a notebook writes, and the code blocks of documents.

use serde_json::{Value, json};

use crate::support::{FIXABLE, FIXED, LEFT, Project};

const FAR: [&str; 5] = ["--from", "2.0", "--to", "2.10", "--include-docs"];

/// Requires the result, also of the patch, and returns each finding that is left as `line:column cause`.
#[track_caller]
fn migrates(name: &str, before: &str, after: &str) -> Vec<String> {
    let project = Project::new(&[(name, before)]);
    project.write(
        "../fix.patch",
        project
            .run(&[&FAR[..], &["--dry-run"]].concat())
            .stdout_bytes,
    );
    let result = project
        .run(&[&FAR[..], &["--format", "json"]].concat())
        .json();
    assert_eq!(project.read(name), after, "{result:#}");
    project.run(&FAR);
    assert_eq!(project.read(name), after);
    if before != after {
        project.run(&["undo"]).exits(0);
        assert_eq!(project.read(name), before);
        project.git(".", &["apply", "../fix.patch"]);
        assert_eq!(project.read(name), after);
    }
    let left = result["findings"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|it| it["status"] != "fixed");
    left.map(|it| {
        format!(
            "{}:{} {}",
            it["line"],
            it["column"],
            it["cause"].as_str().unwrap()
        )
    })
    .collect()
}

fn notebook(sources: &[&str]) -> String {
    let cells: Vec<Value> = sources
        .iter()
        .map(|source| json!({ "cell_type": "code", "source": source }))
        .collect();
    json!({ "cells": cells, "nbformat": 4 }).to_string()
}

#[test]
fn scripts_and_stubs_are_found() {
    let files = [
        ("bin/train", "#!/usr/bin/env python3\n", FIXED),
        ("run", "#!/usr/bin/env -S uv run --script\n", FIXED),
        ("gui.pyw", "", FIXED),
        ("api.pyi", "", FIXED),
        ("launch", "#!/bin/sh\n# python\n", FIXABLE),
        ("NOTES", "", FIXABLE),
    ];
    for (name, head, after) in files {
        assert!(migrates(name, &format!("{head}{FIXABLE}"), &format!("{head}{after}")).is_empty());
    }
}

#[test]
fn neither_a_script_nor_a_stub_is_imported() {
    let project = Project::new(&[
        ("kit", "#!/usr/bin/python\n"),
        ("kit.py", "import mindspore as ms\nms.ops.ones(1) + 1\n"),
        ("kit.pyi", ""),
        ("main.py", &format!("import kit\n{FIXABLE}")),
    ]);
    project.migrate(&[]).exits(1).stdout_has("kit.py:2");
}

#[test]
fn a_written_file_is_migrated() {
    let cells = |name: &str| {
        let first = format!("%%writefile net.py\nfrom mindspore import {name}\n\n");
        notebook(&[
            &first,
            "import net",
            &format!("%%writefile -a net.py\n@{name}\ndef double(x):\n    return 2 * x"),
        ])
    };
    assert!(migrates("a.ipynb", &cells("ms_function"), &cells("jit")).is_empty());
}

#[test]
fn a_written_file_and_its_copy_on_disk_are_both_migrated() {
    let cells = |code: &str| {
        notebook(&[
            &format!("%%writefile a.py\n{code}"),
            &format!("%%writefile ./a.py\n{code}"),
        ])
    };
    let project = Project::new(&[("a.ipynb", &*cells(FIXABLE)), ("a.py", FIXABLE)]);
    project.migrate(&[]).exits(0);
    assert_eq!(
        [project.read("a.ipynb"), project.read("a.py")],
        [cells(FIXED), FIXED.into()]
    );
}

#[test]
fn a_written_module_is_judged_with_the_notebook_that_imports_it() {
    let kernel = "import mindspore as ms\nms.ops.ones(1) + 1\nimport net";
    let text = notebook(&[&format!("%%writefile net.py\n{FIXABLE}"), kernel]);
    let project = Project::new(&[("a.ipynb", &text)]);
    project
        .migrate(&["--format", "concise"])
        .exits(1)
        .stdout_has("a.ipynb:cell 1:3:");
    assert_eq!(project.read("a.ipynb"), text);
}

#[test]
fn documents_need_the_option_or_their_name() {
    let text = |code: &str| format!("```python\n{code}```\n");
    let project = Project::new(&[("README.md", text(FIXABLE))]);
    project.migrate(&[]).exits(0);
    assert_eq!(project.read("README.md"), text(FIXABLE));
    project.migrate(&["README.md"]).exits(0);
    assert_eq!(project.read("README.md"), text(FIXED));
}

#[test]
fn only_the_code_of_a_document_changes() {
    let layouts = [
        (
            "a.md",
            "用 `ms.ms_function`。\n\n```python\nf = ms.@(g)  # 编译\n```\n\n```sh\nms.ms_function\n```\n",
        ),
        (
            "a.md",
            "1. Step\n\n   ~~~ {.py}\n   x = 1\n\n   f = ms.@(g)\n   ~~~\n\n> ```py\n> ms.@(g)\n> ```",
        ),
        (
            "a.md",
            "```\n>>> f = ms.@(\n...     g)\n>>> f\n<ms.ms_function>\n```\n\n    ms.ms_function(g)\n",
        ),
        ("a.md", "```{code-cell} ipython3\n!ls\n%time ms.@(g)\n```\n"),
        (
            "a.rst",
            "ms.ms_function\n\n.. code-block:: python\n   :linenos:\n\n   f = ms.@(g)\n\nms.ms_function\n",
        ),
        (
            "a.rst",
            "So::\n\n  ms.@(g)\n\n>>> ms.@(g)\nms.ms_function\n\n.. code:: sh\n\n   ms.ms_function\n",
        ),
        (
            "a.rst",
            ".. note::\n\n   ms.ms_function\n\n   .. code:: ipython\n\n      In [1]: ms.@(g)\n      Out[1]: 1",
        ),
    ];
    for (name, text) in layouts {
        for text in [
            text.to_owned(),
            text.replace('\n', "\r"),
            format!("\u{feff}{}", text.replace('\n', "\r\n")),
        ] {
            assert!(
                migrates(
                    name,
                    &text.replace('@', "ms_function"),
                    &text.replace('@', "jit")
                )
                .is_empty()
            );
        }
    }
}

#[test]
fn new_lines_get_the_margin_and_the_prompt() {
    let old = "ms.set_context(mode=0, device_target='CPU')";
    for (head, prefix) in [
        ("> ```py\n", "> "),
        ("- a\n  ```\n", "  >>> "),
        ("```\n", "In [12]: "),
    ] {
        let after = format!("{head}{prefix}ms.set_device('CPU')\n{prefix}ms.set_context(mode=0)\n");
        assert!(migrates("a.md", &format!("{head}{prefix}{old}\n"), &after).is_empty());
    }
}

#[test]
fn each_block_keeps_its_own_imports() {
    let block = "```python\nfrom mindspore import @\n\nf = @(g)\n```\n\n";
    let text = format!("{block}{block}```python\nh = @(f)\n```\n");
    migrates(
        "a.md",
        &text.replace('@', "ms_function"),
        &text.replace('@', "jit"),
    );
}

#[test]
fn findings_and_reasons_name_the_lines_of_the_document() {
    let text =
        format!("# Title\n\n```python\nms.ops.ones(1) + 1\n```\n\n```python\n{FIXABLE}```\n");
    let project = Project::new(&[(
        "a.md",
        text.replacen("ms.ops", "import mindspore as ms; ms.ops", 1),
    )]);
    let result = project
        .migrate(&["--include-docs", "--format", "concise"])
        .exits(1);
    result.stdout_has("a.md:9:16:").stdout_has("a.md:4");
    let left = format!(
        "> ```py\n{}",
        LEFT.lines()
            .map(|line| format!("> {line}\n"))
            .collect::<String>()
    );
    assert!(migrates("a.md", &left, &left)[0].starts_with("3:18 "));
}

#[test]
fn an_invalid_block_is_reported_if_it_uses_the_library() {
    let text = "```python\npip3 install mindspore now\n```\n```python\nms.jit(<net>)\n```\n```python\nms.@(g)\n```\n";
    let left = migrates(
        "a.md",
        &text.replace('@', "ms_function"),
        &text.replace('@', "jit"),
    );
    assert_eq!(left, ["5:1 invalid-example"]);
}

#[test]
fn a_document_holds_up_no_fix_of_the_code() {
    let readme = "```python\nms.ops.ones(1) + 1\nimport train\n```\n";
    let project = Project::new(&[("README.md", readme), ("train.py", FIXABLE)]);
    project.migrate(&["--include-docs"]);
    assert_eq!(project.read("train.py"), FIXED);
}
