//! `--format sarif`. The check against the schema is scripts/check_sarif.py.

use serde_json::{Value, json};

use crate::support::{FIXABLE, LEFT, Project};
use crate::toy;

const CHECK: [&str; 3] = ["--format", "sarif", "--check"];

fn results(log: &Value) -> &[Value] {
    log["runs"][0]["results"].as_array().unwrap()
}

fn each<'a>(log: &'a Value, pointer: &str) -> Vec<&'a str> {
    results(log)
        .iter()
        .map(|result| result.pointer(pointer).unwrap().as_str().unwrap())
        .collect()
}

/// Applies a fix as a viewer does, by lines and code points that do not count a byte order mark.
fn apply(fix: &Value, file: &str) -> String {
    let text: Vec<char> = file.trim_start_matches('\u{feff}').chars().collect();
    let ends_line =
        |&at: &usize| text[at] == '\n' || (text[at] == '\r' && text.get(at + 1) != Some(&'\n'));
    let starts: Vec<usize> = [0]
        .into_iter()
        .chain((0..text.len()).filter(ends_line).map(|at| at + 1))
        .collect();
    let mut edited = text.clone();
    for replacement in fix["artifactChanges"][0]["replacements"]
        .as_array()
        .unwrap()
        .iter()
        .rev()
    {
        let index = |key: &str| replacement["deletedRegion"][key].as_u64().unwrap() as usize - 1;
        let deleted = starts[index("startLine")] + index("startColumn")
            ..starts[index("endLine")] + index("endColumn");
        edited.splice(
            deleted,
            replacement["insertedContent"]["text"]
                .as_str()
                .unwrap()
                .chars(),
        );
    }
    file.chars()
        .take_while(|&first| first == '\u{feff}')
        .chain(edited)
        .collect()
}

#[test]
fn a_real_run_lists_only_what_is_left() {
    let project = toy::project(&[
        ("a.py", "import toy\ntoy.old()\ntoy.gone()\n"),
        ("b.py", "import toy\ntoy.old()\n"),
    ]);
    let log = toy::migrate(&project, &["--format", "sarif"])
        .exits(1)
        .json();
    assert_eq!(each(&log, "/ruleId"), ["gone"]);
    assert!(results(&log)[0].get("fixes").is_none());
    assert!(
        results(
            &toy::migrate(&project, &["--format", "sarif", "b.py"])
                .exits(0)
                .json()
        )
        .is_empty()
    );
}

#[test]
fn a_fix_gives_the_text_of_a_real_run() {
    let source = "from mindspore import context  # 名😀\n\
        名 = '😀𠀀'; context.set_context(mode=0,\n    device_target='CPU',  # 设备😀\n    max_call_depth=2000)";
    for (mark, ending, last) in [
        ("", "\n", "\n"),
        ("", "\r\n", "\r\n"),
        ("", "\r", "\r"),
        ("\u{feff}", "\r\n", ""),
    ] {
        let before = format!("{mark}{}{last}", source.replace('\n', ending));
        let project = Project::new(&[("a.py", &before)]);
        let log = project.migrate(&CHECK).exits(1).json();
        project.migrate(&[]).exits(0);
        assert_eq!(results(&log).len(), 2);
        for result in results(&log) {
            assert_eq!(apply(&result["fixes"][0], &before), project.read("a.py"));
        }
    }
}

#[test]
fn a_large_fix_is_given_once() {
    let before = format!("import toy\ntoy.gone()\n{}", "toy.old()\n".repeat(200));
    let project = toy::project(&[("a.py", &before)]);
    let log = toy::migrate(&project, &CHECK).json();
    toy::migrate(&project, &[]);
    assert_eq!(
        results(&log)
            .iter()
            .filter(|result| result.get("fixes").is_some())
            .count(),
        1
    );
    assert_eq!(
        apply(&results(&log)[1]["fixes"][0], &before),
        project.read("a.py")
    );
}

#[test]
fn an_encoding_other_than_utf_8_is_named() {
    let gbk = [b"# coding: gbk\n# \xC3\xFB\n", FIXABLE.as_bytes()].concat();
    let log = Project::new(&[("a.py", &gbk[..]), ("b.py", FIXABLE.as_bytes())])
        .migrate(&CHECK)
        .json();
    let artifact =
        json!({ "location": { "uri": "a.py", "uriBaseId": "%SRCROOT%" }, "encoding": "GBK" });
    assert_eq!(log["runs"][0]["artifacts"], json!([artifact]));
}

#[test]
fn paths_are_uris() {
    const URI: &str = "/locations/0/physicalLocation/artifactLocation/uri";
    let project = Project::new(&[("my app/名#1%.py", LEFT), ("other/a.py", "")]);
    assert_eq!(
        each(&project.migrate(&CHECK).json(), URI),
        ["my%20app/%E5%90%8D%231%25.py"]
    );
    let outside = project
        .migrate_in("other", &["--format", "sarif", "../my app"])
        .json();
    let uri = each(&outside, URI)[0];
    assert!(
        uri.starts_with("file:///") && uri.ends_with("/work/my%20app/%E5%90%8D%231%25.py"),
        "{uri}"
    );
}

#[test]
fn text_is_neither_a_placeholder_nor_a_link() {
    let project = toy::project(&[("a.py", "import toy\ntoy.gone()\n")]);
    project.write(
        "pack/toy.toml",
        project
            .read("pack/toy.toml")
            .replace("Write your own.", "Use f[1](2) or {0}."),
    );
    let log = toy::migrate(&project, &CHECK).json();
    let escaped = r"Use f\[1\](2) or {{0}}.";
    assert!(each(&log, "/message/text")[0].ends_with(escaped), "{log}");
    assert_eq!(
        log["runs"][0]["tool"]["driver"]["rules"][0]["help"]["text"],
        escaped
    );
}

#[test]
fn an_error_is_a_notification() {
    let project = Project::new(&[("a.py", FIXABLE)]);
    project.make_read_only("a.py");
    let log = project.migrate(&["--format", "sarif"]).exits(2).json();
    let invocation = &log["runs"][0]["invocations"][0];
    assert_eq!(invocation["executionSuccessful"], false);
    assert!(
        invocation["toolExecutionNotifications"][0]["message"]["text"]
            .as_str()
            .unwrap()
            .contains("a.py")
    );
    assert_eq!(each(&log, "/properties/cause"), ["not-written"]);
}

#[test]
fn the_fixes_of_pins_documents_and_docstrings_give_the_text_of_a_real_run() {
    let docstring = "\"\"\"\n>>> from mindspore import context\n>>> context.set_context(max_call_depth=9)\n\"\"\"\n";
    let files = [
        ("requirements.txt", "mindspore==2.4.0\n".to_owned()),
        ("README.md", format!("Run:\n\n```python\n{FIXABLE}```\n")),
        (
            "a.py",
            format!(
                "{docstring}from mindspore import context\ncontext.set_context(device_target='CPU')\n"
            ),
        ),
    ];
    let project = Project::new(&files);
    let log = project
        .migrate(&["--format", "sarif", "--check", "--include-docs"])
        .exits(1)
        .json();
    project.migrate(&["--include-docs"]).exits(0);
    for (path, before) in files {
        let is_there = |result: &&Value| {
            result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == path
        };
        let result = results(&log).iter().find(is_there).expect(path);
        assert_eq!(apply(&result["fixes"][0], &before), project.read(path));
    }
}
