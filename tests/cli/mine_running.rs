//! `msmigrate mine --python` and `--index-only`, on releases of a made-up library.
#![cfg(unix)]

use crate::support::{Output, Project};

const PYTHONS: [&str; 4] = ["--python", "1.0=old/python", "--python", "2.0=new/python"];

/// An interpreter is a script that gives python3 one of the releases.
fn releases(old: &str, new: &str) -> Project {
    let project = Project::new(&[("app/main.py", "")]);
    for (name, version, source) in [("old", "1.0.0", old), ("new", "2.0.0", new)] {
        project.write(
            format!("{name}/garden/__init__.py"),
            format!("__version__ = '{version}'\n{source}"),
        );
        let script = format!("{name}/python");
        project.write(
            &script,
            format!("#!/bin/sh\nPYTHONPATH=\"$PWD/{name}\" exec python3 -B \"$@\"\n"),
        );
        project.set_mode(&script, 0o755);
    }
    project
}

fn mine(project: &Project, options: &[&str]) -> Output {
    project.run(&[&["mine", "old", "new", "--out", "pack"], options].concat())
}

fn migrate(project: &Project, code: &str, options: &[&str]) -> Output {
    project.write("app/main.py", code);
    let range = [
        "--rules", "pack", "--from", "1.0", "--to", "2.0", "--format", "concise", "app",
    ];
    project.run(&[&range, options].concat())
}

/// Like an extension, the module `garden._native` has no source.
fn with_native_class(members: &str) -> String {
    format!(
        "import sys, types\nnative = types.ModuleType('garden._native')\n\
         exec('class Root:\\n {members}', vars(native))\nsys.modules[native.__name__] = native\n\
         from garden._native import Root\nclass Plant(Root): pass\n"
    )
}

#[test]
fn an_import_shows_what_a_compiled_class_lost() {
    let project = releases(
        &with_native_class("def grow(self): pass"),
        &with_native_class("def sprout(self): pass"),
    );
    let code = "import garden\ngarden.Plant.grow(garden.Plant())\n";
    mine(&project, &[]).exits(0);
    migrate(&project, code, &[]).exits(0);
    mine(&project, &PYTHONS).exits(0);
    migrate(&project, code, &[])
        .exits(1)
        .stdout_has("`garden.Plant.grow` does not exist in 2.0");
    assert!(
        project
            .read("pack/index.txt")
            .contains("garden._native.Root.sprout\t2.0.0..\tfunction\n")
    );
}

#[test]
fn an_import_shows_computed_names() {
    let computed = |names| format!("for name in '{names}'.split(','):\n    globals()[name] = 1\n");
    let project = releases(&computed("rose,weed"), &computed("rose"));
    mine(&project, &PYTHONS).exits(0);
    migrate(&project, "from garden import rose\n", &[]).exits(0);
    migrate(&project, "from garden import weed\n", &[])
        .exits(1)
        .stdout_has("removed-name");
}

#[test]
fn an_interpreter_of_another_release_leaves_the_pack_as_it_was() {
    let project = releases("def dig(): pass\n", "");
    mine(&project, &[]).exits(0);
    let before = project.snapshot();
    mine(&project, &["--python", "1.0=new/python"])
        .exits(2)
        .stderr_has("has garden 2.0.0, not 1.0");
    mine(&project, &["--python", "3.0=new/python"])
        .exits(2)
        .stderr_has("not among the releases to mine");
    mine(
        &project,
        &["--python", "1.0=old/python", "--python", "1.0.0=old/python"],
    )
    .exits(2)
    .stderr_has("two");
    assert_eq!(project.snapshot(), before);
}

#[test]
fn an_interpreter_may_have_another_patch_release() {
    let project = releases("", "");
    project
        .run(&[
            "mine",
            "old@1.0.1",
            "new",
            "--python",
            "1.0=old/python",
            "--out",
            "pack",
        ])
        .exits(0);
}

