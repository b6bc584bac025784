//! `msmigrate rules test --python`, on releases of a made-up library.
#![cfg(unix)]

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use crate::support::{Output, Project};

const MANIFEST: &str = "format = 1\nlibrary = \"toy\"\nseed = \"import toy; toy.state = 7\"\n";
const INDEX: &str = "format 1\nreleases 1.0.0 1.5.0 2.0.0\ntoy\t1.0.0..\tmodule\tpartial\n";
const OLD: &str = "__version__ = '1.0.0'\nprint('loading')\ndef old(x): return x / 3\n";
const MIDDLE: &str = "__version__ = '1.5.2'\ndef old(x): raise RuntimeError('broken in 1.5')\n";
const NEW: &str = "\
__version__ = '2.0.0.dev20250202'
def new(x): return x * 0.3333333333
def rounded(x): return round(x / 3, 3)
def listed(x): return [x / 3]
";

/// An interpreter is a script that gives python3 one of the releases.
fn project(rules: &[String]) -> Project {
    let rules = format!("format = 1\n{}", rules.concat());
    let project = Project::new(&[
        ("pack/pack.toml", MANIFEST),
        ("pack/index.txt", INDEX),
        ("pack/toy.toml", &rules),
    ]);
    for (name, source) in [
        ("old", OLD),
        ("middle", MIDDLE),
        ("new", NEW),
        ("bare", "import missing_part"),
    ] {
        project.write(format!("{name}/toy.py"), source);
        let script = format!("{name}/python");
        project.write(
            &script,
            format!("#!/bin/sh\nPYTHONPATH=\"$PWD/{name}\" exec python3 \"$@\"\n"),
        );
        fs::set_permissions(project.path(script), Permissions::from_mode(0o755)).unwrap();
    }
    project
}

fn rule(id: &str, keys: &str, example_keys: &str) -> String {
    format!(
        "[[rule]]\nid = '{id}'\nsummary = 's'\nadvice = 'a'\napi = 'toy.old'\nremoved = '2.0'\n{keys}\n\
         [[rule.example]]\nbefore = \"import toy\\ny = toy.old(1)\\n\"\n{example_keys}\n"
    )
}

fn renaming(id: &str, to: &str, example_keys: &str) -> String {
    rule(
        id,
        &format!("rename = 'toy.{to}'"),
        &format!("after = \"import toy\\ny = toy.{to}(1)\\n\"\n{example_keys}"),
    )
}

fn test(project: &Project, arguments: &[&str]) -> Output {
    project.run(&[&["rules", "test", "pack"], arguments].concat())
}

fn prove(project: &Project, arguments: &[&str]) -> Output {
    test(
        project,
        &[
            &["--python", "1.0=old/python", "--python", "2.0=new/python"],
            arguments,
        ]
        .concat(),
    )
}

#[test]
fn a_fix_passes_only_if_it_keeps_the_result() {
    let project = project(&[
        renaming(
            "same",
            "new",
            "result = '{\"y\": (y, None, \"天\", float(\"nan\"))}'",
        ),
        renaming("other-value", "rounded", "result = '[0, y]'"),
        renaming("other-type", "listed", "result = 'y'"),
        renaming(
            "other-length",
            "new",
            "result = 'toy.__version__.split(\".\")'",
        ),
        renaming("raises", "absent", "result = 'y'"),
        renaming("opaque", "new", "result = 'object()'"),
    ]);
    test(&project, &[]).exits(0);
    prove(&project, &[])
        .exits(1)
        .stdout_has("failed: other-value\n    example 1: `after` on 2.0.0 differs from `before` on 1.0.0:\n")
        .stdout_has("result[1] was 0.3333333333333333, and is now 0.333\n")
        .stdout_has("result was float, and is now list\n")
        .stdout_has("the length of result was 3, and is now 4\n")
        .stdout_has("`after` fails on 2.0.0:\n    AttributeError")
        .stdout_has("at: y = toy.absent(1)\n")
        .stdout_has("cannot be compared")
        .stdout_has("1 passed, 5 failed\n");
    prove(&project, &["--select", "same"])
        .exits(0)
        .stdout_has("1 passed, 0 failed\n");
    prove(&project, &["--select", "other-*"])
        .exits(1)
        .stdout_has("0 passed, 3 failed\n");
    prove(&project, &["--select", "sane"])
        .exits(2)
        .stderr_has("`sane` selects none");
}

#[test]
fn examples_are_seeded_files_that_do_not_meet() {
    let given = "given = '''\nimport inspect, os, random, toy\nassert toy.state == 7 and not os.path.exists('mark')\n\
                 toy.state = 8\nopen('mark', 'w').close()\ndef f(): pass\n'''\n\
                 result = 'random.random(), inspect.getsource(f)'";
    let project = project(&["a", "b", "c"].map(|id| renaming(id, "new", given)));
    prove(&project, &[])
        .exits(0)
        .stdout_has("3 ran on real releases and 0 did not");
    assert!(!project.path("mark").exists());
}

#[test]
fn an_example_that_hangs_or_dies_fails_alone() {
    let project = project(&[
        renaming(
            "hangs",
            "new",
            "given = 'import time; time.sleep(600)'\nresult = 'y'",
        ),
        renaming(
            "dies",
            "new",
            "given = 'import os; os.write(2, b\"last words\"); os._exit(9)'\nresult = 'y'",
        ),
        renaming("same", "new", "result = 'y'"),
    ]);
    prove(&project, &["--select", "hangs", "--timeout", "1"])
        .exits(1)
        .stdout_has("did not end within 1 s");
    prove(&project, &["--select", "dies,same"])
        .exits(1)
        .stdout_has("ended with code 9\n    last words")
        .stdout_has("1 passed, 1 failed");
}

