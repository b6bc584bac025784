//! `msmigrate mine --diff`, and the packs that it writes in use.

use crate::support::Project;

const DIFF: &str = r#"garden 1.0__py3-none-any.whl → 1.1__py3-none-any.whl

garden/bed.py

@@ -10,2 +10,3 @@ class Bed:
         >>> import garden as gd
-        >>> gd.configure(depth=2, soil="clay")
+        >>> gd.configure(depth=2)
+        >>> gd.set_soil("clay")
@@ -30,1 +31,2 @@ class Row:
-        >>> gd.configure(depth=1, soil="sand")
+        >>> gd.configure(depth=1)
+        >>> gd.set_soil("sand")
@@ -50,2 +52,2 @@ class Row:
-def dig(bed, wet=False, depth=1):
+def dig(bed, depth=1):
-    return garden.tools.spade(bed)
+    return garden.spade(bed)
@@ -70,1 +72,1 @@ def turn(bed):
-    garden.tools.spade(bed)
+    garden.spade(bed)
@@ -90,1 +92,1 @@ def level(bed):
-    garden.tools.spade(bed)
+    garden.spade(bed)

garden/pump.py

@@ -10,2 +10,1 @@ class Pump:
-        mode (str): How to water.
         hose (Hose): Where to.
@@ -20,3 +19,2 @@ class Pump:
                  rate=1,
-                 mode="drip",
                  hose=None,

garden/pond.py

@@ -1,2 +0,0 @@
-def fill():
-    pass
"#;

fn mined(program: &str) -> Project {
    let project = Project::new(&[("garden.diff", DIFF), ("main.py", program)]);
    project
        .run(&["mine", "--diff", "garden.diff", "--out", "pack"])
        .exits(0);
    project
}

const MIGRATE: [&str; 7] = ["--rules", "pack", "--from", "1.0", "--to", "1.1", "main.py"];

#[test]
fn mined_fixes_wait_for_unsafe_fixes() {
    let before =
        "import garden\ngarden.configure(depth=3, soil='loam')\ngarden.bed.dig(1, False, 2)\n";
    let project = mined(before);
    project.run(&["rules", "test", "pack"]).exits(0);
    project.run(&MIGRATE).exits(1);
    assert_eq!(project.read("main.py"), before);
    project
        .run(&[&MIGRATE[..], &["--unsafe-fixes"]].concat())
        .exits(0);
    let after = "import garden\ngarden.configure(depth=3)\ngarden.set_soil('loam')\ngarden.bed.dig(1, depth=2)\n";
    assert_eq!(project.read("main.py"), after);
}

#[test]
fn style_is_left_alone() {
    let program = "import garden\ngarden.tools.spade(1)\n";
    let project = mined(program);
    project
        .run(&[&MIGRATE[..], &["--unsafe-fixes"]].concat())
        .exits(0);
    assert_eq!(project.read("main.py"), program);
    project.run(&["rules", "test", "pack"]).exits(0);
}

#[test]
fn positions_that_the_hunk_does_not_show_are_reported() {
    let project = mined(
        "from garden.pump import Pump\nPump(1, mode='drip')\nPump(1)\nPump(1, 'drip', None)\n",
    );
    let output = project
        .run(&[&MIGRATE[..], &["--unsafe-fixes", "--format", "concise"]].concat())
        .exits(1);
    assert_eq!(output.stdout_has("main.py:4:1").stdout.lines().count(), 1);
    assert_eq!(
        project.read("main.py"),
        "from garden.pump import Pump\nPump(1)\nPump(1)\nPump(1, 'drip', None)\n"
    );
}

#[test]
fn a_lost_module_is_reported() {
    mined("from garden.pond import fill\n")
        .run(&MIGRATE)
        .exits(1)
        .stdout_has("garden.pond");
}

#[test]
fn reads_what_git_writes() {
    let project = Project::new(&[(
        "repo/src/garden/bed.py",
        "def sow(seed):\n    return seed\n",
    )]);
    project.git("repo", &["init"]);
    project.git("repo", &["add", "."]);
    project.write(
        "repo/src/garden/bed.py",
        "def plant(seed):\n    return seed\n",
    );
    project.write("git.diff", project.git("repo", &["diff"]).stdout);
    project
        .run(&["mine", "--diff", "git.diff", "--out", "pack"])
        .exits(2)
        .stderr_has("--from and --to");
    project
        .run(&[
            "mine", "--diff", "git.diff", "--from", "1.0", "--to", "1.1", "--out", "pack",
        ])
        .exits(0);
    project.write("main.py", "import garden.bed\ngarden.bed.sow(1)\n");
    project
        .run(&[&MIGRATE[..], &["--unsafe-fixes"]].concat())
        .exits(0);
    assert!(project.read("main.py").ends_with("garden.bed.plant(1)\n"));
}

#[test]
fn refuses_what_is_no_diff_and_two_packages() {
    let other = DIFF.replace("garden", "kitchen");
    let project = Project::new(&[
        ("notes.txt", "Water daily.\n"),
        ("a.diff", DIFF),
        ("b.diff", &other),
    ]);
    project
        .run(&["mine", "--diff", "notes.txt", "--out", "pack"])
        .exits(2)
        .stderr_has("notes.txt:1: this is not a diff");
    project
        .run(&["mine", "--diff", "a.diff", "b.diff", "--out", "pack"])
        .exits(2)
        .stderr_has("b.diff:3: ");
    assert!(!project.path("pack").exists());
}