#[test]
fn the_index_alone_takes_one_release_at_a_time() {
    let project = releases("def dig(depth): pass\n", "def dig(inches): pass\n");
    mine(&project, &[]).exits(0);
    project
        .run(&["mine", "new", "--index-only", "--out", "bare"])
        .exits(0)
        .stdout_has("has 1 release");
    project
        .run(&["mine", "old", "--index-only", "--out", "bare"])
        .exits(0)
        .stdout_has("has 2 releases");
    assert_eq!(
        project.read("bare/index.txt"),
        project.read("pack/index.txt")
    );
    assert!(!project.path("bare/mined.toml").exists());
}

#[test]
fn an_attribute_is_lost_only_if_nothing_sets_it() {
    let pot = |body| format!("class Pot:\n    def __init__(self):\n        {body}\n");
    let new = "super().__setattr__('soil', 1); object.__setattr__(self, 'rim', 2)";
    let project = releases(&pot("self.soil = self.rim = self.hole = 1"), &pot(new));
    mine(&project, &[]).exits(0);
    let reading = |names| {
        format!("import garden\nclass Urn(garden.Pot):\n    def show(self): return {names}\n")
    };
    migrate(&project, &reading("self.soil, self.rim"), &[]).exits(0);
    migrate(&project, &reading("self.hole"), &[])
        .exits(1)
        .stdout_has("`garden.Pot.hole` does not exist in 2.0");
}

/// A function with the call `example` in its docstring.
fn documented(header: &str, example: &str, body: &str) -> String {
    format!(
        "def {header}:\n    '''\n    >>> unused = 1 / 0\n    >>> print(garden.{example})\n    '''\n    {body}\n"
    )
}

#[track_caller]
fn assert_repaired(project: &Project, before: &str, after: &str) {
    let program = |call| format!("import garden\nprint(garden.{call})\n");
    project.write("app/main.py", program(before));
    let expected = project.printed_on("old");
    migrate(project, &program(before), &[]).exits(1);
    migrate(project, &program(before), &["--unsafe-fixes"]).exits(0);
    assert_eq!(project.read("app/main.py"), program(after));
    assert_eq!(project.printed_on("new"), expected);
}

fn assert_rules_hold(project: &Project) {
    project
        .run(&[&["rules", "test", "pack"][..], &PYTHONS].concat())
        .exits(0);
}

#[test]
fn a_changed_result_gets_the_repair_that_restores_it() {
    let old = [
        documented("weigh(x)", "weigh(3)", "return x * 2"),
        documented("count(x)", "count(3)", "return x + 1"),
        documented("scale(x, by)", "scale(3, 2)", "return x * float(by)"),
        documented("grow(x)", "grow(3)", "return x * x"),
        documented("rest(x)", "rest(3)", "return x"),
    ];
    let new = "def weigh(x): return x * 2, 'kg'\ndef count(x, spare=False): return x + spare\n\
               def scale(x, by): return x * float.fromhex(by.hex())\ndef grow(x): return x + x\ndef rest(x): return x\n";
    let project = releases(&old.concat(), new);
    mine(&project, &PYTHONS)
        .exits(0)
        .stdout_has("Ran 5 examples, with 4 changed")
        .stderr_has("Running the examples");
    assert_repaired(&project, "weigh(5)", "weigh(5)[0]");
    assert_repaired(&project, "count(5)", "count(5, spare=True)");
    assert_repaired(&project, "scale(5, 4)", "scale(5, float(4))");
    migrate(
        &project,
        "import garden\ngarden.grow(5)\n",
        &["--unsafe-fixes"],
    )
    .exits(1)
    .stdout_has("was 9, and is now 6");
    migrate(
        &project,
        "import garden\ngarden.rest(5)\ngarden.scale(1, 0.5)\n",
        &[],
    )
    .exits(0);
    assert_rules_hold(&project);
}

