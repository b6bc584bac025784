//! `--recording`: which fixes a run settles, and how long it is trusted.

use super::{TRAIN, project, record, verify};
use crate::support::{Output, Project};
use crate::toy;

const MANIFEST: &str = r#"format = 1
library = "toy"
name = "Toy"

[[class]]
name = "toy.Tensor"
array = true
dtypes = { integer = ["int64"], floating = ["float64"] }
"#;

const INDEX: &str = "format 1
releases 1.0.0 2.0.0
toy\t1.0.0..\tmodule\tpartial
toy.Cell\t1.0.0..\tclass\tpartial\t()
toy.Tensor\t1.0.0..\tclass\tpartial\t(numbers, dtype='float64')
toy.Tensor.copy\t1.0.0..\tfunction\t-\t()
";

const RULES: &str = r#"format = 1

[[rule]]
id = "division"
summary = "`/` no longer rounds integers down"
advice = "Call `toy.floor_div`."
api = "toy.Tensor"
changed = "2.0"
match = "$a / $b"
when = { a = "toy.Tensor[integer]", b = "int" }
replace = "toy.floor_div($a, $b)"
example = [{ before = "import toy\n", after = "import toy\n\n" }]

[[rule]]
id = "copy"
summary = "`copy` no longer copies"
advice = "Make a new tensor."
api = "toy.Tensor.copy"
changed = "2.0"
replace = "toy.clone($self)"
example = [{ before = "import toy\n", after = "import toy\n\n" }]

[[rule]]
id = "factor"
summary = "`*` needs floats"
advice = "Convert the factor."
api = "toy.Tensor"
changed = "2.0"
match = "$a * $b"
when = { a = "toy.Tensor", b = "toy.Tensor[integer]" }
convert = { b = "$b.double()" }
example = [{ before = "import toy\n", after = "import toy\n\n" }]
"#;

/// Calls functions of `lib.py` so that no source text shows with what.
const MAIN: &str = "import sys, toy, lib
values = {'int': toy.Tensor([4], 'int64'), 'float': toy.Tensor([4.0]), 'list': [4], 'number': 4}
for call in sys.argv[1:]:
    name, value = call.split(':')
    vars(lib)[name](eval('values[value]'))
";

fn with_rules() -> Project {
    let project = project();
    project.write("pack/pack.toml", MANIFEST);
    project.write("pack/index.txt", INDEX);
    project.write("pack/sites.toml", RULES);
    project
}

fn recorded(lib: &str, calls: &[&str]) -> Project {
    let project = with_rules();
    project.write("main.py", MAIN);
    project.write("lib.py", lib);
    record(&project, &[], &[&["python3", "main.py"], calls].concat()).exits(0);
    project
}

fn migrate(project: &Project, options: &[&str]) -> Output {
    toy::migrate(
        project,
        &[&["--recording", "run.rec", "lib.py"], options].concat(),
    )
}

#[test]
fn a_division_is_traced_then_repaired_and_then_the_same() {
    let project = with_rules();
    project.write(
        "train.py",
        project
            .read("train.py")
            .replace("net(x, index)", "eval('net')(x, index)"),
    );
    record(&project, &[], TRAIN).exits(0);
    toy::migrate(&project, &["--ignore", "copy"]).exits(0);
    verify(&project, "division", &[], TRAIN)
        .exits(1)
        .stdout_has("model.py:6: [division]")
        .stdout_has("--recording");
    toy::migrate(&project, &["--ignore", "copy", "--recording", "run.rec"])
        .exits(0)
        .stdout_has("sites in 2 files");
    assert!(
        project
            .read("model.py")
            .contains("half = toy.floor_div(index, 2)\n")
    );
    verify(&project, "division", &[], TRAIN).exits(0);
}

#[test]
fn only_the_sites_that_saw_the_changed_kind_are_fixed() {
    let lib = "import toy
def a(x): return x / 2
def b(x): return x / 2
def c(x): return x / 2
def d(x): return x.copy()
def e(x): return x.copy()
def never(x): return x.copy() / 2
";
    let project = recorded(lib, &["a:int", "b:float", "c:number", "d:float", "e:list"]);
    toy::migrate(&project, &["--check", "lib.py"]).exits(0);
    migrate(&project, &[]).exits(0);
    let fixed =
        lib.replacen("x / 2", "toy.floor_div(x, 2)", 1)
            .replacen("x.copy()", "toy.clone(x)", 1);
    assert_eq!(project.read("lib.py"), fixed);
}