#[test]
fn a_safe_fix_is_run_or_says_why_not() {
    let with = |id, keys| renaming(id, "new", "").replace("rename =", &format!("{keys}\nrename ="));
    let project = project(&[
        with("silent", ""),
        with("excused", "not_run = 'it needs a greenhouse'"),
        with("risky", "safety = 'unsafe'\nrisk = 'r'"),
        renaming("run", "new", "result = 'y'"),
    ]);
    test(&project, &[]).exits(0);
    prove(&project, &[])
        .exits(1)
        .stdout_has("failed: silent\n    the fix is safe")
        .stdout_has("3 passed, 1 failed");
    let explain = |id| {
        project
            .run(&["rules", "explain", id, "--rules", "pack"])
            .exits(0)
    };
    explain("excused").stdout_has("Proof:   only read from source: it needs a greenhouse\n");
    explain("run")
        .stdout_has("Proof:   can be run")
        .stdout_has("Compared:\n    y\n");
}

#[test]
fn advice_on_a_removed_name_must_show_a_change() {
    let project = project(&[
        rule("gone", "", "result = 'y'"),
        rule(
            "still-there",
            "",
            "given = 'import toy; toy.old = abs'\nresult = 'y'",
        ),
        rule("not-only-deprecated", "", "result = 'y'").replace("removed =", "deprecated ="),
    ]);
    prove(&project, &[])
        .exits(1)
        .stdout_has("failed: still-there\n    example 1: `before` gives the same")
        .stdout_has("failed: not-only-deprecated\n    example 1: the impact is `deprecated`, but `before` fails")
        .stdout_has("1 passed, 2 failed");
}

#[test]
fn the_impact_is_what_the_old_code_does_on_the_newest_release() {
    let stays =
        "given = 'import toy; toy.old = getattr(toy, \"old\", None) or toy.new'\nresult = 'y'";
    let differs = stays.replace("toy.new", "toy.rounded");
    let dated = |id, key: &str, keys: &str| renaming(id, "new", keys).replace("removed =", key);
    let project = project(&[
        dated("true-warning", "deprecated =", stays),
        dated("true-change", "changed =", &differs),
        dated("true-removal", "removed =", "result = 'y'"),
        dated("warning-that-differs", "deprecated =", &differs),
        dated("change-that-raises", "changed =", "result = 'y'"),
        dated("change-that-is-none", "changed =", stays),
        dated("removal-that-runs", "removed =", &differs),
    ]);
    prove(&project, &[])
        .exits(1)
        .stdout_has("warning-that-differs\n    example 1: the impact is `deprecated`, but `before` runs on 2.0.0")
        .stdout_has("change-that-raises\n    example 1: the impact is `behaviour`, but `before` fails on 2.0.0")
        .stdout_has("change-that-is-none\n    example 1: the impact is `behaviour`, but `before` gives the same")
        .stdout_has("removal-that-runs\n    example 1: the impact is `breaks`, but `before` runs on 2.0.0")
        .stdout_has("3 passed, 4 failed");
}

#[test]
fn the_old_form_runs_on_the_newest_release_that_it_works_on() {
    let project = project(&[renaming("same", "new", "result = 'y'")]);
    let (middle, new) = ("--python=1.5=middle/python", "--python=2.0=new/python");
    prove(&project, &[middle]).exits(0);
    test(&project, &[middle, new])
        .exits(1)
        .stdout_has("`before` fails on 1.5.2:\n    RuntimeError: broken in 1.5");
    test(&project, &[new])
        .exits(1)
        .stdout_has("none of the releases in --python has the old form");
    test(&project, &["--python=1.0=old/python"])
        .exits(1)
        .stdout_has("no release from 2.0 on");
}

#[test]
fn an_interpreter_must_have_the_release_claimed() {
    let project = project(&[renaming("same", "new", "result = 'y'")]);
    test(&project, &["--python=2.0=old/python"])
        .exits(2)
        .stderr_has("`old/python` has toy 1.0.0, not 2.0");
    test(&project, &["--python=1.5.0=middle/python"])
        .exits(2)
        .stderr_has("has toy 1.5.2, not 1.5.0");
    test(&project, &["--python=2.0=bare/python"])
        .exits(2)
        .stderr_has("No module named 'missing_part'");
    test(&project, &["--python=2.0=nowhere/python"])
        .exits(2)
        .stderr_has("cannot start `nowhere/python`");
    test(&project, &["--python=new/python"])
        .exits(2)
        .stderr_has("2.5=venv/bin/python");
}

#[test]
fn a_fix_that_is_taken_to_hold_on_an_older_release_is_run_there() {
    let dated =
        renaming("dated", "new", "result = 'y'").replace("rename =", "fix_since = '2.0'\nrename =");
    let project = project(&[renaming("undated", "new", "result = 'y'"), dated]);
    prove(&project, &[]).exits(0);
    prove(&project, &["--compatible-with", "1.0"])
        .exits(1)
        .stdout_has("failed: undated\n    example 1: the fix does not hold on 1.0.0")
        .stdout_has("1 passed, 1 failed\n");
    prove(&project, &["--compatible-with", "1.5"])
        .exits(2)
        .stderr_has("no interpreter is given for 1.5");
}