#[test]
fn neither_chance_nor_another_call_makes_a_rule() {
    let library = |offset| {
        [
            documented(
                "roll()",
                "roll()",
                &format!("import random; return random.random() + {offset}"),
            ),
            documented("show(x)", "show(garden.make())", "return x"),
            format!("def make(): return Row([{offset}])\nclass Row(list):\n    asnumpy = None\n"),
        ]
        .concat()
    };
    let project = releases(&library(0), &library(1));
    mine(&project, &PYTHONS)
        .exits(0)
        .stdout_has("with 0 changed");
}

#[test]
fn a_crash_or_a_hang_costs_only_its_example() {
    let old = |name| documented(&format!("{name}()"), &format!("{name}()"), "return 1");
    let new = "import os, time\ndef burst(): os._exit(3)\ndef doze(): time.sleep(600)\ndef turn(): return 2\n";
    let project = releases(&["burst", "doze", "turn"].map(old).concat(), new);
    mine(&project, &[&PYTHONS[..], &["--timeout", "3"]].concat())
        .exits(0)
        .stdout_has("Ran 3 examples, with 3 changed");
}

#[test]
fn examples_can_be_left_out() {
    let library = |result| documented("turn()", "turn()", result);
    let project = releases(&library("return 1"), &library("return 2"));
    mine(&project, &[&PYTHONS[..], &["--no-examples"]].concat())
        .exits(0)
        .stdout_has("0 new rules");
    mine(&project, &PYTHONS).exits(0).stdout_has("1 new rule");
}

#[test]
fn an_example_that_names_a_path_outside_its_folder_is_not_run() {
    let library = documented("save(path)", "save('../note.txt')", "return path");
    mine(&releases(&library, &library), &PYTHONS)
        .exits(0)
        .stdout_has("Ran 0 examples");
}

#[test]
fn a_fix_is_proven_or_withdrawn_and_never_made_safe() {
    let retired = |name: &str, successor| {
        let warning = format!(
            "warnings.warn('{name} is deprecated. Use `garden.{successor}`.'); y = x + 1; return y"
        );
        documented(&format!("{name}(x)"), &format!("{name}(3)"), &warning)
    };
    let kept = "import warnings\ndef plant(x): return 1 + x\ndef till(x): return x - 1\n";
    let project = releases(
        &format!(
            "{kept}{}{}",
            retired("sow", "plant"),
            retired("hoe", "till")
        ),
        kept,
    );
    mine(&project, &PYTHONS)
        .exits(0)
        .stdout_has("1 held and 1 failed");
    assert_repaired(&project, "sow(5)", "plant(5)");
    project
        .run(&["rules", "explain", "sow-retired", "--rules", "pack"])
        .stdout_has("proven");
    migrate(
        &project,
        "import garden\ngarden.hoe(1)\n",
        &["--unsafe-fixes"],
    )
    .exits(1)
    .stdout_has("hoe-retired");
    assert_rules_hold(&project);
}

const REVIEW: &str = "format = 1\n[[rule]]\nid = 'sowing'\nmined = 'sow-retired'\nsafety = 'safe'\n\
    example = [{ before = 'import garden; garden.sow(1)', after = 'import garden; garden.plant(1)' }]\n";

/// In the new release, the body of `sow` has another name.
fn sow_becomes(project: &Project, name: &str) {
    project.write(
        "new/garden/__init__.py",
        format!("__version__ = '2.0.0'\n{}", sowing(name)),
    );
}

fn sowing(name: &str) -> String {
    format!(
        "def {name}(seeds):\n    rows = [seeds] * 3\n    rows.append(len(rows) + seeds)\n    return sorted(rows)\n"
    )
}

fn explained(project: &Project, id: &str) -> Output {
    project
        .run(&["rules", "explain", id, "--rules", "pack"])
        .exits(0)
}