#[test]
fn a_site_that_saw_both_kinds_is_reported_and_never_fixed() {
    let lib = "import toy\ndef a(x): return x / 2\ndef b(x): return x.copy()\n";
    let project = recorded(lib, &["a:int", "a:float", "b:int", "b:list"]);
    let result = migrate(&project, &["--unsafe-fixes", "--format", "json"])
        .exits(1)
        .stdout;
    assert!(
        result.contains("both kinds of value here: `toy.Tensor` of float64, `toy.Tensor` of int64"),
        "{result}"
    );
    assert!(
        result.contains("both kinds of value here: `list`, `toy.Tensor` of int64"),
        "{result}"
    );
    assert_eq!(project.read("lib.py"), lib);
}

#[test]
fn a_caller_that_did_not_run_still_counts() {
    let lib = "import toy\ndef a(x): return x / 2\ndef never(): a(1.5)\ndef other(x): a(x)\n";
    let project = recorded(lib, &["other:int"]);
    migrate(&project, &[]).exits(1).stdout_has("division");
    assert_eq!(project.read("lib.py"), lib);
}

#[test]
fn a_file_that_never_names_the_library_is_fixed() {
    let project = recorded("def a(x):\r\n    return ('模型', x / 2)\r\n", &["a:int"]);
    migrate(&project, &[]).exits(0);
    let fixed = project.read("lib.py");
    assert!(
        fixed.contains("import") && fixed.contains("floor_div(x, 2))\r\n"),
        "{fixed}"
    );
}

#[test]
fn fixes_inside_one_another_are_all_made_and_only_once() {
    let project = recorded(
        "import toy\ndef a(x): return (x / 2 / 3).copy() / 4, x * (x / 5)\n",
        &["a:int"],
    );
    migrate(&project, &[]).exits(0);
    let nested = "toy.floor_div(toy.clone(toy.floor_div(toy.floor_div(x, 2), 3)), 4)";
    let fixed = project
        .read("lib.py")
        .replace("((toy", "(toy")
        .replace("3)))", "3))");
    assert!(
        fixed.contains(nested)
            && fixed.contains("toy.floor_div(x, 5)")
            && fixed.contains(".double()"),
        "{fixed}"
    );
    let again = migrate(&project, &["--check"]).exits(0);
    assert!(!again.stdout.contains("not trusted"), "{}", again.stdout);
}

#[test]
fn our_own_edits_keep_a_site_trusted_also_in_a_copy_elsewhere() {
    let lib =
        "import toy\ndef a(x):\n    if not x: toy.old(toy.rough())\n    return x.copy() / 2\n";
    let project = recorded(lib, &["a:int"]);
    migrate(&project, &["--select", "renamed,copy"]).exits(0);
    assert!(
        project
            .read("lib.py")
            .contains("toy.new(toy.rough())\n    return toy.clone(x) / 2")
    );
    project.write("../copy/src/lib.py", project.bytes("lib.py"));
    let moved = toy::migrate(
        &project,
        &[
            "--recording",
            "run.rec",
            "--select",
            "division",
            "../copy/src",
        ],
    );
    assert!(!moved.exits(0).stdout.contains("not trusted"));
    assert!(
        project
            .read("../copy/src/lib.py")
            .contains("return toy.floor_div(toy.clone(x), 2)")
    );
}

#[test]
fn another_edit_costs_its_function_the_trust_and_is_told() {
    let project = recorded(
        "import toy\ndef a(x):\n    return x / 2\ndef b(x):\n    return x / 2\n",
        &["a:int", "b:int"],
    );
    let head = "# 新\nimport os, toy\ndef a(x):\n    x = eval('1.5')\n    return x / 2\n";
    project.write(
        "lib.py",
        format!("{head}def b(x):\n    'Halves.'\n    return x/2  # down\n"),
    );
    migrate(&project, &[])
        .exits(0)
        .stdout_has("not trusted")
        .stdout_has("`a` at lib.py:3. ");
    let fixed = format!("{head}def b(x):\n    'Halves.'\n    return toy.floor_div(x, 2)  # down\n");
    assert_eq!(project.read("lib.py"), fixed);
}

#[test]
fn a_recording_of_another_project_or_no_recording_is_an_error() {
    let project = recorded("def a(x): return x / 2\n", &["a:int"]);
    project.write("../other/app.py", "import toy\n");
    toy::migrate(&project, &["--recording", "run.rec", "../other"])
        .exits(2)
        .stderr_has("were not found");
    toy::migrate(&project, &["--recording", "main.py"])
        .exits(2)
        .stderr_has("is not a recording");
}
