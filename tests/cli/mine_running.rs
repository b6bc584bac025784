//! `msmigrate mine --python` and `--index-only`, on releases of a made-up library.
#![cfg(unix)]

use crate::support::{Output, Project};

const PYTHONS: [&str; 4] = ["--python", "1.0=old/python", "--python", "2.0=new/python"];

/// An interpreter is a script that gives python3 one of the releases.
fn releases(old: &str, new: &str) -> Project {
    let project = Project::new(&[("app/main.py", "")]);
    for (name, version, source) in [("old", "1.0.0", old), ("new", "2.0.0", new)] {
        project.write(format!("{name}/garden/__init__.py"), format!("__version__ = '{version}'\n{source}"));
        let script = format!("{name}/python");
        project.write(&script, format!("#!/bin/sh\nPYTHONPATH=\"$PWD/{name}\" exec python3 -B \"$@\"\n"));
        project.set_mode(&script, 0o755);
    }
    project
}

fn mine(project: &Project, options: &[&str]) -> Output {
    project.run(&[&["mine", "old", "new", "--out", "pack"], options].concat())
}

fn migrate(project: &Project, code: &str, options: &[&str]) -> Output {
    project.write("app/main.py", code);
    let range = ["--rules", "pack", "--from", "1.0", "--to", "2.0", "--format", "concise", "app"];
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
    let project = releases(&with_native_class("def grow(self): pass"), &with_native_class("def sprout(self): pass"));
    let code = "import garden\ngarden.Plant.grow(garden.Plant())\n";
    mine(&project, &[]).exits(0);
    migrate(&project, code, &[]).exits(0);
    mine(&project, &PYTHONS).exits(0);
    migrate(&project, code, &[]).exits(1).stdout_has("`garden.Plant.grow` does not exist in 2.0");
    assert!(project.read("pack/index.txt").contains("garden._native.Root.sprout\t2.0.0..\tfunction\n"));
}

#[test]
fn an_import_shows_computed_names() {
    let computed = |names| format!("for name in '{names}'.split(','):\n    globals()[name] = 1\n");
    let project = releases(&computed("rose,weed"), &computed("rose"));
    mine(&project, &PYTHONS).exits(0);
    migrate(&project, "from garden import rose\n", &[]).exits(0);
    migrate(&project, "from garden import weed\n", &[]).exits(1).stdout_has("removed-name");
}

#[test]
fn an_interpreter_of_another_release_leaves_the_pack_as_it_was() {
    let project = releases("def dig(): pass\n", "");
    mine(&project, &[]).exits(0);
    let before = project.snapshot();
    mine(&project, &["--python", "1.0=new/python"]).exits(2).stderr_has("has garden 2.0.0, not 1.0");
    mine(&project, &["--python", "3.0=new/python"]).exits(2).stderr_has("not among the releases to mine");
    mine(&project, &["--python", "1.0=old/python", "--python", "1.0.0=old/python"]).exits(2).stderr_has("two");
    assert_eq!(project.snapshot(), before);
}

#[test]
fn an_interpreter_may_have_another_patch_release() {
    let project = releases("", "");
    project.run(&["mine", "old@1.0.1", "new", "--python", "1.0=old/python", "--out", "pack"]).exits(0);
}

#[test]
fn the_index_alone_takes_one_release_at_a_time() {
    let project = releases("def dig(depth): pass\n", "def dig(inches): pass\n");
    mine(&project, &[]).exits(0);
    project.run(&["mine", "new", "--index-only", "--out", "bare"]).exits(0).stdout_has("has 1 release");
    project.run(&["mine", "old", "--index-only", "--out", "bare"]).exits(0).stdout_has("has 2 releases");
    assert_eq!(project.read("bare/index.txt"), project.read("pack/index.txt"));
    assert!(!project.path("bare/mined.toml").exists());
}

#[test]
fn an_attribute_is_lost_only_if_nothing_sets_it() {
    let pot = |body| format!("class Pot:\n    def __init__(self):\n        {body}\n");
    let new = "super().__setattr__('soil', 1); object.__setattr__(self, 'rim', 2)";
    let project = releases(&pot("self.soil = self.rim = self.hole = 1"), &pot(new));
    mine(&project, &[]).exits(0);
    let reading = |names| format!("import garden\nclass Urn(garden.Pot):\n    def show(self): return {names}\n");
    migrate(&project, &reading("self.soil, self.rim"), &[]).exits(0);
    migrate(&project, &reading("self.hole"), &[]).exits(1).stdout_has("`garden.Pot.hole` does not exist in 2.0");
}