#[test]
fn a_review_holds_at_once_and_survives_mining() {
    let project = releases(&sowing("sow"), &sowing("plant"));
    mine(&project, &[]).exits(0);
    explained(&project, "sow-retired").stdout_has("Source:  mined, and not reviewed");
    project.write("pack/review.toml", REVIEW);
    migrate(&project, "import garden\ngarden.sow(2)\n", &[]).exits(0);
    assert_eq!(
        project.read("app/main.py"),
        "import garden\ngarden.plant(2)\n"
    );

    mine(&project, &[]).exits(0).stdout_has("0 new rules");
    assert!(!project.read("pack/mined.toml").contains("sow-retired"));
    explained(&project, "sowing").stdout_has("Source:  mined as `sow-retired`, and accepted");
    let before = project.snapshot();
    for made in ["index.txt", "mined.toml", "mined-accepted.toml"] {
        std::fs::remove_file(project.path(format!("pack/{made}"))).unwrap();
    }
    mine(&project, &[]).exits(0);
    assert_eq!(project.snapshot(), before);

    project.write(
        "pack/review.toml",
        REVIEW.replace("safety", "deprecated = '1.0'\nremoved = '2.0'\nsafety"),
    );
    explained(&project, "sowing").stdout_has("and changed");
}

#[test]
fn a_review_does_not_pass_to_another_fix() {
    let project = releases(&sowing("sow"), &sowing("plant"));
    project.write("pack/review.toml", REVIEW);
    mine(&project, &[]).exits(0);
    let accepted = project.read("pack/mined-accepted.toml");
    sow_becomes(&project, "scatter");
    mine(&project, &[])
        .exits(0)
        .stdout_has("Review these again")
        .stdout_has("sow-retired");
    assert_eq!(project.read("pack/mined-accepted.toml"), accepted);
}

#[test]
fn a_review_of_nothing_is_an_error() {
    let project = releases(&sowing("sow"), &sowing("sow"));
    project.write("pack/review.toml", REVIEW);
    mine(&project, &[])
        .exits(2)
        .stderr_has("review.toml:4: `sow-retired` is not the id of a mined rule");
    assert!(!project.path("pack/index.txt").exists());
}

#[test]
fn where_no_repair_holds_the_old_body_is_the_fix() {
    let tools = "def _cached(kind): return kind\nclass Scale:\n    def __init__(self, unit): self.unit = unit\n    \
                 def __call__(self, x): return x * self.unit\n";
    let old = documented(
        "weigh(x, unit=2)",
        "weigh(3)",
        "scale = _cached(Scale)(unit)\n    return scale(x)",
    );
    let project = releases(
        &format!("{tools}{old}"),
        &format!("{tools}def weigh(x, unit=2): return x + unit\n"),
    );
    mine(&project, &PYTHONS).exits(0);
    assert_repaired(&project, "weigh(5)", "Scale(2)(5)");
    assert_rules_hold(&project);
}

#[test]
fn a_function_that_became_compiled_may_have_other_keywords() {
    let old = documented("weigh(load)", "weigh(3)", "return load * 2");
    let new =
        "exec('def weigh(cargo):\\n \"weigh(cargo) -> int\"\\n return cargo * 2', globals())\n";
    let project = releases(&old, new);
    mine(&project, &PYTHONS).exits(0);
    assert_repaired(&project, "weigh(load=5)", "weigh(cargo=5)");
    migrate(&project, "import garden\ngarden.weigh(5)\n", &[]).exits(0);
}

#[test]
fn a_method_borrows_the_example_of_the_function_that_it_refers_to() {
    let library = |result| {
        let function = documented("weigh(pot, by)", "weigh(garden.Pot(), 3)", "return by");
        format!(
            "{function}class Pot:\n    def weigh(self, by):\n        'See `garden.weigh`.'\n        return {result}\n"
        )
    };
    let project = releases(&library("by"), &library("by, 'kg'"));
    mine(&project, &PYTHONS).exits(0);
    assert_repaired(&project, "Pot().weigh(5)", "Pot().weigh(5)[0]");
}

#[test]
fn other_numbers_from_a_fixed_seed_make_no_rule() {
    let library = |seed| {
        let function = documented("roll()", "roll()", "return next(_draws)");
        format!("import itertools\n_draws = itertools.count({seed})\n{function}")
    };
    mine(&releases(&library(1), &library(7)), &PYTHONS)
        .exits(0)
        .stdout_has("with 0 changed");
}
